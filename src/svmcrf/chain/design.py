"""The design matrix of a linear chain, and the layout of its weights, as kernels take them.

Weights come in blocks. A block joins one source of attributes, such as the numeric inputs, to one
scope: an item's label, the first or last label, or a pair of neighbouring labels.

Outside this package, weights are a *plain* vector: block after block, with the label patterns last.
Kernels take a *working* vector, in which each row over labels is padded; see `Design.working`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from svmcrf.arrays import Floats, Ints, aligned_zeros, offsets_of
from svmcrf.chain.padding import padded, padded_cells
from svmcrf.chain.patterns import Automaton

LABEL, FIRST, LAST, PAIR = range(4)  # a block's scope
_CALL = 1e9  # multiply-adds in one call of a kernel: a fraction of a second
_FEW = 64  # rows of weights for each entry, beyond which the entries are few
_ARC = 30  # what following an arc of the automaton costs, in vectorised multiply-adds


class Sparse(Protocol):
    """A matrix in compressed sparse rows."""

    @property
    def starts(self) -> Ints: ...
    @property
    def columns(self) -> Ints: ...
    @property
    def values(self) -> Floats: ...


class PlacedBlock(NamedTuple):
    """A block of weights, and where it lies in the plain vector."""

    source: int
    scope: int
    step: int
    width: int  # attributes
    first: int  # the attributes of the blocks before it
    cells: int  # of one attribute: L for a label, L * L for a pair
    span: slice  # its part of the plain vector


class Design(NamedTuple):
    """The layout of a model's weights, together with the attributes of some sequences.

    A block's weights for one attribute are a row of cells: K for a label, and L * K for a pair.
    With full rows, attribute j's row starts at the working weight `base + j * cells`. With
    `seen_only`, there are weights only for the cells that training saw. Attribute j then has the
    weights `entry_starts[first + j]:entry_starts[first + j + 1]`, and `entry_cells` lists their
    cells in rising order.
    """

    blocks: Ints  # (blocks, 6): source, scope, step, width, first, base
    seen_only: bool
    entry_starts: Ints
    entry_cells: Ints
    shared_edge: bool  # no pair block reads the input, so one row of edge potentials serves
    rows: int  # the padded rows, with which the working vector starts
    size: int  # plain weights
    chain: Automaton

    offsets: Ints = np.zeros(1, np.int64)  # the sequences
    # The sources' sparse matrices, stacked: item i of source s is row s * items + i.
    starts: Ints = np.zeros(1, np.int64)
    columns: Ints = np.empty(0, np.uint32)
    values: Floats = np.empty(0, np.float32)
    # One source may be a dense matrix instead, which is not copied. Its sparse rows are empty.
    dense_source: int = -1
    dense: Floats = np.empty((0, 0), np.float32)
    dense_columns: Ints = np.empty(0, np.uint32)  # 0, 1, 2 and so on

    @classmethod
    def of(
        cls,
        blocks: Sequence[tuple[int, int, int, int]],
        entries: tuple[Ints, Ints] | None,
        chain: Automaton,
    ) -> "Design":
        """Return a layout that has no sequences yet.

        Each block is given as (source, scope, step, width), and source 0 is the constant. `entries`
        holds the starts and the unpadded cells of the seen weights, or is None for full rows.
        """
        table, labels = np.array(blocks, np.int64).reshape(-1, 4), chain.labels
        source, scope, _, width = table.T
        rows = offsets_of(width * np.where(scope == PAIR, labels, 1) * (entries is None))
        starts, cells = entries or (np.empty(0, np.int64),) * 2
        return cls(
            np.column_stack([table, offsets_of(width)[:-1], rows[:-1] * padded(labels)]),
            entries is not None,
            starts.astype(np.uint32),
            padded_cells(cells, labels).astype(np.uint32),
            not source[scope == PAIR].any(),
            int(rows[-1]),
            int(rows[-1]) * labels + len(cells) + len(chain.shorter),
            chain,
        )

    def over(self, offsets: Ints, sources: Sequence[Sparse | Floats]) -> "Design":
        """Return the layout over these sequences, given each source's matrix of attributes."""
        design, lengths, sparse = self, [], []
        for source, matrix in enumerate(sources):
            if isinstance(matrix, np.ndarray):
                design = self._replace(
                    dense_source=source,
                    dense=np.ascontiguousarray(matrix, np.float32),
                    dense_columns=np.arange(matrix.shape[1], dtype=np.uint32),
                )
                lengths.append(np.zeros(len(matrix), np.int64))
            else:
                lengths.append(matrix.starts[1:] - matrix.starts[:-1])
                sparse.append(matrix)
        return design._replace(
            offsets=offsets,
            starts=offsets_of(np.concatenate(lengths)),
            columns=np.concatenate([matrix.columns for matrix in sparse]).view(np.uint32),
            values=np.concatenate([matrix.values for matrix in sparse]),
        )

    def in_precision(self, dtype: np.dtype) -> "Design":
        """Return the same design, with the attributes' values in the precision of the weights."""
        values, dense = (each.astype(dtype, copy=False) for each in (self.values, self.dense))
        return self._replace(values=values, dense=dense)

    @property
    def items(self) -> int:
        return int(self.offsets[-1])

    @property
    def sequences(self) -> int:
        return len(self.offsets) - 1

    @property
    def working_size(self) -> int:
        return self.size + self.rows * (padded(self.chain.labels) - self.chain.labels)

    def zeros(self) -> Floats:
        """Return a working vector of zeros."""
        return aligned_zeros(self.working_size)

    def working(self, plain: Floats, out: Floats | None = None) -> Floats:
        """Pad plain weights into a working vector, which is `out` if that is given."""
        end = self.rows * self.chain.labels
        return working_vector(plain[:end].reshape(-1, self.chain.labels), plain[end:], out)

    def plain(self, working: Floats) -> Floats:
        """Return a copy of a working vector without its padding."""
        labels, row = self.chain.labels, padded(self.chain.labels)
        plain = np.empty(self.size, np.float32)
        rows = working[: self.rows * row].reshape(-1, row)
        plain[: self.rows * labels].reshape(-1, labels)[:] = rows[:, :labels]
        plain[self.rows * labels :] = working[self.rows * row :]
        return plain

    def placed_blocks(self) -> Iterator[PlacedBlock]:
        labels = self.chain.labels
        for source, scope, step, width, first, base in self.blocks.tolist():
            cells = labels * labels if scope == PAIR else labels
            start = base // padded(labels) * labels
            span = slice(start, start + width * cells)
            if self.seen_only:
                span = slice(*self.entry_starts[[first, first + width]].tolist())
            yield PlacedBlock(source, scope, step, width, first, cells, span)

    def keys(self, block: PlacedBlock) -> Ints:
        """Return `attribute * cells + cell` for each of the block's weights. These keys rise.

        The cell is b for a label b, and a * L + b for a pair a, b.
        """
        if not self.seen_only:
            return np.arange(block.width * block.cells)
        counts = np.diff(self.entry_starts[block.first : block.first + block.width + 1])
        before, label = np.divmod(self.entry_cells[block.span], padded(self.chain.labels))
        rows = np.repeat(np.arange(block.width) * block.cells, counts)
        return rows + before * self.chain.labels + label

    def with_rows_read(self) -> tuple["Design", Ints] | None:
        """Return a design that has only the rows of weights which its items read, and those rows.

        Tagging one sentence under a wide model then needs no padded copy of all the weights. The
        result is None where the items read too many rows for that to pay.
        """
        if self.seen_only or self.dense_source >= 0 or _FEW * len(self.columns) > self.rows:
            return None
        labels, columns, blocks, rows = self.chain.labels, np.zeros_like(self.columns), [], []
        for block in self.placed_blocks():
            first, end = self.source_starts(block.source)[[0, -1]]
            columns[first:end], each = np.arange(end - first), np.arange(block.cells // labels)
            read = self.columns[first:end, None].astype(np.int64) * len(each) + each
            rows.append(block.span.start // labels + read.ravel())
            blocks.append((block.source, block.scope, block.step, end - first))
        own = Design.of(blocks, None, self.chain)
        narrow = self._replace(blocks=own.blocks, rows=own.rows, size=own.size, columns=columns)
        return narrow, np.concatenate(rows)

    def source_starts(self, source: int) -> Ints:
        """Return where each item's attributes start in the source, and where the last end."""
        if source == self.dense_source:
            return np.arange(self.items + 1) * self.dense.shape[1]
        return self.starts[source * self.items : (source + 1) * self.items + 1]

    def source_values(self, source: int) -> Floats:
        if source == self.dense_source:
            return self.dense.ravel()
        return self.values[
            self.starts[source * self.items] : self.starts[(source + 1) * self.items]
        ]

    def label_attributes(self) -> tuple[Ints, Ints, Floats]:
        """Return what the label blocks read, as a matrix's starts, columns and values.

        Its columns number the attributes through all the blocks.
        """
        sequence = np.repeat(np.arange(self.sequences), np.diff(self.offsets))
        items, attributes, values = [], [], []
        for block in self.placed_blocks():
            if block.scope == LABEL:
                starts, read = self.source_starts(block.source), self.source_values(block.source)
                columns = (
                    np.tile(self.dense_columns, self.items)
                    if block.source == self.dense_source
                    else self.columns[starts[0] : starts[-1]]
                )
                owner = np.repeat(np.arange(self.items), np.diff(starts))
                reader = owner - block.step
                kept = (reader >= 0) & (reader < self.items) & (read != 0)
                kept[kept] = sequence[reader[kept]] == sequence[owner[kept]]
                items.append(reader[kept])
                attributes.append(block.first + columns[kept])
                values.append(read[kept])
        order = np.argsort(np.concatenate(items), kind="stable")
        starts = offsets_of(np.bincount(np.concatenate(items), minlength=self.items))
        return starts, np.concatenate(attributes)[order], np.concatenate(values)[order]

    def work(self) -> Floats:
        """Estimate, for each sequence, the multiply-adds that its potentials and inference take."""
        labels, row = self.chain.labels, padded(self.chain.labels)
        per_item = (labels + 16) * 4 * row + _ARC * len(self.chain.sum_to)
        work = np.diff(self.offsets) * float(per_item)
        for source, scope, *_ in self.blocks.tolist():
            entries = np.diff(self.source_starts(source)[self.offsets])
            work += entries * float(row * labels if scope == PAIR else row)
        return work

    def table_bytes(self) -> int:
        """Estimate the bytes that inference takes for each item of a sequence."""
        chain, row = self.chain, padded(self.chain.labels)
        size = 20 * row * (1 if self.shared_edge else 1 + chain.labels)
        if chain.order > 1:
            size += 8 * (len(chain.last) + len(chain.arc_cell) * (1 if self.shared_edge else 3))
        return size


def working_vector(rows: Floats, rest: Floats, out: Floats | None = None) -> Floats:
    """Build a working vector from the full rows, of shape (rows, L), and the weights after them."""
    (count, labels), row = rows.shape, padded(rows.shape[1])
    out = aligned_zeros(count * row + len(rest)) if out is None else out
    out[: count * row].reshape(count, row)[:, :labels] = rows
    out[count * row :] = rest
    return out


def short_calls(sequences: Ints, work: Floats) -> list[Ints]:
    """Split the sequences into runs that each take a kernel a moment, so that Ctrl-C is heard."""
    calls = np.cumsum(work[sequences]) // _CALL
    return np.split(sequences, np.flatnonzero(np.diff(calls)) + 1)
