"""Looking inside a model: the columns that it reads, and what each of its weights stands for.

Within a block, a weight's *key* is `attribute * cells + cell`, where the cell is b for a label and
a * L + b for a pair. Keys rise with the weights' positions, whether rows are full or not.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.hmm import HmmSmoothing
from svmcrf.data.spans import Tags
from svmcrf.errors import InputError
from svmcrf.features.layout import Features
from svmcrf.features.presets import Block, Scope
from svmcrf.learners.linear import Weights
from svmcrf.learners.m3n import KernelWeights
from svmcrf.model.labeller import Labeller
from svmcrf.model.model import Model
from svmcrf.views.base import Columns

_PLACES = {Scope.FIRST: " at the start", Scope.LAST: " at the end"}


class Weight(NamedTuple):
    """One weight: what `attribute` adds to a labelling's score where the run `labels` ends."""

    attribute: str
    labels: tuple[Any, ...]
    value: float


def columns_of(model: Model) -> Columns:
    """Return the columns that a model needs in its input, not counting those that its views add."""
    columns = _columns_read(model)
    for view in reversed(model.views):
        columns = view.source(columns)
    return columns


def _columns_read(model: Model) -> Columns:
    features = model.labeller.features
    templates = [t for text in (features.text, features.pair_text) if text for t in text.templates]
    read = [atom.column for template in templates for atoms in template.variants for atom in atoms]
    preparation = model.first_stage.preparation if model.first_stage else None
    read += preparation.categories.values if preparation and preparation.categories else ()
    text = tuple(dict.fromkeys(read))
    if preparation:
        return Columns(preparation.columns, preparation.names, text)
    numbers = getattr(model.labeller.decoder, "inputs", features.numbers)
    return Columns(numbers.columns, numbers.column_names, text) if numbers else Columns(0, (), text)


def strongest_weights(labeller: Labeller, count: int) -> list[Weight]:
    """Return the `count` nonzero weights of largest magnitude, the largest first."""
    if isinstance(labeller.decoder, HmmSmoothing):
        weights = _hmm_weights(labeller.decoder, labeller.features.labels)
        return sorted((w for w in weights if w.value), key=lambda w: -abs(w.value))[:count]
    features, vector = labeller.features, _vector(labeller)
    used = np.flatnonzero(vector)
    if count < len(used):
        sizes = np.abs(vector[used])
        used = used[sizes >= np.partition(sizes, -count)[-count]]
    return _described(features, vector, used[np.argsort(-abs(vector[used]), kind="stable")[:count]])


def strongest_text_features(labeller: Labeller, count: int) -> dict[str, list[Weight]]:
    """Return the `count` text features that speak most for each span type, or else each label.

    The result is empty if the chain has no linear weights on text.
    """
    features = labeller.features
    if not (features.text and isinstance(labeller.decoder, Weights)):
        return {}
    vector, tags = _vector(labeller), Tags.of(features.labels)
    if tags.inside.any():
        kinds = np.where(tags.inside, [kind or "span" for kind in tags.types.strings()], "")
    else:
        kinds = np.array(features.labels)
    places: list[Ints] = [np.empty(0, np.int64)]
    labels: list[Ints] = [np.empty(0, np.int64)]
    for block, span, keys in _keyed_blocks(features):
        if block.source == "text" and block.scope == Scope.LABEL:
            positive = np.flatnonzero(vector[span] > 0)
            places.append(span.start + positive)
            labels.append(_parts(features, block, keys[positive])[2])
    place, label = np.concatenate(places), np.concatenate(labels)
    chosen = {}
    for kind in sorted({*kinds.tolist()} - {""}):
        own = place[(kinds == kind)[label]]
        chosen[kind] = own[np.argsort(-vector[own], kind="stable")[:count]]
    weights = iter(_described(features, vector, np.concatenate([*chosen.values()])))
    return {kind: list(islice(weights, len(own))) for kind, own in chosen.items()}


def _described(features: Features, vector: Floats, chosen: Ints) -> list[Weight]:
    """Return what the weights at these positions stand for."""
    meanings = {place: ("constant", run) for run, place in _pattern_places(features).items()}
    for block, span, keys in _keyed_blocks(features):
        places = chosen[(span.start <= chosen) & (chosen < span.stop)]
        names = features.attribute_names(block.source) if len(places) else []
        suffix = (f"[{block.step:+}]" if block.step else "") + _PLACES.get(block.scope, "")
        parts = np.transpose(_parts(features, block, keys[places - span.start])).tolist()
        for place, (attribute, before, label) in zip(places.tolist(), parts, strict=True):
            run = (before, label) if block.scope == Scope.PAIR else (label,)
            meanings[place] = names[attribute] + suffix, tuple(features.labels[y] for y in run)
    return [Weight(*meanings[place], float(vector[place])) for place in chosen.tolist()]


def _hmm_weights(chain: HmmSmoothing, labels: tuple[str, ...]) -> Iterator[Weight]:
    for label, bias, steps in zip(
        labels, chain.bias.tolist(), chain.transitions.tolist(), strict=True
    ):
        yield Weight(f"score({label})", (label,), chain.weight)
        yield Weight("constant", (label,), chain.weight * bias)
        yield from (Weight("constant", (label, b), w) for b, w in zip(labels, steps, strict=True))


def carried_over(source: Labeller, target: Features) -> Floats:
    """Return initial weights for `target`, for a warm start.

    Each is the weight that `source` has for the same attribute and labels, or else 0.
    """
    old, weights = source.features, _vector(source)
    vector = np.zeros(target.size, np.float32)
    row, labels = len(target.labels), _positions(old.labels, target.labels)
    known = {block: (span, keys) for block, span, keys in _keyed_blocks(old)}
    for block, span, keys in _keyed_blocks(target):
        if block not in known or not len(keys):
            continue
        old_span, old_keys = known[block]
        used = np.flatnonzero(weights[old_span])
        attribute, before, label = _parts(old, block, old_keys[used])
        names = (features.attribute_names(block.source) for features in (old, target))
        attribute, label = _positions(*names)[attribute], labels[label]
        before = labels[before] if block.scope == Scope.PAIR else before
        wanted = attribute * target.cells(block) + before * row + label
        places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        found = (attribute >= 0) & (before >= 0) & (label >= 0) & (keys[places] == wanted)
        vector[span][places[found]] = weights[old_span][used[found]]
    old_patterns = _pattern_places(old)
    for run, place in _pattern_places(target).items():
        if run in old_patterns:
            vector[place] = weights[old_patterns[run]]
    return vector


def _vector(labeller: Labeller) -> Floats:
    decoder = labeller.decoder
    weights = decoder.linear if isinstance(decoder, KernelWeights) else decoder
    if not isinstance(weights, Weights):
        raise InputError("this model has no linear weights; train a CRF or a structured SVM")
    return weights.vector


def _keyed_blocks(features: Features) -> Iterator[tuple[Block, slice, Ints]]:
    """Each block, its part of the weights, and their keys."""
    design = features.empty_design
    for block, placed in zip(features.blocks, design.placed_blocks(), strict=True):
        yield block, placed.span, design.keys(placed)


def _parts(features: Features, block: Block, keys: Ints) -> tuple[Ints, Ints, Ints]:
    """Each key's attribute, earlier label (0 outside pair blocks) and label."""
    attribute, cell = np.divmod(keys, features.cells(block))
    return attribute, *np.divmod(cell, len(features.labels))


def _pattern_places(features: Features) -> dict[tuple[str, ...], int]:
    runs = enumerate(features.patterns.tuples, features.size - len(features.patterns))
    return {tuple(features.labels[y] for y in run): place for place, run in runs}


def _positions(names: Any, among: Any) -> Ints:
    """Each name's position, or -1."""
    index = {name: position for position, name in enumerate(among)}
    return np.array([index.get(name, -1) for name in names], np.int64)
