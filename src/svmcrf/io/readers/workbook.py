"""Convert a sheet of an Excel workbook to CSV text.

A sheet declares neither its columns' names nor their types, and may have titles above its header.
Its layout is therefore detected in the same way as that of a text file.
"""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from svmcrf.errors import require
from svmcrf.io.readers import limits
from svmcrf.io.readers.binary_tables import (
    binary_format,
    cell_text,
    require_unpacked_size,
    with_input_errors,
)
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import Source, counted
from svmcrf.io.readers.worksheet import SheetDetails

_BATCH_ROWS = 1000


def as_text(source: Source, options: ReadOptions) -> Source:
    """Return the source, with a workbook's sheet converted to CSV text."""
    if binary_format(source) == "xlsx":
        return source.converted(with_input_errors(source, "xlsx", _sheet_as_csv(source, options)))
    is_named_binary = (
        options.format in ("parquet", "xlsx") and source.suffix == f".{options.format}"
    )
    if is_named_binary and not options.resolved:
        raise source.error(None, f"is not {options.format}; save it again, or give --format")
    return source


def _sheet_rows(source: Source, options: ReadOptions) -> Iterator[tuple[Any, ...]]:
    """Open the chosen sheet, and return its rows of values with merged cells filled in."""
    import openpyxl

    file = source.seekable(limits.WORKBOOK_BYTES)
    members = zipfile.ZipFile(file).infolist()
    require_unpacked_size(sum(member.file_size for member in members), limits.WORKBOOK_BYTES)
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
    return details.filled(sheet.iter_rows(values_only=True))


def _sheet_as_csv(source: Source, options: ReadOptions) -> Iterator[str]:
    """Yield blocks of CSV lines. Short rows are padded to the width of the first rows."""
    rows = _sheet_rows(source, options)
    width = row_count = cell_count = characters = 0
    while True:
        with warnings.catch_warnings(action="ignore"):
            values = list(islice(rows, _BATCH_ROWS))
        if not values:
            return
        row_count += len(values)
        cell_count += len(values) * max(width, *map(len, values))
        require(
            row_count <= limits.WORKBOOK_ROWS and cell_count <= limits.WORKBOOK_CELLS,
            f"has over {limits.WORKBOOK_ROWS:,} rows or {limits.WORKBOOK_CELLS:,} cells; "
            "save it as CSV",
        )
        batch = list(map(_row_text, values))
        width = width or max(map(len, batch))
        block = _csv([row + [""] * (width - len(row)) for row in batch])
        characters += len(block)
        require_unpacked_size(characters, limits.ARCHIVE_BYTES)
        yield block


def _row_text(values: tuple[Any, ...]) -> list[str]:
    """Return a row's cells as text, without the empty cells at its end."""
    end = len(values)
    while end and values[end - 1] is None:
        end -= 1
    return list(map(cell_text, values[:end]))


def _csv(rows: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
