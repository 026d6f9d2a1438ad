"""A sound zip with unsound contents must either work or raise InputError.

For a longer run that would also catch a kernel reading out of bounds:
SVMCRF_MUTATIONS=5000 NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) pytest THIS_FILE
"""

import io
import json
import os
import random
import zipfile

import numpy as np
import pytest
from estimators.miniatures import as_dicts, readings, sentences
from scipy import sparse

from svmcrf import (
    CRF,
    TCN,
    Average,
    Boundaries,
    Calibration,
    Counts,
    InputError,
    Scales,
    Softmax,
    StructuredSVM,
    Trees,
    TwoStage,
    load,
)

MUTATIONS = int(os.environ.get("SVMCRF_MUTATIONS", "150"))
NUMBERS, WORDS = readings(20), sentences(20)
WIDE = [sparse.csr_array(np.pad(x, ((0, 0), (0, 300)))) for x in NUMBERS[0]], NUMBERS[1]
MODELS = {
    "two-stage": (TwoStage(image=(2, 2), smooth=0.5, changes=1, pca=3, window=1), NUMBERS),
    "sparse": (TwoStage(scale=False, first_scale=True, score_rule="quantile"), WIDE),
    "hoefel": (TwoStage(features="hoefel-1256", score_rule="ceiling", score_pool=False), NUMBERS),
    "vote": (TwoStage(features="none", model="logistic"), NUMBERS),
    "lexicon": (TwoStage(learner="lexicon", kernel="linear"), NUMBERS),
    "keerthi-5": (StructuredSVM(features="keerthi-5"), NUMBERS),
    "variable order": (CRF(order=3), NUMBERS),
    "text": (CRF(template="U0:%x[0,0]\nU1:%x[-1,0]/%x[0,0]\nB:%x[0,0]", order=2), WORDS),
    "dicts": (CRF(features="keerthi-2"), (as_dicts(WORDS[0]), WORDS[1])),
    "average": (
        TwoStage(
            first_stage=Average([Trees(rounds=2), Softmax(landmarks=9)]),
            parts=[
                Scales(reaches=[1, 4], baseline=5),
                Counts(),
                Boundaries(1.0),
                Calibration(2.0, 0.1),
            ],
        ),
        NUMBERS,
    ),
    "network": (
        TwoStage(first_stage=TCN(1, 2), parts=[Counts(min_duration={NUMBERS[1][0][0]: 2})]),
        NUMBERS,
    ),
    "m3n": (StructuredSVM(kernel="rbf"), NUMBERS),
    "cgm": (StructuredSVM(kernel="rbf", clique=3), NUMBERS),
}
INTEGERS = [-1, 0, 1, 2, 3, 33, 51, 2**31 - 1, 2**31, -(2**31), 2**61, 10**30]
LIKE = {
    bool: [True, False],
    int: INTEGERS,
    float: [0.0, -1.0, 1e-320, 1e-30, 1e30, 1e308, float("nan")],
    str: ["", "none", "chain", "keerthi-5", "hoefel-56", "crf", "cgm", "real", "cubic", "position"],
}


def places(value):
    """Every (container, key) in a header."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutate_header(header, chance):
    everything = list(places(header["content"])) or [(header, "content")]  # it may be empty by now
    container, key = chance.choice(everything)
    value, roll = container[key], chance.random()
    if roll < 0.1:
        del container[key]
    elif roll < 0.25:  # what another place holds, under the same name if there is one
        twins = [c[k] for c, k in everything if k == key and c is not container]
        container[key] = json.loads(json.dumps(chance.choice(twins or [[], {}, 1, "x"])))
    elif isinstance(value, list):
        container[key] = chance.choice([[], value[1:], value[::-1], value + value[-1:]])
    else:
        container[key] = chance.choice(LIKE.get(type(value), [None, None, 2]))


def mutated_array(array, chance):
    roll, axis = chance.random(), chance.randrange(array.ndim)
    if roll < 0.1:
        return array.astype(chance.choice(["?", "u1", "i4", "i8", "u8", "f2", "f4", "f8", ">f4"]))
    if roll < 0.2:
        vast = np.empty((10**12, 0), array.dtype)
        return chance.choice([array.T, array.ravel(), array[None], array.sum(), vast, vast.T])
    if roll < 0.4 or not array.size:
        part = np.array_split(array, [chance.choice([0, 1, -1])], axis)[0]
        return chance.choice([part, np.concatenate([array, part], axis)])
    floats = [0, -1, 1e-44, 1e17, 3e38, -3e38, np.nan, np.inf]
    values = floats if array.dtype.kind == "f" else [*INTEGERS[:-1], array.max() + 1]
    array = array.copy()
    cells = slice(None) if roll < 0.55 else chance.randrange(array.size)
    array.flat[cells] = np.array(chance.choice(values)).astype(array.dtype)
    return array


def mutated(members, chance):
    members = dict(members)
    header = json.loads(members.pop("header.json"))
    for _ in range(chance.choice([1, 1, 1, 2, 3])):
        name = chance.choice(sorted(members))
        array = np.load(io.BytesIO(members[name]))
        if chance.random() < 0.5 or not array.ndim or max(array.shape) > 10**9:
            mutate_header(header, chance)
        else:
            np.save(stream := io.BytesIO(), mutated_array(array, chance))
            members[name] = stream.getvalue()
    return members | {"header.json": json.dumps(header)}


def use(model, X):
    predicted = model.predict(X)
    assert [len(labels) for labels in predicted] == [np.shape(x)[0] for x in X]
    assert {label for labels in predicted for label in labels} <= set(model.classes_)
    values = [value for best in model.predict_n_best(X[:1], 2) for _, value in best]
    assert np.isfinite(values).all()
    model.strongest_weights(1000)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", MODELS)
def test_a_mutated_model_works_or_is_refused(name, tmp_path):
    (model, (X, y)), path = MODELS[name], tmp_path / "model"
    model.fit(X, y).save(path)
    with zipfile.ZipFile(path) as sound:
        members = {member: sound.read(member) for member in sound.namelist()}
    loaded = 0
    for trial in range(MUTATIONS):
        with zipfile.ZipFile(path, "w") as damaged:
            for member, content in mutated(members, random.Random(f"{name}{trial}")).items():
                damaged.writestr(member, content)
        try:
            model = load(path)
            loaded += 1
            use(model, X[:5])
        except InputError:
            pass
    assert 0 < loaded < MUTATIONS
