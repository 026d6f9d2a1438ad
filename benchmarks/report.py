"""A JSON file for each benchmark, and the tables of docs/results/performance.md from them."""

import json
import os
import platform
from collections.abc import Iterable
from dataclasses import asdict, astuple
from importlib.metadata import version

from benchmarks.measuring import RESULTS, ROOT, Budget, Cost, Growth, Ratio, Size, Step
from svmcrf import kernels
from svmcrf.evaluation.tables import Table
from svmcrf.storage.atomic import write_text

PACKAGES = ("svmcrf", "numpy", "python-crfsuite", "libsvm-official", "scikit-learn")
PAGE = ROOT / "docs" / "results" / "performance.md"
MARK = "<!-- `make bench` writes all that lies between these two marks. -->"


def save(name: str, rows: list[Ratio | Size | Step | Cost | Budget | Growth]) -> None:
    """The first row's kind is the file's. A row of another kind names its own."""
    kinds = [{"kind": type(row).__name__} for row in rows]
    listed = [asdict(r) | ({} if k == kinds[0] else k) for r, k in zip(rows, kinds, strict=True)]
    record = {"machine": _machine(), **kinds[0], "rows": listed}
    write_text(RESULTS / f"{name}.json", json.dumps(record, indent=2) + "\n")


def write_tables(names: Iterable[str]) -> str:
    """Put those of the named benchmarks that have been run in the page, and return their tables."""
    paths = [RESULTS / f"{name}.json" for name in names]
    records = [json.loads(path.read_text()) for path in paths if path.exists()]

    kinds = [(row.pop("kind", r["kind"]), row) for r in records for row in r["rows"]]

    def rows(kind: type) -> list:
        return [kind(**row) for name, row in kinds if name == kind.__name__]

    parts = list(dict.fromkeys(record["machine"] for record in records))
    if ratios := rows(Ratio):
        parts += [
            "## Against the peers",
            "CPU seconds on one thread unless a row says otherwise. Both sides' times include "
            "converting their inputs, and leave out imports.",
            _ratios(ratios, "s", 1).markdown(),
        ]
    if volumes := rows(Size):
        parts += ["## Files and memory", _ratios(volumes, "MB", 2**20).markdown()]
    if budgets := rows(Budget):
        parts += [
            "## Long recordings",
            "The whole command on one thread, with a model of the default effort. The recordings "
            "are generated.",
            _budgets(budgets).markdown(),
        ]
    if steps := rows(Step):
        parts += ["## Where a fold's time goes", "The default method, small fold.", _list(steps)]
    if costs := rows(Cost):
        parts += ["## Fixed costs", "Wall time.", _list(costs)]
    if sizes := rows(Growth):
        parts += [
            "## Growth",
            "A `chain` CRF on generated data, after a fixed few iterations of L-BFGS. Memory is "
            "the most that training or tagging allocates, beyond the data itself.",
            _growth(sizes).markdown(),
            "![Time and memory against size](../../results/benchmarks/growth.svg)",
        ]
    tables = "\n\n".join(parts).replace("\\`", "`")  # a row's name may hold code
    before, _, after = PAGE.read_text("utf-8").split(MARK)
    write_text(PAGE, f"{before}{MARK}\n\n{tables}\n\n{MARK}{after}")
    return tables


def _list(costs: list[Cost]) -> str:
    return "\n".join(f"- {cost.work}: {cost.seconds:.2f} s" for cost in costs)


def _ratios(ratios: list[Ratio | Size], unit: str, per_unit: int) -> Table:
    def cells(row: Ratio | Size) -> list[str]:
        work, peer, theirs, ours, target, quality, as_good = astuple(row)
        met = "yes" if theirs / ours >= target else "no"
        amounts = (f"{each / per_unit:.{3 if each < 0.2 else 2}f}" for each in (theirs, ours))
        figures = *amounts, f"{theirs / ours:.2f}x", f"{target:.2g}x"
        return [work, peer, quality, *figures, met if as_good else "no: quality"]

    header = ["work", "peer", "quality (peer and svmcrf)", f"peer, {unit}", f"svmcrf, {unit}"]
    return Table([*header, "ratio", "target", "met"], [*map(cells, ratios)], names=3)


def _budgets(budgets: list[Budget]) -> Table:
    def cells(row: Budget) -> list[str]:
        figures = f"{row.seconds:.1f}", f"{row.megabytes:,.0f}"
        return [row.work, *figures, row.limit, "yes" if row.met else "no"]

    return Table(["work", "CPU s", "peak MB", "target", "met"], [*map(cells, budgets)])


def _growth(sizes: list[Growth]) -> Table:
    def cells(row: Growth) -> list[str]:
        times = f"{row.train_seconds:.2f}", f"{row.tag_seconds:.2f}"
        return [row.size, *times, f"{row.megabytes:,.0f}", f"{row.accuracy:.3f}"]

    header = ["size", "training, s", "tagging, s", "peak MB", "training accuracy"]
    return Table(header, [*map(cells, sizes)])


def _machine() -> str:
    processor = f"{platform.machine()} ({kernels.INSTRUCTION_SET})"
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{platform.system()} on {processor}, {os.cpu_count()} cores, {memory:.0f} GB; "
        f"Python {platform.python_version()}, {', '.join(f'{p} {version(p)}' for p in PACKAGES)}."
    )
