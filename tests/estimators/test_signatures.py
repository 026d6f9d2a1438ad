"""The public signatures agree with the settings' schema, and `help()` explains every argument."""

import doctest
import inspect
import re
from typing import Literal, get_args, get_origin

import pytest

from svmcrf import (
    CRF,
    TCN,
    Average,
    ClassWeights,
    Encoder,
    Gazetteer,
    Scales,
    Softmax,
    StructuredSVM,
    Tagger,
    Trees,
    TwoStage,
    compat,
    cross_val_predict,
    load,
    read_recordings,
    sequence_scorer,
)
from svmcrf.config.schema import KEYS

ESTIMATORS = [CRF, StructuredSVM, TwoStage]
PARTS = [Average, ClassWeights, Encoder, Gazetteer, Scales, Softmax, TCN, Trees]
METHODS = {
    method
    for estimator in (*ESTIMATORS, compat.CRF, Tagger)
    for name, method in inspect.getmembers(estimator, inspect.isfunction)
    if not name.startswith("_") and method.__module__.startswith("svmcrf")
    if not name.endswith("_request")  # scikit-learn generates these
}
FUNCTIONS = [load, read_recordings, sequence_scorer, cross_val_predict, Tagger.load]
PUBLIC = [*ESTIMATORS, compat.CRF, *PARTS, *FUNCTIONS, *METHODS]


def full_name(public):
    return f"{public.__module__}.{public.__qualname__}"


def defaults(public):
    parameters = inspect.signature(public).parameters
    return {name: each.default for name, each in parameters.items() if name != "self"}


def documented(public):
    """Each name in the docstring's section "Parameters", with the type that follows it."""
    section = inspect.getdoc(public).partition("Parameters\n----------\n")[2].partition("\n\n")[0]
    entries = re.findall(r"^\**(\w+(?:, \w+)*)(?: : (.*))?\n    \S", section, re.MULTILINE)
    return {name: kind for names, kind in entries for name in names.split(", ")}


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_all_arguments_are_keyword_only(estimator):
    kinds = {each.kind for each in inspect.signature(estimator).parameters.values()}
    assert kinds == {inspect.Parameter.KEYWORD_ONLY}


def test_two_stage_has_every_argument_of_the_schema_and_leaves_it_to_the_data():
    declared = dict.fromkeys(key.about.argument for key in KEYS.values() if key.about.argument)
    others = {"first_stage": None, "warm_start": False, "parts": None, "threads": 1}
    assert defaults(TwoStage) == declared | others | {"progress": False, "seed": 0}


@pytest.mark.parametrize(
    ("estimator", "own"),
    [
        (CRF, {"features": "chain", "warm_start": False}),
        (StructuredSVM, {"features": None, "kernel": None, "clique": None}),
    ],
)
def test_an_estimator_with_one_stage_has_the_defaults_of_the_schema(estimator, own):
    declared = {name: KEYS[key].default for name, (key,) in estimator._keys.items()}
    others = {"text": None, "parts": None, "threads": 1, "progress": False}
    assert defaults(estimator) == declared | others | own


@pytest.mark.parametrize("public", sorted(PUBLIC, key=full_name), ids=full_name)
def test_every_argument_is_documented_with_its_default(public):
    kinds, actual = documented(public), defaults(public)
    assert kinds.keys() == actual.keys()
    for name, kind in kinds.items():
        if kind and actual[name] is not inspect.Parameter.empty:
            stated = "optional" if actual[name] in (None, ()) else f"default={actual[name]!r}"
            assert kind.replace('"', "'").endswith(stated), name


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_documented_choices_are_allowed_by_the_schema(estimator):
    choices = {name: re.findall(r'"(.+?)"', kind) for name, kind in documented(estimator).items()}
    for name, (key, *_) in estimator._keys.items():
        if get_origin(KEYS[key].hint) is Literal:
            assert set(choices[name]) <= set(get_args(KEYS[key].hint)), name


@pytest.mark.parametrize("estimator", [CRF, TwoStage])
def test_the_examples_in_docstrings_run(estimator):
    example = doctest.DocTestParser().get_doctest(estimator.__doc__, {}, "example", None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
