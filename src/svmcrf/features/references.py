"""Features for parsing bibliographic references: cue words, and a token's place among the rest.

A transform here sees all tokens, cut into pieces. A piece is a whole reference or, under
`_per_phrase`, a phrase between punctuation marks.
"""

from collections.abc import Callable

import numpy as np

from svmcrf.arrays import Bools, Ints
from svmcrf.data.sequences import Column
from svmcrf.features.tokens import cached, closing, core, kind, map_tokens, opening

# Words that hint at a field of a reference.
_CUE_WORDS = {
    "month": """january february march april may june july august september october november
        december jan feb mar apr jun jul aug sep sept oct nov dec
        spring summer fall autumn winter""",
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
}
_CUES = {word: name for name, words in _CUE_WORDS.items() for word in words.split()}
_STATES = "AZ CA CO CT DC FL GA IL MA MD MI MN NC NH NJ NM NY OH OR PA RI TN TX UT VA WA WI"
_CUES_BY_CASE = dict.fromkeys(_STATES.split(), "place") | {"In": "In"}


@cached
def cue(token: str) -> str:
    """Return the name of the word list that holds a token, `year`, `range`, or an empty string."""
    word = core(token)
    if word[:1].isdigit() and word.endswith(("st", "nd", "rd", "th")):
        return "ordinal"
    if kind(token) in ("year", "range"):
        return kind(token)
    return _CUES_BY_CASE.get(word.replace(".", "")) or _CUES.get(word.lower(), "")


ColumnTransform = Callable[[Column, Ints], Column]
"""A function from all tokens, and the offsets of their pieces, to a value for each token."""

Test = Callable[[str], bool]


@cached
def _ends_phrase(token: str) -> bool:
    """Return True if a token's punctuation may end a field. An abbreviation's stop does not."""
    abbreviated = len(token) <= 5 and token[:1].isupper() and not token.isupper()
    if closing(token) == "." and (abbreviated or kind(token) in ("initials", "letter")):
        return False
    return any(mark in closing(token) for mark in '.,;)"')


def _ends_sentence(token: str) -> bool:
    return _ends_phrase(token) and any(mark in closing(token) for mark in '."')


def _word(token: str) -> str:
    return core(token).lower()


def _where(test: Test, tokens: Column) -> Bools:
    return np.fromiter(map(test, tokens.values), bool)[tokens.codes]


def _bounds(offsets: Ints) -> tuple[Ints, Ints]:
    """Return, for each token, where its piece starts and ends."""
    lengths = np.diff(offsets)
    return np.repeat(offsets[:-1], lengths), np.repeat(offsets[1:], lengths)


def _before(marks: Bools, offsets: Ints) -> Ints:
    """Count, for each token, the marked tokens before it in its piece."""
    counts: Ints = np.cumsum(marks) - marks
    return counts - counts[_bounds(offsets)[0]]


def _capped(counts: Ints, most: int) -> Column:
    return Column(np.clip(counts, 0, most).astype(np.int32), tuple(map(str, range(most + 1))))


def _position(tokens: Column, offsets: Ints) -> Column:
    """Return which eighth of its piece each token is in."""
    start, end = _bounds(offsets)
    return _capped(8 * (np.arange(len(tokens)) - start) // (end - start), 7)


def _length(tokens: Column, offsets: Ints) -> Column:
    start, end = _bounds(offsets)
    return _capped(end - start, 6)


def _latest_cue(tokens: Column, offsets: Ints) -> Column:
    """Return the last cue at or before each token, within its piece."""
    cues = map_tokens(cue, tokens)
    latest = np.maximum.accumulate(np.where(_where(bool, cues), np.arange(len(cues)), -1))
    codes = np.where(latest >= _bounds(offsets)[0], cues.codes[latest], len(cues.values))
    return Column(codes, (*cues.values, "none"))


def _first(function: Callable[[str], str]) -> ColumnTransform:
    return lambda tokens, offsets: map_tokens(function, tokens).take(_bounds(offsets)[0])


def _count_before(test: Test, most: int) -> ColumnTransform:
    return lambda tokens, offsets: _capped(_before(_where(test, tokens), offsets), most)


def _share_of(wanted: str) -> ColumnTransform:
    """Make a transform that gives the share of a piece's tokens of one kind, in thirds."""

    def share(tokens: Column, offsets: Ints) -> Column:
        start, end = _bounds(offsets)
        counts = np.cumsum(np.append(False, _where(lambda token: kind(token) == wanted, tokens)))
        return _capped(np.ceil(3 * (counts[end] - counts[start]) / (end - start)), 3)

    return share


def _enclosed(opens: str, closes: str) -> ColumnTransform:
    """Make a transform that gives 1 to the tokens between an opening and a closing mark."""

    def depth(tokens: Column, offsets: Ints) -> Column:
        opened = _where(lambda token: not set(opens).isdisjoint(opening(token)), tokens)
        closed = _where(lambda token: not set(closes).isdisjoint(closing(token)), tokens)
        return _capped(_before(opened, offsets) + opened - _before(closed, offsets), 1)

    return depth


def _backwards(transform: ColumnTransform) -> ColumnTransform:
    """Make a transform run from right to left, so that it describes the later tokens."""

    def backwards(tokens: Column, offsets: Ints) -> Column:
        reverse = slice(None, None, -1)
        return transform(tokens.take(reverse), len(tokens) - offsets[reverse]).take(reverse)

    return backwards


def _per_phrase(transform: ColumnTransform) -> ColumnTransform:
    """Make a transform treat each phrase as a piece."""

    def per_phrase(tokens: Column, offsets: Ints) -> Column:
        cuts = np.flatnonzero(_where(_ends_phrase, tokens)) + 1
        return transform(tokens, np.union1d(offsets, cuts))

    return per_phrase


REFERENCE_TRANSFORMS: dict[str, ColumnTransform] = {
    "cue": lambda tokens, _: map_tokens(cue, tokens),
    "position": _position,
    "quoted": _enclosed("\"`'“", "\"'”"),
    "bracketed": _enclosed("([", ")]"),
    "sentences_before": _count_before(_ends_sentence, 4),
    "phrases_ahead": _backwards(_count_before(_ends_phrase, 5)),
    "lower_before": _count_before(lambda token: kind(token) == "lower" and token != "and", 1),
    "editor_ahead": _backwards(_count_before(lambda token: cue(token) == "editor", 1)),
    "cue_before": _latest_cue,
    "cue_ahead": _backwards(_latest_cue),
    "phrase_cue_before": _per_phrase(_latest_cue),
    "phrase_cue_ahead": _per_phrase(_backwards(_latest_cue)),
    "phrase_first": _per_phrase(_first(_word)),
    "phrase_last": _per_phrase(_backwards(_first(_word))),
    "phrase_closing": _per_phrase(_backwards(_first(closing))),
    "phrase_length": _per_phrase(_length),
    "phrase_lower": _per_phrase(_share_of("lower")),
    "phrase_initials": _per_phrase(_share_of("initials")),
}
