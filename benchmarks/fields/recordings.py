"""The study's raw recordings, read as published, and the figures that their fields report.

Nothing here prepares the signals. Two sets' labels are first rewritten in a format that we read.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.io import loadmat

from benchmarks.fields.data import Parts, fetched, leaving_out
from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.metrics import measure
from svmcrf.evaluation.time_scale import TimeScale
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.io.tracks.writing import Interval, audacity_labels

BACKGROUND = "none"
GRID = 0.004  # seconds between the moments at which birdsong's frame error is counted
WAVE_TOLERANCE = 0.15  # seconds
RAT_FOLDS = 3


def syllables() -> dict[str, list[Interval]]:
    """TweetyNet's labels, by the name of their recording. Its `Bird0_0001` is `0.wav`."""
    table = loadmat(fetched("birdsong/annotation.mat")[0], simplify_cells=True)
    columns = ("segFileStartTimes", "segFileEndTimes", "segType")
    return {
        str(int(key.split("_")[1]) - 1): [
            Interval(start, end, str(int(label)), None)
            for start, end, label in zip(*(np.atleast_1d(song[c]) for c in columns), strict=True)
        ]
        for key, song in zip(table["keys"], table["elements"], strict=True)
    }


def write_birdsong_labels(folder: Path) -> None:
    for name, intervals in syllables().items():
        (folder / f"{name}.txt").write_text(audacity_labels(intervals))


def birdsong(held_out: str = "test") -> Parts:
    """TweetyNet's training part, against its `test` or its `validation` part."""
    with TemporaryDirectory() as labels:
        write_birdsong_labels(Path(labels))
        options = ReadOptions(intervals=labels, background=BACKGROUND)
        train, reading = read(fetched("birdsong/train/"), options)
        test, _ = read(fetched(f"birdsong/{held_out}/"), reading)
    yield train, test


def birdsong_figures(test: Sequences, predicted: Column) -> dict[str, float]:
    """Frame error and syllable error, on a fixed grid, whatever step the model has."""
    assert test.names and test.time_step
    songs, true, found = syllables(), [], []
    for name, labels in zip(test.names.strings(), test.split(predicted.strings()), strict=True):
        moments = (np.arange(round(len(labels) * test.time_step / GRID)) + 0.5) * GRID
        found.append(np.take(labels, (moments / test.time_step + 1e-6).astype(int), mode="clip"))
        true.append(np.full(len(moments), BACKGROUND, object))
        for start, end, label, _ in songs[name]:
            true[-1][slice(*np.searchsorted(moments, np.array([start, end]) - 1e-9))] = label
    sides = (Column.of(np.concatenate(side).tolist()) for side in (true, found))
    figures = measure(*sides, offsets_of(list(map(len, true))), background=BACKGROUND)
    return {"frame_error": 1 - figures["accuracy"], "syllable_error": figures["edit_error"]}


def ludb() -> Parts:
    """Lead ii. The test records are those whose number is a multiple of 5."""
    folder = Path(fetched("ludb/")[0]).parent
    options = ReadOptions(
        intervals=str(folder / "*.ii"), channel=("ii",), background=BACKGROUND, ends="unlabelled"
    )
    train, reading = read([str(folder / f"{n}.hea") for n in range(1, 201) if n % 5], options)
    yield train, read([str(folder / f"{n}.hea") for n in range(5, 201, 5)], reading)[0]


def ludb_figures(test: Sequences, predicted: Column) -> dict[str, float]:
    assert test.time_step
    scale = TimeScale(test.time_step, "seconds")
    figures = measure(
        test.truth,
        predicted,
        test.offsets,
        background=BACKGROUND,
        scale=scale,
        tolerance=WAVE_TOLERANCE,
    )
    return {name: figures[name] for name in ("boundary_f1", "boundary_error")}


def write_rat_labels(folder: Path, tracks: Sequence[str]) -> None:
    """Rewrite tier S1 of each video's annotations as a table of intervals, counted from 0.

    Some run on after the tracks end, and are cut there.
    """
    for track in map(Path, tracks):
        video = track.name.partition("DLC")[0]
        frames = len(track.read_bytes().splitlines()) - 4  # less the header
        tier = track.with_name(f"{video}_annot.txt").read_text().split("S1:")[1].split("S2:")[0]
        rows = [
            f"{int(first) - 1},{min(int(last), frames)},{label}\n"
            for first, last, label in re.findall(r"(\d+)\s+(\d+)\s+(\w+)", tier)
            if int(first) <= frames
        ]
        (folder / f"{video}.csv").write_text("".join(["start,end,label\n", *rows]))


def rats() -> Parts:
    """DeepLabCut's tracks of two rats. Video n is in fold n modulo `RAT_FOLDS`."""
    tracks = [path for path in fetched("rats/") if path.endswith(".csv")]
    with TemporaryDirectory() as labels:
        write_rat_labels(Path(labels), tracks)
        options = ReadOptions(intervals=labels, name_pattern=r"^\d+", unlabelled="base")
        data, _ = read(tracks, options)
    videos = np.array([int(Path(track).name.partition("DLC")[0]) for track in tracks])
    yield from leaving_out(data, videos % RAT_FOLDS)


DATA: dict[str, Callable[[], Parts]] = {"birdsong": birdsong, "ludb": ludb, "rats": rats}
FIGURES = {"birdsong": birdsong_figures, "ludb": ludb_figures}
