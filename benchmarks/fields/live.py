"""What a lag costs, and how training grows with the data."""

import resource
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.fields.data import UCI_TEST, hapt, people
from benchmarks.fields.methods import peak_megabytes, trained, warm_up
from benchmarks.measuring import timed
from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.metrics import measure
from svmcrf.io.readers.options import ReadOptions
from svmcrf.model.model import Model
from svmcrf.storage import archive

LAG = 100  # two seconds of hapt
_NAMES = tuple("abcdef")
_OTHERS = sorted({*range(9, 31)} - {22, 23, 24, *UCI_TEST})  # in neither test part
_COMMAND = "import sys; from svmcrf.cli import main; sys.exit(main())"
_TRAIN = "from benchmarks.fields.live import print_cost; print_cost({})"


def with_a_lag() -> dict[str, dict[str, float]]:
    """`train --lag`, then `tag - --lag`, beside the default. The rate counts starting up too."""
    ((train, test),) = hapt()
    train = replace(train, number_names=_NAMES)
    whole, lagged = trained(train, {}), trained(train, {"choose.lag": LAG})
    _tagged_live(lagged, test.stretch(0, 1000))  # compiles
    figures = {}
    for name, data in (("22 to 24", test), (f"the other {len(_OTHERS)}", people(*_OTHERS))):
        seconds, live = _tagged_live(lagged, data)
        labels = {"no lag": whole.predict(replace(data, number_names=_NAMES)), "live": live}
        figures[name] = {
            key: round(measure(data.truth, each, data.offsets)["accuracy"], 4)
            for key, each in labels.items()
        } | {"rows a second": round(data.items / seconds)}
    return figures


def _tagged_live(model: Model, data: Sequences) -> tuple[float, Column]:
    table = pd.DataFrame(data.numbers, columns=_NAMES)
    table["sequence"] = np.repeat(np.arange(len(data)), data.lengths)
    with tempfile.TemporaryDirectory() as folder:
        path, tagged = Path(folder, "model"), Path(folder, "tagged.csv")
        reading = ReadOptions("csv", resolved=True, number_columns=_NAMES)
        archive.save(path, replace(model, reading=reading))
        command = [sys.executable, "-c", _COMMAND, "tag", str(path), "-", "--lag", str(LAG)]
        rows = table.to_csv(index=False).encode()
        with tagged.open("wb") as output:
            seconds, _ = timed(
                lambda: subprocess.run(command, input=rows, stdout=output, check=True),
                clock=_childrens_seconds,
            )
        return seconds, Column.of(pd.read_csv(tagged, dtype=str)["prediction"].tolist())


def growth() -> dict[str, Any]:
    """The default on 3 and on all 30 people of hapt, each in a process of its own."""
    sizes = {}
    for count in (3, 30):
        printed = subprocess.check_output([sys.executable, "-c", _TRAIN.format(count)], text=True)
        items, seconds, megabytes = map(float, printed.split())
        figures = {"items": int(items), "seconds": round(seconds, 1), "MB": round(megabytes)}
        sizes[f"{count} people"] = figures
    return sizes


def print_cost(count: int) -> None:
    warm_up()
    data = people(*range(1, count + 1))
    seconds, _ = timed(lambda: trained(data, {}))
    print(data.items, seconds, peak_megabytes())


def _childrens_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
