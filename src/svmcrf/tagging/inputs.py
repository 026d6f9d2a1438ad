"""Convert `X` to `Sequences`, from each form that it may take."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, count
from numbers import Real
from typing import Any, NoReturn, cast

import numpy as np

from svmcrf.arrays import Floats, owner_of
from svmcrf.data.joining import join_numbers
from svmcrf.data.matrices import summed_rows
from svmcrf.data.sequences import Column, Sequences, SparseRows, float32_if_exact
from svmcrf.errors import InputError, require
from svmcrf.io.readers.options import MAX_RATE, ReadOptions, with_tokeniser
from svmcrf.model.inspection import columns_of
from svmcrf.model.model import Model
from svmcrf.tagging.argument_checks import is_missing, is_sparse, listed
from svmcrf.tagging.crfsuite_models import separator_of
from svmcrf.tagging.feature_dicts import Attributes, common_attributes
from svmcrf.tagging.forms import (
    ALLOWED_FORMS,
    DICTS,
    FRAMES,
    MATRICES,
    RECORDINGS,
    TOKENS,
    common_form,
    form_of,
    length_of,
    without_vectors,
)
from svmcrf.tagging.frames import column_names, frame_cells, is_text_column


class Expected:
    """The columns or attributes that a trained model needs in its input."""

    def __init__(self, model: Model) -> None:
        self.width, self.names, self.text = columns_of(model)
        self.feature_dicts, self._separator = model.feature_dicts, separator_of(model)
        self.framing, self.rate = model.framing, model.reading.rate if model.reading else None

    @cached_property
    def index(self) -> Attributes:
        return Attributes(self.names, self._separator)


class Input:
    """`X`, with its empty sequences set aside, because `Sequences` has no room for them.

    `places` are the positions in `X` of the other sequences, and `offsets` their items' bounds.
    With `known_dicts`, `X` is a list of lists that are read as feature dicts whatever they hold,
    and unknown attributes draw no warning, as in CRFsuite.
    """

    def __init__(self, X: Any, known_dicts: bool = False) -> None:
        everything = listed(X, "X", f"a list of sequences, each {ALLOWED_FORMS}")
        self._known_dicts = known_dicts
        self._vectors: list[Any] = []
        # The two commonest forms are recognised as a whole, which spares checking each sequence.
        self.form = DICTS if known_dicts else common_form(everything)
        self._uniform = self.form is not None
        if self._uniform:
            self.lengths = list(map(len, everything))
        else:
            everything, self._vectors = without_vectors(everything)
            self.lengths = list(map(length_of, everything, count()))
        self.places: Sequence[int] = range(len(everything))
        self._sequences = everything
        if not all(self.lengths):
            self.places = np.flatnonzero(self.lengths).tolist()
            self._sequences = [everything[place] for place in self.places]
        self.offsets = np.array([0, *accumulate(filter(None, self.lengths))], np.int64)
        if not self._uniform and self.places:
            forms = list(map(form_of, self._sequences))
            self._require_alike(forms, "holds {}")
            self.form = forms[0]

    @classmethod
    def of(cls, X: Any) -> "Input":
        return X if isinstance(X, Input) else cls(X)

    def items(self, first: int = 0, end: int | None = None) -> list[Any]:
        """Return the items of these sequences, end to end. Empty sequences are not counted."""
        return list(chain.from_iterable(self._sequences[first:end]))

    def for_training(self, min_count: int) -> Sequences:
        """Convert `X` for training. Attributes of dicts need `min_count` occurrences to be kept."""
        require(self.places, "X has no items; give at least one sequence that is not empty")
        data = self._converted(None, min_count)
        require(data.numbers.shape[1] or data.text, "X has no columns or features; add some")
        return data

    def for_model(self, expected: Expected) -> Sequences:
        """Convert `X` for a trained model, and check that it has what the model reads."""
        if (self.form == DICTS) != expected.feature_dicts:
            wanted = DICTS if expected.feature_dicts else "columns"
            raise InputError(
                f"X holds {self.form}, and the model was trained on {wanted}; give those"
            )
        data = self._converted(expected)
        if self.form == DICTS and not len(cast(SparseRows, data.numbers).values):
            self.warn_of_unknown_attributes()
        require(
            expected.width in (0, data.numbers.shape[1]),
            f"X has {data.numbers.shape[1]} numeric columns and the model {expected.width}; "
            "give the columns that it was trained on",
        )
        return data

    def seconds_per_item(self, rate: float | None, expected: Expected) -> float | None:
        """Return how long an item lasts, by the recordings, `rate` or the model, or else None."""
        if self.form == RECORDINGS:
            require(rate is None, "rate: a recording has its own; leave it out")
            return self._sequences[0].reading.framing.step
        is_valid = rate is None or (isinstance(rate, Real) and 0 < float(rate) < MAX_RATE)
        require(is_valid, f"rate: {rate!r} is not allowed; give a number of items per second")
        rate = rate or expected.rate
        return 1 / rate if rate else None

    def refuse_values(self, expected: Expected) -> NoReturn:
        """Raise the error for feature dicts that are known to hold a value that is not finite."""
        self._dicts(expected, 1)  # this names the item and the attribute
        raise InputError("X changed while it was read; give each thread dicts of its own")

    def warn_of_unknown_attributes(self) -> None:
        if not self._known_dicts:
            warnings.warn(
                "no attribute of X is known to the model, so its labels do not depend on X; "
                "make the features as they were made for training",
                stacklevel=6,
            )

    def reading(self, data: Sequences) -> ReadOptions | None:
        """Return the options with which the command line can read files with these columns."""
        names, text = data.number_names, tuple(data.text)
        if self.form == RECORDINGS:
            return self._sequences[0].reading
        if self.form == FRAMES:
            return ReadOptions("csv", resolved=True, number_columns=names, text_columns=text)
        if self.form == TOKENS and not self._vectors:
            options = ReadOptions("conll", str(len(text)), text_columns=text, width=len(text) + 1)
            return with_tokeniser(replace(options, resolved=True), data)
        if self.form == MATRICES:
            return ReadOptions("npz", resolved=True, width=data.numbers.shape[1])
        return None

    def restored(self, answers: Iterable[Any], empty: Any) -> list[Any]:
        """Return an answer for every sequence of `X`, with `empty()` for those with no items."""
        if len(self.places) == len(self.lengths):
            return list(answers)
        rest = iter(answers)
        return [next(rest) if length else empty() for length in self.lengths]

    def _converted(self, expected: Expected | None, min_count: int = 1) -> Sequences:
        if self.form == RECORDINGS:
            return self._recordings(expected)
        if self.form == FRAMES:
            return self._frames(expected)
        if self.form == TOKENS:
            return self._tokens(expected)
        if self.form == DICTS:
            return self._dicts(expected, min_count)
        return Sequences(self.offsets, self._numbers(self._stacked(self._sequences)))

    def _recordings(self, expected: Expected | None) -> Sequences:
        framing = (expected and expected.framing) or self._sequences[0].reading.framing
        for place, each in zip(self.places, self._sequences, strict=True):
            require(
                each.reading.framing == framing,
                f"X[{place}] was read with another rate, step or channels than the training data; "
                "read all that in one call, and give read_recordings like=model for new files",
            )
        values = join_numbers([each.values for each in self._sequences])
        return Sequences(self.offsets, values, framing.column_names, time_step=framing.step)

    def _dicts(self, expected: Expected | None, min_count: int) -> Sequences:
        names: Sequence[str]
        if expected:
            rows, names = expected.index.rows(self.items()), expected.names
        else:
            rows, names = common_attributes(self.items(), min_count)
        if (entry := rows.first_unusable()) is not None:
            row = owner_of(rows.starts, entry)
            raise self._bad_cell(row, names[rows.columns[entry]], rows.values[entry])
        return Sequences(self.offsets, summed_rows(*rows, len(names)), tuple(names))

    def _tokens(self, expected: Expected | None) -> Sequences:
        """Convert tokens. As in a CoNLL file, their columns are named by their positions."""
        if all(getattr(sequence, "ndim", 1) == 2 for sequence in self._sequences):
            columns = self._stacked(self._sequences).T.tolist()
        else:
            columns = [self.items()]
        names = [str(place) for place in range(len(columns))]
        if expected and len(columns) == len(expected.text) == 1:
            names = list(expected.text)
        text = {name: self._text(cells, name) for name, cells in zip(names, columns, strict=True)}
        numbers: Floats | SparseRows = np.empty((self.offsets[-1], 0), np.float32)
        if self._vectors:
            numbers = self._numbers(self._stacked([self._vectors[at] for at in self.places]))
        return Sequences(self.offsets, numbers, (), text)

    def _frames(self, expected: Expected | None) -> Sequences:
        first = self._sequences[0]
        names, text = column_names(first, expected.text if expected else ()), []
        if expected is None:
            kinds = zip(names, first.dtypes, np.asarray(first, object).T, strict=True)
            text = [name for name, dtype, cells in kinds if is_text_column(dtype, cells)]
        else:
            text = list(expected.text)
        numeric = [name for name in names if name not in text]
        if expected and (expected.names or not expected.width):
            numeric = list(expected.names)
        wanted = numeric + text
        tables = [
            frame_cells(frame, place, wanted, exactly=expected is None, mixed=bool(text))
            for frame, place in zip(self._sequences, self.places, strict=True)
        ]
        cells = np.concatenate(tables)
        columns = zip(text, cells[:, len(numeric) :].T.tolist(), strict=True)
        strings = {name: self._text(column, name, categories=True) for name, column in columns}
        numbers = self._numbers(cells[:, : len(numeric)], tuple(numeric))
        return Sequences(self.offsets, numbers, tuple(numeric), strings)

    def _stacked(self, sequences: list[Any]) -> Any:
        if self._uniform:
            return np.concatenate(sequences)
        matrices = list(map(_matrix, sequences, self.places))
        self._require_alike([matrix.shape[1] for matrix in matrices], "has {} columns")
        if any(map(is_sparse, matrices)):
            from scipy import sparse

            return sparse.vstack([m if is_sparse(m) else sparse.csr_array(m) for m in matrices])
        return np.concatenate(matrices)

    def _numbers(self, matrix: Any, names: tuple[str, ...] = ()) -> Floats | SparseRows:
        matrix = matrix.tocsr() if is_sparse(matrix) else matrix
        cells = matrix.data if is_sparse(matrix) else matrix
        values = _floats(cells)
        with np.errstate(invalid="ignore"):
            narrow = values.dtype == np.float32
            bad = np.isinf(values) if narrow else np.abs(values) > np.finfo(np.float32).max
        if is_sparse(matrix):
            bad |= np.isnan(values)
        if bad.any():
            entry = int(bad.argmax())
            if is_sparse(matrix):
                row, column = owner_of(matrix.indptr, entry), matrix.indices[entry]
            else:
                row, column = divmod(entry, matrix.shape[1])
            raise self._bad_cell(row, names[column] if names else int(column), cells.flat[entry])
        return SparseRows.of(matrix) if is_sparse(matrix) else values

    def _text(self, cells: list[Any], name: str, categories: bool = False) -> Column:
        """Convert a column of strings.

        With `categories`, whole numbers and bools also count as text, and a missing value as "".
        """
        allowed = (str, int, np.integer, np.bool_) if categories else (str,)
        if not all(issubclass(kind, allowed) for kind in set(map(type, cells))):
            cells = ["" if categories and is_missing(cell) else cell for cell in cells]
            for row, cell in enumerate(cells):
                if not isinstance(cell, allowed):
                    raise self._bad_cell(row, name, cell, "a string")
        column = Column.of(cells)
        return Column(column.codes, tuple(map(str, column.values)))

    def _bad_cell(
        self, row: int, column: str | int, cell: Any, wanted: str = "a finite number"
    ) -> InputError:
        sequence = owner_of(self.offsets, row)
        shown = cell.item() if isinstance(cell, np.generic) else cell
        return InputError(
            f"X[{self.places[sequence]}], item {row - self.offsets[sequence]}: column {column!r} "
            f"is {shown!r:.60} where {wanted} is needed; mend it or remove the item"
        )

    def _require_alike(self, traits: list[Any], phrase: str) -> None:
        for place, trait in zip(self.places, traits, strict=False):
            if trait != traits[0]:
                raise InputError(
                    f"X[{place}] {phrase.format(trait)} where X[{self.places[0]}] "
                    f"{phrase.format(traits[0])}; make all sequences alike"
                )


def _matrix(sequence: Any, place: int) -> Any:
    try:
        matrix = sequence if is_sparse(sequence) else np.asarray(sequence)
    except ValueError as error:
        raise InputError(f"X[{place}] has rows of different lengths; make them alike") from error
    if matrix.ndim != 2:
        raise InputError(
            f"X[{place}] has the shape {matrix.shape}; each sequence needs (items, columns), "
            "so reshape it, or put a single sequence in a list"
        )
    return matrix


def _floats(cells: np.ndarray) -> Floats:
    """Convert cells to floats, with NaN for a missing value and infinity for a non-number."""
    if cells.dtype.kind not in "biuf":
        numeric = (int, float, np.integer, np.floating, np.bool_)
        if not all(issubclass(kind, numeric) for kind in set(map(type, cells.flat))):
            real = [
                c if isinstance(c, numeric) else np.nan if is_missing(c) else np.inf
                for c in cells.flat
            ]
            cells = np.reshape(np.array(real, object), cells.shape)
        cells = cells.astype(np.float64)
    return float32_if_exact(cells)
