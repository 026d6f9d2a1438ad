"""Data that can be read, and that the plausibility check must or must not speak of."""

import json
import random
import warnings

import pytest

from svmcrf.errors import InputError
from svmcrf.io.data_checks import warn_of_suspect_data
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

NOISE = [value / 8 for value in random.Random(0).sample(range(1000), 200)]
LABELS = ["ab"[at // 20 % 2] for at in range(200)]


def said(path, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        warn_of_suspect_data(*read([path], ReadOptions(**options)))
    return " ".join(str(warning.message) for warning in caught)


def said_of_table(write, options=None, **columns):
    columns = {"x": NOISE, "label": LABELS} | columns
    rows = [columns, *zip(*columns.values(), strict=True)]
    path = write("t.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))
    return said(path, sequence="", **options or {})


def said_of_intervals(write, rows, **options):
    track = write("labels.csv", "start,end,label\n" + rows.replace(" ", "\n"))
    return said_of_table(write, {"intervals": track} | options)


def test_sound_data_draws_no_warning(write):
    assert said_of_table(write) == ""
    assert said_of_intervals(write, "0,50,a 50,100,b 120,200,a") == ""
    assert said_of_intervals(write, "10,30,a 90,120,a", background="quiet") == ""


def test_one_label_few_labels_or_none(write):
    assert "only one label, 'a'" in (text := said_of_intervals(write, "10,30,a 90,120,a"))
    assert "--background" in text
    assert "only 8 of 200 items" in said_of_intervals(write, "10,14,a 90,94,b")
    with pytest.raises(InputError, match="no item has a label"):
        said_of_table(write, label=[""] * 200)
    with pytest.raises(InputError, match="no text has a span"):
        said(write("t.jsonl", '{"text": "Ada ran", "label": []}'))


@pytest.mark.parametrize("options", [{}, {"background": "quiet"}])
def test_intervals_with_their_ends_included_or_in_another_unit(write, options):
    assert "ends seem to be included" in said_of_intervals(
        write, "1,50,a 51,99,b 100,200,a", **options
    )
    assert "one unit" in said_of_intervals(write, "0,2,a 2,4,b", **options)


def test_a_first_row_that_is_no_measurement(write):
    assert "t.csv, line 2: 'x' is 1717400000" in said_of_table(write, x=[1717400000, *NOISE[1:]])


@pytest.mark.parametrize(
    "values",
    [[at + NOISE[at] / 200 for at in range(200)], [(at + 200) % 256 for at in range(200)]],
    ids=["uneven", "wrapping"],
)
def test_an_input_that_only_rises(write, values):
    assert "'reading' only rises" in said_of_table(write, reading=values)
    assert said_of_table(write, {"input": ("reading",)}, reading=values) == ""


def test_a_mark_for_missing_among_numbered_labels(write):
    labels = ["NaN"] * 8 + [at // 20 % 2 for at in range(192)]
    assert "--unlabelled NaN" in said_of_table(write, label=labels)
    assert said_of_table(write, {"unlabelled": "NaN"}, label=labels) == ""


@pytest.mark.parametrize("spellings", [("walk", "Walk"), ("caf\u00e9", "cafe\u0301")])
def test_two_spellings_of_one_label(write, spellings):
    assert "are two labels" in said_of_table(write, label=[spellings[c == "a"] for c in LABELS])


def test_one_text_with_two_labellings_and_rare_span_types(write):
    records = [{"text": "Ada King ran", "label": spans} for spans in ([[0, 8, "PER"]], [])]
    text = said(write("t.jsonl", "\n".join(map(json.dumps, records))))
    assert "come again with other labels: 1, as at t.jsonl, line 1 and t.jsonl, line 2" in text
    assert "very rare span types: 'PER' (1)" in text and "B-" not in text


def test_an_export_whose_last_records_have_no_spans_seems_unfinished(write):
    spans = ['[[0, 3, "PER"]]'] * 20 + ["[]"] * 12
    path = write("a.jsonl", "".join(f'{{"text": "Ada ran", "label": {s}}}\n' for s in spans))
    with pytest.warns(UserWarning, match="line 21: the last 12 of 32 records have no spans"):
        assert len(read([path], ReadOptions())[0]) == 32
