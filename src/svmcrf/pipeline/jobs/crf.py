"""Train one part's second stage, and label the part's other side."""

from dataclasses import asdict

from svmcrf.data.sequences import Column
from svmcrf.features.layout import Features
from svmcrf.features.presets import reads_scores
from svmcrf.model.labeller import fit_labeller
from svmcrf.pipeline.jobs.task import Task


def run(task: Task) -> None:
    settings = task.settings()
    scored = reads_scores(settings.features)
    labeller = fit_labeller(
        task.load("features", Features),
        task.sequences("fit"),
        task.scores("fit") if scored else None,
        settings.crf,
        task.threads,
    )
    apply, predicted = task.sequences("apply"), Column.of([])
    if len(apply):
        predicted = labeller.predict(apply, task.scores("apply") if scored else None, task.threads)
    task.save("labeller.npz", labeller)
    task.save("predicted.npz", predicted)
    task.save_json("history.json", asdict(labeller.history))
