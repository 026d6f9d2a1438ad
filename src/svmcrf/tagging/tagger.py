"""`Tagger`, through which the estimators, `compat` and users' own services get predictions."""

import os
from collections.abc import Callable
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.chain.lattice import Lattice
from svmcrf.data.documents import Document
from svmcrf.errors import require
from svmcrf.evaluation.label_summary import LabelSummary, segment_labels, summarise
from svmcrf.model.documents import Span, find_spans, line_breaks_of, tokeniser_of
from svmcrf.model.model import Model
from svmcrf.model.segments import Segment, segments
from svmcrf.parallel import map_threads
from svmcrf.storage import archive
from svmcrf.tagging.argument_checks import require_count, strings
from svmcrf.tagging.crfsuite_models import is_crfsuite, model_of, open_crfsuite, separator_of
from svmcrf.tagging.feature_dicts import DictLattices, is_linear_in_dicts
from svmcrf.tagging.forms import DICTS
from svmcrf.tagging.inputs import Expected, Input
from svmcrf.tagging.labels import Classes

MAX_N_BEST = 100_000

Question = Callable[[Lattice], list[Any]]
"""Gives an answer for each sequence of a lattice."""


class Tagger:
    """A trained model that labels new data, and imports little more than NumPy to do so.

    Get one from `Tagger.load`. It never changes, so threads may share it.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. The columns of `predict_marginals` are in this order.
    """

    def __init__(self, model: Model) -> None:
        require(isinstance(model, Model), "open a model's file with Tagger.load(path)")
        self.model, self.expected = model, Expected(model)
        self.label_codes = Classes(model.label_values or model.labels)
        self.classes_ = self.label_codes.values[self.label_codes.order]

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the compiled tables out of a pickle. They are built again on first use."""
        return Tagger, (self.model,)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tagger":
        """Open a model file.

        Parameters
        ----------
        path : str or path
            A file from an estimator's `save`, `svmcrf train`, the pipeline or CRFsuite.

        Returns
        -------
        Tagger
        """
        return cls(
            model_of(open_crfsuite(path)) if is_crfsuite(path) else archive.load(path, Model)
        )

    def predict(
        self, X: Any, *, fixed: Any = None, forbidden: Any = None, threads: int = 1
    ) -> list[list[Any]]:
        """Return the best labels of each sequence.

        Parameters
        ----------
        X : list of sequences
            Each is an array, a data frame, a list of tokens or a list of feature dicts, as in
            training.
        fixed : list of lists, optional
            For each item, the label that it must have, or None where it is free.
        forbidden : list of pairs, optional
            The (label, next label) pairs that must not occur.
        threads : int, default=1
            How many threads to use. The result does not depend on it.

        Returns
        -------
        list of lists
            A label for each item.
        """
        require_count("threads", threads)
        source = Input.of(X)
        if self.model.labeller.has_chain or fixed is not None or forbidden is not None:
            return self._answer(self._best, list, source, fixed, forbidden, threads)
        if not source.places:
            return source.restored((), list)
        data = source.for_model(self.expected)
        codes = self.model.predict(data, threads).coded_as(self.model.labels)
        return source.restored(data.split(self.label_codes.values[codes].tolist()), list)

    def predict_marginals(
        self, X: Any, *, fixed: Any = None, forbidden: Any = None, threads: int = 1
    ) -> list[Floats]:
        """Return each label's probability at each item, for a model that is a CRF.

        Parameters
        ----------
        X, fixed, forbidden, threads
            As in `predict`. The probabilities are conditional on any constraints.

        Returns
        -------
        list of arrays
            For each sequence, an array of shape (items, labels), with its columns in the order of
            `classes_`.
        """
        self.model.require_probabilities()
        require_count("threads", threads)
        order = self.label_codes.order

        def marginals(lattice: Lattice) -> list[Any]:
            return _by_sequence(lattice, lattice.marginals()[0][:, order].astype(float))

        def empty() -> Floats:
            return np.empty((0, len(order)))

        return self._answer(marginals, empty, Input.of(X), fixed, forbidden, threads)

    def predict_n_best(
        self, X: Any, n: int, *, fixed: Any = None, forbidden: Any = None, threads: int = 1
    ) -> list[list[tuple[list[Any], float]]]:
        """Return each sequence's `n` best labellings.

        Parameters
        ----------
        X, fixed, forbidden, threads
            As in `predict`.
        n : int
            How many labellings to return, up to 100,000.

        Returns
        -------
        list of lists
            Each sequence's (labels, value) pairs, with the best first. The value is a CRF's
            probability, given any constraints, or another learner's score.
        """
        require_count("threads", threads)
        require_count("n", n)
        require(n <= MAX_N_BEST, f"n: {n:,} is over the limit of {MAX_N_BEST:,}; ask for fewer")
        probable = self.model.settings.gives_probabilities

        def n_best(lattice: Lattice) -> list[Any]:
            log_z = lattice.marginals()[1] if probable else None
            return [
                [
                    (
                        self.label_codes.values[path].tolist(),
                        score if log_z is None else float(np.exp(min(score - log_z[s], 0))),
                    )
                    for path, score in paths
                ]
                for s, paths in enumerate(lattice.n_best(n))
            ]

        def empty() -> list[Any]:
            return [([], float(probable))]

        return self._answer(n_best, empty, Input.of(X), fixed, forbidden, threads)

    def predict_segments(self, X: Any, *, threads: int = 1) -> list[list[Segment]]:
        """Return each sequence's spans, or its runs of one label.

        Parameters
        ----------
        X, threads
            As in `predict`.

        Returns
        -------
        list of lists
            Named tuples (sequence, start, end, label, confidence). They count items, or seconds
            for what `read_recordings` gave, and `end` is excluded.
        """
        require_count("threads", threads)
        source = Input.of(X)
        found: list[list[Segment]] = [[] for _ in source.lengths]
        if not source.places:
            return found
        values = dict(zip(self.model.labels, self.label_codes.values, strict=True))
        data = source.for_model(self.expected)
        for row in segments(self.model, data, threads):
            if step := data.time_step:
                start, end = (round(int(item) * step, 9) for item in (row.start, row.end))
                row = row._replace(start=start, end=end)
            place, label = source.places[row.sequence], values.get(row.label, row.label)
            found[place].append(row._replace(sequence=place, label=label))
        return found

    def predict_summary(
        self, X: Any, *, rate: float | None = None, threads: int = 1
    ) -> list[LabelSummary]:
        """Return the totals of each label in each sequence, as `svmcrf tag --summary` does.

        Parameters
        ----------
        X, threads
            As in `predict`.
        rate : float, optional
            Items per second, so that times are in seconds and not in items. The default is the
            `--rate` that the model was trained with, if any. Recordings have their own.

        Returns
        -------
        list
            Named tuples (sequence, label, duration, share, segments, mean_duration, first_start).
            The last two are None where the label does not occur.
        """
        require_count("threads", threads)
        source = Input.of(X)
        step = source.seconds_per_item(rate, self.expected) or 1
        found: list[list[tuple[Any, ...]]] = [[] for _ in source.lengths]
        if source.places:
            data = source.for_model(self.expected)
            for sequence, start, end, label, _ in segments(self.model, data, threads):
                found[source.places[sequence]].append((step * int(start), step * int(end), label))
        lengths = [step * length for length in source.lengths]
        rows = summarise(range(len(found)), lengths, found, segment_labels(self.model.labels))
        values = dict(zip(self.model.labels, self.label_codes.values, strict=True))
        return [row._replace(label=values.get(row.label, row.label)) for row in rows]

    def tag(self, texts: Any, *, threads: int = 1) -> list[Span] | list[list[Span]]:
        """Return the spans in raw text, for a model that reads only words.

        Parameters
        ----------
        texts : str or list of str
            One text, which gives a list of spans, or many, which give a list for each.
        threads : int, default=1
            How many threads to use. The result does not depend on it.

        Returns
        -------
        list
            A span is a named tuple (start, end, label, confidence), and is `text[start:end]`.
        """
        require_count("threads", threads)
        one = isinstance(texts, str)
        tokeniser = tokeniser_of(self.model)
        documents = [Document.raw(t, tokeniser) for t in strings([texts] if one else texts)]
        found = find_spans(self.model, documents, threads)
        return found[0] if one else found

    def tokenize(self, text: str) -> list[str]:
        """Return the tokens into which `tag` cuts a text, which `predict` also takes.

        Parameters
        ----------
        text : str
            One raw text.

        Returns
        -------
        list of str
        """
        require(isinstance(text, str), f"text is {text!r:.60}; give a string")
        parts = Document.raw(text, tokeniser_of(self.model)).parts(line_breaks_of(self.model))
        return [word for part in parts for word in part.words]

    @cached_property
    def _dict_lattices(self) -> DictLattices | None:
        linear = is_linear_in_dicts(self.model)
        return DictLattices(self.model, separator_of(self.model)) if linear else None

    def _best(self, lattice: Lattice) -> list[Any]:
        codes = self.model.labeller.decode(lattice)
        return _by_sequence(lattice, self.label_codes.values.take(codes).tolist())

    def _answer(
        self,
        question: Question,
        empty: Callable[[], Any],
        source: Input,
        fixed: Any,
        forbidden: Any,
        threads: int,
    ) -> list[Any]:
        """Ask about each sequence, under any constraints. One with no items gets `empty()`."""
        codes = None if fixed is None else self.label_codes.fixed(fixed, source.lengths)
        barred = None if forbidden is None else self.label_codes.forbidden(forbidden)

        def ask(lattice: Lattice, rows: slice) -> list[Any]:
            if codes is not None or barred is not None:
                lattice = lattice.constrained(None if codes is None else codes[rows], barred)
            return question(lattice)

        if not source.places:
            answers = []
        elif source.form == DICTS and self._dict_lattices:
            answers = self._map_dict_lattices(ask, self._dict_lattices, source, threads)
        else:
            answers = self.model.map_lattices(ask, source.for_model(self.expected), threads)
        return source.restored(chain.from_iterable(answers), empty)

    def _map_dict_lattices(
        self,
        ask: Callable[[Lattice, slice], list[Any]],
        lattices: DictLattices,
        source: Input,
        threads: int,
    ) -> list[list[Any]]:
        """Do what `Model.map_lattices` does, on feature dicts that never become `Sequences`."""
        labeller, offsets, known_counts = self.model.labeller, source.offsets, []

        def answer(batch: tuple[int, int]) -> list[Any]:
            first, end = batch
            own = offsets[first : end + 1]
            found = lattices(source.items(first, end), own - own[0] if first else own)
            if found is None:
                source.refuse_values(self.expected)
            lattice, known = found
            known_counts.append(known)
            return ask(labeller.adjusted(lattice), slice(own[0], own[-1]))

        answers = map_threads(answer, labeller.batches(offsets), threads)
        if not any(known_counts):
            source.warn_of_unknown_attributes()
        return answers


def model_within(fitted: Any) -> Model | None:
    """Return the `Model` of a `Tagger` or of a fitted estimator, or None for anything else."""
    return fitted.model if isinstance(fitted, Tagger) else getattr(fitted, "_model", None)


def _by_sequence(lattice: Lattice, entries: Any) -> list[Any]:
    return [entries[start:end] for start, end in pairwise(lattice.offsets.tolist())]
