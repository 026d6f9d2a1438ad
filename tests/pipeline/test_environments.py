"""The pipeline in other surroundings: micromamba, a hardlink cache, links, and a cluster's node."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from svmcrf.pipeline import specs
from svmcrf.pipeline.dvc import link_outside_files, warn_of_unwatched_globs
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.locking import usable_cores
from svmcrf.pipeline.manifests import explain
from svmcrf.pipeline.planner import Planner

AS_A_USER = ["unshare", "--map-user=1000", "--map-group=1000"]  # root may write read-only files


def test_a_conda_environment_with_no_conda_command(project, tmp_path):
    """Such are micromamba's and pixi's. `scripts/conda-check` builds a real one."""
    prefix, failing = tmp_path / "environment", tmp_path / "bin/conda"
    (prefix / "conda-meta").mkdir(parents=True)
    failing.parent.mkdir()
    failing.write_text("#!/bin/sh\nexit 127\n")
    failing.chmod(0o755)
    project.environment["PATH"] = f"{failing.parent}{os.pathsep}{project.environment['PATH']}"
    snakefile = project / "Snakefile"
    snakefile.write_text(f"import sys\nsys.prefix = {str(prefix)!r}\n{snakefile.read_text()}")
    (project / "results/metrics.json").unlink()

    project.snakemake("--forcerun", "evaluate_export")

    assert project.ran["evaluate"] and project.accuracy() == project.true_accuracy()


def test_dvcs_hardlink_cache_for_a_user_who_is_not_root(project):
    user = [] if os.geteuid() else AS_A_USER
    if user and (not shutil.which("unshare") or subprocess.run([*user, "true"]).returncode):
        pytest.skip("no user namespaces")
    project.run("dvc", "config", "cache.type", "hardlink")
    project.run("dvc", "checkout", "--relink")
    cached = {path: path.read_bytes() for path in project.folder.glob(".dvc/cache/files/*/*/*")}
    index = json.loads((project / "results/current/index.json").read_text())
    shutil.rmtree(project / "results/store" / Path(index["evaluate/all/model.npz"][0]).parent)
    project.run(*user, "test", "!", "-w", "results/model.npz")

    # The model's job is taken from `results/current`, so it is read-only in the store too.
    project.run(*user, "snakemake", "--cores", "2", "--forcerun", "evaluate_export")

    assert project.ran["evaluate"]
    assert cached and all(path.read_bytes() == content for path, content in cached.items())
    assert "up to date" in project.run(*user, "dvc", "status")


@pytest.mark.parametrize("link", ["data", "data/raw"])
def test_dvc_sees_files_change_behind_links(here, tmp_path, link):
    disk, files = tmp_path / "disks/other", ["data/raw/a.csv", "../b.csv", "c.csv", "data/d.csv"]
    (here / "data/raw").mkdir()
    disk.parent.mkdir()
    (here / link).rename(disk)
    (here / link).symlink_to(disk)
    for name in files:
        Path(name).write_text(name)

    link_outside_files(files)

    # DVC follows `data` itself, and links to files, but no link to a folder below `data`.
    seen = [Path(folder, name) for folder, _, names in os.walk("data") for name in names]
    assert sorted(path.read_text() for path in seen if path.name != "README.md") == sorted(files)


def test_under_dvc_a_glob_that_it_cannot_watch_draws_a_warning(here, monkeypatch, capsys):
    for name in ("data/a.csv", "../b.csv"):
        Path(name).touch()
    monkeypatch.setenv("DVC_ROOT", ".")
    warn_of_unwatched_globs(["data/*.csv", "../b.csv", "../*.csv"])
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("warning: DVC sees the files of ../*.csv change, but not a new one")


def test_a_name_that_looks_like_a_path_variable(project):
    for name in ("test<s>.csv", "<results>.csv"):
        shutil.copy(project / "data/new/one.csv", project / "data/new" / name)
    project.snakemake()
    tagged = {path.name: path.read_bytes() for path in (project / "results/tagged").iterdir()}
    assert tagged == dict.fromkeys(["one.csv", "test(s).csv", "(results).csv"], tagged["one.csv"])


def test_a_dry_run_leaves_the_published_files_times_alone(project):
    published = [*project.folder.glob("results/*.*"), *project.folder.glob("results/tagged/*")]
    for path in published:
        os.utime(path, (time.time() + 600,) * 2)  # as after a checkout on a skewed clock
    before = [path.stat().st_mtime_ns for path in published]
    (project / "results/manifests/evaluate.json").unlink()

    assert "publish_results" in project.snakemake("--dry-run")
    assert [path.stat().st_mtime_ns for path in published] == before
    project.snakemake()
    assert (project / "results/manifests/evaluate.json").is_file() and not project.ran


def test_a_spec_that_is_due_is_newer_than_outputs_which_keep_their_times(tmp_path):
    (output := tmp_path / "output").touch()
    before = output.stat().st_mtime_ns
    spec = specs.write_spec(tmp_path / "spec", None, due=True, outputs=[output, tmp_path / "none"])
    assert output.stat().st_mtime_ns == before < spec.stat().st_mtime_ns


def test_a_users_timer_is_not_cancelled_with_snakemakes():
    script = """if True:
        import threading
        from svmcrf.pipeline.planner import _drop_timers_at_exit
        theirs = lambda: print("Snakemake's")
        theirs.__module__ = "snakemake.scheduling.job_scheduler"
        _drop_timers_at_exit()
        threading.Timer(20, theirs).start()
        threading.Timer(0.5, lambda: print("mine")).start()
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "mine\n"


@pytest.mark.skipif(len(usable_cores()) < 2, reason="needs two cores")
def test_a_node_gives_a_job_the_threads_that_were_planned(project):
    """Like a node, a run that asks for one file of the store makes no plan."""
    project.set({"crf.sigma": 0.05})
    planned = project.snakemake("--dry-run", "crf")
    assert "crf_fold" in planned
    store = project / "results/store"
    jobs = (json.loads(path.read_text()) for path in store.glob(".specs/jobs/*.json"))
    key = next(
        j["key"] for j in jobs if j["kind"] == "crf" and not (store / "crf" / j["key"]).exists()
    )

    project.snakemake(f"results/store/crf/{key}/labeller.npz")

    assert json.loads((store / "crf" / key / "benchmark.json").read_text())["threads"] == 2


def test_under_dvc_only_the_first_stage_describes_the_data(here, monkeypatch, capsys):
    monkeypatch.setenv("DVC_ROOT", ".")
    for stage in ("download", "split"):
        planner = Planner({}, Folders())
        planner.tagging()  # Snakemake may ask for this first
        planner.stage(stage)
        told = capsys.readouterr().err
        assert ("chosen to suit the data" in told) == (stage == "download") and "protocol" in told


def test_a_stage_names_the_users_change_first_and_few_others(tmp_path):
    (tmp_path / "manifests").mkdir()
    before = {"key": "a", "depends_on": {"numba": "0.68", "numpy": "1", "scipy": "1", "code": "a"}}
    (tmp_path / "manifests/svm.json").write_text(json.dumps(before))
    now = {"key": "b", "depends_on": {"svm.C": 3, "numpy": "2", "scipy": "2", "code": "b"}}
    jobs = [SimpleNamespace(stage="svm")]
    assert explain(tmp_path, {"svm": now}, ["svm"], jobs, jobs).endswith(
        "svm.C auto -> 3, numba 0.68 -> absent, numpy 1 -> 2, and 2 more changes"
    )
