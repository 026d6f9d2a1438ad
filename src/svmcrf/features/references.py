"""What can be said of a token in a bibliographic reference: cue words, and where it stands."""

from collections.abc import Callable

import numpy as np

from svmcrf.arrays import Bools, Ints
from svmcrf.data.sequences import Column
from svmcrf.features.tokens import closing, core, kind, opening

_CUE_WORDS = {
    "month": """january february march april may june july august september october november
        december jan feb mar apr jun jul aug sep sept oct nov dec spring summer fall autumn winter""",
    "editor": "editor editors ed eds edited",
    "meeting": """proceedings proc conference conf symposium symp workshop congress colloquium
        meeting annual international intl int national joint european advances""",
    "ordinal": """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
        thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""",
    "journal": """journal transactions trans letters lett review rev magazine annals ann bulletin
        communications comm commun acta quarterly notices surveys newsletter cacm jacm""",
    "society": "acm ieee siam aaai ijcai ifip usenix sigplan sigmod sigcomm sigart sigops spie",
    "publisher": """press publishers publisher publishing publications verlag springer
        springer-verlag wiley sons elsevier kluwer morgan kaufmann kaufman addison-wesley addison
        wesley prentice-hall prentice mcgraw-hill north-holland erlbaum academic pergamon plenum
        freeman chapman ablex pitman birkhauser books""",
    "institution": """university univ universitat universite department dept institute inst
        laboratory laboratories lab labs school college center centre faculty division corporation
        corp inria""",
    "report": "technical tech report rep tr thesis dissertation phd ph.d master's masters memo",
    "pages": "pages page pp pgs",
    "volume": "volume vol no number issue",
    "note": """appear submitted preparation unpublished manuscript forthcoming available personal
        preprint draft accepted reprinted revised""",
    "place": """usa u.s.a uk england scotland france germany italy spain japan china canada
        australia netherlands sweden norway denmark finland switzerland austria belgium portugal
        greece israel india ireland mexico california massachusetts texas washington florida
        pennsylvania illinois oregon colorado arizona virginia maryland michigan ohio jersey york
        london paris berlin heidelberg amsterdam dordrecht tokyo kyoto vienna rome edinburgh oxford
        cambridge boston chicago seattle portland pittsburgh philadelphia atlanta austin denver
        orlando toronto montreal vancouver sydney san santa los angeles francisco diego mateo jose
        palo alto menlo berkeley englewood cliffs hillsdale""",
    "in": "in",
}
_CUES = {word: name for name, words in _CUE_WORDS.items() for word in words.split()}
_STATES = "AZ CA CO CT DC FL GA IL MA MD MI MN NC NH NJ NM NY OH OR PA RI TN TX UT VA WA WI"
_CUES_BY_CASE = dict.fromkeys(_STATES.split(), "place") | {"In": "In"}


def cue(token: str) -> str:
    """The word list that a token is in, or `year` or `range`."""
    word = core(token)
    if word[:1].isdigit() and word.endswith(("st", "nd", "rd", "th")):
        return "ordinal"
    if kind(token) in ("year", "range"):
        return kind(token)
    listed = _CUES_BY_CASE.get(word.replace(".", "")) or _CUES.get(word.lower(), "")
    return "" if listed == "in" else listed


def each(function: Callable[[str], str], tokens: Column) -> Column:
    """`function` of every token, called once for each distinct one."""
    return Column(tokens.codes, tuple(map(function, tokens.values)))


def _where(test: Callable[[str], object], tokens: Column) -> Bools:
    return np.array([bool(test(token)) for token in tokens.values], bool)[tokens.codes]


def _ends_phrase(token: str) -> bool:
    """Whether its punctuation may end a field: an initial's or an abbreviation's stop does not."""
    if closing(token) == "." and kind(token) in ("initials", "letter"):
        return False
    if closing(token) == "." and len(token) <= 5 and token[0].isupper() and not token.isupper():
        return False
    return any(mark in closing(token) for mark in '.,;)"')


def _ends_sentence(token: str) -> bool:
    return _ends_phrase(token) and any(mark in closing(token) for mark in '."')


def _cut_after(marks: Bools, offsets: Ints) -> Ints:
    """The offsets of the pieces that cutting the references after each mark gives."""
    return np.union1d(offsets, np.flatnonzero(marks) + 1)


def _bounds(offsets: Ints) -> tuple[Ints, Ints]:
    """For each token, where its piece starts and ends."""
    lengths = np.diff(offsets)
    return np.repeat(offsets[:-1], lengths), np.repeat(offsets[1:], lengths)


def _before(marks: Bools, offsets: Ints) -> Ints:
    """For each token, the marks before it in its piece."""
    counts = np.cumsum(marks) - marks
    return counts - counts[_bounds(offsets)[0]]


def _counts(counts: Ints, most: int) -> Column:
    return Column(np.clip(counts, 0, most).astype(np.int32), tuple(map(str, range(most + 1))))


def _nearest_cue(tokens: Column, offsets: Ints, direction: int) -> Column:
    """The first cue at or after (1), or at or before (-1), each token in its piece."""
    cues = each(cue, tokens)
    places = np.concatenate(([-1], np.flatnonzero(_where(bool, cues)), [len(tokens)]))
    here = np.arange(len(tokens))
    if direction > 0:
        nearest = places[np.searchsorted(places, here)]
    else:
        nearest = places[np.searchsorted(places, here, "right") - 1]
    start, end = _bounds(offsets)
    inside = (start <= nearest) & (nearest < end)
    codes = np.where(inside, cues.codes.take(nearest, mode="clip"), len(cues.values))
    return Column(codes.astype(np.int32), (*cues.values, "none"))


def _position(tokens: Column, offsets: Ints) -> Column:
    start, end = _bounds(offsets)
    return _counts(8 * (np.arange(len(tokens)) - start) // (end - start), 7)


def _enclosed(opens: str, closes: str) -> "Layout":
    def depth(tokens: Column, offsets: Ints) -> Column:
        opened = _where(lambda token: set(opening(token)) & set(opens), tokens)
        closed = _where(lambda token: set(closing(token)) & set(closes), tokens)
        return _counts(_before(opened, offsets) + opened - _before(closed, offsets), 1)

    return depth


def _count_of(test: Callable[[str], object], most: int) -> "Layout":
    return lambda tokens, offsets: _counts(_before(_where(test, tokens), offsets), most)


def _count_ahead(test: Callable[[str], object], most: int) -> "Layout":
    def ahead(tokens: Column, offsets: Ints) -> Column:
        backwards = _before(_where(test, tokens)[::-1], offsets[-1] - offsets[::-1])
        return _counts(backwards[::-1], most)

    return ahead


def _share_of(test: Callable[[str], object]) -> "Layout":
    def share(tokens: Column, offsets: Ints) -> Column:
        start, end = _bounds(offsets)
        counts = np.concatenate(([0], np.cumsum(_where(test, tokens))))
        return _counts(np.ceil(3 * (counts[end] - counts[start]) / (end - start)), 3)

    return share


def _within(ends: Callable[[str], bool], layout: "Layout") -> "Layout":
    """`layout`, with each phrase or sentence taken as a reference of its own."""
    return lambda tokens, offsets: layout(tokens, _cut_after(_where(ends, tokens), offsets))


def _first(function: Callable[[str], str]) -> "Layout":
    return lambda tokens, offsets: each(function, tokens).take(_bounds(offsets)[0])


def _last(function: Callable[[str], str]) -> "Layout":
    return lambda tokens, offsets: each(function, tokens).take(_bounds(offsets)[1] - 1)


def _length(tokens: Column, offsets: Ints) -> Column:
    start, end = _bounds(offsets)
    return _counts(end - start, 6)


def _is_lower(token: str) -> bool:
    return kind(token) == "lower"


Layout = Callable[[Column, Ints], Column]
"""From all tokens and their references' offsets to a value for each token."""

LAYOUT_TRANSFORMS: dict[str, Layout] = {
    "cue": lambda tokens, _: each(cue, tokens),
    "position": _position,
    "quoted": _enclosed("\"`'“", "\"'”"),
    "bracketed": _enclosed("([", ")]"),
    "sentences_before": _count_of(_ends_sentence, 4),
    "phrases_ahead": _count_ahead(_ends_phrase, 5),
    "lower_before": _count_of(lambda token: _is_lower(token) and token != "and", 1),
    "editor_ahead": _count_ahead(lambda token: cue(token) == "editor", 1),
    "cue_before": lambda tokens, offsets: _nearest_cue(tokens, offsets, -1),
    "cue_ahead": lambda tokens, offsets: _nearest_cue(tokens, offsets, 1),
    "phrase_cue_before": _within(_ends_phrase, lambda t, o: _nearest_cue(t, o, -1)),
    "phrase_cue_ahead": _within(_ends_phrase, lambda t, o: _nearest_cue(t, o, 1)),
    "phrase_first": _within(_ends_phrase, _first(lambda token: core(token).lower())),
    "phrase_last": _within(_ends_phrase, _last(lambda token: core(token).lower())),
    "phrase_closing": _within(_ends_phrase, _last(closing)),
    "phrase_length": _within(_ends_phrase, _length),
    "phrase_lower": _within(_ends_phrase, _share_of(_is_lower)),
    "phrase_initials": _within(_ends_phrase, _share_of(lambda token: kind(token) == "initials")),
}
