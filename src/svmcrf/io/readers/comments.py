"""Which lines of a CoNLL file are no tokens. `#` and `#hashtag` can be tokens."""

import re
from collections.abc import Sequence

from svmcrf.io.readers.source import Source

_ALWAYS = re.compile(r"^[ \t]*(-DOCSTART-([ \t].*)?|# \w+( id)? = .*)$", re.MULTILINE)
_HASH_LINE = re.compile(r"^#.*", re.MULTILINE)
_LIKE_A_COMMENT = re.compile(r"#[ \t]+([\w.-]+ ?[:=]|id |https?://)")


def is_marker(line: str) -> bool:
    return _ALWAYS.match(line) is not None


def cells_of(line: str, separator: str) -> list[str]:
    """The filled ones."""
    cells = (line.replace("\t", " ") if separator == " " else line).split(separator)
    return [cell for cell in (cell.strip(" ") for cell in cells) if cell]


class Comments:
    """A `#` line above a sentence is a comment unless it is like the file's token lines."""

    def __init__(self, source: Source, sample: Sequence[str], separator: str, width: int) -> None:
        self._source, self._separator, self._width = source, separator, width
        rows = [cells_of(line, separator) for line in sample if not line.startswith("#")]
        self._last_cells = {row[-1] for row in rows if row}
        self._numbered = width > 1 and all(row[0].isdigit() for row in rows if row)
        pairs = zip(["", *sample], sample, strict=False)
        openers = [line for above, line in pairs if line.strip() and not above.strip()]
        hashed = sum(line[:2] in ("# ", "#\t") for line in openers)
        self._habitual = hashed >= max(3, 0.8 * len(openers))

    def blanked(self, block: str, inside: bool) -> str:
        """With blank lines for comments. `inside` says that the block starts within a sentence."""
        if "-DOCSTART-" in block or ("=" in block and " = " in block):
            block, count = _ALWAYS.subn("", block)
            self._source.skipped["comment lines"] += count
        comment_end = None

        def blank(match: re.Match[str]) -> str:
            nonlocal comment_end
            end = match.start() - 1  # of the line above
            above = block[block.rfind("\n", 0, end) + 1 : end] if end >= 0 else "x" * inside
            if (end == comment_end or not above.strip(" \t")) and self._is_comment(match[0]):
                comment_end = match.end()
                self._source.skipped["comment lines"] += 1
                return ""
            return match[0]

        return _HASH_LINE.sub(blank, block) if block[:1] == "#" or "\n#" in block else block

    def _is_comment(self, line: str) -> bool:
        cells = cells_of(line, self._separator)
        if self._numbered:
            return True
        if len(cells) != self._width:
            return self._separator == " " or line.count("\t") != self._width - 1
        if cells[-1] in self._last_cells or line[:2] not in ("# ", "#\t"):
            return False
        return self._habitual or _LIKE_A_COMMENT.match(line) is not None
