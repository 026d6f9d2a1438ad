"""The reader of tables (CSV, TSV, workbooks and Parquet), in which each row is an item."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.io.readers import limits, roles
from svmcrf.io.readers.binary_tables import as_text, binary_format
from svmcrf.io.readers.header import apparent_header, numbered_columns, starts_with_data
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import Piece, filled_down, join, renamed
from svmcrf.io.readers.rows import Chunk
from svmcrf.io.readers.sequence_ids import merge_interleaved
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.table_file import TableFile, double_spaced
from svmcrf.io.readers.tagged_table import TaggedTable
from svmcrf.io.readers.typed_columns import dictionary_encoded, first_cells

Parts = Iterable[tuple[TableFile, Chunk]]


def pieces(sources: Iterable[Source], options: ReadOptions, tagging: bool) -> Iterator[Piece]:
    """Yield the tables' items. Unresolved options are first resolved from the first rows."""
    sources = iter(sources)
    first = next(sources)
    if not options.resolved and binary_format(first) != "parquet":
        options = _number_columns_if_headerless(as_text(first, options), options)
    files = (TableFile(source, options, tagging) for source in chain([first], sources))
    parts: Parts = ((file, chunk) for file in files for chunk in file.chunks)
    if not options.resolved:
        sample, cells = [], 0
        for file, chunk in parts:
            sample.append((file, chunk))
            cells += len(chunk.lines) * len(chunk.columns)
            if cells >= roles.SAMPLE_CELLS:
                break
        options = _resolve(sample, options, tagging)
        parts = chain(sample, parts)
    output = TaggedTable(options)
    for file, group in groupby(parts, itemgetter(0)):
        held: list[Piece] = []  # kept until the file ends, in case its sequences are interleaved
        size = 0
        for _, chunk in group:
            data, continues = file.read(chunk, options)
            source_lines = output.source_lines(file.source, file.header, chunk) if tagging else None
            piece = Piece(file.source, options, data, continues, source_lines)
            if tagging and not file.ids.interleaved:
                yield piece
            else:
                held.append(piece)
                size += piece.size
                limits.check_values(file.source.name, size)
        file.totals.warn_of_last_row()
        yield from [merge_interleaved(join(held))] if file.ids.interleaved else held


def _number_columns_if_headerless(source: Source, options: ReadOptions) -> ReadOptions:
    """Name the columns 0, 1, ... if the label is given by number and no row looks like a header."""
    label = options.label or ""
    if options.columns or not re.fullmatch(r"-?[0-9]{1,6}", label) or apparent_header(source):
        return options
    columns = numbered_columns(source)
    numbered = int(label) < len(columns) and starts_with_data(source)
    return replace(options, columns=columns) if numbered else options


def _resolve(
    sample: list[tuple[TableFile, Chunk]], options: ReadOptions, tagging: bool
) -> ReadOptions:
    """Match the options' column names to the first file's, and give the other columns roles."""
    first = sample[0][0]
    names = first.header.names
    options = options.with_column_names(lambda name: names[first.place(name)], except_for="label")
    label = first.header.find(options.label or "label")
    if options.label or not (tagging or options.intervals):
        label = first.place(options.label or "label", "name the label column with --label")
    sequence = first.sequence_place(options)
    options = replace(
        options,
        label=None if label is None else names[label],
        sequence=options.sequence if sequence is None else names[sequence],
    )
    rows = max(roles.SAMPLE_CELLS // len(names), 100)
    columns = {
        name: first_cells([chunk.columns[file.place(name)] for file, chunk in sample], rows)
        for name in options.possible_inputs(filter(None, names))
    }
    options = roles.assign(first.source, columns, _sequence_numbers(sample, options, rows), options)
    if options.blank_rows == "auto" and options.word and options.sequence is None:
        options = replace(options, blank_rows="end")
    return options


def _sequence_numbers(sample: Parts, options: ReadOptions, rows: int) -> Ints:
    """Number the sequence of each of the first `rows` rows. Without ids, blank rows end one."""
    numbers = []
    for order, (file, group) in enumerate(groupby(sample, itemgetter(0))):
        chunks = [chunk for _, chunk in group]
        if (place := file.sequence_place(options)) is None:
            ends = [
                chunk.gaps & (options.sequence is None and not double_spaced(chunk))
                for chunk in chunks
            ]
            in_file: Ints = np.cumsum(np.concatenate(ends)[:rows], dtype=np.int64)
        else:
            ids = dictionary_encoded(first_cells([chunk.columns[place] for chunk in chunks], rows))
            in_file = filled_down(renamed(ids, {name: name.strip() for name in ids.values})).codes
        numbers.append(in_file + order * (rows + 1))
    return np.concatenate(numbers)[:rows]
