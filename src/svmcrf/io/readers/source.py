"""An input file or standard input, plain or gzipped, read as numbered blocks of whole lines."""

import codecs
import gzip
import io
import sys
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, SupportsIndex

from svmcrf.errors import InputError
from svmcrf.io.readers import limits

AS_THEY_ARRIVE = 0  # a block size that means: take the lines that have arrived, and do not wait
_ARRIVAL_BYTES = 1 << 14
_START_BYTES = 4096
Line = SupportsIndex | None
_GZIP_MAGIC = b"\x1f\x8b"


class Source:
    """An open input. Its text is given with every line ending in a line feed."""

    def __init__(
        self, name: str, stream: Any, encoding: str, block: int, one_of_many: bool
    ) -> None:
        self.name = name
        # The name of the recording in it: the file's without its suffix, unless others share that.
        self.stem = Path(name.removesuffix(".gz")).stem
        self.one_of_many = one_of_many  # whether other files are read along with it
        self.skipped: Counter[str] = Counter()  # counts of skipped content, such as comments
        self._stream = stream
        self._encoding = encoding
        self._other_remedy = ", or give --encoding, such as cp1252 or utf-16"
        self.block_characters = block
        self._converted: Iterator[str] | None = None
        self.resources = ExitStack()  # a library's handles, which are closed with the file
        with _reading(name):
            self._start: bytes = stream.peek(_START_BYTES)[:_START_BYTES]

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def error(self, line: Line, message: str) -> InputError:
        """Return an error whose message starts with the file's name, and the line if given."""
        return InputError(self._at(line, message))

    def warn(self, line: Line, message: str) -> None:
        warn(self._at(line, message))

    def fix_encoding(self, encoding: str) -> None:
        """Use the encoding that the file's format prescribes. Call this before reading text."""
        self._encoding, self._other_remedy = encoding, ""

    def start(self) -> bytes:
        """Return the first bytes, without consuming them."""
        return self._start

    def starts_with(self, magic: bytes) -> bool:
        return self._start.startswith(magic)

    def seekable(self, most: int) -> Any:
        """Return a seekable binary file. A pipe or gzip is read into memory, up to `most` bytes."""
        plain = isinstance(self._stream, io.BufferedReader) and self._stream.seekable()
        if not plain and not isinstance(self._stream, io.BytesIO):
            self._stream = io.BytesIO(self.content(most))
        return self._stream

    def converted(self, blocks: Iterator[str]) -> "Source":
        """Use `blocks` of whole lines as this input's text, unless it is converted already."""
        self._converted = self._converted or blocks
        return self

    def content(self, most: int) -> bytes:
        """Return all the bytes, and refuse an input of more than `most`."""
        with _reading(self.name):
            content = bytearray()
            while len(content) <= most and (part := self._stream.read(1 << 24)):
                content += part
        if len(content) > most:
            raise self.error(None, f"is larger than {most:,} bytes; split it")
        return bytes(content)

    def whole_text(self) -> str:
        """Return the text with its own line ends and any byte-order mark, which offsets count."""
        content = self.content(limits.DOCUMENT_BYTES)
        try:
            text = content.decode(self._encoding)
        except UnicodeDecodeError as error:
            raise self._undecodable(content.count(b"\n", 0, error.start) + 1) from error
        if "\0" in text:
            raise self._undecodable(None, " (it holds NUL)")
        return text

    def first_lines(self, most: int) -> list[str]:
        """Return up to `most` lines of the first block. `blocks` still yields them later."""
        return self.head.split("\n", most)[:-1]

    def read_ahead(self) -> bool:
        """Add the next block to the first. Return False at the end, or if it has grown too long."""
        if self.block_characters == AS_THEY_ARRIVE or len(self.head) > limits.PREAMBLE_CHARACTERS:
            return False
        size = len(self.head)
        while len(self.head) < 2 * size and (block := self._block(self.head.count("\n") + 1)):
            self.head += block
        return len(self.head) > size

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Yield the number of each block's first line, and the block's text."""
        line, block = 1, self.head
        while block:
            yield line, block
            line += block.count("\n")
            block = self._block(line)

    @cached_property
    def head(self) -> str:
        """The first block, from which the file's layout is detected."""
        head = self._block(1)
        if self.block_characters == AS_THEY_ARRIVE and head.count("\n") == 1:
            head += self._block(2)  # the layout cannot be detected from a header alone
        return head

    @cached_property
    def _read(self) -> Callable[[], str]:
        """A function that reads the next block. Only a line over the limit can be cut short."""
        utf8 = codecs.lookup(self._encoding).name == "utf-8"
        # Bytes that do not decode are let through, so that `_block` can name their line.
        encoding = "utf-8-sig" if utf8 else self._encoding
        if (size := self.block_characters) == AS_THEY_ARRIVE:
            decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
            return partial(next, _arrived(self._stream, decoder), "")
        text = io.TextIOWrapper(self._stream, encoding, "surrogateescape")
        return lambda: text.read(size) + text.readline(limits.LINE_CHARACTERS)

    def _block(self, line: int) -> str:
        if self._converted is not None:
            return next(self._converted, "")
        try:
            with _reading(self.name):
                block = self._read()
            block.encode()
        except UnicodeEncodeError as error:
            raise self._undecodable(line + block.count("\n", 0, error.start)) from error
        except UnicodeError as error:
            raise self._undecodable(None) from error
        if "\0" in block:
            raise self._undecodable(
                line + block.count("\n", 0, block.index("\0")), " (it holds NUL)"
            )
        if len(block) - block.rfind("\n", 0, -1) > limits.LINE_CHARACTERS:
            raise self.error(
                line + block.count("\n", 0, -1),
                f"longer than {limits.LINE_CHARACTERS:,} characters; put each item on its own line",
            )
        return block if block.endswith("\n") or not block else block + "\n"

    def _undecodable(self, line: int | None, sign: str = "") -> InputError:
        return self.error(
            line, f"not {self._encoding} text{sign}; save it as UTF-8 text{self._other_remedy}"
        )

    def _at(self, line: Line, message: str) -> str:
        return f"{self.name}: {message}" if line is None else f"{self.name}, line {line}: {message}"


def _arrived(stream: io.BufferedReader, decoder: codecs.IncrementalDecoder) -> Iterator[str]:
    """Yield whole lines as soon as they arrive on the stream."""
    lines, text = io.IncrementalNewlineDecoder(decoder, translate=True), ""
    while len(text) < limits.LINE_CHARACTERS and (arrived := stream.read1(_ARRIVAL_BYTES)):
        whole, end, text = (text + lines.decode(arrived)).rpartition("\n")
        if end:
            yield whole + end
    yield text if len(text) >= limits.LINE_CHARACTERS else text + lines.decode(b"", final=True)


@contextmanager
def opened(path: str, encoding: str, block: int, one_of_many: bool) -> Iterator[Source]:
    """Open `path`, or standard input for `-`, to be read in blocks of about `block` characters."""
    name = "standard input" if path == "-" else str(path)
    with ExitStack() as files:
        with _reading(name):
            place = sys.stdin.fileno() if path == "-" else path
            stream: Any = files.enter_context(open(place, "rb", closefd=path != "-"))
            if stream.peek(2).startswith(_GZIP_MAGIC):
                stream = files.enter_context(gzip.open(stream))
        source = Source(name, stream, encoding, block, one_of_many)
        with source.resources:
            yield source


@contextmanager
def library_errors(source: Source, kind: str) -> Iterator[None]:
    """Report the failure of a library's reader, or its warning of damage, as the file's error."""
    try:
        with warnings.catch_warnings(action="error", category=UserWarning):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged file raises many kinds of error
        raise source.error(None, f"cannot be read as {kind} ({error}); save it again") from error


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


def quoted_names(names: Iterable[str]) -> str:
    """List names for a message, leaving out the middle of a long name or a long list."""
    shown = [repr(name if len(name) <= 40 else f"{name[:18]}...{name[-19:]}") for name in names]
    return ", ".join(shown if len(shown) <= 24 else [*shown[:12], "...", *shown[-12:]])


def counted(number: int, noun: str) -> str:
    """Return a phrase for a message, such as `1 cell` or `1,200 cells`."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{name}: damaged or cut short ({error}); restore it") from error
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror}); check the path") from error
