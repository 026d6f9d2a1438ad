"""`svmcrf explain`: what a model relies on, measured on labelled files."""

import json
from argparse import Namespace

from svmcrf.cli.measuring import read_labelled
from svmcrf.cli.reading import load_model
from svmcrf.evaluation.tables import Table
from svmcrf.model.importance import explanation, input_importance

_INPUTS_PRINTED = 40


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    data, reading = read_labelled(model, arguments.data, arguments)
    found = input_importance(
        model,
        data,
        arguments.metric,
        arguments.threads,
        span_mode=arguments.span_mode,
        background=reading.background,
        tolerance=arguments.tolerance,
    )
    explained = explanation(model, found)
    if arguments.json:
        print(json.dumps(explained))
        return
    print(f"{found.sentence()}\n\n{found.table(_INPUTS_PRINTED).text()}", end="")
    if (more := len(found.importance) - _INPUTS_PRINTED) > 0:
        print(f"and {more:,} more, which --json lists")
    for kind, features in explained["features"].items():
        rows = [[each["feature"], each["label"], f"{each['weight']:.2f}"] for each in features]
        table = Table([f"strongest features of {kind!r}", "label", "weight"], rows, names=2)
        print(f"\n{table.text()}", end="")
