"""Limits on the size of a model and its training data, which are checked before training starts."""

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require

MAX_LABELS = 2000
MAX_ENCODED = 4_000_000_000  # words times an encoder's columns
MAX_WEIGHTS = 2**29
MAX_KERNEL_ITEMS = 200_000
MAX_KERNEL_LENGTH = 20_000


def require_label_count(count: int) -> None:
    require(count, "no training item has a label; label some")
    require(
        count <= MAX_LABELS,
        f"the data has {count:,} labels, and the limit is {MAX_LABELS:,}; "
        "check that the right column is the label",
    )


def require_kernel_learner_size(train: Sequences) -> None:
    """Refuse data that M3N and CGM cannot take."""
    require(train.numbers.shape[1], "a kernel needs numeric columns; use crf.learner: crf or ssvm")
    require(
        train.items <= MAX_KERNEL_ITEMS and train.lengths.max() <= MAX_KERNEL_LENGTH,
        f"kernel learners take up to {MAX_KERNEL_ITEMS:,} items, and {MAX_KERNEL_LENGTH:,} in a "
        "sequence; use a first stage with crf.learner: crf or ssvm",
    )
