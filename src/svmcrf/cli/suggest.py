"""`svmcrf suggest`: pick what to label next, and write it with the model's labels."""

import sys
from argparse import Namespace
from dataclasses import replace

from svmcrf.active_learning.choosers import Query, StretchChooser
from svmcrf.active_learning.pool import Pool
from svmcrf.active_learning.records import suggest_records
from svmcrf.active_learning.stretches import suggest_stretches
from svmcrf.active_learning.uncertainty import require_uncertainty
from svmcrf.cli.label_files import check_label_output, segment_format, write_labels
from svmcrf.cli.reading import load_model, read_options
from svmcrf.errors import require
from svmcrf.io.readers.source import counted
from svmcrf.model.model import Model


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    require_uncertainty(model)
    pool = Pool(replace(read_options(arguments, model.reading), keeps_labels=True))
    (_run_on_text if pool.options.tokens else _run_on_recordings)(arguments, model, pool)


def _run_on_text(arguments: Namespace, model: Model, pool: Pool) -> None:
    for flag in ("to", "output", "stretch", "merge"):
        require(
            not getattr(arguments, flag),
            f"--{flag} is for recordings, and the model reads text; leave it out, and redirect "
            "the records with >",
        )
    chosen, text = suggest_records(model, arguments.data, pool, arguments.budget, arguments.threads)
    sys.stdout.write(text)
    _say_what_was_chosen(counted(len(chosen), "record"), chosen, pool, "token")


def _run_on_recordings(arguments: Namespace, model: Model, pool: Pool) -> None:
    check_label_output(arguments)
    to, background = segment_format(arguments), pool.options.background
    chooser = StretchChooser(arguments.budget, arguments.stretch)
    chosen, recordings = suggest_stretches(
        model, arguments.data, pool, chooser, to, arguments.merge, arguments.threads
    )
    require(
        pool.labelled or not arguments.merge,
        "--merge: the pool has no labels to merge; give the earlier labels to --intervals and "
        "another name to -o, or leave --merge out",
    )
    seconds = f" ({chooser.length / rate:.3g} s)" if (rate := pool.options.rate) else ""
    what = (
        f"{len(chosen):,} {'stretch' if len(chosen) == 1 else 'stretches'} of up to "
        f"{counted(chooser.length, 'item')}{seconds} in "
        f"{counted(len({each.sequence for each in chosen}), 'recording')}"
    )
    _say_what_was_chosen(what, chosen, pool, "item")
    write_labels(arguments, [recordings], background)
    if background:
        _say(f"Keep the intervals with no label, or that time will be learnt as {background!r}.")
    if pool.labelled and not arguments.merge:
        _say("With --merge, the output would also hold the pool's labels, to train on them all.")


def _say_what_was_chosen(what: str, chosen: list[Query], pool: Pool, unit: str) -> None:
    items, unlabelled = sum(each.items for each in chosen), pool.items - pool.labelled
    skipped = f" Skipped {counted(pool.labelled, f'labelled {unit}')}." if pool.labelled else ""
    _say(f"Suggested {what}: {items:,} of {counted(unlabelled, f'unlabelled {unit}')}.{skipped}")


def _say(message: str) -> None:
    print(message, file=sys.stderr)
