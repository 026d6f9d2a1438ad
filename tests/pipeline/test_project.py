"""The files that make a project, and what DVC and the keys know of the code."""

import json
import os
import tomllib
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest
from pipeline.miniature import REPOSITORY, Project

from svmcrf.errors import InputError
from svmcrf.pipeline import current, project
from svmcrf.pipeline.checksums import checksum, is_intact
from svmcrf.pipeline.code import PACKAGE, source_files
from svmcrf.pipeline.keys import job_code
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.parameters import read_parameters, read_yaml
from svmcrf.pipeline.project import PROJECT_FILES, create_project, installed_from
from svmcrf.pipeline.store import KINDS, STAGES
from svmcrf.pipeline.studies import load_study, study_names

DVC_STAGES = read_yaml(REPOSITORY / "dvc.yaml")["stages"]
needs_data = pytest.mark.skipif("SVMCRF_DATA_MIRROR" not in os.environ, reason="needs real data")


def hashed(kind, dataset=None):
    return [path.relative_to(PACKAGE) for path in source_files(*job_code(kind, dataset))]


def test_the_last_stage_depends_on_every_parameter_and_all_the_code_and_data():
    last = DVC_STAGES[STAGES[-1]]
    assert last["params"] == [{"params.yaml": None}]
    assert {"src/svmcrf", "workflow", "data", "requirements.txt"} <= set(last["deps"])
    deps = {dep for stage in DVC_STAGES.values() for dep in stage["deps"]}
    assert [d for d in deps if not d.startswith("results/") and not (REPOSITORY / d).exists()] == []


READS_OR_WRITES_USERS_FILES = {"read", "frames", "report", "export", "tag"}


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - READS_OR_WRITES_USERS_FILES))
def test_ocr_models_do_not_depend_on_the_fronts(kind):
    unrelated = ["cli", "estimators", "io/readers", "evaluation/report.py"]
    if kind == "view":  # it reads a user's gazetteers
        unrelated = [each for each in unrelated if each != "io/readers"] + ["learners"]
    elif kind in ("method_choice", "chain_choice"):  # they read the schema of every setting
        unrelated.remove("io/readers")
    elif kind == "evaluate":  # it parses times, to compare the test data's rate with the training's
        unrelated = ["cli", "estimators", "learners", "evaluation/report.py"]
    elif KINDS[kind].stage != "crf":
        unrelated.append("learners")
    assert [path for path in hashed(kind, "ocr") if any(map(path.is_relative_to, unrelated))] == []


def test_the_store_is_cleaned_and_verified_with_no_data_set(here):
    here.environment.pop("SVMCRF_DATA_MIRROR", None)
    (here / "results/store/svm/0123").mkdir(parents=True)
    output = here.run("svmcrf", "store", "--clean", "--verify")
    assert "Removed 1 " in output and "Every file has its hash" in output
    assert not (here / "data/downloads").exists()


def test_the_wheel_carries_what_a_project_needs():
    settings = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    included = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert included == {name: f"svmcrf/pipeline/project_files/{name}" for name in included}
    assert all(any(map(Path(name).is_relative_to, included)) for name in PROJECT_FILES)


def test_a_new_project_installs_svmcrf_from_where_it_came(here):
    for name in ("environment.yml", ".github/workflows/pipeline.yml"):
        text = json.dumps(read_yaml(here / name))
        assert REPOSITORY.as_uri() in text and "-e ." not in text and "src/" not in text


def test_a_git_install_is_pinned_to_its_commit(tmp_path, monkeypatch):
    record = {"url": "https://example.com/s.git", "vcs_info": {"vcs": "git", "commit_id": "ab12"}}
    (tmp_path / "direct_url.json").write_text(json.dumps(record))
    monkeypatch.setattr(project, "distribution", lambda _: PathDistribution(tmp_path))
    monkeypatch.setattr(project, "shipped_files", lambda: tmp_path)
    assert installed_from() == "git+https://example.com/s.git@ab12"


def test_a_new_project_has_all_that_dvc_depends_on(here):
    deps = {
        dep for stage in read_yaml(here / "dvc.yaml")["stages"].values() for dep in stage["deps"]
    }
    assert all((here / dep).exists() for dep in deps if not dep.startswith("results/"))
    assert "\nnumpy==" in (here / "requirements.txt").read_text()


def test_a_new_project_keeps_recordings_out_of_git_but_not_their_dvc_files(tmp_path):
    recordings = ["data/a.csv", "data/raw/b.csv", "mine/c.csv", "labels [1].csv"]
    others = ["data/a.csv.dvc", "data/raw/b.csv.dvc", "mine/c.csv.dvc", "labels 1.csv"]
    for name in (*recordings, *others):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    create_project(tmp_path, "data: {path: mine/*, intervals: 'labels [1].csv'}")
    added = set(Project(tmp_path).run("git", "ls-files", "-o", "--exclude-standard").splitlines())
    assert added >= {*others, "data/README.md", "params.yaml"} and not added & {*recordings}


def test_a_project_is_never_written_over(here):
    (here / "params.yaml").write_text("mine")
    with pytest.raises(InputError, match="already holds"):
        create_project(here.folder)
    assert (here / "params.yaml").read_text() == "mine"


def test_only_whole_pulled_files_are_adopted_and_only_into_the_store(here):
    shown, places = Path("results/current"), ("svm/aa/a.npz", "svm/bb/b.npz", "../c.npz")
    shown.mkdir(parents=True)
    for name in "abc":
        (shown / name).write_text("four")
    index = {
        name: [place, checksum(shown / "a")] for name, place in zip("abc", places, strict=True)
    }
    (shown / "index.json").write_text(json.dumps(index))
    (shown / "b").write_text("five")
    current.adopt(shown, Path("results/store"))
    assert list(Path().rglob("*.npz")) == [Path("results/store/svm/aa/a.npz")]
    assert is_intact(Path("results/store/svm/aa"))


@needs_data
def test_every_shipped_study_can_be_planned(here):
    for name in study_names():
        assert load_study(name, read_parameters({}), Folders()).runs


@pytest.mark.skipif(
    not {"SVMCRF_DATA_MIRROR", "GITHUB_ACTIONS"} & {*os.environ}, reason="needs the real letters"
)
def test_a_new_project_gives_the_headline_accuracy_on_the_first_fold(here):
    assert "svm        10 of 10 to run" in here.snakemake("--dry-run")
    assert not list(here.folder.glob("results/store/[a-z]*/*")), "a dry run makes no job's folder"
    here.snakemake("--config", "split={folds: [0]}")
    assert here.metrics()["accuracy_per_char"]["mean"] == pytest.approx(0.8946, abs=0.001)
