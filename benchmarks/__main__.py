"""Run benchmarks, and rewrite docs/results/performance.md from all that have been run."""

import argparse
import sys
import time
import warnings

from threadpoolctl import threadpool_limits

from benchmarks import (
    chunking,
    commands,
    crf,
    dicts,
    fixed,
    fold,
    growth,
    parquet,
    recordings,
    report,
    serving,
    study,
    suggesting,
    svm,
)
from svmcrf import ConvergenceWarning
from svmcrf.errors import InputError

BENCHMARKS = {
    "crf-134": crf.crf_134,
    "crf-345": crf.crf_345,
    "pixels": crf.pixels,
    "dense": crf.dense,
    "chunking": chunking.chunking,
    "script": dicts.script,
    "addresses": dicts.addresses,
    "serving": serving.serving,
    "new-process": serving.new_process,
    "quadratic": svm.quadratic,
    "overlapping": svm.overlapping,
    "linear": svm.linear,
    "fold": fold.fold,
    "fold-steps": fold.steps,
    "threads": crf.threads,
    "parquet": parquet.parquet,
    "large-table": commands.large_table,
    "night": recordings.night,
    "hour-of-sound": recordings.hour_of_sound,
    "suggesting": suggesting.suggesting,
    "cliff": commands.cliff,
    "first-repro": commands.first_repro,
    "hoefel": study.hoefel,
    "fixed": fixed.fixed,
    "growth": growth.growth,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    for name in set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {name}; use {', '.join(BENCHMARKS)}")
    warnings.simplefilter("ignore", ConvergenceWarning)  # solvers are stopped early on purpose
    for name in names:
        print(f"{name}: ", end="", file=sys.stderr, flush=True)
        start = time.perf_counter()
        with threadpool_limits(1):
            report.save(name, list(BENCHMARKS[name]()))
        print(f"{time.perf_counter() - start:.0f} s", file=sys.stderr)
    print(report.write_tables(BENCHMARKS))


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
