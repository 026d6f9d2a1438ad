"""Release 0.1 as a peer: its source from git's history, and a Python that imports either side."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import ROOT, Ratio

COMMIT = "6c31412"
PEER = "svmcrf 0.1"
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


def sides() -> tuple[Path, Path]:
    """The release's checkout and this one. The former is kept, and with it its compiled code."""
    folder = ROOT / "build" / COMMIT
    if not folder.exists():
        done = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
        if done.returncode:
            raise SystemExit(f"this benchmark needs the commit {COMMIT}; run it in a full clone")
        with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
            archive.extractall(folder.with_suffix(".part"), filter="data")
        folder.with_suffix(".part").rename(folder)
    return folder, ROOT


def run(
    side: Path, *command: str, folder: str | None = None, text: str = "", **variables: str
) -> Usage:
    """A command that imports one side's svmcrf, with byte code cached as an install has it."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(side / "src"),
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
    peer: str = PEER,
    measure: str = "accuracy",
) -> Ratio:
    """A ratio that counts only if ours is as accurate. The lists are in the order of `sides`."""
    theirs, ours = accuracy
    quality = f"{measure} {theirs:.4f} and {ours:.4f}"
    return Ratio(work, peer, *seconds, target, quality, ours >= theirs - _SLACK)
