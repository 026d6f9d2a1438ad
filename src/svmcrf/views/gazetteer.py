"""Gazetteers: lists of known names. Each adds a text column that marks where its names occur."""

import unicodedata
import warnings
from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from svmcrf.data.sequences import Column, Sequences
from svmcrf.data.tokenisers import tokens
from svmcrf.errors import require
from svmcrf.io.readers.source import opened
from svmcrf.settings.declare import setting
from svmcrf.settings.sections import Settings
from svmcrf.storage.schema import stored
from svmcrf.views.base import Columns, FittedView, SharedView, word_column, words_of

MAX_ENTRIES = 5_000_000
_BLOCK = 1 << 22


@stored("name-list")
@dataclass(frozen=True, eq=False)
class NameList:
    """One gazetteer: its entries, and the kind of each."""

    entries: tuple[str, ...]  # normalised by `_key`, and sorted
    kinds: Column

    def __post_init__(self) -> None:
        require(len(self.entries) == len(self.kinds), "a gazetteer's columns differ in length")
        require(all(a < b for a, b in pairwise(self.entries)), "a gazetteer is out of order")

    @classmethod
    def read(cls, path: str) -> "NameList":
        """Read a file with an entry on each line, optionally followed by a tab and its kind."""
        kinds: dict[str, set[str]] = {}
        with opened(path, "utf-8", _BLOCK, False) as source:
            for _, block in source.blocks():
                for line in block.split("\n"):
                    entry, _, kind = line.strip().partition("\t")
                    if key := _key(entry):
                        kinds.setdefault(key, set()).add(kind.strip())
                require(len(kinds) <= MAX_ENTRIES, f"{path}: has over {MAX_ENTRIES:,} entries")
        require(kinds, f"{path}: holds no entries; put one on each line")
        entries = tuple(sorted(kinds))
        return cls(entries, Column.of(["+".join(sorted(kinds[key] - {""})) for key in entries]))

    def marks(self, sequences: list[list[str]]) -> Column:
        """Return BIOES tags that mark the longest matching entries, from left to right."""
        marks: list[str] = []
        for keys in sequences:
            start = 0
            while start < len(keys):
                length, kind = self._longest(keys, start)
                prefixes = "OS"[length] if length < 2 else f"B{'I' * (length - 2)}E"
                marks += [f"{prefix}-{kind}" if kind else prefix for prefix in prefixes]
                start += len(prefixes)
        return Column.of(marks)

    def _longest(self, keys: list[str], start: int) -> tuple[int, str]:
        best, phrase, place = (0, ""), "", 0
        for end in range(start, len(keys)):
            phrase += keys[end]
            place = bisect_left(self.entries, phrase, place)
            if not (keys[end] and "".join(self.entries[place : place + 1]).startswith(phrase)):
                break
            if self.entries[place] == phrase:
                best = end + 1 - start, self.kinds.values[self.kinds.codes[place]]
        return best


def _key(text: str) -> str:
    """Normalise text, so that neither letter case nor tokenisation affects a match."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return "".join(f"{token} " for token in tokens(plain, "fine"))


@stored("gazetteers")
@dataclass(frozen=True, eq=False)
class FittedGazetteer(FittedView):
    """The loaded gazetteers, and the text column in which their entries are looked up."""

    column: str
    lists: dict[str, NameList]  # by the name of the column that each adds

    def apply(self, data: Sequences, threads: int = 1) -> Sequences:
        words = words_of(data, self.column)
        keys = data.split(Column(words.codes, tuple(map(_key, words.values))).strings())
        added = {name: each.marks(keys) for name, each in self.lists.items()}
        return replace(data, text=data.text | added)

    def source(self, columns: Columns) -> Columns:
        others = (name for name in columns.text if name not in self.lists)
        return columns._replace(text=tuple(dict.fromkeys((self.column, *others))))


@dataclass
class Gazetteer(SharedView, name="gazetteer"):
    """Lists of known names, which the model keeps.

    Each list adds a feature that marks where its entries occur in the text, whatever their letter
    case. Give it to an estimator in `parts`.

    Parameters
    ----------
    files : sequence of str, optional
        The paths of UTF-8 files. Each line has an entry, and optionally a tab and the entry's kind.
    """

    files: tuple[str, ...] = setting(
        (), "text files with an entry a line", "See [gazetteers](../guides/text.md#gazetteers)"
    )

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return bool(settings.section(cls.name).get("files"))

    def build(self, data: Sequences) -> FittedGazetteer:
        column, lists = word_column(data, "gazetteer.files"), {}
        for path in dict.fromkeys(self.files):
            name = f"in {Path(path).stem}"
            while name in lists or name in data.text:
                name += "'"
            lists[name] = NameList.read(path)
            if FittedGazetteer(column, {name: lists[name]}).apply(data).text[name].values == ("O",):
                remedy = "write one entry on each line, with a tab before any kind"
                warnings.warn(f"{path}: no entry occurs in the data; {remedy}", stacklevel=2)
        return FittedGazetteer(column, lists)
