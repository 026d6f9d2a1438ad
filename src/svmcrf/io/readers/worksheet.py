"""What openpyxl leaves out when it streams a worksheet: merged cells, and unsaved formulas."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
_UNSAVED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_CHUNK_BYTES, _OVERLAP_BYTES = 1 << 22, 1 << 14


@dataclass(frozen=True)
class SheetDetails:
    merged: dict[int, list[tuple[int, int]]]  # by a range's first row: its column and its last row
    unsaved: list[str]  # the cells, such as B2, whose formulas have never been calculated

    @classmethod
    def of(cls, book: zipfile.ZipFile, name: str) -> "SheetDetails":
        from openpyxl.utils import range_boundaries

        ranges, unsaved, text = dict[bytes, None](), dict[bytes, None](), b""
        with book.open(_member(book, name)) as sheet:
            while chunk := sheet.read(_CHUNK_BYTES):
                text = text[-_OVERLAP_BYTES:] + chunk
                ranges |= dict.fromkeys(_MERGED.findall(text) if b"mergeCell" in text else ())
                unsaved |= dict.fromkeys(_UNSAVED.findall(text) if b"<f" in text else ())
        merged: dict[int, list[tuple[int, int]]] = {}
        for column, first, _, last in (range_boundaries(each.decode()) for each in ranges):
            merged.setdefault(first, []).append((column - 1, last))
        return cls(merged, [cell.decode() for cell in unsaved])

    def filled(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        """Repeat a merged cell's value in each row that it covers, unless that row is blank.

        A name that is merged across columns needs no filling, as `joined_names` carries it on.
        """
        held: dict[int, tuple[Any, int]] = {}  # by column: the value, and its last row
        for number, row in enumerate(rows, 1):
            held = {column: each for column, each in held.items() if each[1] >= number}
            if held and any(value is not None for value in row):
                cells = [*row, *[None] * (max(held) + 1 - len(row))]
                row = tuple(held[at][0] if at in held else cell for at, cell in enumerate(cells))
            for column, last in self.merged.get(number, ()):
                if column < len(row):
                    held[column] = row[column], last
            yield row


def _member(book: zipfile.ZipFile, name: str) -> str:
    """Return the path, within the workbook's archive, of the sheet with this name."""
    sheets, links = (
        ElementTree.fromstring(book.read(f"xl/{part}"))
        for part in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    sheet = next(each for each in sheets.iterfind(".//{*}sheet") if each.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"
