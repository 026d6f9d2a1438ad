"""No command writes over a file that it reads, and `train` warns of copies where it validates."""

from pathlib import Path

import pytest

FILES = {
    "data.csv": "sequence,x\n" + "".join(f"s{s},{i + s / 2}\n" for s in (0, 1) for i in range(8)),
    "labels.csv": "sequence,start,end,label\ns0,0,4,a\ns0,4,8,b\ns1,0,4,a\ns1,4,8,b\n",
    "words.conll": "Ada N\nran V\n\nBob N\nsat V\n\n" * 3,
    "names.txt": "Ada\n",
    "template.txt": "U0:%x[0,0]\n",
    "bert/config.json": "{}",
    "bert/model.safetensors": "weights",
}


@pytest.fixture(autouse=True)
def inputs(svmcrf):
    Path("bert").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    Path("linked").symlink_to(".")


@pytest.mark.parametrize(
    "command",
    [
        "train data.csv --intervals labels.csv -o labels.csv",
        "train data.csv --intervals linked/labels.csv -o bert/../labels.csv",
        "train words.conll --gazetteer names.txt -o names.txt",
        "train words.conll --set gazetteer.files=[names.txt] -o names.txt",
        "train words.conll --template template.txt -o template.txt",
        "train words.conll --encoder bert -o bert/config.json",
        "train words.conll --encoder bert -o bert/model.safetensors",
        "evaluate m data.csv --intervals labels.csv --report labels.csv",
        "evaluate m data.csv --intervals labels.csv --report linked/m",
    ],
)
def test_an_input_is_refused_as_the_output(svmcrf, command):
    if command.startswith("evaluate"):
        assert svmcrf("train", "data.csv", "--intervals", "labels.csv", "-o", "m").status == 0
    output = Path(command.split()[-1])
    before = output.read_bytes()
    done = svmcrf(*command.split())
    assert done.status == 1 and f"{output}: is one of the inputs" in done.err
    assert output.read_bytes() == before


def test_copies_draw_a_warning_only_if_some_sequences_are_held_out(svmcrf):
    train = ["train", "words.conll", "-o", "m"]
    assert "duplicates" not in svmcrf(*train, "--effort", "none").err
    selecting = svmcrf(*train, "--set", "crf.sigma={select: [1, 2]}")
    assert "warning: 4 of 6 sequences are duplicates" in selecting.err


def test_no_data_file_is_replaced_by_a_model(svmcrf):
    train = ["train", "words.conll", "--effort", "none", "-o"]
    assert "is one of the inputs" in svmcrf(*train, "new/../words.conll").err
    assert "seems to be a data file" in svmcrf(*train, "data.csv").err
    assert Path("data.csv").read_text() == FILES["data.csv"]
    Path("empty.npz").touch()
    for output in ("empty.npz", "empty.npz", "bert/model.safetensors"):
        assert svmcrf(*train, output).status == 0
    for _ in range(2):
        assert svmcrf("evaluate", "empty.npz", "words.conll", "--report", "r.txt").status == 0
