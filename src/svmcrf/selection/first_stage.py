"""The search for the first stage: a view of the inputs, and a scorer that reads it.

Every candidate is judged with HMM smoothing, which is cheap to tune. No setting of the later stages
has any effect here, so changing one never changes the first stage or refits it.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmcrf.convergence import without_convergence_warnings
from svmcrf.data.scores import FoldScores
from svmcrf.data.sequences import Sequences
from svmcrf.model.defaults import describe_first_stage, scorer_title
from svmcrf.model.steps import Run
from svmcrf.progress import counting
from svmcrf.selection.context import SearchContext
from svmcrf.selection.plan import FIRST_STAGE_SEARCH
from svmcrf.selection.search import Candidate, Choice, Search
from svmcrf.selection.smoothing import SMOOTHED
from svmcrf.selection.view_trials import ViewTrials
from svmcrf.settings.compatible import warn_of_unread
from svmcrf.settings.sections import Settings
from svmcrf.views.pose import Pose
from svmcrf.views.scales import default_reaches

_MANY_LABELS = 30  # with more, boosted trees are too slow for what they gain
_DRIFT = 8  # the running mean that counts as drift spans this many times the longest window
_LONGER = 4  # the widest of the longer windows spans this many typical runs of a label
_POSE = Candidate("of the pose", {"svm.pose": True})
_SYMMETRIC_POSE = Candidate("of the symmetric pose", {"svm.pose": True, "svm.symmetric": True})
_WHOLE_RECORDINGS = (
    "It measures each sequence against its own mean, so new sequences must be whole recordings "
    "with a mix of labels like that of the training recordings. To rule it out, set "
    "svm.normalise and svm.centre to false."
)


def run(run: Run, fit: Sequences) -> tuple[Choice, FoldScores]:
    """Choose the first stage's open settings, and return the winner's out-of-fold scores too."""
    context = SearchContext(_for_first_stage(run), fit, may_subsample=True)
    if not (groups := _candidates(context)):
        warn_of_unread(context.ignored_keys(context.run.settings), context.run.settings)
        groups = [[Candidate(scorer_title(context.run.settings), {})]]

    def final_values(candidate: Candidate) -> dict[str, Any]:
        """Size the winner by the budget, unless it names a size, as the SVMs do for all items."""
        return context.values_to_record(
            context.size_values(context.effort.winner) | candidate.values
        )

    svms = context.compatible(_default_svms(context))
    default = Choice(final_values((svms or groups[0])[0]))
    if svms and not (context.effort.compares or context.is_signal):
        return default, FoldScores()  # a trained chain will follow, with nothing to tune
    if obstacle := context.why_cannot_validate():
        return replace(default, notes=(obstacle,)), FoldScores()

    search: Search[FoldScores] = Search(context.validation)
    views: dict[Candidate, ViewTrials] = {}

    def try_group(group: list[Candidate], must_lead: bool) -> None:
        view = ViewTrials(context, group[0])
        views.update(dict.fromkeys(group, view))
        if search.add(partial(view.trial, group[0]), must_lead):
            for member in group[1:]:
                search.add(partial(view.trial, member))
        view.release()

    refines = context.effort.compares and context.is_signal
    progress = counting("choosing the first stage", "rounds", run.progress, len(groups) + refines)
    with without_convergence_warnings(), progress as advance:
        for group in groups:
            try_group(group, context.is_costly(group[0]))
            advance("")
        if refines:  # each of these builds on the best so far, and stops unless it leads on a fold
            for variant in (_of_pose, _with_longer_windows):
                for candidate in context.compatible(variant(search.winner().candidate, context)):
                    try_group([candidate], must_lead=True)
            leader = search.winner().candidate
            for candidate in context.compatible(_networks(leader, context)):
                search.add(partial(views[leader].trial, candidate), must_lead=True)
            views[leader].release()
            advance("")
        winner = search.winner()
        choice = search.choice(
            "the first stage, judged with HMM smoothing", winner, final_values(winner.candidate)
        )
        return choice, winner.finish()


def _for_first_stage(run: Run) -> Run:
    """Return the run with HMM smoothing in place of all that it says about the later stages."""
    reads = FIRST_STAGE_SEARCH.reads
    own = {key: value for key, value in run.settings.values().items() if reads(key)}
    # Smoothing would not read `svm.cross_fit`, which is no reason to rule out a candidate.
    explicit = [key for key in run.explicit if reads(key) and key != "svm.cross_fit"]
    return Run(Settings().updated(own | SMOOTHED), run.threads, explicit=explicit)


def _candidates(context: SearchContext) -> list[list[Candidate]]:
    """Return the candidates in order of preference, in groups that read the same view.

    The default SVMs come first, unless they would be slow, or the data is a signal or mostly
    categories. Candidates that assume something of new data come last.
    """
    smoothed = [_scorers_on(view, context) for view in _views(context)]
    svms = [[each] for each in context.compatible(_default_svms(context))]
    is_costly = any(context.is_costly(each) for (each,) in svms)
    is_unlikely = is_costly or context.is_mostly_categories
    svms_first = not context.is_signal and not (is_unlikely and context.effort.compares)
    groups = list(filter(None, svms + smoothed if svms_first else smoothed + svms))
    if not context.effort.compares:
        return [group[:1] for group in groups[:1]]
    return sorted(groups, key=lambda group: bool(group[0].assumption))


def _default_svms(context: SearchContext) -> Iterator[Candidate]:
    """Yield the first stage that is used when there is no search, and then its variants."""
    columns, settings = context.data.numbers.shape[1], context.run.settings
    if not columns or not (settings.svm.model in ("svm", "logistic") or context.is_sparse):
        return
    values = {"svm.examples": 0, "svm.categories": False}  # a trained chain reads those itself
    yield (rules := Candidate(scorer_title(settings), context.without_explicit(values)))
    if not (context.is_mostly_categories or context.is_sparse or context.is_signal):
        unscaled = {"svm.scale": False, "svm.relative_gamma": 1.0}
        yield rules + Candidate("in the columns' own units", unscaled)
        yield rules + Candidate("with neighbours", {"svm.window": 1}, ahead=1)


def _views(context: SearchContext) -> Iterator[Candidate]:
    """Yield the inputs that the other scorers may read."""
    if context.is_sparse:
        return
    plain = context.without_explicit({"svm.categories": True, "svm.changes": 0, "svm.scale": True})
    items = Candidate("on the raw items", plain)
    view = context.settings({"svm.view": "scales" if context.is_signal else "plain"}).svm.view
    if not context.run.settings.has_item_scorer:
        yield from _column_variants(Candidate("on the items", plain), context)
    elif view != "scales":
        yield items
        yield items + Candidate("and their neighbours", {"svm.window": 1}, ahead=1)
    else:
        windows = context.without_explicit({"scales.reaches": default_reaches(context.data)})
        rolling = Candidate("on rolling statistics", plain | windows | {"svm.view": "scales"})
        yield from _column_variants(rolling, context)
        if context.is_free("svm.view"):
            yield items


def _column_variants(view: Candidate, context: SearchContext) -> Iterator[Candidate]:
    """Yield a view of a signal, and its variants that remove what differs between recordings."""
    pose = Pose.find(context.data.number_names)
    is_tracked = pose and pose.is_from_tracker and context.is_free("svm.pose")
    poses = [view + _POSE, view] if is_tracked else [view]
    if context.settings(poses[0].values).svm.pose and _may_be_symmetric(context):
        poses.insert(0, view + _SYMMETRIC_POSE)
    yield from poses
    base = poses[0]
    if not context.data.numbers.shape[1]:
        return
    if view.values.get("svm.view") == "scales":
        reaches = context.settings(view.values).section("scales")["reaches"]
        yield base + Candidate("minus their slow drift", {"scales.baseline": _DRIFT * max(reaches)})
    if context.is_free("svm.centre"):  # normalising centres too
        normalised = {"svm.normalise": True}
        yield base + Candidate("normalised by sequence", normalised, np.inf, _WHOLE_RECORDINGS)
    if context.effort.exhaustive:
        centred = {"svm.centre": True}
        yield base + Candidate("centred by sequence", centred, np.inf, _WHOLE_RECORDINGS)


def _may_be_symmetric(context: SearchContext) -> bool:
    """Whether to start from a symmetric pose. Only a comparison shows if identities matter."""
    is_open = context.effort.compares and context.is_free("svm.symmetric")
    return is_open and bool(Pose.find(context.data.number_names, symmetric=True))


def _of_pose(leader: Candidate, context: SearchContext) -> Iterator[Candidate]:
    """Yield the leader on a pose, if columns pair up as points that may be a sensor's axes."""
    pose, svm = Pose.find(context.data.number_names), context.settings(leader.values).svm
    if pose and not (pose.is_from_tracker or svm.pose or svm.image or context.is_costly(leader)):
        yield leader + replace(_POSE, name="with the columns as a pose")


def _with_longer_windows(leader: Candidate, context: SearchContext) -> Iterator[Candidate]:
    """Yield the leader with windows that also see the labels before and after an item's own."""
    reaches = default_reaches(context.data, _LONGER)
    if leader.values.get("scales.reaches", reaches) != reaches:
        yield leader + Candidate("with longer windows", {"scales.reaches": reaches})


def _networks(leader: Candidate, context: SearchContext) -> Iterator[Candidate]:
    """Yield a TCN averaged with the leader's scorers, and one alone, on the leader's columns."""
    settings = context.settings(leader.values)
    if settings.uses("tcn"):
        return
    if not (settings.uses("svm") or settings.uses("logistic")):
        # Together the others count as much as the network, whose errors are unlike theirs.
        others = settings.scorers
        members = {
            "svm.model": "average",
            "average.scorers": (*others, "tcn"),
            "average.weights": (*[1.0] * len(others), float(len(others))),
        }
        yield replace(leader + Candidate("averaged with a TCN", members), wins_by_any_lead=True)
    alone = leader.values | {"svm.model": "tcn"} | context.without_explicit({"svm.view": "plain"})
    name = describe_first_stage(settings.updated(alone))
    yield replace(leader, name=name, values=alone, wins_by_any_lead=True)


def _scorers_on(view: Candidate, context: SearchContext) -> list[Candidate]:
    """Return the scorers to try on a view. If there are several, the first averages the others."""
    names = ["average", "trees", "softmax"]
    if len(context.data.truth.distinct()) > _MANY_LABELS:
        names = ["softmax"]
    elif not context.effort.compares:
        names = ["trees"]

    def candidate(name: str) -> Candidate:
        values = {"svm.model": name}
        return Candidate(scorer_title(context.run.settings.updated(values)), values) + view

    # If the user's settings rule all of them out, those settings name or imply a scorer.
    users = [candidate(context.run.settings.svm.model)]
    return context.compatible(map(candidate, names)) or context.compatible(users)
