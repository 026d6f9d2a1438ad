"""A frozen, pretrained encoder, whose vector for each word joins the numeric columns."""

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
from svmcrf.views.base import Columns, FittedView, SharedView
from svmcrf.views.encoder_files import EncoderFiles
from svmcrf.views.words import word_column, words_of

if TYPE_CHECKING:
    from svmcrf.views.transformer import Transformer

_ROWS = 4096
_LARGEST = 3.75  # times the mean entry
_SIZE = 4.0


@stored("encoder")
@dataclass(frozen=True, eq=False)
class Encoding(FittedView):
    files: EncoderFiles
    layers: tuple[Count, ...]
    width: Count  # of a layer
    column: str

    def __post_init__(self) -> None:
        require(0 < len(self.layers) * self.width <= 2**17, "an encoder's width is out of range")

    def apply(self, data: Sequences, threads: int = 1) -> Sequences:
        return self.joined(data, self.vectors(data, threads))

    def vectors(self, data: Sequences, threads: int = 1) -> Floats:
        """As the encoder gives them."""
        size, most = len(self._names), MAX_ENCODED // len(self._names)
        require(
            data.items <= most,
            f"{data.items:,} words are over the limit of {most:,} for an encoder's {size:,} "
            "columns; give less text at once, or fewer encoder.layers",
        )
        if not data.items:
            return np.empty((0, size), np.float16)
        transformer = _opened(self.files.found(), self.files.sha256, self.layers)
        require(transformer.width == self.width, "the encoder does not fit the model; train again")
        return transformer.vectors(words_of(data, self.column), data.offsets, threads)

    def joined(self, data: Sequences, vectors: Floats) -> Sequences:
        numbers, given = _levelled(vectors, len(self.layers)), data.numbers.shape[1]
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


def _levelled(vectors: Floats, layers: int) -> Floats:
    """Vectors of a length that suits the penalty on word features, whatever the encoder.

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
def _opened(folder: Path, sha256: str, layers: tuple[int, ...]) -> "Transformer":
    """`sha256` tells apart the weights that one folder has held."""
    from svmcrf.views.transformer import Transformer

    return Transformer.open(folder, layers)


@dataclass
class _Keys:  # apart from the part, whose class takes `name` for that of its section
    name: str | None = setting(
        None,
        "a Hugging Face model or its folder, such as FacebookAI/roberta-base",
        "It needs the extra `encoder`. See [encoders](text.md#encoders)",
    )
    revision: str | None = setting(
        None, "its branch, tag or commit on the hub", "Auto: `main`, as this machine first got it"
    )
    layers: tuple[Count, ...] = setting(
        (), "the layers to read, from 1", "Auto: two, a half and five sixths of the way up"
    )


class Encoder(_Keys, SharedView, name="encoder"):  # type: ignore[misc]
    """A frozen, pretrained encoder of text."""

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return bool(settings.section("encoder").get("name"))

    def written(self) -> dict[str, Any]:
        return {f"encoder.{key}": value for key, value in self.get_params().items()}

    def viewer(self, data: Sequences) -> Encoding:
        column = word_column(data, "encoder.name")
        if isinstance(data.numbers, SparseRows):
            raise InputError("encoder.name: cannot go with sparse inputs; give tokens alone")
        files, folder = EncoderFiles.obtained(str(self.name), self.revision)
        from svmcrf.views.transformer import shape_of

        depth, width = shape_of(folder)
        layers = tuple(sorted({*self.layers} or {-(-depth // 2), -(-depth * 5 // 6)}))
        require(layers[-1] <= depth, f"encoder.layers: {self.name} has {depth}; use 1 to {depth}")
        return Encoding(files, layers, width, column)
