"""Tables in binary files: Excel workbooks and Parquet.

A Parquet file declares its columns' names and types, and is read as typed columns. A worksheet
declares neither, and may have titles above its header, so it is converted to CSV text.
"""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from itertools import chain, islice, product
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from svmcrf.data.sequences import Column
from svmcrf.errors import InputError, require
from svmcrf.io.readers import limits
from svmcrf.io.readers.options import Format, ReadOptions
from svmcrf.io.readers.source import Source, counted
from svmcrf.io.readers.typed_columns import NumberColumn, TextColumn, distinct_values
from svmcrf.io.readers.worksheet import SheetDetails

_MIN_BATCH_CELLS = 100_000
# A small file can repeat one long string in every row, and tagging would write it out for each.
_CHARACTERS_PER_CELL = 2700  # the most that one column may have, for each cell of a batch

Columns = list[Sequence[str]]
Batch = TypeVar("Batch")


def binary_format(source: Source) -> Format | None:
    """Return `parquet` or `xlsx` if the file starts like one, and None otherwise."""
    if source.starts_with(b"PAR1") and b"\0" in source.start():
        return "parquet"
    return "xlsx" if source.starts_with(b"PK\x03\x04") else None


def as_text(source: Source, options: ReadOptions) -> Source:
    """Return the source, with a workbook's sheet converted to CSV text."""
    if binary_format(source) == "xlsx":
        return source.converted(_with_input_errors(source, "xlsx", _sheet_as_csv(source, options)))
    if not options.resolved and source.suffix == f".{options.format}" in (".parquet", ".xlsx"):
        raise source.error(None, f"is not {options.format}; save it again, or give --format")
    return source


def read_parquet(source: Source, options: ReadOptions) -> tuple[list[str], Iterator[Columns]]:
    """Return a Parquet file's column names, and its columns a batch of rows at a time."""
    batches = _with_input_errors(source, "parquet", _parquet_batches(source, options))
    first = next(batches, None)
    if first is None:
        raise source.error(1, "no rows follow the header; check the path")
    return first[0], (columns for _, columns in chain([first], batches))


def _with_input_errors(source: Source, kind: str, batches: Iterator[Batch]) -> Iterator[Batch]:
    """Yield the batches, and report any failure to read them as an error that names the file."""
    try:
        yield from batches
    except InputError as error:
        raise source.error(None, str(error)) from error
    except (MemoryError, Warning):
        raise
    except Exception as error:  # openpyxl and Arrow raise many kinds of error for a damaged file
        raise source.error(None, f"cannot be read as {kind} ({error}); save it again") from error


def _require_unpacked(size: int, most: int) -> None:
    require(size <= most, f"unpacks to over {most:,} bytes; split it, or save it as CSV")


def _sheet_as_csv(source: Source, options: ReadOptions) -> Iterator[str]:
    import openpyxl

    file = source.seekable(limits.WORKBOOK_BYTES)
    members = zipfile.ZipFile(file).infolist()
    _require_unpacked(sum(member.file_size for member in members), limits.WORKBOOK_BYTES)
    with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles that it skips
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    names = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if options.sheet is None and len(names) > 1:
        source.warn(None, f"only the first of the sheets {names} is read; --sheet names another")
    name = options.sheet or names[0]
    require(name in book.sheetnames, f"has no sheet {name!r} among {names}; give --sheet")
    sheet = book[name]
    sheet.reset_dimensions()  # the size that a file declares is often wrong
    details = SheetDetails.of(zipfile.ZipFile(file), name)
    if details.unsaved:
        source.warn(
            None,
            f"{counted(len(details.unsaved), 'formula')}, as in {details.unsaved[0]}, with no "
            "saved value, read as empty; open the workbook in a spreadsheet, and save it again",
        )
    rows = details.filled(sheet.iter_rows(values_only=True))
    width = count = cells = characters = 0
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
        batch = list(map(_row_text, values))
        width = width or max(map(len, batch))
        block = _csv([row + [""] * (width - len(row)) for row in batch])
        characters += len(block)
        _require_unpacked(characters, limits.ARCHIVE_BYTES)
        yield block


def _row_text(values: tuple[Any, ...]) -> list[str]:
    end = len(values)
    while end and values[end - 1] is None:
        end -= 1
    return list(map(_cell_text, values[:end]))


def _cell_text(value: Any) -> str:
    if isinstance(value, str):
        return " ".join(value.splitlines()) if "\n" in value or "\r" in value else value
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return str(value.date())
    if isinstance(value, timedelta) and value >= timedelta(0):  # as h:mm:ss, with no days
        hours, rest = divmod(timedelta(seconds=value.total_seconds()), timedelta(hours=1))
        return f"{hours}{str(rest)[1:]}"
    return "" if value is None else str(value)


def _csv(rows: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _opened_parquet(source: Source) -> tuple[Any, Any]:
    """Return a Parquet file and its metadata, once that shows it to be within the limits."""
    import pyarrow.parquet as pq

    file = source.seekable(limits.ARCHIVE_BYTES)
    about = pq.read_metadata(file)
    require(
        about.num_columns <= limits.COLUMNS and about.num_rows * about.num_columns <= limits.VALUES,
        f"has over {limits.COLUMNS:,} columns or {limits.VALUES:,} values; split it",
    )
    group_bytes = (about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    _require_unpacked(sum(group_bytes), limits.ARCHIVE_BYTES)
    return file, about


def nested_columns(source: Source) -> list[str]:
    """Return the names of a Parquet file's columns of lists or records."""

    def names() -> Iterator[str]:
        import pyarrow as pa

        schema = _opened_parquet(source)[1].schema.to_arrow_schema()
        yield from (field.name for field in schema if pa.types.is_nested(field.type))

    return list(_with_input_errors(source, "parquet", names()))


def parquet_records(source: Source, name_tags: bool) -> Iterator[list[dict[str, Any]]]:
    """Yield a Parquet file's rows as dicts, in batches.

    With `name_tags`, numbered tags get the names that Hugging Face's `datasets` stored with them.
    """

    def batches() -> Iterator[list[dict[str, Any]]]:
        import pyarrow.parquet as pq

        file, about = _opened_parquet(source)
        table = pq.ParquetFile(file, metadata=about)
        stored = json.loads((about.metadata or {}).get(b"huggingface", "{}")) if name_tags else {}
        features = stored.get("info", {}).get("features", {})
        tags = {key: names for key, each in features.items() if (names := _tag_names(each))}
        for batch in table.iter_batches(1000):
            records = batch.to_pylist()
            for record, (key, names) in product(records, tags.items()):
                record[key] = record[key] and [names.get(tag, tag) for tag in record[key]]
            yield records

    return _with_input_errors(source, "parquet", batches())


def _tag_names(feature: Any) -> dict[int, str]:
    entry = feature[0] if isinstance(feature, list) else feature.get("feature")
    names = entry.get("names") if isinstance(entry, dict) else None
    return dict(enumerate(names)) if isinstance(names, list) else {}


def _parquet_batches(source: Source, options: ReadOptions) -> Iterator[tuple[list[str], Columns]]:
    """Yield the columns' names with each batch. Ignored nested columns come last, and empty."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    file, about = _opened_parquet(source)
    schema = about.schema.to_arrow_schema()
    nested = [field.name for field in schema if pa.types.is_nested(field.type)]
    for name in nested:
        require(
            name in options.ignore,
            f"the column {name!r} holds lists or records; give each item a row, or --ignore it",
        )
    flat = [name for name in schema.names if name not in nested]
    names = ["" if name.startswith("__index_level_") else _cell_text(name) for name in flat]
    # Text is read as dictionaries, so that each distinct string is converted only once.
    table = pq.ParquetFile(file, metadata=about, read_dictionary=flat)
    cells = max(_MIN_BATCH_CELLS, source.block_characters)
    characters = 0
    partitions = _partitions(source, options, names)
    for batch in table.iter_batches(cells // len(flat) + 100, columns=flat):
        pairs = zip(flat, batch.columns, strict=True)
        columns = [_readable_column(name, array, options) for name, array in pairs]
        sizes = [column.characters for column in columns if isinstance(column, TextColumn)]
        require(
            max(sizes, default=0) <= cells * _CHARACTERS_PER_CELL,
            "has cells of too much text; shorten or drop their column",
        )
        characters += sum(sizes)
        _require_unpacked(characters, limits.ARCHIVE_BYTES)
        constant = partitions | dict.fromkeys(nested, "")
        yield [*names, *constant], columns + [[value] * len(batch) for value in constant.values()]


def _partitions(source: Source, options: ReadOptions, names: list[str]) -> dict[str, str]:
    """Return the columns that a partitioned data set keeps in folder names like `subject=7`.

    Only those that the options name are read, since any folder may have such a name.
    """
    wanted = {name.casefold() for name in options.known_columns} - {*map(str.casefold, names)}
    found = {}
    for folder in Path(source.name).parent.parts:
        if pair := re.fullmatch(r"([^=]+)=(.*)", folder):
            name, value = map(unquote, pair.groups())
            if name.casefold() in wanted:
                found[name] = "" if value == "__HIVE_DEFAULT_PARTITION__" else value
            elif name not in names:
                source.skipped[f"folders' values of {name}, which --input would read"] += 1
    return found


def _readable_column(name: str, array: Any, options: ReadOptions) -> Sequence[str]:
    import pyarrow as pa

    try:
        return _typed_column(array)
    except pa.ArrowInvalid:
        require(name in options.ignore, f"the column {name!r} holds bytes, not text; --ignore it")
        return [""] * len(array)


def _typed_column(array: Any) -> Sequence[str]:
    """Keep integers and floats as numbers. Every other type, such as dates, becomes text."""
    import pyarrow as pa

    if pa.types.is_floating(array.type) or pa.types.is_integer(array.type):
        return NumberColumn(array)
    if not pa.types.is_dictionary(array.type):
        return list(map(_parquet_text, array.to_pylist()))
    # The dictionary belongs to a whole row group, so only the entries in this batch are taken.
    codes, used = distinct_values(array.indices)
    values = array.dictionary.take(used)
    if pa.types.is_binary(values.type):
        values = values.cast(pa.string())
    return TextColumn(Column.of(list(map(_parquet_text, values.to_pylist()))).take(codes))


def _parquet_text(value: Any) -> str:
    """Drop leading spaces where the CSV reader does: from cells that would need no quotes."""
    text = _cell_text(value)
    return text if "," in text or '"' in text else text.lstrip(" ")
