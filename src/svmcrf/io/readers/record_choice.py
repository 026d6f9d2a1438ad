"""Choose what to read from an export: which of its records, and which of their layers of spans."""

import json
import shlex
from collections.abc import Collection
from dataclasses import replace

from svmcrf.data.span_aligner import SpanAligner
from svmcrf.io.readers.json_records import SEVERAL_ANNOTATIONS, SPAN_KEYS, Record
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import Source


def selected_records(source: Source, records: list[Record], aligner: SpanAligner) -> list[Record]:
    """Return one record for each annotated text, and count the records that are left out.

    Label Studio's JSON-MIN has a record for each annotation, of which the first is kept. Prodigy's
    binary records have one for each judged span, and are merged.
    """
    kept: dict[int | str, Record] = {}
    for position, record in enumerate(records):
        fields = record.fields
        if reason := record.skipped_as():
            source.skipped[reason] += 1
        elif fields.get("_is_binary"):
            key = json.dumps(["input", fields.get("_input_hash"), fields.get("text")], default=str)
            merged = kept.setdefault(key, replace(record, fields=fields | {"spans": []}))
            spans = merged.fields["spans"]
            spans += [each for each in record.layers.get("spans", ()) if each not in spans]
        elif "annotation_id" in fields and "id" in fields:
            if kept.setdefault(f"task {fields['id']}", record) is not record:
                source.skipped["further annotations of a task"] += 1
                aligner.note(SEVERAL_ANNOTATIONS, record.place)
        else:
            kept[position] = record
    return list(kept.values())


def selected_layer(source: Source, records: list[Record], options: ReadOptions) -> ReadOptions:
    """Return the options with `label` naming the layer to read, if the records have several.

    If that layer marks a text other than the usual one, `word` names that text.
    """
    first_with: dict[str, Record] = {}
    for record in records:
        for name in record.layers:
            first_with.setdefault(name, record)
    names = sorted(first_with, key=lambda name: _rank(first_with[name], name))
    if options.label:
        if names and options.label not in names:
            _check_requested_layers(source, records, options.label.split(","), names)
    elif clash := _first_clash(records, names):
        record, rivals = clash
        together = shlex.quote(",".join(rivals[:2]))
        remedy = f"--label names another, or several as in --label {together}"
        if len(names) == 1:
            remedy = f"--label {shlex.quote(rivals[-1])} reads the tags"
        source.warn(
            record.line, f"has spans under {' and '.join(rivals)}; reading {rivals[0]}; {remedy}"
        )
        options = replace(options, label=rivals[0])
    layer = options.label or next(iter(names), "")
    if layer in first_with and first_with[layer].is_about_another_text(layer) and not options.word:
        return replace(options, word=first_with[layer].text_key(layer))
    return options


def _check_requested_layers(
    source: Source, records: list[Record], requested: list[str], layers: list[str]
) -> None:
    """Refuse a name that is neither one of the layers nor a key of any record."""
    for name in requested:
        if name not in layers and all(record.get(name) is None for record in records):
            listed = ", ".join(map(repr, layers))
            raise source.error(
                None, f"no record has spans or tags under {name!r}; --label takes {listed}"
            )


def _first_clash(records: list[Record], layers: list[str]) -> tuple[Record, list[str]] | None:
    """Return a record that shows rival labellings, and their names with the likeliest first."""
    for record in records:
        if len(record.layers) > 1:
            return record, layers
        if record.layers and (tags := record.contradicted_tags()):
            return record, [*record.layers, tags]
    if are_rivals(layers):
        return next(record for record in records if layers[1] in record.layers), layers
    return None


def are_rivals(layers: Collection[str]) -> bool:
    """Return whether layers that occur in different records seem to mark different things.

    The usual keys, such as `label` and `entities`, do not: data may join two tools' exports.
    """
    return len(layers) > 1 and not set(layers) <= set(SPAN_KEYS)


def _rank(record: Record, name: str) -> tuple[bool, int]:
    """Put the layers of the usual text first, and of those the ones under the usual keys."""
    order = SPAN_KEYS.index(name) if name in SPAN_KEYS else len(SPAN_KEYS)
    return record.is_about_another_text(name), order
