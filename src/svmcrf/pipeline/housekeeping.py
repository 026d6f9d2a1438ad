"""The size of the store, and clearing what nothing uses."""

import shutil
from pathlib import Path

from svmcrf.errors import require
from svmcrf.pipeline.locking import lock_store
from svmcrf.pipeline.main_run import PARAMETERS, MainRun, read_parameters
from svmcrf.pipeline.plan import Plan
from svmcrf.pipeline.store import STAGES, Places
from svmcrf.pipeline.studies import load_study, study_names


def store_report(clean: bool) -> str:
    """Jobs and size by stage, for the project in the working directory.

    With `clean`, whatever neither `params.yaml` nor any study uses is removed first.
    """
    require(PARAMETERS.is_file(), f"there is no {PARAMETERS} here; go to the project's folder")
    places = Places.find()
    heading = [_clean(places)] if clean else []
    folders = {stage: _job_folders(places, stage) for stage in STAGES}
    sizes = {stage: _megabytes(each) for stage, each in folders.items()}
    rows = [(stage, len(folders[stage]), sizes[stage]) for stage in STAGES]
    rows.append(("total", sum(map(len, folders.values())), sum(sizes.values())))
    lines = [f"{name:<11}{jobs:>6,}{size:>11,.1f}" for name, jobs, size in rows]
    return "\n".join([*heading, f"{'stage':<11}{'jobs':>6}{'MB':>11}", *lines])


def _clean(places: Places) -> str:
    with lock_store(places.store, wait=True):
        plan, parameters = Plan(places.downloads), read_parameters({})
        MainRun(parameters, plan, places)
        for name in study_names():
            for run in load_study(name, parameters, places).runs:
                plan.evaluate(run.configuration)
        used = {places.store / folder for folder in plan.jobs}
        unused = [each for stage in STAGES for each in _job_folders(places, stage)]
        unused = [folder for folder in unused if folder not in used]
        size = _megabytes(unused)
        for folder in unused:
            shutil.rmtree(folder)
        for leftover in places.store.glob("*/*/.*.partial"):
            leftover.unlink()
    return f"Removed {len(unused):,} jobs ({size:,.1f} MB) that no configuration uses."


def _job_folders(places: Places, stage: str) -> list[Path]:
    return [path for path in (places.store / stage).glob("*") if path.is_dir()]


def _megabytes(folders: list[Path]) -> float:
    return sum(path.stat().st_size for folder in folders for path in folder.iterdir()) / 1e6
