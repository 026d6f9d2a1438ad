"""The reader of CoNLL columns: one token per line, and a blank line after each sentence.

Only spaces and tabs separate cells. `str.split()` is avoided, since it also splits at a no-break
space.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.io.readers import limits, roles
from svmcrf.io.readers.conll_cells import ConllCells
from svmcrf.io.readers.conll_comments import CommentFinder, cells_of, is_marker
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import Piece, SourceLines, line_by_line, offsets_from_starts, renamed
from svmcrf.io.readers.source import Source, counted

_PADDING = re.compile(r"(?<![^\t\n]) ++|(?<! ) ++(?=[\t\n])")  # spaces at either end of a cell
_SAMPLE_LINES = 1000
_ROLE_LINES = 5000
_EMPTY = "\r"  # a placeholder for an empty cell, since a source's text never contains it


class _File:
    """One file's separator and number of columns, as most of its early lines show them."""

    def __init__(self, source: Source) -> None:
        self.source = source
        lines = ["" if is_marker(line) else line for line in source.first_lines(_SAMPLE_LINES)]
        filled = [line for line in lines if line.strip(" \t")]
        if not filled:
            raise source.error(
                None, f"holds no tokens in its first {_SAMPLE_LINES} lines; check it"
            )
        sample = [line for line in filled if not line.startswith("#")] or filled
        tabbed = sum("\t" in line and " " not in line.strip(" ") for line in sample)
        self.separator = "\t" if 2 * tabbed >= len(sample) else " "
        rows = [cells_of(line, self.separator) for line in sample]
        counts = list(map(len, rows))
        self.width = Counter(counts).most_common(1)[0][0]
        tabs = Counter(line.count("\t") for line in sample).most_common(1)[0][0]
        if self.separator == "\t" and counts.count(tabs + 1) > len(sample) // 100:
            self.width = tabs + 1  # some lines fill every column, even if most have an empty cell
        self.line = lines.index(sample[counts.index(self.width)]) + 1
        if self.width > limits.COLUMNS:
            raise source.error(
                self.line, f"has over {limits.COLUMNS:,} columns; put a token on each line"
            )
        self.numbered = sum(row[0].isdigit() for row in rows) > 0.9 * len(rows)
        self._comments = CommentFinder(source, lines, self.separator, self.width)

    def words(self, first: int, block: str, inside: bool) -> ConllCells:
        """Split a block that starts on line `first` into cells, and check each line's width."""
        block = self._comments.blanked(block, inside)
        if self.separator == " ":
            block = block.replace("\t", " ")
        elif " " in block:
            block = _PADDING.sub("", block)
        words = ConllCells(block, self.separator)
        ragged = np.flatnonzero((words.counts != self.width) & (words.counts != 0))
        if not len(ragged):
            return words
        lines = block.split("\n")
        for at in ragged.tolist():
            cells = lines[at].split("\t")
            if len(cells) != self.width or self.separator == " ":
                if lines[at].startswith("#"):
                    hint = "put a comment above its sentence"
                else:
                    hint = "put tabs between columns if tokens hold spaces"
                raise self.source.error(
                    first + at,
                    f"has {counted(words.counts[at], 'column')} where most lines have "
                    f"{self.width}; fix or remove it, and {hint}",
                )
            lines[at] = "\t".join(cell or _EMPTY for cell in cells)
        return ConllCells("\n".join(lines), "\t")

    def column(self, words: ConllCells, place: int, empty: str = "") -> Column:
        column = words.column(place, self.width)
        return renamed(column, {_EMPTY: empty}) if _EMPTY in column.values else column


def pieces(sources: Iterable[Source], options: ReadOptions, tagging: bool) -> Iterator[Piece]:
    for source in sources:
        file = _File(source)
        if not options.resolved:
            options = _resolve(file, options)
        places = _places(file, options)
        mark = line_by_line(partial(_add_predictions, file.width if file.separator == "\t" else 0))
        inside = False  # whether the previous block ended within a sentence
        for first, block in source.blocks():
            words = file.words(first, block, inside)
            items = np.flatnonzero(words.counts)
            offsets, continues = offsets_from_starts(
                np.diff(items, prepend=-1 if inside else -2) > 1
            )
            inside = bool(words.counts[-1])
            text = {name: file.column(words, places[name]) for name in options.text_columns}
            labelled = options.label in places and options.reads_labels(tagging)
            labels = file.column(words, places[options.label], UNKNOWN) if labelled else None
            numbers = np.zeros((len(items), 0), np.float32)
            data = Sequences(offsets, numbers, (), text, labels, lines=first + items)
            source_lines = SourceLines(block.split("\n")[:-1], items, mark) if tagging else None
            yield Piece(source, options, data, continues, source_lines)
        if tagging and inside:  # add a blank line, or the next file would continue this sentence
            nothing = data.take(items[:0])
            yield Piece(source, options, nothing, False, SourceLines([""], items[:0], mark))


def _resolve(file: _File, options: ReadOptions) -> ReadOptions:
    """Check the options' column numbers, and give the other columns their roles."""
    source, width = file.source, file.width
    names = [str(place) for place in range(width)]

    def named(column: str) -> str:
        if not re.fullmatch(r"-?[0-9]{1,9}", column) or not -width <= int(column) < width:
            raise source.error(
                file.line,
                f"has no column {column!r}; CoNLL columns go by number, 0 to {width - 1}, "
                "and a table needs a header that has its label's name, or --columns",
            )
        return names[int(column)]

    label = options.label or (None if options.intervals else "-1")
    options = replace(options, label=label, width=width).with_column_names(named)
    inputs = options.possible_inputs(names)
    if not inputs:
        raise source.error(
            file.line,
            "has no column besides the label, read as CoNLL; put spaces or tabs between token and "
            "label, or give --format",
        )
    words = file.words(1, "\n".join([*source.first_lines(_ROLE_LINES), ""]), False)
    source.skipped.clear()  # those lines are read again
    sentences = np.cumsum(words.counts == 0)[words.counts > 0]
    columns = {name: file.column(words, int(name)).strings() for name in inputs}
    return roles.assign(source, {**columns}, sentences, options)


def _places(file: _File, options: ReadOptions) -> dict[str | None, int]:
    """Return the position of each of the model's columns in a file.

    The file may lack the label, or all the columns that the model does not use, or both.
    """
    names = [str(place) for place in range(options.width)]
    used = [name for name in names if name in options.text_columns or name == options.label]
    lost_counter = ("0", roles.COUNTER) in options.left_out and not file.numbered
    for columns in (used, names) if lost_counter else (names, used):
        for present in (columns, [name for name in columns if name != options.label]):
            if len(present) == file.width:
                return {name: place for place, name in enumerate(present)}
    raise file.source.error(
        file.line,
        f"has {counted(file.width, 'column')} where the training data has {options.width}; "
        "give the same columns, with or without the label",
    )


def _add_predictions(cells: int, line: str, label: str, confidence: str | None) -> str:
    """Append a prediction to a line. `cells` is a tab-separated file's width, and otherwise 0."""
    separator = "\t" if "\t" in line or " " in label else " "
    line = line.rstrip(" " if line.count("\t") == cells - 1 else " \t")
    line += separator + label
    return line if confidence is None else line + separator + confidence
