"""The reader of `.npz` archives, with `X` and optionally `y`, `lengths`, `groups` and `columns`.

Arrays are never unpickled.
"""

import io
import sys
import tokenize
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences, float32_if_exact
from svmcrf.errors import InputError, require
from svmcrf.io.readers import limits
from svmcrf.io.readers.cells import LARGEST
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import Piece, SourceLines, renamed, repeated
from svmcrf.io.readers.source import Source, counted
from svmcrf.io.readers.tagged_table import table_lines

_ARRAYS = ("X", "y", "lengths", "groups", "columns")
_DAMAGED_FILE_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError, SyntaxError, ValueError, TypeError),
    *(OverflowError, EOFError, OSError, RuntimeError, MemoryError),
)


def pieces(sources: Iterable[Source], options: ReadOptions, tagging: bool) -> Iterator[Piece]:
    sequences = 0  # in earlier files
    for source in sources:
        optional = tagging or options.resolved or options.intervals
        content = source.content(limits.ARCHIVE_BYTES)
        try:
            arrays = _arrays(content)
            data = _sequences(arrays, options)
            require("y" in arrays or optional, "has no labels; add the array y")
        except InputError as error:
            raise source.error(None, str(error)) from error
        options = replace(
            options, resolved=True, number_columns=data.number_names, width=data.numbers.shape[1]
        )
        names = None if "lengths" in arrays else repeated(source.stem, 1)
        data = replace(data, names=names, lines=np.arange(1, data.items + 1))
        source_lines = _index_table(data, sequences) if tagging else None
        sequences += len(data)
        if tagging:
            data = replace(data, labels=data.labels if options.keeps_labels else None, groups=None)
        yield Piece(source, options, data, False, source_lines)


def _arrays(content: bytes) -> dict[str, np.ndarray]:
    arrays = {}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            small = sum(member.file_size for member in archive.infolist()) <= limits.ARCHIVE_BYTES
            require(small, f"it unpacks to over {limits.ARCHIVE_BYTES:,} bytes")
            for member in archive.namelist():
                name = member.removesuffix(".npy")
                require(name in _ARRAYS, f"it holds {name!r}")
                with archive.open(member) as stream:
                    arrays[name] = np.lib.format.read_array(stream, allow_pickle=False)
    except _DAMAGED_FILE_ERRORS as error:
        raise InputError(
            f"cannot be read ({error}); with numpy.savez, write arrays of numbers or strings "
            f"named {', '.join(_ARRAYS)}"
        ) from error
    return arrays


def _sequences(arrays: dict[str, np.ndarray], options: ReadOptions) -> Sequences:
    numbers = _numbers(arrays.get("X"))
    items, width = numbers.shape
    offsets = _offsets(arrays.get("lengths", np.array([items])), items)
    columns = _strings(arrays, "columns", width, "column of X")
    names = () if columns is None else tuple(columns.strings())
    require(len(set(names)) == len(names), "two columns have the same name; rename one")
    if options.resolved:
        if names and options.number_columns:
            places = {name: place for place, name in enumerate(names)}
            missing = [name for name in options.number_columns if name not in places]
            require(not missing, f"lacks the training data's columns {missing[:5]}; add them")
            numbers = numbers[:, [places[name] for name in options.number_columns]]
        require(
            numbers.shape[1] == options.width,
            f"X has {counted(width, 'column')} where the training data has {options.width}; "
            "give the same columns",
        )
        names = options.number_columns
    labels = _strings(arrays, "y", items, "row of X")
    groups = _strings(arrays, "groups", len(offsets) - 1, "sequence")
    return Sequences(offsets, numbers, names, {}, labels, groups)


def _numbers(array: np.ndarray | None) -> Floats:
    if array is None or array.ndim != 2 or array.dtype.kind not in "biuf" or not array.size:
        raise InputError(
            "needs a numeric array X with a row for each item and a column for each input"
        )
    require(array.shape[1] <= limits.COLUMNS, f"X has over {limits.COLUMNS:,} columns; drop some")
    require(array.size <= limits.VALUES, f"X has over {limits.VALUES:,} values; use fewer")
    huge = (np.abs(array) > np.float32(LARGEST)).any(axis=1)
    require(
        not huge.any(), f"X[{huge.argmax()}] has an infinite or huge value; make it NaN if unknown"
    )
    return float32_if_exact(array)


def _offsets(lengths: np.ndarray, items: int) -> Ints:
    whole = lengths.ndim == 1 and lengths.dtype.kind in "iu"
    require(
        whole and ((lengths > 0) & (lengths <= items)).all() and lengths.sum() == items,
        f"lengths must be whole numbers above 0 that add up to the {items} rows of X",
    )
    return offsets_of(lengths)


def _strings(arrays: dict[str, np.ndarray], name: str, count: int, unit: str) -> Column | None:
    """Return the array `name` as text, or None if it is absent. It needs one entry per `unit`."""
    if name not in arrays:
        return None
    array = arrays[name]
    require(array.shape == (count,), f"{name} needs {count} entries, one for each {unit}")
    if array.dtype.kind == "f":
        missing = np.isnan(array)
        whole = np.where(missing, 0, array)
        if (np.abs(whole) < np.float64(2**53)).all() and not (whole % 1).any():
            array = np.where(missing, "", whole.astype(np.int64).astype(str))
    require(array.dtype.kind in "biuU", f"{name} must hold whole numbers or str; convert it")
    if array.dtype.kind == "U":
        points = np.frombuffer(array.tobytes(), f"{array.dtype.byteorder}u4")
        require((points <= sys.maxunicode).all(), f"{name} holds damaged text; write it again")
    column = Column.of(list(map(str, array.tolist())))
    require(name == "y" or "" not in column.values, f"{name} has an empty entry; fill it in")
    return renamed(column, {"": UNKNOWN})


def _index_table(data: Sequences, earlier: int) -> SourceLines:
    """Make `sequence,item` rows to write predictions beside, since an archive has no lines."""
    sequence = np.repeat(np.arange(len(data)) + earlier, data.lengths)
    item = data.positions
    columns = [list(map(str, numbers.tolist())) for numbers in (sequence, item)]
    return table_lines(None if earlier else ("sequence", "item"), columns, ",")
