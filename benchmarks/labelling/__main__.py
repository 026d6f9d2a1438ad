"""Simulate rounds of labelling, and write `results/studies/labelling`."""

import argparse
import sys
import warnings

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.labelling import page
from benchmarks.labelling.data import TASKS
from benchmarks.labelling.simulation import Simulation, methods_for
from svmcrf.errors import InputError
from svmcrf.storage.atomic import write_text

SEEDS = range(5)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.labelling", description=__doc__)
    parser.add_argument("--datasets", nargs="*", choices=TASKS, default=TASKS)
    parser.add_argument(
        "--development", action="store_true", help="measure on development data, and write nothing"
    )
    given = parser.parse_args()
    warnings.simplefilter("ignore")  # tiny training sets draw many warnings
    for name in given.datasets:
        task, rows = TASKS[name], []
        pool, test = task.parts(given.development)
        for seed in SEEDS:
            with threadpool_limits(1):
                found = Simulation(task, pool, test, seed).rows(methods_for(task))
                rows += [{"seed": seed} | row for row in found]
            print(f"{name}: seed {seed} is done", file=sys.stderr, flush=True)
        table = pd.DataFrame(rows)
        print(page.section(name, table))
        if not given.development:
            write_text(page.FOLDER / f"{name}.csv", table.to_csv(index=False))
    if not given.development:
        page.write()


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
