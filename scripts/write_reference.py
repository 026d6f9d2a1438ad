"""Write the manual's reference pages for the parameters, the command line and the Python API.

Each page keeps its own introduction. Everything below `MARK` is generated from the source.
"""

import argparse
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import svmcrf
from svmcrf.cli.arguments import parser
from svmcrf.config.reference import reference_tables
from svmcrf.settings.declare import Part, declared
from svmcrf.storage.atomic import write_text

REFERENCE = Path(__file__).parents[1] / "docs" / "reference"
MARK = "<!-- scripts/write_reference.py writes the rest. -->\n\n"
ESTIMATORS = (svmcrf.CRF, svmcrf.StructuredSVM, svmcrf.TwoStage)


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def command_line() -> str:
    """Return a section for each command, and one for the reading flags that they share."""
    # argparse has no public way to list a parser's commands and arguments.
    (commands,) = (action.choices for action in parser()._actions if action.dest == "command")
    blocks, reading_flags = [], {}
    for name, command in commands.items():
        reading = [g._group_actions for g in command._action_groups if g.title == "reading"]
        shared = reading[0] if reading else []
        own = [each for each in command._actions if each.dest != "help" and each not in shared]
        required = [_spelling(each) for each in own if each.required or not each.option_strings]
        usage = " ".join(["svmcrf", name, *(each.split(", ")[-1] for each in required)])
        summary = command.description[0].upper() + command.description[1:]
        blocks += [f"## {name}", f"```\n{usage}\n```", f"{summary}."]
        if own:
            rows = [(f"`{_spelling(each)}`", each.help) for each in own]
            blocks.append(_table(("argument", "meaning"), rows))
        if shared:
            blocks.append("It also takes the [reading flags](#reading-flags).")
        for flag in shared:
            reading_flags.setdefault((f"`{_spelling(flag)}`", flag.help), []).append(name)

    most = max(map(len, reading_flags.values()))
    rows = [
        (*flag, "all" if len(names) == most else ", ".join(names))
        for flag, names in reading_flags.items()
    ]
    blocks += ["## Reading flags", _table(("flag", "meaning", "commands"), rows)]
    return "\n\n".join(blocks) + "\n"


def _spelling(argument: argparse.Action) -> str:
    """Return an argument as the user types it, such as `-o, --output MODEL`."""
    value = " | ".join(argument.choices) if argument.choices else argument.metavar
    if argument.option_strings:
        return " ".join(filter(None, (", ".join(argument.option_strings), value)))
    return {"+": f"{value}...", "*": f"[{value}...]"}.get(argument.nargs, value)


def python_api() -> str:
    """Return a section for every public name, from its signature and its docstring."""
    public = [getattr(svmcrf, name) for name in sorted(svmcrf.__all__)]
    classes = list(filter(inspect.isclass, public))
    sections = {
        "Estimators": map(_entry, ESTIMATORS),
        "Methods of the estimators": _estimator_methods(),
        "Serving": [
            f"### Tagger\n\n{_docstring(svmcrf.Tagger)}",
            *(_entry(each, f"Tagger.{name}") for name, each in _methods(svmcrf.Tagger).items()),
        ],
        "Functions": map(_entry, filter(inspect.isfunction, public)),
        "Parts": [_entry(each) for each in classes if issubclass(each, Part)],
        "Errors and warnings": [
            f"### {each.__name__}\n\n{_docstring(each)}"
            for each in classes
            if issubclass(each, Exception)
        ],
    }
    pages = ["\n\n".join([f"## {title}", *entries]) for title, entries in sections.items()]
    return "\n\n".join(pages) + "\n"


def _methods(owner: type) -> dict[str, Callable]:
    """Return the public methods that svmcrf defines, without those from scikit-learn."""
    return {
        name: method
        for name, method in inspect.getmembers(owner, inspect.isroutine)
        if not name.startswith("_") and method.__module__.startswith("svmcrf")
    }


def _estimator_methods() -> Iterator[str]:
    """Describe each method once, and name the estimators that have it unless all do."""
    owners: dict[Callable, list[str]] = {}
    for estimator in ESTIMATORS:
        for method in _methods(estimator).values():
            owners.setdefault(method, []).append(estimator.__name__)
    for method in sorted(owners, key=lambda each: each.__name__):
        only = f" ({', '.join(owners[method])})" if len(owners[method]) < len(ESTIMATORS) else ""
        yield _entry(method, method.__name__ + only)


def _entry(item: Any, title: str | None = None) -> str:
    arguments = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(item).parameters.values()
        if each.name != "self"
    ]
    call = textwrap.fill(
        f"{item.__name__}{inspect.Signature(arguments)}", 100, subsequent_indent=" " * 4
    )
    blocks = [f"### {title or item.__name__}", f"```\n{call}\n```", _docstring(item)]
    if inspect.isclass(item) and issubclass(item, Part):
        if "\nParameters\n" not in inspect.getdoc(item):
            rows = [(f"`{each.name}`", each.metadata["about"].summary) for each in declared(item)]
            blocks.append(_table(("parameter", "meaning"), rows))
        blocks.append(f"It sets the section [`{item.name}`](parameters.md#{item.name}).")
    return "\n\n".join(blocks)


def _docstring(item: Any) -> str:
    """Convert a NumPy-style docstring to Markdown."""
    opening, *rest = re.split(r"\n\n([A-Z][\w ]+)\n-{3,}\n", inspect.getdoc(item))
    blocks = [opening]
    for title, body in zip(rest[::2], rest[1::2], strict=True):
        blocks.append(f"**{title}**")
        if title == "Examples":
            blocks.append(f"```pycon\n{body}\n```")
        elif title in ("Notes", "See Also"):
            blocks.append(body.replace(" : ", ": "))
        else:
            blocks.append("\n".join(map(_definition, re.split(r"\n+(?=\S)", body))))
    return "\n\n".join(blocks)


def _definition(entry: str) -> str:
    """Convert `name : type`, with its indented description, to an item of a list."""
    head, _, description = entry.partition("\n")
    name, _, kind = head.partition(" : ")
    label = f"`{name}` ({kind})" if kind else f"`{name}`"
    return f"- {label}: {' '.join(description.split())}" if description else f"- {label}"


PAGES: dict[str, Callable[[], str]] = {
    "parameters.md": reference_tables,
    "command-line.md": command_line,
    "python-api.md": python_api,
}


def current_text(page: str) -> str:
    """Return what the page should hold for the source as it is now."""
    introduction = (REFERENCE / page).read_text("utf-8").partition(MARK)[0]
    return introduction + MARK + PAGES[page]()


if __name__ == "__main__":
    for page in PAGES:
        write_text(REFERENCE / page, current_text(page))
