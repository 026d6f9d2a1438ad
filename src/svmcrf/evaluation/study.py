"""Writing a study's results: `table.csv`, `README.md` and `published.svg`."""

from collections.abc import Iterator
from pathlib import Path

from svmcrf.evaluation import study_tables
from svmcrf.evaluation.charts import against_published
from svmcrf.evaluation.results import Study
from svmcrf.evaluation.run_summary import convergence_warnings
from svmcrf.evaluation.shown_metrics import title
from svmcrf.evaluation.tables import Table, csv_text, markdown_text
from svmcrf.storage.atomic import write_text

_COLUMNS = ("dataset", "protocol", "method", "features", "metric", "mean", "sd", "published")
_PLOT = "published.svg"


def write_study(folder: Path, study: Study) -> None:
    write_text(folder / "table.csv", csv_text(_COLUMNS, _rows(study)))
    if series := _published_and_ours(study):
        write_text(folder / _PLOT, against_published(series))
    else:
        (folder / _PLOT).unlink(missing_ok=True)
    write_text(folder / "README.md", "\n\n".join(filter(None, _page(study, bool(series)))) + "\n")


def _rows(study: Study) -> Iterator[tuple[str | float | None, ...]]:
    for result, metric in study.cells:
        summary = result.summary(metric)
        names = result.dataset, result.protocol, result.method, result.features, metric
        yield *names, summary.mean, summary.sd, result.published.get(metric)


def _published_and_ours(study: Study) -> dict[str, list[tuple[float, float]]]:
    series: dict[str, list[tuple[float, float]]] = {}
    for result, metric in study.cells:
        if metric in result.published:
            name = f"{result.dataset}, {result.protocol}: {title(metric, result.dataset)}"
            points = series.setdefault(name, [])
            points.append((result.published[metric], result.summary(metric).mean))
    return series


def _page(study: Study, has_plot: bool) -> Iterator[str]:
    """Yield the README's paragraphs. A section with nothing to show is left out."""
    yield f"# {markdown_text(study.title)}"
    yield study.description.strip()
    legend = "Mean ± sample standard deviation over the folds; `table.csv` has the same figures."
    if any(len(result.folds) == 1 for result in study.results):
        legend += f" {study_tables.ONE_FOLD} marks a figure measured on one fold only."
    if study.quoted:
        legend += " A row with a source is quoted, and was not run."
    yield from _section("Results", legend, study_tables.results(study))
    yield "\n".join(f"- {markdown_text(line)}" for line in convergence_warnings(study.results))
    if has_plot:
        yield f"![Our figures against the published ones]({_PLOT})"
    yield from _section(
        "Paired differences",
        f"The method's {title(study.metrics[0], study.results[0].dataset)} minus the baseline's, "
        "on each fold that both were tested on. A win is a fold on which the method is the better.",
        study_tables.paired_differences(study),
    )
    yield from _section(
        "Selected settings",
        "Each value that validation chose, and on how many folds.",
        study_tables.selected_settings(study),
    )
    yield from _section(
        "Feature sets chosen by validation",
        "Whether the feature set with the least average loss on a fold's validation part also has "
        "the least on its test part, and which sets have the least mean loss over the folds.",
        study_tables.feature_set_picks(study),
    )
    peak = max(fold.megabytes for result in study.results for fold in result.folds)
    yield from _section(
        "Time",
        f"All jobs together took {study.seconds / 60:,.1f} CPU minutes, and the largest used "
        f"{peak:,.0f} MB. Below are the mean CPU seconds to train and test on one fold. "
        "A first stage that several methods share is trained once, and is shown with each. "
        "Where it stands alone, the second stage is just its vote.",
        study_tables.times(study),
    )


def _section(name: str, legend: str, tables: dict[str, Table]) -> Iterator[str]:
    filled = {heading: table for heading, table in tables.items() if table.rows}
    if filled:
        yield from (f"## {name}", legend)
    for heading, table in filled.items():
        yield from (f"### {markdown_text(heading)}", table.without_empty_columns().markdown())
