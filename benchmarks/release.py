"""Earlier releases as peers: their source from git, and a Python that imports either side."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import ROOT, Ratio

COMMITS = {"0.1": "6c31412", "0.2": "f0c6552"}
_NUMBA = ("numba==0.68.1", "llvmlite==0.50.0")
_SLACK = 0.005  # an accuracy this far below the release's is still as good

# A child's peak memory starts from its parent's, so a small process stands between.
_MEASURE = """
import json, resource, subprocess, sys
said = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True, check=True).stdout
used = resource.getrusage(resource.RUSAGE_CHILDREN)
unit = 1 if sys.platform == "darwin" else 1024
print(json.dumps([used.ru_utime + used.ru_stime, used.ru_maxrss * unit, said]))
"""


class Usage(NamedTuple):
    seconds: float  # of CPU, its children's included
    peak_bytes: int
    said: str


def sides(version: str) -> tuple[Path, Path]:
    """A release's checkout and this one. The former is kept, and with it its compiled code."""
    commit = COMMITS[version]
    folder, partial = ROOT / "build" / commit, ROOT / "build" / f"{commit}.part"
    if not (folder / "src/numba").exists():
        done = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
        if done.returncode:
            raise SystemExit(f"this benchmark needs the commit {commit}; run it in a full clone")
        with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
            archive.extractall(partial, filter="data")
        # The releases need numba, which goes beside their source and not into our environment.
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", partial / "src"]
        subprocess.run([*pip, *_NUMBA], check=True, capture_output=True)
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
    return folder, ROOT


def run(
    side: Path | None, *command: str, folder: str | None = None, text: str = "", **variables: str
) -> Usage:
    """A command that imports one side's svmcrf, if any, with byte code cached as in an install."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(side / "src") if side else "",
        "PYTHONDONTWRITEBYTECODE": "",
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
        **variables,
    }
    measured = [sys.executable, "-c", _MEASURE, *command]
    done = subprocess.run(
        measured, cwd=folder, env=environment, input=text, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    return Usage(*json.loads(done.stdout))


def ratio(
    work: str,
    seconds: list[float],
    accuracy: list[float],
    target: float,
    peer: str,
    measure: str = "accuracy",
) -> Ratio:
    """A ratio that counts only if ours is as accurate. The lists are in the order of `sides`."""
    theirs, ours = accuracy
    quality = f"{measure} {theirs:.4f} and {ours:.4f}"
    return Ratio(work, peer, *seconds, target, quality, ours >= theirs - _SLACK)
