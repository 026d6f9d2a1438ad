"""The weight of each training item, from its label's weight and its own."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.settings.declare import Part, numbers_by_label, setting
from svmcrf.settings.sections import Settings


@dataclass
class ClassWeights(Part, name="weights"):
    """How much each label counts, for the scorers `trees`, `softmax` and `tcn`.

    Give it to `TwoStage` in `parts`. The second stage must be HMM smoothing or absent, since a
    trained chain would undo the weights.

    Parameters
    ----------
    classes : dict or sequence of str, optional
        Weights by label, as `{"fall": 10}` or `["fall=10"]`. Other labels have the weight 1.
    balanced : bool, default=False
        Also divide each label's weight by its number of items, so that all labels count alike.
    """

    classes: tuple[str, ...] = setting(
        (), "weights such as {fall: 10} or [fall=10]; other labels have 1"
    )
    balanced: bool = setting(False, "weigh each label's items so that all labels count alike")

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return settings.can_weigh

    @classmethod
    def implied(cls) -> dict[str, Any]:
        return {"svm.model": "trees", "features.set": "two-stage", "crf.learner": "counts"}

    def written(self) -> dict[str, Any]:
        """Return only this section's settings, so that the search may still choose the scorer."""
        return {"weights.classes": self.classes, "weights.balanced": self.balanced}

    def of_items(self, train: Sequences) -> Floats | None:
        """Return each item's weight, with a mean of 1, or None if no weights were given.

        An item's weight is its label's weight times its own. Unlabelled items have the weight 0.
        """
        if not (self.classes or self.balanced or train.weights is not None):
            return None
        labels = train.truth.distinct()
        codes = train.truth.coded_as(labels)
        by_label = 1 / np.bincount(codes[codes >= 0]) if self.balanced else np.ones(len(labels))
        for label, weight in self.by_label().items():
            if label in labels:  # a fold may lack it
                by_label[labels.index(label)] *= weight
        weights = np.append(by_label, 0)[codes] * (1 if train.weights is None else train.weights)
        require(weights.any(), "every labelled item has the weight 0; raise some")
        return weights / weights[codes >= 0].mean()

    def by_label(self) -> dict[str, float]:
        """Parse the entries of `classes`, which have the form LABEL=WEIGHT."""
        return numbers_by_label("weights.classes", self.classes, "WEIGHT", "fall=10")
