"""The fields' data, each as (training, test) parts. `docs/results/fields.md` has the credits."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import DOWNLOADS, letters
from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences, float32_if_exact
from svmcrf.io.datasets.catalogue import DataFile
from svmcrf.io.datasets.fetch import fetch, mirror
from svmcrf.io.datasets.load import load_dataset
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

Parts = Iterator[tuple[Sequences, Sequences]]

UCI_TEST = (2, 4, 9, 10, 12, 13, 18, 20, 24)
_FOLDERS = {  # on raw.githubusercontent.com; the first whose key starts a file's path holds it
    "hapt/": "buissonvalentin/Projet-python-for-datascience/"
    "c1c276e1a1c369d6c02fbf584acce81b8bf83d75/HAPT%20Data%20Set/RawData",
    "occupancy/": "LuisM78/Occupancy-detection-data/ba2b1d7b53a71292ff61b867d3e16f0e539c7eb6",
    "bach/all": "kristenmasada/chord_recognition_semi_crf/"
    "ecad6f7aa3b3ee772b8142d44c10c14a3ade79e3/fold_gen",
    "bach/": "ology/Music-BachChoralHarmony/b3511f21571adf30dba053d286243c86bd15cd22/share",
    "birdsong/annotation": "yardencsGitHub/tweetynet/eab406f0590f4e90a36530cada52a78b0c676a80/"
    "article/data/BirdsongRecognition/annotation_tweetynet",
    "birdsong/": "NickleDave/hybrid-vocal-classifier/782f21289ea71265b25a4a43e189fa763d57c629/"
    "tests/data_for_tests/koumura/Bird0/Wave",
    "ludb/": "byschii/ecg-segmentation/e442679633086390e5c08c566885128102034867/"
    "lobachevsky-university-electrocardiography-database-1.0.1/data",
    "rats/": "Blossom0913/Mouse-Behavior-Classifier-Train/"
    "85038152b98ef413a6229a08d0c473d171d2f442/data",
}
_SHARPS = {"Db": "C#", "Eb": "D#", "Gb": "F#", "Ab": "G#", "Bb": "A#"}


@cache
def _catalogue() -> dict[str, DataFile]:
    files = {}
    for path, size, sha256 in list(csv.reader(Path(__file__).with_name("files.csv").open()))[1:]:
        folder = next(folder for start, folder in _FOLDERS.items() if path.startswith(start))
        address = f"https://raw.githubusercontent.com/{folder}/{_published_name(path)}"
        files[path] = DataFile(path, int(size), sha256, address)
    return files


def _published_name(path: str) -> str:
    name = Path(path).name
    if path.startswith("rats/"):
        return f"dlc_csv/{name}" if name.endswith(".csv") else f"annotations/{name}"
    return "tweetynet-Bird0_annotation.mat" if path == "birdsong/annotation.mat" else name


def _file(path: str) -> Path:
    return fetch(_catalogue()[path], DOWNLOADS, mirror())


def fetched(start: str) -> list[str]:
    """Fetch the files whose paths in `files.csv` start like this, and return where they are."""
    return [str(_file(path)) for path in _catalogue() if path.startswith(start)]


def people(*chosen: int) -> Sequences:
    """Those people's recordings in `hapt`: six channels at 50 Hz, a quarter of it unlabelled."""
    intervals = np.loadtxt(_file("hapt/labels.txt"), int)
    recordings = sorted({(row[0], row[1]) for row in intervals if row[1] in chosen})
    channels, codes = [], []
    for number, person in recordings:
        paths = (
            _file(f"hapt/{kind}_exp{number:02}_user{person:02}.txt") for kind in ("acc", "gyro")
        )
        channels.append(np.hstack([pd.read_csv(p, sep=" ", header=None).to_numpy() for p in paths]))
        codes.append(np.zeros(len(channels[-1]), np.int32))
        for _, _, activity, first, last in intervals[intervals[:, 0] == number]:
            codes[-1][first - 1 : last] = activity
    return Sequences(
        offsets_of(list(map(len, codes))),
        float32_if_exact(np.vstack(channels)),
        labels=Column(np.concatenate(codes), (UNKNOWN, *map(str, range(1, 13)))),
        groups=Column.of([str(person) for _, person in recordings]),
    )


def hapt() -> Parts:
    yield people(*range(1, 9)), people(22, 23, 24)


def hapt_uci() -> Parts:
    yield people(*set(range(1, 31)) - {*UCI_TEST}), people(*UCI_TEST)


def occupancy() -> Parts:
    paths = [str(_file(f"occupancy/data{name}.txt")) for name in ("training", "test", "test2")]
    data, _ = read(paths, ReadOptions(label="Occupancy", time="date", ignore=("Light",)))
    yield data.take(np.array([0])), data.take(np.array([1, 2]))


def gesture() -> Parts:
    data = load_dataset("gesture", DOWNLOADS)
    assert data.groups is not None
    yield from leaving_out(data, data.groups.codes)


def bach() -> Parts:
    """Chords that sound alike have one name."""
    columns = ("chorale", "event", *(f"pitch{n}" for n in range(12)), "bass", "metre", "chord")
    options = ReadOptions("csv", "chord", "chorale", columns=columns, ignore=("event",))
    data, _ = read([str(_file("bach/jsbach_chorals_harmony.data"))], options)
    chords = [_SHARPS.get(chord[:2], chord[:2]) + chord[2:] for chord in data.truth.strings()]
    assert data.names is not None
    order = data.names.coded_as(_file("bach/all_songs.txt").read_text().split())
    yield from leaving_out(replace(data, labels=Column.of(chords)), order // 6)


def handwriting() -> Parts:
    """As a table of 128 columns, with nothing said of images; trained on fold 0, 1 or 2."""
    data = letters()
    yield from ((held, rest) for rest, held in islice(leaving_out(data, data.folds), 3))


def leaving_out(data: Sequences, folds: np.ndarray) -> Parts:
    for fold in np.unique(folds):
        yield data.take(np.flatnonzero(folds != fold)), data.take(np.flatnonzero(folds == fold))
