"""A trained model on a sequence that is still arriving."""

from typing import Any

from svmcrf.model.live import Answers, Live
from svmcrf.tagging.inputs import Input
from svmcrf.tagging.tagger import Tagger


class LiveTagger:
    """Labels items as they arrive. Its answers are labels, or (label, confidence) pairs."""

    def __init__(self, tagger: Tagger, lag: int, confidence: bool) -> None:
        self._live, self._tagger = Live(tagger.model, lag, confidence), tagger

    def push(self, items: Any) -> list[Any]:
        """Take the next items, and return the answers that are now due.

        Parameters
        ----------
        items : sequence
            One or more items, in the form of one sequence of `X`.

        Returns
        -------
        list
            An answer for each item that has waited long enough, the oldest first.
        """
        source = Input([items])
        if not source.places:
            return []
        return self._listed(self._live.push(source.for_model(self._tagger.expected)))

    def finish(self) -> list[Any]:
        """End the sequence, and give the answers that are left. Another may then begin."""
        return self._listed(self._live.finish())

    def _listed(self, answers: list[Answers]) -> list[Any]:
        found: list[Any] = []
        for labels, confidence in answers:
            values = self._tagger.label_codes.values[labels.codes].tolist()
            found += values if confidence is None else zip(values, confidence.tolist(), strict=True)
        return found
