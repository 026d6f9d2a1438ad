"""Run the study, or the named parts of it: `python -m benchmarks.fields [NAME ...]`.

Each part's figures are kept in `results/studies/fields/`, and its page is written from all that
are there. Times are CPU seconds of training on one thread.
"""

import argparse
import json
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from benchmarks.fields import data, live, recordings, synthetic
from benchmarks.fields.methods import METHODS, fitted, peak_megabytes, reset_peak_memory, warm_up
from benchmarks.fields.page import FOLDER, write_page
from benchmarks.fields.recipe import plain_columns, rat_distances
from benchmarks.measuring import timed
from svmcrf.evaluation.metrics import measure
from svmcrf.storage.atomic import write_text

SHOWN = ("accuracy", "macro_f1", "segment_f1", "calibration_error")


def side_by_side(name: str, methods: Sequence[str]) -> Any:
    """Each method's figures, as means over the parts."""
    rows: dict[str, list[dict[str, float]]] = {method: [] for method in methods}
    inputs = rat_distances if name == "rats" else plain_columns
    for train, test in DATA[name]():
        for method in methods:
            reset_peak_memory()
            seconds, predict = timed(partial(fitted, method, train, inputs))
            cost = {"seconds": seconds}
            if name in recordings.DATA:  # they run first, before others have grown the process
                cost["MB"] = peak_megabytes()
            labels, confidence = predict(test)
            found = measure(test.truth, labels, test.offsets, confidence=confidence)
            row = {key: found[key] for key in SHOWN if key in found} | cost
            if name in recordings.FIGURES:
                row |= recordings.FIGURES[name](test, labels)
            rows[method].append(row)
    return {
        method: {key: round(fmean(row[key] for row in each), 4) for key in each[0]}
        for method, each in rows.items()
    }


def made_up(kind: str) -> data.Parts:
    """With other seeds than the default was developed on."""
    yield synthetic.made(kind, 8, 1000, seed=100), synthetic.made(kind, 20, 1000, seed=101)


DATA: dict[str, Callable[[], data.Parts]] = {
    **recordings.DATA,
    "hapt": data.hapt,
    "hapt-uci": data.hapt_uci,
    "occupancy": data.occupancy,
    "gesture": data.gesture,
    "bach": data.bach,
    "handwriting": data.handwriting,
    **{kind: partial(made_up, kind) for kind in synthetic.KINDS},
}
COSTS = {"live": live.with_a_lag, "growth": live.growth}


def usual_methods(name: str) -> list[str]:
    """The slowest two run only where they are asked about."""
    rules = [] if name in recordings.DATA else ["rules"]
    return ["default", "fast", "recipe", *rules, *(["best"] if name == "hapt-uci" else [])]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.fields", description=__doc__)
    every = [*DATA, *COSTS]
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(every))
    parser.add_argument("--methods", nargs="+", choices=METHODS)
    given = parser.parse_args()
    if unknown := set(given.names) - set(every):
        parser.error(f"no part is called {', '.join(unknown)}; use some of {', '.join(every)}")
    warnings.simplefilter("ignore")
    warm_up()
    for name in given.names or every:
        path = FOLDER / f"{name}.json"
        if name in COSTS:
            figures = COSTS[name]()
        else:  # the methods that are not run keep their figures
            figures = json.loads(path.read_bytes()) if path.exists() else {}
            figures |= side_by_side(name, given.methods or usual_methods(name))
        write_text(path, json.dumps(figures, indent=1) + "\n")
        print(name, json.dumps(figures), flush=True)
        write_page(every)


if __name__ == "__main__":
    main()
