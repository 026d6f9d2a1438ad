"""Everything that shapes a model: one class for each model section of `params.yaml`.

The defaults are Hoefel and Elkan's values. The section `crf` is in `learners.py`, and scorers and
views declare further sections.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Any, Literal

from annotated_types import Ge, Le

from svmcrf.settings.declare import (
    Count,
    Kernel,
    NonNegative,
    Part,
    Positive,
    Seed,
    Window,
    setting,
)
from svmcrf.settings.learners import CrfSettings
from svmcrf.storage.schema import stored

FeatureSet = Literal[
    "none",
    "chain",
    "two-stage",
    "transitions",
    "hoefel-12",
    "hoefel-134",
    "hoefel-345",
    "hoefel-56",
    "hoefel-1256",
    "keerthi-1",
    "keerthi-2",
    "keerthi-3",
    "keerthi-4",
    "keerthi-5",
]
SETS_WITH_SCORES = ("none", "two-stage", "hoefel-345", "hoefel-56", "hoefel-1256")
Size = Annotated[int, Ge(0)]
Plain = bool | int | float | str | None

_COSTS = {"linear": 150.0, "quadratic": 250.0, "cubic": 450.0, "rbf": 5.0}


def _has_machines(settings: "Settings") -> bool:
    return settings.uses("svm") or settings.uses("logistic")


def _has_kernel(settings: "Settings") -> bool:
    return settings.uses("svm") or (settings.uses("logistic") and bool(settings.svm.landmarks))


def _has_nonlinear_kernel(settings: "Settings") -> bool:
    return _has_kernel(settings) and settings.svm.kernel != "linear"


def _has_item_scorer(settings: "Settings") -> bool:
    return settings.has_item_scorer


@stored("svm-settings")
@dataclass(frozen=True)
class SvmSettings:
    """The first stage, which scores each item."""

    model: str = setting(
        "svm", "the scorer: svm, logistic, trees, softmax, tcn or average", argument="model"
    )
    kernel: Kernel = setting(
        "quadratic", "linear, quadratic, cubic or rbf", argument="kernel", when=_has_kernel
    )
    C: Positive | None = setting(
        None,
        "the cost of an error: lower it if the first stage overfits",
        "Auto: 150 for linear, 250 for quadratic, 450 for cubic, 5 for RBF, 1 for logistic",
        argument="C",
        when=_has_machines,
        follows=lambda settings: settings.svm.cost,
    )
    gamma: Positive | None = setting(
        None,
        "the kernel's scale",
        "Auto: 1 / columns",
        argument="gamma",
        when=_has_nonlinear_kernel,
    )
    relative_gamma: Positive | None = setting(
        None,
        "or gamma times the inputs' total variance, which suits any scale",
        argument="relative_gamma",
        when=_has_nonlinear_kernel,
    )
    scheme: Literal["one-against-one", "one-against-all"] = setting(
        "one-against-one",
        "one-against-one, or one-against-all for fewer machines where there are many labels",
        argument="scheme",
        when=_has_machines,
    )
    landmarks: Size | None = setting(
        None,
        "approximate the kernel with this many items, for large data; 0 keeps it exact",
        argument="landmarks",
        when=_has_machines,
        follows=lambda _: 0,
    )
    scale: bool = setting(
        False, "standardise each column; do so unless they share a unit", argument="first_scale"
    )
    image: tuple[Count, Count] | None = setting(
        None,
        "[height, width] if the columns are pixels",
        "The next three need it, and the report draws with it",
        argument="image",
    )
    straighten: bool = setting(
        False, "centre the image, remove its slant and even out its size", argument="straighten"
    )
    smooth: NonNegative = setting(0.0, "blur the image by this many pixels", argument="smooth")
    directions: Annotated[int, Ge(0), Le(32)] = setting(
        0, "read the image's edges in this many directions", argument="directions"
    )
    centre: bool = setting(
        False,
        "subtract each sequence's own mean, for recordings that differ by an offset",
        argument="centre",
    )
    normalise: bool = setting(
        False, "and divide by its own deviation, for people or sensors that differ in scale too"
    )
    changes: Window = setting(
        0,
        "add how each column changes over this many items a side",
        "It also adds the change over four times as many",
        argument="changes",
    )
    pca: Size | None = setting(
        None,
        "keep this many principal components; 0 keeps the columns",
        argument="pca",
        when=_has_item_scorer,
        follows=lambda _: 0,
    )
    window: Window = setting(
        0,
        "add the inputs of this many neighbours on each side",
        argument="first_window",
        when=_has_item_scorer,
    )
    cross_fit: Annotated[int, Ge(0), Le(100)] = setting(
        0,
        "from 2 up: train the chain on out-of-fold scores, from this many folds",
        argument="cross_fit",
        when=lambda settings: settings.trains_chain,
    )
    view: str = setting(
        "plain", "plain, or scales for signals at several scales", when=_has_item_scorer
    )
    categories: bool | None = setting(
        None,
        "read the text columns too, as indicators of their values",
        "Auto: only before a counted chain, which cannot read them itself",
        follows=lambda settings: not settings.crf.can.learns_features,
    )
    examples: Size = setting(
        0,
        "train on a sample of this many items, with rare labels kept; 0 takes all",
        when=_has_item_scorer,
    )
    seed: Seed = setting(0, "for the first stage's random choices")
    pose: bool = setting(
        False, "read columns such as nose_x and nose_y as points: their distances and speeds"
    )
    symmetric: bool = setting(
        False,
        "in a pose of several animals or people, ignore which of them is which",
        when=lambda settings: settings.reads_scores and settings.svm.pose,
    )

    @property
    def cost(self) -> float:
        return self.C or (1.0 if self.model == "logistic" else _COSTS[self.kernel])


@stored("discretize-settings")
@dataclass(frozen=True)
class DiscretizeSettings:
    """How the first stage's scores become attributes."""

    rule: Literal["ceiling", "quantile", "real"] = setting(
        "ceiling",
        "ceiling (the paper's bins), quantile, or real for the scores as they are",
        argument="score_rule",
    )
    width: Positive | None = setting(
        None,
        "of a ceiling bin",
        "Auto: 1 for margins, 0.1 for probabilities",
        argument="score_width",
        when=lambda settings: settings.discretize.rule == "ceiling",
        follows=lambda settings: 1.0 if settings.svm.model == "svm" else None,
    )
    quantiles: Annotated[int, Ge(2), Le(1000)] = setting(
        8,
        "bins a score, for the quantile rule",
        argument="score_quantiles",
        when=lambda settings: settings.discretize.rule == "quantile",
    )
    pool: bool = setting(False, "one score a label instead of one a pair", argument="score_pool")
    window: Window = setting(
        0, "add the scores of this many neighbours on each side", argument="score_window"
    )


def _trains_chain(settings: "Settings") -> bool:
    return settings.trains_chain


@stored("feature-settings")
@dataclass(frozen=True)
class FeatureSettings:
    """Which blocks of weights the chain has."""

    set: FeatureSet = setting(
        "hoefel-56",
        "chain, two-stage, hoefel-56, keerthi-2, ...; none for the first stage alone",
        "See [the feature sets](method.md#feature-sets)",
        argument="features",
    )
    order: Annotated[int, Ge(0), Le(20)] = setting(
        1,
        "labels of context; above 1 it learns the training vocabulary",
        argument="order",
        when=lambda settings: not settings.is_vote,
    )
    text: Literal["categories", "words", "names", "references", "symbols"] = setting(
        "categories",
        "what text columns yield: categories, words, names, references or symbols",
        "See [text features](text-features.md)",
        argument="text",
        when=lambda settings: _trains_chain(settings) and settings.features.template is None,
    )
    template: str | None = setting(
        None,
        "a CRF++ template, in place of `text`",
        "Its path in `params.yaml`, and its text in Python and `--set`",
        argument="template",
        when=_trains_chain,
    )
    min_count: Count | None = setting(
        None,
        "drop attributes seen fewer times",
        "Auto: 3 for Hoefel's sets, else 1, or 2 for much text",
        argument="min_count",
        when=_trains_chain,
        follows=lambda settings: 3 if settings.features.set.startswith("hoefel") else 1,
    )
    scale: bool = setting(
        False, "standardise each numeric column", argument="scale", when=_trains_chain
    )
    window: Window = setting(
        0,
        "add the inputs of this many neighbours on each side",
        argument="window",
        when=_trains_chain,
    )


@stored("choose-settings")
@dataclass(frozen=True)
class Choose(Part):
    """How the settings that you leave open are chosen on validation data.

    Give it to an estimator in `parts`.

    Parameters
    ----------
    effort : {"none", "fast", "normal", "best"}, default="none"
        How much work the search may do. With "none" there is no search, and fixed rules apply.
    lag : int, optional
        For live use, the number of later items that a label may wait for. No model is chosen that
        looks further ahead.
    metric : str, optional
        What the choice aims at: the name of a metric, such as "macro_f1", or "blend" for the
        blend of accuracy, macro F1 and segment F1. By default it is "span_f1" for spans, "blend"
        for a signal, and otherwise "average_loss".
    """

    name = "choose"

    effort: Literal["none", "fast", "normal", "best"] = setting(
        "none",
        "fast, normal or best: the work spent on the keys left at auto; none follows fixed rules",
        "Auto: `normal`, but `none` under a preset, for the public text data sets, and below 1,000 "
        "labelled items unless they are spans in text",
    )
    lag: Size | None = setting(
        None,
        "for live use: the items that an answer may wait for",
        "No model is chosen whose views look further ahead",
    )
    metric: str | None = setting(
        None,
        "what the choice aims at",
        "One of the [metrics](metrics.md), or `blend`. Auto: `span_f1` for spans, "
        "[`blend`](model-selection.md#what-the-choice-aims-at) for a signal, else `average_loss`",
        follows=lambda settings: settings.choose.criterion,
    )

    @property
    def criterion(self) -> str:
        """The metric, or the one that applies where neither the user nor the data gave one."""
        return self.metric or "average_loss"


SECTIONS: dict[str, type] = {
    "svm": SvmSettings,
    "discretize": DiscretizeSettings,
    "features": FeatureSettings,
    "crf": CrfSettings,
    "choose": Choose,
}
LINK = "+"  # joins keys that take one value together, as in `svm.window+features.window`


@stored("settings")
@dataclass(frozen=True)
class Settings:
    """All the settings of a model, by section."""

    svm: SvmSettings = field(default_factory=SvmSettings)
    discretize: DiscretizeSettings = field(default_factory=DiscretizeSettings)
    features: FeatureSettings = field(default_factory=FeatureSettings)
    crf: CrfSettings = field(default_factory=CrfSettings)
    choose: Choose = field(default_factory=Choose)
    parts: tuple[tuple[str, Plain | tuple[Plain, ...]], ...] = ()  # other sections, by dotted key

    @property
    def reads_scores(self) -> bool:
        """True if the model has a first stage."""
        return self.features.set in SETS_WITH_SCORES

    @property
    def is_vote(self) -> bool:
        """True if the first stage's prediction is final, with no chain after it."""
        return self.features.set == "none"

    @property
    def gives_probabilities(self) -> bool:
        return self.crf.can.gives_probabilities and not self.is_vote

    def uses(self, scorer: str) -> bool:
        """Whether the first stage is this scorer, or an average that includes it."""
        return self.reads_scores and scorer in (self.svm.model, *self.scorers)

    @property
    def has_item_scorer(self) -> bool:
        """True if a scorer is fitted on single items. A network alone needs no view or sample."""
        return self.reads_scores and self.svm.model != "tcn"

    @property
    def can_weigh(self) -> bool:
        """True if items' weights change the model.

        Only some scorers take weights, and a trained chain would undo their effect.
        """
        weighing = set(self.scorers) <= {"trees", "softmax", "tcn"}
        return self.reads_scores and weighing and (self.is_vote or not self.crf.can.learns_features)

    @property
    def trains_chain(self) -> bool:
        """True if the chain's weights are optimised, rather than counted or absent."""
        return not self.is_vote and self.crf.can.learns_features

    @property
    def scorers(self) -> tuple[str, ...]:
        """The name of the first stage's scorer, or those of its members if it is an average."""
        return tuple(self.section(self.svm.model).get("scorers", [self.svm.model]))

    def section(self, name: str) -> dict[str, Any]:
        """Return the values of a `Part`'s section, by their names within it."""
        return section(dict(self.parts), name)

    def values(self) -> dict[str, Any]:
        """Return every setting, by dotted key."""
        return dotted({name: asdict(getattr(self, name)) for name in SECTIONS}) | dict(self.parts)

    def updated(self, values: Mapping[str, Any]) -> "Settings":
        """Return a copy with these dotted values, such as `svm.C`. Nothing is checked."""
        single = {key: value for linked, value in values.items() for key in linked.split(LINK)}
        parts = dict(self.parts) | {
            k: v for k, v in single.items() if section_of(k) not in SECTIONS
        }
        sections = {
            name: replace(getattr(self, name), **section(single, name)) for name in SECTIONS
        }
        return Settings(**sections, parts=tuple(sorted(parts.items())))


Candidates = dict[str, list[Any]]
"""Values to select from on validation data, by dotted key."""


def section_of(key: str) -> str:
    return key.partition(".")[0]


def section(values: Mapping[str, Any], name: str) -> dict[str, Any]:
    """Return the dotted values that are in one section, by their names within it."""
    return {k.partition(".")[2]: v for k, v in values.items() if k.startswith(f"{name}.")}


def dotted(sections: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Turn `{"svm": {"C": 1}}` into `{"svm.C": 1}`."""
    return {f"{name}.{k}": v for name, keys in sections.items() for k, v in keys.items()}
