"""Give a trained chain the rules for its spans."""

from dataclasses import replace

from svmcrf.data.sequences import Sequences
from svmcrf.data.spans import Tags, are_span_labels, spans
from svmcrf.errors import require
from svmcrf.model.labeller import Labeller
from svmcrf.model.span_rules import Bars, Spans
from svmcrf.settings.sections import Settings


def adjusted(labeller: Labeller, fit: Sequences, settings: Settings) -> Labeller:
    if not (settings.section(Spans.name) and Spans.is_used(settings)):
        return labeller
    rules, labels = Spans.of(settings), labeller.features.labels
    asked = bool(rules.balance or rules.scheme) or rules.temperature not in (None, 1)
    if not are_span_labels(labels):
        require(not asked, "spans: needs labels such as B-PER, I-PER and O; leave its keys at auto")
        return labeller
    if rules.scheme is None:
        papers = settings.features.set.startswith("hoefel")
        rules = replace(rules, scheme=not papers and _keeps(fit, labels, 0.1))
    require(
        not rules.scheme or _keeps(fit, labels, 0.5),
        "spans.scheme: the training labels keep none of IOB2, IOBES, BILOU and BMES; write auto",
    )
    return replace(labeller, spans=rules) if asked or rules.scheme else labeller


def _keeps(fit: Sequences, labels: tuple[str, ...], breaking: float) -> bool:
    """Whether fewer than this share of the spans break the scheme, and any length can keep it."""
    bars = Bars.of(Tags.of(labels))
    breaches = bars.breaches(fit.truth.coded_as(labels), fit.offsets)
    free = ~(bars.first | bars.last | bars.pairs.diagonal())
    return bool(free.any()) and breaches < breaking * len(spans(fit.truth, fit.offsets))
