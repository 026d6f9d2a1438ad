"""Each folder of `released/` is what `svmcrf init` wrote in that release. It must run unchanged.

Release 0.2 records where svmcrf was installed from. Its project has the placeholder that `init`
writes when that is unknown.
"""

import shutil
from pathlib import Path

import pytest
from pipeline.miniature import DATA, PAPERS_METHOD, Project


@pytest.mark.parametrize(
    ("release", "told_to_upgrade", "stages_at_default_sigma"),
    [
        # Release 0.1 knew no rules of spans, so its chain has a key of its own.
        pytest.param("0.1", True, {"crf", "evaluate"}, id="0.1"),
        pytest.param("0.2", False, set(), id="0.2"),
    ],
)
def test_a_released_project_runs_todays_jobs_under_both_tools(
    release, told_to_upgrade, stages_at_default_sigma, finished, tmp_path
):
    project = Project(tmp_path / "old")
    shutil.copytree(Path(__file__).parent / "released" / release, project.folder)
    shutil.copytree(finished / "results/store", project / "results/store")
    shutil.copy(finished / DATA, project / DATA)
    if release == "0.1":
        project.set({"data.keep": list(PAPERS_METHOD)})
    project.set(PAPERS_METHOD | {"crf.sigma": 0.05})
    project.run("git", "init", "--quiet")

    assert ("To upgrade" in project.snakemake()) == told_to_upgrade
    assert project.ran.keys() == {"crf", "evaluate"} and not project.repeated
    assert project.accuracy() == project.true_accuracy() != finished.accuracy()
    assert (project / "results/current/evaluate/all/model.npz").is_file()
    assert "sigma: 0.05" in (project / "results/current/evaluate/resolved.yaml").read_text("utf-8")

    project.set({"crf.sigma": 1})
    project.run("dvc", "repro", "--single-item", "download", "crf", "evaluate")
    assert project.ran.keys() == stages_at_default_sigma and not project.repeated
    assert project.metrics() == finished.metrics()
