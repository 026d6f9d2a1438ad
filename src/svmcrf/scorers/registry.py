"""The scorers that `svm.model` can name, and the views that `svm.view` can name.

To add one, import its class and give it a line in its table.
"""

from svmcrf.errors import require
from svmcrf.scorers.average import Average
from svmcrf.scorers.base import Scorer
from svmcrf.scorers.softmax import Softmax
from svmcrf.scorers.svms import Logistic, Svms
from svmcrf.scorers.tcn.scorer import TCN
from svmcrf.scorers.trees import Trees
from svmcrf.settings.sections import Settings
from svmcrf.views.base import ItemView
from svmcrf.views.scales import Scales

SCORERS: dict[str, type[Scorer]] = {
    Average.name: Average,
    Logistic.name: Logistic,
    Softmax.name: Softmax,
    Svms.name: Svms,
    TCN.name: TCN,
    Trees.name: Trees,
}
VIEWS: dict[str, type[ItemView]] = {
    Scales.name: Scales,
}


def make_scorer(settings: Settings) -> Scorer:
    """Return the scorer that `svm.model` names. An average gets its members too."""
    scorer = SCORERS[settings.svm.model].of(settings)
    if isinstance(scorer, Average):
        allowed = [name for name in SCORERS if name != Average.name]
        require(
            scorer.scorers and set(scorer.scorers) <= set(allowed),
            f"average.scorers: {list(scorer.scorers)} is not allowed; "
            f"list some of {', '.join(allowed)}",
        )
        require(
            len(scorer.weights) in (0, len(scorer.scorers)),
            f"average.weights: give one for each of {', '.join(scorer.scorers)}, or none",
        )
        scorer.members = [SCORERS[name].of(settings) for name in scorer.scorers]
    return scorer


def make_view(settings: Settings) -> ItemView | None:
    """Return the view that `svm.view` names, or None if the scorer reads the plain columns."""
    view = VIEWS.get(settings.svm.view)
    return view.of(settings) if view and settings.svm.model != TCN.name else None
