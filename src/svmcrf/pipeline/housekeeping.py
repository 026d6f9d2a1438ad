"""Measures, verifies and cleans the store, for `svmcrf store`."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from svmcrf.errors import InputError, require
from svmcrf.pipeline import current
from svmcrf.pipeline.checksums import CHECKSUMS, has_checksum, read_checksums, read_record
from svmcrf.pipeline.keys import Jobs
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.locking import lock_store
from svmcrf.pipeline.main_run import MainRun
from svmcrf.pipeline.parameters import PARAMETERS, read_parameters
from svmcrf.pipeline.store import SPECS, STAGES
from svmcrf.pipeline.studies import load_study, study_names


def project_folders() -> Folders:
    """Return the folders of the project in the working directory, with downloads turned off."""
    folders = Folders(downloads=None)
    require(
        PARAMETERS.is_file() or folders.store.is_dir(),
        f"there is no {PARAMETERS} here; go to the project's folder",
    )
    return folders


def sizes(folders: Folders) -> str:
    """Return a table of the number and size of the stored jobs, by stage."""
    jobs = {stage: _job_folders(folders, stage) for stage in STAGES}
    rows = [(stage, len(each), _megabytes(each)) for stage, each in jobs.items()]
    rows.append(("total", sum(row[1] for row in rows), sum(row[2] for row in rows)))
    lines = [f"{name:<11}{count:>6,}{size:>11,.1f}" for name, count, size in rows]
    return "\n".join([f"{'stage':<11}{'jobs':>6}{'MB':>11}", *lines])


def damaged_files(folders: Folders) -> Iterator[Path]:
    """Yield each file of the store or `results/current` that is missing or has changed."""
    lock_store(folders.store, wait=True)
    for folder in _job_folders(folders, *STAGES):
        hashes = read_checksums(folder)
        if not hashes and (folder / CHECKSUMS).exists():
            yield folder / CHECKSUMS
        yield from (folder / n for n in hashes if not has_checksum(folder / n, hashes[n]))
    shown = folders.results / "current"
    yield from (shown / name for name in current.damaged(shown, current.read_all(shown)))


def clean(folders: Folders) -> str:
    """Remove the jobs that neither `params.yaml`, nor a study, nor `results/current` uses."""
    require(lock_store(folders.store, wait=True), "a run is using the store; clean it afterwards")
    used, jobs = _used(folders), _job_folders(folders, *STAGES)
    unused = [each for each in jobs if each.relative_to(folders.store).as_posix() not in used]
    size = _megabytes(unused)
    for folder in unused:
        (folder / CHECKSUMS).unlink(missing_ok=True)  # first, in case this is stopped
        shutil.rmtree(folder)
    for name in ("jobs", "turns", "tagged"):
        shutil.rmtree(folders.store / SPECS / name, ignore_errors=True)
    for leftover in folders.store.glob("*/*/.*.partial"):
        leftover.unlink()
    noun = "job" if len(unused) == 1 else "jobs"
    return f"Removed {len(unused):,} {noun} ({size:,.1f} MB) that no configuration uses."


def _used(folders: Folders) -> set[str]:
    """Return the folders of the jobs that are in use.

    A target that cannot be planned, as when its data is absent, keeps the jobs of its last run.
    """
    jobs, used = Jobs(folders), set[str]()
    parameters = read_parameters({}) if PARAMETERS.is_file() else {}

    def plan(name: str) -> None:
        if name == STAGES[-1]:
            require(PARAMETERS.is_file(), f"there is no {PARAMETERS} to plan from")
            MainRun(parameters, jobs, folders, str(PARAMETERS)).tagging  # noqa: B018
        else:
            for run in load_study(name, parameters, folders).runs:
                jobs.evaluate(run.configuration)

    for name in (STAGES[-1], *study_names()):
        try:
            plan(name)
        except InputError:
            used |= {*read_record(folders.store / SPECS / "used" / f"{name}.json")}
    shown = current.read_all(folders.results / "current").values()
    used |= {path.rpartition("/")[0] for path, _ in shown}
    return used | {job.folder for job in jobs.by_key.values()}


def _job_folders(folders: Folders, *stages: str) -> list[Path]:
    return [path for each in stages for path in (folders.store / each).glob("*") if path.is_dir()]


def _megabytes(folders: list[Path]) -> float:
    return sum(path.stat().st_size for folder in folders for path in folder.iterdir()) / 1e6
