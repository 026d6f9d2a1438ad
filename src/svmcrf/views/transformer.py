"""Word vectors from a frozen Hugging Face model. This is the only module that imports torch.

A "piece" is a subword token of the model's own tokeniser.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from transformers import MODEL_MAPPING, AutoConfig, AutoTokenizer
from transformers.utils import logging

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.data.sequences import Column, gather
from svmcrf.errors import InputError, require
from svmcrf.parallel import map_threads
from svmcrf.progress import counting
from svmcrf.views.encoder_files import weight_files

WORD_PIECES = 12  # the most pieces of one word; a long address would crowd out its context
WINDOW = 512  # the most pieces that are read together, as attention's cost grows with the square
_BATCH_PIECES = 1024
_FEW_BATCHES = 10  # no progress bar is shown for up to this many batches
_PER_LAYER = ("attention_window", "layer_types")  # a configuration's lists with an entry a layer
_PROBE = "It is one of the words in a sentence"
_LOCAL_AND_SAFE = {"local_files_only": True, "trust_remote_code": False}


class WordWindow(NamedTuple):
    """The model reads the words `first:end`, and gives the vectors of `keep_first:keep_end`."""

    first: int
    end: int
    keep_first: int
    keep_end: int


def windows(starts: Ints, offsets: Ints, room: int) -> Iterator[WordWindow]:
    """Cut sequences into windows of up to `room` pieces.

    Word i has the pieces `starts[i]:starts[i + 1]`. A long sequence's windows overlap, so that each
    word has an eighth of a window as context on either side.
    """
    for done, last in pairwise(offsets.tolist()):
        start = done
        while done < last:
            first = max(start, int(np.searchsorted(starts, starts[done] - room // 8)))
            end = min(last, int(np.searchsorted(starts, starts[first] + room, "right")) - 1)
            kept = int(np.searchsorted(starts, starts[end] - room // 8, "right")) - 1
            kept = last if end == last else max(kept, done + 1)
            yield WordWindow(first, end, done, kept)
            done = kept


@dataclass(frozen=True, eq=False)
class Transformer:
    """A loaded encoder with its tokeniser, and the layers whose outputs are read."""

    tokenizer: Any
    model: Any
    layers: tuple[int, ...]
    words_alone: bool = False  # whether each word is cut into pieces as if it began a text

    @classmethod
    def open(cls, folder: Path, layers: Sequence[int], words_alone: bool = False) -> "Transformer":
        """Load an encoder from a folder, without the layers after the last of `layers`."""
        with _loading(folder):
            config = _configuration(folder)
            config.num_hidden_layers = max(layers)
            for name in _PER_LAYER:
                if isinstance(entries := getattr(config, name, None), list):
                    setattr(config, name, entries[: max(layers)])
            # We read the weights, so that only the hashed files count, whatever an index names.
            weights = {k: v for path in weight_files(folder) for k, v in load_file(path).items()}
            # A configuration may name attention code on the hub, so we name the built-in one.
            model, loading = MODEL_MAPPING[type(config)].from_pretrained(
                None,
                config=config,
                state_dict=weights,
                attn_implementation="eager",
                dtype=torch.float32,
                output_loading_info=True,
            )
            spacing = {"add_prefix_space": True} if words_alone else {}
            tokenizer = AutoTokenizer.from_pretrained(
                folder, split_special_tokens=True, **spacing, **_LOCAL_AND_SAFE
            )
            missing = sorted(key for key in loading["missing_keys"] if "pooler" not in key)
            require(not missing, f"its weights lack {', '.join(missing[:3])}")
            require(len(tokenizer) > len(tokenizer.all_special_ids), "its tokeniser is missing")
            opened = cls(tokenizer, model.eval(), tuple(layers), words_alone)
            opened._check()
        return opened

    def _check(self) -> None:
        """Encode one sentence, to refuse a model that needs more than text or has other outputs."""
        kind, (whole,) = self.model.config.model_type, self._cut([_PROBE])
        first, *others = _PROBE.split()
        by_word = list(chain(*self._cut([first]), *self._cut_after_a_word(others)))
        require(self.words_alone or by_word == whole, f"{kind}'s pieces run across words")
        row = np.array(whole[:WORD_PIECES])
        with _restoring_threads():
            try:
                shape = self._states([row]).shape
            except Exception as error:  # each architecture fails in its own way
                raise InputError(f"{kind} does not run on text alone: {error}") from error
        expected = (1, len(row), len(self.layers) * self.width)
        require(shape == expected, f"{kind}'s layers do not give a vector for each piece")

    @property
    def width(self) -> int:
        return self.model.config.hidden_size

    def vectors(self, words: Column, offsets: Ints, threads: int = 1) -> Floats:
        """Return the mean vector of each word's pieces, as (words, layers * width).

        The vectors are float16, which is precise enough and halves the size of a cache.
        """
        pieces, starts = self.pieces(words, offsets)
        before, after = self._special_tokens()
        limit = getattr(self.model.config, "max_position_embeddings", WINDOW + 2)
        if limit < 0:  # XLNet's way to say that it has no limit
            limit = WINDOW + 2
        window = min(WINDOW, self.tokenizer.model_max_length, limit - 2)  # RoBERTa skips two
        room = window - len(before) - len(after)
        require(room >= 2 * WORD_PIECES, f"the encoder reads only {window} pieces; use another")
        found = np.empty((len(words), len(self.layers) * self.width), np.float16)

        def encode(batch: list[WordWindow]) -> None:
            rows = [np.r_[before, pieces[starts[w.first] : starts[w.end]], after] for w in batch]
            for w, states in zip(batch, self._states(rows), strict=True):
                edges = starts[w.keep_first : w.keep_end + 1] - starts[w.first] + len(before)
                found[w.keep_first : w.keep_end] = _means(states, edges)
            advance("")

        batches = _batches(list(windows(starts, offsets, room)), starts)
        shown = len(batches) > _FEW_BATCHES and sys.stderr.isatty()
        with _restoring_threads(), counting("encoding", "batches", shown, len(batches)) as advance:
            map_threads(encode, batches, threads)
        return found

    def pieces(self, words: Column, offsets: Ints) -> tuple[Ints, Ints]:
        """Return all words' pieces concatenated, and their offsets. No word has none.

        They are the pieces of each sequence's words joined by spaces. Most tokenisers mark the
        space before a word, so a word is cut in one way at the start and in another after it.
        """
        texts = [
            word[: 16 * WORD_PIECES].encode(errors="replace").decode() for word in words.values
        ]
        cut, codes = self._cut(texts), words.codes
        if not self.words_alone:
            cut += self._cut_after_a_word(texts)
            codes = words.codes + len(texts)
            codes[offsets[:-1]] = words.codes[offsets[:-1]]
        cut = [ids[:WORD_PIECES] or [self.tokenizer.unk_token_id or 0] for ids in cut]
        places, starts = gather(offsets_of(list(map(len, cut))), codes)
        return np.concatenate(cut)[places], starts

    def _cut(self, texts: list[str]) -> list[list[int]]:
        return self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]

    def _cut_after_a_word(self, words: list[str]) -> list[list[int]]:
        """Return the pieces that each word has where it follows another word and a space."""
        before, *pairs = self._cut(["a", *(f"a {word}" for word in words)])
        return [ids[len(before) :] for ids in pairs]

    def _special_tokens(self) -> tuple[Ints, Ints]:
        """Return the ids of the tokens that the model expects before and after a text."""
        probe = self.tokenizer("a", return_special_tokens_mask=True)
        ids = np.array(probe["input_ids"], np.int64)
        own = np.flatnonzero(np.logical_not(probe["special_tokens_mask"]))
        return ids[: own[0]], ids[own[-1] + 1 :]

    def _states(self, rows: list[Ints]) -> Floats:
        """Return hidden states as (rows, pieces, layers * width).

        The model runs on one thread, so that the number of cores cannot change the sums.
        """
        lengths = np.array(list(map(len, rows)))
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self.tokenizer.pad_token_id or 0, np.int64)
        ids[mask] = np.concatenate(rows)
        torch.set_num_threads(1)
        with torch.inference_mode():
            states = self.model(
                input_ids=torch.from_numpy(ids),
                attention_mask=torch.from_numpy(mask).long(),
                output_hidden_states=True,
            ).hidden_states
            return torch.cat([states[layer] for layer in self.layers], dim=2).numpy()


def shape_of(folder: Path) -> tuple[int, int]:
    """Return the number of a model's layers, and the width of each."""
    with _loading(folder):
        config = _configuration(folder)
        return config.num_hidden_layers, config.hidden_size


def _configuration(folder: Path) -> Any:
    config = AutoConfig.from_pretrained(folder, **_LOCAL_AND_SAFE)
    require(not config.is_encoder_decoder, f"{config.model_type} has a decoder")
    require(
        getattr(config, "default_language", True),
        f"{config.model_type} needs a language, as default_language in its config.json",
    )
    return config


def _means(states: Floats, edges: Ints) -> Floats:
    """Return the mean of the rows between each edge and the next, clipped to fit in float16."""
    means = np.add.reduceat(states[: edges[-1]], edges[:-1]) / np.diff(edges)[:, None]
    return means.clip(-60_000, 60_000)


def _batches(found: list[WordWindow], starts: Ints) -> list[list[WordWindow]]:
    """Group windows of similar length into batches, to keep padding small."""
    batches: list[list[WordWindow]] = []
    for window in sorted(found, key=lambda w: starts[w.end] - starts[w.first]):
        length = starts[window.end] - starts[window.first]
        if not batches or (len(batches[-1]) + 1) * length > _BATCH_PIECES:
            batches.append([])
        batches[-1].append(window)
    return batches


@contextmanager
def _restoring_threads() -> Iterator[None]:
    """Give PyTorch back the number of threads that the caller's program had set."""
    own = torch.get_num_threads()
    try:
        yield
    finally:
        torch.set_num_threads(own)


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    """Silence the library's report on unused layers, and turn any failure into an InputError."""
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # a damaged file may raise anything, in three libraries
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{folder}: cannot be used as an encoder ({reason}); "
            "use a whole model like BERT, which needs no code of its own"
        ) from error
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
