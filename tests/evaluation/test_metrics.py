"""Metrics against scikit-learn, seqeval and spans found by trying every interval."""

import re
from itertools import chain, combinations, groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval import metrics as seqeval
from seqeval import scheme as schemes
from sklearn.metrics import (
    accuracy_score,
    cohen_kappa_score,
    confusion_matrix,
    f1_score,
    precision_recall_fscore_support,
)

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.data.spans import scheme, spans, stray_labels
from svmcrf.errors import InputError
from svmcrf.evaluation.breakdown import confusions, per_label, per_type
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import METRICS, applicable, measure, tally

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


def paired(truth, predicted, **options):
    offsets = offsets_of([len(sequence) for sequence in truth])
    return LabelComparison(Column.of(flat(truth)), Column.of(flat(predicted)), offsets, **options)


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
            "accuracy": 4 / 7,
            "macro_f1": (4 / 5 + 1 + 0 + 0) / 4,
            "kappa": (7 * 4 - 13) / (7 * 7 - 13),
            "segment_f1": 4 / 7,
            "edit_error": (0 + 2 / 4 + 1) / 3,
            "boundary_f1": 6 / 7,
            "boundary_error": 2 / 6,
            "true_segments": 7,
            "predicted_segments": 7,
            "unlabelled_items": 0,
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
    metrics = measured(*pair)
    assert metrics["accuracy"] == pytest.approx(accuracy_score(true, guessed))
    assert metrics["macro_f1"] == pytest.approx(f1_score(true, guessed, average="macro"))
    kappa = cohen_kappa_score(true, guessed) if len(labels) > 1 else 0
    assert metrics["kappa"] == pytest.approx(kappa)

    scores = per_label(paired(*pair))
    assert [score.label for score in scores] == labels
    expected = precision_recall_fscore_support(true, guessed, zero_division=0)
    for name, values in zip(("precision", "recall", "f1", "support"), expected, strict=True):
        assert [getattr(score, name) for score in scores] == pytest.approx(values)

    counts = confusions(paired(*pair))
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
    "labels",
    [
        ["VERB", "INTJ"],
        ["O"],
        list("ABEIOS"),
        ["-LRB-", "B-NP"],
        ["B-", "O"],
        ["", "B"],
        ["L-turn", "U-turn", "R-turn"],
    ],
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


@pytest.mark.parametrize(
    ("letters", "strict"), [("BI", None), ("BIES", None), ("BI", schemes.IOB2)]
)
@settings(quick, max_examples=25)
@given(data=st.data())
def test_span_figures_equal_seqevals(letters, strict, data):
    labels = ["O", *(f"{letter}-{kind}" for letter in letters for kind in ("LOC", "PER"))]
    truth, predicted = ([*side, ["B-LOC"]] for side in data.draw(readings(labels, labels)))
    mode = {"mode": "strict", "scheme": strict} if strict else {}
    report = seqeval.classification_report(
        truth, predicted, output_dict=True, zero_division=0, **mode
    )
    span_mode = "strict" if strict else "conlleval"
    metrics = measured(truth, predicted, span_mode)
    ours = [metrics[f"span_{name}"] for name in ("precision", "recall", "f1")]
    assert ours == pytest.approx(list(report["micro avg"].values())[:3])
    for score in per_type(paired(truth, predicted, span_mode=span_mode)):
        ours = [score.precision, score.recall, score.f1, score.support]
        assert ours == pytest.approx(list(report[score.label].values()))


@pytest.mark.parametrize("mode", ["conlleval", "strict"])
@pytest.mark.parametrize("letters", ["BILU", "BMES"])
@settings(quick, max_examples=25)
@given(pair=readings(IOBES, IOBES))
def test_other_schemes_count_as_iobes_does(letters, mode, pair):
    pair = [[*side, ["B-NP", "E-NP"]] for side in pair]
    respelt = dict(zip("OBIES", "O" + letters, strict=True))
    other = [[[respelt[tag[0]] + tag[1:] for tag in row] for row in side] for side in pair]
    assert measured(*other, mode) == pytest.approx(measured(*pair, mode))


@pytest.mark.parametrize(
    ("labels", "name", "found"),
    [
        ("B-X I-X O B-Y", "IOB2", [(0, 2, "X"), (3, 4, "Y")]),
        ("I-X B-X O I-Y", "IOB1", [(0, 1, "X"), (1, 2, "X"), (3, 4, "Y")]),
        ("B-X E-X S-X", "IOBES", [(0, 2, "X"), (2, 3, "X")]),
        ("B-X L-X U-X O", "BILOU", [(0, 2, "X"), (2, 3, "X")]),
        ("B M E S", "BMES", [(0, 3, ""), (3, 4, "")]),
        ("NOUN VERB", None, []),
    ],
)
def test_a_labellings_scheme_and_spans(labels, name, found):
    column = Column.of(labels.split())
    offsets = offsets_of([len(column)])
    assert scheme(column, offsets) == name
    ours = spans(column, offsets)
    assert list(zip(ours.first, ours.end, ours.types.strings(), strict=True)) == found


@pytest.mark.parametrize("kind", ["-LOC", ""])
def test_a_stray_label_is_named_and_lies_outside_spans(kind):
    truth = [f"B{kind}", f"I{kind}", "0", "O"]
    assert stray_labels(truth) == ["0"]
    assert measured([truth], [[*truth[:2], "O", "O"]])["span_f1"] == 1


@quick
@given(readings("aab", "abb"))
def test_segment_f1_equals_greedy_matching(pair):
    def segments(side):
        items = [(s, label) for s, row in enumerate(side) for label in row]
        return [(key, set(run)) for key, run in groupby(range(len(items)), items.__getitem__)]

    true, predicted = map(segments, pair)
    free = list(true)
    for key, run in predicted:
        partners = [t for t in free if t[0] == key and len(t[1] & run) >= len(t[1] | run) / 2]
        if partners:
            free.remove(partners[0])
    metrics = measured(*pair)
    assert (metrics["true_segments"], metrics["predicted_segments"]) == (len(true), len(predicted))
    matched = len(true) - len(free)
    assert metrics["segment_f1"] == pytest.approx(2 * matched / (len(true) + len(predicted)))


def test_calibration_error_is_the_mean_gap_in_ten_bins():
    rng = np.random.default_rng(0)
    confidence = rng.uniform(0.5, 1, 500)
    right = rng.random(500) < confidence**2
    gaps = (confidence - right)[np.argsort(confidence)].reshape(10, 50).mean(axis=1)
    metrics = measured(["a" * 500], [np.where(right, "a", "b")], "conlleval", confidence)
    assert metrics["calibration_error"] == pytest.approx(np.abs(gaps).mean())


@quick
@given(readings(["a", "b", UNKNOWN], "abc"))
def test_unlabelled_items_count_for_nothing(pair):
    truth, predicted = ([*side, ["a"]] for side in pair)
    kept = [
        [(true, guess) for true, guess in zip(*rows, strict=True) if true != UNKNOWN]
        for rows in zip(truth, predicted, strict=True)
    ]
    dropped = ([[item[side] for item in row] for row in kept if row] for side in (0, 1))
    unlabelled = {"unlabelled_items": flat(truth).count(UNKNOWN)}
    found = measured(truth, predicted)
    timed = {name: found[name] for name in ("boundary_f1", "boundary_error")}  # gaps take time
    assert found == pytest.approx(measured(*dropped) | unlabelled | timed)


@quick
@given(readings(IOBES, [False, False, True]))
def test_hiding_labels_makes_no_right_span_wrong(pair):
    full = [*pair[0], ["S-NP"]]
    hidden = [
        [UNKNOWN if hide else label for label, hide in zip(*rows, strict=True)]
        for rows in zip(*pair, strict=True)
    ]
    assert measured([*hidden, ["S-NP"]], full)["span_f1"] == 1


def test_a_spurious_span_beside_an_unlabelled_item_is_an_error():
    metrics = measured([[UNKNOWN, "O", "B-X"]], [["O", "B-X", "B-X"]])
    assert (metrics["span_precision"], metrics["span_recall"]) == (0.5, 1)


@settings(quick, max_examples=25)
@given(readings(IOB, IOB))
def test_losses_and_each_sequences_figures_agree_with_measure(pair):
    both = paired(*pair)
    sequence = np.repeat(np.arange(len(pair[0])), np.diff(both.offsets))
    alone = [measured([true], [guess]) for true, guess in zip(*pair, strict=True)]
    for name in applicable(both):
        value = measured(*pair)[name]
        expected = value if METRICS[name].lower_is_better else 1 - value
        assert METRICS[name].as_loss(tally(name, both).value()) == expected
        each = np.nan_to_num(tally(name, both).by_unit(sequence, len(alone)))
        assert each.tolist() == pytest.approx([metrics.get(name, 0) for metrics in alone])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("span_f1", "needs labels such as"), ("calibration_error", "probabilities"), ("f", "unknown")],
)
def test_a_loss_that_does_not_apply_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        tally(name, LabelComparison(Column.of("ab"), Column.of("ab"), offsets_of([2])))
