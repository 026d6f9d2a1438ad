"""The view at several scales, against each window's statistics taken directly."""

import numpy as np
import pytest

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column, Sequences
from svmcrf.views.scales import Scales, default_reaches


def root(value):
    return np.sign(value) * np.sqrt(abs(value))


def directly(view, x, t):
    """One item of one sequence."""
    overall, own = np.zeros((len(view.reaches), 2)), []

    def window(reach):
        return slice(max(0, t - reach), t + min(reach, view.ahead) + 1)

    for c, column in enumerate(x.T.astype(float)):
        zero = column[window(view.baseline)].mean() if view.baseline else 0
        narrower = column[t]
        own.append(narrower - zero)

        def waves(w, column=column):
            ends = range(1, len(column) + 1)
            return np.array(
                [
                    abs(column[e - w : e].mean() - column[e - 2 * w : e - w].mean())
                    if e >= 2 * w
                    else 0
                    for e in ends
                ]
            )

        for k, r in enumerate(view.reaches):
            inside, turn = window(r), max(0, t + min(r, view.ahead) - r)
            mean, later = column[inside].mean(), slice(turn, inside.stop)
            step = column[later].mean() - column[max(0, turn - r) : turn + 1].mean()
            own += [mean - zero, root(narrower - mean), root(step)]
            narrower = mean
            if c < len(view.units):
                own += [root(column[inside].std()), root(np.ptp(column[inside]))]
                own += [root(waves(w)[inside].mean()) for w in (1, 2, 4, 8) if w == 1 or 2 * w <= r]
                parts = waves(1)[inside.start : t + 1], waves(1)[later]
                overall[k] += [part.mean() / view.units[c] for part in parts]
    return [*root(overall.ravel()), *own]


@pytest.mark.parametrize(("ahead", "baseline"), [(None, 0), (0, 0), (3, 25), (None, 25)])
def test_every_statistic_is_what_its_window_gives(ahead, baseline):
    values = np.random.default_rng(0).normal(50, 2, (77, 3)).astype(np.float32)
    data = Sequences(offsets_of([1, 2, 60, 14]), values)
    view = Scales((1, 4, 17), ahead, baseline).fit(data, values, measured=2)
    expected = np.array([directly(view, x, t) for x in data.split(values) for t in range(len(x))])
    assert expected.shape[1] == view.shape[1]
    for rows in (np.arange(77), np.array([0, 55, 61, 70])):
        np.testing.assert_allclose(
            view.reader(data.offsets, values)(rows), expected[rows], atol=2e-3
        )


def test_it_reads_no_further_than_it_says():
    values = np.random.default_rng(0).normal(size=(400, 2)).astype(np.float32)
    data = Sequences(offsets_of([400]), values)
    view = Scales((2, 30), ahead=5).fit(data, values, measured=2)
    back, ahead = view.context
    changed = values + 9
    changed[200 - back : 201 + ahead] = values[200 - back : 201 + ahead]
    first, second = (
        view.reader(data.offsets, each)(np.arange(400))[200] for each in (values, changed)
    )
    assert ahead == 5
    np.testing.assert_allclose(first, second, atol=1e-4)


@pytest.mark.parametrize(("run", "length", "longest"), [(400, 4000, 200), (2, 500, 8), (2, 4, 1)])
def test_the_reaches_follow_the_labels_durations(run, length, longest):
    labels = Column.of([str(item // run % 2) for item in range(2 * length)])
    data = Sequences(offsets_of([length] * 2), np.zeros((2 * length, 1), np.float32), labels=labels)
    assert default_reaches(data)[-1] == longest
