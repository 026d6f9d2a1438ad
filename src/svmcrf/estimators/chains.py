"""`CRF` and `StructuredSVM`: the estimators that train a chain directly on the inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from svmcrf.config.resolve import Resolved, resolve
from svmcrf.errors import require
from svmcrf.estimators.arguments import ARGUMENTS, Keys
from svmcrf.estimators.base import ProbabilisticEstimator, SequenceEstimator
from svmcrf.settings.declare import Part
from svmcrf.settings.sections import SETS_WITH_SCORES, Settings, section_of

_SHARED: Keys = {
    name: keys
    for name, keys in ARGUMENTS.items()
    if section_of(keys[0]) == "features" or name in ("sigma", "tolerance", "max_iterations", "seed")
}
_LIKELIHOOD = {name: ARGUMENTS[name] for name in ("l1", "optimizer", "backend", "decoding")}
_KERNEL: Keys = {name: (f"crf.{name}",) for name in ("kernel", "gamma", "clique")}


class _OneStage(SequenceEstimator):
    """An estimator with no first stage. Only `text` takes its default from the data."""

    def _resolve(self, explicit: dict[str, Any], data_defaults: dict[str, Any]) -> Resolved:
        text = {"features.text": data_defaults["features.text"]}
        resolved = resolve(explicit, self._implied() | text)
        for name in resolved.options("features.set"):
            require(
                name not in SETS_WITH_SCORES,
                f"features: {name!r} reads a first stage's scores; use TwoStage for it",
            )
        return resolved

    def _implied(self) -> dict[str, Any]:
        """Return the estimator's own defaults for settings, by dotted key."""
        return {"features.set": "chain"}


@dataclass(eq=False, repr=False, kw_only=True)
class CRF(_OneStage, ProbabilisticEstimator):
    """A linear-chain conditional random field.

    Training minimises the negative log-likelihood + |w|^2 / (2 sigma^2) + l1 |w|_1. A model
    setting may be given as `{"select": [...]}`, to choose among those values on validation data.

    Parameters
    ----------
    sigma : float, default=1.0
        The width of the Gaussian prior. Lower it if the model overfits.
    l1 : float, default=0.0
        The strength of the L1 penalty, which sets some weights to 0.
    features : str, default="chain"
        The feature set. "chain" has weights for each label on the inputs and on a constant, and
        one for each pair of neighbouring labels. "keerthi-2" keeps only those seen in training, as
        CRFsuite does. `docs/reference/method.md` lists the others.
    order : int, default=1
        How many earlier labels a label depends on.
    window : int, default=0
        Add the inputs of this many neighbours on each side.
    scale : bool, default=False
        Standardise each numeric column.
    text : {"categories", "words", "names", "references", "symbols"}, optional
        The built-in features of text columns. By default "words" for tokens and for data with no
        numeric columns, and otherwise "categories".
    template : str, optional
        The text of a CRF++ template, in place of `text`.
    min_count : int, optional
        Drop attributes that training saw fewer times. By default 1, or 3 in the "hoefel" sets.
    decoding : {"viterbi", "marginal"}, default="viterbi"
        Predict the likeliest labelling, or the one with the most items expected to be right.
    optimizer : {"auto", "lbfgs", "sgd"}, default="auto"
        The solver. "auto" takes SGD where a pass is costly and there are many sequences.
    backend : {"native", "crfsuite"}, default="native"
        Train with svmcrf's solvers, or with CRFsuite for the feature sets that it can express.
    tolerance : float, optional
        The solver's convergence threshold. Each solver has its own default.
    max_iterations : int, optional
        Stop with a `ConvergenceWarning` after this many iterations.
    warm_start : bool, default=False
        Start the solver from the weights of the last fit, or of a loaded model.
    parts : list, optional
        Objects that carry further settings, such as `Choose`, `Encoder`, `Gazetteer` and `Spans`.
    seed : int, default=0
        The seed for the order in which solvers visit the sequences.
    threads : int, default=1
        How many threads to use. Results do not depend on it.
    progress : bool, default=False
        Show progress bars.

    Attributes
    ----------
    classes_ : array
        The labels, sorted.
    settings_ : dict
        The arguments, with the values that were used in training.
    choices_ : list
        Each choice made on validation data, with its `values`, `loss`, `trials` and `notes`.
    history_ : object
        The `solver`, its `measure`, that measure's `values`, and whether it `converged`.

    Examples
    --------
    >>> from svmcrf import CRF
    >>> X = [["the", "cat", "sat"], ["a", "dog", "ran"]]
    >>> y = [["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"]]
    >>> CRF().fit(X, y).predict([["the", "dog", "sat"]])
    [['DET', 'NOUN', 'VERB']]
    """

    _keys: ClassVar[Keys] = _SHARED | _LIKELIHOOD

    sigma: float | dict = 1.0
    l1: float | dict = 0.0
    features: str | dict = "chain"
    order: int | dict = 1
    window: int | dict = 0
    scale: bool | dict = False
    text: str | dict | None = None
    template: str | dict | None = None
    min_count: int | dict | None = None
    decoding: str | dict = "viterbi"
    optimizer: str | dict = "auto"
    backend: str | dict = "native"
    tolerance: float | dict | None = None
    max_iterations: int | dict | None = None
    warm_start: bool = False
    parts: Sequence[Part] | None = None
    seed: int | dict = 0
    threads: int = 1
    progress: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class StructuredSVM(_OneStage):
    """A structured SVM for sequences, with Hamming loss. It gives no probabilities.

    With a `kernel` it is a max-margin Markov network (M3N), and with a `clique` a conditional
    graphical model (CGM). A model setting may be given as `{"select": [...]}`, to choose among
    those values on validation data.

    Parameters
    ----------
    sigma : float, default=1.0
        The penalty is |w|^2 / (2 sigma^2). Lower it if the model overfits.
    kernel : {"linear", "quadratic", "cubic", "rbf"}, optional
        The kernel on the numeric inputs. By default none, or "quadratic" with a `clique`.
    gamma : float, optional
        The kernel's scale. By default 1 / columns.
    clique : int, optional
        How many neighbouring items CGM labels together, from 1 to 5.
    features : str, optional
        The feature set, as in `CRF`. By default "chain", or "transitions" with a kernel.
    order : int, default=1
        1 gives weights to pairs of neighbouring labels, and 0 does not. Only a CRF can go higher.
    window : int, default=0
        Add the inputs of this many neighbours on each side.
    scale : bool, default=False
        Standardise each numeric column.
    text : {"categories", "words", "names", "references", "symbols"}, optional
        The built-in features of text columns. By default "words" for tokens and for data with no
        numeric columns, and otherwise "categories".
    template : str, optional
        The text of a CRF++ template, in place of `text`.
    min_count : int, optional
        Drop attributes that training saw fewer times. By default 1, or 3 in the "hoefel" sets.
    tolerance : float, optional
        The solver's convergence threshold. Each solver has its own default.
    max_iterations : int, optional
        Stop with a `ConvergenceWarning` after this many iterations.
    parts : list, optional
        Objects that carry further settings, such as `Choose`, `Encoder` and `Gazetteer`.
    seed : int, default=0
        The seed for the order in which the solver visits the sequences.
    threads : int, default=1
        How many threads to use. Results do not depend on it.
    progress : bool, default=False
        Show progress bars.

    Attributes
    ----------
    classes_, settings_, choices_, history_
        As in `CRF`.
    """

    _keys: ClassVar[Keys] = _SHARED | _KERNEL

    sigma: float | dict = 1.0
    kernel: str | dict | None = None
    gamma: float | dict | None = None
    clique: int | dict | None = None
    features: str | dict | None = None
    order: int | dict = 1
    window: int | dict = 0
    scale: bool | dict = False
    text: str | dict | None = None
    template: str | dict | None = None
    min_count: int | dict | None = None
    tolerance: float | dict | None = None
    max_iterations: int | dict | None = None
    parts: Sequence[Part] | None = None
    seed: int | dict = 0
    threads: int = 1
    progress: bool = False

    def _implied(self) -> dict[str, Any]:
        learner = "cgm" if self.clique else "m3n" if self.kernel else "ssvm"
        features = "chain" if learner == "ssvm" else "transitions"  # a kernel reads the inputs
        return {"crf.learner": learner, "features.set": features}

    @classmethod
    def _arguments_for(cls, settings: Settings) -> dict[str, Any]:
        unused = {"ssvm": ("kernel", "clique"), "m3n": ("clique",)}.get(settings.crf.learner, ())
        return super()._arguments_for(settings) | dict.fromkeys(unused)
