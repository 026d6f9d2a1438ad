"""Small generated stand-ins for the folders that `scripts/tutorial_data.py` lays out."""

import itertools
import shutil

import numpy as np
import pandas as pd
import soundfile
from pipeline.miniature import REPOSITORY

RATE = 8000
PITCHES = {"0": 600, "1": 2400}
SYLLABLES = [(0.1, 0.26, "0"), (0.36, 0.52, "1"), (0.62, 0.78, "0")]
RAT_DISTANCES = {"base": 300, "social": 60, "nonsocial": 300, "aggression": 10}
BOUTS = ["base", "social", "nonsocial", "aggression", "social", "nonsocial"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def birdsong(folder):
    """Every song is `SYLLABLES`, as tones in noise."""
    random, times = np.random.default_rng(0), np.arange(int(0.9 * RATE)) / RATE
    for part, names in (("train", range(6)), ("test", range(6, 9)), ("new", [18])):
        (folder / part).mkdir(parents=True)
        for name in names:
            sound = random.normal(0, 0.01, len(times))
            for start, end, label in SYLLABLES:
                tone = 0.5 * np.sin(2 * np.pi * PITCHES[label] * times)
                sound += tone * (start <= times) * (times < end)
            soundfile.write(folder / part / f"{name}.wav", sound, RATE)
            if part != "new":
                track = "".join(f"{start}\t{end}\t{label}\n" for start, end, label in SYLLABLES)
                write(folder / f"labels/{name}.txt", track)


def rats(folder):
    """The behaviour depends only on the distance between the two rats' heads."""
    random, bout = np.random.default_rng(0), 30
    levels = [["DLC"], ["individual1", "individual2"], ["top", "tail"], ["x", "y", "likelihood"]]
    names = ["scorer", "individuals", "bodyparts", "coords"]
    columns = pd.MultiIndex.from_product(levels, names=names)
    for video in range(1, 8):
        distances = np.repeat([RAT_DISTANCES[label] for label in BOUTS], bout)
        noise = random.normal([100, 100, 0.9] * 4, [2, 2, 0.02] * 4, (len(distances), 12))
        tracks = pd.DataFrame(noise, columns=columns)
        tracks["DLC", "individual2", "top", "x"] += distances
        write(folder / ("train" if video < 5 else "test") / f"{video}DLC_rat.csv", tracks.to_csv())
        rows = [f"{n * bout},{(n + 1) * bout},{label}\n" for n, label in enumerate(BOUTS)]
        write(folder / f"labels/{video}.csv", "".join(["start,end,label\n", *rows]))


def protocols(folder):
    """The labelled protocols have no times, so a model can learn those only from the pool."""
    reagents = itertools.cycle(["lysis buffer", "ethanol", "cold water", "agarose", "salt"])
    for number in range(3, 15):
        part = ("labelled", "pool", "test")[number % 3]
        text, spans = "", []
        for line in range(4):
            phrases = [("Add", "Action"), (f"{number}{line} µl", "Amount"), ("of", None)]
            phrases.append((next(reagents), "Reagent"))
            if part != "labelled":
                phrases += [("for", None), (f"{number + line} minutes", "Time")]
            for phrase, kind in phrases:
                if kind:
                    place = f"{len(text)} {len(text) + len(phrase)}"
                    spans.append(f"T{len(spans) + 1}\t{kind} {place}\t{phrase}\n")
                text += f"{phrase} "
            text += ".\n"
        write(folder / part / f"protocol_{number}.txt", text)
        labels = "answers" if part == "pool" else part
        write(folder / labels / f"protocol_{number}.ann", "".join(spans))


def gestures(folder):
    random, phases = np.random.default_rng(0), np.repeat([0, 1] * 3, 10)
    for name in ("a1", "c3"):
        positions = phases + random.normal(0.1 * random.normal(), 0.2, len(phases))
        rows = [
            f"{x:.3f},{500 + 30 * frame},{('Rest', 'Stroke')[phase]}\n"
            for frame, (x, phase) in enumerate(zip(positions, phases, strict=True))
        ]
        write(folder / f"data/{name}_raw.csv", "".join(["lhx,timestamp,phase\n", *rows]))


def conll2000(folder):
    sentence = "The DT B-NP\n{} NN I-NP\nsat VBD B-VP\non IN B-PP\nthe DT B-NP\n{} NN I-NP\n"
    for name, count in (("train", 40), ("test", 5)):
        sentences = [sentence.format(f"{name}{n}", f"rug{n}") for n in range(count)]
        write(folder / f"{name}.txt", "\n".join(sentences))
    shutil.copy(REPOSITORY / "workflow/templates/chunking.txt", folder / "templates.txt")
