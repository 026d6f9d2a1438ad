"""Metrics against scikit-learn and against spans found by trying every interval."""

import re
from itertools import chain, combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, confusion_matrix, precision_recall_fscore_support

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column
from svmcrf.errors import InputError
from svmcrf.evaluation.metrics import confusions, measure, per_label

IOB = ["O", "B-NP", "I-NP", "B-work-of-art", "I-work-of-art"]
IOBES = [*IOB, "E-NP", "S-NP", "E-work-of-art", "S-work-of-art"]
quick = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def readings(true_labels, predicted_labels):
    """A true and a predicted reading of the same sequences."""
    item = st.tuples(st.sampled_from(true_labels), st.sampled_from(predicted_labels))
    sequences = st.lists(st.lists(item, min_size=1, max_size=7), min_size=1, max_size=5)
    return sequences.map(lambda rows: [[[i[side] for i in row] for row in rows] for side in (0, 1)])


def flat(sequences):
    return list(chain.from_iterable(sequences))


def measured(truth, predicted, *mode):
    offsets = offsets_of([len(sequence) for sequence in truth])
    return measure(Column.of(flat(truth)), Column.of(flat(predicted)), offsets, *mode)


def longest_matches(sequences, pattern):
    """The intervals of one type whose prefixes match, and that lie within no other."""
    found = set()
    for number, labels in enumerate(sequences):
        matches = [
            (start, end, labels[start][2:])
            for start, end in combinations(range(len(labels) + 1), 2)
            if len({label[2:] for label in labels[start:end]}) == 1
            and re.fullmatch(pattern, "".join(label[0] for label in labels[start:end]))
        ]
        for start, end, kind in matches:
            if sum(left <= start and end <= right for left, right, _ in matches) == 1:
                found.add((number, start, end, kind))
    return found


def test_accuracies_of_a_worked_example():
    assert measured(["ab", "abcd", "c"], ["ab", "abdc", "a"]) == pytest.approx(
        {
            "accuracy_per_char": 4 / 7,
            "accuracy_per_word": (1 + 0.5 + 0) / 3,
            "average_loss": 0.5,
            "sequence_accuracy": 1 / 3,
        }
    )


@settings(quick, max_examples=40)
@given(readings("abcd", "cbae"))  # d is never predicted, and e is never true
@pytest.mark.filterwarnings("ignore:A single label")
def test_item_metrics_equal_scikit_learns(pair):
    true, guessed = map(flat, pair)
    labels = sorted({*true, *guessed})
    assert measured(*pair)["accuracy_per_char"] == pytest.approx(accuracy_score(true, guessed))

    scores = per_label(Column.of(true), Column.of(guessed))
    assert [score.label for score in scores] == labels
    expected = precision_recall_fscore_support(true, guessed, zero_division=0)
    for name, values in zip(("precision", "recall", "f1", "support"), expected, strict=True):
        assert [getattr(score, name) for score in scores] == pytest.approx(values)

    counts = confusions(Column.of(true), Column.of(guessed))
    matrix = [[counts.get((row, column), 0) for column in labels] for row in labels]
    assert matrix == confusion_matrix(true, guessed).tolist()


@pytest.mark.parametrize("mode", ["conlleval", "strict"])
@pytest.mark.parametrize("labels", [IOB, IOBES], ids=["IOB", "IOBES"])
@quick
@given(data=st.data())
def test_span_f1_equals_enumeration(labels, mode, data):
    pair = data.draw(readings(labels, labels))
    prefixes = {label[0] for side in pair for label in flat(side)}
    strict = "S|BI*E" if prefixes & {"E", "S"} else "BI*"
    wanted, found = (longest_matches(s, strict if mode == "strict" else "S|B?I*E?") for s in pair)
    right = len(wanted & found)
    expected = 2 / (len(wanted) / right + len(found) / right) if right else 0
    assert measured(*pair, mode).get("span_f1", 0) == pytest.approx(expected)


def test_only_conlleval_lets_a_span_open_with_i():
    truth, predicted = [["O", "B-NP", "I-NP"]], [["O", "I-NP", "I-NP"]]
    assert measured(truth, predicted, "conlleval")["span_f1"] == 1
    assert measured(truth, predicted, "strict")["span_f1"] == 0


def test_a_span_ends_with_its_sequence():
    assert measured([["B-NP"], ["B-NP"]], [["B-NP"], ["I-NP"]])["span_f1"] == 1


def test_a_label_that_training_never_saw_is_an_error_like_any_other():
    metrics = measured([["I-LST", "B-NP"]], [["O", "B-NP"]])
    assert metrics["accuracy_per_char"] == 0.5
    assert metrics["span_f1"] == pytest.approx(2 / 3)


def test_untyped_spans_count():
    assert measured(["BIOB"], ["BIOO"])["span_f1"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "labels", [["VERB", "INTJ"], ["O"], list("ABEIOS"), ["-LRB-", "B-NP"], ["B-", "O"], ["", "B"]]
)
def test_plain_tags_get_no_span_f1(labels):
    assert "span_f1" not in measured([labels], [labels])


def test_bad_input_is_named():
    with pytest.raises(InputError, match="2 true labels and 1 predictions"):
        measured(["ab"], ["a"])
    with pytest.raises(InputError, match="nothing to evaluate"):
        measured([], [])
    with pytest.raises(InputError, match="conlleval or strict"):
        measured([IOB], [IOB], "loose")
