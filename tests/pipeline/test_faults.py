"""Faults, with the real tools. Afterwards nothing may be stale, partial or lost.

SVMCRF_KILLS=30 adds a campaign of kills at random moments.
"""

import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import numpy as np
import pytest

KILLS = int(os.environ.get("SVMCRF_KILLS", "0"))
CRF_CHECKSUMS = "results/store/crf/*/sha256.json"


def results(project):
    """Everything that a run publishes, and every file that it keeps for the current keys."""
    folder = project / "results"
    paths = [*folder.glob("*.*"), *folder.glob("tagged/*"), *folder.glob("current/**/*.npz")]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def forget(project):
    shutil.rmtree(project / "results")


def started_jobs(project):
    return len(list(project.folder.glob("results/store/*/*/log.txt")))


def signalled(project, jobs, delay, number):
    """Start a run, and signal its processes `delay` seconds after `jobs` jobs have started."""
    with project.start("snakemake", "--cores", "2") as run:
        while started_jobs(project) < jobs and run.poll() is None:
            time.sleep(0.02)
        time.sleep(delay)
        with suppress(ProcessLookupError):
            os.killpg(run.pid, number)
        return run.communicate()[0], run.returncode


@pytest.mark.parametrize("seed", range(KILLS))
def test_kill_at_a_random_moment(project, seed):
    undisturbed, random = results(project), np.random.default_rng(seed)
    jobs = random.integers(started_jobs(project) + 1)
    forget(project)

    output, status = signalled(project, jobs, random.uniform(0, 0.6), signal.SIGKILL)
    assert status in (0, -signal.SIGKILL), output
    project.snakemake(succeeds=True)

    assert results(project) == undisturbed
    assert not list(project.folder.glob("results/store/**/*.partial"))


def test_ctrl_c_then_a_kill_then_the_rest(project):
    before, finished = results(project), len(list(project.folder.glob(CRF_CHECKSUMS)))
    project.set({"crf.sigma": 0.05})

    output, status = signalled(project, started_jobs(project) + 1, 0.1, signal.SIGINT)
    assert status != 0 and "Traceback" not in output

    logs = started_jobs(project)
    with project.start("snakemake", "--cores", "1") as run:
        while (
            len(list(project.folder.glob(CRF_CHECKSUMS))) == finished
            or started_jobs(project) == logs
        ):
            assert run.poll() is None
            time.sleep(0.02)
        os.killpg(run.pid, signal.SIGKILL)
    assert run.returncode == -signal.SIGKILL and results(project) == before

    project.snakemake()
    assert project.ran["crf"] in (1, 2) and not project.repeated
    assert project.accuracy() == project.true_accuracy()
    assert not list(project.folder.glob("results/store/**/*.partial"))


def test_a_whole_job_that_snakemake_runs_again_leaves_nothing_stale(project):
    """It does so when forced, and when it was stopped before it had seen the job end."""
    (project / "workflow/studies/mine.yaml").write_text("builds_on: params.yaml\nruns: [{}]")
    project.snakemake("mine")
    published = ["metrics.json", "tagged/one.csv", "studies/mine/table.csv"]
    before = [(project / "results" / name).read_bytes() for name in published]
    project.set({"crf.sigma": 0.05})

    project.snakemake("evaluate", "mine", "--forcerun", "svm_fold")

    assert project.accuracy() == project.true_accuracy()
    for name, old in zip(published, before, strict=True):
        assert (project / "results" / name).read_bytes() != old, name


def test_a_full_disk(project):
    """The last stage's store is a small file system, in a namespace of its own. It then grows."""
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("no mount namespaces")
    undisturbed = results(project)
    shutil.rmtree(project / "results/current")
    (project / "results/metrics.json").unlink()
    script = """
        mount -t tmpfs -o size=40k tmpfs results/store/evaluate
        if snakemake --cores 2 > full.txt 2>&1 || test -e results/metrics.json; then exit 1; fi
        mount -o remount,size=50m results/store/evaluate
        snakemake --cores 2
    """

    project.run(*private, "sh", "-ec", script)

    assert "Traceback" not in (project / "full.txt").read_text("utf-8")
    assert results(project) == undisturbed
