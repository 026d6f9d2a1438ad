"""The job that reports on a run: its metrics, HTML report, tables and final settings."""

from collections.abc import Sequence

from svmcrf.config.params_file import resolved_params
from svmcrf.data.scores import Confidence
from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.csv_files import write_item_files, write_plot_data
from svmcrf.evaluation.predictions import PooledPredictions, Predictions, commonest_label
from svmcrf.evaluation.report import ReportHeader, write_report
from svmcrf.evaluation.results import FoldResult
from svmcrf.evaluation.run_summary import closing_table, metrics_json, summary_json
from svmcrf.evaluation.shown_metrics import main_metrics
from svmcrf.io.readers.options import SPAN_FORMATS, ReadOptions
from svmcrf.io.summary import describe
from svmcrf.model.importance import reliance
from svmcrf.model.model import Model
from svmcrf.pipeline.jobs.evaluate import read_result
from svmcrf.pipeline.jobs.task import Split, Splits, Task
from svmcrf.selection.plan import CHAIN_SEARCH
from svmcrf.selection.search import Choice
from svmcrf.selection.unlike_folds import warnings_if_unlike_folds
from svmcrf.storage.atomic import write_text


def run(task: Task) -> None:
    data, parts = task.load("data", Sequences), task.load("parts", Splits).by_name
    results = [
        read_result(task.inputs[f"folds-{name}"], labels, published)
        for name, (labels, published) in task.values["runs"].items()
    ]
    folds = results[0].folds
    folds[0].warnings.extend(_final_choice_warnings(task, folds))  # shown with the folds' own
    predictions = [_predictions(task, data, parts[f"fold-{f.number}"], f.number) for f in folds]
    values, reading = task.values, task.optional("reading", ReadOptions)
    image = values["image"] and tuple(values["image"])
    tested = PooledPredictions(
        data, predictions, folds[0].span_mode, values["background"], values["tolerance"], image
    )
    header = ReportHeader(
        read=describe(data, reading) if reading else (),
        chosen=values.get("chosen", {}),
        warnings=task.load_json("warnings") if "warnings" in task.inputs else (),
        measured=_what_was_measured([fold.number for fold in folds], is_own_data=bool(reading)),
        gave_spans=reading is not None and reading.format in SPAN_FORMATS,
    )
    model, test = task.optional("model", Model), data.take(predictions[0].sequences)
    relied_on = reliance(model, test, tested.is_time_series, task.threads) if model else None
    write_report(task.folder / "report.html", results, tested, header, relied_on)
    write_plot_data(task.folder, results, tested)
    write_item_files(task.folder, tested)

    main = main_metrics(results[0].metrics, tested.is_time_series)
    if values["metric"] in results[0].metrics and values["metric"] not in main:
        main = (values["metric"], *main)
    write_text(task.folder / "metrics.json", metrics_json(results[0]))
    write_text(task.folder / "summary.json", summary_json(results[0], main))
    write_text(task.folder / "closing.txt", f"\n{closing_table(results, main).rstrip()}\n\n")
    resolved = resolved_params(task.settings(), task.values["project"], task.values["templates"])
    write_text(task.folder / "resolved.yaml", resolved)


def _final_choice_warnings(task: Task, folds: Sequence[FoldResult]) -> list[str]:
    """Warn if the search for the final model's chain ended far from the folds' searches."""
    if CHAIN_SEARCH.name not in task.inputs:
        return []
    final = task.load_json(CHAIN_SEARCH.name)
    segments = [(f.metrics["predicted_segments"], f.metrics["true_segments"]) for f in folds]
    choice = Choice(final["values"], by_label=final["by_label"])
    return warnings_if_unlike_folds(choice, [fold.chosen for fold in folds], segments)


def _what_was_measured(folds: list[int], is_own_data: bool) -> str:
    """Say which models the figures come from, and how the published model file relates to them."""
    first = f"fold-{folds[0]}"
    if len(folds) == 1:
        models = "One model, fitted without the test data."
    else:
        models = f"{len(folds)} models, each fitted without the data that it was tested on."
    if not is_own_data:
        return f"{models} results/model.npz is that of fold {folds[0]}."
    return (
        f"{models} That of fold {folds[0]} is results/current/evaluate/{first}/model.npz. "
        "results/model.npz was not measured: it is fitted on all the data, the test data too."
    )


def _predictions(task: Task, data: Sequences, part: Split, fold: int) -> Predictions:
    confidence = task.load(f"confidence-main-{fold}", Confidence)
    return Predictions(
        part.apply,
        task.load(f"predicted-main-{fold}", Column),
        task.optional(f"predicted-first-stage-{fold}", Column),
        confidence.values if len(confidence.values) else None,
        commonest_label(data.truth.take(data.rows(part.fit))),
        fold,
        confidence.of_spans,
    )
