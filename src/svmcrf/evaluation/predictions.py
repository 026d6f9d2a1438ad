"""What a configuration predicted, for the outputs that look at single items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Column, Sequences


@dataclass(frozen=True, eq=False)
class Predictions:
    """One fold's readings of its test sequences, an entry an item."""

    sequences: Ints  # their positions in the whole data set
    predicted: Column
    first_stage: Column | None = None  # the first stage's own reading, in a two-stage model


def pooled(data: Sequences, folds: Sequence[Predictions]) -> tuple[Column, Column]:
    """The true and the predicted labels of every fold's test items, end to end."""
    truth = data.truth.take(np.concatenate([data.rows(fold.sequences) for fold in folds]))
    labels = tuple(sorted({label for fold in folds for label in fold.predicted.values}))
    return truth, Column(np.concatenate([f.predicted.coded_as(labels) for f in folds]), labels)
