import json
import pickle
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from estimators.miniatures import readings, sentences
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import svmcrf
from svmcrf import CRF, InputError, StructuredSVM, TwoStage, load, sequence_scorer

RELEASED = Path(__file__).parents[1] / "storage/version1/two_stage.model"
X, y = readings()
TEST = readings(seed=1)
MODELS = [
    CRF(sigma=2.0),
    CRF(backend="crfsuite", features="keerthi-2"),
    CRF(optimizer="sgd", scale=True),
    StructuredSVM(),
    StructuredSVM(kernel="rbf", gamma=0.5),
    StructuredSVM(kernel="rbf", clique=2),
    TwoStage(),
    TwoStage(features="hoefel-56", kernel="linear", score_rule="ceiling", score_pool=False),
    TwoStage(features="none", model="logistic"),
    TwoStage(learner="ssvm", landmarks=20, window=1, pca=3),
    TwoStage(image=(2, 2), smooth=0.3, scheme="one-against-all", gamma=0.3),
]
MANUAL = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_model_survives_clone_pickle_and_its_file(model, tmp_path):
    fitted = clone(model).fit(X, y)
    assert fitted.get_params() == model.get_params()
    assert fitted.score(*TEST) > 0.7
    fitted.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert type(loaded) is type(model)
    assert (loaded.settings_, loaded.history_) == (fitted.settings_, fitted.history_)
    for copy in (loaded, pickle.loads(pickle.dumps(fitted)), clone(loaded).fit(X, y)):
        assert copy.predict(TEST[0]) == fitted.predict(TEST[0])


def test_repr_shows_what_was_changed():
    assert repr(CRF(sigma=2.0)) == "CRF(sigma=2.0)"
    assert repr(TwoStage(kernel="cubic").set_params(C=3)) == "TwoStage(C=3, kernel='cubic')"


def test_every_released_setting_has_an_argument():
    reached = {key for model in MODELS for keys in model._keys.values() for key in keys}
    header = zipfile.ZipFile(RELEASED).read("header.json")
    sections = json.loads(header)["content"]["fields"]["settings"]["fields"]
    released = {f"{name}.{key}" for name, each in sections.items() for key in each["fields"]}
    assert reached == released | {"preset"}


def test_arguments_reach_their_settings():
    model = TwoStage(window=2, first_window=1, score_window=3, scale=False, seed=4, C=np.int64(7))
    settings = model.fit(X, y)._model.settings
    assert (settings.features.window, settings.svm.window, settings.discretize.window) == (2, 1, 3)
    assert (settings.svm.scale, settings.svm.seed, settings.crf.seed) == (False, 4, 4)
    assert model.settings_["C"] == 7


def test_landmarks_0_keeps_the_exact_kernel_on_large_data(monkeypatch):
    monkeypatch.setattr("svmcrf.model.defaults.MANY_ITEMS", 10)
    assert TwoStage(cross_fit=0).fit(X, y).settings_["landmarks"] > 0
    assert TwoStage(cross_fit=0, landmarks=0).fit(X, y).settings_["landmarks"] == 0


def test_grid_search_and_select_reject_a_crippling_penalty():
    search = GridSearchCV(CRF(l1=1), {"l1": np.array([1000, 0])}, cv=2, error_score="raise")
    assert search.fit(X, y).best_params_ == {"l1": 0}
    assert CRF(l1={"select": np.array([1000, 0])}).fit(X, y).settings_["l1"] == 0
    model = TwoStage(gamma={"select": [1e4, 0.2]}, features={"select": ("transitions", "none")})
    chosen = model.fit(X, y, groups=np.arange(len(X)) % 4).settings_
    assert (chosen["gamma"], chosen["features"]) == (0.2, "none")


def test_scorers_work_in_cross_validation():
    names = ("span_f1", "accuracy_per_word", "average_loss")
    scoring = pickle.loads(pickle.dumps({name: sequence_scorer(name) for name in names}))
    found = cross_validate(CRF(), *sentences(), cv=2, scoring=scoring, error_score="raise")
    assert found["test_span_f1"].min() > 0.7
    assert found["test_average_loss"] == pytest.approx(found["test_accuracy_per_word"] - 1)


def test_scorers_give_the_metrics_by_their_definitions():
    class Echo:
        def predict(self, X):
            return X

    guess, truth = [["I-A", "O", "O"], ["B-A"]], [["B-A", "O", "O"], ["B-A"]]
    wanted = {"accuracy_per_char": 3 / 4, "accuracy_per_word": 5 / 6, "sequence_accuracy": 1 / 2}
    for name, value in (wanted | {"span_f1": 1}).items():
        assert sequence_scorer(name)(Echo(), guess, truth) == pytest.approx(value)
    assert sequence_scorer("span_f1", span_mode="strict")(Echo(), guess, truth) == 2 / 3
    with pytest.raises(InputError, match="span_f1 needs labels such as"):
        sequence_scorer("span_f1")(Echo(), [["VERB"]], [["NOUN"]])
    with pytest.raises(InputError, match="'f1' is unknown"):
        sequence_scorer("f1")


def test_a_linear_first_stage_is_tuned_and_saved(tmp_path):
    grid = {"first_stage__C": [1.0, 10.0]}
    search = GridSearchCV(TwoStage(first_stage=LinearSVC(), cross_fit=2), grid, cv=2)
    search.fit(X, y).best_estimator_.save(tmp_path / "model")
    assert load(tmp_path / "model").predict(TEST[0]) == search.predict(TEST[0])


def test_another_first_stage_is_pickled_but_not_saved(tmp_path):
    model = TwoStage(first_stage=KNeighborsClassifier(), sigma={"select": [1, 2]}).fit(X, y)
    assert pickle.loads(pickle.dumps(model)).score(*TEST) > 0.8
    with pytest.raises(InputError, match="KNeighborsClassifier cannot be saved"):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (CRF(sigma=0), "^sigma: 0 is not allowed; use a number at least"),
        (CRF(features="chian"), "^features: 'chian' is not allowed; use one of none, chain"),
        (CRF(features="hoefel-56"), "use TwoStage"),
        (CRF(sigma={"choose": [1]}), "^sigma: write candidates as"),
        (CRF(sigma=[1, 2]), r"^sigma: \[1, 2\] is not allowed"),
        (CRF(l1=1, optimizer="sgd"), "^l1 needs .* optimizer: lbfgs"),
        (CRF(threads=0), "^threads: 0 is not allowed"),
        (CRF(warm_start=True, backend="crfsuite"), "^warm_start needs"),
        (StructuredSVM(kernel="poly"), "^kernel: 'poly' is not allowed"),
        (StructuredSVM(order=2), "^order: 2 needs"),
        (TwoStage(window=-1), "^window: -1 is not allowed"),
        (TwoStage(score_rule="floor"), "^score_rule: 'floor' is not allowed"),
        (TwoStage(image=(3, 3)), "^image is 3 x 3, and the data has 4"),
        (TwoStage(learner="m3n"), "StructuredSVM"),
        (TwoStage(first_stage="svm"), "not a scikit-learn classifier"),
        (TwoStage(first_stage=LogisticRegression(), C=1), "^C sets up the built-in"),
    ],
)
def test_bad_arguments_are_named(model, message):
    with pytest.raises(InputError, match=message):
        model.fit(X, y)


def test_an_unfitted_estimator_says_so(tmp_path):
    for call in (lambda: CRF().predict(X), lambda: TwoStage().save(tmp_path / "model")):
        with pytest.raises(NotFittedError, match="call fit"):
            call()


def test_the_package_imports_its_names_on_first_use():
    code = "import svmcrf, sys; svmcrf.InputError; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
    assert all(getattr(svmcrf, name).__name__ == name for name in svmcrf.__all__)


def test_the_manual_names_every_argument_and_its_examples_run(tmp_path, monkeypatch):
    api = (MANUAL / "reference/python-api.md").read_text("utf-8")
    assert not {name for model in MODELS for name in model.get_params() if f"`{name}`" not in api}
    text = (MANUAL / "guides/python.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
