"""Training any estimator on raw text with spans."""

import warnings
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar, get_args

from svmcrf.data.documents import CharacterSpan, SpanAligner
from svmcrf.data.tokenisers import Tokeniser
from svmcrf.errors import InputError, require
from svmcrf.settings.sections import Choose
from svmcrf.tagging.inputs import listed, strings

Estimator = TypeVar("Estimator", bound=Any)


class RawText:
    """The estimators' method that trains on text."""

    def fit_spans(
        self: Estimator,
        texts: Any,
        spans: Any,
        groups: Any = None,
        *,
        tokeniser: Tokeniser = "fine",
    ) -> Estimator:
        """Train on strings, each with a list of (start, end, label) in characters.

        Settings are chosen as `svmcrf train` chooses them, unless `parts` has a `Choose`.
        """
        names = get_args(Tokeniser)
        require(tokeniser in names, f"tokeniser: {tokeniser!r} is unknown; use {', '.join(names)}")
        texts, spans = strings(texts), listed(spans, "spans", "a list of spans for each text")
        require(
            len(texts) == len(spans),
            f"texts has {len(texts)} entries and spans has {len(spans)}; give a list for each text",
        )
        aligner, documents = SpanAligner(tokeniser), []
        for at, (text, own) in enumerate(zip(texts, spans, strict=True)):
            own = listed(own, place := f"spans[{at}]", "a list of (start, end, label)")
            try:
                documents.append(aligner.document(text, list(map(CharacterSpan.of, own)), place))
            except InputError as error:
                raise InputError(f"{place}: {error}") from error
        for report in aligner.finish():
            warnings.warn(report, stacklevel=2)
        own = copy(self)
        if not any(isinstance(part, Choose) for part in self.parts or ()):
            own.parts = [Choose(effort="normal", metric="span_f1"), *(self.parts or ())]
        own.fit([each.words for each in documents], [each.tags for each in documents], groups)
        vars(self).update(vars(own), parts=self.parts)
        model = self._fitted().model
        reading = replace(model.reading, format="jsonl", label=None, tokeniser=tokeniser)
        return self._adopt(replace(model, reading=reading))
