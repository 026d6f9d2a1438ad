"""A view that appends a pretrained encoder's vector for each word to the numeric columns."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.errors import InputError, require
from svmcrf.limits import MAX_ENCODED
from svmcrf.settings.declare import Count, setting
from svmcrf.settings.sections import Settings
from svmcrf.storage.schema import stored
from svmcrf.views.base import Columns, FittedView, SharedView, word_column, words_of
from svmcrf.views.encoder_files import EncoderFiles

if TYPE_CHECKING:
    from svmcrf.views.transformer import Transformer

_ROWS = 4096  # words that are normalised at a time
_LARGEST = 3.75  # entries are clipped at this many times their mean absolute value
_SIZE = 4.0  # the scale of a normalised vector's length


@stored("encoder")
@dataclass(frozen=True, eq=False)
class FittedEncoder(FittedView):
    """Identifies an encoder's files, the layers to read, and the text column to encode."""

    files: EncoderFiles
    layers: tuple[Count, ...]
    width: Count  # the size of one layer's vector
    column: str
    # Release 0.2 cut each word into pieces by itself, and its models go on doing so.
    words_alone: bool = True

    def __post_init__(self) -> None:
        require(0 < len(self.layers) * self.width <= 2**17, "an encoder's width is out of range")

    def apply(self, data: Sequences, threads: int = 1) -> Sequences:
        return self.joined(data, self.vectors(data, threads))

    def vectors(self, data: Sequences, threads: int = 1) -> Floats:
        """Return each word's vector as the encoder gives it, before normalisation."""
        size, most = len(self._names), MAX_ENCODED // len(self._names)
        require(
            data.items <= most,
            f"{data.items:,} words are over the limit of {most:,} for an encoder's {size:,} "
            "columns; give less text at once, or fewer encoder.layers",
        )
        if not data.items:
            return np.empty((0, size), np.float16)
        transformer = _opened(self.files.locate(), self.files, self.layers, self.words_alone)
        require(transformer.width == self.width, "the encoder does not fit the model; train again")
        return transformer.vectors(words_of(data, self.column), data.offsets, threads)

    def joined(self, data: Sequences, vectors: Floats) -> Sequences:
        """Return `data` with the normalised vectors appended to its numeric columns."""
        numbers, given = _normalised(vectors, len(self.layers)), data.numbers.shape[1]
        if given:
            numbers = np.hstack([np.asarray(data.numbers), numbers])
        names = data.number_names + self._names if len(data.number_names) == given else ()
        return replace(data, numbers=numbers, number_names=names)

    def source(self, columns: Columns) -> Columns:
        width = max(0, columns.width - len(self._names))
        text = tuple(dict.fromkeys((self.column, *columns.text)))
        return Columns(width, columns.names[:width], text)

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(f"encoder.{layer}.{at}" for layer in self.layers for at in range(self.width))


def _normalised(vectors: Floats, layers: int) -> Floats:
    """Scale vectors to a length that suits the penalty on word features, whatever the encoder.

    Each layer of each word is scaled alone. Its few huge entries, which most encoders have, are
    clipped. This does as well as standardising the columns, and learns nothing from the data.
    """
    found = np.empty(vectors.shape, np.float32)
    for start in range(0, len(vectors), _ROWS):
        rows = vectors[start : start + _ROWS].astype(np.float32)
        rows = rows.reshape(len(rows), layers, -1)
        rows /= np.abs(rows).mean(axis=2, keepdims=True).clip(min=1e-30)
        rows = rows.clip(-_LARGEST, _LARGEST).reshape(len(rows), -1)
        found[start : start + _ROWS] = rows * (_SIZE / vectors.shape[1] ** 0.5)
    return found


@lru_cache(1)
def _opened(
    folder: Path, files: EncoderFiles, layers: tuple[int, ...], words_alone: bool
) -> "Transformer":
    """Load an encoder. `files` is part of the cache's key, as a folder's content may change."""
    from svmcrf.views.transformer import Transformer

    return Transformer.open(folder, layers, words_alone)


@dataclass
class _EncoderSettings:
    """The fields of `Encoder`. They are declared apart, as `Encoder.name` names its section."""

    name: str | None = setting(
        None,
        "a Hugging Face model or its folder, such as FacebookAI/roberta-base",
        "It needs the extra `encoder`. See [encoders](../guides/text.md#encoders)",
    )
    revision: str | None = setting(
        None, "its branch, tag or commit on the hub", "Auto: `main`, as this machine first got it"
    )
    layers: tuple[Count, ...] = setting(
        (), "the layers to read, from 1", "Auto: two, a half and five sixths of the way up"
    )


class Encoder(_EncoderSettings, SharedView, name="encoder"):  # type: ignore[misc]
    """A frozen, pretrained encoder of text.

    Each word's vector is added to its features. Give it to an estimator in `parts`. It needs the
    extra `encoder`. A saved model refers to the encoder's files, and does not contain them.

    Parameters
    ----------
    name : str, optional
        A model on the Hugging Face hub, such as "FacebookAI/roberta-base", or its folder. Without
        it, no encoder is used.
    revision : str, optional
        The branch, tag or commit on the hub. By default "main", as it was first downloaded.
    layers : sequence of int, optional
        The layers to read, counted from 1. By default those a half and five sixths of the way up.
    """

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return bool(settings.section("encoder").get("name"))

    def written(self) -> dict[str, Any]:
        return {f"encoder.{key}": value for key, value in self.get_params().items()}

    def build(self, data: Sequences) -> FittedEncoder:
        column = word_column(data, "encoder.name")
        if isinstance(data.numbers, SparseRows):
            raise InputError("encoder.name: cannot go with sparse inputs; give tokens alone")
        files, folder = EncoderFiles.obtain(str(self.name), self.revision)
        from svmcrf.views.transformer import shape_of

        depth, width = shape_of(folder)
        layers = tuple(sorted({*self.layers} or {-(-depth // 2), -(-depth * 5 // 6)}))
        require(layers[-1] <= depth, f"encoder.layers: {self.name} has {depth}; use 1 to {depth}")
        return FittedEncoder(files, layers, width, column, words_alone=False)
