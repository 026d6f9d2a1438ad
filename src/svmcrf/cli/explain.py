"""`svmcrf explain`: what a model relies on, measured on labelled files."""

import json
from argparse import Namespace
from dataclasses import asdict

from svmcrf.cli.measuring import labelled
from svmcrf.cli.reading import load_model
from svmcrf.evaluation.tables import Table
from svmcrf.model.importance import input_importance
from svmcrf.model.inspection import strongest_text_features

_INPUTS_PRINTED = 40
_FEATURES = 10  # for each type or label


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    data, _ = labelled(model, arguments.data, arguments)
    found = input_importance(model, data, arguments.metric, arguments.span_mode, arguments.threads)
    features = {
        kind: [{"feature": name, "label": label, "weight": value} for name, (label,), value in own]
        for kind, own in strongest_text_features(model.labeller, _FEATURES).items()
    }
    if arguments.json:
        importance = [each._asdict() for each in found.importance]
        print(json.dumps(asdict(found) | {"importance": importance, "features": features}))
        return
    print(f"{found.sentence()}\n\n{found.table(_INPUTS_PRINTED).text()}", end="")
    if (more := len(found.importance) - _INPUTS_PRINTED) > 0:
        print(f"and {more:,} more, which --json lists")
    for kind, own in features.items():
        rows = [[each["feature"], each["label"], f"{each['weight']:.2f}"] for each in own]
        print(
            f"\n{Table([f'strongest features of {kind!r}', 'label', 'weight'], rows, 2).text()}",
            end="",
        )
