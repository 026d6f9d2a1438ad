"""Summaries, thresholds and the headline's interval, against calculations in plain Python."""

from itertools import groupby
from statistics import correlation, fmean

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.evaluation import bootstrap
from svmcrf.evaluation.disagreements import disagreements
from svmcrf.evaluation.headline import Headline
from svmcrf.evaluation.predictions import PooledPredictions, Predictions
from svmcrf.evaluation.record import evaluation_record
from svmcrf.io.names import data_name


def pooled(truth, predicted, lengths, confidence=None, span_confidence=None, **fields):
    numbers = np.zeros((len(truth), 1), np.float32)
    data = Sequences(offsets_of(lengths), numbers, labels=truth, **fields)
    fold = Predictions(
        np.arange(len(data)), predicted, None, confidence, span_confidence=span_confidence
    )
    return PooledPredictions(data, [fold])


@pytest.fixture(scope="module")
def signal():
    """Six recordings at 4 Hz: their true labels, predictions and confidences, and the record."""
    rng = np.random.default_rng(0)
    truth = np.repeat(rng.integers(3, size=60), 10)
    guessed = np.where(np.repeat(rng.random(200), 3) < 0.25, np.roll(truth, 37), truth)
    sure = np.repeat(rng.random(120), 5) ** 0.2
    sides = (Column(codes.astype(np.int32), tuple("abc")) for codes in (truth, guessed))
    record = evaluation_record(pooled(*sides, [100] * 6, sure, time_step=0.25))
    return *(each.reshape(6, 100).tolist() for each in (truth, guessed, sure)), record


def runs(labels):
    return [(k, list(run)) for k, run in groupby(range(len(labels)), labels.__getitem__)]


@pytest.mark.parametrize(
    ("measure", "of_runs"),
    [
        ("duration", lambda own: sum(map(len, own)) / 4),
        ("share", lambda own: sum(map(len, own)) / 100),
        ("segments", len),
        ("mean_duration", lambda own: fmean(map(len, own)) / 4 if own else None),
        ("first_start", lambda own: own[0][0] / 4 if own else None),
    ],
)
def test_agreement_is_the_bias_and_correlation_across_recordings(signal, measure, of_runs):
    truth, guessed, _, record = signal
    for code, found in zip(range(3), record["agreement"][measure], strict=True):
        pairs = [
            [of_runs([run for label, run in runs(side) if label == code]) for side in sides]
            for sides in zip(truth, guessed, strict=True)
        ]
        true, ours = zip(*(pair for pair in pairs if None not in pair), strict=True)
        assert found["true"] == pytest.approx(fmean(true))
        assert found["bias"] == pytest.approx(fmean(ours) - fmean(true))
        assert found["correlation"] == pytest.approx(correlation(true, ours))


def test_with_uneven_times_an_item_lasts_until_the_next_but_not_through_a_pause():
    times = [f"23:59:5{second}" for second in range(6, 10)]
    times = Column.of([*times, "00:00:00", "00:00:10", "00:00:11", "00:09:00"])
    record = evaluation_record(pooled(*map(Column.of, ("aaaaabbb", "aaaabbbb")), [8], times=times))
    found = [(each["true"], each["predicted"]) for each in record["agreement"]["duration"]]
    assert found == [(14, 4), (3, 13)] and record["time_unit"] == "seconds"


def test_thresholds_of_a_signal_count_its_segments(signal):
    truth, guessed, sure, record = signal
    segments = []
    for true, ours, confidence in zip(truth, guessed, sure, strict=True):
        for label, run in runs(ours):
            rivals = [set(other) for kind, other in runs(true) if kind == label]
            is_right = any(2 * len(other & {*run}) >= len(other | {*run}) for other in rivals)
            segments.append((fmean(confidence[item] for item in run), is_right))
    assert len(record["thresholds"]) > 5 and record["threshold_unit"] == "segments"
    for row in record["thresholds"]:
        kept = [is_right for confidence, is_right in segments if confidence >= row["confidence"]]
        expected = len(kept) / len(segments), fmean(kept), sum(kept) / record["true_segments"]
        assert (row["accepted"], row["precision"], row["recall"]) == pytest.approx(expected)


def test_reviewing_corrects_the_least_confident_items(signal):
    truth, guessed, sure = (np.ravel(each).tolist() for each in signal[:3])
    for row in signal[3]["review"]:
        corrected = list(guessed)
        for item in sorted(range(600), key=sure.__getitem__)[: round(600 * row["reviewed"])]:
            corrected[item] = truth[item]
        assert row["accuracy"] == pytest.approx(np.equal(corrected, truth).mean())


def test_spans_are_accepted_and_calibrated_by_their_own_confidence():
    truth = Column.of(["B-A", "I-A", "O", "B-B", "B-A", "O", UNKNOWN, "B-B"])
    guessed = Column.of(["B-A", "I-A", "B-A", "B-B", "O", "O", "B-A", "O"])
    of_spans = np.array([0.96, 0, 0.75, 0.55, 0, 0, 1, 0])  # the last cannot be judged
    record = evaluation_record(pooled(truth, guessed, [8], np.ones(8), of_spans))
    rows = {row.pop("confidence"): tuple(row.values()) for row in record["thresholds"]}
    assert rows[0] == rows[0.5] == (1, 2 / 3, 2 / 4)
    assert rows[0.7] == (2 / 3, 1 / 2, 1 / 4)
    assert rows[0.95] == (1 / 3, 1, 1 / 4) and 0.99 not in rows
    assert record["span_calibration_error"] == pytest.approx((0.04 + 0.75 + 0.45) / 3)


@pytest.mark.parametrize(
    ("unit", "sequences", "length", "per_group", "shared", "memory", "rate"),
    [
        ("sequence", 100, 10, 1, 0.0, 0.0, 0.8),
        ("sequence", 12, 80, 1, 0.2, 0.8, 0.8),
        ("sequence", 30, 200, 1, 0.1, 0.8, 0.97),
        ("group", 9, 60, 3, 0.1, 0.5, 0.8),
        ("group", 20, 60, 4, 0.2, 0.5, 0.9),
        ("block", 2, 1500, 1, 0.0, 0.9, 0.8),
        ("spans", 40, 6, 1, 0.2, 0.0, 0.85),
    ],
    ids=["independent", "correlated", "few errors", "3 groups", "5 groups", "2 long", "spans"],
)
def test_the_headlines_interval_covers_the_truth_95_times_in_100(
    unit, sequences, length, per_group, shared, memory, rate, monkeypatch
):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 200)
    rng, covered = np.random.default_rng(0), []
    group = np.arange(sequences) // per_group
    groups = Column.of(list(map(str, group))) if unit == "group" else None
    # With spans, each item is one, and an error misses it: the precision is 1.
    labels, true_value = (("S-A", "O"), 2 * rate / (1 + rate)) if unit == "spans" else ("ab", rate)
    for _ in range(500):
        lengths = rng.integers(length // 2, 3 * length // 2, sequences)
        noise = rng.normal(size=lengths.sum() + 200)
        own = lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise)[200:]
        of_group = rng.normal(size=sequences)[np.repeat(group, lengths)]
        wrong = np.sqrt(shared) * of_group + np.sqrt(1 - shared) * own > norm.ppf(rate)
        truth = (np.arange(len(own)) // 20 % 2 * (unit != "spans")).astype(np.int32)
        sides = (Column(codes, tuple(labels)) for codes in (truth, truth ^ wrong))
        found = Headline.of(pooled(*sides, lengths, groups=groups))
        covered.append(found.low <= true_value <= found.high)
    assert found.unit == unit.replace("spans", "sequence")
    assert 0.92 <= np.mean(covered) <= 0.98


def test_a_perfect_score_on_few_sequences_has_a_wide_interval():
    labels = Column.of("ab" * 5)
    found = Headline.of(pooled(labels, labels, [2] * 5))
    assert (found.value, found.high) == (1, 1)
    assert found.low**5 == pytest.approx(0.025)  # the chance of five right out of five


def test_doubtful_labels_are_spread_over_recordings_with_a_row_for_each_stretch():
    flickering = "bbbbbbcccabbbaaaaaaaaaaaaaaaaa"
    predicted = Column.of(flickering * 12)
    sure = np.repeat([1, 0.75, 0.5], [300, 30, 30])
    tested = pooled(Column.of("a" * 360), predicted, [300, 30, 30], sure)
    found = [(each.sequence, each.place) for each in disagreements(tested, most=5)]
    assert found == [
        *(("0", "0 to 5"), ("0", "30 to 35"), ("0", "60 to 65")),
        *(("1", "0 to 5"), ("2", "0 to 5")),
    ]


@pytest.mark.parametrize(
    ("paths", "name"),
    [
        (["data/walks.csv.gz"], "walks"),
        (["../rats/1.csv", "../rats/more/2.csv"], "rats"),
        (["data/night_1.edf", "data/night_2.edf"], "night"),
        (["corpora/wlp/test"], "wlp"),
        (["data/train.csv"], "train"),
        (["a.csv", "/tmp/b.csv"], "2 files"),
    ],
)
def test_data_is_named_as_a_whole_and_not_by_its_first_file(paths, name):
    assert data_name(paths) == name
