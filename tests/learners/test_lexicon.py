"""The vocabulary baseline."""

import numpy as np
from learners.reference import Problem, sequences

from svmcrf.data.scores import Scores


def test_it_picks_the_best_training_word_or_else_keeps_the_first_stages_labels():
    problem, test = Problem(sequences([3, 2, 3, 3, 2] * 3), "two-stage"), sequences([2, 3, 4] * 9)
    values = np.random.default_rng(0).normal(size=(test.items, 3)).astype(np.float32)
    scores = Scores(values, problem.labels, pairwise=False, probability=False)
    predicted = problem.fit(learner="lexicon").predict(test, scores)
    for rows, found in zip(test.split(values), test.split(predicted.codes), strict=True):
        totals = {
            word: sum(row[label] for row, label in zip(rows, word, strict=True))
            for word in problem.truths
            if len(word) == len(rows)
        }
        assert tuple(found) == max(totals, key=totals.get, default=tuple(rows.argmax(axis=1)))
