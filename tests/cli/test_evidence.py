"""`evaluate --report`, `compare` and `tag --segments`."""

import csv
import io
import json
import re

import pytest

from svmcrf.cli import main


@pytest.fixture(scope="module")
def blind_model(files, tmp_path_factory):
    """It is not shown the column that tells the label."""
    path = tmp_path_factory.mktemp("evidence") / "blind.model"
    columns = ["--label", "phase", "--sequence", "take", "--ignore", "time", "--ignore", "x"]
    assert main(["train", str(files.table), "-o", str(path), "-q", *columns]) == 0
    return path


def test_compare_gives_b_minus_a_of_what_evaluate_measures(svmcrf, files, blind_model, monkeypatch):
    models = blind_model, files.table_model
    a, b = (json.loads(svmcrf("evaluate", m, files.table_test, "--json").out) for m in models)
    done = svmcrf("compare", *models, files.table_test, "--json", "--metric", "macro_f1")
    found = json.loads(done.out)
    assert (found["metric"], found["a"], found["b"]) == ("macro_f1", a["macro_f1"], b["macro_f1"])
    assert 0 < found["low"] < found["difference"] == found["b"] - found["a"] < found["high"]

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(files.table_test.read_bytes())))
    assert "B is better than A" in svmcrf("compare", *models, "-").out


def test_compare_goes_by_spans_where_there_are_any(svmcrf, files):
    done = svmcrf("compare", files.text_model, files.text_model, files.text_test)
    assert "cannot tell B from A: span F1 differs by +0.0000 (B minus A;" in done.out


@pytest.mark.parametrize(("metric", "cause"), [("f1", "use one of"), ("span_f1", "needs labels")])
def test_compare_refuses_a_metric_that_does_not_apply(svmcrf, files, metric, cause):
    done = svmcrf("compare", *[files.table_model] * 2, files.table_test, "--metric", metric)
    assert done.status == 1 and cause in done.err


def test_a_stray_label_is_named_on_the_terminal_and_in_the_report(svmcrf, files, tmp_path):
    (tmp_path / "slip.txt").write_text(files.text_test.read_text().replace(". O", ". 0", 1))
    done = svmcrf("evaluate", files.text_model, "slip.txt", "--json", "--report", "report.html")
    metrics, report = json.loads(done.out), (tmp_path / "report.html").read_text("utf-8")
    assert metrics["span_f1"] == 1
    assert [(row["label"], row["support"]) for row in metrics["per_type"]] == [("NP", 5), ("VP", 5)]
    assert metrics["worst_sequences"][0]["accuracy"] == 0.75
    for text in done.err, report:
        assert "except for" in text and "training never saw" in text


def test_the_report_never_replaces_an_input(svmcrf, files):
    before = files.table_test.read_bytes()
    done = svmcrf("evaluate", files.table_model, files.table_test, "--report", files.table_test)
    assert done.status == 1 and "is one of the inputs" in done.err
    assert files.table_test.read_bytes() == before


def test_segments_are_rows_of_runs_or_spans(svmcrf, files):
    def rows(model, data):
        header, *rest = csv.reader(svmcrf("tag", model, data, "--segments").out.splitlines())
        assert header == ["sequence", "start", "end", "label", "confidence"]
        assert all(0.3 < float(row[-1]) <= 1 for row in rest)
        return [" ".join(row[:-1]) for row in rest]

    runs = rows(files.table_model, files.table_test)
    assert runs[:4] == ["0 0 4 NA", "0 4 8 007", "0 8 12 '=A1", "1 0 4 007"]
    assert rows(files.text_model, files.text_test)[:3] == ["0 0 2 NP", "0 2 3 VP", "1 0 2 NP"]


@pytest.mark.parametrize(("flags", "ends"), [([], "10,20"), (["--time", "timestamp"], "5.0,10.0")])
def test_segments_are_in_time_only_on_request_and_read_back(svmcrf, tmp_path, flags, ends):
    rows = "".join(
        f"{item / 2},{item // 10 + item % 3 / 9},{'uv'[item // 10]}\n" for item in range(20)
    )
    (tmp_path / "take.csv").write_text(f"timestamp,x,label\n{rows}")
    svmcrf("train", "take.csv", "-o", "m", "--set", "features.set=chain", *flags)
    found = svmcrf("tag", "m", "take.csv", "--segments").out
    assert found.splitlines()[2].startswith(f"take,{ends},v,")
    (tmp_path / "found.csv").write_text(found)
    (tmp_path / "take.csv").write_text(re.sub(r",\w+\n", "\n", f"timestamp,x,label\n{rows}"))
    metrics = json.loads(
        svmcrf("evaluate", "m", "take.csv", "--intervals", "found.csv", "--json").out
    )
    assert (metrics["accuracy"], metrics["unlabelled_items"]) == (1, 0)


@pytest.mark.parametrize(
    ("flags", "step"), [([], 1), (["--rate", "4"], 0.25), (["--time", "time"], 1)]
)
def test_the_summary_totals_each_label_of_each_recording(svmcrf, files, tmp_path, flags, step):
    header, *rows = files.table_test.read_text().splitlines()
    kept = [*rows[:6], *(row.replace("0,", "b,", 1) for row in (*rows[:8], *rows[:2]))]
    timed = [
        re.sub(r",\d+,", f",{at if at < 6 else at - 6},", row, count=1)
        for at, row in enumerate(kept)
    ]
    (tmp_path / "new.csv").write_text("\n".join([header, *timed]))
    done = svmcrf("tag", files.table_model, "new.csv", "--summary", *flags)
    columns, *found = csv.reader(done.out.splitlines())
    assert ",".join(columns) == "sequence,label,duration,share,segments,mean_duration,first_start"
    values = {(row[0], row[1]): [cell and float(cell) for cell in row[2:]] for row in found}
    assert len(values) == 6 and values["0", "'=A1"] == [0, 0, 0, "", ""]
    assert values["0", "007"] == pytest.approx([2 * step, 1 / 3, 1, 2 * step, 4 * step], abs=1e-6)
    assert values["b", "NA"] == pytest.approx([6 * step, 0.6, 2, 3 * step, 0])


def test_a_pause_in_a_recording_counts_for_no_label(svmcrf, files, tmp_path):
    header, *rows = files.table_test.read_text().splitlines()[:9]
    times = [0, 1, 500, 501, 503, 504, 505, 506]
    timed = [re.sub(r",\d+,", f",{t},", row, count=1) for t, row in zip(times, rows, strict=True)]
    (tmp_path / "new.csv").write_text("\n".join([header, *timed]))
    out = svmcrf("tag", files.table_model, "new.csv", "--summary", "--time", "time").out
    assert {"0,NA,5.0,0.555556,1,5.0,0.0", "0,007,4.0,0.444444,1,4.0,503.0"} < {*out.splitlines()}


def test_a_summary_of_spans_has_their_types(svmcrf, files):
    rows = svmcrf("tag", files.text_model, files.text_test, "--summary").out.splitlines()
    assert rows[1:3] == ["0,NP,2,0.5,1,2.0,0", "0,VP,1,0.25,1,1.0,2"]
    assert "leave --segments out" in svmcrf("tag", "m", "d", "--summary", "--segments").err


def test_evaluate_leads_with_the_headline_and_accepts_spans_as_tag_rates_them(svmcrf, files):
    lines = svmcrf("evaluate", files.text_model, files.text_test).out.splitlines()
    assert lines[2].startswith("span F1 1.0000 (95% interval") and lines[4].startswith("type")
    assert "spans that were missed" in lines[-1]
    spans = csv.DictReader(
        io.StringIO(svmcrf("tag", files.text_model, files.text_test, "--segments").out)
    )
    confidence = [float(span["confidence"]) for span in spans]
    record = json.loads(svmcrf("evaluate", files.text_model, files.text_test, "--json").out)
    assert record["span_calibration_error"] == pytest.approx(1 - sum(confidence) / 10, abs=1e-5)
    for row in record["thresholds"]:
        assert row["accepted"] == sum(each >= row["confidence"] for each in confidence) / 10


def test_a_signals_tolerance_is_in_seconds_and_its_report_ranks_the_inputs(svmcrf, files, tmp_path):
    command = "evaluate", files.table_model, files.table_test, "--tolerance", "0.5"
    assert "counts items" in svmcrf(*command).err
    out = svmcrf(*command, "--rate", "4", "--report", "r.html").out
    assert "boundary F1 (within 0.5 seconds)" in out and "items reviewed" in out
    report = (tmp_path / "r.html").read_text("utf-8")
    assert re.search(r'title="(\w+)"', report.partition("What does it rely on?")[2])[1] == "x"
    assert f"The model file {files.table_model}." in report
