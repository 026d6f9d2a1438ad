"""Names a configuration for tables, and derives the baselines of a two-stage method."""

from dataclasses import dataclass, field

from svmcrf.model.defaults import chain_title
from svmcrf.pipeline.configuration import Configuration
from svmcrf.settings.learners import LEARNERS
from svmcrf.settings.sections import Settings

LABELS = ("dataset", "protocol", "method", "features")


@dataclass(frozen=True)
class NamedRun:
    """A configuration, with the labels and the published figures that tables show for it."""

    configuration: Configuration
    labels: dict[str, str]
    published: dict[str, float] = field(default_factory=dict)  # by metric


def labels(configuration: Configuration) -> dict[str, str]:
    """Return the names of a configuration's data set, protocol, method and feature set."""
    split, sets = configuration.split, configuration.options("features.set")
    return {
        "dataset": configuration.data.name,
        "protocol": split.protocol + (f"-{split.train_size}" if split.train_size else ""),
        "method": _method(configuration),
        "features": "selected" if len(sets) > 1 or _searches_features(configuration) else sets[0],
    }


def parents(configuration: Configuration) -> dict[str, Configuration]:
    """Return a two-stage method's baselines: each of its stages alone. Other methods have none."""
    plan = configuration.plan
    if not (configuration.measuring.baselines and plan.may_read_scores) or plan.is_vote:
        return {}
    papers = configuration.values["features.set"].startswith("hoefel")
    second = {"features.set": "hoefel-134" if papers else "chain"}
    if any(LEARNERS[name].needs_scores for name in configuration.options("crf.learner")):
        second["crf.learner"] = "crf"
    return {
        "first-stage": configuration.with_values({"features.set": "none"}),
        "second-stage": configuration.with_values(second),
    }


def main_runs(configuration: Configuration) -> dict[str, tuple[Configuration, dict[str, str]]]:
    """Return the main method and its baselines, each with its labels.

    If each fold selects its own model, there is no one method to name, so they also get titles.
    """
    runs = {"main": configuration} | parents(configuration)
    found = {name: (each, labels(each)) for name, each in runs.items()}
    if _searches_features(configuration):
        titles = {"main": "The selected model", "first-stage": "The first stage alone"}
        for name, (each, own) in found.items():
            title = titles.get(name) or chain_title(Settings().updated(each.values))
            own["title"] = title[0].upper() + title[1:]
    return found


def _searches_features(configuration: Configuration) -> bool:
    return (
        configuration.plan.searches
        and configuration.plan.may_read_scores
        and not configuration.plan.is_vote
    )


def _method(configuration: Configuration) -> str:
    def detail(key: str) -> str:
        """Return the value as a suffix, unless it is selected and so may differ by fold."""
        return "" if key in configuration.candidates else f"-{configuration.values[key]}"

    model = configuration.values["svm.model"]
    first = {"logistic": "lr", "svm": f"svm{detail('svm.kernel')}"}.get(model, model)
    second = configuration.values["crf.learner"]
    if (
        configuration.plan.searches and configuration.plan.may_read_scores
    ):  # each fold makes its own choice
        explicit = configuration.kept_keys
        first = first if {"svm.model", "svm.kernel"} & {*explicit} else "scorer"
        second = second if "crf.learner" in explicit else "chain"
    second += {"m3n": detail("crf.kernel"), "cgm": detail("crf.clique")}.get(second, "")
    if configuration.plan.is_vote:
        return first
    return f"{first}+{second}" if configuration.plan.may_read_scores else second
