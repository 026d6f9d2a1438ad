"""The data sets of names and slots. Fold 0 is for training, 1 for testing, 2 for development."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from svmcrf.data.documents import Document, as_sequences
from svmcrf.data.sequences import Sequences
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

TRAIN, TEST, DEVELOPMENT = range(3)


def parse_columns(*parts: Path) -> Sequences:
    data, _ = read(list(map(str, parts)), ReadOptions("conll"))
    assert data.files
    return replace(data, folds=data.files.coded_as(map(str, parts)).astype(np.int64))


def parse_snips(*files: Path) -> Sequences:
    """Each part has a file of sentences and one of their tags."""
    lines = [[line.split() for line in path.read_text("utf-8").splitlines()] for path in files]
    documents = [
        Document.of_words(words, None, tags)
        for pair in zip(lines[::2], lines[1::2], strict=True)
        for words, tags in zip(*pair, strict=True)
    ]
    folds = np.repeat(np.arange(3), list(map(len, lines[::2])))
    return replace(as_sequences(documents, "0"), folds=folds)
