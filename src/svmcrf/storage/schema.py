"""The registry of the dataclasses that can be saved, each under a name called its kind.

The kinds and the names of their fields are part of the file format, while the classes' names and
modules are not. `tests/storage/version2/schema.json` lists them, so that a test notices any change.
"""

from collections.abc import Callable
from typing import TypeVar

Class = TypeVar("Class", bound=type)

CLASSES: dict[str, type] = {}
KINDS: dict[type, str] = {}


def stored(kind: str) -> Callable[[Class], Class]:
    """Register a dataclass to be saved as `kind`. A field that a file lacks takes its default."""

    def register(cls: Class) -> Class:
        assert kind not in CLASSES, f"two classes are stored as {kind}"
        CLASSES[kind], KINDS[cls] = cls, kind
        return cls

    return register
