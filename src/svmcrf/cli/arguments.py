"""The commands and their flags. Nothing heavy is imported here, so `--help` is quick."""

import argparse
import os
from contextlib import suppress
from dataclasses import fields
from functools import partial
from typing import Any, Literal, get_args, get_origin

from svmcrf.io.readers.options import ReadOptions

_TRAINING_ONLY = ("ignore", "categorical", "input", "word")
_METAVARS = {
    "group_pattern": "REGEX",
    "encoding": "E",
    "columns": "A,B,C",
    "intervals": "PATTERN",
    "name_pattern": "REGEX",
    "interval_columns": "START,END,LABEL[,SEQUENCE]",
    "background": "LABEL",
    "rate": "HZ",
    "step": "SECONDS",
    "channel": "NAME",
    "unlabelled": "MARK",
    "sheet": "NAME",
    "tokeniser": "NAME",
    "tag_names": "A,B,C",
}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="svmcrf",
        description="Label sequences with a two-stage SVM/CRF, a CRF or a structured SVM.",
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    init = command("init", "make a pipeline project")
    init.add_argument("folder", metavar="DIR", help="the folder to fill; no file in it is replaced")
    init.add_argument(
        "data",
        nargs="*",
        metavar="DATA",
        help="labelled files, folders or quoted globs; with none, the project reproduces the paper",
    )
    _add_reading_flags(init, training=True)

    train = command("train", "fit a model, with settings that suit the data unless you set them")
    train.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    _add_data(train, training=True)
    _add_settings(train)

    tag = command("tag", "write the input, with predictions, to standard output")
    tag.add_argument("model", metavar="MODEL", help="a file that train wrote")
    tag.add_argument("--confidence", action="store_true", help="add each prediction's probability")
    tag.add_argument(
        "--segments", action="store_true", help="write a row for each run or span instead"
    )
    tag.add_argument(
        "--summary", action="store_true", help="write each label's totals in each recording instead"
    )
    tag.add_argument(
        "--to",
        choices=("csv", "audacity", "raven"),
        help="with --segments: the kind of label file to write (default: csv)",
    )
    tag.add_argument(
        "-o", "--output", metavar="FOLDER", help="with --segments: write a file for each recording"
    )
    tag.add_argument("--force", action="store_true", help="with -o: replace files that differ")
    tag.add_argument("--lag", type=int, metavar="N", help="answer each row at most N rows later")
    _add_data(tag, training=False)

    evaluate = command("evaluate", "measure a model on labelled data")
    evaluate.add_argument("model", metavar="MODEL", help="a file that train wrote")
    evaluate.add_argument("--report", metavar="FILE", help="also write a report, as one HTML page")
    _add_measuring(evaluate)

    compare = command("compare", "say whether labelled data can tell two models apart")
    compare.add_argument("model_a", metavar="MODEL_A", help="the baseline")
    compare.add_argument("model_b", metavar="MODEL_B", help="the difference is B minus A")
    compare.add_argument(
        "--metric", metavar="NAME", help="(default: span_f1 for spans, else accuracy)"
    )
    _add_measuring(compare)

    explain = command("explain", "show which inputs a model relies on, measured on labelled data")
    explain.add_argument("model", metavar="MODEL", help="a file that train wrote")
    explain.add_argument(
        "--metric", metavar="NAME", help="(default: span_f1 for spans, else accuracy)"
    )
    _add_measuring(explain)

    suggest = command("suggest", "pick what to label next, and write it with the model's labels")
    suggest.add_argument("model", metavar="MODEL", help="a file that train wrote")
    suggest.add_argument(
        "--budget", type=_count, required=True, metavar="N", help="the most tokens or items to pick"
    )
    _add_stretch_flags(suggest)
    _add_data(suggest, training=False, name="POOL")

    store = command("store", "show the size of a project's cache")
    store.add_argument("--clean", action="store_true", help="remove what is no longer in use")
    store.add_argument("--verify", action="store_true", help="check every file against its hash")

    command("compile", "does nothing, as the kernels are compiled during installation")
    return top


def _add_stretch_flags(suggest: argparse.ArgumentParser) -> None:
    add = suggest.add_argument_group("recordings").add_argument
    add("--stretch", type=_count, metavar="N", help="items in a stretch (default: by the budget)")
    add("--to", choices=("csv", "audacity", "raven"), help="the kind of label file (default: csv)")
    add("-o", "--output", metavar="FOLDER", help="write a file for each recording")
    add("--force", action="store_true", help="with -o: replace files that differ")
    add("--merge", action="store_true", help="also write the labels that the pool already has")


def _add_measuring(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.add_argument(
        "--span-mode",
        choices=("conlleval", "strict"),
        default="conlleval",
        help="strict counts only well-formed spans (default: conlleval)",
    )
    command.add_argument(
        "--tolerance",
        type=_length,
        metavar="SECONDS",
        help="how far a boundary may be from the true one; without a rate or times, it counts "
        "items (default: a quarter of the median true segment)",
    )
    _add_data(command, training=False)


def _add_data(command: argparse.ArgumentParser, training: bool, name: str = "DATA") -> None:
    command.add_argument(
        "data", nargs="+", metavar=name, help="files, folders, or - for standard input"
    )
    command.add_argument(
        "--threads",
        type=partial(_count, most=1024),
        default=_cores(),
        metavar="N",
        help="results do not depend on it (default: all cores)",
    )
    _add_reading_flags(command, training)


def _add_settings(train: argparse.ArgumentParser) -> None:
    add = train.add_argument_group("the model").add_argument
    add("--window", type=int, metavar="N", help="add the inputs of N neighbours on each side")
    add("--template", metavar="FILE", help="CRF++ feature templates for the text columns")
    add(
        "--effort",
        choices=("none", "fast", "normal", "best"),
        help="the work spent on choosing a model by validation (default: normal)",
    )
    add("--metric", metavar="NAME", help="what that choice aims at, such as macro_f1 or span_f1")
    add("--lag", type=int, metavar="N", help="for tag --lag N: no view looks further ahead")
    add("--encoder", metavar="NAME_OR_FOLDER", help="a Hugging Face model that reads the words")
    add("--gazetteer", action="append", metavar="FILE", help="names, one a line; repeatable")
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a model setting of params.yaml, such as crf.sigma=2 or "
        "'svm.C={select: [1, 10]}'; repeatable",
    )
    train.add_argument("-q", "--quiet", action="store_true", help="show only warnings and errors")


def _length(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < 1e15:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 up, such as 0.15")


def _count(text: str, most: int = 10**12) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {most}")
    return int(text)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _add_reading_flags(command: argparse.ArgumentParser, training: bool) -> None:
    """Add a flag for each setting of `ReadOptions`."""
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
                summary += "" if option.name.endswith("columns") else "; repeatable"
            elif option.name in ("rate", "step"):
                how["type"] = float
            group.add_argument(f"--{option.name.replace('_', '-')}", help=summary, **how)
