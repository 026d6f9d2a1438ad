"""`read_recordings`, which makes `X` and `y` of recordings as the command line reads them."""

import os
from collections.abc import Sequence
from typing import Any

from svmcrf.config.checking import check_section
from svmcrf.data.sequences import UNKNOWN
from svmcrf.errors import require
from svmcrf.io.paths import data_files
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.settings.declare import declared
from svmcrf.tagging.files import options_for_model
from svmcrf.tagging.forms import RecordingItems
from svmcrf.tagging.tagger import model_within

PathName = str | os.PathLike[str]


def read_recordings(
    paths: PathName | Sequence[PathName],
    intervals: PathName | None = None,
    *,
    like: Any = None,
    **options: Any,
) -> tuple[list[RecordingItems], list[list[str | None]] | None]:
    """Read WAV, FLAC, EDF, BDF or WFDB files, for an estimator or a `Tagger`.

    A model that is fitted on them keeps their rate, step and bands.

    Parameters
    ----------
    paths : path or list of paths
        Files, folders or globs.
    intervals : path, optional
        A label file, or a folder or glob with one for each recording. Training needs it.
    like : Tagger or fitted estimator, optional
        Read the files as this model's training recordings were read. Give it for any files that
        the model is to label. Without it, the step and the bands are chosen from `intervals`.
    **options
        The command line's reading flags, such as `background="silence"`, `step=30`,
        `channel=["C3", "C4"]` or `name_pattern="^SC..."`.

    Returns
    -------
    X : list
        One sequence for each recording. Each has its `name`, and its `values` as an array of
        shape (items, columns). `predict_segments` gives their segments in seconds.
    y : list of lists, or None without `intervals`
        Each item's label, or None where it has none.
    """
    if intervals is not None:
        options["intervals"] = os.fspath(intervals)
    options = _checked(options)
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    patterns = [os.fspath(each) for each in listed]
    files = [path for pattern in patterns for path in data_files(pattern) or [pattern]]
    require(
        like is not None or intervals is not None,
        "give intervals to read recordings for training, or like=model to read them for a model",
    )
    given = (
        ReadOptions(**options) if like is None else options_for_model(_reading_of(like), options)
    )
    data, reading = read(files, given)
    require(reading.framing and data.names, f"{files[0]}: is no recording; read it with pandas")
    assert data.names
    parts = zip(data.names.strings(), data.split(data.numbers), strict=True)
    X = [RecordingItems(name, values, reading) for name, values in parts]
    if data.labels is None:
        return X, None
    return X, data.split([None if each == UNKNOWN else each for each in data.labels.strings()])


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    """Check the options as `params.yaml`'s are checked. One value may stand for a list of one."""
    defaults = {each.name: each.default for each in declared(ReadOptions)}
    for name, value in options.items():
        require(name in defaults, f"{name}: is no reading option; use {', '.join(defaults)}")
        if isinstance(defaults[name], tuple) and isinstance(value, str | int):
            options[name] = (value,)
    return check_section("data", options)


def _reading_of(like: Any) -> ReadOptions:
    require(
        not isinstance(like, str | os.PathLike),
        "like: is a path; open the model first, with svmcrf.load or Tagger.load",
    )
    model = model_within(like)
    require(model and model.framing, "like: give a model that was fitted on recordings")
    assert model and model.reading
    return model.reading
