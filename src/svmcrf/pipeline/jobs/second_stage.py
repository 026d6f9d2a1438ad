"""The job that fits the second stage on one split, and labels the sequences that it holds out."""

from dataclasses import asdict

import numpy as np

from svmcrf.data.scores import Confidence, Scores
from svmcrf.data.sequences import Column
from svmcrf.model.confidence import LabelsWithConfidence, label_with_confidence
from svmcrf.pipeline.jobs import step
from svmcrf.pipeline.jobs.task import Task


def run(task: Task) -> None:
    labeller, settings = step.run(task)["labeller"], task.settings()
    apply, found = task.sequences("apply"), LabelsWithConfidence(Column.of([]))
    scores = task.load("apply_scores", Scores) if settings.reads_scores else None
    if len(apply):
        found = label_with_confidence(labeller, settings, apply, scores, task.threads)
    confidence = np.empty(0) if found.confidence is None else found.confidence
    task.save("predicted.npz", found.predicted)
    task.save("confidence.npz", Confidence(confidence.astype(np.float32), found.span_confidence))
    task.save_json("history.json", asdict(labeller.history))
