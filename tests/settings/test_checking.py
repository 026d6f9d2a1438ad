"""What users are told about their settings."""

import pytest

from svmcrf.config.checking import allowed, check_values
from svmcrf.config.schema import KEYS
from svmcrf.errors import InputError


def test_every_default_is_allowed_and_every_type_can_be_put_in_words():
    defaults = {name: key.default for name, key in KEYS.items()}
    written = {name: value for name, value in defaults.items() if value not in (None, "auto")}
    assert check_values(defaults, KEYS) == (written, {})
    assert all(allowed(key.hint) for key in KEYS.values())


def test_values_are_converted_and_candidates_set_apart():
    values = {"svm.C": "1e-05", "svm.image": [16, "8"], "crf.sigma": {"select": [1, "0.5"]}}
    assert check_values(values) == ({"svm.C": 1e-5, "svm.image": (16, 8)}, {"crf.sigma": [1, 0.5]})


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("svm.kernal", "rbf", "svm.kernal: unknown key. Did you mean svm.kernel? Allowed: svm."),
        ("svm.c", 1, "Did you mean svm.C?"),
        ("zzz.q", 1, "unknown key. Allowed: preset, svm, discretize, features, crf"),
        ("svm.kernel", "poly", "'poly' is not allowed; use one of linear, quadratic, cubic, rbf"),
        ("svm.C", -1, "svm.C: -1 is not allowed; use a number above 0, or auto"),
        ("svm.C", True, "True is not allowed"),
        ("svm.C", "nan", "'nan' is not allowed"),
        ("crf.sigma", float("inf"), "inf is not allowed"),
        ("crf.sigma", 1e300, "1e+300 is not allowed"),
        ("crf.sigma", 1e-300, "1e-300 is not allowed"),
        ("features.order", 1.5, "use a whole number at least 0 and at most 20"),
        ("svm.scale", "maybe", "use true or false"),
        ("svm.image", [16], "use a list of 2, each a whole number at least 1, or auto"),
        ("crf.sigma", {"select": [1, 0]}, "crf.sigma: 0 is not allowed"),
        ("crf.sigma", {"select": []}, "write candidates as {select: ["),
        ("crf.sigma", {"choose": [1]}, "write candidates as {select: ["),
    ],
)
def test_a_bad_setting_is_named_with_what_is_allowed(key, value, message):
    with pytest.raises(InputError) as error:
        check_values({key: value})
    assert message in str(error.value)
