"""Whole runs under DVC. Each must give the library's metrics, and repeat no job."""

import itertools
import json
import re
import shutil

import pandas as pd
from pipeline.miniature import DATA, REPOSITORY, Project, readings, write_readings

from svmcrf.pipeline.parameters import read_yaml
from svmcrf.pipeline.store import STAGES


def stages_run(output):
    return re.findall(r"Running stage '(\w+)'", output)


def stored(project):
    return {job.name for job in project.folder.glob("results/store/[a-z]*/*/")}


def clone(project, folder):
    project.run("git", "clone", "--quiet", ".", str(folder))
    return Project(folder)


def github_step(project, name, succeeds=True):
    """Run a step of the project's GitHub workflow, with the shell that GitHub would use."""
    steps = read_yaml(project / ".github/workflows/pipeline.yml")["jobs"]["reproduce"]["steps"]
    (script,) = (step["run"] for step in steps if step.get("name") == name)
    project.environment["RUNNER_TEMP"] = str(project.folder.parent)
    return project.run("bash", "-eo", "pipefail", "-c", script, succeeds=succeeds)


def test_the_graph_is_the_eight_stages_in_a_row(finished):
    edges = set(re.findall(r'"(\w+)" -> "(\w+)"', finished.run("dvc", "dag", "--dot")))
    assert edges == set(itertools.pairwise(STAGES))


def test_a_comment_changes_nothing(project):
    with (project / "params.yaml").open("a") as file:
        file.write("# a comment\n")
    assert stages_run(project.run("dvc", "repro")) == []
    project.snakemake()
    assert not project.ran
    assert "up to date" in project.run("dvc", "status")


def test_diffs_then_an_old_commit_then_experiments(finished, tmp_path):
    project = finished.copy(tmp_path / "my project")  # DVC's --temp fails on a path with accents
    first = project.accuracy()
    project.set({"features.set": "hoefel-345"})
    assert stages_run(project.run("dvc", "repro")) == ["download", "features", "crf", "evaluate"]
    assert project.ran.keys() == {"features", "crf", "evaluate"} and not project.repeated
    second = project.accuracy()
    assert second == project.true_accuracy() != first
    project.snakemake()
    assert not project.ran

    assert re.search(r"features.set +hoefel-56 +hoefel-345", project.run("dvc", "params", "diff"))
    changes = json.loads(project.run("dvc", "metrics", "diff", "--json"))["results/summary.json"]
    accuracies = [each.metrics()["accuracy"]["mean"] for each in (finished, project)]
    assert [changes["accuracy"][side] for side in ("old", "new")] == accuracies
    project.run("dvc", "plots", "diff")
    assert "Confusion matrix" in (project / "dvc_plots/index.html").read_text()

    project.commit()
    project.run("git", "checkout", "--quiet", "HEAD~")
    project.run("dvc", "checkout")
    assert project.accuracy() == first

    project.run("dvc", "exp", "run", "--temp", "--name", "tight", "-S", "crf.sigma=1e-5")
    assert project.ran.keys() == {"crf", "evaluate"} and not project.repeated
    assert project.accuracy() == first, "the workspace is untouched"
    shown = json.loads(project.run("dvc", "metrics", "diff", "--json", "HEAD", "tight"))
    temporary = shown["results/summary.json"]["macro_f1"]["new"]

    project.run("dvc", "exp", "run", "-S", "crf.sigma=1e-5")
    assert not project.ran
    assert temporary == project.metrics()["macro_f1"]["mean"]
    assert project.accuracy() == project.true_accuracy() not in (first, second)


def test_a_clone_pulls_tries_a_kernel_and_goes_back(project, tmp_path):
    project.run("dvc", "add", "data/new")
    project.commit()
    assert "needs a DVC remote" in github_step(project, "Pull the data", succeeds=False)
    project.run("dvc", "remote", "add", "--default", "shelf", str(tmp_path / "remote"))
    project.commit()
    project.run("dvc", "push")
    other = clone(project, tmp_path / "clone")
    github_step(other, "Pull the data")
    assert (other / "data/new/one.csv").read_bytes() == (project / "data/new/one.csv").read_bytes()
    shutil.copy(project / DATA, other / DATA)
    other.run("dvc", "pull")
    other.set({"svm.kernel": "linear"})
    assert "svm.kernel quadratic -> linear" in other.run("dvc", "repro")
    assert other.ran.keys() == set(STAGES[2:]) and not other.repeated
    assert other.ran["crf"] == 3, "the method on the fold and on all data, and the SVM alone"
    assert other.accuracy() == other.true_accuracy() != project.accuracy()

    other.set({"svm.kernel": "quadratic"})
    other.snakemake()
    assert not other.ran and other.metrics() == project.metrics()

    (other / DATA).unlink()
    other.run("svmcrf", "store", "--clean")
    assert stored(other) == stored(project), "only the linear kernel's jobs are gone"


def test_a_clone_with_no_remote_reproduces(finished, tmp_path):
    other = clone(finished, tmp_path / "clone")
    assert [path.name for path in (other / "data").iterdir()] == ["README.md"]
    github_step(other, "Pull the data")
    assert "needs a DVC remote" in github_step(other, "Reproduce", succeeds=False)
    other.run("git", "checkout", ".")

    shutil.copytree(finished / "data", other / "data", dirs_exist_ok=True)
    assert stages_run(github_step(other, "Reproduce")) == ["evaluate"]
    assert other.ran.keys() == set(STAGES) and other.metrics() == finished.metrics()
    assert other.run("git", "status", "--short") == ""


def test_an_edited_data_file_reruns_even_from_outside_the_project(project, tmp_path):
    outside = tmp_path / "elsewhere/readings.csv"
    write_readings(project / DATA, readings(seed=1))
    assert json.loads(project.run("dvc", "status", "--json")).keys() == {"download", "evaluate"}

    write_readings(outside, readings())
    project.set({"data.path": str(outside)})
    project.run("dvc", "repro", "download")
    before = (project / "results/manifests/download.json").read_text()
    assert "up to date" in project.run("dvc", "status", "download")
    write_readings(outside, readings(seed=2))
    assert "the data's hash" in project.run("dvc", "repro", "download")
    assert project.ran == {"download": 1} and not project.repeated
    assert (project / "results/manifests/download.json").read_text() != before, "split is next"


def test_edited_code_reruns_only_the_stages_that_import_it(project):
    shutil.copytree(REPOSITORY / "src/svmcrf", project / "src/svmcrf")
    shutil.copytree(REPOSITORY / "workflow", project / "workflow", dirs_exist_ok=True)
    shutil.copy(REPOSITORY / "dvc.yaml", project / "dvc.yaml")
    project.environment["PYTHONPATH"] = str(project / "src")
    project.run("dvc", "commit", "--force")

    for module in ("cli/console.py", "estimators/__init__.py", "learners/lexicon.py"):
        with (project / "src/svmcrf" / module).open("a") as file:
            file.write("# an edit\n")
    output = project.run("dvc", "repro")
    assert stages_run(output) == ["crf", "evaluate"] and "its code changed" in output
    assert project.ran.keys() == {"crf", "evaluate"} and not project.repeated
    assert project.accuracy() == project.true_accuracy()


def test_as_a_stage_of_another_project_with_labels_as_intervals(tmp_path):
    outer, inner = Project(tmp_path / "outer"), Project(tmp_path / "outer/labelling")
    outer.folder.mkdir()
    outer.run("git", "init", "--quiet")
    outer.run("dvc", "init", "--quiet")
    inner.folder.mkdir()
    shutil.copy(REPOSITORY / "Snakefile", inner.folder)
    (outer / "dvc.yaml").write_text("""
        stages:
          label:
            wdir: labelling
            cmd: snakemake --cores 2
            deps: [a.csv, b.csv, intervals.csv, params.yaml]
            outs: [results/predictions.csv: {persist: true}]
    """)
    (inner / "params.yaml").write_text("""
        data: {path: [a.csv, b.csv], intervals: intervals.csv}
        split: {folds: [0]}
        features: {set: none}
    """)
    signal = "x\n" + "".join(f"{item // 10 * 5 + item % 3 / 4}\n" for item in range(20))
    intervals = "".join(f"{name},0,10,low\n{name},10,20,high\n" for name in "ab")
    for name in "ab":
        (inner / f"{name}.csv").write_text(signal)
    (inner / "intervals.csv").write_text(f"sequence,start,end,label\n{intervals}")

    outer.run("dvc", "repro")

    predicted = pd.read_csv(inner / "results/predictions.csv")["predicted"]
    assert predicted.tolist() == ["low"] * 10 + ["high"] * 10
    assert inner.finished_jobs() and not (outer / "results").exists()
    assert "up to date" in outer.run("dvc", "status")
