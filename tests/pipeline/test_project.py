"""The files that make a project, and what DVC and the keys know of the code."""

import json
import os
import tomllib
from pathlib import Path

import pytest
from pipeline.miniature import REPOSITORY

from svmcrf.errors import InputError
from svmcrf.pipeline import current
from svmcrf.pipeline.code import PACKAGE, source_files
from svmcrf.pipeline.main_run import read_parameters
from svmcrf.pipeline.parameters import SHIPPED, read_yaml
from svmcrf.pipeline.plan import job_code
from svmcrf.pipeline.project import PROJECT_FILES, create_project
from svmcrf.pipeline.store import KINDS, STAGES, Places, is_whole, stages_to
from svmcrf.pipeline.studies import load_study, study_names

DVC_STAGES = read_yaml(REPOSITORY / "dvc.yaml")["stages"]
needs_data = pytest.mark.skipif("SVMCRF_DATA_MIRROR" not in os.environ, reason="needs real data")


def hashed(kind, dataset=None):
    return [path.relative_to(PACKAGE) for path in source_files(*job_code(kind, dataset))]


@pytest.mark.parametrize("kind", KINDS)
def test_dvc_depends_on_all_the_code_that_a_key_hashes(kind):
    for stages in (stages_to(KINDS[kind][0]), ["evaluate"]):
        deps = [dep for stage in stages for dep in DVC_STAGES[stage]["deps"]]
        files = [Path("src/svmcrf") / path for path in hashed(kind)]
        assert [path for path in files if not any(map(path.is_relative_to, deps))] == []


def test_the_last_stage_depends_on_every_parameter_the_pins_and_the_data():
    last = DVC_STAGES[STAGES[-1]]
    assert set(last["params"]) == {key.partition(".")[0] for key in SHIPPED}
    assert {"data", "requirements.txt"} <= set(last["deps"])


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"read", "report", "export"}))
def test_ocr_models_do_not_depend_on_the_fronts(kind):
    unrelated = ["cli", "estimators", "data/readers", "evaluation/report.py"]
    if KINDS[kind][0] != "crf":
        unrelated.append("learners")
    assert [path for path in hashed(kind, "ocr") if any(map(path.is_relative_to, unrelated))] == []


def test_the_wheel_carries_what_a_project_needs():
    settings = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    included = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert included == {name: f"svmcrf/pipeline/project_files/{name}" for name in PROJECT_FILES}


def test_a_new_project_has_all_that_dvc_depends_on(here):
    deps = {
        dep for stage in read_yaml(here / "dvc.yaml")["stages"].values() for dep in stage["deps"]
    }
    assert all((here / dep).exists() for dep in deps if not dep.startswith("results/"))
    assert "\nnumpy==" in (here / "requirements.txt").read_text()


def test_a_project_is_never_written_over(here):
    (here / "params.yaml").write_text("mine")
    with pytest.raises(InputError, match="already holds"):
        create_project(here.folder)
    assert (here / "params.yaml").read_text() == "mine"


def test_only_whole_pulled_files_are_adopted_and_only_into_the_store(here):
    index = {"a": ["svm/aa/a.npz", 4], "b": ["svm/bb/b.npz", 5], "c": ["../c.npz", 4]}
    current.CURRENT.mkdir(parents=True)
    for name in index:
        (current.CURRENT / name).write_text("four")
    (current.CURRENT / "index.json").write_text(json.dumps(index))
    current.adopt(Path("results/store"))
    assert list(Path().rglob("*.npz")) == [Path("results/store/svm/aa/a.npz")]
    assert is_whole(Path("results/store/svm/aa"))


@needs_data
def test_every_shipped_study_can_be_planned(here):
    for name in study_names():
        assert load_study(name, read_parameters({}), Places.find()).runs


@needs_data
def test_the_first_stages_run_on_the_real_letters(here):
    here.snakemake("split")
    assert here.ran == {"download": 1, "split": 1}
    assert "svm        10 of 10 to run" in here.snakemake("--dry-run")
