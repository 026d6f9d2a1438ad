"""Read files whole for training and evaluation, or in batches for tagging."""

import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.errors import InputError, require
from svmcrf.io.readers import formats, intervals, limits
from svmcrf.io.readers.options import TEXT_FORMATS, ReadOptions, with_tokeniser
from svmcrf.io.readers.pieces import Piece, SourceLines, join, renamed, repeated
from svmcrf.io.readers.source import AS_THEY_ARRIVE, Source, opened

BATCH_VALUES = 50_000
BLOCK_CHARACTERS = 1 << 22  # a larger block stores fewer copies of each distinct string
TAGGING_BLOCK_CHARACTERS = 1 << 18


def read(paths: Sequence[str], options: ReadOptions) -> tuple[Sequences, ReadOptions]:
    """Return the files' sequences, and the options that will read later files the same way.

    The path `-` is standard input. If the options are already resolved, the files may lack labels,
    provided that all of them do.
    """
    pieces: list[Piece] = []
    size = 0
    for piece in _pieces(paths, options, False, BLOCK_CHARACTERS):
        size += piece.size
        limits.check_values(piece.source.name, size)
        mixed = pieces and (piece.data.labels is None) != (pieces[0].data.labels is None)
        if mixed and not options.intervals:
            pair = (piece, pieces[0]) if piece.data.labels is None else (pieces[0], piece)
            raise pair[0].source.error(
                None, f"has no label column, though {pair[1].source.name} has; add it"
            )
        pieces.append(_grouped_by_name(piece, required=not options.resolved))
    whole = join(pieces)
    data = intervals.labelled(whole.data, whole.options) if options.intervals else whole.data
    if data.labels is not None and options.unlabelled is not None:
        data = replace(data, labels=renamed(data.labels, {options.unlabelled: UNKNOWN}))
    sources = dict.fromkeys(piece.source for piece in pieces)
    skipped = sum((source.skipped for source in sources), Counter[str]())
    reading = replace(whole.options, skipped=tuple(skipped.items()))
    return data, reading if options.resolved else with_tokeniser(reading, data)


def stream(paths: Sequence[str], options: ReadOptions) -> Iterator[tuple[Sequences, SourceLines]]:
    """Yield batches of whole sequences without labels, each with the lines that it came from."""
    held: list[Piece] = []
    size = 0
    for piece in _pieces(paths, options, True, TAGGING_BLOCK_CHARACTERS):
        held.append(piece)
        size += piece.size
        limits.check_values(piece.source.name, size)
        if piece.closed:
            whole = join(held)
            assert whole.source_lines
            yield whole.data, whole.source_lines
            held, size = [], 0
        elif size >= BATCH_VALUES and len(piece.data) > piece.continues:
            whole = join(held)
            data, last = whole.data, len(whole.data) - 1
            assert whole.source_lines
            if last:  # the last sequence may continue in the next piece, so it is held back
                done, rest = whole.source_lines.cut(int(data.offsets[last]))
                yield data.take(np.arange(last)), done
                whole = replace(whole, data=data.take(np.array([last])), source_lines=rest)
            held, size = [whole], whole.size
    if held:
        whole = join(held)
        assert whole.source_lines
        yield whole.data, whole.source_lines


def arrivals(paths: Sequence[str], options: ReadOptions) -> Iterator[Piece]:
    """Yield rows for tagging as soon as they arrive, without waiting for their sequence to end."""
    for piece in _pieces(paths, options, True, AS_THEY_ARRIVE):
        require(
            piece.options.format not in TEXT_FORMATS,
            "--lag needs a table or CoNLL; leave it out for JSON",
        )
        yield piece


def _pieces(
    paths: Sequence[str], options: ReadOptions, tagging: bool, block: int
) -> Iterator[Piece]:
    """Detect the format, and yield its reader's pieces after the checks common to all formats."""
    require(paths, "no data files were given; name one or more")
    filled: set[str] = set()
    names: list[str] = []

    def sources() -> Generator[Source, None, None]:
        nonlocal options
        for path in paths:
            with opened(path, options.encoding, block, len(paths) > 1) as source:
                if not names:
                    options = formats.adapt_to_text_format(source, options, tagging)
                names.append(source.name)
                formats.check_kind(source, options)
                yield source

    with closing(sources()) as files:
        first = next(files)
        if options.format == "auto":
            options = formats.detect_format(first, options)
        formats.check_options(options)
        length = 0  # of the last sequence so far
        count = 0  # of sequences so far
        reader = formats.READERS[options.format]
        for piece in reader.pieces(chain([first], files), options, tagging):
            if len(piece.data):
                filled.add(piece.source.name)
                lengths = piece.data.lengths
                lengths[0] += length * piece.continues
                length = lengths[-1]
                if lengths.max() > limits.SEQUENCE_ITEMS:
                    raise piece.source.error(
                        None, f"a sequence has over {limits.SEQUENCE_ITEMS:,} items; split it"
                    )
            yield _with_origin(piece, count - piece.continues)
            count += len(piece.data) - piece.continues
    for name in names:
        if name not in filled:
            raise InputError(f"{name}: holds no items; check the path")


def _with_origin(piece: Piece, first: int) -> Piece:
    """Record the piece's file. Sequences that have no name are numbered from `first`."""
    data = piece.data
    names = data.names or Column.of(list(map(str, range(first, first + len(data)))))
    files = repeated(piece.source.name, len(data))
    return replace(piece, data=replace(data, names=names, files=files))


def _grouped_by_name(piece: Piece, required: bool) -> Piece:
    """Set the sequences' group from their file's name, if the options have a group pattern."""
    pattern = piece.options.group_pattern
    if not pattern:
        return piece
    found = re.search(pattern, Path(piece.source.name).name)
    group = found and found[1 if found.re.groups else 0]
    if not group:
        if not required:
            return piece
        raise piece.source.error(
            None, f"the group pattern {pattern!r} finds nothing in its name; change one of them"
        )
    groups = repeated(group, len(piece.data))
    return replace(piece, data=replace(piece.data, groups=groups))
