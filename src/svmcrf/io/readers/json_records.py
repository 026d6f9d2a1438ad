"""Interpret one JSON record, as doccano, Prodigy, spaCy, Label Studio or Hugging Face writes it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from svmcrf.data.documents import Document
from svmcrf.data.sequences import UNKNOWN
from svmcrf.data.span_aligner import CharacterSpan, SpanAligner, is_whole
from svmcrf.data.tokenisers import Tokeniser
from svmcrf.errors import InputError, require
from svmcrf.io.readers.options import ReadOptions

_TEXT_KEYS = ("text", "data", "content", "sentence")
WORD_KEYS = ("tokens", "words")
SPAN_KEYS = ("ents", "spans", "entities", "label", "labels", "annotations", "completions")
_TAG_KEYS = ("ner_tags", "tags", "ner", "labels", "label")
ANNOTATION_KEYS = (*SPAN_KEYS, *_TAG_KEYS)
_UNKNOWN_TAGS = ("", "-100", "-1")  # Hugging Face's marks for unscored and hidden tags
_REJECTIONS = ("reject", "ignore")  # Prodigy's answers for a record or a span that is not accepted
_ADDRESS = re.compile(
    r"(?:[a-z][\w+-]*://|(?P<upload>/data/))\S+"
)  # a URL, or a file in Label Studio
SEVERAL_ANNOTATIONS = (
    "tasks with several annotations, of which one was read (the ground truth, or the first)"
)
_EXPORT_INSTEAD = {
    "timeserieslabels": "export the ranges as a table of start, end and label for --intervals",
    "hypertextlabels": "annotate the plain text, with the tags Text and Labels",
    "paragraphlabels": "annotate the plain text, with the tags Text and Labels",
}


@dataclass(frozen=True, eq=False)
class Record:
    """One annotated text. `options.word` and `options.label` override the usual keys.

    Its labels are either a tag for each token, or spans of characters in one or more layers. In
    Label Studio's terms the record is a task, each annotator adds an annotation to it, and an
    annotation is a list of regions. A region's layer is the control with which it was drawn.
    """

    fields: dict[str, Any]
    options: ReadOptions
    line: int = 0
    place: str = ""  # as a message shows it

    @classmethod
    def of(cls, value: Any, options: ReadOptions, line: int, place: str) -> "Record":
        """Return the record for a parsed JSON value, and refuse a value that cannot be one."""
        if _is_pair(value):
            value = value[1] | {"text": value[0]}
        require(isinstance(value, dict), f'{value!r:.60} is no record; write {{"text": ...}}')
        return cls(value, options, line, place)

    def get(self, key: str) -> Any:
        """Look a key up in the record, or under `data`, where Label Studio keeps the input."""
        data = self.fields.get("data")
        return self.fields.get(key, data.get(key) if isinstance(data, dict) else None)

    def skipped_as(self) -> str | None:
        """Return why the record must not be trained on, or None if it may be."""
        fields = self.fields
        if fields.get("answer") in _REJECTIONS:
            return f"records with the answer {fields['answer']}"
        has_empty_id = "annotation_id" in fields and fields["annotation_id"] in (None, "")
        if has_empty_id or fields.get("skipped") is True or self._annotations == []:
            return "tasks without an annotation"
        return None

    def was_annotated(self) -> bool:
        """Return whether someone has labelled or rejected the record.

        An empty list counts only under `spans` or `ents`, since doccano writes one under its own
        keys for each record that nobody has seen.
        """
        fields = self.fields
        if self.layers or self._groups_under(self.options.label or ""):
            return True
        if self._annotations or fields.get("answer") or fields.get("annotation_id"):
            return True
        if _is_empty_list(fields.get("spans")) or _is_empty_list(fields.get("ents")):
            return True
        return bool(self._words) and any(self._tag(tag) != UNKNOWN for tag in self._tags or ())

    def identity(self) -> dict[str, Any]:
        """Return the keys that identify the record or its group, to be copied to the output."""
        kept: dict[str, Any] = {k: self.fields[k] for k in ("id", "meta") if k in self.fields}
        if (key := self.options.group) and self.get(key) is not None:
            kept[key] = self.get(key)
        return kept

    def group(self) -> Any:
        """Return the value under `options.group`, which training needs in every record."""
        key = self.options.group
        group = self.get(key) if key else None
        needed = key and (not self.options.resolved or key in self.options.required)
        require(group is not None or not needed, f"has no key {key!r}; add it")
        return group

    @cached_property
    def layers(self) -> dict[str, list[Any]]:
        """The spans of each layer that has some: a key, a spaCy group or a Label Studio control."""
        layers: dict[str, list[Any]] = {}
        if self._annotations is not None:
            for region in filter(_is_labelled_region, self._regions):
                control = str(region.get("from_name", "label"))
                layers.setdefault(control, []).append(region.get("value"))
            return layers
        usual = [key for key in SPAN_KEYS if key in self.fields]
        controls = [key for key, value in self.fields.items() if _are_label_studio_spans(value)]
        for key in usual + controls:
            layers |= _span_lists(key, self.fields[key])
        return layers

    def text_key(self, layer: str) -> str | None:
        """Return the key of the text that a Label Studio control marks, if the task has it."""
        for region in self._regions:
            key = region.get("to_name")
            is_in_layer = region.get("from_name") == layer
            if is_in_layer and isinstance(key, str) and isinstance(self.get(key), str):
                return key
        return None

    def is_about_another_text(self, layer: str) -> bool:
        """Return whether a layer marks another of the task's texts than the one that is read."""
        key = self.text_key(layer)
        return key is not None and self.get(key) != self._text

    def contradicted_tags(self) -> str | None:
        """Return the key of the record's tags, if they do not mark the tokens that its spans do.

        That is so when imported tags were corrected in a tool, which keeps them in its export.
        """
        if self._text is None or self._words is None or not self._tags:
            return None
        bounds = Document.of_words(self._words, self._text, None).bounds
        try:
            spans = self._parsed([span for layer in self.layers.values() for span in layer])
            tags = list(map(self._tag, self._tags))
        except InputError:
            return None
        type_at = {at: span.label for span in spans for at in _characters_of(span, self._text)}
        for (start, _), tag in zip(bounds, tags, strict=False):
            if not _tag_agrees(tag, type_at.get(start)):
                return next(key for key in _TAG_KEYS if self.get(key) is self._tags)
        return None

    def has_tokens(self) -> bool:
        """Return whether to use the record's own tokens, rather than tokenise its text."""
        return self._words is not None and (self._text is None or bool(self._tags))

    def unlabelled(self, tokeniser: Tokeniser) -> Document:
        """Return the record's text or tokens as a document with no tags."""
        if self._words is not None and self.has_tokens():
            return Document.of_words(self._words, self._text, None)
        if self._text is None:
            key, data = self.options.word or "text", self.fields.get("data")
            require(key not in self.fields, f"its {key!r} is {self.get(key)!r:.40}; give a string")
            keys = ", ".join(data if isinstance(data, dict) else self.fields)
            raise InputError(
                f"has no string as {key!r} among its keys ({keys:.80}); "
                "name the key of the text or tokens with --word"
            )
        return Document.raw(self._text, tokeniser)

    def labelled(self, aligner: SpanAligner, skipped: Counter[str]) -> Document:
        """Return the record as a document, which has no tags if the record has no annotation.

        The regions that are left out are counted in `skipped`.
        """
        words, text, tags = self._words, self._text, self._tags
        if words is not None and tags is not None and self.has_tokens():
            require(
                len(words) == len(tags),
                f"has {len(words)} tokens and {len(tags)} tags; give a tag for each token",
            )
            return Document.of_words(words, text, list(map(self._tag, tags)))
        if len(self._annotations or ()) > 1:
            aligner.note(SEVERAL_ANNOTATIONS, self.place)
        given = self._spans(skipped)
        for span in given or ():
            _refuse_other_media(span)
        if text is None or given is None:
            return self.unlabelled(aligner.tokeniser)
        self._refuse_address(text, given)
        accepted = [span for span in given if not _is_rejected(span)]
        if len(accepted) < len(given):
            skipped["spans with the answer reject or ignore"] += len(given) - len(accepted)
        # A binary record of Prodigy's judges single spans, and says nothing of the other words.
        partial = bool(self.fields.get("_is_binary") and given)
        return aligner.document(text, self._parsed(accepted), self.place, partial)

    def _parsed(self, spans: list[Any]) -> list[CharacterSpan]:
        single = (each for span in spans for each in _one_span_per_label(span))
        return [CharacterSpan.of(span, self._text or "") for span in single]

    def _refuse_address(self, text: str, spans: list[Any]) -> None:
        """Refuse a text that is the address of a file, unless its spans do mark parts of it."""
        address = _ADDRESS.fullmatch(text)
        if not address:
            return
        bounds = (
            span.get(key) for span in spans if isinstance(span, dict) for key in ("start", "end")
        )
        offsets = (bound for bound in bounds if isinstance(bound, int | float))
        if address["upload"] or any(offset % 1 or offset > len(text) for offset in offsets):
            raise InputError(
                f"holds the address {text!r:.60} in place of a text; import texts into the tool as "
                "JSON, or give a recording's labels to --intervals as a table"
            )

    @cached_property
    def _text(self) -> str | None:
        found = [*map(self.get, [self.options.word] if self.options.word else _TEXT_KEYS)]
        if isinstance(data := self.fields.get("data"), dict) and not self.options.word:
            texts = [value for value in data.values() if isinstance(value, str)]
            if len(texts) == 1:  # a task's only string is its text, whatever its key
                found += texts
        return next((value for value in found if isinstance(value, str)), None)

    @cached_property
    def _words(self) -> list[str] | None:
        found = map(self.get, [self.options.word] if self.options.word else WORD_KEYS)
        return next((value for value in found if _is_list_of(value, str)), None)

    @cached_property
    def _tags(self) -> list[Any] | None:
        found = map(self.get, [self.options.label] if self.options.label else _TAG_KEYS)
        return next(
            (value for value in found if _is_list_of(value, str | int | float | None)), None
        )

    def _tag(self, given: Any) -> str:
        """Return a token's tag as a string. A number is looked up in `options.tag_names`."""
        tag = str(int(given) if is_whole(given) else given)
        is_nan = given != given
        if given is None or is_nan or tag in _UNKNOWN_TAGS:
            return UNKNOWN
        names = self.options.tag_names
        is_number = not isinstance(given, str) or (tag.isdecimal() and tag not in names)
        if names and is_number and re.fullmatch(r"-?\d{1,99}", tag):
            number = int(tag)
            require(0 <= number < len(names), f"--tag-names has no name for the tag {tag}; add it")
            return names[number]
        return tag

    @cached_property
    def _annotations(self) -> list[dict[str, Any]] | None:
        """Label Studio's annotations, without cancelled ones, and the ground truth first.

        This is None for a record of any other tool.
        """
        given: Any = self.fields.get("annotations", self.fields.get("completions"))
        if not (isinstance(self.fields.get("data"), dict) and _is_list_of(given, dict)):
            return None
        done = [each for each in given if not (each.get("was_cancelled") or each.get("skipped"))]
        return sorted(done, key=lambda each: not each.get("ground_truth"))

    @cached_property
    def _regions(self) -> list[dict[str, Any]]:
        """The regions of the first annotation, which is the one that is read."""
        results: Any = self._annotations[0].get("result") if self._annotations else []
        return results if _is_list_of(results, dict) else []

    def _spans(self, skipped: Counter[str]) -> list[Any] | None:
        """Return the spans of the chosen layers, or None if nobody has annotated the text."""
        self._check_regions(skipped)
        wanted, spans = self._wanted_layers(), []
        for name, layer in self.layers.items():
            if not wanted or name in wanted:
                spans += layer
            elif not any(name in self._groups_under(key) for key in wanted):
                skipped[f"spans of the layer {name}"] += len(layer)
        if self._annotations is None:  # the user may also name a key that is no known layer
            for key in wanted:
                if key not in self.layers:
                    spans += chain.from_iterable(self._groups_under(key).values())
        return spans if spans or self._says_it_has_no_spans(wanted or SPAN_KEYS) else None

    def _check_regions(self, skipped: Counter[str]) -> None:
        """Check an annotation of Label Studio's, and count its regions that are not spans."""
        if self._annotations:
            results = self._annotations[0].get("result")
            require(_is_list_of(results, dict), "its annotation has no list `result`; export again")
            others = (region for region in self._regions if not _is_labelled_region(region))
            skipped.update(f"regions of the type {region.get('type')}" for region in others)

    def _wanted_layers(self) -> list[str]:
        """Return the names that `--label` lists. A name may itself hold a comma."""
        label = self.options.label
        if not label:
            return []
        return [label] if label in (*self.layers, *self.fields) else label.split(",")

    def _groups_under(self, key: str) -> dict[str, list[Any]]:
        return _span_lists(key, self.fields.get(key))

    def _says_it_has_no_spans(self, keys: Sequence[str]) -> bool:
        """Return whether a record that has no spans in the chosen layers says that it has none."""
        fields, groups = self.fields, self.fields.get("spans")
        if self._annotations or "annotation_id" in fields or fields.get("answer") == "accept":
            return True
        if isinstance(groups, dict) and any(groups.get(key) == [] for key in keys):
            return True
        return any(_is_empty_list(fields.get(key)) for key in keys)


def wrapped_records(value: Any, options: ReadOptions) -> list[Any] | None:
    """Return the records in a wrapper like `{"examples": [...]}`, or None if this is not one."""
    if not isinstance(value, dict) or _is_record(value, options):
        return None
    lists = [
        entries
        for entries in value.values()
        if isinstance(entries, list)
        and any(entries)
        and all(each is None or _is_record(each, options) for each in entries)
    ]
    return lists[0] if len(lists) == 1 else None


def _is_record(value: Any, options: ReadOptions) -> bool:
    if not isinstance(value, dict) or "start" in value:  # a span may have a `text` too
        return _is_pair(value)
    if isinstance(value.get("text"), str):
        return True
    record = Record(value, options)
    return record._text is not None or bool(record._words)


def _is_pair(value: Any) -> bool:
    """Return whether this is one of spaCy's training pairs, a text and its annotations."""
    return isinstance(value, list) and list(map(type, value)) == [str, dict]


def _is_list_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and all(isinstance(entry, kind) for entry in value)


def _is_empty_list(value: Any) -> bool:
    """Return whether this is an empty list of spans, or a dict of only empty ones."""
    return value == [] or (isinstance(value, dict) and all(v == [] for v in value.values()))


def _span_lists(key: str, value: Any) -> dict[str, list[Any]]:
    """Return the spans under a key, by group if it holds spaCy's dict of span groups.

    A list of strings or numbers does not count: it classifies the whole text, or tags its tokens.
    """
    if isinstance(value, dict) and _is_list_of([*value.values()], list):
        if "start" not in value:
            return {name: spans for name, spans in value.items() if spans}
        # Hugging Face keeps a list of dicts as a dict of lists.
        value = [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=False)]
    is_spans = isinstance(value, list) and not _is_list_of(value, str | int | float | None)
    return {key: value} if is_spans else {}


def _are_label_studio_spans(value: Any) -> bool:
    """Return whether these are a control's regions in JSON-MIN, whose key is the control's name."""
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return False
    return "start" in value[0] and any(key.endswith("labels") for key in value[0])


def _is_labelled_region(region: dict[str, Any]) -> bool:
    return str(region.get("type")).endswith("labels")


def _is_rejected(span: Any) -> bool:
    return isinstance(span, dict) and span.get("answer") in _REJECTIONS


def _refuse_other_media(span: Any) -> None:
    """Refuse a region that Label Studio drew on a time series, a web page or the like."""
    if not isinstance(span, dict) or "label" in span or "labels" in span:
        return
    for key in span:
        if key.endswith("labels"):
            remedy = _EXPORT_INSTEAD.get(key, "only spans of plain text are")
            raise InputError(f"has Label Studio's regions of the type {key}, not read; {remedy}")


def _tag_agrees(tag: str, span_type: str | None) -> bool:
    """Return whether a tag suits the span in which its token starts. A bare `B` suits any span."""
    if tag in ("O", "0"):
        return span_type is None
    return span_type is not None and (not span_type or tag[2:] in (span_type, ""))


def _characters_of(span: CharacterSpan, text: str) -> range:
    return range(max(span.start, 0), min(span.end, len(text)))


def _one_span_per_label(span: Any) -> list[Any]:
    labels = span.get("labels") if isinstance(span, dict) else None
    if isinstance(labels, list) and labels:
        return [span | {"label": label} for label in labels]
    return [span]
