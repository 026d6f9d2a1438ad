"""Read files whole for training and evaluation, or in batches for tagging."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.errors import InputError, require
from svmcrf.io.data_checks import warn_of_suspect_intervals
from svmcrf.io.names import part_of_name, recording_names
from svmcrf.io.paths import data_files, item_files
from svmcrf.io.readers import formats, limits
from svmcrf.io.readers.options import RECORDING_FORMATS, TEXT_FORMATS, ReadOptions, with_tokeniser
from svmcrf.io.readers.pieces import Piece, SourceLines, join, renamed, repeated
from svmcrf.io.readers.source import AS_THEY_ARRIVE, Source, opened
from svmcrf.io.readers.time_order import oldest_first
from svmcrf.io.recordings import reader as recordings
from svmcrf.io.recordings.choosing import with_framing
from svmcrf.io.recordings.reader import ItemsOf, items_of
from svmcrf.io.tracks.alignment import with_interval_labels

BATCH_VALUES = 50_000
BLOCK_CHARACTERS = 1 << 22  # a larger block stores fewer copies of each distinct string
TAGGING_BLOCK_CHARACTERS = 1 << 18


def read(
    paths: Sequence[str], options: ReadOptions, items: ItemsOf = items_of
) -> tuple[Sequences, ReadOptions]:
    """Return the files' sequences, and the options that will read later files the same way.

    A folder stands for its files, and `-` for standard input. If the options are already resolved,
    the files may lack labels, provided that all of them do. `items` is for recordings.
    """
    pieces: list[Piece] = []
    size = 0
    for piece in _pieces(paths, options, False, BLOCK_CHARACTERS, items):
        size += piece.size
        limits.check_values(piece.source.name, size)
        mixed = pieces and (piece.data.labels is None) != (pieces[0].data.labels is None)
        if mixed and not options.intervals:
            pair = (piece, pieces[0]) if piece.data.labels is None else (pieces[0], piece)
            raise pair[0].source.error(
                None, f"has no label column, though {pair[1].source.name} has; add it"
            )
        pieces.append(_grouped_by_name(piece, required=not options.resolved))
    whole = oldest_first(join(pieces))
    data, skipped = whole.data, Counter[str]()
    for source in dict.fromkeys(piece.source for piece in pieces):
        skipped.update(source.skipped)
    if options.intervals:
        if not options.resolved and data.labels is None:
            whole = replace(whole, options=replace(whole.options, tier=options.label))
        data, of_tracks = with_interval_labels(data, whole.options, must_match=not options.resolved)
        skipped.update(of_tracks)
        warn_of_suspect_intervals(data, whole.options)
    elif data.labels is not None and options.background:
        data = replace(data, labels=renamed(data.labels, {UNKNOWN: options.background}))
    if data.labels is not None and options.unlabelled is not None:
        data = replace(data, labels=renamed(data.labels, {options.unlabelled: UNKNOWN}))
    reading = replace(whole.options, skipped=tuple((+skipped).items()))
    return data, reading if options.resolved else with_tokeniser(reading, data)


def stream(paths: Sequence[str], options: ReadOptions) -> Iterator[tuple[Sequences, SourceLines]]:
    """Yield batches of whole sequences, each with the lines that it came from.

    They have no labels, unless the options say `keeps_labels`.
    """
    for batch in map(oldest_first, _batches(paths, options)):
        assert batch.source_lines
        yield batch.data, batch.source_lines


def _batches(paths: Sequence[str], options: ReadOptions) -> Iterator[Piece]:
    held: list[Piece] = []
    size = 0
    for piece in _pieces(paths, options, True, TAGGING_BLOCK_CHARACTERS):
        held.append(_with_own_labels(piece) if options.keeps_labels else piece)
        size += piece.size
        limits.check_values(piece.source.name, size)
        if piece.closed:
            yield join(held)
            held, size = [], 0
        elif size >= BATCH_VALUES and len(piece.data) > piece.continues:
            whole = join(held)
            data, last = whole.data, len(whole.data) - 1
            assert whole.source_lines
            if last:  # the last sequence may continue in the next piece, so it is held back
                done, rest = whole.source_lines.cut(int(data.offsets[last]))
                yield replace(whole, data=data.take(np.arange(last)), source_lines=done)
                whole = replace(whole, data=data.take(np.array([last])), source_lines=rest)
            held, size = [whole], whole.size
    if held:
        yield join(held)


def _with_own_labels(piece: Piece) -> Piece:
    """Give every item its label in the file, or else `UNKNOWN`."""
    marks = [piece.options.unlabelled, "_" if piece.options.format == "conllu" else None]
    labels = piece.data.labels or repeated(UNKNOWN, piece.data.items)
    labels = renamed(labels, {mark: UNKNOWN for mark in marks if mark is not None})
    return replace(piece, data=replace(piece.data, labels=labels))


def arrivals(paths: Sequence[str], options: ReadOptions) -> Iterator[Piece]:
    """Yield rows for tagging as soon as they arrive, without waiting for their sequence to end."""
    for piece in _pieces(paths, options, True, AS_THEY_ARRIVE):
        require(
            piece.options.format not in TEXT_FORMATS,
            "--lag needs a table or CoNLL; leave it out for JSON",
        )
        yield piece


def _pieces(
    paths: Sequence[str], options: ReadOptions, tagging: bool, block: int, items: ItemsOf = items_of
) -> Iterator[Piece]:
    """Detect the format, and yield its reader's pieces after the checks common to all formats."""
    require(paths, "no data files were given; name one or more")
    paths = _without_folders(paths)
    options = formats.adapt_to_brat(paths, options)
    paths = item_files(paths)
    stems = recording_names([path for path in paths if path != "-"])
    filled: set[str] = set()
    names: list[str] = []

    def sources() -> Generator[Source, None, None]:
        nonlocal options
        for path in paths:
            with opened(path, options.encoding, block, len(paths) > 1) as source:
                source.stem = stems.get(path, source.stem)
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
        reader = formats.READERS[options.format].pieces
        if options.format in RECORDING_FORMATS:
            options = options if options.framing else with_framing(paths, options)
            reader = partial(recordings.pieces, items=items)
        length = 0  # of the last sequence so far
        count = 0  # of sequences so far
        for piece in reader(chain([first], files), options, tagging):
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
        # Where each file is one document, an empty one is like an empty record.
        if name not in filled and not (filled and options.format in ("brat", "document")):
            raise InputError(f"{name}: holds no items; check the path")


def _without_folders(paths: Sequence[str]) -> list[str]:
    """Replace each folder by its files."""
    files = []
    for path in map(str, paths):
        found = data_files(path) if Path(path).is_dir() else [path]
        require(found, f"{path}: is a folder with no files; check the path")
        files += found
    return files


def _with_origin(piece: Piece, first: int) -> Piece:
    """Record the piece's file and rate. Sequences that have no name are numbered from `first`."""
    data = piece.data
    names = data.names or Column.of(list(map(str, range(first, first + len(data)))))
    files = repeated(piece.source.name, len(data))
    framing, rate = piece.options.framing, piece.options.rate
    step = framing.step if framing else rate and 1 / rate
    return replace(piece, data=replace(data, names=names, files=files, time_step=step))


def _grouped_by_name(piece: Piece, required: bool) -> Piece:
    """Set the sequences' group from their file's name, if the options have a group pattern."""
    pattern = piece.options.group_pattern
    if not pattern:
        return piece
    group = part_of_name(pattern, Path(piece.source.name).name)
    if not group:
        if not required:
            return piece
        raise piece.source.error(
            None, f"the group pattern {pattern!r} finds nothing in its name; change one of them"
        )
    groups = repeated(group, len(piece.data))
    return replace(piece, data=replace(piece.data, groups=groups))
