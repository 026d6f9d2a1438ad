"""Whole files as records, and what a model makes of their line breaks."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from svmcrf import CRF, Tagger

LINES = ["Yesterday Niels Bohr flew to Lima.", "", "It rains in Cape", "Town today."]


def test_a_model_trained_on_lines_tags_a_document_line_by_line(svmcrf, trained):
    Path("a.txt").write_bytes((text := "\r\n".join(LINES)).encode())
    Path("empty.txt").touch()
    done = svmcrf("tag", trained.model, "a.txt", "empty.txt", "--format", "document")
    whole, empty = map(json.loads, done.out.splitlines())
    assert (whole["file"], whole["id"], whole["text"], empty["spans"]) == ("a.txt", "a", text, [])
    by_line = map(json.loads, svmcrf("tag", trained.model, "a.txt").out.splitlines())
    expected = [
        (r["text"][s["start"] : s["end"]], s["confidence"]) for r in by_line for s in r["spans"]
    ]
    assert [(text[s["start"] : s["end"]], s["confidence"]) for s in whole["spans"]] == expected
    rows = svmcrf("tag", trained.model, "a.txt", "--format", "document", "--segments").out
    assert rows.splitlines()[1].startswith("a,10,20,PER,")


def test_a_model_of_an_earlier_release_reads_across_lines(trained):
    model = Tagger.load(trained.model).model
    earlier = Tagger(replace(model, reading=replace(model.reading, line_breaks="space")))
    assert earlier.tag("It rains in Cape\nTown.") == earlier.tag("It rains in Cape Town.")


@pytest.mark.parametrize("front", ["python", "command line"])
def test_a_model_trained_on_documents_sees_line_breaks(svmcrf, front):
    """Only the line break tells which word is a heading."""
    texts = ["a a\na a a", "a a a\na a", "a a a a\na"] * 5
    spans = [[[text.index("\n") + 1, text.index("\n") + 2, "HEAD"]] for text in texts]
    if front == "python":
        CRF().fit_spans(texts, spans).save("m")
    else:
        records = [{"text": t, "label": s} for t, s in zip(texts, spans, strict=True)]
        Path("a.json").write_text(json.dumps(records))
        assert "Spans: 'HEAD' (15)" in svmcrf("train", "a.json", "-o", "m").err
    found = Tagger.load("m").tag(texts[:3])
    assert [[list(span[:3]) for span in each] for each in found] == spans[:3]


def test_from_a_brat_folder_to_tagged_documents(svmcrf, examples):
    Path("notes").mkdir()
    for at, (text, spans) in enumerate(examples[:20]):
        Path(f"notes/{at}.txt").write_text(f"Note\n{text}\n", "utf-8")
        lines = [f"T{a}\t{kind} {a + 5} {b + 5}\t{text[a:b]}\n" for a, b, kind in spans]
        Path(f"notes/{at}.ann").write_text("".join(lines), "utf-8")
    assert svmcrf("train", "notes", "-o", "m", "--effort", "none").status == 0
    assert json.loads(svmcrf("evaluate", "m", "notes", "--json").out)["span_f1"] == 1
    assert "is one of the inputs" in svmcrf("train", "notes", "-o", "notes/0.ann").err
    with Path("notes/0.ann").open("a") as annotations:
        annotations.write("R1\tFlew Arg1:T1 Arg2:T2\n")
    measured = svmcrf("evaluate", "m", "notes")
    assert "skipped brat's relations (1)" in measured.err
    assert "PER" in measured.out and "B-PER" not in measured.out
    tagged = json.loads(svmcrf("tag", "m", "notes/0.txt").out)
    assert [[s["start"] - 5, s["end"] - 5, s["label"]] for s in tagged["spans"]] == examples[0][1]
    assert len(svmcrf("tag", "m", "notes").out.splitlines()) == 20
