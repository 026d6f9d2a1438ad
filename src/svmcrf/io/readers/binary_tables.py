"""What the readers of tables in binary files share: `workbook.py` for Excel, and `parquet.py`."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from math import isnan
from typing import Any, TypeVar

from svmcrf.errors import InputError, require
from svmcrf.io.readers.options import Format
from svmcrf.io.readers.source import Source

Columns = list[Sequence[str]]
Batch = TypeVar("Batch")


def binary_format(source: Source) -> Format | None:
    """Return `parquet` or `xlsx` if the file starts like one, and None otherwise."""
    if source.starts_with(b"PAR1") and b"\0" in source.start():
        return "parquet"
    return "xlsx" if source.starts_with(b"PK\x03\x04") else None


def with_input_errors(source: Source, kind: str, batches: Iterator[Batch]) -> Iterator[Batch]:
    """Yield the batches, and report any failure to read them as an error that names the file."""
    try:
        yield from batches
    except InputError as error:
        raise source.error(None, str(error)) from error
    except (MemoryError, Warning):
        raise
    except Exception as error:  # openpyxl and Arrow raise many kinds of error for a damaged file
        raise source.error(None, f"cannot be read as {kind} ({error}); save it again") from error


def require_unpacked_size(size: int, most: int) -> None:
    require(size <= most, f"unpacks to over {most:,} bytes; split it, or save it as CSV")


def cell_text(value: Any) -> str:
    """Write a typed cell on one line, as it would stand in a CSV file."""
    if isinstance(value, str):
        return " ".join(value.splitlines()) if "\n" in value or "\r" in value else value
    if isinstance(value, float):
        return "" if isnan(value) else repr(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return str(value.date())
    if isinstance(value, timedelta) and value >= timedelta(0):  # as h:mm:ss, with no days
        hours, rest = divmod(timedelta(seconds=value.total_seconds()), timedelta(hours=1))
        return f"{hours}{str(rest)[1:]}"
    return "" if value is None else str(value)
