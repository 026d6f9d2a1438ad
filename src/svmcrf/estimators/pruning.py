"""Shrinking a model of feature dicts after an L1 penalty has set most of its weights to 0."""

from dataclasses import replace

import numpy as np

from svmcrf.arrays import offsets_of
from svmcrf.features.layout import Entries
from svmcrf.features.numbers import NumberEncoder
from svmcrf.learners.linear import Weights
from svmcrf.model.model import Model
from svmcrf.tagging.feature_dicts import is_linear_in_dicts


def pruned(model: Model) -> Model:
    """Drop the weights that are 0, and the attributes that then have none.

    The result predicts the same. Models without an L1 penalty, and those that are not linear in
    feature dicts, are returned as they are.
    """
    features, weights = model.labeller.features, model.labeller.decoder
    if not (model.settings.crf.l1 and is_linear_in_dicts(model) and isinstance(weights, Weights)):
        return model
    vector, design = weights.vector, features.empty_design
    names = features.attribute_names("numbers")
    used, blocks = np.zeros(len(names), bool), []
    for block, placed in zip(features.blocks, design.placed_blocks(), strict=True):
        attributes, cells = np.divmod(design.keys(placed)[vector[placed.span] != 0], placed.cells)
        counts = np.bincount(attributes, minlength=placed.width)
        blocks.append((block.source == "numbers", counts, cells))
        if block.source == "numbers":
            used |= counts > 0
    if not used.any():
        return model
    entries = Entries(
        offsets_of(
            np.concatenate([counts[used] if read else counts for read, counts, _ in blocks])
        ),
        np.concatenate([cells for *_, cells in blocks]).astype(np.int32),
    )
    kept = tuple(names[column] for column in np.flatnonzero(used).tolist())
    numbers = NumberEncoder(len(kept), kept, None, None, None)
    features = replace(features, numbers=numbers, entries=entries)
    listed, patterns = np.split(vector, [len(vector) - len(features.patterns)])
    weights = Weights.of(features, np.append(listed[listed != 0], patterns))
    return replace(model, labeller=replace(model.labeller, features=features, decoder=weights))
