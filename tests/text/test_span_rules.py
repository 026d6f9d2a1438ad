import itertools
import re

import numpy as np
import pytest

from svmcrf import CRF, Choose, InputError
from svmcrf.data.sequences import Column
from svmcrf.data.spans import Tags, spans
from svmcrf.model.span_rules import SchemeRules, Spans

GRAMMARS = {
    "BI": r"(O |B-(\w) (I-\2 )*)*",
    "BIES": r"(O |S-\w |B-(\w) (I-\2 )*E-\2 )*",
    "BILU": r"(O |U-\w |B-(\w) (I-\2 )*L-\2 )*",
    "BMES": r"(O |S-\w |B-(\w) (M-\2 )*E-\2 )*",
}
X = [["a", "b", "c"], ["c", "a"], ["d", "e", "c"]] * 3
Y = [["B-x", "I-x", "O"], ["O", "B-x"], ["B-y", "I-y", "O"]] * 3
NEW = [["e", "c", "c"]]
CHOOSING = Choose(effort="normal")


def legal(labels, prefixes="BI"):
    return bool(re.fullmatch(GRAMMARS[prefixes], "".join(f"{label} " for label in labels)))


@pytest.mark.parametrize("prefixes", GRAMMARS)
def test_the_bars_are_the_schemes_grammar(prefixes):
    labels = ["O", *(f"{prefix}-{kind}" for prefix in prefixes for kind in "xy")]
    bars = SchemeRules.of(Tags.of(labels))
    for length in (1, 2, 3):
        for codes in itertools.product(range(len(labels)), repeat=length):
            kept = not bars.breaches(np.array(codes), np.array([0, length]))
            assert kept == legal([labels[code] for code in codes], prefixes)


@pytest.mark.parametrize("decoding", ["viterbi", "marginal"])
def test_every_decoding_obeys_the_scheme(decoding):
    free = CRF(decoding=decoding, parts=[Spans(scheme=False)], sigma=10).fit(X, Y)
    assert not legal(free.predict(NEW)[0])
    model = CRF(decoding=decoding, sigma=10).fit(X, Y)
    assert legal(model.predict(NEW)[0])
    (best,) = model.predict_n_best(NEW, 1000)
    every = itertools.product(model.classes_, repeat=3)
    assert {tuple(labels) for labels, _ in best} == set(filter(legal, every))
    assert sum(probability for _, probability in best) == pytest.approx(1, abs=1e-4)
    inside = np.char.startswith(model.classes_.astype(str), "I")
    assert not model.predict_marginals(NEW)[0][0, inside].any()


def test_iob1_keeps_its_answers():
    iob1 = [[label.replace("B-", "I-") for label in labels] for labels in Y] + [["I-x", "B-x"]]
    assert CRF().fit([*X, ["a", "a"]], iob1).predict([["a"]]) == [["I-x"]]
    with pytest.raises(InputError, match="keep none of"):
        CRF(parts=[Spans(scheme=True)]).fit(X, iob1[:-1])
    with pytest.raises(InputError, match="needs labels such as"):
        CRF(parts=[Spans(balance=1)]).fit([["a", "b"]], [["noun", "verb"]])


def test_the_balance_is_a_bonus_for_each_span_and_leaves_its_confidence():
    def odds(model):
        return {tuple(path): np.log(p) for path, p in model.predict_n_best(NEW, 1000)[0]}

    plain = CRF().fit(X, Y)
    keen = CRF(parts=[Spans(balance=3, temperature=2)]).fit(X, Y)
    before, after = odds(plain), odds(keen)
    counts = {path: len(spans(Column.of([*path, "O"]), np.array([0, 4]))) for path in before}
    assert np.ptp([2 * after[path] - before[path] - 3 * counts[path] for path in before]) < 1e-3

    cooled = CRF(parts=[Spans(temperature=2)]).fit(X, Y)
    assert keen.tag("c a")[-1].confidence == pytest.approx(cooled.tag("c a")[-1].confidence, 1e-4)


def test_the_balance_is_chosen_for_span_f1_unless_it_is_written():
    """Two fifths of the words after `to` are places, and nothing says which."""
    rng = np.random.default_rng(0)
    X = [["go", "to", "it"]] * 4000
    y = [["O", "O", "B-LOC" if rng.random() < 0.4 else "O"] for _ in X]
    chosen = CRF(text="words", parts=[CHOOSING]).fit(X, y)
    (span,) = chosen.tag("go to it")
    assert span.confidence == pytest.approx(0.4, abs=0.05)
    assert CRF(text="words", parts=[CHOOSING, Spans(balance=0)]).fit(X, y).tag("go to it") == []


def test_names_have_bags_of_letters_and_neighbours():
    model = CRF(text="names").fit([["Banana", "x"]], [["a", "b"]])
    names = {weight.attribute for weight in model.strongest_weights(1000)}
    assert {"0.gram3[0]=nan", "0.gram4[0]=anan", "0.lower[-12..-1]=banana"} <= names
    model.fit([["a", "b"] * 9], [["a", "b"] * 9])
    assert "0.lower[1..4]=b" in {weight.attribute for weight in model.strongest_weights(1000)}
