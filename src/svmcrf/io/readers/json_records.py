"""Interpret one JSON record, as doccano, Prodigy, spaCy, Label Studio or Hugging Face writes it."""

from dataclasses import dataclass
from typing import Any

from svmcrf.data.documents import CharacterSpan, Document, SpanAligner
from svmcrf.data.sequences import UNKNOWN
from svmcrf.errors import InputError, require
from svmcrf.io.readers.options import ReadOptions

_TEXT_KEYS = ("text", "data", "content", "sentence")
_WORD_KEYS = ("tokens", "words")
_SPAN_KEYS = ("ents", "spans", "entities", "label", "labels", "annotations", "completions")
_TAG_KEYS = ("ner_tags", "tags", "ner", "labels", "label")
_IGNORED_ID = -100  # Hugging Face's mark for a token that is not scored
_SEVERAL_ANNOTATIONS = (
    "tasks with several annotations, of which one was read (the ground truth, or the first)"
)


@dataclass(frozen=True)
class Record:
    """One annotated text. `options.word` and `options.label` override the usual keys."""

    fields: dict[str, Any]
    options: ReadOptions

    @classmethod
    def of(cls, value: Any, options: ReadOptions) -> "Record":
        if isinstance(value, list) and list(map(type, value)) == [
            str,
            dict,
        ]:  # spaCy's training pairs
            value = value[1] | {"text": value[0]}
        require(isinstance(value, dict), f'{value!r:.60} is no record; write {{"text": ...}}')
        return cls(value, options)

    def get(self, key: str) -> Any:
        """Look a key up in the record, or under `data`, where Label Studio keeps the input."""
        data = self.fields.get("data")
        return self.fields.get(key, data.get(key) if isinstance(data, dict) else None)

    def skipped_as(self) -> str | None:
        """Return why the record must not be trained on, or None if it may be."""
        if self.fields.get("answer") in ("reject", "ignore"):
            return f"records with the answer {self.fields['answer']}"
        return "tasks without an annotation" if self._annotations() == [] else None

    def identity(self) -> dict[str, Any]:
        """Return the keys that identify the record, to be copied to the output."""
        return {key: self.fields[key] for key in ("id", "meta") if key in self.fields}

    def layers(self) -> dict[str, list[Any]]:
        """Return the spans under each key that has some.

        A list of strings does not count, since it classifies the whole text.
        """
        lists = self._lists()
        return {key: spans for key, spans in lists.items() if not _is_list_of(spans, str)}

    def _lists(self) -> dict[str, list[Any]]:
        keys = [self.options.label] if self.options.label else _SPAN_KEYS
        return {key: spans for key in keys if (spans := _flat(self.fields.get(key))) is not None}

    def has_tokens(self) -> bool:
        """Return whether to use the record's own tokens, rather than tokenise its text."""
        return self._words() is not None and (self._text() is None or bool(self._tags()))

    def unlabelled(self, aligner: SpanAligner) -> Document:
        words, text = self._words(), self._text()
        if words is not None and self.has_tokens():
            return Document.of_words(words, text, None)
        if text is None:
            key, data = self.options.word or "text", self.fields.get("data")
            require(key not in self.fields, f"its {key!r} is {self.get(key)!r:.40}; give a string")
            keys = ", ".join(data if isinstance(data, dict) else self.fields)
            raise InputError(
                f"has no string as {key!r} among its keys ({keys:.80}); "
                "name the key of the text or tokens with --word"
            )
        return Document.raw(text, aligner.tokeniser)

    def labelled(self, aligner: SpanAligner, place: str) -> Document:
        """Return the record as a document, which has no tags if the record has no annotation."""
        words, text, tags = self._words(), self._text(), self._tags()
        if words is not None and tags is not None and self.has_tokens():
            require(
                len(words) == len(tags),
                f"has {len(words)} tokens and {len(tags)} tags; give a tag for each token",
            )
            return Document.of_words(words, text, list(map(self._tag, tags)))
        if len(self._annotations() or ()) > 1:
            aligner.note(_SEVERAL_ANNOTATIONS, place)
        if text is None or (spans := self._spans()) is None:
            return self.unlabelled(aligner)
        marked = [CharacterSpan.of(each) for span in spans for each in _one_span_per_label(span)]
        return aligner.document(text, marked, place)

    def _text(self) -> str | None:
        found = [*map(self.get, [self.options.word] if self.options.word else _TEXT_KEYS)]
        if isinstance(data := self.fields.get("data"), dict) and not self.options.word:
            texts = [value for value in data.values() if isinstance(value, str)]
            if len(texts) == 1:
                found += texts
        return next((value for value in found if isinstance(value, str)), None)

    def _words(self) -> list[str] | None:
        found = map(self.get, [self.options.word] if self.options.word else _WORD_KEYS)
        return next((value for value in found if _is_list_of(value, str)), None)

    def _tags(self) -> list[Any] | None:
        found = map(self.get, [self.options.label] if self.options.label else _TAG_KEYS)
        return next((value for value in found if _is_list_of(value, str | int | None)), None)

    def _tag(self, tag: str | int | None) -> str:
        names = self.options.tag_names
        if tag in (None, "", _IGNORED_ID):
            return UNKNOWN
        if isinstance(tag, int) and names:
            require(0 <= tag < len(names), f"--tag-names has no name for the tag {tag}; add it")
            return names[tag]
        return str(tag)

    def _annotations(self) -> list[dict[str, Any]] | None:
        """Return Label Studio's annotations, without cancelled ones, and the ground truth first."""
        given: Any = self.fields.get("annotations", self.fields.get("completions"))
        if not (isinstance(self.fields.get("data"), dict) and _is_list_of(given, dict)):
            return None
        done = [each for each in given if not each.get("was_cancelled")]
        return sorted(done, key=lambda each: not each.get("ground_truth"))

    def _spans(self) -> list[Any] | None:
        if annotations := self._annotations():
            results: Any = annotations[0].get("result")
            require(_is_list_of(results, dict), "its annotation has no list `result`; export again")
            named = [r for r in results if self.options.label in (None, r.get("from_name"))]
            return [each.get("value") for each in named if each.get("type") == "labels"]
        none = [] in self._lists().values() or self.fields.get("answer") == "accept"
        return next(iter(self.layers().values()), [] if none else None)


def _is_list_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and all(isinstance(entry, kind) for entry in value)


def _flat(value: Any) -> list[Any] | None:
    """Return a list of spans, flattening spaCy's dict of span groups. Other values give None."""
    if isinstance(value, dict) and _is_list_of([*value.values()], list):
        return [span for group in value.values() for span in group]
    return value if isinstance(value, list) else None


def _one_span_per_label(span: Any) -> list[Any]:
    labels = span.get("labels") if isinstance(span, dict) else None
    if isinstance(labels, list) and labels:
        return [span | {"label": label} for label in labels]
    return [span]
