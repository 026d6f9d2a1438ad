"""Out-of-fold predictions, which scikit-learn can join only for sequences of one length."""

from numbers import Integral
from typing import Any

from sklearn.base import clone
from sklearn.model_selection import GroupKFold, check_cv
from sklearn.utils.validation import has_fit_parameter

from svmcrf.errors import require
from svmcrf.tagging.inputs import listed


def cross_val_predict(
    estimator: Any, X: Any, y: Any, *, groups: Any = None, cv: Any = None
) -> list[list[Any]]:
    """Each sequence's labels, from a clone of `estimator` that was trained without it.

    `cv` is as in scikit-learn, but with `groups` a number of folds keeps them whole. `groups` goes
    to an estimator's `fit` too.
    """
    X, y = listed(X, "X", "a list of sequences"), listed(y, "y", "a list of label lists")
    require(len(X) == len(y), f"X has {len(X)} sequences and y has {len(y)}; give a list for each")
    grouped = groups is not None and has_fit_parameter(estimator, "groups")
    groups = None if groups is None else listed(groups, "groups", "an entry a sequence")
    if groups is not None and (cv is None or isinstance(cv, Integral)):
        cv = GroupKFold(min(5, len(set(groups))) if cv is None else cv)
    splits = list(check_cv(cv).split(range(len(X)), groups=groups))
    tested = sorted(place for _, test in splits for place in test)
    require(tested == list(range(len(X))), "cv must test each sequence once; use KFold or the like")
    predicted: dict[int, list[Any]] = {}
    for train, test in splits:
        options = {"groups": [groups[place] for place in train]} if grouped else {}
        fitted = clone(estimator).fit([X[i] for i in train], [y[i] for i in train], **options)
        predicted.update(zip(test, fitted.predict([X[i] for i in test]), strict=True))
    return [predicted[place] for place in tested]
