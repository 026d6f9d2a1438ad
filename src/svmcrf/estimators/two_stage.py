"""`TwoStage`: the estimator that trains a scorer, and then a chain on its scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from svmcrf.config.checking import is_auto
from svmcrf.config.resolve import Resolved, resolve
from svmcrf.errors import require
from svmcrf.estimators.arguments import ARGUMENTS, Keys, without_numpy
from svmcrf.estimators.base import ProbabilisticEstimator
from svmcrf.model.model import Model
from svmcrf.scorers.base import Scorer
from svmcrf.scorers.registry import make_scorer
from svmcrf.scorers.sklearn_scorer import FittedSklearnScorer, SklearnScorer
from svmcrf.settings.declare import Part
from svmcrf.settings.learners import LEARNERS
from svmcrf.settings.sections import SETS_WITH_SCORES, Settings

_BUILT_IN_SCORER_ARGUMENTS = (
    "model",
    "kernel",
    "C",
    "gamma",
    "relative_gamma",
    "scheme",
    "landmarks",
)
_BOTH_STAGES = {name: (*ARGUMENTS[name], f"svm.{name}") for name in ("window", "scale", "seed")}


@dataclass(eq=False, repr=False, kw_only=True)
class TwoStage(ProbabilisticEstimator):
    """Hoefel and Elkan's model: a classifier scores each item, and a chain labels the sequence.

    An argument left at None is chosen for the data, as in `svmcrf train`, and `settings_` shows
    its value after `fit`. A model setting may be given as `{"select": [...]}`, to choose among
    those values on validation data.

    Parameters
    ----------
    preset : {"hoefel-elkan", "none"}, optional
        "hoefel-elkan" gives the paper's values to the arguments left at None.
    first_stage : scorer or classifier, optional
        `Trees()`, `Softmax()`, `TCN()` or `Average()`, in place of `model`; or a scikit-learn
        classifier, in place of the arguments from `model` to `landmarks`. `save` can store such a
        classifier only if it is linear.
    model : {"svm", "logistic", "trees", "softmax", "tcn", "average"}, optional
        The name of the first stage's scorer.
    kernel : {"linear", "quadratic", "cubic", "rbf"}, optional
        The SVMs' kernel.
    C : float, optional
        The cost of a training error, as in LIBSVM. Lower it if the first stage overfits.
    gamma : float, optional
        The kernel's scale. By default 1 / columns.
    relative_gamma : float, optional
        Gamma times the inputs' total variance, in place of `gamma`.
    scheme : {"one-against-one", "one-against-all"}, optional
        Train a binary classifier for each pair of labels, or for each label.
    landmarks : int, optional
        The size of a Nystroem approximation of the kernel, for large data. 0 keeps it exact.
    cross_fit : int, optional
        From 2 up, train the chain on out-of-fold scores from this many folds.
    image : (int, int), optional
        The height and width, if the columns are pixels. The next three arguments need it.
    straighten : bool, optional
        Centre each image, remove its slant and even out its size.
    smooth : float, optional
        Blur each image by this many pixels.
    directions : int, optional
        Replace the pixels by the strength of edges in this many directions.
    centre : bool, optional
        Subtract each sequence's own mean from the first stage's inputs.
    changes : int, optional
        Add each column's change across this many items on each side, and four times as many.
    pca : int, optional
        Keep this many principal components. 0 keeps the columns.
    first_scale : bool, optional
        Overrides `scale` for the first stage.
    first_window : int, optional
        Overrides `window` for the first stage.
    score_rule : {"ceiling", "quantile", "real"}, optional
        Give the chain the scores in bins of equal width, in quantile bins, or as real values.
    score_width : float, optional
        The width of a "ceiling" bin. By default 1 for margins, and 0.1 for probabilities.
    score_quantiles : int, optional
        The number of "quantile" bins for each score.
    score_pool : bool, optional
        Pool the scores of pairs of labels into one score for each label.
    score_window : int, optional
        Add the scores of this many neighbours on each side.
    features : str, optional
        The chain's feature set, such as "two-stage" or "hoefel-56", or "none" for the first stage
        alone. `docs/reference/method.md` lists them.
    order : int, optional
        How many earlier labels a label depends on.
    text : {"categories", "words", "names", "references", "symbols"}, optional
        The built-in features that the chain takes from text columns.
    template : str, optional
        The text of a CRF++ template, in place of `text`.
    min_count : int, optional
        Drop attributes that training saw fewer times.
    learner : {"crf", "counts", "ssvm", "lexicon"}, optional
        The second stage: a CRF, HMM smoothing with counted transitions, a structured SVM, or the
        best-scoring label sequence of the training data.
    sigma : float, optional
        The chain's penalty is |w|^2 / (2 sigma^2). Lower it if the chain overfits.
    l1 : float, optional
        The strength of an L1 penalty on the chain's weights.
    decoding : {"viterbi", "marginal"}, optional
        Predict the likeliest labelling, or the one with the most items expected to be right.
    optimizer : {"lbfgs", "sgd"}, optional
        The CRF's solver.
    backend : {"native", "crfsuite"}, optional
        Train the CRF with svmcrf's solvers, or with CRFsuite.
    tolerance : float, optional
        The convergence threshold of the chain's solver.
    max_iterations : int, optional
        Stop the chain's solver with a `ConvergenceWarning` after this many iterations.
    warm_start : bool, default=False
        Start the CRF from the weights of the last fit. The first stage is trained anew.
    scale : bool, optional
        Standardise each numeric column, in both stages.
    window : int, optional
        Add the inputs of this many neighbours on each side, in both stages.
    parts : list, optional
        Objects that carry further settings, such as `Choose`, `Scales` and `ClassWeights`.
    seed : int, default=0
        The seed for the random choices of both stages.
    threads : int, default=1
        How many threads to use. Results do not depend on it.
    progress : bool, default=False
        Show progress bars.

    Attributes
    ----------
    classes_, settings_, choices_, history_
        As in `CRF`.

    Examples
    --------
    >>> from svmcrf import TwoStage
    >>> X = [[[0.0], [0.1], [0.9], [1.0]]] * 5
    >>> y = [["low", "low", "high", "high"]] * 5
    >>> TwoStage(kernel="linear").fit(X, y).predict([[[0.1], [0.9]]])
    [['low', 'high']]
    """

    _keys: ClassVar[Keys] = ARGUMENTS | _BOTH_STAGES

    preset: str | None = None
    # The scorer
    first_stage: Any = None
    model: str | dict | None = None
    kernel: str | dict | None = None
    C: float | dict | None = None
    gamma: float | dict | None = None
    relative_gamma: float | dict | None = None
    scheme: str | dict | None = None
    landmarks: int | dict | None = None
    cross_fit: int | dict | None = None
    # The scorer's inputs
    image: tuple[int, int] | dict | None = None
    straighten: bool | dict | None = None
    smooth: float | dict | None = None
    directions: int | dict | None = None
    centre: bool | dict | None = None
    changes: int | dict | None = None
    pca: int | dict | None = None
    first_scale: bool | dict | None = None
    first_window: int | dict | None = None
    # From scores to the chain's attributes
    score_rule: str | dict | None = None
    score_width: float | dict | None = None
    score_quantiles: int | dict | None = None
    score_pool: bool | dict | None = None
    score_window: int | dict | None = None
    # The chain
    features: str | dict | None = None
    order: int | dict | None = None
    text: str | dict | None = None
    template: str | dict | None = None
    min_count: int | dict | None = None
    learner: str | dict | None = None
    sigma: float | dict | None = None
    l1: float | dict | None = None
    decoding: str | dict | None = None
    optimizer: str | dict | None = None
    backend: str | dict | None = None
    tolerance: float | dict | None = None
    max_iterations: int | dict | None = None
    warm_start: bool = False
    # Both stages
    scale: bool | dict | None = None
    window: int | dict | None = None
    parts: Sequence[Part] | None = None
    seed: int | dict = 0
    threads: int = 1
    progress: bool = False

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Train both stages on labelled sequences.

        Parameters
        ----------
        X : list of sequences
            Each is a 2-D array, a sparse matrix or a data frame, with a row for each item.
        y : list of lists
            The labels of each sequence's items. None marks an item with no label.
        groups : list, optional
            Each sequence's group, such as its writer or patient. Validation never splits a group.
        sample_weight : list, optional
            For each sequence, one weight, or a list with a weight for each item. Weights need the
            scorer "trees", "softmax" or "tcn", followed by HMM smoothing or by no chain.

        Returns
        -------
        self
        """
        return self._fit(X, y, groups, sample_weight)

    @classmethod
    def _arguments_for(cls, settings: Settings) -> dict[str, Any]:
        arguments = super()._arguments_for(settings) | {"landmarks": settings.svm.landmarks or 0}
        scorer = make_scorer(settings)
        if scorer.get_params():
            arguments |= {"first_stage": scorer, "model": None}
        return arguments

    _needs_first_stage = True

    def _resolve(self, explicit: dict[str, Any], data_defaults: dict[str, Any]) -> Resolved:
        if isinstance(self.first_stage, Scorer):
            require(
                "svm.model" not in explicit, "model and first_stage both name a scorer; give one"
            )
            explicit |= without_numpy(self.first_stage.written())
        elif self.first_stage is not None:
            for name in _BUILT_IN_SCORER_ARGUMENTS:
                require(
                    is_auto(getattr(self, name)),
                    f"{name} sets up the built-in first stage, and first_stage replaces that; "
                    "set it on the classifier",
                )
        if data_defaults["features.set"] not in SETS_WITH_SCORES:
            data_defaults = data_defaults | {"features.set": "two-stage"}
        # No search is made: it would train the user's classifier many times over, or choose a
        # model that a warm start cannot continue from.
        if self.warm_start or not isinstance(self.first_stage, Scorer | None):
            data_defaults = data_defaults | {"choose.effort": "none"}
        resolved = resolve(explicit, data_defaults)
        require(
            not any(LEARNERS[name].has_kernel for name in resolved.options("crf.learner")),
            "learner: use crf, counts, ssvm or lexicon; M3N and CGM are StructuredSVM(kernel=...)",
        )
        return resolved

    def _scorer(self, labels: dict[str, Any]) -> Scorer | None:
        if isinstance(self.first_stage, Scorer | None):
            return None
        return SklearnScorer(self.first_stage, labels)

    def _storable(self, model: Model) -> Model:
        stage = model.first_stage
        if stage and isinstance(stage.machines, FittedSklearnScorer):
            return replace(model, first_stage=replace(stage, machines=stage.machines.storable()))
        return model
