"""Fetch a tutorial's public data, check its hashes, and lay it out in a new folder.

Run it from the top of the repository:  python -m scripts.tutorial_data birdsong ../birdsong
"""

import argparse
import shutil
import zipfile
from collections.abc import Iterable
from pathlib import Path

from benchmarks.fields.data import fetched
from benchmarks.fields.recordings import write_birdsong_labels, write_rat_labels
from benchmarks.labelling.data import protocol_files
from benchmarks.measuring import DOWNLOADS, ROOT
from svmcrf.errors import InputError
from svmcrf.io.datasets.catalogue import DATASETS
from svmcrf.io.datasets.fetch import fetch, mirror

TRAINING_VIDEOS = range(1, 7)
TEST_VIDEOS = range(7, 13)
LABELLED_PROTOCOLS = 10


def birdsong(folder: Path) -> None:
    """TweetyNet's three parts. Its validation part stands in for songs that nobody has labelled."""
    for part, name in (("train", "train"), ("test", "test"), ("validation", "new")):
        copy(fetched(f"birdsong/{part}/"), folder / name)
    (folder / "labels").mkdir()
    write_birdsong_labels(folder / "labels")
    labelled = {song.stem for part in ("train", "test") for song in (folder / part).iterdir()}
    for track in list((folder / "labels").iterdir()):
        if track.stem not in labelled:
            track.unlink()


def rats(folder: Path) -> None:
    (folder / "labels").mkdir()
    for part, videos in (("train", TRAINING_VIDEOS), ("test", TEST_VIDEOS)):
        tracks = []
        for video in videos:
            fetched(f"rats/{video}_annot.txt")  # `write_rat_labels` finds it beside the tracks
            tracks += fetched(f"rats/{video}DLC")
        copy(tracks, folder / part)
        write_rat_labels(folder / "labels", tracks)


def protocols(folder: Path) -> None:
    """A few protocols keep their annotations. Those of the others are set aside in `answers`."""
    texts = [Path(path) for path in protocol_files("train") if path.endswith(".txt")]
    labelled, pool = texts[:LABELLED_PROTOCOLS], texts[LABELLED_PROTOCOLS:]
    copy([*labelled, *(text.with_suffix(".ann") for text in labelled)], folder / "labelled")
    copy(pool, folder / "pool")
    copy([text.with_suffix(".ann") for text in pool], folder / "answers")
    copy(protocol_files("test"), folder / "test")


def gestures(folder: Path) -> None:
    copy([fetch(file, DOWNLOADS, mirror()) for file in DATASETS["gesture"]], folder / "data")


def conll2000(folder: Path) -> None:
    (file,) = DATASETS["conll2000"]
    with zipfile.ZipFile(fetch(file, DOWNLOADS, mirror())) as archive:
        for name in ("train.txt", "test.txt"):
            (folder / name).write_bytes(archive.read(f"conll2000/{name}"))
    shutil.copyfile(ROOT / "workflow/templates/chunking.txt", folder / "templates.txt")


def copy(paths: Iterable[str | Path], folder: Path) -> None:
    folder.mkdir()
    for path in paths:
        shutil.copyfile(path, folder / Path(path).name)


LAYOUTS = {
    lay_out.__name__: lay_out for lay_out in (birdsong, rats, protocols, gestures, conll2000)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=LAYOUTS)
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    arguments = parser.parse_args()
    folder = arguments.folder
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        parser.exit(1, f"Cannot make the folder {folder}: {error.strerror}. Name another.\n")
    try:
        LAYOUTS[arguments.data](folder)
    except InputError as error:
        shutil.rmtree(folder)
        parser.exit(1, f"{error}\n")
    for path in sorted(folder.iterdir()):
        print(f"{path.name}/: {len(list(path.iterdir()))} files" if path.is_dir() else path.name)


if __name__ == "__main__":
    main()
