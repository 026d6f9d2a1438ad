"""Read Parquet files: as a table of typed columns, or as records that each hold a text."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, product
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from svmcrf.data.sequences import Column
from svmcrf.errors import require
from svmcrf.io.readers import limits
from svmcrf.io.readers.binary_tables import (
    Columns,
    cell_text,
    require_unpacked_size,
    with_input_errors,
)
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.typed_columns import NumberColumn, TextColumn, distinct_values

_MIN_BATCH_CELLS = 100_000
# A small file can repeat one long string in every row, and tagging would write it out for each.
_CHARACTERS_PER_CELL = 2700  # the most that one column may have, for each cell of a batch


def read_parquet(source: Source, options: ReadOptions) -> tuple[list[str], Iterator[Columns]]:
    """Return a Parquet file's column names, and its columns a batch of rows at a time."""
    batches = with_input_errors(source, "parquet", _parquet_batches(source, options))
    first = next(batches, None)
    if first is None:
        raise source.error(1, "no rows follow the header; check the path")
    names, _ = first
    return names, (columns for _, columns in chain([first], batches))


def _opened_parquet(source: Source) -> tuple[Any, Any]:
    """Return a Parquet file and its metadata, once that shows it to be within the limits."""
    import pyarrow.parquet as pq

    file = source.seekable(limits.ARCHIVE_BYTES)
    metadata = pq.read_metadata(file)
    require(
        metadata.num_columns <= limits.COLUMNS
        and metadata.num_rows * metadata.num_columns <= limits.VALUES,
        f"has over {limits.COLUMNS:,} columns or {limits.VALUES:,} values; split it",
    )
    group_bytes = (
        metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups)
    )
    require_unpacked_size(sum(group_bytes), limits.ARCHIVE_BYTES)
    return file, metadata


def nested_columns(source: Source) -> list[str]:
    """Return the names of a Parquet file's columns of lists or records."""

    def names() -> Iterator[str]:
        _, metadata = _opened_parquet(source)
        yield from _nested_names(metadata.schema.to_arrow_schema())

    return list(with_input_errors(source, "parquet", names()))


def _nested_names(schema: Any) -> list[str]:
    import pyarrow as pa

    return [field.name for field in schema if pa.types.is_nested(field.type)]


def parquet_records(source: Source, name_tags: bool) -> Iterator[list[dict[str, Any]]]:
    """Yield a Parquet file's rows as dicts, in batches.

    With `name_tags`, numbered tags get the names that Hugging Face's `datasets` stored with them.
    """

    def batches() -> Iterator[list[dict[str, Any]]]:
        import pyarrow.parquet as pq

        file, metadata = _opened_parquet(source)
        table = pq.ParquetFile(file, metadata=metadata)
        tags = _stored_tag_names(metadata) if name_tags else {}
        for batch in table.iter_batches(1000):
            records = batch.to_pylist()
            for record, (key, names) in product(records, tags.items()):
                record[key] = record[key] and [names.get(tag, tag) for tag in record[key]]
            yield records

    return with_input_errors(source, "parquet", batches())


def _stored_tag_names(metadata: Any) -> dict[str, dict[int, str]]:
    """Return the names that `datasets` stored for each column of numbered tags."""
    stored = json.loads((metadata.metadata or {}).get(b"huggingface", "{}"))
    by_column = {}
    for column, feature in stored.get("info", {}).get("features", {}).items():
        # A column of lists is described as `[entry]`, or as `{"feature": entry}`.
        entry = feature[0] if isinstance(feature, list) else feature.get("feature")
        names = entry.get("names") if isinstance(entry, dict) else None
        if isinstance(names, list) and names:
            by_column[column] = dict(enumerate(names))
    return by_column


def _parquet_batches(source: Source, options: ReadOptions) -> Iterator[tuple[list[str], Columns]]:
    """Yield the columns' names with each batch. Ignored nested columns come last, and empty."""
    import pyarrow.parquet as pq

    file, metadata = _opened_parquet(source)
    schema = metadata.schema.to_arrow_schema()
    nested = _nested_names(schema)
    for name in nested:
        require(
            name in options.ignore,
            f"the column {name!r} holds lists or records; give each item a row, or --ignore it",
        )
    flat = [name for name in schema.names if name not in nested]
    # pandas stores an unnamed index under a name of this kind.
    names = ["" if name.startswith("__index_level_") else cell_text(name) for name in flat]
    # Text is read as dictionaries, so that each distinct string is converted only once.
    table = pq.ParquetFile(file, metadata=metadata, read_dictionary=flat)
    batch_cells = max(_MIN_BATCH_CELLS, source.block_characters)
    characters = 0
    partitions = _partitions(source, options, names)
    for batch in table.iter_batches(batch_cells // len(flat) + 100, columns=flat):
        pairs = zip(flat, batch.columns, strict=True)
        columns = [_readable_column(name, array, options) for name, array in pairs]
        sizes = [column.characters for column in columns if isinstance(column, TextColumn)]
        require(
            max(sizes, default=0) <= batch_cells * _CHARACTERS_PER_CELL,
            "has cells of too much text; shorten or drop their column",
        )
        characters += sum(sizes)
        require_unpacked_size(characters, limits.ARCHIVE_BYTES)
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
    """Convert a column. One of bytes that are not text is refused, or emptied if it is ignored."""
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
    text = cell_text(value)
    return text if "," in text or '"' in text else text.lstrip(" ")
