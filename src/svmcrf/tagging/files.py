"""Tagging data files with a model, for `svmcrf tag` and for the pipeline's `data.predict`."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TextIO

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.features.templates import AS_IS
from svmcrf.io import data_checks
from svmcrf.io.readers.options import SPAN_FORMATS, TABLE_FORMATS, TEXT_FORMATS, ReadOptions
from svmcrf.io.readers.read import stream
from svmcrf.io.readers.texts import Documents
from svmcrf.io.recordings.framing import Framing
from svmcrf.model.documents import find_spans, json_line
from svmcrf.model.model import Model


def tag_files(
    model: Model,
    paths: Sequence[str],
    options: ReadOptions,
    output: TextIO,
    confidence: bool = False,
    threads: int = 1,
) -> None:
    """Write the files again with the model's predictions."""
    if confidence:
        model.require_probabilities()
    for batch, (data, source_lines) in enumerate(stream(paths, options)):
        if not batch and data.items:
            warn_of_unknown_values(model, data)
        if isinstance(source_lines, Documents):
            found = find_spans(model, source_lines.documents, threads)
            output.writelines(map(json_line, source_lines.documents, found))
        elif confidence:
            source_lines.write(output, *model.predict_with_confidence(data, threads))
        else:
            source_lines.write(output, model.predict(data, threads))
        output.flush()


def options_for_model(kept: ReadOptions, given: Mapping[str, Any]) -> ReadOptions:
    """Return how to read new files: by the options that a model `kept`, but for those `given`."""
    flags = dict(given)
    if flags.get("format") == "auto":
        del flags["format"]
    wanted: Any = flags.get("format")
    if (wanted in TEXT_FORMATS and kept.tokens) or (
        wanted == "conll" and kept.format in SPAN_FORMATS
    ):
        kept = kept.for_text_in(wanted)
    formats = {kept.format, flags.get("format", kept.format)}
    require(
        len(formats) == 1 or formats <= {*TABLE_FORMATS} or formats == {"edf", "wfdb"},
        f"--format: the model was trained on {kept.format} files; give it the same",
    )
    require(
        kept.format != "conll" or flags.get("label", kept.label) == kept.label,
        f"--label: the model's CoNLL files have it in column {kept.label}; leave the flag out",
    )
    if "encoding" not in flags and not kept.encoding.lower().startswith("utf"):
        # An 8-bit encoding reads any bytes, so a UTF-8 file would be garbled without a word.
        message = f"reading as {kept.encoding}, like the training data; --encoding sets it"
        warnings.warn(message, stacklevel=1)
    if kept.framing:
        _check_flags_for_recordings(kept.framing, flags)
    if "group" in flags or "group_pattern" in flags:
        kept = replace(kept, group=None, group_pattern=None)
    if "time" in flags or "rate" in flags:
        date = kept.date if flags.get("time") in (kept.time, kept.clock) else None
        kept = replace(kept, time=None, rate=None, date=date, clock=kept.clock or kept.time)
    if "label" in flags and "intervals" in flags:
        kept = replace(kept, tier=flags["label"])
    required = tuple(filter(None, (flags.get("group"), flags.get("time"))))
    kept = replace(kept, intervals=None, required=required, format_given=bool(wanted))
    return replace(kept, **flags)


def _check_flags_for_recordings(framing: Framing, flags: Mapping[str, Any]) -> None:
    require("rate" not in flags, "--rate: a recording has its own; leave the flag out")
    require(
        math.isclose(flags.get("step", framing.step), framing.step),
        f"--step: the model's items last {framing.step:g} s; leave the flag out, or retrain",
    )
    names = [channel.name for channel in framing.channels]
    require(
        len(flags.get("channel", names)) == len(names),
        f"--channel: the model reads {', '.join(names)}; name a channel for each, in that order",
    )


def warn_of_unknown_values(model: Model, data: Sequences) -> None:
    """Warn of labels, words and attributes that the model never saw, and of empty columns."""
    if data.labels is not None:
        data_checks.warn_of_new_labels(data, model.labels, model.reading)
    data_checks.warn_of_empty_columns(data)
    if text := model.labeller.features.text:
        atoms = (atom for each in text.templates for variant in each.variants for atom in variant)
        columns = {atom.column for atom in atoms if atom.transform in (AS_IS, "lower")}
        data_checks.warn_of_strange_text(data, model.labels, text.vocabulary, columns)
    if numbers := model.labeller.features.numbers:
        data_checks.warn_of_strange_indices(data, numbers.columns)
