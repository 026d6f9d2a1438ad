"""Split a file into records: JSON lines, a JSON list, or the rows of a Parquet file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from svmcrf.io.readers import limits
from svmcrf.io.readers.binary_tables import binary_format
from svmcrf.io.readers.json_records import wrapped_records
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.parquet import parquet_records
from svmcrf.io.readers.source import Source

_BETWEEN = re.compile(r"[\s,]*")

JsonValue = tuple[int, str, Any]
"""A record's line number, its place as a message shows it, and its parsed value."""


def record_batches(source: Source, options: ReadOptions) -> Iterator[list[JsonValue]]:
    if binary_format(source) == "parquet":
        done = 0
        for rows in parquet_records(source, name_tags=not options.tag_names):
            yield [(at, f"record {at}", row) for at, row in enumerate(rows, done + 1)]
            done += len(rows)
        return
    for batch in _batches(source):
        yield [each for value in batch for each in _unwrapped(source, options, value)]


def _unwrapped(source: Source, options: ReadOptions, found: JsonValue) -> Iterator[JsonValue]:
    line, place, value = found
    if (records := wrapped_records(value, options)) is None:
        yield found
        return
    for entry, record in enumerate(records, 1):
        if record is None:
            source.skipped["records that are null"] += 1
        else:
            yield line, f"{place} (record {entry})", record


def _batches(source: Source) -> Iterator[list[JsonValue]]:
    """Yield values a block of lines at a time. A file that is not JSON lines is parsed whole."""
    blocks = source.blocks()
    for first, block in blocks:
        if first == 1 and not _has_record_per_line(block):
            parts, size = [block], len(block)
            for _, part in blocks:
                parts.append(part)
                if (size := size + len(part)) > limits.JSON_CHARACTERS:
                    raise source.error(None, "is too large to be one JSON value; use JSON lines")
            found = list(_values(source, "".join(parts)))
            yield from (found[at : at + 1000] for at in range(0, len(found), 1000))
            return
        lines = [(at, line) for at, line in enumerate(block.split("\n"), first) if line.strip()]
        yield [each for at, line in lines for each in _values(source, line, at)]


def _has_record_per_line(block: str) -> bool:
    line = block.lstrip().partition("\n")[0].strip()
    return not line or (line[0] + line[-1] in ("{}", "[]") and len(line) > 2)


def _values(source: Source, text: str, line: int = 1) -> Iterator[JsonValue]:
    """Yield the JSON values in a text. The entries of a top-level list are separate records."""
    decoder = json.JSONDecoder()
    at = 0
    counted = 0  # the position up to which line breaks have been added to `line`
    entry: int | None = None  # the entries read of a top-level list, or None outside one
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        # A list that starts with a string is itself a record: spaCy's pair of text and spans.
        if entry is None and text[at] == "[" and not re.match(r'\s*"', text[at + 1 : at + 99]):
            at, entry = at + 1, 0
            continue
        if entry is not None and text[at] == "]":
            at, entry = at + 1, None
            continue
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            line += text.count("\n", at, min(getattr(error, "pos", at), len(text) - 1))
            reason = getattr(error, "msg", "it is nested too deeply, or a number is too long")
            raise source.error(
                line, f"is not JSON ({reason}); fix it, or give --format text for raw text"
            ) from error
        entry = None if entry is None else entry + 1
        place = f"line {line} (record {entry})" if entry else f"line {line}"
        yield line, place, value
    if entry is not None:
        raise source.error(line, "the JSON list never ends, so the file is cut short; restore it")
