"""Whole runs under Snakemake. Each must give the library's metrics, and repeat no job."""

import csv
import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import soundfile
import threadpoolctl
from pipeline.miniature import DATA, LABEL_COLUMN, LABELS, readings, write_readings

from svmcrf.io.readers.read import read
from svmcrf.model.model import Model
from svmcrf.pipeline.jobs.task import Splits
from svmcrf.pipeline.store import KINDS, STAGES
from svmcrf.selection.training import train
from svmcrf.storage import archive

SELECTION = {
    "svm.C": {"select": [0.001, 1]},
    "crf.sigma": {"select": [0.001, 1]},
    "discretize.width": {"select": [0.5, 1]},
}
WATCHED_ELSEWHERE = {"download", "frames", "view", "method_choice", "chain_choice"}


def test_a_run_leaves_metrics_files_and_records(finished):
    assert finished.accuracy() == finished.true_accuracy()
    for row in ("svm-quadratic+crf hoefel-56 ", "svm-quadratic ", "crf hoefel-134 "):
        assert f"\n{row}" in finished.output
    assert len(finished.output.splitlines()) < 50 and "Finished" not in finished.output
    summary = json.loads((finished / "results/summary.json").read_text())
    assert list(summary) == ["accuracy", "macro_f1", "segment_f1"]
    assert all(value == finished.metrics()[name]["mean"] for name, value in summary.items())
    report = (finished / "results/report.html").read_text("utf-8")
    assert "results/model.npz was not measured" in report and "What does it rely on?" in report
    assert (finished / "results/current/evaluate/fold-0/model.npz").is_file()
    assert "features.scale: true" in finished.output, "says what the unset keys resolved to"
    assert "Numeric columns: <i>x, @y, z;rm." in finished.output
    assert all(any((finished / f"results/current/{stage}").iterdir()) for stage in STAGES)
    for job in finished.finished_jobs():
        record = json.loads((job / "benchmark.json").read_text())
        assert record["cpu_seconds"] > 0 and record["peak_megabytes"] > 10
        assert "done" in (job / "log.txt").read_text()


def test_the_exported_model_is_the_one_fitted_on_all_the_data(finished):
    model = archive.load(finished / "results/model.npz", Model)
    data, _ = read([str(finished / DATA)], model.reading)
    assert model.reading.label == LABEL_COLUMN
    assert model.predict(data).strings() == train(data, model.settings).predict(data).strings()


def test_a_file_to_predict_is_tagged_as_the_command_does(finished):
    command = ["svmcrf", "tag", "results/current/evaluate/all/model.npz", "data/new/one.csv"]
    assert (finished / "results/tagged/one.csv").read_text("utf-8") == finished.run(*command)


def test_hostile_labels_stay_text(finished):
    assert not list(finished.folder.rglob("ran"))
    report = (finished / "results/report.html").read_text(encoding="utf-8")
    assert LABELS[0] not in report and "&lt;script&gt;alert(1)" in report
    for table in ("plots/confusion.csv", "predictions.csv", "current/evaluate/predictions.csv"):
        with (finished / f"results/{table}").open(encoding="utf-8") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert {LABELS[0], "'=1+2", LABELS[2]} <= cells and "=1+2" not in cells


def test_a_copy_installed_among_its_libraries_has_the_same_keys(project, tmp_path):
    site = tmp_path / "site-packages"
    project.use_a_copy_of_the_source(site)
    shutil.copy(threadpoolctl.__file__, site)

    assert str(site) in project.run(sys.executable, "-c", "import svmcrf; print(svmcrf.__file__)")
    project.snakemake()
    assert not project.ran


def test_bad_parameters_stop_the_run_before_any_job(project):
    project.set({"svm.kernal": "cubic"})
    output = project.snakemake(succeeds=False)
    assert "params.yaml: svm.kernal: unknown key. Did you mean svm.kernel?" in output
    assert "Traceback" not in output and not project.ran


def test_a_job_that_meets_bad_input_says_why(project):
    project.set({"split.train_size": 1000})
    output = project.snakemake(succeeds=False)
    assert "split.train_size: there are only 30" in output and "Traceback" not in output


def test_a_byte_changed_in_place_is_found_and_its_file_remade(project):
    index = json.loads((project / "results/current/index.json").read_text())
    shown = project / "results/current/crf/all/labeller.npz"
    stored, whole = project / "results/store" / index["crf/all/labeller.npz"][0], shown.read_bytes()
    metrics = project.metrics()
    assert "Every file has its hash" in project.run("svmcrf", "store", "--verify")
    for path in (shown, stored, project / "results/metrics.json"):
        before, text = path.stat(), path.read_bytes()
        path.write_bytes(text[:50] + bytes([text[50] ^ 1]) + text[51:])
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert project.run("svmcrf", "store", "--verify", succeeds=False).count("damaged: ") == 2
    project.snakemake()
    assert project.ran["crf"] == 1 and project.ran.keys() <= {"crf", "evaluate"}
    assert shown.read_bytes() == stored.read_bytes() == whole and project.metrics() == metrics


def test_two_runs_at_once_do_the_work_once(project):
    project.set({"crf.sigma": 0.05, "data.predict": "auto"})
    runs = [project.start("snakemake", "--cores", "1") for _ in range(2)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs
    assert sum("Waiting for another run" in output for output in outputs) == 1
    logs = (re.search(r"Complete log\(s\): (.*)", output)[1] for output in outputs)
    assert sorted(Path(log).read_text("utf-8").count("Rule: crf_fold") for log in logs) == [0, 3]
    assert project.accuracy() == project.true_accuracy()


def test_the_key_of_framing_covers_its_imports(here):
    for pitch in (1, 2):
        soundfile.write(f"data/{pitch}.wav", np.sin(pitch * np.arange(4000)) / 2, 4000)
        (here / f"data/{pitch}.txt").write_text("0\t0.5\tquiet\n0.5\t1\tcall\n")
    here.set({"data.path": "data/*.wav", "data.intervals": "data/*.txt"})
    here.snakemake_watching_imports("download")
    assert here.kinds == {"frames", "read"}


def test_selection_and_shards_with_the_imports_that_keys_cover(project):
    def fitted():
        files = (path for stage in STAGES[:-1] for path in current.glob(f"{stage}/fold-0*/*"))
        return {str(path.relative_to(current)): path.read_bytes() for path in files}

    rows, current = readings(seed=1), project / "results/current"
    write_readings(project / DATA, rows)
    project.set(SELECTION | {"svm.jobs": 2})
    project.snakemake_watching_imports()
    assert project.kinds == KINDS.keys() - WATCHED_ELSEWHERE
    assert project.accuracy() == project.true_accuracy()
    choice = json.loads((current / "crf/fold-0-validation/crf_choice.json").read_text())
    assert len(choice["trials"]) == 4
    assert choice["values"] == min(choice["trials"], key=lambda trial: trial[1])[0]
    unselected = {key: each["select"][0] for key, each in SELECTION.items()}
    assert project.accuracy() != project.true_accuracy(unselected), "the refit read the choices"

    project.set({"svm.jobs": 1})
    project.snakemake()
    assert not project.ran

    # Neither the test labels nor the shards make a difference to a fold's model.
    before, parts = fitted(), archive.load(current / "split/parts.npz", Splits).by_name
    tested = [row for row in rows if row[0] in parts["fold-0"].apply]
    shuffled = np.random.default_rng(0).permutation([row[1] for row in tested])
    for row, label in zip(tested, shuffled, strict=True):
        row[1] = label
    write_readings(project / DATA, rows)
    project.snakemake("crf")
    assert project.ran.keys() == set(STAGES[:-1]), "everything was fitted again"
    for name in ("svm/fold-0/first_stage", "discretize/fold-0/bins", "crf/fold-0/labeller"):
        assert f"{name}.npz" in before
    after = fitted()
    assert [name for name in before if before[name] != after[name]] == []


def test_a_study_shares_the_store_and_is_redrawn_without_jobs(project):
    study = """
        builds_on: params.yaml
        metrics: [accuracy_per_word]
        runs:
          - {features.set: none, published: {accuracy_per_word: FIGURE}}
          - matrix: {features.set: [hoefel-345, hoefel-56]}
        comparisons:
          - [{features: hoefel-56}, {features: hoefel-345}]
    """

    def table(figure):
        (project / "workflow/studies/mine.yaml").write_text(study.replace("FIGURE", figure))
        project.snakemake("mine")
        with (project / "results/studies/mine/table.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    rows = table("0.5")
    assert project.ran == {"features": 1, "crf": 1, "evaluate": 1}
    assert [row["method"] for row in rows] == ["svm-quadratic", *["svm-quadratic+crf"] * 2]
    for row in rows:
        assert float(row["mean"]) == project.true_accuracy({"features.set": row["features"]})
    assert [row["published"] for row in table("0.25")] == ["0.25", "", ""]
    assert not project.ran
    assert "## Time" in (project / "results/studies/mine/README.md").read_text(encoding="utf-8")
