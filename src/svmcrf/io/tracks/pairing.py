"""Pair label files with recordings by their names, and find each interval's sequence."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path, PureWindowsPath

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import InputError, require
from svmcrf.io.names import as_file_name, part_of_name, recording_names
from svmcrf.io.paths import matching_files, recording_kind
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import counted, quoted_names
from svmcrf.io.tracks.track import Track


class Pairing:
    """The label files that `options.intervals` names, and the sequences that each may label.

    `is_batch` means that the data is one batch of several. Labels that fit none of its recordings
    are then no fault, since they may belong to another batch.
    """

    def __init__(self, data: Sequences, options: ReadOptions, is_batch: bool = False) -> None:
        assert options.intervals and data.names is not None and data.files is not None
        self.names, self.paths = data.names.strings(), data.files.strings()
        self._pattern, self._name_pattern = options.intervals, options.name_pattern
        path = Path(self._pattern)
        self._is_one_file = self._pattern == "-" or (path.exists() and not path.is_dir())
        self._is_batch = is_batch
        self._may_label_itself = options.format == "edf"  # EDF+ holds annotations too
        self.unpaired = 0  # label files that have no recording

    def files(self) -> Iterator[tuple[str, list[int]]]:
        """Yield each label file that has a recording, with that recording's sequences."""
        pattern = self._pattern
        if self._is_one_file:
            yield pattern, list(range(len(self.names)))
            return
        data_files = set(map(os.path.realpath, set(self.paths)))
        # A folder may also hold other recordings. Of those, only an EDF file can be a label file.
        matches = [
            path for path in matching_files(pattern) if recording_kind(path) in (None, "edf")
        ]
        paths = [path for path in matches if os.path.realpath(path) not in data_files]
        if not paths and self._may_label_itself:
            paths = matches
        require(paths, f"{pattern}: cannot be read, as no label file matches; check the path")
        recordings = self._recordings()
        taken: dict[int, str] = {}  # the label file of each sequence
        for path, name in recording_names(paths).items():
            key = next((key for key in self._keys(name, path) if key in recordings), None)
            if key is None:
                self.unpaired += 1
                continue
            for sequence in recordings[key]:
                require(
                    taken.setdefault(sequence, path) == path,
                    f"{taken[sequence]} and {path} both pair with {self.names[sequence]!r}; "
                    "narrow --intervals to one file for each recording",
                )
            yield path, list(recordings[key])
        require(
            taken or self._is_batch,
            f"{pattern}: no label file is named like a recording ({Path(paths[0]).name!r} beside "
            f"{self.names[0]!r}); give the part that they share with --name-pattern",
        )

    def _recordings(self) -> dict[str, dict[int, None]]:
        """Return the sequences that each name stands for: that of a data file, or a sequence's.

        The inner dicts serve as ordered sets.
        """
        found: dict[str, dict[int, None]] = defaultdict(dict)
        file_names = recording_names(list(dict.fromkeys(self.paths)))
        for sequence, (name, file) in enumerate(zip(self.names, self.paths, strict=True)):
            for each in ((file_names[file], file), (name, None)):
                if key := next(self._keys(*each), None):
                    found[key][sequence] = None
        return found

    def _keys(self, name: str, path: str | None) -> Iterator[str]:
        """Yield the names to pair by, the fullest first. `a.Table.1` may pair with `a`."""
        if self._name_pattern:
            whole = Path(path).name if path else name
            yield from filter(None, [part_of_name(self._name_pattern, whole)])
            return
        for key in (as_file_name(name), name.rpartition("/")[2]):
            while key:
                yield key
                key = key.rpartition(".")[0]

    def sequences(self, track: Track, candidates: list[int]) -> tuple[Ints, Sequence[int]]:
        """Return each interval's sequence, and the sequences that the track annotates.

        An interval of a sequence that the data lacks gets -1. That is not an error, because one
        table may label both the training and the test files.
        """
        if not len(track) and len(candidates) == 1:
            return np.zeros(0, np.int64), candidates
        for _, given in track.recordings:
            places = self._places(track, given, candidates)
            if (places >= 0).any():
                self._require_distinct_names(candidates)
                if not self._is_batch:
                    _warn_of_unmatched(track, given, np.flatnonzero(places < 0))
                sequences = np.append(candidates, -1)[places]
                return sequences, np.unique(sequences[places >= 0]).tolist()
        if self._is_batch and self._is_one_file and not self._named_like(track):
            return np.full(len(track), -1), []
        only = self._only_sequence(track, candidates)
        return np.full(len(track), only), [only]

    def _require_distinct_names(self, sequences: list[int]) -> None:
        name, count = Counter(self.names[sequence] for sequence in sequences).most_common(1)[0]
        require(
            count == 1,
            f"{count} sequences are named {name!r}, so intervals cannot tell them apart; "
            "rename them, or give each data file a label file of its own",
        )

    def _places(self, track: Track, given: list[str], candidates: list[int]) -> Ints:
        """Return the position among `candidates` of each given name or media file's path, or -1.

        Where several of the given names fit one sequence, only the closest gets its position.
        """
        names = [self.names[sequence] for sequence in candidates]
        index = {name: place for place, name in enumerate(names)}
        if self._name_pattern:
            parts = [part_of_name(self._name_pattern, name) for name in names]
            counts = Counter(parts)
            index = {
                part: at for at, part in enumerate(parts) if part and counts[part] == 1
            } | index
        column = Column.of(given)
        rivals = defaultdict(list)  # the given names that fit each position
        for name in column.values:
            key = next((key for key in self._spellings(name) if key in index), None)
            if key is not None:
                rivals[index[key]].append(name)
        places = {self._closest(track, each, candidates[at]): at for at, each in rivals.items()}
        return np.array([places.get(name, -1) for name in column.values], np.int64)[column.codes]

    def _spellings(self, name: str) -> Iterator[str]:
        """Yield the sequence names that a cell may mean: `a/b.wav` itself, then `a/b` and `b`."""
        yield name
        path = PureWindowsPath(name)  # which splits at either kind of slash
        if path.suffix[1:].isdecimal():  # an id such as 1.5, and no file
            return
        parts = (*path.parent.parts, path.stem)
        yield from ("/".join(parts[first:]) for first in range(len(parts)))
        if self._name_pattern:
            yield part_of_name(self._name_pattern, path.name) or name

    def _closest(self, track: Track, given: list[str], sequence: int) -> str:
        """Return the name that is the sequence's own, or whose folders end most like its file's."""
        name = self.names[sequence]
        if name in given:
            return name
        if len(given) == 1:
            return given[0]
        folders = Path(os.path.abspath(self.paths[sequence])).parent.parts  # noqa: PTH100

        def shared_folders(path: str) -> int:
            pairs = zip(PureWindowsPath(path).parent.parts[::-1], folders[::-1], strict=False)
            return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

        best, second, *_ = sorted(given, key=shared_folders, reverse=True)
        if shared_folders(best) == shared_folders(second):
            raise track.source.error(
                None,
                f"{best!r} and {second!r} both pair with {name!r}; keep the rows of one, or put "
                "the data in folders of the same names",
            )
        return best

    def _only_sequence(self, track: Track, candidates: list[int]) -> int:
        """Return the one sequence of a track whose rows name none of the data's."""
        column, given = track.recordings[0] if track.recordings else ("", [])
        is_paired = not self._is_one_file
        if len(set(given)) > 1 or (column == "sequence" and given and not is_paired):
            raise self._unknown_name(track, column, given, candidates)
        if len(candidates) > 1 and not is_paired:
            candidates = self._named_like(track) or candidates
            is_paired = len(candidates) == 1
        if len(candidates) > 1:
            if given:
                raise self._unknown_name(track, column, given, candidates)
            raise track.source.error(
                None,
                f"has no column 'sequence' to say which of {len(candidates):,} sequences it "
                "labels; add one, or give --intervals a folder with a file for each",
            )
        if given and not is_paired:
            name = self.names[candidates[0]]
            track.source.warn(None, f"its column {column!r} says {given[0]!r}; read for {name!r}")
        return candidates[0]

    def _named_like(self, track: Track) -> list[int]:
        """Return the sequences of the recording that the track's file is named like, if any."""
        recordings, keys = self._recordings(), self._keys(track.source.stem, track.source.name)
        return next((list(recordings[key]) for key in keys if key in recordings), [])

    def _unknown_name(
        self, track: Track, column: str, given: list[str], candidates: list[int]
    ) -> InputError:
        return track.source.error(
            track.line(0),
            f"no sequence is named {given[0]!r}; use the data's names in the column {column!r}, "
            f"like {self.names[candidates[0]]!r}, or give --name-pattern",
        )


def _warn_of_unmatched(track: Track, given: list[str], rows: Ints) -> None:
    """List the names in these rows. The rarest comes first, as it is likeliest to be misspelt."""
    counts = Counter(given[row] for row in rows)
    if names := sorted(counts, key=counts.__getitem__):
        track.source.warn(
            track.line(given.index(names[0])),
            f"no sequence is named {quoted_names(names)}; "
            f"skipped {counted(len(rows), 'such interval')}",
        )
