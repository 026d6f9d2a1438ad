"""The rules that choose what to label next: records of text, or stretches of recordings.

A chooser is offered the pool a batch at a time, and keeps only a shortlist whose size depends on
the budget. Its choice does not depend on how the pool was cut into batches.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from svmcrf.active_learning.uncertainty import Uncertainty
from svmcrf.arrays import Bools, Floats, Ints, offsets_of, owner_of
from svmcrf.data.sequences import Column
from svmcrf.data.spans import runs

_OVERHEAD = 5  # items that are added to a query's length, so that a fragment does not win
_SHORTLIST = 10  # a varied set of records is picked from a shortlist of this many times the budget


@dataclass(eq=False)
class Query:
    """What the user may be asked to label: the items `start:end` of one of the pool's sequences."""

    sequence: int
    start: int
    end: int
    priority: tuple[float, ...]  # the highest is the best; no two are equal
    words: dict[str, float] = field(default_factory=dict)  # each word's entropy, in a record
    content: Any = None  # what the caller needs in order to write it out

    @property
    def items(self) -> int:
        return self.end - self.start


class _Shortlist:
    """The best queries so far, with just enough of them to hold `capacity` items."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._heap: list[tuple[tuple[float, ...], Hashable]] = []  # the worst is first
        self.members: dict[Hashable, Query] = {}

    def admits(self, priority: tuple[float, ...]) -> bool:
        return self._room > 0 or priority > self._heap[0][0]

    def add(self, key: Hashable, query: Query) -> None:
        """Add a query under a new key, and drop those that are no longer needed."""
        self.members[key] = query
        heapq.heappush(self._heap, (query.priority, key))
        self._room -= query.items
        while self._room + self.members[self._heap[0][1]].items <= 0:
            self._room += self.members.pop(heapq.heappop(self._heap)[1]).items


class RecordChooser:
    """Picks whole records by their entropy per token, with a variety of words.

    A word's entropy counts for more if many uncertain records have the word, since its label
    then teaches more. It counts half as much for each chosen record that has it.
    """

    def __init__(self, budget: int) -> None:
        self._budget, self._shortlist = budget, _Shortlist(_SHORTLIST * budget)

    def offer(
        self, first: int, found: Uncertainty, is_unlabelled: Bools | None = None
    ) -> list[Query]:
        """Consider the records that have no label yet, and return those that are shortlisted.

        The records are numbered from `first`. By default every token is unlabelled.
        """
        offsets, entropy, words = found.offsets, found.entropy, found.words
        if is_unlabelled is None:
            is_unlabelled = np.ones(len(entropy), bool)
        lengths = np.diff(offsets)
        owners = np.repeat(np.arange(len(lengths)), lengths)
        scores = np.bincount(owners, entropy, len(lengths)) / (lengths + _OVERHEAD)
        untouched = np.bincount(owners, is_unlabelled, len(lengths)) == lengths
        eligible = np.flatnonzero(untouched & (lengths > 0) & (lengths <= self._budget))
        tokens, entered = words.strings() if words else [], []
        for record in eligible[np.argsort(-scores[eligible], kind="stable")].tolist():
            priority = float(scores[record]), -(first + record)
            if not self._shortlist.admits(priority):
                break
            own = slice(offsets[record], offsets[record + 1])
            key = tuple(tokens[own]) or first + record  # so a repeated record enters only once
            if key not in self._shortlist.members:
                rising = sorted(zip(entropy[own].tolist(), tokens[own], strict=False))
                highest = {word.lower(): value for value, word in rising}
                entered.append(Query(first + record, 0, int(lengths[record]), priority, highest))
                self._shortlist.add(key, entered[-1])
        return entered

    def chosen(self) -> list[Query]:
        """Greedily take the record that adds the most, and return them all in the pool's order.

        What a record adds can only fall, so it is worked out again only when it reaches the top.
        """
        records = self._shortlist.members.values()
        counts = Counter(word for each in records for word in each.words)
        weights = {word: math.log1p(count) for word, count in counts.items()}

        def gain(record: Query) -> float:
            if not record.words:
                return record.priority[0]
            total = sum(entropy * weights[word] for word, entropy in record.words.items())
            return total / (record.items + _OVERHEAD)

        heap = sorted((-gain(each), each.sequence, each) for each in records)
        chosen, room = [], self._budget
        while heap and room:
            bound, place, record = heapq.heappop(heap)
            if record.items > room:
                continue
            if (now := -gain(record)) > bound:
                heapq.heappush(heap, (now, place, record))
                continue
            chosen.append(record)
            weights |= {word: weights[word] / 2 for word in record.words}
            room -= record.items
        return sorted(chosen, key=lambda each: each.sequence)


class StretchChooser:
    """Picks stretches of `length` items, in turn for each label and across the recordings.

    Among those of one label, the choice is random and only leans towards high entropy. The most
    uncertain stretches are often ones that no label fits, and training on them alone is worse than
    on a random sample.

    By default a stretch has about 2 * sqrt(budget) items, so that both the number of stretches and
    their length grow with the budget.
    """

    def __init__(self, budget: int, length: int | None = None) -> None:
        self._budget = budget
        self.length = min(length or budget // max(1, round(math.sqrt(budget) / 2)), budget)
        self._shortlists: dict[int, _Shortlist] = defaultdict(lambda: _Shortlist(budget))
        self._rng = np.random.default_rng(0)

    def offer(self, first: int, found: Uncertainty, is_unlabelled: Bools) -> list[Query]:
        """Consider the unlabelled items, and return the stretches that are shortlisted.

        The recordings are numbered from `first`.
        """
        offsets = found.offsets
        starts, ends = self.stretches(offsets, is_unlabelled)
        if not len(starts):
            return []
        lengths = ends - starts
        owners = owner_of(offsets, starts)
        entropy = np.add.reduceat(found.entropy[is_unlabelled], offsets_of(lengths)[:-1])
        # Sorting by weight over an exponential draw samples in proportion to the weights.
        weights = np.sqrt(entropy.clip(0) / (lengths + _OVERHEAD))
        scores = weights / self._rng.exponential(size=len(weights))
        labels = _commonest(found.predicted.codes[is_unlabelled], lengths)
        # A recording offers its best stretch of each label in the first round, its second best in
        # the next, and so on. `turns` numbers its stretches in that order, and since an earlier
        # turn has priority, each recording gets one stretch before any gets two.
        rounds = _ranks(owners * len(found.predicted.values) + labels, -scores)
        turns = _ranks(owners, rounds, -scores)
        columns = (first + owners, starts - offsets[owners], lengths, labels, turns, scores)
        best_first = np.lexsort((-scores, turns))
        rows = zip(*(column[best_first].tolist() for column in columns), strict=True)
        entered = []
        for sequence, start, length, label, turn, score in rows:
            priority = -turn, score, -sequence, -start
            if self._shortlists[label].admits(priority):
                query = Query(sequence, start, start + length, priority)
                self._shortlists[label].add((sequence, start), query)
                entered.append(query)
        return entered

    def chosen(self) -> list[Query]:
        """Keep taking the best stretch of the label that has the fewest items so far.

        The result is in the pool's order.
        """
        queue = []
        for shortlist in self._shortlists.values():
            ranked = sorted(shortlist.members.values(), key=lambda c: c.priority, reverse=True)
            before = offsets_of([each.items for each in ranked]).tolist()
            queue += [(-items, c.priority, c) for items, c in zip(before, ranked, strict=False)]
        chosen, room = [], self._budget
        for *_, stretch in sorted(queue, reverse=True):
            if stretch.items <= room:
                chosen.append(stretch)
                room -= stretch.items
        return sorted(chosen, key=lambda each: (each.sequence, each.start))

    def stretches(self, offsets: Ints, is_unlabelled: Bools) -> tuple[Ints, Ints]:
        """Cut each run of unlabelled items into stretches, and return their starts and ends."""
        found = runs(Column(is_unlabelled.astype(np.int32), ("labelled", "unlabelled")), offsets)
        found = found.take(is_unlabelled[found.first])
        counts = -(-found.lengths // self.length)
        steps = np.arange(counts.sum()) - np.repeat(offsets_of(counts)[:-1], counts)
        starts = np.repeat(found.first, counts) + steps * self.length
        return starts, np.minimum(starts + self.length, np.repeat(found.end, counts))


def _commonest(codes: Ints, lengths: Ints) -> Ints:
    """Return the commonest code in each of the consecutive pieces that have these lengths."""
    width = int(codes.max()) + 1
    pieces = np.repeat(np.arange(len(lengths)), lengths)
    pairs, counts = np.unique(pieces * width + codes, return_counts=True)
    return (pairs % width)[_ranks(pairs // width, -counts) == 0]


def _ranks(groups: Ints, *keys: Ints | Floats) -> Ints:
    """Return each entry's place, from 0, when its group is sorted by the keys."""
    order = np.lexsort((*keys[::-1], groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks
