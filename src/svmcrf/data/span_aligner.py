"""Convert the character spans that annotation tools export into IOB2 tags of tokens."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

from svmcrf.data.documents import Document
from svmcrf.data.offsets import COUNTINGS, Counting
from svmcrf.data.sequences import UNKNOWN
from svmcrf.data.tokenisers import Tokeniser, token_bounds
from svmcrf.errors import InputError, require

_PLACES_SHOWN = 10
_QUOTE_KEYS = {"entity", "word", "words", "mention", "surface", "value", "token", "span"}
_NEAR = 2000  # characters
_SPLITS_TOKEN = (
    "spans that cut a token, and were widened to hold it (a finer tokeniser may fit them)"
)
_OVERLAP = "spans that overlap a longer or earlier one, and were left out"
_EMPTY = "spans that hold no token, and were left out"
_QUOTE_DIFFERS = "spans whose own text is not what their offsets give; the offsets were used"
# How well a span fits its text.
_OUTSIDE, _MISQUOTED, _CUTS_TOKEN, _PADDED, _EXACT = -2, -1, 0, 1, 2


class CharacterSpan(NamedTuple):
    """A labelled range of characters, as an annotation tool exports it. `end` is excluded."""

    start: int
    end: int
    label: str
    quote: str | None = None  # the span's text, if the tool recorded it

    @classmethod
    def of(cls, span: Any, text: str = "") -> "CharacterSpan":
        """Parse `[start, end, label]`, or a dict with those keys or the variants that tools use.

        A key such as `entity` may hold an id, so it gives the quote only if `text` has its value
        near the span.
        """
        start: Any
        end: Any
        if isinstance(span, dict):
            start, end = (span.get(key, span.get(f"{key}_offset")) for key in ("start", "end"))
            label = next((span[key] for key in ("label", "labels", "type") if key in span), None)
            quote = span.get("text")
            if quote is None and is_whole(start) and (keys := _QUOTE_KEYS & span.keys()):
                near = text[max(int(start) - _NEAR, 0) : int(start) + _NEAR]
                others = (span[key] for key in sorted(keys))
                quote = next((q for q in others if isinstance(q, str) and q and q in near), None)
        else:
            shaped = isinstance(span, list | tuple) and len(span) >= 3
            start, end, label, quote = (*span[:3], None) if shaped else (None,) * 4
        require(
            is_whole(start)
            and is_whole(end)
            and isinstance(label, str | Integral)
            and str(label).strip(),
            f"{span!r:.80} is not a span; give whole numbers for start and end, and a label",
        )
        quote = quote if isinstance(quote, str) else None
        return cls(int(start), int(end), str(label).strip(), quote)


def is_whole(value: Any) -> bool:
    """Return whether a value is a whole number, which a data frame may have written as `9.0`."""
    if isinstance(value, int):
        return not isinstance(value, bool)
    return isinstance(value, Real) and value % 1 == 0


@dataclass(frozen=True, eq=False)
class _Marked:
    """A text whose tags wait for the choice of a way to count offsets."""

    document: Document
    place: str
    spans: list[CharacterSpan]  # as given
    # For each of `COUNTINGS`: the first one that gives the same spans, and how well those fit.
    same_as: tuple[int, ...]
    fits: tuple[tuple[int, ...], ...]


class SpanAligner:
    """Tags the texts of one export, and records each span that it had to adjust.

    Tools count offsets in different ways. So the texts are left untagged until `finish`, which uses
    the way that fits all of them best.
    """

    def __init__(self, tokeniser: Tokeniser) -> None:
        self.tokeniser = tokeniser
        self._places: dict[str, list[str]] = defaultdict(list)
        self._marked: list[_Marked] = []

    def note(self, what: str, place: str) -> None:
        """Record that the problem `what` occurs at `place`, for a warning from `finish`."""
        self._places[what].append(place)

    def document(
        self, text: str, spans: list[CharacterSpan], place: str, partial: bool = False
    ) -> Document:
        """Tokenise one text, which `place` identifies in messages.

        If its annotation is `partial`, the tokens outside its spans have no known label.
        """
        bounds = token_bounds(text, self.tokeniser)
        document = Document(text, bounds, [UNKNOWN if partial else "O"] * len(bounds))
        if spans:
            starts, ends = ({each[side] for each in bounds} for side in (0, 1))
            ways = [_in_characters(text, spans, counting) for counting in COUNTINGS]
            same_as = tuple(map(ways.index, ways))
            fits = {at: tuple(_fit(text, starts, ends, s) for s in ways[at]) for at in {*same_as}}
            each_way = tuple(fits[at] for at in same_as)
            self._marked.append(_Marked(document, place, spans, same_as, each_way))
        return document

    def finish(self) -> Iterator[str]:
        """Tag the texts, and yield a warning for each kind of problem."""
        ranked, tied = self._ranked()
        for each in self._marked:
            way = ranked[0]
            if min(each.fits[way]) < _CUTS_TOKEN:  # it cannot have been counted like the rest
                sound = (w for w in ranked if min(each.fits[w]) > _CUTS_TOKEN)
                way = next(sound, way)
            phrase = COUNTINGS[way].phrase
            rival = next((w for w in tied if each.same_as[w] != each.same_as[way]), None)
            if way in tied and rival is not None and min(each.fits[rival]) > _CUTS_TOKEN:
                self.note(
                    f"texts whose offsets fit whether they {phrase} or {COUNTINGS[rival].phrase}, "
                    "and were read the first way (a span's own `text` would settle it)",
                    each.place,
                )
            elif each.same_as[way]:
                self.note(f"texts whose offsets {phrase}, and were read so", each.place)
            spans = _in_characters(each.document.text, each.spans, COUNTINGS[way])
            self._tag(each.document, spans, each.spans, each.place)
        for what, places in self._places.items():
            distinct = list(dict.fromkeys(places))
            more = len(distinct) - _PLACES_SHOWN
            shown = ", ".join(distinct[:_PLACES_SHOWN])
            if more > 0:
                shown += f" and {more:,} more"
            yield f"{what}: {len(places):,}, at {shown}"

    def _ranked(self) -> tuple[list[int], list[int]]:
        """Return the ways to count, the best first, and those that are as good as the best.

        Including the end would mend any span that is one short, so it must fit nearly all of them.
        """
        totals = {}
        for way, counting in enumerate(COUNTINGS):
            fits = [fit for each in self._marked for fit in each.fits[way]]
            if not counting.end_included or fits.count(_EXACT) >= 0.9 * len(fits):
                totals[way] = sum(fits)
        ranked = sorted(totals, key=lambda way: -totals[way])
        best = [way for way in ranked if totals[way] == totals[ranked[0]]]
        return ranked, [way for way in best if not COUNTINGS[way].end_included]

    def _tag(
        self, document: Document, spans: list[CharacterSpan], given: list[CharacterSpan], place: str
    ) -> None:
        """Write the spans into `document.tags`. Where spans overlap, the longer one wins."""
        text, tags = document.text, document.tags or []
        for span, written in zip(spans, given, strict=True):
            if not 0 <= span.start <= span.end <= len(text):
                raise InputError(
                    f"{place}: the span {written.start} to {written.end} is not within the text's "
                    f"{len(text):,} characters; count characters from 0, with the end excluded"
                )
        starts, ends = ([each[side] for each in document.bounds] for side in (0, 1))
        for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
            if not _matches_quote(text, span):
                self.note(_QUOTE_DIFFERS, place)
            first, end = bisect_right(ends, span.start), bisect_left(starts, span.end)
            if first >= end or span.start == span.end:
                self.note(_EMPTY, place)
            elif any(tags[at] not in ("O", UNKNOWN) for at in range(first, end)):
                self.note(_OVERLAP, place)
            else:
                if starts[first] < span.start or span.end < ends[end - 1]:
                    self.note(_SPLITS_TOKEN, place)
                tags[first:end] = [f"B-{span.label}", *[f"I-{span.label}"] * (end - first - 1)]


def _in_characters(text: str, spans: list[CharacterSpan], way: Counting) -> list[CharacterSpan]:
    """Convert the spans' offsets to characters. One that falls at no character becomes -1."""
    if way.end_included:
        spans = [CharacterSpan(s.start, s.end + 1, *s[2:]) for s in spans]
    if (places := way.places(text)) is None:
        return spans
    return [CharacterSpan(places.get(s[0], -1), places.get(s[1], -1), *s[2:]) for s in spans]


def _fit(text: str, starts: set[int], ends: set[int], span: CharacterSpan) -> int:
    """Grade a span by its quoted text or, if it has none, by whether it covers whole tokens."""
    if not 0 <= span.start <= span.end <= len(text):
        return _OUTSIDE
    held = text[span.start : span.end]
    start, trimmed = span.start + len(held) - len(held.lstrip()), held.strip()
    if span.quote:
        if not _matches_quote(text, span):
            return _MISQUOTED
    elif start not in starts or start + len(trimmed) not in ends:
        return _CUTS_TOKEN
    return _EXACT if held in (trimmed, span.quote) else _PADDED


def _matches_quote(text: str, span: CharacterSpan) -> bool:
    """Compare a span with its quoted text, allowing for trimming and escaped line breaks."""
    if span.quote is None:
        return True
    given, held = (each.replace("\\n", " ") for each in (span.quote, text[span.start : span.end]))
    return given.split() == held.split()
