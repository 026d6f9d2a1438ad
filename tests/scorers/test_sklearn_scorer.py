"""scikit-learn classifiers as the first stage."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.multiclass import OutputCodeClassifier
from sklearn.svm import SVC, LinearSVC

from svmcrf.errors import InputError
from svmcrf.scorers.first_stage import FirstStage, FirstStageParts, fit_first_stage, training_scores
from svmcrf.scorers.sklearn_scorer import SklearnScorer
from svmcrf.settings.sections import SvmSettings
from svmcrf.storage.archive import load, save

LINEAR = [
    LogisticRegression(),
    RidgeClassifier(),
    LinearSVC(fit_intercept=False),
    SGDClassifier(random_state=0),
]
OTHERS = [
    RandomForestClassifier(5, random_state=0),
    SVC(kernel="linear", break_ties=True),  # has coef_, but a row a pair
    OutputCodeClassifier(RidgeClassifier(), code_size=4, random_state=0),  # can only predict
]


def fit_foreign(classifier, train, settings):
    return fit_first_stage(train, settings, parts=FirstStageParts(SklearnScorer(classifier)))


@pytest.mark.parametrize("classifier", LINEAR + OTHERS, ids=lambda each: type(each).__name__)
@pytest.mark.parametrize("labels", ["ba", "cab"])
def test_the_vote_is_the_classifiers(clouds, classifier, labels):
    train = clouds(90, labels)
    stage = fit_foreign(classifier, train, SvmSettings())
    assert not hasattr(classifier, "classes_")
    assert stage.scores(train).vote().strings() == list(
        stage.machines.fitted.predict(train.numbers)
    )


@pytest.mark.parametrize("classifier", LINEAR, ids=lambda each: type(each).__name__)
@pytest.mark.parametrize(("labels", "form"), [("ba", "real"), ("cab", "sparse")])
def test_linear_classifiers_can_be_stored(clouds, tmp_path, classifier, labels, form):
    train = clouds(90, labels, 300, form)
    stage = fit_foreign(classifier, train, SvmSettings(scale=True))
    save(tmp_path / "stage", replace(stage, machines=stage.machines.storable()))
    stored = load(tmp_path / "stage", FirstStage).scores(train)
    np.testing.assert_allclose(stored.values, stage.scores(train).values, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("classifier", OTHERS, ids=lambda each: type(each).__name__)
def test_others_are_refused_by_name(clouds, classifier):
    with pytest.raises(InputError, match=f"{type(classifier).__name__} cannot be saved"):
        fit_foreign(classifier, clouds(90), SvmSettings()).machines.storable()


@pytest.mark.parametrize("classifier", [LINEAR[0], OTHERS[0]], ids=["margins", "probabilities"])
@pytest.mark.parametrize("common", ["a", "ac"])
def test_cross_fitting_where_a_fold_lacks_a_label(clouds, sequences, classifier, common):
    data, settings = clouds(60, common), SvmSettings(cross_fit=2)
    train = sequences(data.numbers, ["b", *data.truth.strings()[1:]])
    scores = training_scores(
        fit_foreign(classifier, train, settings),
        train,
        settings,
        1,
        FirstStageParts(SklearnScorer(classifier)),
    )
    assert scores.labels == train.truth.distinct()
    assert "b" not in scores.vote().strings()[:5]


@pytest.mark.parametrize("classifier", ["svm", SVC, SVC(decision_function_shape="ovo")])
def test_what_cannot_be_a_first_stage_is_named(clouds, classifier):
    with pytest.raises(InputError, match=r"(?i)svm|svc"):
        fit_foreign(classifier, clouds(), SvmSettings())
