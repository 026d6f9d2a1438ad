"""The flags that say how to read files. Nothing heavy is imported here, so `--help` is quick."""

import argparse
from dataclasses import fields
from typing import Any, Literal, get_args, get_origin

from svmcrf.io.readers.options import ReadOptions

_TRAINING_ONLY = ("ignore", "categorical", "input", "word")
_METAVARS = {
    "group_pattern": "REGEX",
    "encoding": "E",
    "columns": "A,B,C",
    "intervals": "FILE",
    "unlabelled": "MARK",
    "sheet": "NAME",
    "tokeniser": "NAME",
    "tag_names": "A,B,C",
}


def add_reading_flags(command: argparse.ArgumentParser, training: bool) -> None:
    """A flag for each setting of `ReadOptions`."""
    group = command.add_argument_group(
        "reading", None if training else "By default, files are read as the training data was."
    )
    for option in fields(ReadOptions):
        if "about" in option.metadata and (training or option.name not in _TRAINING_ONLY):
            how: dict[str, Any] = {"metavar": _METAVARS.get(option.name, "COL")}
            summary = option.metadata["about"].summary
            if get_origin(option.type) is Literal:
                how = {"choices": get_args(option.type)}
            elif get_origin(option.type) is tuple:
                how["action"] = "append"
                summary += "" if option.name == "columns" else "; repeatable"
            group.add_argument(f"--{option.name.replace('_', '-')}", help=summary, **how)
