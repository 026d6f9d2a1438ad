"""Turn the marks of a WFDB annotation file into intervals: waves, or else rhythms."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from svmcrf.io.readers import limits
from svmcrf.io.readers.binary_tables import binary_format
from svmcrf.io.readers.source import Source, library_errors
from svmcrf.io.recordings.formats import wfdb_name

_ONSET, _OFFSET, _RHYTHM = "(", ")", "+"
_PEAKS = frozenset("ptuNLRBAaJSVrFejnE/fQ?")  # of P, T and U waves, and of each kind of beat
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")

Interval = tuple[int, int, str]  # its first sample, the sample after its last, and its label


def is_annotation_file(source: Source, recording: str) -> bool:
    """Return whether this is a binary file that belongs to a WFDB record. It has no signature."""
    is_binary = re.search(rb"[\x00-\x08]", source.start()) and source.start()[:2] not in _UTF_16
    return bool(is_binary and _header(source, recording) and not binary_format(source))


def read_intervals(source: Source, recording: str) -> list[tuple[float, float, str]]:
    """Return (start, end, label) in seconds. `recording` is the data file that it pairs with."""
    import wfdb

    with library_errors(source, "WFDB annotations"):
        if not source.content(limits.DOCUMENT_BYTES).endswith(b"\0\0"):
            raise ValueError("it is cut short, or is a signal file")
        marks = wfdb.rdann(wfdb_name(source.name), Path(source.name).suffix[1:])
        header = _header(source, recording)
        assert header
        rate = marks.fs or wfdb.rdheader(wfdb_name(header)).fs
        symbols, found = list(map(str, marks.symbol)), list[Interval]()
        if _ONSET in symbols or _OFFSET in symbols:
            for lead in sorted(set(marks.chan)):
                rows = (marks.chan == lead).nonzero()[0]
                found += _waves(marks.sample[rows].tolist(), [symbols[row] for row in rows])
        elif symbols:
            record = wfdb.rdheader(wfdb_name(header))
            found += _rhythms(marks, round(record.sig_len / record.fs * rate))
    if symbols and not found:
        raise source.error(
            None, "marks only instants, such as beats; give annotations of waves or of rhythms"
        )
    return [(first / rate, end / rate, label) for first, end, label in found]


def _header(source: Source, recording: str) -> str | None:
    paths = (Path(path).with_suffix(".hea") for path in (source.name, recording) if Path(path).name)
    return next((str(path) for path in paths if path.is_file()), None)


def _waves(samples: Sequence[int], symbols: Sequence[str]) -> Iterator[Interval]:
    """Yield each wave, which is marked at its onset, its peak and its last sample.

    Its label is its peak's symbol. Where the onset or the offset is not marked, the stretch from
    the peak to the neighbouring mark has no label.
    """
    marks = [m for m in zip(samples, symbols, strict=True) if m[1] in {*_PEAKS, _ONSET, _OFFSET}]
    for place, (peak, symbol) in enumerate(marks):
        if symbol in _PEAKS:
            before, opening = marks[place - 1] if place else (-1, "")
            after, closing = marks[place + 1] if place + 1 < len(marks) else (peak, "")
            if opening != _ONSET and before + 1 < peak:
                yield before + 1, peak, ""
            first = before if opening == _ONSET else peak
            yield first, (after if closing == _OFFSET else peak) + 1, symbol
            if closing != _OFFSET and peak + 1 < after:
                yield peak + 1, after, ""


def _rhythms(marks: Any, length: int) -> Iterator[Interval]:
    """Yield each rhythm. It is noted like `(AFIB`, and lasts until the next."""
    changes = [
        (int(sample), note.strip("(\0 "))
        for sample, symbol, note in zip(marks.sample, marks.symbol, marks.aux_note, strict=True)
        if symbol == _RHYTHM
    ]
    ends = [*(sample for sample, _ in changes[1:]), length]
    return ((first, end, label) for (first, label), end in zip(changes, ends, strict=False))
