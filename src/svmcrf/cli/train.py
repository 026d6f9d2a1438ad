"""`svmcrf train`: read data files, fit a model and write its file."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from svmcrf.cli.outputs import check_output, files_read
from svmcrf.cli.reading import read_options
from svmcrf.config.checking import check_values, is_auto
from svmcrf.config.resolve import resolve
from svmcrf.errors import InputError, require
from svmcrf.io import summary
from svmcrf.io.copies import warn_of_copies
from svmcrf.io.data_checks import warn_of_suspect_data
from svmcrf.io.readers.read import read
from svmcrf.model.defaults import TINY, defaults_for, describe
from svmcrf.selection.training import train
from svmcrf.settings.compatible import warn_of_unread
from svmcrf.settings.sections import LINK
from svmcrf.storage import archive

_FLAGS = {
    "window": f"svm.window{LINK}features.window",
    "effort": "choose.effort",
    "metric": "choose.metric",
    "lag": "choose.lag",
    "encoder": "encoder.name",
    "gazetteer": "gazetteer.files",
}


def run(arguments: Namespace) -> None:
    def say(text: str) -> None:
        if text and not arguments.quiet:
            print(text, file=sys.stderr)

    explicit = _flag_values(arguments)
    given, candidates = check_values(explicit)
    check_output(Path(arguments.output), "-o", files_read(arguments, given | candidates))
    templated = not is_auto(explicit.get("features.template"))
    data, reading = read(arguments.data, replace(read_options(arguments), templated=templated))
    say("\n".join(summary.describe(data, reading)))
    warn_of_suspect_data(data, reading)

    resolved = resolve(explicit, defaults_for(data, reading.tokens))
    warn_of_unread([key for key in resolved.unread if key in explicit], resolved.settings)
    if resolved.candidates or resolved.settings.choose.effort != "none":
        warn_of_copies(data)
    if resolved.automatic.get("choose.effort") == "none":
        say(f"With under {TINY:,} labelled items nothing is searched; --effort normal searches.")
    for key, options in resolved.candidates.items():
        say(f"Selecting {key} from {', '.join(map(str, options))} on held-out sequences.")
    model = train(
        data,
        resolved.settings,
        resolved.candidates,
        arguments.threads,
        not arguments.quiet,
        explicit=resolved.explicit,
        show=lambda choice: say(choice.text(resolved.settings.choose.criterion)),
        announce=lambda settings: say(f"Training {describe(settings)}."),
    )
    archive.save(arguments.output, replace(model, reading=reading))
    say(f"Wrote {arguments.output}.")


def _flag_values(arguments: Namespace) -> dict[str, Any]:
    """Return the dotted settings that the flags give. `--set` overrides the other flags."""
    flags = {key: getattr(arguments, flag) for flag, key in _FLAGS.items()}
    values = {key: value for key, value in flags.items() if value is not None}
    if arguments.template is not None:
        try:
            values["features.template"] = Path(arguments.template).read_text("utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError(
                f"{arguments.template}: cannot be read ({error}); give a UTF-8 template file"
            ) from error
    for assignment in arguments.set:
        key, equals, text = assignment.partition("=")
        require(equals, f"--set {assignment}: write KEY=VALUE, such as crf.sigma=2")
        try:
            values[key.strip()] = YAML(typ="safe").load(text)
        except (YAMLError, ValueError) as error:
            raise InputError(
                f"--set {assignment}: the value is not YAML; write it as in params.yaml"
            ) from error
    return values
