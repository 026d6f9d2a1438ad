import pytest

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column
from svmcrf.features.references import REFERENCE_TRANSFORMS, cue
from svmcrf.features.tokens import TOKEN_TRANSFORMS


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("shape", {"McCoy-2": "XxXxx-9", "Éa": "Xx", "internationally": "xxxxxxxx"}),
        ("outline", {"McCoy-22": "XxXx-9"}),
        ("core", {"(Eds.),": "eds", "12(3):": "99(9", "--": ""}),
        ("opening", {'("On': '("', "On": "", "--": ""}),
        ("closing", {"(Eds.),": ".),", "On": "none", "--": "--"}),
        ("suffix3", {"GOING": "ing", "go": ""}),
        ("prefix2", {"Undo": "un"}),
        ("hyphen", {"x-ray": "yes", "-1": ""}),
        ("kind", {"(1993a).": "year", "12--19,": "range", "7.": "number", "TR-92": "code"}),
        ("kind", {"W.-P.": "initials", "A.,": "initials", "A": "letter", "ACM": "capitals"}),
        ("kind", {"1(2)": "numbers", "Smith,": "capitalised", "of": "lower", "&": "punctuation"}),
    ],
)
def test_token_transforms(name, wanted):
    assert {token: TOKEN_TRANSFORMS[name](token) for token in wanted} == wanted


def test_an_empty_cell_is_a_token_too():
    said = {name: transform("") for name, transform in TOKEN_TRANSFORMS.items() if transform("")}
    assert said == {"kind": "punctuation", "closing": "none"}


def test_cues():
    wanted = {"(Eds.),": "editor", "5th": "ordinal", "N.J.,": "place", "or": "", "in": ""}
    assert {token: cue(token) for token in wanted} == wanted


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("position", "0 1 2 3 4 5 6 7 | 0 4"),
        ("quoted", "0 0 1 1 0 0 0 0 | 1 1"),
        ("bracketed", "0 0 0 0 0 0 1 1 | 0 0"),
        ("sentences_before", "0 0 1 1 2 2 2 2 | 0 0"),
        ("phrases_ahead", "3 2 2 1 1 0 0 0 | 0 0"),
        ("lower_before", "0 0 0 0 1 1 1 1 | 0 0"),
        ("editor_ahead", "1 1 1 1 1 1 0 0 | 0 0"),
        ("cue_before", "none none none none In In editor year | none none"),
        ("cue_ahead", "In In In In In editor editor year | none none"),
        ("phrase_cue_ahead", "none none none none In none editor year | none none"),
        ("phrase_first", "a a on on in in ed ed | new new"),
        ("phrase_last", "smith smith trees trees graphs graphs 1990 1990 | one one"),
        ("phrase_initials", "2 2 0 0 0 0 0 0 | 0 0"),
    ],
)
def test_layouts_stay_within_each_reference(name, wanted):
    tokens = Column.of(
        ["A.", "Smith.", '"On', 'trees,"', "In", "Graphs,", "(ed", "1990", '"New', "one"]
    )
    values = REFERENCE_TRANSFORMS[name](tokens, offsets_of([8, 2])).strings()
    assert " ".join([*values[:8], "|", *values[8:]]) == wanted
