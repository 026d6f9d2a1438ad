"""Writing CRFsuite's binary model file, byte for byte as CRFsuite would.

Beside the chunks that `crfsuite_file` reads, CRFsuite needs indexes: hash tables of the names, and
the weights of each label (`LFRF`) and of each attribute (`AFRF`).
"""

import struct
from collections import defaultdict

import numpy as np

from svmcrf.arrays import Ints, offsets_of
from svmcrf.learners.crfsuite_file import _BYTE_ORDER, _HEADER, _WEIGHT, MAGIC, CrfsuiteModel

_TABLES = 256


def crfsuite_bytes(model: CrfsuiteModel) -> bytes:
    """Return the file's content. The model's weights must be sorted by their sources."""
    lists = (model.states, model.transitions)
    kinds = np.repeat([0, 1], [len(each.values) for each in lists])
    fields = zip(*((each.sources, each.labels, each.values) for each in lists), strict=True)
    weights = np.rec.fromarrays([kinds, *map(np.concatenate, fields)], dtype=_WEIGHT)
    content, starts = bytearray(_HEADER.size), []
    for chunk in (
        _chunk(b"FEAT", _words([len(weights)]) + weights.tobytes()),
        _names(model.labels),
        _names(model.attributes),
    ):
        starts.append(len(content))
        content += chunk
    content += bytes(-len(content) % 4)
    for tag, sources, first, count, spare in (
        (b"LFRF", model.transitions.sources, len(model.states.values), len(model.labels), 2),
        (b"AFRF", model.states.sources, 0, len(model.attributes), 0),
    ):
        starts.append(len(content))
        sizes = np.bincount(sources, minlength=count)
        places = offsets_of(sizes)[:-1]
        numbers = np.insert(first + np.arange(len(sources)), places, sizes)
        table = len(content) + 4 * (3 + count + spare + places + np.arange(count))
        content += _chunk(tag, _words([count + spare], table, [0] * spare, numbers))
    counts = (0, len(model.labels), len(model.attributes))
    _HEADER.pack_into(content, 0, MAGIC, len(content), b"FOMC", 100, *counts, *starts)
    return bytes(content)


def _chunk(tag: bytes, body: bytes) -> bytes:
    return tag + _words([8 + len(body)]) + body


def _words(*parts: Ints | list[int]) -> bytes:
    return np.concatenate(parts).astype("<u4").tobytes()


def _names(names: tuple[str, ...]) -> bytes:
    """Encode strings as a CQDB chunk, CRFsuite's two-way map between names and numbers.

    The chunk holds the hash tables' offsets, the records, the hash tables, and the records'
    offsets.
    """
    keys = [name.encode() + b"\0" for name in names]
    records = [struct.pack("<2I", number, len(key)) + key for number, key in enumerate(keys)]
    *places, end = (24 + 8 * _TABLES + offsets_of(list(map(len, records)))).tolist()
    hashes = _hashes(keys)
    sizes = 2 * np.bincount(hashes % _TABLES, minlength=_TABLES)
    firsts = offsets_of(sizes).tolist()
    slots = [(0, 0)] * firsts[-1]
    for code, place in zip(hashes.tolist(), places, strict=True):
        first, size = firsts[code % _TABLES], int(sizes[code % _TABLES])
        slot = code >> 8
        while slots[first + slot % size][1]:
            slot += 1
        slots[first + slot % size] = code, place
    tables = np.column_stack([(end + 8 * np.array(firsts[:-1])) * (sizes > 0), sizes])
    head = [0, _BYTE_ORDER, len(names), end + 8 * len(slots) if names else 0]
    body = _words(head, tables.ravel()), *records, _words(np.ravel(slots), places)
    return _chunk(b"CQDB", b"".join(body))


def _hashes(keys: list[bytes]) -> Ints:
    """Hash each key with Bob Jenkins's lookup3, vectorised over keys of similar length."""
    groups = defaultdict(list)
    for number, key in enumerate(keys):
        groups[-(-len(key) // 12)].append(number)
    hashes = np.empty(len(keys), np.uint32)
    for blocks, numbers in groups.items():
        padded = b"".join(keys[number].ljust(12 * blocks, b"\0") for number in numbers)
        *most, last = np.frombuffer(padded, "<u4").reshape(-1, blocks, 3).transpose(1, 2, 0)
        start = np.array([len(keys[number]) for number in numbers], np.uint32) + 0xDEADBEEF
        state = np.array([start] * 3)
        for block in most:
            a, b, c = state + block
            for bits in (4, 6, 8, 16, 19, 4):
                a, b, c = b, c + b, (a - c) ^ _rotated(c, bits)
            state = np.array([a, b, c])
        a, b, c = state + last
        for bits in (14, 11, 25, 16, 4, 14, 24):
            a, b, c = b, (c ^ b) - _rotated(b, bits), a
        hashes[numbers] = b
    return hashes


def _rotated(words: Ints, bits: int) -> Ints:
    return (words << bits) | (words >> (32 - bits))
