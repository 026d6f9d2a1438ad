"""`svmcrf suggest` against `svmcrf tag`, on pools of a million tokens and a million items."""

import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks import release
from benchmarks.measuring import ROOT, Ratio, Size, text_parts, words_of

POOL, BUDGET = 1_000_000, 10_000
TIME_TARGET = 1 / 3  # suggest may take three times as long as tag
MEMORY_TARGET = 0.9  # ten times the pool may take a ninth more memory
_RECORDING = 10_000  # items


def suggesting() -> Iterator[Ratio | Size]:
    for unit, suffix, write in (("tokens", "conll", _write_text), ("items", "csv", _write_signal)):
        with tempfile.TemporaryDirectory() as folder:
            for name, size in (("train", 10_000), ("tenth", POOL // 10), ("pool", POOL)):
                write(Path(folder, f"{name}.{suffix}"), size, name == "train")
            _svmcrf(folder, f"train train.{suffix} -o model --effort fast")
            tag = _svmcrf(folder, f"tag model pool.{suffix}")
            tenth, whole = (
                _svmcrf(folder, f"suggest model {name}.{suffix} --budget {BUDGET}")
                for name in ("tenth", "pool")
            )
        work = f"`svmcrf suggest`, {BUDGET:,} of {POOL:,} {unit}"
        yield Ratio(work, "svmcrf tag", tag.seconds, whole.seconds, TIME_TARGET, "", True)
        peaks, peer = (tenth.peak_bytes, whole.peak_bytes), "svmcrf on a tenth of the pool"
        yield Size(f"the peak memory of {work}", peer, *peaks, MEMORY_TARGET, "", True)


def _svmcrf(folder: str, arguments: str) -> release.Usage:
    return release.run(ROOT, "sh", "-c", f"svmcrf {arguments} --threads 1 > out", folder=folder)


def _write_text(path: Path, tokens: int, labelled: bool) -> None:
    """Write the sentences of `ncbi-disease` over and over, each numbered so that none recurs."""
    data, _ = text_parts("ncbi-disease")
    sentences = cycle(zip(words_of(data), data.split(data.truth.strings()), strict=True))
    with path.open("w") as file:
        for number, (words, tags) in enumerate(sentences):
            pairs = zip([*words, str(number)], [*tags, "O"], strict=True)
            file.writelines(f"{word}\t{tag}\n" if labelled else f"{word}\n" for word, tag in pairs)
            file.write("\n")
            if (tokens := tokens - len(words) - 1) <= 0:
                return


def _write_signal(path: Path, items: int, labelled: bool) -> None:
    """Write six noisy channels, whose means follow one of four labels that last 25 items."""
    rng = np.random.default_rng(items)
    labels = np.repeat(rng.integers(4, size=items // 25), 25)
    values = np.eye(4, 6)[labels] + rng.normal(size=(items, 6))
    columns = [np.arange(items) // _RECORDING, values, *([labels] if labelled else [])]
    header = "sequence,a,b,c,d,e,f" + (",label" if labelled else "")
    row = "%d" + ",%.4f" * 6 + (",state%d" if labelled else "")
    np.savetxt(path, np.column_stack(columns), row, header=header, comments="")
