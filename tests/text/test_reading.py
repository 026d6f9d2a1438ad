import json
import warnings
from pathlib import Path

import pytest
import usaddress
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcrf.data.sequences import UNKNOWN
from svmcrf.data.tokenisers import token_bounds, tokeniser_like, tokens
from svmcrf.errors import InputError
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

TEXT = "Ada King flew to Oslo."
WORDS = ["Ada", "King", "flew", "to", "Oslo", "."]
TAGS = ["B-PER", "I-PER", "O", "O", "B-LOC", "O"]
TRIPLES = [[0, 8, "PER"], [17, 21, "LOC"]]
SPANS = [{"start": start, "end": end, "label": label} for start, end, label in TRIPLES]
VALUES = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in TRIPLES]
RESULT = [{"type": "labels", "from_name": "label", "value": value} for value in VALUES]
TOOLS = {
    "doccano": {"id": 1, "text": TEXT, "label": TRIPLES, "Comments": []},
    "older doccano": {"data": TEXT, "labels": TRIPLES},
    "doccano with relations": {
        "text": TEXT,
        "entities": [{"start_offset": a, "end_offset": b, "label": c} for a, b, c in TRIPLES],
    },
    "prodigy": {"text": TEXT, "tokens": [{"text": "Ada"}], "spans": SPANS, "answer": "accept"},
    "spacy": {"text": TEXT, "ents": SPANS, "spans": {}},
    "spacy's groups": {"text": TEXT, "ents": [], "spans": {"sc": SPANS}},
    "spacy's pairs": [TEXT, {"entities": TRIPLES}],
    "label studio": {
        "data": {"headline": TEXT},
        "annotations": [
            {"result": [], "was_cancelled": True},
            {"result": [*RESULT, {"type": "choices", "value": {"choices": ["news"]}}]},
        ],
        "predictions": [{"result": RESULT[:1]}],
    },
    "label studio's minimal": {"text": TEXT, "label": VALUES},
    "hugging face": {"id": "0", "tokens": WORDS, "ner_tags": TAGS},
}
LAYOUTS = {
    "lines.jsonl": lambda record: f"\n{json.dumps(record)}\r\n" * 2,
    "list.json": lambda record: json.dumps([record] * 2),
    "indented.txt": lambda record: "\ufeff" + json.dumps([record] * 2, indent=2),
}


@pytest.fixture
def records(tmp_path):
    def reading(*records, **options):
        lines = (each if isinstance(each, str) else json.dumps(each) for each in records)
        (path := tmp_path / "a.jsonl").write_text("\n".join(lines))
        return read([str(path)], ReadOptions(**options))

    return reading


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("tool", TOOLS)
def test_every_tool_gives_the_same_sequences(tmp_path, tool, name):
    (tmp_path / name).write_text(LAYOUTS[name](TOOLS[tool]), "utf-8")
    with warnings.catch_warnings(action="error"):
        data, options = read([str(tmp_path / name)], ReadOptions())
    assert (data.text["0"].strings(), data.truth.strings()) == (WORDS * 2, TAGS * 2)
    assert (options.format, options.tokeniser, len(data)) == ("jsonl", "fine", 2)


def test_spans_that_do_not_fit_are_counted_and_placed(records):
    with pytest.warns(UserWarning) as said:
        data, _ = records(
            {"text": TEXT, "label": [[0, 9, "PER"]]},  # a trailing space is no fault
            {"text": TEXT, "label": [[4, 8, "LOC"], [0, 8, "PER"], [0, 3, "PER"]]},
            {"text": TEXT, "label": [[17, 20, "LOC"], [3, 4, "PER"]]},
            {"text": TEXT},
        )
    expected = {"overlap": "2, at line 2", "cut": "1, at line 3", "no token": "1, at line 3"}
    expected["no key"] = "1, at line 4"
    assert len(said) == len(expected)
    for what, ending in expected.items():
        assert any(what in str(w.message) and str(w.message).endswith(ending) for w in said)
    assert data.truth.strings()[6:18] == [*TAGS[:2], *"OOOOOOOO", *TAGS[4:]]


@pytest.mark.parametrize("quoted", [False, True])
def test_offsets_that_javascript_counted(records, quoted):
    span = {"start": 5, "end": 9, "label": "LOC"} | ({"text": "Oslo"} if quoted else {})
    with pytest.warns(UserWarning, match="count an emoji as two"):
        data, _ = records({"text": "😀😀 Oslo is", "spans": [span]})
    assert data.truth.strings() == ["O", "O", "B-LOC", "O"]


def test_offsets_that_fit_both_ways_follow_the_rest_of_the_file(records):
    doubtful = {"text": "😀昨天李娜去了", "label": [[4, 6, "PER"]]}
    javascript = {"text": "😀 Ada flew to Oslo", "label": [[3, 7, "PER"], [15, 19, "LOC"]]}
    python = {"text": "😀 Ada flew", "label": [[2, 5, "PER"]]}
    with pytest.warns(UserWarning, match="count an emoji as two.*: 2, at"):
        tags = records(doubtful, javascript)[0].truth.strings()
    assert (tags.index("B-PER"), tags[7:]) == (3, ["O", "B-PER", "O", "O", "B-LOC"])
    assert records(doubtful, python)[0].truth.strings().index("B-PER") == 4
    with pytest.warns(UserWarning, match="fit whether they count characters or count an emoji"):
        assert records(doubtful)[0].truth.strings().index("B-PER") == 4


def test_one_layer_of_spans_serves_a_whole_file(records):
    sentence = {"text": "Ada ran", "spans": {"sc": [{"start": 0, "end": 7, "label": "SENT"}]}}
    both = [sentence | {"ents": ents} for ents in ([], [[0, 3, "PER"]])]
    with pytest.warns(UserWarning, match="line 2: has spans under ents and sc; reading ents"):
        assert records(*both)[0].truth.strings() == ["O", "O", "B-PER", "O"]
    assert records(*both, label="spans")[0].truth.distinct() == ("B-SENT", "I-SENT")


def test_tagging_keeps_a_records_id_and_names_what_it_cannot_use(svmcrf, trained, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": 7, "meta": {"a": 1}, "text": "Grace"}')
    tagged = json.loads(svmcrf("tag", trained.model, "a.jsonl").out)
    assert (tagged["id"], tagged["meta"], tagged["text"]) == (7, {"a": 1}, "Grace")
    assert "no record has spans" in svmcrf("evaluate", trained.model, "a.jsonl").err
    (tmp_path / "b.jsonl").write_text('{"text": null}')
    assert "line 1: its 'text' is None" in svmcrf("tag", trained.model, "b.jsonl").err
    (tmp_path / "a.csv").write_text("Oslo,LOC")
    assert "not as a table" in svmcrf("tag", trained.model, "a.csv").err
    listed = svmcrf("train", trained.data, "-o", "m", "--gazetteer", "a.csv", "--effort", "none")
    assert "a.csv: no entry occurs" in listed.err
    (tmp_path / "theirs").write_bytes(Path(usaddress.MODEL_PATH).read_bytes())
    assert "svmcrf.load" in svmcrf("tag", "theirs", "a.csv").err


def test_what_nobody_accepted_is_skipped_and_counted(records):
    data, options = records(
        TOOLS["prodigy"],
        TOOLS["prodigy"] | {"answer": "reject"},
        {"text": "Nothing here", "answer": "accept"},
        {"data": {"text": TEXT}, "annotations": []},
        {"text": " ", "label": []},
    )
    assert data.truth.strings() == [*TAGS, "O", "O"]
    assert data.lines.tolist() == [1] * 6 + [3] * 2
    assert [count for _, count in options.skipped] == [1, 1, 1]


def test_numbered_tags_take_names(records):
    record = {"tokens": ["a", "b", "c"], "ner_tags": [1, 0, -100]}
    assert records(record, tag_names=("O,B-X",))[0].truth.strings() == ["B-X", "O", UNKNOWN]
    with pytest.warns(UserWarning, match="--tag-names"):
        records(record)


def test_keys_can_be_named(records):
    record = {"body": TEXT, "gold": TRIPLES, "label": [], "source": 7}
    data, _ = records(record, word="body", label="gold", group="source")
    assert (data.truth.strings(), data.groups.strings()) == (TAGS, ["7"])


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('{"text": "a", ', "line 2: is not JSON"),
        ("[" * 100_000, "line 2: is not JSON"),
        ("7", "line 2: 7 is no record"),
        ({"body": "a"}, "line 2: has no string as 'text'.*--word"),
        ({"text": "abc", "label": [[0, 9, "X"]]}, "line 2: the span 0 to 9 is not within"),
        ({"text": "abc", "label": [[2, 1, "X"]]}, "line 2: the span 2 to 1"),
        ({"text": "abc", "label": [[0, "1", "X"]]}, "line 2: .* is not a span"),
        ({"text": "abc", "spans": [{"start": 0, "end": 1}]}, "line 2: .* is not a span"),
        ({"tokens": ["a"], "ner_tags": ["O", "O"]}, "line 2: has 1 tokens and 2 tags"),
    ],
    ids=range(9),
)
def test_a_bad_record_is_refused_by_its_line(records, record, message):
    with pytest.raises(InputError, match=message):
        records(TOOLS["doccano"], record)


def test_training_needs_spans(records):
    with pytest.raises(InputError, match="no record has spans"):
        records({"text": TEXT, "label": ["a class"]})
    with pytest.raises(InputError, match="raw text, which has no labels"):
        records(TEXT, format="text")


@pytest.mark.parametrize(
    ("tokeniser", "text", "expected"),
    [
        ("fine", "Zoe\u0308's 👩‍🔬🇳🇴 B2B-x", "Zoe\u0308 ' s 👩‍🔬 🇳🇴 B2B - x"),
        ("fine", "去北京iPhoneを 서울에 ที่นี่", "去 北 京 iPhone を 서 울 에 ที่ นี่"),
        ("fine", "नई दिल्ली,\u00a0می‌روم", "नई दिल्ली , می‌روم"),
        ("words", "@al: don't, 3,5 (http://a.b/c).", "@al : don't , 3,5 ( http://a.b/c ) ."),
        ("spaces", "a-b,\tc", "a-b, c"),
        ("characters", "e\u0301a b", "e\u0301 a b"),
    ],
)
def test_tokens(tokeniser, text, expected):
    assert tokens(text, tokeniser) == expected.split(" ")


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(), st.sampled_from(["fine", "words", "spaces", "characters"]))
def test_no_letter_or_digit_is_lost(text, tokeniser):
    covered = [at for start, end in token_bounds(text, tokeniser) for at in range(start, end)]
    assert covered == sorted(set(covered))
    assert {at for at, character in enumerate(text) if character.isalnum()} <= set(covered)


def test_columns_get_the_tokeniser_that_cuts_like_them():
    found = map(tokeniser_like, (["北", "a"], ["anti", "-", "TNF"], ["anti-TNF", "@al"]))
    assert list(found) == ["characters", "fine", "words"]


def test_tagged_records_keep_their_group(svmcrf, examples):
    records = [
        {"text": text, "label": spans, "author": f"writer {at % 3}"}
        for at, (text, spans) in enumerate(examples)
    ]
    Path("a.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    assert not svmcrf("train", "a.jsonl", "--group", "author", "--effort", "none", "-o", "m").status
    tagged = map(json.loads, svmcrf("tag", "m", "a.jsonl").out.splitlines())
    assert [each["author"] for each in tagged] == [each["author"] for each in records]
