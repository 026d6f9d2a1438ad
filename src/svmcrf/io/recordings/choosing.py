"""Choose a `Framing` from the training recordings' rates and the lengths of their labels."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import multimode

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require
from svmcrf.io.names import recording_names
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import opened
from svmcrf.io.readers.times import interpretations
from svmcrf.io.recordings.formats import open_recording
from svmcrf.io.recordings.framing import LONGEST_WINDOW, MIX, Channel, Framing
from svmcrf.io.recordings.reader import check_is_recording
from svmcrf.io.tracks.formats import read_track
from svmcrf.io.tracks.pairing import Pairing

_ITEMS_IN_A_LABEL = 8  # at least this many steps fit in the briefest label's median interval
_ROUND_STEPS = (1, 2, 4, 5)  # times a power of ten
_LONGEST_AUDIO_STEP, _LONGEST_EPOCH = 1.0, 30.0  # seconds
_FEWEST_IN_A_FRAME = 5  # samples; with a shorter step, items are samples
_FEWEST_IN_A_WINDOW = 32  # samples; also the shortest frame that is chosen, except for sound
_STEPS_IN_A_WINDOW = 4
_AUDIO_WINDOW, _AUDIO_WINDOW_SAMPLES = 0.032, 512  # a window of sound stops growing past both
_SIGNAL_WINDOW = 4.0  # seconds; it resolves the slowest waves of sleep
_MEL_BANDS = 48
_BANDS_IN_AN_OCTAVE = 3
_TOP = 0.45  # of the sampling rate; above it, recorders and resamplers filter the signal


def with_framing(paths: Sequence[str], options: ReadOptions) -> ReadOptions:
    """Resolve the options for these training recordings. No samples are read."""
    require("-" not in paths, "standard input: training reads a recording twice; give its file")
    require(
        options.intervals,
        f"{paths[0]}: is a recording, so its labels are in other files; give them to --intervals",
    )
    require(not options.rate, "rate: a recording has its own; to set the items' length, give step")
    is_audio = options.format == "audio"
    channels = _channels(paths, options)
    rate = max(channel.rate for channel in channels)
    step = options.step or _step(list(_intervals(paths, options)), rate, is_audio)
    require(
        step * rate > 0.999,
        f"step: {step:g} s is shorter than a sample, at {rate:g} Hz; give it in seconds",
    )
    if step * rate >= _FEWEST_IN_A_FRAME:
        channels = [_with_bands(channel, step, is_audio) for channel in channels]
    framing = Framing(step, tuple(channels), is_audio)
    return replace(
        options,
        framing=framing,
        rate=1 / step,
        number_columns=framing.column_names,
        label=None,  # recordings have no label column; `read` keeps the name as `tier`
        resolved=True,
    )


def _channels(paths: Sequence[str], options: ReadOptions) -> list[Channel]:
    """Return the channels that were asked for, or else the first recording's.

    Each has its commonest rate in the recordings, or the lowest of those that tie.
    """
    names = options.channel or ((MIX,) if options.format == "audio" else ())
    found = []
    for path in paths:
        with opened(path, options.encoding, 1, False) as source:
            check_is_recording(source, options)
            recording = open_recording(source, options.format)
        names = names or tuple(channel.name for channel in recording.channels)
        found.append([recording.channels[recording.find(name)] for name in names])
    require(len(set(found[0])) == len(names), "channel: one is named twice; name each once")
    return [
        replace(each[0], rate=min(multimode(channel.rate for channel in each)))
        for each in zip(*found, strict=True)
    ]


def _intervals(paths: Sequence[str], options: ReadOptions) -> Iterator[tuple[str, float, float]]:
    """Yield (label, start, end) for the intervals of these recordings, and of no others."""
    names = recording_names(paths)
    recordings = Sequences(
        np.arange(len(paths) + 1),
        np.empty((len(paths), 0), np.float32),
        names=Column.of([names[path] for path in paths]),
        files=Column.of(paths),
    )
    pairing, options = Pairing(recordings, options), replace(options, tier=options.label)
    for path, candidates in pairing.files():
        with warnings.catch_warnings(action="ignore"):  # they are given when items are labelled
            track = read_track(path, options, True, paths[candidates[0]])
            is_kept = pairing.sequences(track, candidates)[0] >= 0
        track = track.take(is_kept if track.picked is None else is_kept & track.picked)
        if len(track):
            bounds = interpretations([*track.starts, *track.ends])[0]
            starts, ends = bounds.values.reshape(2, -1).tolist()
            for label, start, end in zip(track.labels, starts, ends, strict=True):
                if start < end and label not in ("", options.unlabelled):
                    yield label, start, end


def _step(intervals: list[tuple[str, float, float]], rate: float, is_audio: bool) -> float:
    """Return a round step of at most an eighth of the briefest label, or that of a sample.

    Signals that were scored in epochs, as sleep is, get one item for each epoch.
    """
    require(intervals, "no label file has an interval with a label and a length; check --intervals")
    longest = _LONGEST_AUDIO_STEP if is_audio else _LONGEST_EPOCH
    step = min(_rounded_down(_briefest_label(intervals) / _ITEMS_IN_A_LABEL), longest)
    if is_audio:
        return step if step * rate >= _FEWEST_IN_A_FRAME else 1 / rate
    milliseconds = (round(1000 * time) for _, *bounds in intervals for time in bounds)
    epoch = math.gcd(*milliseconds) / 1000
    if step < epoch <= _LONGEST_EPOCH:
        step = epoch
    return step if step * rate >= _FEWEST_IN_A_WINDOW else 1 / rate


def _briefest_label(intervals: list[tuple[str, float, float]]) -> float:
    """Return the least median length of any label. Touching intervals of a label count as one."""
    lengths, previous = defaultdict(list), ("", 0.0)
    for label, start, end in intervals:
        if (label, start) != previous:
            lengths[label].append(0.0)
        lengths[label][-1] += end - start
        previous = label, end
    return min(float(np.median(each)) for each in lengths.values())


def _rounded_down(seconds: float) -> float:
    digit, _, power = f"{seconds:.6e}".partition("e")
    return float(f"{max(each for each in _ROUND_STEPS if each <= float(digit))}e{power}")


def _with_bands(channel: Channel, step: float, is_audio: bool) -> Channel:
    """Give a channel a window, and bands from the lowest frequency that this window resolves."""
    rate = channel.rate
    longest = max(_AUDIO_WINDOW, _AUDIO_WINDOW_SAMPLES / rate) if is_audio else _SIGNAL_WINDOW
    samples = round(min(_STEPS_IN_A_WINDOW * step, longest) * rate)
    samples = min(max(samples, _FEWEST_IN_A_WINDOW), LONGEST_WINDOW // 2)
    low, high = rate / samples, _TOP * rate
    if is_audio:
        # The mel scale is linear in log(700 + f).
        count = min(_MEL_BANDS, samples // 4)
        edges: Floats = np.geomspace(700 + low, 700 + high, count + 2) - 700
    else:
        edges = np.geomspace(low, high, round(_BANDS_IN_AN_OCTAVE * math.log2(high / low)) + 1)
    # Rounding makes them equal on every machine, so that the pipeline's keys are.
    return replace(channel, window=samples / rate, edges=tuple(float(f"{e:.6g}") for e in edges))
