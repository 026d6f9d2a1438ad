import pytest

from svmcrf.errors import InputError
from svmcrf.features.templates import Atom, built_in_templates, parse_templates, with_window

COLUMNS = ("word", "tag")


def test_a_file_gives_label_and_pair_templates():
    text = "# note\r\n\r\nU0:%x[-1,0]/%x[+2,1]\r\nB\r\nB1:%x[0,1]\r\n"
    (for_labels,), (for_pairs,) = parse_templates(text, COLUMNS)
    assert for_labels.pieces == ("U0:", "/", "")
    assert for_labels.variants == ((Atom(-1, "word"), Atom(2, "tag")),)
    assert for_pairs.variants == ((Atom(0, "tag"),),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("B\n\nT0:%x[0,0]", "line 3: starts with 'T'"),
        ("B\nU0:%x[0]", "line 2: a macro is malformed"),
        ("U0:%x[0,-1]", "line 1: a macro is malformed"),
        ("U0:%t[0,0]", "line 1: a macro is malformed"),
        ("U0:%x[0,2]", "line 1: there is no text column 2; use 0 to 1"),
        ("U0:%x[-51,0]", "line 1: row -51 is too far"),
        ("# nothing", "no U or B lines"),
        pytest.param("U0:%x[0,0]\n" * 2001, "over 2000", id="too many"),
    ],
)
def test_a_bad_file_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_templates(text, COLUMNS)


def test_a_window_repeats_nothing():
    templates, _ = parse_templates("U0:%x[0,0]\nU1:%x[1,0]", COLUMNS)
    offsets = [template.variants[0][0].offset for template in with_window(templates, 1)]
    assert sorted(offsets) == [-1, 0, 1, 2]


@pytest.mark.parametrize("name", ["words", "references"])
def test_only_the_first_column_is_transformed(name):
    atoms = {atom for t in built_in_templates(name, COLUMNS) for atom in t.variants[0]}
    assert {atom.transform for atom in atoms if atom.column == "tag"} == {"text"}


def test_an_unknown_transform_is_refused():
    with pytest.raises(InputError, match="soundex"):
        Atom(0, "word", "soundex")
