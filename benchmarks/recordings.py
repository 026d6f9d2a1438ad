"""Tagging long recordings: a night of EEG, and an hour of sound. Both are generated."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import edfio
import numpy as np
import soundfile

from benchmarks import release
from benchmarks.measuring import ROOT, Budget
from svmcrf.io.tracks.writing import Interval, audacity_labels

NIGHT_SECONDS, SOUND_MEGABYTES = 10, 500  # the targets
EPOCH, EEG_RATE, SOUND_RATE = 30, 100, 32_000
RHYTHMS = {"W": 10, "N1": 6, "N2": 13, "N3": 1.5, "R": 4}  # each stage's frequency, in Hz
SYLLABLES = 10


def night() -> Iterator[Budget]:
    with tempfile.TemporaryDirectory() as folder:
        for seed, name in enumerate(("first", "second", "new")):
            _write_night(Path(folder, f"{name}.edf"), seed)
        _train(folder, "first.edf", "second.edf")
        seconds, megabytes = _tag(folder, "new.edf", "--segments")
    work = "tagging segments of 8 hours of EDF, two channels at 100 Hz, in epochs of 30 s"
    yield Budget(work, seconds, megabytes, f"{NIGHT_SECONDS} s", seconds <= NIGHT_SECONDS)


def hour_of_sound() -> Iterator[Budget]:
    with tempfile.TemporaryDirectory() as folder:
        songs = [f"{seed}.wav" for seed in range(6)]
        for seed, name in enumerate(songs):
            _write_song(Path(folder, name), seed, repeats=1)
        _write_song(Path(folder, "new.wav"), len(songs), repeats=360)
        _train(folder, *songs, "--background", "quiet", "--step", "0.004")
        for flag, output in (("--segments", "segments"), ("--confidence", "each frame")):
            seconds, megabytes = _tag(folder, "new.wav", flag)
            work = f"tagging {output} of an hour of WAV at 32 kHz, in frames of 4 ms"
            limit, met = f"{SOUND_MEGABYTES} MB", megabytes < SOUND_MEGABYTES
            yield Budget(work, seconds, megabytes, limit, met)


def _train(folder: str, *arguments: str) -> None:
    flags = "--intervals", "*.txt", "-o", "model", "--threads", "1"
    release.run(ROOT, "svmcrf", "train", *arguments, *flags, folder=folder)


def _tag(folder: str, *arguments: str) -> tuple[float, float]:
    """Return the command's CPU seconds and peak megabytes."""
    command = f"svmcrf tag model {' '.join(arguments)} --threads 1 > tagged.csv"
    usage = release.run(ROOT, "sh", "-c", command, folder=folder)
    return usage.seconds, usage.peak_bytes / 1e6


def _write_night(path: Path, seed: int) -> None:
    """Write eight hours in which each stage has a rhythm in noise, and their hypnogram."""
    rng, epochs = np.random.default_rng(seed), 8 * 3600 // EPOCH
    stages = np.repeat(rng.choice(list(RHYTHMS), epochs), rng.geometric(0.1, epochs))[:epochs]
    frequency = np.repeat([RHYTHMS[stage] for stage in stages], EPOCH * EEG_RATE)
    rhythm = np.sin(2 * np.pi * np.cumsum(frequency) / EEG_RATE)
    signals = [
        edfio.EdfSignal(rhythm + rng.normal(0, 5, len(rhythm)), EEG_RATE, label=name)
        for name in ("Fpz-Cz", "Pz-Oz")
    ]
    edfio.Edf(signals).write(path)
    intervals = (Interval(EPOCH * n, EPOCH * (n + 1), s, None) for n, s in enumerate(stages))
    path.with_suffix(".txt").write_text(audacity_labels(intervals))


def _write_song(path: Path, seed: int, repeats: int) -> None:
    """Write ten seconds of syllables in noise, several times over, and the first ten's labels."""
    rng, t = np.random.default_rng(seed), np.arange(10 * SOUND_RATE) / SOUND_RATE
    sound, intervals = rng.normal(0, 0.05, len(t)), []
    for start in np.arange(0.2, 9.7, 0.2):
        syllable, end = rng.integers(SYLLABLES), start + rng.uniform(0.05, 0.15)
        sound += 0.1 * np.sin(2 * np.pi * 700 * (syllable + 2) * t) * (start <= t) * (t < end)
        intervals.append(Interval(start, end, f"s{syllable}", None))
    with soundfile.SoundFile(path, "w", SOUND_RATE, 1) as file:
        for _ in range(repeats):
            file.write(sound)
    path.with_suffix(".txt").write_text(audacity_labels(intervals))
