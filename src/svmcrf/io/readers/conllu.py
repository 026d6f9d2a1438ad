"""The reader of CoNLL-U, the format of Universal Dependencies. Items are its syntactic words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import Piece, SourceLines, line_by_line, offsets_from_starts
from svmcrf.io.readers.source import Source

FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
PATTERN = r"^1(\t[^\t\n]++){5}\t(\d++|_)(\t[^\t\n]++){3}\t?$"
_ALWAYS_FILLED = ("UPOS", "XPOS", "DEPREL")  # in other fields, `_` is a valid label
_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")


def pieces(sources: Iterable[Source], options: ReadOptions, tagging: bool) -> Iterator[Piece]:
    label = (options.label or "UPOS").upper()
    require(label in FIELDS[2:], f"label {options.label!r}: CoNLL-U has {', '.join(FIELDS[2:])}")
    options = replace(options, label=label, text_columns=("FORM",), resolved=True)
    place = FIELDS.index(label)
    mark = line_by_line(partial(_add_predictions, place))
    for source in sources:
        words = 0  # so far in this sentence
        for first, block in source.blocks():
            lines = block.split("\n")[:-1]
            items, starts, forms, tags = [], [], [], []
            for at, line in enumerate(lines):
                cells = line.strip(" \t").split("\t")
                if not cells[0]:
                    words = 0
                elif cells[0][0] != "#" and _is_word(source, first + at, cells, words):
                    words = 1 if cells[0] == "1" else words + 1
                    items.append(at)
                    starts.append(words == 1)
                    forms.append(cells[1].strip(" "))
                    tags.append(cells[place].strip(" "))
            if (
                not tagging
                and label in _ALWAYS_FILLED
                and options.unlabelled != "_"
                and "_" in tags
            ):
                raise source.error(
                    first + items[tags.index("_")],
                    f"{label} is missing; fill it in, or give --unlabelled _ or another --label",
                )
            offsets, continues = offsets_from_starts(np.array(starts, bool))
            numbers = np.zeros((len(items), 0), np.float32)
            labels = Column.of(tags) if options.reads_labels(tagging) else None
            text, places = {"FORM": Column.of(forms)}, np.array(items, np.int64)
            data = Sequences(offsets, numbers, (), text, labels, lines=first + places)
            source_lines = SourceLines(lines, places, mark) if tagging else None
            yield Piece(source, options, data, continues, source_lines)
        if tagging and words:  # the format requires a blank line after the last sentence
            none = np.zeros(0, np.int64)
            yield Piece(source, options, data.take(none), False, SourceLines([""], none, mark))


def _is_word(source: Source, line: int, cells: list[str], words: int) -> bool:
    """Check a line, and return False if it is a multiword token or an empty node."""
    if len(cells) != len(FIELDS) or "" in cells:
        raise source.error(
            line,
            f"has {len(cells) - cells.count('')} filled columns where CoNLL-U has 10; "
            "put one tab between columns, and _ in an empty one, or give --format conll",
        )
    if cells[0] in ("1", str(words + 1)):
        return True
    if _RANGE_OR_EMPTY_NODE.fullmatch(cells[0]):
        return False
    raise source.error(
        line,
        f"has the ID {cells[0]!r} where {words + 1} is expected; "
        "number each sentence's words from 1, with no blank line among them",
    )


def _add_predictions(place: int, line: str, label: str, confidence: str | None) -> str:
    cells = line.strip(" \t").split("\t")
    cells[place] = label
    if confidence is not None:
        notes = [n for n in cells[-1].split("|") if n != "_" and not n.startswith("Confidence=")]
        cells[-1] = "|".join([*notes, f"Confidence={confidence}"])
    return "\t".join(cells)
