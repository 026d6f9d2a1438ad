"""The compiled reading of feature dicts, against python-crfsuite's own."""

import sys
from collections import Counter, OrderedDict, UserDict
from fractions import Fraction
from types import MappingProxyType

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcrf import InputError
from svmcrf.tagging.feature_dicts import Attributes, all_attributes

TEXT = st.text("ab:é名😀", max_size=9) | st.just("x" * 300)
VALUE = TEXT | st.booleans() | st.integers(-2, 2) | st.floats(-9, 9)
FLAT = st.dictionaries(TEXT, VALUE, max_size=4) | st.lists(TEXT, max_size=4)
ITEMS = st.lists(FLAT, max_size=4) | st.lists(st.dictionaries(TEXT, FLAT, max_size=2), max_size=2)


def sums(rows, names):
    found = [Counter() for _ in rows.starts[1:]]
    for item, total in enumerate(found):
        for entry in range(*rows.starts[item : item + 2]):
            total[names[rows.columns[entry]]] += rows.values[entry]
    return found


def crfsuites(item):
    """It lists an attribute only once, so each entry is put to it alone."""
    total = Counter()
    for key in item:
        if isinstance(item, dict) and isinstance(item[key], dict | list):
            total.update({f"{key}:{name}": value for name, value in crfsuites(item[key]).items()})
        else:
            entry = {key: item[key]} if isinstance(item, dict) else [key]
            total.update(pycrfsuite.ItemSequence([entry]).items()[0])
    return total


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(ITEMS)
def test_names_and_values_are_crfsuites(items):
    wanted = list(map(crfsuites, items))
    rows, names = all_attributes(items, ":")
    assert len(set(names)) == len(names)
    assert sums(rows, names) == [pytest.approx(each) for each in wanted]
    known = names[::2]
    for found, each in zip(sums(Attributes(known, ":").rows(items), known), wanted, strict=True):
        assert [found[name] for name in known] == pytest.approx([each[name] for name in known])


def test_odd_text_and_containers_are_read_and_left_as_they_were():
    items = [OrderedDict(w="\ud800"), {"w": "a\0"}, {"w": "a"}, {"z"}, ()]
    rows, names = all_attributes(items, "=")
    assert names == ["w=\\ud800", "w=a\0", "w=a", "z"]
    assert Attributes(names, "=").rows(items).columns.tolist() == rows.columns.tolist()
    watched = [items[1], items[1]["w"], OrderedDict]
    before = list(map(sys.getrefcount, watched))
    all_attributes([items[1], OrderedDict(w="a")] * 100, "=")
    assert list(map(sys.getrefcount, watched)) == before


def test_numbers_and_containers_of_other_types_are_read_as_plain_ones():
    odd = {b"a": b"x", "b": np.float32(0.5), "c": np.True_, "d": Fraction(1, 4), "e": {"f"}}
    rows, names = all_attributes([MappingProxyType(odd | {"g": MappingProxyType({"h": 2})})], ":")
    wanted = {"a:x": 1, "b": 0.5, "c": 1, "d": 0.25, "e:f": 1, "g:h": 2}
    assert dict(zip(names, rows.values, strict=True)) == wanted


@pytest.mark.parametrize("kind", [dict, UserDict])
def test_a_dict_that_holds_itself_is_refused(kind):
    item = kind()
    item["again"] = item
    with pytest.raises(InputError, match="holds itself"):
        all_attributes([item], "=")


def test_a_value_that_empties_its_own_dict_while_it_is_read_does_no_harm():
    class Meddling(Fraction):
        def __float__(self):
            item.clear()
            return 2.0

    item = {"".join(["a", "b"]): Meddling(), "c": 1}
    rows, names = all_attributes([item], "=")
    assert (names, rows.values.tolist()) == (["ab"], [2.0])
