"""A new process that tags one sentence, in a serving environment that has just been installed."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import svmcrf
from benchmarks import release
from benchmarks.measuring import ROOT, Ratio, Size, in_turn, text_parts, words_of

_MEGABYTE = 2**20
_LIMIT = "the limit that we set"
_TAG_TEXT = "import sys, svmcrf; print(svmcrf.Tagger.load(sys.argv[1]).tag(sys.argv[2]))"
_TRAIN = """
import json, sys, warnings, svmcrf
warnings.simplefilter("ignore")  # a few iterations give a file of the same size
svmcrf.CRF(max_iterations=5).fit(*json.load(sys.stdin)).save(sys.argv[1])
"""
_TAG_TOKENS = "import sys, svmcrf; print(svmcrf.{}(sys.argv[1]).predict([sys.argv[2:]]))"


def serving() -> Iterator[Ratio | Size]:
    """No run is discarded as a warm-up: the first one counts for the peak memory."""
    train, test = text_parts("wnut17")
    with tempfile.TemporaryDirectory() as folder:
        model, environment = f"{folder}/model", Path(folder, "environment")
        svmcrf.CRF().fit(words_of(train), train.split(train.truth.strings())).save(model)
        wheel = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT]
        subprocess.run(wheel, check=True, capture_output=True)
        built = next(Path(folder).glob("*.whl"))
        release.run(None, str(ROOT / "scripts/serving-environment"), str(built), str(environment))
        files = (path for path in environment.rglob("*") if not path.is_symlink())
        size = sum(path.stat().st_size for path in files)

        python = str(environment / "bin/python")
        tagging = (python, "-c", _TAG_TEXT, model, " ".join(words_of(test)[0]))
        peak = release.run(None, *tagging).peak_bytes
        commands = ((python, "-c", "import numpy"), tagging)
        ways = [partial(subprocess.run, each, check=True, capture_output=True) for each in commands]
        seconds, _ = in_turn(ways, 10, time.perf_counter)
    work = "a new process that loads a text model with `Tagger` and tags a raw sentence"
    yield Ratio(f"{work} (wall time)", '`python -c "import numpy"`', *seconds, 1 / 2.5, "", True)
    yield Size(f"the peak memory of {work}", _LIMIT, 80 * _MEGABYTE, peak, 1, "", True)
    yield Size("the serving environment, with pip", _LIMIT, 120 * _MEGABYTE, size, 1, "", True)


def new_process() -> Iterator[Ratio | Size]:
    """Both sides open one file, which the release trained, so both do the very same work."""
    train, test = text_parts("wnut17")
    with tempfile.TemporaryDirectory() as folder:
        (old, new), model = release.sides("0.1"), f"{folder}/model"
        examples = json.dumps([words_of(train), train.split(train.truth.strings())])
        release.run(old, "python", "-c", _TRAIN, model, text=examples)

        def tag(side: Path, loader: str) -> release.Usage:
            script = _TAG_TOKENS.format(loader)
            return release.run(side, "python", "-c", script, model, *words_of(test)[0])

        # In its first run, the release compiles its kernels.
        runs = [[tag(old, "load"), tag(new, "Tagger.load")] for _ in range(8)][1:]
    sides = [list(zip(*side, strict=True)) for side in zip(*runs, strict=True)]
    seconds, memory, said = ([min(side[part]) for side in sides] for part in range(3))
    work, peer = "a new process that loads a text model and tags a list of tokens", "svmcrf 0.1"
    verdict = ("the same labels", True) if said[0] == said[1] else ("other labels", False)
    yield Ratio(f"{work}, imports counted", peer, *seconds, 4, *verdict)
    yield Size(f"the peak memory of {work}", peer, *memory, 2, *verdict)
