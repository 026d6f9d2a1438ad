"""Segments and their confidences, against a list of every labelling."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from learners.reference import sequences
from scipy.special import softmax
from seqeval.metrics.sequence_labeling import get_entities

from svmcrf.data.sequences import Column
from svmcrf.model.segments import segments
from svmcrf.selection.training import train
from svmcrf.settings.sections import Settings


def fitted(labels, **values):
    data = sequences([1, 2, 3, 4] * 5, labels=len(labels))
    data = replace(data, labels=Column(data.truth.coded_as(data.truth.distinct()), tuple(labels)))
    settings = {"features.set": "chain", "crf.sigma": 0.7} | values
    return train(data, Settings().updated(settings)), data.take(np.arange(8))


def labellings(model, data):
    """For each sequence, every labelling with its probability."""
    (lists,) = model.labeller.map_lattices(lambda lattice, _: lattice.n_best(10**4), data, None)
    for paths in lists:
        assert len(paths) == len(model.labels) ** len(paths[0][0])
        named = [[model.labels[code] for code in path] for path, _ in paths]
        yield list(zip(named, softmax([score for _, score in paths]), strict=True))


@pytest.mark.parametrize(
    "labels", ["O B-X I-X B-Y I-Y", "O B-X I-X E-X S-X", "O I-X I-Y"], ids=["IOB", "IOBES", "IO"]
)
def test_a_spans_confidence_is_the_probability_of_the_labellings_that_hold_it(labels):
    model, data = fitted(labels.split())
    expected = {}
    for number, weighted in enumerate(labellings(model, data)):
        totals = Counter()
        for path, probability in weighted:
            totals.update(dict.fromkeys(get_entities(path), probability))
        for kind, first, last in get_entities(weighted[0][0]):
            expected[number, first, last + 1, kind] = totals[kind, first, last]
    found = {row[:4]: row.confidence for row in segments(model, data)}
    assert len(found) > 5
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_runs_confidence_is_its_mean_marginal():
    model, data = fitted(["rest", "walk"])
    weighted, rows = list(labellings(model, data)), segments(model, data)
    spelt = [row.label for row in rows for _ in range(row.start, row.end)]
    assert spelt == model.predict(data).strings()
    assert len(rows) < data.items
    for sequence, start, end, label, confidence in rows:
        shares = (p * path[start:end].count(label) for path, p in weighted[sequence])
        assert confidence == pytest.approx(sum(shares) / (end - start), abs=1e-5)


@pytest.mark.parametrize(
    "times",
    [
        ["0.10", "0.20", "0.30", "0.40", "0.50"],
        ["1700000000000", "1700000000020", "1700000000040", "1700000000060", "1700000000080"],
        [*(f"2020-02-28 23:5{minute}" for minute in "6789"), "2020-02-29 00:00"],
        ["11/28/2021", "11/29/2021", "11/29/2021", "11/30/2021", "12/01/2021"],
        ["31/01/2021", "01/02/2021", "02/02/2021", "03/02/2021", "04/02/2021"],
        ["0,5", "1,0", "1,5", "2,0", "2,5"],
        ["0:58.0", "0:58.5", "0:59.0", "0:59.5", "1:00.0"],
        ["10:00:56", "10:00:57", "10:00:58", "10:00:59", "10:01:00"],
        ["dawn", "noon", "dusk", "night", "night"],
    ],
)
def test_a_segment_lasts_until_the_next_time_and_the_last_for_one_more_step(times):
    model, data = fitted(["rest", "walk"])
    one = data.take(np.array([3]))
    timed = segments(model, replace(one, times=Column.of(times[:4])))
    expected = [(times[row.start], times[row.end]) for row in segments(model, one)]
    assert [(row.start, row.end) for row in timed] == expected


def test_a_model_without_probabilities_gives_no_confidence():
    model, data = fitted(["B-X", "O"], **{"crf.learner": "ssvm"})
    rows = segments(model, data)
    assert len(rows) == model.predict(data).strings().count("B-X")
    assert {row.confidence for row in rows} == {None}
