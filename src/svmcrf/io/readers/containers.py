"""Workbooks and Parquet files, turned row by row into the CSV that they would be saved as."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any

from svmcrf.errors import InputError, require
from svmcrf.io.readers import limits
from svmcrf.io.readers.options import Format, ReadOptions
from svmcrf.io.readers.source import Source

_BATCH_CELLS = 100_000
_BATCH_BYTES = 1 << 28


def container(source: Source) -> Format | None:
    """`parquet` or `xlsx`, if the file's first bytes say so."""
    if source.starts_with(b"PAR1") and b"\0" in source.start():
        return "parquet"
    return "xlsx" if source.starts_with(b"PK\x03\x04") else None


def as_text(source: Source, options: ReadOptions) -> Source:
    """The source itself, unless it is a container."""
    kind = container(source)
    if kind is None:
        if not options.resolved and source.suffix == f".{options.format}" in (".parquet", ".xlsx"):
            raise source.error(None, f"is not {options.format}; save it again, or give --format")
        return source
    blocks = {"parquet": _parquet, "xlsx": _workbook}[kind](source, options)
    return source.converted(_guarded(source, kind, blocks))


def _guarded(source: Source, kind: str, blocks: Iterator[str]) -> Iterator[str]:
    size = 0
    try:
        for block in blocks:
            size += len(block)
            _require_unpacked(size, limits.ARCHIVE_BYTES)
            yield block
    except InputError as error:
        raise source.error(None, str(error)) from error
    except (MemoryError, Warning):
        raise
    except Exception as error:  # neither library has one kind of error for a damaged file
        raise source.error(None, f"cannot be read as {kind} ({error}); save it again") from error


def _require_unpacked(size: int, most: int) -> None:
    require(size <= most, f"unpacks to over {most:,} bytes; split it, or save it as CSV")


def _workbook(source: Source, options: ReadOptions) -> Iterator[str]:
    import openpyxl

    file = source.seekable(limits.WORKBOOK_BYTES)
    members = zipfile.ZipFile(file).infolist()
    _require_unpacked(sum(member.file_size for member in members), limits.WORKBOOK_BYTES)
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    names = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if options.sheet is None and len(names) > 1:
        source.warn(None, f"only the first of the sheets {names} is read; --sheet names another")
    name = options.sheet or names[0]
    require(name in book.sheetnames, f"has no sheet {name!r} among {names}; give --sheet")
    sheet = book[name]
    sheet.reset_dimensions()  # what a file declares is often wrong
    rows = sheet.iter_rows(values_only=True)
    width = count = cells = 0
    while True:
        with warnings.catch_warnings(action="ignore"):
            values = list(islice(rows, 1000))
        if not values:
            return
        count, cells = count + len(values), cells + len(values) * max(width, *map(len, values))
        require(
            count <= limits.WORKBOOK_ROWS and cells <= limits.WORKBOOK_CELLS,
            f"has over {limits.WORKBOOK_ROWS:,} rows or {limits.WORKBOOK_CELLS:,} cells; "
            "save it as CSV",
        )
        batch = list(map(_cells, values))
        width = width or max(map(len, batch))
        yield _csv([row + [""] * (width - len(row)) for row in batch])


def _cells(values: tuple[Any, ...]) -> list[str]:
    end = len(values)
    while end and values[end - 1] is None:
        end -= 1
    return list(map(_cell, values[:end]))


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return " ".join(value.splitlines()) if "\n" in value or "\r" in value else value
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return str(value.date())
    return "" if value is None else str(value)


def _csv(rows: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _parquet(source: Source, options: ReadOptions) -> Iterator[str]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = source.seekable(limits.ARCHIVE_BYTES)
    about = pq.read_metadata(file)
    require(
        about.num_columns <= limits.COLUMNS and about.num_rows * about.num_columns <= limits.VALUES,
        f"has over {limits.COLUMNS:,} columns or {limits.VALUES:,} values; split it",
    )
    sizes = (about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    _require_unpacked(sum(sizes), limits.ARCHIVE_BYTES)
    schema = about.schema.to_arrow_schema()
    nested = [field.name for field in schema if pa.types.is_nested(field.type)]
    for name in nested:
        require(
            name in options.ignore,
            f"the column {name!r} holds lists or records; give each item a row, or --ignore it",
        )
    flat = [name for name in schema.names if name not in nested]
    # As dictionaries, so that one long string in every row is measured before it is repeated.
    table = pq.ParquetFile(file, metadata=about, read_dictionary=flat)
    names = ["" if name.startswith("__index_level_") else name for name in flat]
    heading = [[*map(_cell, names), *nested]]
    for batch in table.iter_batches(_BATCH_CELLS // len(flat) + 100, columns=flat):
        columns = [*map(_arrow_cells, batch.columns), *[[""] * len(batch)] * len(nested)]
        yield _csv([*heading, *zip(*columns, strict=True)])
        heading = []


def _arrow_cells(column: Any) -> list[str]:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(column.type):
        if pa.types.is_binary(column.type.value_type):
            column = column.cast(pa.dictionary(pa.int32(), pa.string()))
        lengths = pc.binary_length(column.dictionary.cast(pa.string())).take(column.indices)
        size = pc.sum(lengths).as_py() or 0
        require(size <= _BATCH_BYTES, "has cells of too much text; shorten or drop their column")
        column = column.dictionary_decode()
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return column.cast(pa.string()).fill_null("").to_pylist()
    return list(map(_cell, column.to_pylist()))
