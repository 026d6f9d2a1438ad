"""The job that turns one recording into items, and two functions for the readers' `ItemsOf`.

`cached_items` loads what these jobs saved. `Preview` stands in for them while they are planned.
"""

import warnings
from contextlib import chdir
from dataclasses import asdict
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, offsets_of
from svmcrf.data.sequences import Sequences
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import Source, opened
from svmcrf.io.recordings.formats import open_recording
from svmcrf.io.recordings.frames import frames, item_count
from svmcrf.io.recordings.framing import Framing
from svmcrf.io.recordings.reader import items_of
from svmcrf.pipeline.checksums import require_unchanged
from svmcrf.pipeline.jobs.task import Task
from svmcrf.pipeline.process import recorded_warnings

PREVIEW_SAMPLES = 100_000_000  # about an hour of sound


def job_values(reading: ReadOptions) -> dict[str, Any]:
    """Return all that a recording's items depend on, besides its files."""
    assert reading.framing
    return {"format": reading.format, "framing": asdict(reading.framing)}


def run(task: Task) -> None:
    values = task.values
    options = ReadOptions(values["format"], framing=Framing.from_dict(values["framing"]))
    with chdir(values["base"]), recorded_warnings() as warned:
        with opened(values["path"], options.encoding, 1, False) as source:
            items = items_of(source, options)
        require_unchanged(values["files"])
    task.save("frames.npz", Sequences(offsets_of([len(items)]), items))
    task.save_json("frame_warnings.json", warned)


def cached_items(task: Task, source: Source, _: ReadOptions) -> Floats:
    """Return the items that a recording's job saved, and repeat its warnings."""
    for message in task.load_json(f"frame_warnings-{source.name}"):
        warnings.warn(message, stacklevel=1)
    return np.asarray(task.load(f"frames-{source.name}", Sequences).numbers)


class Preview:
    """Gives recordings' items for planning, which must not do the work of their jobs.

    Only the first `PREVIEW_SAMPLES` are read. Each later recording has its true length, and is
    filled with the items of the last one that was read.
    """

    def __init__(self) -> None:
        self._samples, self._items = 0.0, np.empty((0, 0), np.float32)
        self.is_exact = True  # whether every recording so far has its own items

    def __call__(self, source: Source, options: ReadOptions) -> Floats:
        assert options.framing
        recording = open_recording(source, options.format)
        if self._samples < PREVIEW_SAMPLES:
            self._samples += recording.seconds * sum(c.rate for c in options.framing.channels)
            self._items = frames(recording, options.framing)
            return self._items
        self.is_exact = False
        shape = item_count(recording, options.framing), self._items.shape[1]
        return np.resize(self._items, shape)
