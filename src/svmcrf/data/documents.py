"""Convert texts annotated with character spans into sequences of tokens with IOB2 labels."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column, Sequences
from svmcrf.data.tokenisers import Bounds, Tokeniser, token_bounds
from svmcrf.errors import InputError, require

_PLACES_SHOWN = 10
_SPLITS_TOKEN = (
    "spans that cut a token, and were widened to hold it (a finer tokeniser may fit them)"
)
_OVERLAP = "spans that overlap a longer or earlier one, and were left out"
_EMPTY = "spans that hold no token, and were left out"
_UTF16 = "texts whose offsets count an emoji as two, as JavaScript does, and were read so"
_AMBIGUOUS_OFFSETS = (
    "texts whose offsets fit whether an emoji counts as one or, as in JavaScript, as two, and were "
    "read the first way (a span's own `text` would settle it)"
)
_QUOTE_DIFFERS = "spans whose own text is not what their offsets give; the offsets were used"


class CharacterSpan(NamedTuple):
    """A labelled range of characters, as an annotation tool exports it. `end` is excluded."""

    start: int
    end: int
    label: str
    quote: str | None = None  # the span's text, if the tool recorded it

    @classmethod
    def of(cls, span: Any) -> "CharacterSpan":
        """Parse `[start, end, label]`, or a dict with those keys or the variants that tools use."""
        start: Any
        end: Any
        if isinstance(span, dict):
            start, end = (span.get(key, span.get(f"{key}_offset")) for key in ("start", "end"))
            label = next((span[key] for key in ("label", "labels", "type") if key in span), None)
            quote = span.get("text")
        else:
            shaped = isinstance(span, list | tuple) and len(span) >= 3
            start, end, label, quote = (*span[:3], None) if shaped else (None,) * 4
        require(
            all(isinstance(at, Integral) and not isinstance(at, bool) for at in (start, end))
            and isinstance(label, str | Integral)
            and str(label).strip(),
            f"{span!r:.80} is not a span; give whole numbers for start and end, and a label",
        )
        quote = quote if isinstance(quote, str) else None
        return cls(int(start), int(end), str(label).strip(), quote)


@dataclass(frozen=True)
class Document:
    """A text, with the character offsets of its tokens and optionally their tags."""

    text: str
    bounds: Bounds
    tags: list[str] | None = None  # one for each token
    kept: dict[str, Any] = field(default_factory=dict)  # JSON keys to copy to the output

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
        return [self.text[start:end] for start, end in self.bounds]


def as_sequences(documents: Sequence[Document], column: str) -> Sequences:
    """Make a sequence of each document that has tokens. `column` names the column of words."""
    filled = [each for each in documents if each.bounds]
    words = Column.of(list(chain.from_iterable(each.words for each in filled)))
    labels = None
    if filled and all(each.tags is not None for each in filled):
        labels = Column.of(list(chain.from_iterable(each.tags or () for each in filled)))
    offsets = offsets_of([len(each.bounds) for each in filled])
    return Sequences(offsets, np.zeros((len(words), 0), np.float32), (), {column: words}, labels)


class SpanAligner:
    """Converts character spans to IOB2 tags, and records each span that it had to adjust.

    Offsets may count Unicode characters or, in tools written in JavaScript, UTF-16 code units. A
    text that fits both ways is left untagged until `finish`, which follows the other texts.
    """

    def __init__(self, tokeniser: Tokeniser) -> None:
        self.tokeniser = tokeniser
        self._places: dict[str, list[str]] = defaultdict(list)
        self._ambiguous: list[tuple[Document, list[CharacterSpan], list[CharacterSpan], str]] = []
        self._in_utf16: set[bool] = set()  # whether each unambiguous text counts in UTF-16

    def note(self, what: str, place: str) -> None:
        """Record that the problem `what` occurs at `place`, for a warning from `finish`."""
        self._places[what].append(place)

    def finish(self) -> Iterator[str]:
        """Tag the texts whose offsets were ambiguous, and yield a warning for each problem."""
        for document, spans, utf16_spans, place in self._ambiguous:
            in_utf16 = self._in_utf16 == {True}
            if self._in_utf16 != {False}:
                self.note(_UTF16 if in_utf16 else _AMBIGUOUS_OFFSETS, place)
            self._label(document, utf16_spans if in_utf16 else spans, place)
        for what, places in self._places.items():
            distinct = list(dict.fromkeys(places))
            more = len(distinct) - _PLACES_SHOWN
            shown = ", ".join(distinct[:_PLACES_SHOWN])
            if more > 0:
                shown += f" and {more:,} more"
            yield f"{what}: {len(places):,}, at {shown}"

    def document(self, text: str, spans: list[CharacterSpan], place: str) -> Document:
        """Tokenise and tag one text. `place` identifies it in warnings."""
        bounds = token_bounds(text, self.tokeniser)
        document = Document(text, bounds, ["O"] * len(bounds))
        if (utf16_spans := _from_utf16(text, spans)) != spans:
            fits_characters, fits_utf16 = (
                _offsets_fit(document, spans),
                _offsets_fit(document, utf16_spans),
            )
            if fits_characters and fits_utf16:
                self._ambiguous.append((document, spans, utf16_spans, place))
                return document
            if fits_characters or fits_utf16:
                self._in_utf16.add(fits_utf16)
            if fits_utf16:
                spans = utf16_spans
                self.note(_UTF16, place)
        self._label(document, spans, place)
        return document

    def _label(self, document: Document, spans: list[CharacterSpan], place: str) -> None:
        """Write the spans into `document.tags`. Where spans overlap, the longer one wins."""
        text, tags = document.text, document.tags or []
        starts, ends = ([each[side] for each in document.bounds] for side in (0, 1))
        for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
            if not 0 <= span.start <= span.end <= len(text):
                raise InputError(
                    f"the span {span.start} to {span.end} is not within the text's "
                    f"{len(text):,} characters; count characters from 0, with the end excluded"
                )
            if not _matches_quote(text, span):
                self.note(_QUOTE_DIFFERS, place)
            first, end = bisect_right(ends, span.start), bisect_left(starts, span.end)
            if first >= end or span.start == span.end:
                self.note(_EMPTY, place)
            elif any(tag != "O" for tag in tags[first:end]):
                self.note(_OVERLAP, place)
            else:
                if starts[first] < span.start or span.end < ends[end - 1]:
                    self.note(_SPLITS_TOKEN, place)
                tags[first:end] = [f"B-{span.label}", *[f"I-{span.label}"] * (end - first - 1)]


def _from_utf16(text: str, spans: list[CharacterSpan]) -> list[CharacterSpan]:
    """Convert offsets from UTF-16 code units to characters. One that fits no character is -1."""
    if max(text, default="") <= "\uffff":
        return spans
    units = offsets_of([1 + (character > "\uffff") for character in text]).tolist()
    places = {unit: place for place, unit in enumerate(units)}
    return [s._replace(start=places.get(s.start, -1), end=places.get(s.end, -1)) for s in spans]


def _offsets_fit(document: Document, spans: list[CharacterSpan]) -> bool:
    """Return whether each span covers its quoted text or, if it has none, whole tokens."""
    text = document.text
    starts, ends = ({each[side] for each in document.bounds} for side in (0, 1))

    def fits(span: CharacterSpan) -> bool:
        held = text[span.start : span.end]
        start = span.start + len(held) - len(held.lstrip())
        on_tokens = start in starts and start + len(held.strip()) in ends
        return _matches_quote(text, span) if span.quote else on_tokens

    return all(0 <= span.start <= span.end <= len(text) and fits(span) for span in spans)


def _matches_quote(text: str, span: CharacterSpan) -> bool:
    """Compare a span with its quoted text, allowing for trimming and escaped line breaks."""
    if span.quote is None:
        return True
    given, held = (each.replace("\\n", " ") for each in (span.quote, text[span.start : span.end]))
    return given.split() == held.split()
