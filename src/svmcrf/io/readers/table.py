"""The reader of tables (CSV, TSV, workbooks and Parquet), in which each row is an item."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.io.readers import limits, roles
from svmcrf.io.readers.binary_tables import binary_format
from svmcrf.io.readers.header_search import apparent_header
from svmcrf.io.readers.headerless import numbered_columns, starts_with_data
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import Piece, filled_down, join, renamed
from svmcrf.io.readers.rows import Chunk
from svmcrf.io.readers.sequence_ids import merge_interleaved
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.table_file import TableFile, double_spaced
from svmcrf.io.readers.tagged_table import TaggedTable
from svmcrf.io.readers.times import is_date_alone, is_time_of_day
from svmcrf.io.readers.typed_columns import dictionary_encoded, first_cells
from svmcrf.io.readers.unsupported import refuse_spans_in_cells
from svmcrf.io.readers.workbook import as_text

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
        if options.keeps_labels and not options.tokens:  # a pool's files may differ in columns
            output = TaggedTable(options)
        held: list[Piece] = []  # kept until the file ends, in case its sequences are interleaved
        size = 0
        for _, chunk in group:
            chunk = file.without_totals(chunk, options)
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
    first_rows = {name: cells[:20] for name, cells in zip(names, sample[0][1].columns, strict=True)}
    if not options.intervals:
        refuse_spans_in_cells(first.source, first_rows, None if label is None else names[label])
    if (options.label or not tagging) and not options.intervals:
        remedy = "name the label column with --label"
        if options.label and os.path.exists(options.label):  # noqa: PTH110 (any name is safe)
            remedy = "it is a path, so if it holds label files, give it to --intervals instead"
        label = first.place(options.label or "label", remedy)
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
    return _with_date_column(replace(options, oldest_first=True), sample[0][1], first)


def _with_date_column(options: ReadOptions, chunk: Chunk, file: TableFile) -> ReadOptions:
    """Recognise a time that is written in two columns: the date, and the time of day."""
    role = "time" if options.time else "clock"
    shown = getattr(options, role)
    times = [shown, *(name for name, why in options.left_out if why == roles.TIME)]
    cells = {
        name: [*map(str.strip, chunk.columns[file.place(name)][:200])] for name in times if name
    }
    dates = [name for name in cells if cells[name][0] and all(map(_is_date_or_empty, cells[name]))]
    clocks = [name for name in cells if all(map(is_time_of_day, cells[name]))]
    if not dates or not clocks:
        return options
    if shown in clocks:
        return replace(options, date=dates[0])
    if shown == dates[0] and len({*cells[shown]}) < len(cells[shown]):
        left_out = (*(each for each in options.left_out if each[0] != shown), (shown, roles.TIME))
        changes: dict[str, Any] = {role: clocks[0], "date": shown, "left_out": left_out}
        return replace(options, **changes)
    return options


def _is_date_or_empty(cell: str) -> bool:
    return not cell or is_date_alone(cell)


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
