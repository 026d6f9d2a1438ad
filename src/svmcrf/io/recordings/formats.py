"""Open WAV, FLAC, EDF, BDF and WFDB files as a `Recording`, whose samples are read on demand."""

import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from svmcrf.arrays import Floats
from svmcrf.io.paths import RECORDING_SUFFIXES
from svmcrf.io.readers import limits
from svmcrf.io.readers.options import MAX_RATE, Format
from svmcrf.io.readers.source import Source, library_errors
from svmcrf.io.recordings.framing import MIX, Channel

_SIGNATURES: dict[Format, bytes] = {
    "audio": rb"(?s)(RIFF|RIFX|RF64).{4}WAVE|fLaC[\x00\x80]",
    "edf": rb"(?s)(0 {7}|\xffBIOSEMI).{160}(\d\d\.\d\d\.\d\d){2}",
}
_AUDIO_RESOLUTION = 2.0**-15  # of 16 bits; it is the same for all, so that copies get equal frames
_UNKNOWN_SIZE = 0x7FFF0000  # a program that writes WAV to a pipe declares at least this many bytes


@dataclass(frozen=True, eq=False)
class Recording:
    """An open recording.

    As in EDF, it is a series of data records, each with a fixed number of samples of each channel.
    In a sound file, that number is one.
    """

    source: Source
    channels: tuple[Channel, ...]
    records: int
    record_rate: float  # data records per second
    read: Callable[[int, int, list[int]], list[Floats]]  # (first record, end, channels' positions)

    @property
    def seconds(self) -> float:
        return self.records / self.record_rate

    def find(self, name: str) -> int:
        """Return the position of the channel with this name, in any case if that is unambiguous."""
        names = [channel.name for channel in self.channels]
        alike = [each for each in names if each.casefold() == name.casefold()]
        if name not in names and len(alike) != 1:
            listed = ", ".join(map(repr, names[:40]))
            raise self.source.error(
                None, f"has no channel {name!r} among {listed}; name those to read with --channel"
            )
        return names.index(name if name in names else alike[0])


def recording_format(source: Source) -> Format | None:
    """Return the kind of recording that a file's first bytes, or else its suffix, show."""
    signed = (name for name, start in _SIGNATURES.items() if re.match(start, source.start()))
    return next(signed, RECORDING_SUFFIXES.get(source.suffix))


def open_recording(source: Source, format: Format) -> Recording:
    """Read a recording's header, and refuse a file that is damaged, cut short or empty.

    `format` is what to try if the file does not show its own.
    """
    kind, opener = _OPENERS[recording_format(source) or format]
    if not source.start():
        raise source.error(None, "is empty; check the path, or save the recording again")
    with library_errors(source, kind):
        recording = opener(source)
        _check(0 < recording.record_rate < MAX_RATE, "its sampling rate is not a positive number")
    if not (recording.records and recording.channels):
        raise source.error(None, "holds no samples; check the path")

    def read(first: int, end: int, channels: list[int]) -> list[Floats]:
        with library_errors(source, kind):
            signals = recording.read(first, end, channels)
            for signal, place in zip(signals, channels, strict=True):
                per_record = round(recording.channels[place].rate / recording.record_rate)
                _check(len(signal) == (end - first) * per_record, "it is cut short")
                _check(not (abs(signal) > 1e15).any(), "it has an infinite or huge sample")
        return signals

    return Recording(source, recording.channels, recording.records, recording.record_rate, read)


def _audio(source: Source) -> Recording:
    """Open a sound file. Its channels are numbered from 1, and `MIX` is their mean."""
    import soundfile

    stream = source.seekable(limits.ARCHIVE_BYTES)
    is_plain = isinstance(stream, io.BufferedReader) and Path(source.name).is_file()
    try:
        sound = soundfile.SoundFile(os.fsencode(source.name) if is_plain else stream)
    except soundfile.LibsndfileError as error:  # its own message repeats the path
        raise ValueError(error.error_string.rstrip(".")) from error
    source.resources.enter_context(sound)
    # libsndfile reads what there is of a truncated WAV file, and says so only in its log.
    if sizes := re.search(r"^ *data : (\d+) \(should be (\d+)\)", sound.extra_info, re.MULTILINE):
        declared, present = map(int, sizes.groups())
        is_whole = declared <= present or declared >= _UNKNOWN_SIZE
        _check(is_whole, f"it is cut short, with {present:,} of its {declared:,} bytes of sound")

    def read(first: int, end: int, channels: list[int]) -> list[Floats]:
        sound.seek(first)
        block = sound.read(end - first, "float32", always_2d=True)
        return [block[:, place - 1] if place else block.mean(axis=1) for place in channels]

    names = (MIX, *map(str, range(1, sound.channels + 1)))
    channels = tuple(Channel(name, sound.samplerate, "", _AUDIO_RESOLUTION) for name in names)
    return Recording(source, channels, sound.frames, sound.samplerate, read)


def _edf(source: Source) -> Recording:
    """Open an EDF or BDF file.

    edfio would hold all of a BDF file in memory. So it is given excerpts: the header, with another
    count of data records, followed by those records.
    """
    import edfio

    stream, is_bdf = source.seekable(limits.ARCHIVE_BYTES), source.starts_with(b"\xff")
    _check(re.match(rb"0 {7}|\xffBIOSEMI", source.start()), "it does not start like one")
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    header = stream.read(256)
    count = int(header[252:256])  # of signals, with any that holds annotations
    header += stream.read(256 * count)
    _check(len(header) == 256 * (count + 1), "it is cut short within its header")
    lengths = header[256 + 216 * count :][: 8 * count]  # each signal's samples in a data record
    record_bytes = (2 + is_bdf) * sum(int(lengths[at : at + 8]) for at in range(0, 8 * count, 8))
    records, declared = (size - len(header)) // record_bytes, int(header[236:244])
    _check(records >= declared, f"it is cut short, with {records:,} of {declared:,} data records")
    _check(declared in (records, -1), f"it has {records:,} data records, not {declared:,}")

    def excerpt(first: int, end: int) -> Any:
        stream.seek(len(header) + first * record_bytes)
        content = header[:236] + b"%-8d" % (end - first) + header[244:]
        content += stream.read((end - first) * record_bytes)
        return (edfio.read_bdf if is_bdf else edfio.read_edf)(content, header_encoding="latin-1")

    def read(first: int, end: int, channels: list[int]) -> list[Floats]:
        part = excerpt(max(first - 1, 0), end)  # with one more record, so that no gap is missed
        if header[195:197] == b"+D" and not part.is_continuous:
            raise source.error(None, "has gaps in time; save each stretch as a file of its own")
        signals = [part.signals[place] for place in channels]
        return [each.data[-(end - first) * each.samples_per_data_record :] for each in signals]

    start = excerpt(0, min(records, 1))
    if not start.signals:
        raise source.error(None, "holds annotations and no signal; give it to --intervals")
    channels = []
    for name, each in zip(_distinct(s.label for s in start.signals), start.signals, strict=True):
        levels = abs(each.digital_max - each.digital_min) or 1
        resolution = abs(each.physical_max - each.physical_min) / levels or 1
        channels.append(Channel(name, each.sampling_frequency, each.physical_dimension, resolution))
    return Recording(source, tuple(channels), records, 1 / start.data_record_duration, read)


def edf_start(source: Source) -> datetime | None:
    """Return the start that an EDF or BDF header gives, to the second, or None if it is invalid."""
    try:
        return datetime.strptime(source.start()[168:184].decode("latin-1"), "%d.%m.%y%H.%M.%S")
    except ValueError:
        return None


def _wfdb(source: Source) -> Recording:
    """Open a WFDB record by its header file."""
    import wfdb

    _check(source.name.endswith(".hea"), "a record is given by its header, NAME.hea")
    _check(source.start().strip(), "it is empty")
    name = wfdb_name(source.name)
    header = wfdb.rdheader(name)

    def record(first: int, end: int | None, channels: list[int] | None) -> Any:
        return wfdb.rdrecord(name, first, end, channels, smooth_frames=False)

    def read(first: int, end: int, channels: list[int]) -> list[Floats]:
        try:
            return record(first, end, channels).e_p_signal
        except FileNotFoundError as error:
            missing = Path(error.filename).name
            raise source.error(None, f"needs the file {missing}; put it beside this") from error
        except (ValueError, IndexError) as error:  # NumPy's, about the shape of what was read
            raise ValueError("its signal file is cut short, or unlike its header") from error

    _check(header.sig_len is not None, "its header does not give the number of samples")
    # The header of a record in several segments does not describe the signals.
    signals = record(0, 1, None) if isinstance(header, wfdb.MultiRecord) else header
    names = _distinct(each or "" for each in signals.sig_name or ())
    channels = tuple(
        Channel(
            each,
            float(header.fs * signals.samps_per_frame[place]),
            signals.units[place] or "",
            1 / abs(float((signals.adc_gain and signals.adc_gain[place]) or 200)),  # WFDB's default
        )
        for place, each in enumerate(names)
    )
    return Recording(source, channels, header.sig_len, header.fs, read)


def wfdb_name(path: str) -> str:
    """Return the name of a file's record. It is absolute, or wfdb might take it for a URL."""
    return str(Path(path).absolute().with_suffix(""))


def _check(condition: object, damage: str) -> None:
    """Report damage as a library would, so that `library_errors` adds the file and the remedy."""
    if not condition:
        raise ValueError(damage)


def _distinct(labels: Iterable[str]) -> Sequence[str]:
    """Return channels' names. One whose label is empty or repeated gets its number, from 1."""
    names = [label.strip() for label in labels]
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} {number}".lstrip()
        for number, name in enumerate(names, 1)
    ]


_OPENERS = {"audio": ("sound", _audio), "edf": ("EDF or BDF", _edf), "wfdb": ("WFDB", _wfdb)}
