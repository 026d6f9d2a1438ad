"""A tiny random BERT stands in for an encoder. MiniLM is tried where SVMCRF_TEST_MINILM is set."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from svmcrf import CRF, InputError, Spans, load
from svmcrf.data.documents import Document, as_sequences
from svmcrf.estimators.arguments import part_settings
from svmcrf.model.model import Model
from svmcrf.storage import archive
from svmcrf.views import encoder_files
from svmcrf.views.encoder import Encoder, FittedEncoder

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
needs_torch = pytest.mark.skipif(not find_spec("transformers"), reason="needs the extra `encoder`")


def test_without_the_extra_the_flag_says_what_to_install(svmcrf, trained, monkeypatch):
    monkeypatch.setattr(encoder_files, "find_spec", lambda _: None)
    done = svmcrf("train", trained.data, "-o", "m", "--encoder", MINILM)
    assert done.status and "pip install '.[encoder]'" in done.err and "CPU" in done.err


def test_nothing_else_imports_torch():
    code = "import sys, svmcrf.cli.train, svmcrf.cli.tag; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder, letters = tmp_path_factory.mktemp("tiny"), "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=3, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)
    BertTokenizer({piece: at for at, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder


def words(*texts):
    return as_sequences([Document.raw(text, "spaces") for text in texts], "0")


@needs_torch
def test_with_torch(tiny, svmcrf, trained, monkeypatch):
    """One test, so that only one of the workers pays for importing torch."""
    vectors_are_the_librarys_own(tiny)
    long_texts_are_read_in_windows(tiny)
    shutil.copytree(tiny, "bert")
    a_model_keeps_to_its_encoder(svmcrf, trained, monkeypatch)
    no_code_runs(svmcrf, trained, tiny)
    pieces_are_those_of_the_whole_sentence(tiny)
    other_architectures_run_or_are_refused_by_name(tiny)
    a_model_keeps_to_its_tokeniser_and_configuration(tiny)
    a_partly_cached_encoder_is_completed(tiny, monkeypatch)


def vectors_are_the_librarys_own(tiny):
    from transformers import AutoModel, AutoTokenizer

    inputs = AutoTokenizer.from_pretrained(tiny)("abc d", return_tensors="pt")
    states = AutoModel.from_pretrained(tiny)(**inputs, output_hidden_states=True).hidden_states
    pieces = np.hstack([states[layer][0].detach() for layer in (1, 2)])
    data = words("abc d", "a longer text \u0301 pads it")
    found = Encoder(str(tiny), layers=(1, 2)).build(data).vectors(data)
    np.testing.assert_allclose(found[:2], [pieces[1:4].mean(axis=0), pieces[4]], atol=3e-3)


def long_texts_are_read_in_windows(tiny):
    from svmcrf.views.transformer import windows

    starts = np.cumsum([0, *np.random.default_rng(0).integers(1, 13, 500)])
    cut = list(windows(starts, np.array([0, 3, 500]), 60))
    assert [at for w in cut for at in range(w.keep_first, w.keep_end)] == list(range(500))
    assert all(starts[w.end] - starts[w.first] <= 60 for w in cut)
    assert all(w.first <= w.keep_first < w.keep_end <= w.end for w in cut)
    assert all(w.keep_end < w.end for w in cut[1:-1])

    data = words(" ".join(["abc", "de", "f" * 99] * 300))
    encoding = Encoder(str(tiny)).build(data)
    found = encoding.vectors(data)
    assert np.array_equal(found, encoding.vectors(data, threads=3))
    nearest = (found.astype(float) @ found[:3].T.astype(float)).argmax(axis=1)
    assert (nearest == np.arange(900) % 3).mean() > 0.6


def a_model_keeps_to_its_encoder(svmcrf, trained, monkeypatch):
    Path("new.txt").write_text("It rains in Lima today.\n\n")
    assert svmcrf("train", trained.data, "-o", "m", "--encoder", "bert").status == 0
    tagged = svmcrf("tag", "m", "new.txt").out
    assert json.loads(tagged.splitlines()[0])["spans"][0]["start"] == 12
    assert json.loads(svmcrf("evaluate", "m", trained.data, "--json").out)["span_f1"] == 1
    assert load("m").predict_marginals([["in", "Lima"]])[0].shape == (2, 5)

    Path("bert").rename("moved")
    assert "SVMCRF_ENCODER" in svmcrf("tag", "m", "new.txt").err
    with monkeypatch.context() as patch:
        patch.setenv("SVMCRF_ENCODER", "moved")
        assert svmcrf("tag", "m", "new.txt").out == tagged
        weights = Path("moved/model.safetensors")
        weights.write_bytes(weights.read_bytes()[:-1] + b"\1")
        assert "different weights" in svmcrf("tag", "m", "new.txt").err

    model = archive.load("m", Model)
    files = replace(model.views[0].files, name="no/such", folder=None, revision="0" * 40)
    archive.save("absent", replace(model, views=(replace(model.views[0], files=files),)))
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: pytest.fail())
    assert "run: hf download no/such" in svmcrf("tag", "absent", "new.txt").err


def no_code_runs(svmcrf, trained, tiny):
    shutil.copytree(tiny, "own")
    Path("own/code.py").write_text("open('ran', 'w')")
    code = {"AutoConfig": "code.Config", "AutoModel": "code.Model"}
    Path("own/config.json").write_text(json.dumps({"model_type": "own", "auto_map": code}))
    assert "cannot be used" in svmcrf("train", trained.data, "-o", "m", "--encoder", "own").err
    assert not Path("ran").exists()
    Path("own/model.safetensors").rename("own/pytorch_model.bin")
    assert "safetensors" in svmcrf("train", trained.data, "-o", "m", "--encoder", "own").err


SENTENCES = ["Ada flew to Oslo", "Oslo , to Zoë 's delight , flew Ada", "to"]


def with_tokeniser(tiny, name, splitter):
    """Return a copy of the encoder, whose tokeniser is learnt from `SENTENCES`."""
    from tokenizers import Tokenizer, models, trainers
    from transformers import PreTrainedTokenizerFast

    backend = Tokenizer(models.BPE(unk_token="?"))
    backend.pre_tokenizer = splitter
    trainer = trainers.BpeTrainer(vocab_size=57, special_tokens=["?"], show_progress=False)
    backend.train_from_iterator([*SENTENCES, *["one of the words a"] * 3], trainer)
    shutil.copytree(tiny, name, ignore=shutil.ignore_patterns("token*", "vocab*"))
    PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="?").save_pretrained(name)
    return Path(name)


def pieces_are_those_of_the_whole_sentence(tiny):
    from tokenizers import pre_tokenizers

    from svmcrf.views.transformer import Transformer

    data = words(*SENTENCES)
    splitters = {
        "bytes": pre_tokenizers.ByteLevel(add_prefix_space=False),  # as ModernBERT's
        "spaced bytes": pre_tokenizers.ByteLevel(add_prefix_space=True),
        "metaspace": pre_tokenizers.Metaspace(),
        "bare metaspace": pre_tokenizers.Metaspace(prepend_scheme="never"),
    }
    for folder in (tiny, *(with_tokeniser(tiny, *each) for each in splitters.items())):
        opened = Transformer.open(folder, [1])
        pieces, starts = opened.pieces(data.text["0"], data.offsets)
        whole = opened.tokenizer(SENTENCES, add_special_tokens=False)
        for at, (first, end) in enumerate(pairwise(data.offsets)):
            assert pieces[starts[first] : starts[end]].tolist() == whole["input_ids"][at], folder
        assert np.diff(starts[:5]).tolist() == np.bincount(whole.word_ids(0)).tolist(), folder

    # A model of release 0.2 has no such field, and keeps the pieces that it was trained on.
    today = Encoder("bytes").build(data)
    released = FittedEncoder(today.files, today.layers, today.width, today.column)
    alone = Transformer.open(Path("bytes"), [1], words_alone=True)
    pieces, starts = alone.pieces(data.text["0"], data.offsets)
    assert pieces[starts[3] : starts[4]].tolist() == pieces[starts[4] : starts[5]].tolist(), "Oslo"
    assert not np.array_equal(released.vectors(data), today.vectors(data))

    with pytest.raises(InputError, match="bert's pieces run across words"):
        Transformer.open(with_tokeniser(tiny, "unsplit", None), [1])


def other_architectures_run_or_are_refused_by_name(tiny):
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 3, "pad_token_id": 0}
    data = words("abc d", "a longer text pads it")

    def vectors(kind, **arguments):
        model = AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=57, **arguments))
        shutil.copytree(tiny, kind, dirs_exist_ok=True)
        model.save_pretrained(kind)
        return model.eval(), Encoder(kind, layers=(1, 2)).build(data).vectors(data)

    ids = AutoTokenizer.from_pretrained(tiny)("abc d", return_tensors="pt")["input_ids"]
    special = dict.fromkeys(("bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"), 2)
    for kind, arguments in {
        "modernbert": sizes | special,
        "longformer": sizes | {"attention_window": [4, 4, 8]},
        "xlnet": {"d_model": 16, "d_inner": 16, "n_head": 2, "n_layer": 3},
        "xmod": sizes | {"default_language": "en_XX"},
    }.items():
        model, found = vectors(kind, **arguments)
        pieces = model(ids, output_hidden_states=True).hidden_states[1][0].detach().numpy()
        expected = [pieces[1:4].mean(axis=0), pieces[4]]
        np.testing.assert_allclose(found[:2, :16], expected, atol=3e-3, err_msg=kind)
    with pytest.raises(InputError, match="xmod needs a language, as default_language"):
        vectors("xmod", **sizes)
    with pytest.raises(InputError, match="vit does not run on text alone"):
        vectors("vit", **sizes, image_size=16)


def a_model_keeps_to_its_tokeniser_and_configuration(tiny):
    data = words("Ada flew")
    for name, change in {
        "tokenizer_config.json": {"do_lower_case": False},
        "config.json": {"hidden_act": "relu"},
        "added_tokens.json": {"flew": 57},
    }.items():
        path = Path(shutil.copytree(tiny, f"with {name}"), name)
        encoder = Encoder(str(path.parent)).build(data)
        before = encoder.vectors(data)
        path.with_name("notes.txt").write_text("This is no part of the encoder.")
        assert np.array_equal(encoder.vectors(data), before)

        path.write_text(
            json.dumps((json.loads(path.read_text()) if path.exists() else {}) | change)
        )
        with pytest.raises(InputError, match=rf"tokeniser or configuration \({name}\) differs"):
            encoder.vectors(data)
        if name != "added_tokens.json":
            assert not np.array_equal(Encoder(str(path.parent)).build(data).vectors(data), before)


def a_partly_cached_encoder_is_completed(tiny, monkeypatch):
    data, commit, asked = words("Ada flew"), "1" * 40, []
    snapshot = Path("hub/models--some--bert/snapshots", commit).absolute()
    (main := Path("hub/models--some--bert/refs/main")).parent.mkdir(parents=True)
    main.write_text(commit)

    def download(name, revision, **_):
        asked.append((name, revision))
        return shutil.copytree(tiny, snapshot, dirs_exist_ok=True)

    with monkeypatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(Path("hub").absolute()))
        patch.setattr("huggingface_hub.snapshot_download", download)
        for absent in ("token*", "tokenizer_config.json"):
            shutil.rmtree(snapshot, ignore_errors=True)
            shutil.copytree(tiny, snapshot, ignore=shutil.ignore_patterns(absent))
            encoder = Encoder("some/bert").build(data)
            assert asked.pop() == ("some/bert", commit)
            assert np.array_equal(
                encoder.vectors(data), Encoder(str(tiny)).build(data).vectors(data)
            )
        Encoder("some/bert").build(data)
        for name in ("tokenizer_config.json", "tokenizer.json"):
            (snapshot / name).unlink()
            with pytest.raises(InputError, match="run: hf download some/bert"):
                encoder.vectors(data)
    assert not asked, "a whole encoder is not downloaded again, and tagging downloads nothing"


def test_two_encoders_are_refused_whatever_their_names():
    with pytest.raises(InputError, match="parts: encoder is there twice"):
        CRF(parts=[Encoder("a"), Encoder("b")]).fit([["Ada", "ran"]], [["N", "V"]])
    assert part_settings([Encoder("spans"), Spans()])["encoder.name"] == "spans"


@pytest.mark.skipif(not os.environ.get("SVMCRF_TEST_MINILM"), reason="it downloads MiniLM")
def test_minilm_knows_words_that_training_never_saw(tmp_path):
    def made(**kinds):
        pairs = [(word, kind) for kind, each in kinds.items() for word in each.split()]
        return [f"we saw the {w} there" for w, _ in pairs], [
            [(11, 11 + len(w), k)] for w, k in pairs
        ]

    train = made(BEAST="dog horse sheep lion wolf goat", FRUIT="apple pear plum mango cherry lemon")
    texts, spans = made(BEAST="tiger donkey rabbit", FRUIT="banana peach grape")
    CRF(parts=[Encoder(MINILM)]).fit_spans(*train).save(tmp_path / "m")

    def right(model):
        return sum([s[:3] for s in f] == t for f, t in zip(model.tag(texts), spans, strict=True))

    assert right(load(tmp_path / "m")) == 6 > right(CRF().fit_spans(*train))
    files = archive.load(tmp_path / "m", Model).views[0].files
    assert (files.name, len(files.revision), len(files.sha256)) == (MINILM, 40, 64)
