"""What annotation tools export besides plain spans: layers, skipped records, other countings."""

import json
import warnings
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from svmcrf.data.sequences import UNKNOWN
from svmcrf.errors import InputError
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

TEXT = "Ada met Bo"
ADA, BO = {"start": 0, "end": 3}, {"start": 8, "end": 10}


@pytest.fixture
def tags(tmp_path):
    """Returns the tags as one string, and all that was warned of or counted as skipped."""

    def reading(*records, **options):
        (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
        with warnings.catch_warnings(record=True, action="always") as caught:
            data, resolved = read([str(path)], ReadOptions(**options))
        said = [*(str(each.message) for each in caught), *map(str, resolved.skipped)]
        return " ".join(data.truth.strings()).replace(UNKNOWN, "?"), " ".join(said)

    return reading


def region(span, label, control="ner", text="text", kind="labels"):
    return {"from_name": control, "to_name": text, "type": kind, "value": span | {kind: [label]}}


def task(*regions, **data):
    return {"data": data or {"text": TEXT}, "annotations": [{"result": list(regions)}]}


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"text": "No"}, "no key for spans"),
        ({"text": "No", "label": None}, "no key for spans"),
        ({"text": "No", "id": 2, "annotation_id": None}, "without an annotation"),
        ({"data": {"text": "No"}, "completions": [{"skipped": True}]}, "without an annotation"),
        ({"text": TEXT, "id": 1, "annotation_id": 8}, "further annotations"),
    ],
)
def test_what_nobody_annotated_is_skipped_and_counted(tags, record, reason):
    first = {"text": TEXT, "id": 1, "annotation_id": 7, "label": [ADA | {"labels": ["PER"]}]}
    none = [{"text": "Yes", "label": []}, {"text": "Too", "id": 3, "annotation_id": 9}]
    found, said = tags(first, record, *none)
    assert found == "B-PER O O O O" and reason in said


def test_prodigys_verdicts_on_single_spans(tags):
    spans = [ADA | {"label": "PER"}, BO | {"label": "ORG", "answer": "reject"}]
    found, said = tags({"text": TEXT, "spans": spans, "answer": "accept"})
    assert found == "B-PER O O" and "spans with the answer reject" in said
    verdicts = [(ADA, "PER", "accept"), (BO, "ORG", "reject"), (BO, "PER", "accept")]
    binary = {"text": TEXT, "_input_hash": 5, "_is_binary": True}
    records = [binary | {"spans": [s | {"label": t}], "answer": a} for s, t, a in verdicts]
    assert tags(*records)[0] == "B-PER ? B-PER"


def test_corrections_override_imported_tags(tags):
    record = {"text": "Ada-Li met", "tokens": ["Ada-Li", "met"], "label": [[0, 6, "PER"]]}
    assert tags(record | {"ner_tags": ["B-PER", "O"]}) == ("B-PER O", "")
    found, said = tags(record | {"ner_tags": ["O", "O"]})
    assert found == "B-PER I-PER I-PER O" and "--label ner_tags" in said


LAYERED = {
    "label studio": task(region(ADA, "PER"), region(BO, "NOUN", "pos")),
    "json-min": {
        "text": TEXT,
        "ner": [ADA | {"labels": ["PER"]}],
        "pos": [BO | {"labels": ["NOUN"]}],
    },
    "spacy": {
        "text": TEXT,
        "spans": {"ner": [ADA | {"label": "PER"}], "pos": [BO | {"label": "NOUN"}]},
    },
}


@pytest.mark.parametrize("tool", LAYERED)
def test_layers_are_merged_only_on_request(tags, tool):
    found, said = tags(record := LAYERED[tool])
    assert found == "B-PER O O" and "under ner and pos" in said and "layer pos', 1" in said
    assert tags(record, label="pos")[0] == "O O B-NOUN"
    assert tags(record, label="ner,pos") == ("B-PER O B-NOUN", "")
    with pytest.raises(InputError, match="under 'nre'; --label takes 'ner', 'pos'"):
        tags(record, label="nre")


def test_files_of_different_layers_are_not_merged_silently(svmcrf):
    for control in ("ner", "pos"):
        Path(f"{control}.json").write_text(json.dumps([task(region(ADA, "X", control))]))
    with pytest.warns(UserWarning, match="under ner and pos, which were read as one layer"):
        read(["ner.json", "pos.json"], ReadOptions())


def test_a_region_marks_only_its_own_text(tags):
    regions = [region(ADA, "TOPIC", "topic", "title"), region(BO, "PER")]
    record = task(*regions, {"type": "choices"}, title="Big news", text=TEXT)
    found, said = tags(record)
    assert found == "O O B-PER" and "regions of the type choices" in said
    assert tags(record, label="topic")[0] == "B-TOPIC O"


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (task(region(ADA, "PER", kind="hypertextlabels")), "hypertextlabels"),
        (task(region(ADA, "up", kind="timeserieslabels"), ts={}), "timeserieslabels.*--intervals"),
        (task(region(ADA, "PER"), text="/data/upload/1/a.txt"), "holds the address"),
        (task(region({"start": 0.5, "end": 2}, "a"), audio="s3://b/a.wav"), "holds the address"),
    ],
)
def test_regions_of_other_media_are_refused_by_name(tags, record, message):
    with pytest.raises(InputError, match=message):
        tags(record)


@pytest.mark.parametrize(
    ("text", "spans", "expected", "way"),
    [
        ("🎉🎉 Ada ran 4x200m", [[5, 8], [15, 19]], "O O B-X O B-X", "emoji as two"),
        ("Hi\r\n\r\nAda", [[4, 7]], "O O B-X", "Windows line end"),
        ("🎉\r\n\r\n🎉🎉 Ada", [[9, 12]], "O O O O B-X", "emoji as two, and a Windows"),
        ("नमस्ते दिल्ली में Ada है", [[9, 12]], "O O O B-X O", "grapheme"),
        ("Ada met Bo", [[0, 2], [8, 9]], "B-X O B-X", "last character"),
    ],
)
def test_the_way_of_counting_that_fits_best(tags, text, spans, expected, way):
    found, said = tags({"text": text, "label": [[*span, "X"] for span in spans]})
    assert found == expected and way in said


def test_a_spans_own_words_show_that_its_end_is_included(tags):
    span = {"start": 0, "end": 1, "type": "X"}
    assert tags({"text": "李娜去", "entities": [span | {"entity": "李娜"}]})[0] == "B-X I-X O"
    assert tags({"text": "李娜去", "entities": [span | {"entity": "Q42"}]}) == ("B-X O O", "")


def test_numbers_in_another_type_and_records_under_a_key(tags):
    record = {"tokens": [*"abcd"], "ner_tags": ["1", 0.0, -1, "0"]}
    assert tags(record, tag_names=("O,B-X",))[0] == "B-X O ? O"
    pairs = [[TEXT, {"entities": [[0.0, 3.0, "PER"]]}], None]
    assert tags({"classes": ["PER"], "annotations": pairs})[0] == "B-PER O O"


def test_hugging_faces_parquet(svmcrf, trained):
    table = pa.table(
        {"id": ["7"], "tokens": [["Yesterday", "Grace", "flew", "to"]], "ner_tags": [[0, 1, 0, -1]]}
    )
    features = {"ner_tags": {"feature": {"names": ["O", "B-PER"]}}, "id": {"dtype": "string"}}
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(table.replace_schema_metadata(about), "a.parquet")
    assert read(["a.parquet"], ReadOptions())[0].truth.strings() == ["O", "B-PER", "O", UNKNOWN]
    assert json.loads(svmcrf("evaluate", trained.model, "a.parquet", "--json").out)["span_f1"] == 1
    tagged = json.loads(svmcrf("tag", trained.model, "a.parquet").out)
    assert (tagged["id"], tagged["spans"][0]["end"]) == ("7", 15)


def brat(name, text, *lines):
    Path("notes").mkdir(exist_ok=True)
    Path(f"notes/{name}.txt").write_bytes(text.encode())
    if lines:
        Path(f"notes/{name}.ann").write_text("\n".join(lines))


@pytest.mark.parametrize("paths", [["notes"], ["notes/a.ann"], ["notes/a.txt"]])
def test_brat_gives_a_sequence_for_each_line(svmcrf, paths):
    spans = ["T1\tPER 0 8\tAda King", "R1\tMet Arg1:T1 Arg2:T2", "T2\tPER 16 18\tBo"]
    brat("a", "Ada King\r\n\r\nmet Bo\r\n", *spans)
    Path("notes/annotation.conf").write_text("[entities]")
    data, reading = read(paths, ReadOptions())
    assert data.split(data.truth.strings()) == [["B-PER", "I-PER"], ["O", "B-PER"]]
    assert (data.names.strings(), data.groups.strings()) == (["a/1", "a/3"], ["a", "a"])
    assert dict(reading.skipped) == {"brat's relations": 1}


def test_brats_pieces_missing_files_and_faults(svmcrf):
    brat("a", "Ada\nKing met Bo", "T1\tPER 0 3;4 8\tAda King", "T2\tX 9 10;13 15\tm Bo")
    brat("b", "Nobody read this")
    with pytest.warns(UserWarning) as caught:
        data, reading = read(["notes"], ReadOptions())
    assert data.truth.strings() == ["B-PER", "I-PER", "I-PER", "B-X", "B-X"]
    assert (reading.line_breaks, reading.skipped) == ("token", (("texts with no .ann file", 1),))
    assert any("several pieces" in str(warning.message) for warning in caught)
    Path("next.jsonl").write_text('{"text": "Ada", "spans": []}\n')
    refused = svmcrf("train", "notes", "next.jsonl", "-o", "m")
    assert refused.status and "next.jsonl: cannot be read together with brat's" in refused.err
    brat("b", "Ada", "T1\tPER zero 3\tAda")
    assert "b.ann, line 1: is not a brat annotation" in svmcrf("train", "notes", "-o", "m").err
    Path("notes/b.txt").unlink()
    assert "b.txt is missing" in svmcrf("train", "notes", "-o", "m").err
