"""The forms that `X` may take, each turned into `Sequences`."""

import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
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
from svmcrf.io.readers.header_levels import joined_names
from svmcrf.io.readers.options import ReadOptions, with_tokeniser
from svmcrf.model.inspection import columns_of
from svmcrf.model.model import Model
from svmcrf.tagging.crfsuite_models import separator_of
from svmcrf.tagging.feature_dicts import Attributes, common_attributes

MATRICES, FRAMES, DICTS, TOKENS = "numbers", "a data frame", "feature dicts", "tokens"
RECORDINGS = "recordings"
_FORMS = (
    "a 2-D array, a sparse matrix, a data frame, a list of feature dicts, a list of tokens "
    "or a pair (tokens, their vectors)"
)


@dataclass(frozen=True, eq=False)
class RecordingItems:
    """One sequence of the `X` that `read_recordings` returns. NumPy takes it as its `values`."""

    name: str
    values: Floats = field(repr=False)  # (items, columns)
    reading: ReadOptions = field(repr=False)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Floats:
        return self.values[index]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype, copy=copy)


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
        everything = listed(X, "X", f"a list of sequences, each {_FORMS}")
        self._known_dicts = known_dicts
        self._vectors: list[Any] = []
        # The two commonest forms are recognised as a whole, which spares checking each sequence.
        self.form = DICTS if known_dicts else _common_form(everything)
        self._uniform = self.form is not None
        if self._uniform:
            self.lengths = list(map(len, everything))
        else:
            everything, self._vectors = _without_vectors(everything)
            self.lengths = list(map(_length, everything, count()))
        self.places: Sequence[int] = range(len(everything))
        self._sequences = everything
        if not all(self.lengths):
            self.places = np.flatnonzero(self.lengths).tolist()
            self._sequences = [everything[place] for place in self.places]
        self.offsets = np.array([0, *accumulate(filter(None, self.lengths))], np.int64)
        if not self._uniform and self.places:
            forms = list(map(_form, self._sequences))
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
        is_valid = rate is None or (isinstance(rate, Real) and 0 < float(rate) < 1e12)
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
        names, text = _column_names(first, expected.text if expected else ()), []
        if expected is None:
            kinds = zip(names, first.dtypes, np.asarray(first, object).T, strict=True)
            text = [name for name, dtype, cells in kinds if _is_text(dtype, cells)]
        else:
            text = list(expected.text)
        numeric = [name for name in names if name not in text]
        if expected and (expected.names or not expected.width):
            numeric = list(expected.names)
        wanted = numeric + text
        tables = [
            _table(frame, place, wanted, exactly=expected is None, mixed=bool(text))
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
        if any(map(_is_sparse, matrices)):
            from scipy import sparse

            return sparse.vstack([m if _is_sparse(m) else sparse.csr_array(m) for m in matrices])
        return np.concatenate(matrices)

    def _numbers(self, matrix: Any, names: tuple[str, ...] = ()) -> Floats | SparseRows:
        matrix = matrix.tocsr() if _is_sparse(matrix) else matrix
        cells = matrix.data if _is_sparse(matrix) else matrix
        values = _floats(cells)
        with np.errstate(invalid="ignore"):
            narrow = values.dtype == np.float32
            bad = np.isinf(values) if narrow else np.abs(values) > np.finfo(np.float32).max
        if _is_sparse(matrix):
            bad |= np.isnan(values)
        if bad.any():
            entry = int(bad.argmax())
            if _is_sparse(matrix):
                row, column = owner_of(matrix.indptr, entry), matrix.indices[entry]
            else:
                row, column = divmod(entry, matrix.shape[1])
            raise self._bad_cell(row, names[column] if names else int(column), cells.flat[entry])
        return SparseRows.of(matrix) if _is_sparse(matrix) else values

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


def listed(value: Any, name: str, wanted: str) -> list[Any]:
    """Return `value` as a list, and refuse iterables that are a mistake, such as a string."""
    if type(value) is list:
        return value.copy()
    misleading = isinstance(value, str | bytes | Mapping | Set) or hasattr(value, "columns")
    scalar = not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0
    if misleading or scalar or _is_sparse(value):
        raise InputError(f"{name} is of type {type(value).__name__}; give {wanted}")
    return value.tolist() if isinstance(value, np.ndarray) and value.ndim == 1 else list(value)


def strings(texts: Any) -> list[str]:
    """Return the argument `texts` as a list of strings."""
    texts = listed(texts, "texts", "a list of strings")
    for at, text in enumerate(texts):
        require(isinstance(text, str), f"texts[{at}] is {text!r:.60}; give a string")
    return texts


def require_count(name: str, value: Any) -> None:
    whole = type(value) is int or isinstance(value, np.integer)
    if not (whole and value >= 1):
        raise InputError(f"{name}: {value!r} is not allowed; use a whole number at least 1")


def _is_sparse(value: Any) -> bool:
    """Whether it is one of SciPy's sparse matrices, found out without importing SciPy."""
    return hasattr(value, "tocsr")


def _common_form(sequences: list[Any]) -> str | None:
    """Return the form of lists of dicts, or of numeric arrays of one type and width, else None."""
    kinds = set(map(type, sequences))
    if kinds == {list}:
        return DICTS if {type(each[0]) for each in sequences if each} == {dict} else None
    if kinds != {np.ndarray}:
        return None
    (dtype, columns), *others = {(each.dtype, each.shape[1:]) for each in sequences}
    return MATRICES if not others and dtype.kind in "biuf" and len(columns) == 1 else None


def _without_vectors(sequences: list[Any]) -> tuple[list[Any], list[Any]]:
    """If the sequences are pairs (tokens, their vectors), return those two apart."""
    paired = list(map(_is_pair, sequences))
    if not any(paired):
        return sequences, []
    for place, pair in enumerate(sequences):
        require(paired[place], f"X[{place}] has no vectors, though others do; give (tokens, array)")
        require(
            len(pair[0]) == len(pair[1]),
            f"X[{place}] has {len(pair[0])} tokens and {len(pair[1])} vectors; give one a token",
        )
    return [list(pair[0]) for pair in sequences], [pair[1] for pair in sequences]


def _is_pair(sequence: Any) -> bool:
    if not (isinstance(sequence, tuple | list) and len(sequence) == 2):
        return False
    tokens, vectors = sequence
    if not (getattr(vectors, "ndim", 0) == 2 and isinstance(tokens, list | tuple | np.ndarray)):
        return False
    return all(isinstance(token, str) for token in tokens)


def _length(sequence: Any, place: int) -> int:
    if shape := getattr(sequence, "shape", None):
        return shape[0]
    if isinstance(sequence, list | tuple):
        return len(sequence)
    raise InputError(
        f"X[{place}] is of type {type(sequence).__name__}; "
        f"X is a list of sequences, each {_FORMS}, so put a single sequence in a list"
    )


def _form(sequence: Any) -> str:
    if isinstance(sequence, RecordingItems):
        return RECORDINGS
    if hasattr(sequence, "columns"):
        return FRAMES
    if _is_sparse(sequence):
        return MATRICES
    if isinstance(sequence, np.ndarray) and sequence.ndim > 1:
        return TOKENS if sequence.size and isinstance(sequence.flat[0], str) else MATRICES
    item = next(iter(sequence))
    if isinstance(item, list | tuple) and all(isinstance(entry, str) for entry in item):
        return DICTS
    return (
        DICTS if isinstance(item, Mapping | Set) else TOKENS if isinstance(item, str) else MATRICES
    )


def _matrix(sequence: Any, place: int) -> Any:
    try:
        matrix = sequence if _is_sparse(sequence) else np.asarray(sequence)
    except ValueError as error:
        raise InputError(f"X[{place}] has rows of different lengths; make them alike") from error
    if matrix.ndim != 2:
        raise InputError(
            f"X[{place}] has the shape {matrix.shape}; each sequence needs (items, columns), "
            "so reshape it, or put a single sequence in a list"
        )
    return matrix


def _column_names(frame: Any, known: Collection[str] = ()) -> list[str]:
    """Return a frame's column names. Those of several levels are joined, as they are in a file.

    Models from releases 0.1 and 0.2 know such a column by its tuple's text, and still get that.
    """
    columns = frame.columns
    labels = columns.tolist() if hasattr(columns, "tolist") else columns
    names = list(map(str, labels))
    if getattr(columns, "nlevels", 1) == 1 or not set(names).isdisjoint(known):
        return names
    levels = zip(columns.names, *labels, strict=True)
    joined = joined_names([[str(title or ""), *map(str, cells)] for title, *cells in levels])[1:]
    return list(joined) if len(set(joined)) == len(joined) else names


def _is_text(dtype: Any, cells: Any) -> bool:
    first = next((cell for cell in cells if not is_missing(cell)), None)
    return isinstance(first, str) or str(dtype).lower().startswith(("categor", "str"))


def _table(frame: Any, place: int, wanted: list[str], exactly: bool, mixed: bool) -> np.ndarray:
    """Return a frame's `wanted` columns as one array, which is far quicker than taking each."""
    names = _column_names(frame, wanted)
    cells = frame.to_numpy(object) if mixed and hasattr(frame, "iloc") else frame.to_numpy()
    index = dict(zip(names, count()))
    require(len(index) == len(names), f"X[{place}] has two columns of one name; rename one")
    if names == wanted:
        return cells
    missing = [name for name in wanted if name not in index]
    require(not missing, f"X[{place}] lacks the columns {missing[:5]}; add them")
    if exactly and len(names) > len(wanted):
        extra = sorted(set(names) - set(wanted))
        raise InputError(
            f"X[{place}] has columns that the first frame lacks, {extra[:5]}; drop them"
        )
    return cells[:, [index[name] for name in wanted]]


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


def is_missing(value: Any) -> bool:
    """Whether a value is None, or is unequal to itself, as NaN and pandas' NA are."""
    same = value == value
    return value is None or (
        not isinstance(same, np.ndarray) and same is not True and same is not np.True_
    )
