"""Whole commands, against release 0.1: CPU seconds of the process and all that it starts."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

from benchmarks import release
from benchmarks.fixed import TAG, TRAIN, write_letters
from benchmarks.measuring import Ratio, Size

ROWS = 3_000_000
_TRAIN_CRF = ("svmcrf", "train", "train.csv", "-o", "model", "--set", "features.set=chain")


def compiling() -> Iterator[Ratio]:
    """What a first run takes more than a second."""
    seconds = []
    for side in release.sides():
        with tempfile.TemporaryDirectory() as folder:
            write_letters(folder)
            release.run(side, *TRAIN, folder=folder)  # writes the byte code
            cache = {"NUMBA_CACHE_DIR": f"{folder}/compiled"}
            cold, warm = (
                sum(release.run(side, *c, folder=folder, **cache).seconds for c in (TRAIN, TAG))
                for _ in range(2)
            )
            seconds.append(cold - warm)
    work = "compiling for the first `svmcrf train` and `tag`, two stages"
    yield Ratio(work, release.PEER, *seconds, 2, "the same commands", True)


def large_table() -> Iterator[Ratio | Size]:
    """Both sides tag with one model, which the release trained."""
    with tempfile.TemporaryDirectory() as folder:
        _write_signal(Path(folder, "train.csv"), 20_000)
        _write_signal(Path(folder, "long.csv"), ROWS)
        _write_signal(Path(folder, "tenth.csv"), ROWS // 10)
        old, new = release.sides()
        release.run(old, *_TRAIN_CRF, folder=folder)

        def tag(side: Path, name: str) -> release.Usage:
            command = f"svmcrf tag model {name}.csv > {side.name}.out"
            return release.run(side, "sh", "-c", command, folder=folder)

        tag(old, "train"), tag(new, "train")  # compiles
        tenth, theirs, ours = tag(new, "tenth"), tag(old, "long"), tag(new, "long")
        same = len({Path(folder, f"{side.name}.out").read_bytes() for side in (old, new)}) == 1
    work, verdict = (
        f"`svmcrf tag` on {ROWS:,} rows of CSV",
        f"{'the same' if same else 'other'} bytes",
    )
    yield Ratio(work, release.PEER, theirs.seconds, ours.seconds, 5, verdict, same)
    peaks = tenth.peak_bytes, ours.peak_bytes
    yield Size(f"the peak memory of {work}", "svmcrf on a tenth of the rows", *peaks, 0.9, "", True)


def cliff() -> Iterator[Ratio]:
    """The release takes exact kernel SVMs up to 50,000 items, and landmarks past that."""
    with tempfile.TemporaryDirectory() as folder:
        _write_signal(Path(folder, "test.csv"), 20_000, seed=1, run=1)
        seconds, accuracy = [], []
        for side, items in zip(release.sides(), (50_020, 50_000), strict=True):
            for rows in (2000, items):  # the first compiles
                _write_signal(Path(folder, "train.csv"), rows, run=1, length=20)
                usage = release.run(side, *TRAIN, folder=folder)
            said = release.run(
                side, "svmcrf", "evaluate", "model", "test.csv", "--json", folder=folder
            )
            seconds.append(usage.seconds)
            accuracy.append(json.loads(said.said)["accuracy_per_char"])
    work = "`svmcrf train` on 50,000 items of overlapping classes"
    yield release.ratio(work, seconds, accuracy, 0.5, peer=f"{release.PEER} on 50,020")


_IN_ONE_PROCESS = """
import glob, time, pandas as pd, svmcrf
table = pd.read_csv("data/signal.csv")
X, y = zip(*((each.iloc[:, 2:], list(each.label)) for _, each in table.groupby("sequence")))
model = svmcrf.load(min(glob.glob("results/**/model.npz", recursive=True)))
for parts in (1, 5):  # the first loads the compiled code
    start = time.process_time()
    for part in range(parts):
        out = range(part * 8, part * 8 + 8)
        model.fit(*([each[i] for i in range(40) if i not in out] for each in (X, y))).predict(X)
    model.fit(X, y)
print(time.process_time() - start)
"""


def first_repro() -> Iterator[Ratio]:
    """Both run the release's default method. Overhead is all but that work done in one process."""
    seconds, accuracy = [], []
    for side in release.sides():
        for _ in range(2):  # the first compiles
            with tempfile.TemporaryDirectory() as folder:
                release.run(side, "svmcrf", "init", ".", folder=folder)
                _write_signal(Path(folder, "data/signal.csv"), 4000)
                values = yaml.safe_load((path := Path(folder, "params.yaml")).read_text())
                values["data"]["path"], values["split"]["count"] = "data/signal.csv", 5
                values.get("choose", {})["effort"] = "none"
                path.write_text(yaml.safe_dump(values))
                whole = release.run(side, "dvc", "repro", folder=folder, DVC_NO_ANALYTICS="1")
                work = release.run(side, "python", "-c", _IN_ONE_PROCESS, folder=folder).said
                metrics = json.loads(Path(folder, "results/metrics.json").read_text())
        seconds.append(whole.seconds - float(work))
        accuracy.append(metrics["accuracy_per_char"]["mean"])
    title = "the overhead of a new project's first `dvc repro`, 4,000 rows"
    yield release.ratio(title, seconds, accuracy, 2)


def _write_signal(path: Path, rows: int, seed: int = 0, run: int = 25, length: int = 100) -> None:
    """Six noisy channels, whose means follow one of four labels that last `run` items."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(rng.integers(4, size=-(-rows // run)), run)[:rows]
    values = np.eye(4, 6)[labels] + rng.normal(size=(rows, 6))
    with path.open("w") as file:
        file.write("sequence,label,a,b,c,d,e,f\n")
        table = np.column_stack([np.arange(rows) // length, labels, values])
        np.savetxt(file, table, "%d,state%d" + ",%.4f" * 6)
