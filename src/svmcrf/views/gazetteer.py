"""Lists of names, each of which becomes a text column that says where its entries occur."""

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
from svmcrf.views.base import Columns, FittedView, SharedView
from svmcrf.views.words import word_column, words_of

MAX_ENTRIES = 5_000_000
_BLOCK = 1 << 22


@stored("name-list")
@dataclass(frozen=True, eq=False)
class NameList:
    entries: tuple[str, ...]  # as `_key` spells them, sorted
    kinds: Column

    def __post_init__(self) -> None:
        require(len(self.entries) == len(self.kinds), "a gazetteer's columns differ in length")
        require(all(a < b for a, b in pairwise(self.entries)), "a gazetteer is out of order")

    @classmethod
    def read(cls, path: str) -> "NameList":
        """An entry a line, and after a tab its kind, if it has one."""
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
        """The longest entry at each place, from the left, as BIOES tags."""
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
    """The same however the text was cut into words, and whatever its letter case."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return "".join(f"{token} " for token in tokens(plain, "fine"))


@stored("gazetteers")
@dataclass(frozen=True, eq=False)
class NameLists(FittedView):
    column: str
    lists: dict[str, NameList]  # by the column that each adds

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
    """Lists of known names, which the model keeps."""

    files: tuple[str, ...] = setting(
        (), "text files with an entry a line", "See [gazetteers](text.md#gazetteers)"
    )

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return bool(settings.section(cls.name).get("files"))

    def viewer(self, data: Sequences) -> NameLists:
        column, lists = word_column(data, "gazetteer.files"), {}
        for path in dict.fromkeys(self.files):
            name = f"in {Path(path).stem}"
            while name in lists or name in data.text:
                name += "'"
            lists[name] = NameList.read(path)
            if NameLists(column, {name: lists[name]}).apply(data).text[name].values == ("O",):
                remedy = "write an entry a line, with a tab before any kind"
                warnings.warn(f"{path}: no entry occurs in the data; {remedy}", stacklevel=2)
        return NameLists(column, lists)
