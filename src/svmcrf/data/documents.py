"""`Document`, a text with its tokens' offsets, and its conversion to sequences of words."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.data.tokenisers import Bounds, LineBreaks, Tokeniser, token_bounds

LINE_BREAK = "\u21b5"  # the word that a model sees for a line break


@dataclass(frozen=True)
class Document:
    """A text, with the character offsets of its tokens and optionally their tags."""

    text: str
    # A line break's token starts where the next token starts, and ends where the one before ends.
    # So a span that starts or ends with it holds only the words.
    bounds: Bounds
    tags: list[str] | None = None  # one for each token
    kept: dict[str, Any] = field(default_factory=dict)  # JSON keys to copy to the output
    name: str | None = None  # if the document is a whole file
    annotated: bool = False  # whether its file has labels for it, though `tags` were not read

    @classmethod
    def raw(cls, text: str, tokeniser: Tokeniser) -> "Document":
        """Tokenise a text that has no annotations."""
        return cls(text, token_bounds(text, tokeniser))

    @classmethod
    def of_words(cls, words: list[str], text: str | None, tags: list[str] | None) -> "Document":
        """Make a document from words that are already tokenised.

        If `text` does not contain the words in order, the text is the words joined by spaces.
        """
        bounds, end = [], 0
        for word in words:
            if text is None or (start := text.find(word, end)) < 0:
                ends = offsets_of([len(word) + 1 for word in words]).tolist()
                joined = [(at, at + len(word)) for at, word in zip(ends, words, strict=False)]
                return cls(" ".join(words), joined, tags)
            bounds.append((start, end := start + len(word)))
        return cls(text or "", bounds, tags)

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] if start <= end else LINE_BREAK for start, end in self.bounds]

    def line_starts(self) -> list[int]:
        """Return the positions of the tokens that a line break parts from the token before."""
        if "\n" not in self.text:
            return []
        pairs = enumerate(pairwise(self.bounds), 1)
        return [at for at, (a, b) in pairs if self.text.find("\n", a[1], b[0]) >= 0]

    def has_span_across_lines(self) -> bool:
        return any(self.tags[at].startswith("I-") for at in self.line_starts() if self.tags)

    def parts(self, line_breaks: LineBreaks) -> list["Document"]:
        """Return the sequences that a model reads: the whole text, or each of its lines.

        All of them keep the whole text, so that their offsets are the document's.
        """
        starts = [] if line_breaks == "space" else self.line_starts()
        if not starts:
            return [self] if self.bounds else []
        cuts = list(pairwise([0, *starts, len(self.bounds)]))
        lines = [
            replace(self, bounds=self.bounds[a:b], tags=self.tags and self.tags[a:b])
            for a, b in cuts
        ]
        if line_breaks == "end":
            for line in lines:
                if line.tags and line.tags[0].startswith("I-"):
                    line.tags[0] = f"B-{line.tags[0][2:]}"
            return lines
        bounds, tags = lines[0].bounds, lines[0].tags
        for line in lines[1:]:
            bounds += [(line.bounds[0][0], bounds[-1][1]), *line.bounds]
            if tags and line.tags:
                within = line.tags[0].startswith("I-") or line.tags[0] == UNKNOWN
                tags += [line.tags[0] if within else "O", *line.tags]
        return [replace(self, bounds=bounds, tags=tags)]


def line_breaks_for(documents: Sequence[Document]) -> LineBreaks:
    """Return how a model should treat line breaks, if it is trained on these documents whole.

    It can learn what a line break means only if they have some. Otherwise it has only seen lines.
    """
    return "token" if any(each.line_starts() for each in documents) else "end"


def as_sequences(documents: Sequence[Document], column: str) -> Sequences:
    """Make a sequence of each document that has tokens. `column` names the column of words."""
    filled = [each for each in documents if each.bounds]
    words = Column.of(list(chain.from_iterable(each.words for each in filled)))
    labels = None
    if filled and all(each.tags is not None for each in filled):
        labels = Column.of(list(chain.from_iterable(each.tags or () for each in filled)))
    offsets = offsets_of([len(each.bounds) for each in filled])
    return Sequences(offsets, np.zeros((len(words), 0), np.float32), (), {column: words}, labels)
