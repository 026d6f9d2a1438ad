"""Spans in a project: the views are one job, which all folds and later settings share."""

import json
from pathlib import Path

import pytest

from svmcrf import InputError
from svmcrf.pipeline.configuration import configure
from svmcrf.pipeline.keys import Jobs
from svmcrf.pipeline.location import Folders

WRITTEN = {"data.path": "data/a.jsonl", "gazetteer.files": ["data/towns.txt"], "split.count": 2}


@pytest.fixture
def towns(here):
    """Only the list tells the towns from the other words."""
    words = [a + b + c for a in "klm" for b in "aeiou" for c in "nps"]
    records = [
        {"text": f"see {word}", "label": [[4, 7, "TOWN"]] * (at % 2)}
        for at, word in enumerate(words[:40])
    ]
    Path("data/a.jsonl").write_text("\n".join(map(json.dumps, records)))
    Path("data/towns.txt").write_text("\n".join(words[1::2]))
    Path("data/new.txt").write_text(f"see {words[41]}\nsee {words[42]}\n")
    return here


def test_from_spans_to_tagged_text(towns):
    towns.set(WRITTEN | {"data.predict": "data/new.txt", "split.folds": [0]})
    towns.snakemake_watching_imports()
    assert "view" in towns.kinds
    assert json.loads(Path("results/metrics.json").read_text())["span_f1"]["mean"] == 1
    assert next(iter(json.loads(Path("results/summary.json").read_text()))) == "span_f1"
    assert "Calibration of spans" in Path("results/report.html").read_text("utf-8")
    tagged = map(json.loads, Path("results/tagged/new.txt").read_text().splitlines())
    assert [len(record["spans"]) for record in tagged] == [1, 0]


def test_only_its_own_settings_and_files_change_the_views_key(towns):
    def key(values):
        jobs = Jobs(Folders())
        jobs.evaluate(configure(WRITTEN | values, Folders()))
        (view,) = [job.key for job in jobs.by_key.values() if job.kind == "view"]
        return view

    first, folder = key({}), {"encoder.name": "data/bert"}
    assert key({"crf.sigma": 3, "split.count": 4, "spans.balance": 1}) == first
    Path("data/bert").mkdir()
    keys = {
        first,
        key({"encoder.name": "a/b"}),
        key({"encoder.name": "a/b", "encoder.layers": [2]}),
    }
    for path in ("data/towns.txt", "data/bert/model.safetensors", "data/bert/model.safetensors"):
        Path(path).write_text("x" * len(keys))
        keys.add(key(folder))
    assert len(keys) == 6
    with pytest.raises(InputError, match="cannot be selected"):
        key({"encoder.name": {"select": ["a/b", "a/c"]}})
