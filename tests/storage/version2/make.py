"""Wrote the models of format 2, and what they predict, beside this file.

They stand for users' files, and so are never made again. It ran with release 0.2 (f0c6552) and its
extra `encoder` installed: PYTHONPATH=tests python tests/storage/version2/make.py
"""

import contextlib
import io
import json
import os
import shutil
import string
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from estimators.miniatures import readings, sentences
from sklearn.linear_model import RidgeClassifier
from storage.released_inputs import FORMS
from text.conftest import PLACES, made

from svmcrf import (
    CRF,
    Average,
    Boundaries,
    Calibration,
    ClassWeights,
    Counts,
    Encoder,
    Gazetteer,
    Scales,
    Softmax,
    Spans,
    StructuredSVM,
    Trees,
    TwoStage,
    compat,
    load,
)
from svmcrf.cli import main

HERE = Path(__file__).resolve().parent
BINS = {"score_rule": "ceiling", "score_pool": False}
TEMPLATE = "U0:%x[0,0]\nU1:%x[-1,0]/%x[0,0]\nB:%x[0,0]"
ENCODER = "example/tiny-bert"
NEW_TEXTS = [text for text, _ in made(5, seed=1)] + ["Édith left Cape Town for Quito.", ""]


# Each of these returns the form of its data (a key of FORMS), X as JSON holds it, and y.
def arrays(count, seed):
    X, y = readings(count, seed)
    return "arrays", [np.round(x, 3).tolist() for x in X], y


def sparse(count, seed):
    return "sparse", *arrays(count, seed)[1:]


def signals(count, seed):
    """A few recordings of two sensors, whose labels last."""
    chance = np.random.default_rng(seed)
    y = [np.repeat(chance.permutation(3), chance.integers(5, 9, 3)) for _ in range(count // 2)]
    X = [np.round(np.eye(3)[each, :2] + chance.normal(0, 0.5, (len(each), 2)), 3) for each in y]
    names = np.array(["rest", "lift", "hold"])
    return "arrays", [x.tolist() for x in X], [names[each].tolist() for each in y]


def frames(count, seed):
    """Named columns, with a category and missing values."""
    _, X, y = arrays(count, seed)
    columns = [
        {
            "x": [row[0] for row in x],
            "y": [None if at == 2 else row[1] for at, row in enumerate(x)],
            "room": [("hall", "café", "yard")[np.argmax(row[1:])] for row in x],
        }
        for x in X
    ]
    return "frames", columns, y


def tokens(count, seed):
    return "tokens", *sentences(count, seed)


def letters(count, seed):
    _, X, y = arrays(count, seed)
    return "tokens", [["ACGT"[np.argmax(row)] for row in x] for x in X], y


def tokens_with_vectors(count, seed):
    (words, y), (_, vectors, _) = sentences(count, seed), arrays(count, seed)
    return "pairs", list(zip(words, vectors, strict=True)), y


def dicts(count, seed):
    """Feature dicts with every type of value."""

    def item(word):
        return {
            "word": word,
            "short": len(word) < 4,
            "size": len(word) / 4,
            "suffix": [word[-1:], word[-2:]],
            "shape": {"first": word[0], "vowels": {"a": word.count("a") / 2}},
        }

    X, y = sentences(count, seed)
    return "json", [list(map(item, words)) for words in X], y


def attribute_lists(count, seed):
    X, y = sentences(count, seed)
    return "json", [[[f"word={w}", f"last={w[-1]}"] for w in words] for words in X], y


def labelled(*values):
    def data(count, seed):
        form, X, y = arrays(count, seed)
        return form, X, [[values[label] for label in each] for each in y]

    return data


def models():
    trees, softmax = Trees(rounds=4, leaves=4), Softmax(landmarks=10)
    return {
        "two-stage": (TwoStage(), arrays),
        "image": (TwoStage(image=(2, 2), smooth=0.5, changes=1, pca=3, window=1), arrays),
        "edges": (TwoStage(image=(2, 2), straighten=True, directions=4, centre=True), arrays),
        "sparse": (TwoStage(scale=False, first_scale=True, score_rule="quantile"), sparse),
        "landmarks": (TwoStage(landmarks=20, scheme="one-against-all", score_window=1), arrays),
        "scikit-learn": (TwoStage(first_stage=RidgeClassifier()), arrays),
        "vote": (TwoStage(features="none", model="logistic"), arrays),
        "lexicon": (TwoStage(learner="lexicon", kernel="linear"), arrays),
        **{
            name: (TwoStage(features=name, kernel="quadratic", window=1, **BINS), arrays)
            for name in ("hoefel-345", "hoefel-56")
        },
        **{name: (CRF(features=name, window=1), arrays) for name in ("hoefel-134", "keerthi-4")},
        "keerthi-5": (StructuredSVM(features="keerthi-5"), arrays),
        "order-0": (CRF(order=0, scale=True), arrays),
        "order-3": (CRF(order=3, decoding="marginal"), arrays),
        "crfsuite-backend": (CRF(backend="crfsuite"), sparse),
        "m3n": (StructuredSVM(kernel="rbf"), arrays),
        "cgm-2": (StructuredSVM(kernel="cubic", clique=2), arrays),
        "cgm-3": (StructuredSVM(kernel="rbf", clique=3), arrays),
        "trees": (
            TwoStage(first_stage=trees, parts=[Scales(reaches=[2]), Counts(weight=0.5)]),
            signals,
        ),
        "softmax": (
            TwoStage(
                first_stage=softmax,
                parts=[Scales(reaches=[2, 4], ahead=1, baseline=6), ClassWeights({"lift": 3})],
            ),
            signals,
        ),
        "average": (
            TwoStage(
                first_stage=Average([trees, softmax]),
                parts=[Counts(), Calibration(temperature=1.5, doubt=0.05)],
            ),
            signals,
        ),
        "boundaries": (CRF(parts=[Boundaries(weight=1.0)]), frames),
        "categories": (TwoStage(first_stage=trees, parts=[Counts()]), frames),
        "missing-values": (TwoStage(kernel="linear"), frames),
        "words": (CRF(parts=[Spans(balance=0.5, temperature=1.5, scheme=True)]), tokens),
        "template": (CRF(template=TEMPLATE, window=1), tokens),
        "references": (CRF(text="references", features="keerthi-2"), tokens),
        "symbols": (CRF(text="symbols", features="keerthi-2", min_count=2), letters),
        "word-vectors": (CRF(features="keerthi-2"), tokens_with_vectors),
        "dicts": (CRF(), dicts),
        "dicts-l1": (CRF(features="keerthi-2", l1=0.3), dicts),
        "attribute-lists": (CRF(features="keerthi-2"), attribute_lists),
        "int-labels": (CRF(), labelled(10, 2, -1)),
        "float-labels": (CRF(), labelled(0.5, 2.0, -1e-3)),
        "bool-labels": (CRF(), labelled(True, False, False)),
        "mixed-labels": (CRF(), labelled("one", 2, 3.5)),
    }


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False, allow_nan=False) + "\n", "utf-8")


def rounded(values):
    return np.round(np.asarray(values, float), 6).tolist()


def answers(model, data, *, marginals=True, n_best=True):
    form, stored, _ = data(4, 1)
    X = FORMS[form](stored)
    found = {"form": form, "X": stored, "labels": model.predict(X)}
    found["classes"] = np.asarray(model.classes_, object).tolist()
    if marginals:
        found["marginals"] = list(map(rounded, model.predict_marginals(X)))
    if n_best:
        found["values"] = rounded([v for best in model.predict_n_best(X, 2) for _, v in best])
    return found


def keep(name, model, data):
    form, X, y = data(20, 0)
    model.fit(FORMS[form](X), y).save(HERE / f"{name}.model")
    chain = name not in ("vote", "lexicon")
    marginals = chain and not isinstance(model, StructuredSVM)
    write_json(HERE / f"{name}.json", answers(model, data, marginals=marginals, n_best=chain))


def keep_compat(name, **arguments):
    """One model in both formats: NAME.model and NAME.crfsuite share NAME.json."""
    model = compat.CRF(model_filename=HERE / f"{name}.crfsuite", **arguments)
    model.fit(*dicts(20, 0)[1:]).save(HERE / f"{name}.model")
    write_json(HERE / f"{name}.json", answers(load(HERE / f"{name}.model"), dicts))


def keep_raw_text(name, model, tokeniser):
    model.fit_spans(*zip(*made(20), strict=True), tokeniser=tokeniser).save(HERE / f"{name}.model")
    spans = [[[*span[:3], rounded(span[3])] for span in each] for each in model.tag(NEW_TEXTS)]
    assert any(spans)
    found = answers(model, lambda *_: ("tokens", [text.split() for text in NEW_TEXTS[:2]], None))
    write_json(HERE / f"{name}.json", found | {"texts": NEW_TEXTS, "spans": spans})


def keep_encoder():
    """A tiny random BERT. It is put in the hub's cache, as a folder's path would be stored."""
    cache = Path("hub").resolve()
    os.environ.update(HF_HUB_CACHE=str(cache), HF_HUB_OFFLINE="1")
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder, alphabet = HERE / "encoder/bert", string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *alphabet]
    pieces += [f"##{letter}" for letter in alphabet]
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=2, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)
    BertTokenizer({piece: at for at, piece in enumerate(pieces)}).save_pretrained(folder)

    repository, commit = cache / f"models--{ENCODER.replace('/', '--')}", "0" * 40
    shutil.copytree(folder, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    parts = [Encoder(ENCODER)]
    keep_raw_text("encoder/names", CRF(features="keerthi-2", min_count=2, parts=parts), "fine")


def files():
    """The text of each file, by its name, with the flags that train on it."""
    (X, y), (words, tags) = readings(10), sentences(10)
    items = [(s, x, label) for s in range(10) for x, label in zip(X[s], y[s], strict=True)]
    tagged = [list(zip(*pair, strict=True)) for pair in zip(words, tags, strict=True)]
    table = "take;timestamp;x;y;room;row;phase\n" + "".join(
        f"{s};{1000 + 20 * i};{x[0]:.2f};{x[1]:.2f};{'ab'[i % 2]};{i};p{label}\n".replace(".", ",")
        for i, (s, x, label) in enumerate(items)
    )
    conll = "\n".join("".join(f"{w} {w[0]} {tag}\n" for w, tag in each) for each in tagged)
    conllu = "\n".join(
        "".join(f"{i}\t{w}\t_\t_\t{tag}\t_\t_\t_\t_\t_\n" for i, (w, tag) in enumerate(each, 1))
        for each in tagged
    )
    svmlight = "".join(f"{label} qid:{s} 1:{x[0]:.2f} 3:{x[1]:.2f}\n" for s, x, label in items)
    recordings = pd.DataFrame(
        [
            (s, *row, label)
            for s, pair in enumerate(zip(*signals(112, 0)[1:], strict=True))
            for row, label in zip(*pair, strict=True)
        ],
        columns=["sequence", "x", "y", "label"],
    )
    assert len(recordings) >= 1000, "with fewer items, no model is chosen"
    spans = [{"id": i, "text": text, "label": own} for i, (text, own) in enumerate(made(20))]
    numbered = [
        {"tokens": each, "ner_tags": labels}
        for each, labels in zip(words, y, strict=True)  # `sentences` and `readings` share labels
    ]

    def lines(records):
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)

    return {
        "table.csv": (table, ["--label", "phase", "--sequence", "take", "--ignore", "row"]),
        "signals.csv": (
            recordings.round(1).to_csv(index=False),
            ["--effort", "fast", "--set", "trees.rounds=5", "--set", "svm.normalise=true"],
        ),
        "columns.conll": (conll, []),
        "treebank.conllu": (conllu, ["--label", "XPOS"]),
        "vectors.svm": (svmlight, []),
        "spans.jsonl": (lines(spans), ["--gazetteer", "places.txt"]),
        "tokens.jsonl": (lines(numbered), ["--tag-names", "B-NP,I-NP,B-VP"]),
    }


def keep_file(name, text, flags):
    """Trains on relative paths, so that the model can hold no path of this machine."""
    Path(name).write_text(text, "utf-8")
    assert main(["train", name, "-o", f"{name}.model", "-q", *flags]) == 0
    with contextlib.redirect_stdout(io.StringIO()) as tagged:
        assert main(["tag", f"{name}.model", name]) == 0
    Path(f"{name}.tagged").write_text(tagged.getvalue(), "utf-8")
    for path in Path().glob(f"{name}*"):
        shutil.copy(path, HERE / "files")


def keep_all():
    Path("places.txt").write_text("".join(f"{place}\tcity\n" for place in PLACES), "utf-8")
    for name, (model, data) in models().items():
        keep(name, model, data)
    keep_compat("compat", c1=0.1, c2=0.1, all_possible_transitions=True)
    keep_compat("compat-perceptron", algorithm="ap", max_iterations=5)
    small = {"features": "keerthi-2", "min_count": 2}
    keep_raw_text("raw-names", CRF(text="names", **small), "fine")
    keep_raw_text("raw-gazetteer", CRF(parts=[Gazetteer(["places.txt"])], **small), "words")
    keep_raw_text("raw-characters", CRF(**small), "characters")
    for name, (text, flags) in files().items():
        keep_file(name, text, flags)
    keep_encoder()


if __name__ == "__main__":
    (HERE / "files").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        keep_all()
