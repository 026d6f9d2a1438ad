"""Templates, which define the attributes of text: CRF++ template files and the built-in sets."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Column
from svmcrf.errors import require
from svmcrf.features.references import REFERENCE_TRANSFORMS
from svmcrf.features.tokens import TOKEN_TRANSFORMS, map_tokens
from svmcrf.storage.schema import stored

AS_IS = "text"  # the transform that leaves a token unchanged
MAX_ROW = 50
MAX_OFFSET = 100  # a row, plus the widest window
MAX_MACROS = 2000
SYMBOLS_REACH = 4  # the set `symbols` reads this many neighbours on each side
_LONGEST_SYMBOL_GRAM = 4
SHORT = 12  # sequences that average up to this many tokens, such as queries, get wider features
_NEAR = 4  # in longer ones, the bags of words hold this many neighbours on each side
_LETTER_GRAMS = {length: [f"gram{length}_{start}" for start in range(10)] for length in (3, 4)}


def _gram(length: int, start: int) -> Callable[[Column, Ints], Column]:
    def gram(token: str) -> str:
        return token[start : start + length].lower() if start + length <= len(token) else ""

    return lambda tokens, _: map_tokens(gram, tokens)


def _first_word(tokens: Column, offsets: Ints) -> Column:
    return map_tokens(str.lower, tokens).take(np.repeat(offsets[:-1], np.diff(offsets)))


NAME_TRANSFORMS = {
    "first_word": _first_word,
    **{
        name: _gram(n, start)
        for n, names in _LETTER_GRAMS.items()
        for start, name in enumerate(names)
    },
}


def _name_bags(short: bool) -> dict[str, list[tuple[int, str]]]:
    """Return the bags of letter n-grams and of nearby words that the set `names` adds.

    Each bag's title maps to its members, as (offset, transform).
    """
    reach = SHORT if short else _NEAR
    return {
        **{f"gram{n}[0]": [(0, name) for name in names] for n, names in _LETTER_GRAMS.items()},
        f"lower[-{reach}..-1]": [(offset, "lower") for offset in range(-reach, 0)],
        f"lower[1..{reach}]": [(offset, "lower") for offset in range(1, reach + 1)],
    }


COLUMN_TRANSFORMS = REFERENCE_TRANSFORMS | NAME_TRANSFORMS

_MACRO = re.compile(r"%x\[([-+]?[0-9]{1,9}),([0-9]{1,9})\]")

# In a built-in set, `a[-1]|b[0]` joins transform a of the previous token with b of this one.
_WORDS = """
    text[0] lower[0] shape[0] outline[0] hyphen[0]
    prefix1[0] prefix2[0] prefix3[0] prefix4[0]
    suffix1[0] suffix2[0] suffix3[0] suffix4[0] suffix5[0]
    lower[-2] lower[-1] lower[1] lower[2] lower[-1]|lower[0] lower[0]|lower[1]
    suffix3[-1] suffix3[1] outline[-1]|outline[0] outline[0]|outline[1]
"""
_REFERENCES = """
    core[0] stem[0] ending[0] outline[0] kind[0] cue[0] opening[0] closing[0]
    core[-1] core[1] kind[-1] kind[1] cue[-1] cue[1] closing[-1] closing[1] opening[1]
    kind[-1]|closing[-1] kind[0]|closing[0] closing[-1]|kind[0]
    position[0] quoted[0] bracketed[0] sentences_before[0] phrases_ahead[0] lower_before[0]
    editor_ahead[0] cue_before[0] cue_ahead[0] phrase_cue_before[0] phrase_cue_ahead[0]
    phrase_first[0] phrase_last[0] phrase_closing[0] phrase_length[0] phrase_lower[0]
    phrase_initials[0]
"""
# For each text column after the first, such as parts of speech.
_OTHER_COLUMNS = """
    other[-2] other[-1] other[0] other[1] other[2]
    other[-2]|other[-1] other[-1]|other[0] other[0]|other[1] other[1]|other[2]
    other[-2]|other[-1]|other[0] other[-1]|other[0]|other[1] other[0]|other[1]|other[2]
    lower[0]|other[0] lower[-1]|other[0] other[-1]|lower[0] lower[0]|other[1]
"""
_NAMES = f"{_WORDS} lower[-2]|lower[-1] lower[1]|lower[2]"
_NAMES_IN_SHORT_SEQUENCES = "lower[-3] lower[3] first_word[0]|lower[-1]"
# For letters or residues: each neighbour, and each n-gram that includes or touches the item.
_SYMBOLS = " ".join(
    "|".join(f"text[{offset}]" for offset in range(start, start + length))
    for length in range(1, _LONGEST_SYMBOL_GRAM + 1)
    for start in range(-SYMBOLS_REACH, SYMBOLS_REACH - length + 2)
    if length == 1 or -length <= start <= 1
)
_BUILT_IN = {"words": _WORDS, "names": _NAMES, "references": _REFERENCES, "symbols": _SYMBOLS}


@stored("atom")
@dataclass(frozen=True)
class Atom:
    """A transform of one text column, `offset` items from the current one."""

    offset: int
    column: str
    transform: str = AS_IS

    def __post_init__(self) -> None:
        require(abs(self.offset) <= MAX_OFFSET, f"a template reaches over {MAX_OFFSET} items")
        known = self.transform in (AS_IS, *TOKEN_TRANSFORMS, *COLUMN_TRANSFORMS)
        require(known, f"no transform is called {self.transform!r}")


@stored("template")
@dataclass(frozen=True)
class Template:
    """A pattern that gives each item an attribute, such as `word[-1]|word[0]=the|cat`.

    The attribute's name is `pieces`, with the values of one variant's atoms between them. Most
    templates have one variant. One with several gives a bag of words, as its variants share their
    attributes.
    """

    pieces: tuple[str, ...]
    variants: tuple[tuple[Atom, ...], ...]

    def __post_init__(self) -> None:
        sizes = {len(atoms) for atoms in self.variants}
        require(sizes == {len(self.pieces) - 1}, "a template's text does not fit its atoms")

    def shifted(self, step: int) -> "Template":
        """Return the template that gives the same attributes for the item at offset `step`."""
        variants = tuple(
            tuple(replace(atom, offset=atom.offset + step) for atom in atoms)
            for atoms in self.variants
        )
        return Template((f"{step:+}:{self.pieces[0]}", *self.pieces[1:]), variants)


def parse_templates(text: str, columns: tuple[str, ...]) -> tuple[list[Template], list[Template]]:
    """Parse a CRF++ file into its `U` templates, and those `B` templates that have macros."""
    require(text.count("%") <= MAX_MACROS, f"the template has over {MAX_MACROS} macros; cut some")
    variants: dict[tuple[str, ...], list[tuple[Atom, ...]]] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if line and not line.startswith("#"):
            pieces, atoms = _parse_line(line, columns, f"template, line {number}")
            variants.setdefault(pieces, []).append(atoms)
    require(variants, "the template has no U or B lines; add one, such as U00:%x[0,0]")
    templates = [Template(pieces, tuple(atoms)) for pieces, atoms in variants.items()]
    return (
        [t for t in templates if t.pieces[0].startswith("U")],
        [t for t in templates if t.pieces[0].startswith("B") and len(t.pieces) > 1],
    )


def _parse_line(
    line: str, columns: tuple[str, ...], place: str
) -> tuple[tuple[str, ...], tuple[Atom, ...]]:
    require(line[0] in "UB", f"{place}: starts with {line[0]!r}; start it with U, B or #")
    parts = _MACRO.split(line)
    pieces = tuple(parts[::3])
    require("%" not in "".join(pieces), f"{place}: a macro is malformed; write %x[row,column]")
    atoms = []
    for row, column in zip(map(int, parts[1::3]), map(int, parts[2::3]), strict=True):
        require(abs(row) <= MAX_ROW, f"{place}: row {row} is too far; stay within {MAX_ROW}")
        require(
            column < len(columns),
            f"{place}: there is no text column {column}; "
            f"use 0 to {len(columns) - 1} (the label does not count)",
        )
        atoms.append(Atom(row, columns[column]))
    return pieces, tuple(atoms)


def built_in_templates(name: str, columns: tuple[str, ...], short: bool = False) -> list[Template]:
    """Return the templates of the set `name`, which is a value of `features.text`.

    `short` says that the training sequences average at most `SHORT` tokens.
    """
    if name == "categories":
        return [_named([Atom(0, column)]) for column in columns]
    first, *others = columns
    templates = [_built_in(entry, first, first) for entry in _BUILT_IN[name].split()]
    if name == "names":
        if short:
            templates += [_built_in(e, first, first) for e in _NAMES_IN_SHORT_SEQUENCES.split()]
        templates += [_bag(title, members, first) for title, members in _name_bags(short).items()]
    for other in others:
        templates += [_built_in(entry, first, other) for entry in _OTHER_COLUMNS.split()]
    return templates


def _bag(title: str, members: list[tuple[int, str]], column: str) -> Template:
    variants = tuple((Atom(offset, column, transform),) for offset, transform in members)
    return Template((f"{column}.{title}=", ""), variants)


def _built_in(entry: str, first: str, other: str) -> Template:
    return _named(
        [
            Atom(int(offset), other) if name == "other" else Atom(int(offset), first, name)
            for name, offset in re.findall(r"(\w+)\[(-?\d)\]", entry)
        ]
    )


def _named(atoms: list[Atom]) -> Template:
    """Make a template whose attributes read like `word.lower[-1]|tag[0]=the|NN`."""
    name = "|".join(
        f"{atom.column}{'' if atom.transform == AS_IS else '.' + atom.transform}[{atom.offset}]"
        for atom in atoms
    )
    return Template((f"{name}=", *["|"] * (len(atoms) - 1), ""), (tuple(atoms),))


def with_window(templates: Iterable[Template], window: int) -> list[Template]:
    """Add copies of the templates for `window` neighbours on each side, without duplicates."""
    widened = list(templates)
    known = {template.variants for template in widened}
    for template in tuple(widened):
        for step in range(-window, window + 1):
            shifted = template.shifted(step)
            if shifted.variants not in known:
                known.add(shifted.variants)
                widened.append(shifted)
    return widened
