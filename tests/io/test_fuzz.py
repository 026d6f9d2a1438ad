"""Seeded mutations of sound files: each is read, or refused with an InputError."""

import gzip
import io
import random
import zipfile

import numpy as np
import pytest

from svmcrf.data.sequences import Column
from svmcrf.errors import InputError
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read, stream

ROUNDS = 150
TABLE = b'sequence,x,word,label\n1,0.5,"a,b",A\n1,-2e3,c,B\n2,7,d,A\n' + b"3,1,e,B\n" * 9
SPLICES = [
    *(bytes([byte]) for byte in b'\n\r\t \0",;:#_-.=019\xff\x0c\x1c'),
    *(
        b"\n\n",
        b"\xc2\xa0",
        b"\xc2\x85",
        b"\xef\xbb\xbf",
        b"\xd9\xa3",
        b"nan",
        b"1e999",
        b"9" * 400,
    ),
    *(b"label", b"sequence", b"qid:", b"-DOCSTART-", b"# a = "),
]


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def npz(x):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in {"X": x, "y": npy(["a", "b"]), "lengths": npy([1, 1])}.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), content)
    return file.getvalue()


SAMPLES = {  # the bytes to mutate, and what wraps them
    "t.csv": (TABLE, bytes),
    "t.tsv": (TABLE.replace(b'"a,b"', b"a").replace(b",", b"\t"), bytes),
    "t.csv.gz": (gzip.compress(TABLE, mtime=0), bytes),
    "spaces.txt": (b"The DT B\nunbelievable NN I\n\n# # O\n" * 4, bytes),
    "tabs.txt": (b"The\tB\nNew York\tI\n\n#\tO\n" * 4, bytes),
    "log.txt": (b"0.5 1 A\n1.5 NA B\n\n2 7 A\n" * 4, bytes),
    "timed.csv": (b"sequence,time,x,label\n" + b"a,1:00,3,A\nb,1:00,,\n" * 5, bytes),
    "t.conllu": (b"# a\n1\ta\t_\tX\t_\t_\t0\t_\t_\t_\n2\tb\t_\tY\t_\t_\t1\t_\t_\t_\n\n" * 3, bytes),
    "t.dat": (b"1 qid:1 1:0.5 3:2 # a\n2 qid:1 2:1e3\n" + b"1 qid:2 1:-1\n" * 6, bytes),
    "t.npz": (npz(npy(np.eye(2))), bytes),
    "member.npz": (npy(np.eye(2)), npz),
}


def mutated(content, chance):
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(content) + 1)
        new = chance.choice(
            [chance.choice(SPLICES), chance.randbytes(1), content[at // 2 : at], b""]
        )
        content = content[:at] + new + content[at + chance.choice([0, 1, len(new), 30, 999]) :]
    return content


def read_whole(name, options):
    return read([name], options)[0].items


def tag(name, options):
    batches = list(stream([name], options))
    assert all(
        source_lines.tagged(Column.of(["P"] * b.items), np.ones(b.items))
        for b, source_lines in batches
    )
    return sum(batch.items for batch, _ in batches)


@pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_only_input_errors_escape(write, small_pieces, name):
    content, wrap = SAMPLES[name]
    _, resolved = read([write(name, wrap(content))], ReadOptions())
    chance = random.Random(name)
    for _ in range(ROUNDS):
        write(name, wrap(mutated(content, chance)))
        for use, options in ((read_whole, ReadOptions()), (read_whole, resolved), (tag, resolved)):
            try:
                assert use(name, options) > 0
            except InputError as error:
                assert str(error).startswith(name)
