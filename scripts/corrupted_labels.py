"""Do the most confident disagreements find wrong labels? Spoil some on purpose, and count.

python scripts/corrupted_labels.py conll2000
python scripts/corrupted_labels.py gesture
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from svmcrf.arrays import offsets_of
from svmcrf.config.resolve import resolve
from svmcrf.data.sequences import Column
from svmcrf.data.splits import k_folds, natural_unit
from svmcrf.evaluation.disagreements import ranked_disagreements
from svmcrf.evaluation.predictions import PooledPredictions, Predictions
from svmcrf.io.datasets.load import load_dataset
from svmcrf.model.defaults import defaults_for
from svmcrf.selection.training import train

SHARE, FOLDS, TOP, SEED = 0.02, 5, 100, 0


def corrupted(labels: Column) -> Column:
    """A spoilt item gets another item's label, so that slips are as plausible as true labels."""
    rng, codes = np.random.default_rng(SEED), labels.codes.copy()
    chosen = rng.choice(len(codes), round(SHARE * len(codes)), replace=False)
    while len(chosen):
        codes[chosen] = rng.choice(labels.codes, len(chosen))
        chosen = chosen[codes[chosen] == labels.codes[chosen]]
    return Column(codes, labels.values)


def main(name: str) -> None:
    clean = load_dataset(name, Path("data/downloads"))
    data = replace(clean, labels=corrupted(clean.truth))
    folds, predictions = k_folds(data, FOLDS, natural_unit(data), SEED), []
    for fold in np.unique(folds):
        fit, test = data.take(np.flatnonzero(folds != fold)), np.flatnonzero(folds == fold)
        resolved = resolve({}, defaults_for(fit, tokens=bool(data.text)))
        model = train(fit, resolved.settings, resolved.candidates)
        predicted, confidence = model.predict_with_confidence(data.take(test))
        predictions.append(Predictions(test, predicted, confidence=confidence))

    tested = PooledPredictions(data, predictions)
    spoilt = offsets_of((data.truth.codes != clean.truth.codes)[tested.rows])
    first, last = (items[:TOP] for items in ranked_disagreements(tested.comparison)[:2])
    found = np.count_nonzero(2 * (spoilt[last + 1] - spoilt[first]) > last + 1 - first)
    print(
        f"{name}: {spoilt[-1]:,} of {data.items:,} labels were corrupted, and {len(predictions)} "
        f"folds disagree with {np.count_nonzero(~tested.comparison.right):,} labels. "
        f"{found} of the {TOP} most confident disagreements are corrupted ones."
    )


if __name__ == "__main__":
    main(sys.argv[1])
