"""The report's files, with `metrics.json` and the table that closes a run."""

from svmcrf.evaluation.tables import closing_table, metrics_json
from svmcrf.pipeline.jobs import report
from svmcrf.pipeline.jobs.task import Task
from svmcrf.pipeline.outcomes import read_result
from svmcrf.storage.atomic import write_text


def run(task: Task) -> None:
    report.run(task)
    results = [
        read_result(task.inputs[f"folds-{name}"], labels, published)
        for name, (labels, published) in task.values["runs"].items()
    ]
    write_text(task.folder / "metrics.json", metrics_json(results[0]))
    write_text(task.folder / "summary.txt", f"\n{closing_table(results).rstrip()}\n\n")
