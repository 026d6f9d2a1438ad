"""Whole commands, against earlier releases: CPU seconds of the process and all that it starts."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

from benchmarks import release
from benchmarks.fixed import TRAIN
from benchmarks.measuring import Ratio, Size

ROWS = 3_000_000
_TRAIN_CRF = ("svmcrf", "train", "train.csv", "-o", "model", "--set", "features.set=chain")


def large_table() -> Iterator[Ratio | Size]:
    """Both sides tag with one model, which the release trained."""
    with tempfile.TemporaryDirectory() as folder:
        _write_signal(Path(folder, "train.csv"), 20_000)
        _write_signal(Path(folder, "long.csv"), ROWS)
        _write_signal(Path(folder, "tenth.csv"), ROWS // 10)
        old, new = release.sides("0.1")
        release.run(old, *_TRAIN_CRF, folder=folder)

        def tag(side: Path, name: str) -> release.Usage:
            command = f"svmcrf tag model {name}.csv > {side.name}.out"
            return release.run(side, "sh", "-c", command, folder=folder)

        tag(old, "train"), tag(new, "train")  # the release compiles its kernels
        tenth, theirs, ours = tag(new, "tenth"), tag(old, "long"), tag(new, "long")
        same = len({Path(folder, f"{side.name}.out").read_bytes() for side in (old, new)}) == 1
    work, verdict = (
        f"`svmcrf tag` on {ROWS:,} rows of CSV",
        f"{'the same' if same else 'other'} bytes",
    )
    yield Ratio(work, "svmcrf 0.1", theirs.seconds, ours.seconds, 5, verdict, same)
    peaks = tenth.peak_bytes, ours.peak_bytes
    yield Size(f"the peak memory of {work}", "svmcrf on a tenth of the rows", *peaks, 0.9, "", True)


def cliff() -> Iterator[Ratio]:
    """The release takes exact kernel SVMs up to 50,000 items, and landmarks past that."""
    with tempfile.TemporaryDirectory() as folder:
        _write_signal(Path(folder, "test.csv"), 20_000, seed=1, run=1)
        seconds, accuracy = [], []
        for side, items in zip(release.sides("0.1"), (50_020, 50_000), strict=True):
            for rows in (2000, items):  # the first compiles
                _write_signal(Path(folder, "train.csv"), rows, run=1, length=20)
                usage = release.run(side, *TRAIN, folder=folder)
            said = release.run(
                side, "svmcrf", "evaluate", "model", "test.csv", "--json", folder=folder
            )
            seconds.append(usage.seconds)
            accuracy.append(json.loads(said.said)["accuracy_per_char"])
    work = "`svmcrf train` on 50,000 items of overlapping classes"
    yield release.ratio(work, seconds, accuracy, 0.5, "svmcrf 0.1 on 50,020")


def first_repro() -> Iterator[Ratio]:
    """Five folds of the two-stage model, with no search, just after an install and later."""
    seconds, accuracy = [], []
    for side in release.sides("0.2"):
        release.run(side, "python", "-m", "compileall", "-q", str(side / "src/svmcrf"))
        with tempfile.TemporaryDirectory() as compiled:  # by the release, in its first run
            runs = [_first_repro(side, compiled) for _ in range(2)]
        seconds.append([taken for taken, _ in runs])
        accuracy.append(runs[0][1])
    for when, both in zip(
        ("just after an install", "later"), zip(*seconds, strict=True), strict=True
    ):
        work = f"a new project's first `dvc repro`, 4,000 rows, {when}"
        yield release.ratio(work, list(both), accuracy, 2, "svmcrf 0.2")


def _first_repro(side: Path, compiled: str) -> tuple[float, float]:
    """Return the CPU seconds and the accuracy."""
    with tempfile.TemporaryDirectory() as folder:
        release.run(side, "svmcrf", "init", ".", folder=folder)
        _write_signal(Path(folder, "data/signal.csv"), 4000)
        values = yaml.safe_load((path := Path(folder, "params.yaml")).read_text())
        values["data"]["path"], values["split"]["count"] = "data/signal.csv", 5
        values["choose"]["effort"] = "none"
        path.write_text(yaml.safe_dump(values))
        variables = {"DVC_NO_ANALYTICS": "1", "NUMBA_CACHE_DIR": compiled}
        usage = release.run(side, "dvc", "repro", folder=folder, **variables)
        metrics = json.loads(Path(folder, "results/metrics.json").read_text())
    return usage.seconds, metrics["accuracy_per_char"]["mean"]


def _write_signal(path: Path, rows: int, seed: int = 0, run: int = 25, length: int = 100) -> None:
    """Six noisy channels, whose means follow one of four labels that last `run` items."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(rng.integers(4, size=-(-rows // run)), run)[:rows]
    values = np.eye(4, 6)[labels] + rng.normal(size=(rows, 6))
    with path.open("w") as file:
        file.write("sequence,label,a,b,c,d,e,f\n")
        table = np.column_stack([np.arange(rows) // length, labels, values])
        np.savetxt(file, table, "%d,state%d" + ",%.4f" * 6)
