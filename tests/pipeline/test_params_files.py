"""The parameter files: the repository's, the two that `svmcrf init` writes, and `resolved.yaml`."""

import csv
import shutil
from pathlib import Path

import pytest
from pipeline.miniature import DATA, LABEL_COLUMN, REPOSITORY, Project, readings, write_readings

from svmcrf.cli import main
from svmcrf.config.params_file import resolved_params, short_params
from svmcrf.config.schema import KEYS
from svmcrf.pipeline.configuration import configure
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.parameters import read_parameters, read_yaml
from svmcrf.settings.sections import Settings

PAPERS_FILE = REPOSITORY / "params.yaml"


@pytest.fixture
def beside_data(tmp_path, monkeypatch):
    """An empty working directory, but for two tables in the folder of a project to be."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DVC_ROOT", raising=False)
    for name in "ab":
        write_readings(Path(f"mine/data/{name}.csv"), readings(sequences=4))
    return Project(tmp_path / "mine")


def configured():
    return configure(read_parameters({}), Folders())


def explicit_values(path):
    values = read_parameters({"params_file": path})
    return {key: value for key, value in values.items() if value != "auto"}


def test_the_repositorys_file_states_the_experiment_that_a_bare_project_runs(here):
    bare = configured()
    assert read_parameters({}) == dict.fromkeys(KEYS, "auto")
    shutil.copy(PAPERS_FILE, "params.yaml")
    assert configured() == bare and not configured().unread
    stated = {"svm.kernel": "quadratic", "svm.C": 250, "features.set": "hoefel-56", "crf.sigma": 1}
    assert stated.items() <= explicit_values(PAPERS_FILE).items()


@pytest.mark.parametrize(
    ("data", "path"),
    [
        (["mine/data/a.csv"], "data/a.csv"),
        (["mine/data/*.csv"], "data/*.csv"),
        (["{here}/mine/data/a.csv", "mine/data/b.csv"], ["data/a.csv", "data/b.csv"]),
        (["outside.csv"], "../outside.csv"),
        (["{here}/outside.csv"], "{here}/outside.csv"),
    ],
)
def test_init_writes_only_the_data_and_its_flags(beside_data, monkeypatch, data, path):
    shutil.copy("mine/data/a.csv", "outside.csv")
    data = [each.format(here=Path.cwd()) for each in data]
    path = path.format(here=Path.cwd()) if isinstance(path, str) else path
    assert main(["init", "mine", *data, "--label", LABEL_COLUMN, "--ignore", "@y"]) == 0
    monkeypatch.chdir("mine")
    expected = {"data.path": path, "data.label": LABEL_COLUMN, "data.ignore": ["@y"]}
    assert explicit_values("params.yaml") == expected
    assert len(Path("params.yaml").read_text("utf-8").splitlines()) < 50
    assert "Numeric columns: <i>x, z;rm." in " ".join(configured().survey.summary)


def test_init_finds_intervals_from_the_project_and_lists_the_keys_for_text(beside_data):
    Path("a.csv").write_text("x\n1\n2\n3\n4\n")
    Path("labels.csv").write_text("sequence,start,end,label\na,0,2,low\na,2,4,high\n")
    assert main(["init", "signals", "a.csv", "--intervals", "labels.csv"]) == 0
    assert explicit_values("signals/params.yaml")["data.intervals"] == "../labels.csv"
    Path("a.conll").write_text("the DT\ncat NN\n\nthe DT\nmat NN\n")
    assert main(["init", "text", "a.conll"]) == 0
    text, signals = (read_yaml(Path(name, "params.yaml")) for name in ("text", "signals"))
    assert "template" in text["features"] and "template" not in signals["features"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "no file matches 'absent.csv'"),
        (["mine/data/a.csv", "--label", "phase"], "'phase'"),
        (["--label", "phase"], "name the files after the folder"),
    ],
)
def test_init_makes_no_project_after_a_mistake(beside_data, capsys, arguments, message):
    assert main(["init", "new", *arguments]) == 1
    assert message in capsys.readouterr().err and not Path("new").exists()


@pytest.mark.parametrize("text", ["", "no", "1", "1e3", "a: b", "# c", "[é]", "*.csv", "~", '"\\'])
def test_any_text_is_read_back_as_it_was_written(tmp_path, text):
    values = {"data.label": text, "data.ignore": [text, text]}
    (tmp_path / "p.yaml").write_text(short_params(values, is_text=False), "utf-8")
    assert explicit_values(tmp_path / "p.yaml") == values


@pytest.mark.parametrize("file", ["paper", "bare", "short"])
def test_dvc_sets_a_parameter_in_each_file(beside_data, monkeypatch, file):
    """Queuing an experiment sets its values and runs no job. test_dvc.py runs some to their end."""
    data = ["mine/data/a.csv", "--label", LABEL_COLUMN] if file == "short" else []
    assert main(["init", "mine", *data]) == 0
    monkeypatch.chdir("mine")
    if file == "paper":
        shutil.copy(PAPERS_FILE, "params.yaml")
    stages, sections = read_yaml(Path("dvc.yaml"))["stages"], read_yaml(Path("params.yaml"))
    listed = [name for stage in stages.values() for name in stage.get("params", [])]
    assert {name for name in listed if isinstance(name, str)} <= sections.keys()
    beside_data.commit()

    changes = ["-S", "svm.kernel=cubic", "-S", "crf.sigma=2", "-S", "split.folds=[1]"]
    beside_data.run("dvc", "exp", "run", "--queue", "--name", "changed", *changes)

    table = csv.DictReader(beside_data.run("dvc", "exp", "show", "--csv").splitlines())
    (row,) = (row for row in table if row["Experiment"] == "changed")
    assert (row["svm.kernel"], row["crf.sigma"], row["split.folds"]) == ("cubic", "2", "[1]")


def test_the_resolved_file_fits_the_selected_model_again(project):
    project.set({"crf.sigma": {"select": [0.001, 2]}, "data.predict": "auto"})
    project.snakemake()
    resolved = explicit_values(project / "results/resolved.yaml")
    assert (resolved["crf.sigma"], resolved["data.path"]) == (2, DATA)
    project.check_resolved_file()
    assert project.ran.keys() <= {"crf", "evaluate"}, "the first stage was still cached"


@pytest.mark.parametrize(
    "values",
    [
        {"split.folds": [3]},
        {"features.set": "none"},
        {"data.name": "ewt", "features.template": "template.txt"},
    ],
)
def test_the_resolved_file_of_a_public_data_set_has_the_same_configuration(here, values):
    Path("template.txt").write_text("U0:%x[0,0]\n")
    first = configure(values, Folders())
    settings = Settings().updated(first.values)
    text = resolved_params(settings, first.project_values, first.template_paths)
    Path("params.yaml").write_text(text, "utf-8")
    assert configured() == first and not configured().unread
