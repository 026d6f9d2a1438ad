"""McCallum's references, one a line: `<author> A. Cau. </author> <title> ...`."""

import re
from pathlib import Path

import numpy as np

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column, Sequences

# Not XML: the file has bare ampersands. A stray full stop between fields is left out.
_FIELD = re.compile(r"<(\w+)>(.*?)</\1>")


def parse_references(path: Path) -> Sequences:
    """Tokens are cut at white space, so they keep their punctuation."""
    references = [
        [(token, field) for field, text in _FIELD.findall(line) for token in text.split()]
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    tokens, fields = zip(*(pair for reference in references for pair in reference), strict=True)
    return Sequences(
        offsets_of([len(reference) for reference in references]),
        np.empty((len(tokens), 0), np.float32),
        text={"token": Column.of(tokens)},
        labels=Column.of(fields),
    )
