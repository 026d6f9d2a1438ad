import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import InputError
from svmcrf.features.text import Step, TextEncoder, fit_text
from svmcrf.io.datasets.load import load_dataset
from svmcrf.settings.sections import FeatureSettings
from svmcrf.storage import archive

CHUNKING = (Path(__file__).parents[2] / "workflow/templates/chunking.txt").read_text()


def sequences(sentences):
    """From lists of (word, tag)."""
    words, tags = zip(*(item for sentence in sentences for item in sentence), strict=True)
    text = {"word": Column.of(words), "tag": Column.of(tags)}
    offsets = offsets_of([len(sentence) for sentence in sentences])
    return Sequences(offsets, np.empty((len(words), 0), np.float32), text=text)


def tagged(*lines):
    return sequences([[(word, str(len(word))) for word in line.split()] for line in lines])


def fired(encoder, data):
    """For each item, {attribute's name: value}."""
    rows, names = encoder.transform(data), encoder.names()
    assert len(set(names)) == len(names) == encoder.width == rows.width
    items = [
        {names[c]: v for c, v in zip(rows.columns[a:b], rows.values[a:b], strict=True)}
        for a, b in zip(rows.starts, rows.starts[1:], strict=False)
    ]
    assert sum(map(len, items)) == len(rows.columns), "a row repeats a column"
    return items


def expanded(lines, sentences):
    """CRF++'s rule, on strings."""

    def cell(sentence, row, column):
        if row < 0:
            return f"_B{row}"
        return sentence[row][column] if row < len(sentence) else f"_B+{row - len(sentence) + 1}"

    def expand(line, sentence, at):
        macro = r"%x\[(.*?),(.*?)\]"
        return re.sub(macro, lambda m: cell(sentence, at + int(m[1]), int(m[2])), line)

    return [
        Counter(expand(line, sentence, at) for line in lines)
        for sentence in sentences
        for at in range(len(sentence))
    ]


items = st.tuples(st.sampled_from(["a", "b", "é", "", "_B-1", "N"]), st.sampled_from("NVa"))
corpora = st.lists(st.lists(items, min_size=1, max_size=5), min_size=1, max_size=5)
macros = st.builds("%x[{},{}]/".format, st.integers(-3, 3), st.integers(0, 1))
template_lines = st.builds(
    lambda name, parts: name + "".join(parts),
    st.sampled_from(["U:", "U1:", "B1:"]),
    st.lists(macros, max_size=3),
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(template_lines, min_size=1, max_size=6), corpora, corpora, st.integers(1, 3))
def test_attributes_equal_those_of_expanding_strings(lines, train, test, min_count):
    encoders = fit_text(sequences(train), FeatureSettings(template="\n".join(lines)), min_count)
    for kind, encoder in zip("UB", encoders, strict=True):
        own = [line for line in lines if line[0] == kind and (kind == "U" or "%" in line)]
        counts = sum(expanded(own, train), Counter())
        kept = {name for name in counts if counts[name] >= min_count or name.endswith(":")}
        assert set(encoder.names()) == kept
        wanted = [{n: c for n, c in item.items() if n in kept} for item in expanded(own, test)]
        assert fired(encoder, sequences(test)) == wanted


def test_long_conjunctions_over_many_words_stay_exact():
    words = [(f"w{number}", "") for number in range(3000)]
    line = "U:" + "/".join(f"%x[{row},0]" for row in range(-6, 7))  # 3000 ** 13 combinations
    encoder, _ = fit_text(sequences([words]), FeatureSettings(template=line), 1)
    test = [words[:20], words[19::-1], words[-20:]]
    known = {name for item in expanded([line], [words]) for name in item}
    wanted = [{name: 1 for name in item if name in known} for item in expanded([line], test)]
    assert fired(encoder, sequences(test)) == wanted
    assert sum(map(len, wanted)) == 28


def test_categories_with_a_window():
    data = tagged("a bb")
    encoder, pairs = fit_text(data, FeatureSettings(window=1), 1)
    own, neighbours = {"word[0]=a", "tag[0]=1"}, {"+1:word[0]=bb", "+1:tag[0]=2"}
    assert set(fired(encoder, data)[0]) == own | neighbours | {"-1:word[0]=_B-1", "-1:tag[0]=_B-1"}
    assert pairs.transform(data).shape == (2, 0)


def test_an_unseen_word_keeps_what_it_shares_with_seen_ones():
    encoder, _ = fit_text(tagged("Walking on"), FeatureSettings(text="words"), 1)
    names = fired(encoder, tagged("Talking"))[0]
    assert {"word.suffix3[0]=ing", "word.outline[0]=Xx", "tag[0]=7"} <= set(names)
    assert not [name for name in names if "alking" in name or "hyphen" in name]


@pytest.mark.parametrize("text", ["categories", "words", "references"])
def test_a_sequence_gets_the_same_attributes_alone_and_after_storage(tmp_path, text):
    data = tagged('A. Ng. "On (x', "Ed.), pp. 1-2, 1990.", ".", 'In Proc. May 1990"')
    encoder, _ = fit_text(data, FeatureSettings(text=text), 1)
    archive.save(tmp_path / "encoder", encoder)
    loaded = archive.load(tmp_path / "encoder", TextEncoder)
    alone = [fired(loaded, data.take([index])) for index in range(len(data))]
    assert alone == data.split(fired(encoder, data))
    assert loaded.transform(data.take([])).shape == (0, encoder.width)


def test_an_encoder_holds_nothing_of_held_out_sequences():
    encoder, _ = fit_text(tagged("seen", "hidden").take([0]), FeatureSettings(text="words"), 1)
    assert "seen" in encoder.vocabulary
    assert "hidden" not in encoder.vocabulary


def test_columns_are_found_by_name():
    data = tagged("a bb")
    encoder, _ = fit_text(data, FeatureSettings(), 1)
    swapped = replace(data, text=dict(reversed(data.text.items())))
    assert fired(encoder, swapped) == fired(encoder, data)
    with pytest.raises(InputError, match="text column 'tag'"):
        encoder.transform(replace(data, text={"word": data.text["word"]}))


def test_no_text_gives_no_attributes():
    data = replace(tagged("a b"), text={})
    encoders = fit_text(data, FeatureSettings(text="words"), 1)
    assert [encoder.transform(data).shape for encoder in encoders] == [(2, 0), (2, 0)]


@pytest.mark.parametrize(
    "steps", [[], [(4, [6, 5])], [(4, [-1])], [(4, [9])], [(4, [4])], [(9, [16])], [(0, [5])]]
)
def test_a_damaged_encoder_is_refused(steps):
    encoder, _ = fit_text(tagged("a b"), FeatureSettings(template="U:%x[0,0]"), 1)
    assert replace(encoder, steps=((Step(4, np.array([5, 6])),),)).names() == ("U:a", "U:b")
    with pytest.raises(InputError):
        replace(encoder, steps=(tuple(Step(radix, np.array(keys)) for radix, keys in steps),))


@pytest.mark.skipif(not os.environ.get("SVMCRF_DATA_MIRROR"), reason="needs the data mirror")
def test_chunking_has_as_many_weights_as_crfsgd_reports(tmp_path):
    data = load_dataset("conll2000", tmp_path)
    train = data.take(np.flatnonzero(data.folds == 0))
    encoder, _ = fit_text(train, FeatureSettings(template=CHUNKING), 3)
    assert encoder.width * 22 + 22 * 22 == 1_679_700
