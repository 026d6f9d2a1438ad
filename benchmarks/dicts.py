"""Feature dicts against python-crfsuite: the usual training script, and tagging."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite
import usaddress

import svmcrf
from benchmarks.crfsuite_peer import Trainer
from benchmarks.measuring import Ratio, Size, in_turn, score, text_parts, words_of
from svmcrf.compat import CRF
from svmcrf.data.sequences import Sequences

ARGUMENTS = {"c1": 0.1, "c2": 0.1, "max_iterations": 100}
PEER = "python-crfsuite"
F1_SLACK = 0.01  # neither side has converged, and a few spans of the test part are worth this
ONE_A_CALL, IN_ONE_CALL = 1.5, 3  # the targets for tagging

Labels = list[list[str]]


def script() -> Iterator[Ratio | Size]:
    """The script of sklearn-crfsuite's tutorial, on three corpora."""
    for name in ("ncbi-disease", "wnut17", "conll2000"):
        with tempfile.TemporaryDirectory() as folder:
            yield from _script(name, Path(folder))


def _script(name: str, folder: Path) -> Iterator[Ratio | Size]:
    train, test = text_parts(name)
    X, y, new = _described(train), train.split(train.truth.strings()), _described(test)
    ours = CRF(**ARGUMENTS, all_possible_transitions=True)

    def fit_theirs() -> tuple[bytes, float]:
        trainer = Trainer(X, y)
        model = trainer.fit("lbfgs", ARGUMENTS | {"feature.possible_transitions": True})
        return model, trainer.curve[-1][1]

    def f1(labels: Labels) -> float:
        return score(test, np.concatenate(labels).tolist(), "span_f1")

    seconds, ((content, their_loss), _) = in_turn([fit_theirs, partial(ours.fit, X, y)], 2)
    (path := folder / "theirs").write_bytes(content)
    tagger, loss = pycrfsuite.Tagger(), ours.training_log_.last_iteration["loss"]
    tagger.open(str(path))
    peer, own = f1(list(map(tagger.tag, new))), f1(ours.predict(new))
    quality = f"objective {their_loss:.1f} and {loss:.1f}; F1 {peer:.4f} and {own:.4f}"
    as_good = loss <= their_loss and own >= peer - F1_SLACK
    work = f"the usual sklearn-crfsuite script on {name}, {train.items:,} tokens"
    yield Ratio(work, PEER, *seconds, 4, quality, as_good)

    ours.save(folder / "ours")
    size = (folder / "ours").stat().st_size
    yield Size(f"that script's model file, {name}", PEER, len(content), size, 1, quality, as_good)

    work = f"tagging {len(new):,} sentences of dicts, {name}"
    yield from _tagging_with_their_model(work, path, new)

    # The same penalties as the script's, with the scheme's rules on top.
    fitted = svmcrf.CRF(features="keerthi-2", l1=0.1, sigma=5**0.5, max_iterations=100).fit(X, y)
    ways = [lambda: list(map(tagger.tag, new)), partial(_one_a_call, fitted, new)]
    seconds, (_, labels) = in_turn(ways, 15)
    judged = f"F1 {peer:.4f} and {f1(labels):.4f}", f1(labels) >= peer - F1_SLACK
    yield Ratio(f"{work}, one a call, a fitted `svmcrf.CRF`", PEER, *seconds, ONE_A_CALL, *judged)


def addresses() -> Iterator[Ratio]:
    """The address parser usaddress, with its 29 labels and its nested feature dicts."""
    rng = np.random.default_rng(0)
    parts = (
        ("", "N", "South", "W."),
        ("Main", "Martin Luther King", "42nd", "Oak Hill", "Broadway"),
        ("St", "Avenue", "Blvd.", "Rd"),
        ("", "Apt 3B", "Suite 100", "#12"),
        ("Chicago, IL", "New York, NY", "San Luis Obispo, CA", "Austin TX"),
    )
    texts = [
        f"{rng.integers(1, 9999)} {' '.join(map(rng.choice, parts))} {rng.integers(10**4, 10**5)}"
        for _ in range(2000)
    ]
    new = [usaddress.tokens2features(usaddress.tokenize(text)) for text in texts]
    work = f"tagging {len(new):,} generated addresses with usaddress's model and nested dicts"
    yield from _tagging_with_their_model(work, Path(usaddress.MODEL_PATH), new)


def _tagging_with_their_model(work: str, path: Path, new: list[Any]) -> Iterator[Ratio]:
    tagger, same, loaded = pycrfsuite.Tagger(), CRF(model_filename=path), svmcrf.load(path)
    tagger.open(str(path))
    ways: dict[str, tuple[float, Callable[[], Labels]]] = {
        "one a call, `compat.CRF`": (ONE_A_CALL, lambda: list(map(same.predict_single, new))),
        "one a call, a loaded `svmcrf.CRF`": (ONE_A_CALL, partial(_one_a_call, loaded, new)),
        "in one call": (IN_ONE_CALL, lambda: same.predict(new).tolist()),
    }
    rivals = [lambda: list(map(tagger.tag, new)), *(way for _, way in ways.values())]
    (theirs, *seconds), (wanted, *found) = in_turn(rivals, 15)
    for (how, (target, _)), taken, labels in zip(ways.items(), seconds, found, strict=True):
        verdict = "the same labels" if labels == wanted else "other labels"
        yield Ratio(f"{work}, {how}", PEER, theirs, taken, target, verdict, labels == wanted)


def _one_a_call(model: Any, sequences: list[Any]) -> Labels:
    return [model.predict([sequence])[0] for sequence in sequences]


def _described(data: Sequences) -> list[list[dict[str, Any]]]:
    """The features of sklearn-crfsuite's tutorial, less the parts of speech, which these lack."""

    def features(words: list[str], at: int) -> dict[str, Any]:
        word = words[at]
        found = {"bias": 1.0, "last3": word[-3:], "last2": word[-2:], "digits": word.isdigit()}
        for step in (0, -1, 1):
            if 0 <= at + step < len(words):
                word = words[at + step]
                found[f"{step:+}:lower"] = word.lower()
                found[f"{step:+}:title"], found[f"{step:+}:upper"] = word.istitle(), word.isupper()
            else:
                found[f"{step:+}:outside"] = True
        return found

    return [[features(words, at) for at in range(len(words))] for words in words_of(data)]
