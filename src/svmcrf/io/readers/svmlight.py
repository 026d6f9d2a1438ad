"""The reader of SVMlight files, whose lines are `LABEL qid:SEQUENCE INDEX:VALUE ... # comment`.

An index is used as the column number unchanged, whether the file counts from 0 or from 1. Guessing
the base could give different answers for the training and test files, and so shift every column.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences, SparseRows
from svmcrf.io.readers import limits
from svmcrf.io.readers.cells import LARGEST
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import Piece, SourceLines, line_by_line, offsets_from_starts
from svmcrf.io.readers.sequence_ids import SequenceIds
from svmcrf.io.readers.source import Source

PATTERN = r"^[ \t]*+[^#\s]\S*+[ \t]++(qid:\S|\d++:[-+.\d]++[ \t]++\d++:[-+.\de]++(?!\S))"
_SORT = "sort the lines by qid, or give each sequence its own"
_START = re.compile(r"\s*+(?:(?P<label>\S++)\s++)?qid:(?P<id>\S+)")
_ENTRY = r"[0-9]++:[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+(?!\S)"
_ENTRIES = re.compile(rf"(?:\s++{_ENTRY})*+")


def pieces(sources: Iterable[Source], options: ReadOptions, tagging: bool) -> Iterator[Piece]:
    options = replace(options, resolved=True)
    for source in sources:
        sequence_ids = SequenceIds(source, tagging)
        for first, block in source.blocks():
            lines = block.split("\n")[:-1]
            items, labels, ids, entries = [], [], [], []
            for at, line in enumerate(lines):
                if content := line.partition("#")[0].rstrip():
                    start = _parse(source, first + at, content, tagging)
                    items.append(at)
                    labels.append(start["label"] or UNKNOWN)
                    ids.append(start["id"])
                    entries.append(content[start.end() :])
            numbers = [first + at for at in items]
            offsets, continues = offsets_from_starts(
                sequence_ids.starts(Column.of(ids), numbers, _SORT)
            )
            truth = Column.of(labels) if options.reads_labels(tagging) else None
            data = Sequences(
                offsets,
                _matrix(source, numbers, entries),
                labels=truth,
                names=Column.of([ids[at] for at in offsets[:-1]]),
                lines=np.array(numbers, np.int64),
            )
            source_lines = (
                SourceLines(lines, np.array(items, np.int64), _add_predictions) if tagging else None
            )
            yield Piece(source, options, data, continues, source_lines)


def _parse(source: Source, line: int, content: str, tagging: bool) -> re.Match[str]:
    start = _START.match(content)
    if start is None or not (tagging or start["label"]):
        raise source.error(line, "does not start `LABEL qid:SEQUENCE`; give every line both")
    if rest := _ENTRIES.sub("", content[start.end() :], count=1):
        raise source.error(line, f"holds {rest.split()[0][:40]!r}; write entries like 12:0.5")
    return start


def _matrix(source: Source, lines: list[int], entries: list[str]) -> SparseRows:
    starts = offsets_of([row.count(":") for row in entries])
    cells = " ".join(entries).replace(":", " ").split()
    indices, values = np.fromiter(map(float, cells), np.float64).reshape(-1, 2).T
    rows = np.repeat(np.arange(len(entries)), np.diff(starts))
    disorder = (np.diff(indices.clip(max=LARGEST), prepend=-1) <= 0) & (
        np.diff(rows, prepend=-1) == 0
    )
    faults = {
        f"an index is above {limits.SPARSE_INDEX:,}; renumber them": indices > limits.SPARSE_INDEX,
        "an index repeats or is out of order; sort the entries": disorder,
        "a value is beyond 3e38; rescale its column": np.abs(values) > LARGEST,
    }
    for message, wrong in faults.items():
        if wrong.any():
            raise source.error(lines[rows[wrong.argmax()]], message)
    width = int(indices.max(initial=0)) + 1
    return SparseRows(starts, indices.astype(np.int32), values.astype(np.float32), width)


@line_by_line
def _add_predictions(line: str, label: str, confidence: str | None) -> str:
    line = f"{label} {line[line.index('qid:') :]}"
    return line if confidence is None else f"{line} # confidence={confidence}"
