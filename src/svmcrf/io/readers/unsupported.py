"""Refuse, by name, the formats that users may well have and that no reader takes."""

import re
from collections.abc import Mapping, Sequence

from svmcrf.io.readers.source import Source

# A pattern that the file's start matches, what such a file is, and the remedy.
_SIGNATURES = (
    (rb"(\xef\xbb\xbf)?#FORMAT=WebAnno", "WebAnno TSV", "export it as CoNLL 2002 or CoNLL-U"),
    (rb"(?s).{0,5}<.{0,500}<xmi:XMI", "UIMA's XMI", "export it as CoNLL 2002 or CoNLL-U"),
    (
        rb"(?s).{0,5}<.{0,500}ANNOTATION_DOCUMENT",
        "ELAN's XML",
        "export it as a Praat TextGrid, and give that to --intervals",
    ),
    (rb'(\xef\xbb\xbf)?File type = "ooTextFile', "a Praat TextGrid", "give it to --intervals"),
)
_SUFFIXES = {
    ".boris": ("a BORIS project", "export its aggregated events, and give them to --intervals"),
    ".aup3": ("an Audacity project", "export its labels, and give them to --intervals"),
    ".spacy": ("spaCy's DocBin", "write each Doc's to_json() on a line of its own"),
    **dict.fromkeys((".mp3", ".m4a", ".ogg"), ("compressed sound", "save it as WAV or FLAC")),
}
_WORKBOOKS = (".xls", ".ods", ".xlsb", ".numbers")
_LIST = re.compile(r"""\s*\[\s*[-\d'"\[({].*\]\s*""", re.DOTALL)
_SPANS = re.compile(r"""\s*\[\s*(\{.*['"]start|[\[(]\s*\d+\s*,\s*\d+\s*,\s*['"])""", re.DOTALL)


def refuse_unsupported(source: Source) -> None:
    found = [named for pattern, *named in _SIGNATURES if re.match(pattern, source.start())]
    if source.suffix in _SUFFIXES:
        found.append([*_SUFFIXES[source.suffix]])
    if b"\0" in source.start() and source.suffix in _WORKBOOKS:
        found.append([f"a {source.suffix} workbook", "save it as .xlsx or CSV"])
    for kind, remedy in found:
        raise source.error(None, f"is {kind}, which is not read here; {remedy}")


def refuse_spans_in_cells(
    source: Source, columns: Mapping[str, Sequence[str]], label: str | None
) -> None:
    """Refuse a table that has a whole text in each row, with its spans or tags in one cell.

    `columns` holds the first cells, and `label` is the label column, if one was found.
    """
    lists = [name for name, cells in columns.items() if any(map(_LIST.fullmatch, cells))]
    for name in lists:
        if label in (name, None) and (len(lists) > 1 or any(map(_SPANS.match, columns[name]))):
            raise source.error(
                None,
                f"the cells of {name!r} hold lists of spans, tokens or tags, which are not read "
                "from a table; give the JSON export instead",
            )
