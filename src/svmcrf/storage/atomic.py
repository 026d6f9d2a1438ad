"""Atomic writes: a reader sees the old file or the complete new one, and never a part."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from svmcrf.errors import InputError

_unfinished: set[Path] = set()


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path beside `path`, and rename it to `path` if the block succeeds.

    Each call uses a unique temporary name, so concurrent writers cannot mix their bytes. The data
    is flushed to disk before the rename, so a power cut leaves either the old file or the new one.
    """
    target = Path(path)
    temporary = target.parent / f".{target.name[:50]}.{uuid.uuid4().hex[:16]}.partial"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _unfinished.add(temporary)
        try:
            yield temporary
            if not temporary.is_symlink():
                _flush(temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
            _unfinished.discard(temporary)
        _flush(target.parent)
    except OSError as error:
        raise InputError(
            f"{target}: cannot be written ({error.strerror or error}); "
            "check the folder, its permissions and the free space"
        ) from error


def remove_unfinished() -> None:
    """Delete the temporary files of writes in progress, before the process exits abruptly."""
    for temporary in list(_unfinished):
        with suppress(OSError):
            temporary.unlink()


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some file systems cannot flush
            raise
    finally:
        os.close(descriptor)
