"""Tell a CoNLL file's comment lines from tokens that start with `#`, such as hashtags."""

import re
from collections.abc import Sequence

from svmcrf.io.readers.source import Source

_MARKER = re.compile(r"^[ \t]*(-DOCSTART-([ \t].*)?|# \w+( id)? = .*)$", re.MULTILINE)
_HASH_LINE = re.compile(r"^#.*", re.MULTILINE)
_LIKE_A_COMMENT = re.compile(r"#[ \t]+([\w.-]+ ?[:=]|id |https?://)")


def is_marker(line: str) -> bool:
    """Return whether a line is `-DOCSTART-` or metadata like `# sent_id = 1`, and never a token."""
    return _MARKER.match(line) is not None


def cells_of(line: str, separator: str) -> list[str]:
    """Return a line's cells that are not empty."""
    cells = (line.replace("\t", " ") if separator == " " else line).split(separator)
    return [cell for cell in (cell.strip(" ") for cell in cells) if cell]


class CommentFinder:
    """Finds comments. A `#` line above a sentence is one unless it looks like a token line."""

    def __init__(self, source: Source, sample: Sequence[str], separator: str, width: int) -> None:
        self._source, self._separator, self._width = source, separator, width
        rows = [cells_of(line, separator) for line in sample if not line.startswith("#")]
        self._last_cells = {row[-1] for row in rows if row}
        self._numbered = width > 1 and all(row[0].isdigit() for row in rows if row)
        pairs = zip(["", *sample], sample, strict=False)
        openers = [line for above, line in pairs if line.strip() and not above.strip()]
        hashed = sum(line[:2] in ("# ", "#\t") for line in openers)
        self._comments_are_usual = hashed >= max(3, 0.8 * len(openers))

    def blanked(self, block: str, inside: bool) -> str:
        """Replace comments by blank lines. `inside` is whether the block starts in a sentence."""
        if "-DOCSTART-" in block or ("=" in block and " = " in block):
            block, count = _MARKER.subn("", block)
            self._source.skipped["comment lines"] += count
        comment_end = None

        def blank(match: re.Match[str]) -> str:
            nonlocal comment_end
            end = match.start() - 1  # of the line above
            if end < 0:
                in_sentence = inside
            else:
                above = block[block.rfind("\n", 0, end) + 1 : end]
                in_sentence = end != comment_end and bool(above.strip(" \t"))
            if not in_sentence and self._is_comment(match[0]):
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
        return self._comments_are_usual or _LIKE_A_COMMENT.match(line) is not None
