"""What is written is what runs."""

import pytest

from svmcrf.config.release_0_1 import upgraded
from svmcrf.config.resolve import resolve
from svmcrf.config.schema import MODEL_KEYS
from svmcrf.errors import InputError
from svmcrf.features.presets import PRESETS, SCORES, TRANSITION, Scope
from svmcrf.settings.compatible import CRFSUITE_SETS
from svmcrf.settings.sections import SETS_WITH_SCORES

SUITED = {"svm.kernel": "rbf", "svm.scale": True, "features.set": "two-stage", "svm.landmarks": 9}


@pytest.mark.parametrize("key", SUITED)
def test_a_value_equal_to_the_papers_is_still_written(key):
    papers = MODEL_KEYS[key].default or type(SUITED[key])(0)
    assert resolve({key: papers}, SUITED).values[key] == papers
    for unwritten in ({}, {key: "auto"}, {key: None}):
        resolved = resolve(unwritten, SUITED)
        assert resolved.values[key] == resolved.automatic[key] == SUITED[key]


def test_the_preset_fills_only_what_is_left_at_auto():
    values = resolve({"preset": "hoefel-elkan", "svm.kernel": "cubic"}, SUITED).values
    assert (values["svm.kernel"], values["svm.C"], values["svm.scale"]) == ("cubic", 450, False)
    assert values["features.set"] == "hoefel-56"


def test_equal_settings_are_equal_however_they_are_spelt():
    spelt = {"svm.C": "250", "svm.pca": 0, "crf.sigma": {"select": [1, 1.0]}, "crf.clique": 5}
    assert resolve(spelt, {}) == resolve({}, {})
    assert resolve({"svm.kernel": {"select": ["rbf", "cubic"]}}, {}).values["svm.C"] is None


def test_candidates_for_a_stage_that_does_not_run_are_named_and_not_tried():
    resolved = resolve({"features.set": "chain", "svm.C": {"select": [1, 2]}}, SUITED)
    assert (resolved.candidates, resolved.unread) == ({}, ("svm.C",))


def test_a_released_file_keeps_its_meaning():
    file = {"svm.kernel": "quadratic", "svm.scale": False, "svm.landmarks": None, "svm.C": 3}
    for keep, expected in (([], ("rbf", True, 9)), (list(file), ("quadratic", False, 0))):
        values = resolve(upgraded(file | {"data.keep": keep}), SUITED).values
        assert (values["svm.kernel"], values["svm.scale"], values["svm.landmarks"]) == expected
        assert (values["svm.C"], values["choose.effort"]) == (3, "none")
    with pytest.raises(InputError, match="'kernel' is no key"):
        upgraded({"data.keep": ["kernel"]})


def test_what_the_settings_say_of_the_feature_sets_is_so():
    for name, preset in PRESETS.items():
        assert (name in SETS_WITH_SCORES) == (name == "none" or SCORES in preset.blocks)
        others = [block for block in preset.blocks if block.scope != Scope.LABEL]
        assert (name in CRFSUITE_SETS) == (others == [TRANSITION])
