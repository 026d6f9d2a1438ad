"""The job that fits the second stage on one split, and labels the sequences that it holds out."""

from dataclasses import asdict

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.scores import Confidence, Scores
from svmcrf.data.sequences import Column
from svmcrf.pipeline.jobs import step
from svmcrf.pipeline.jobs.task import Task


def run(task: Task) -> None:
    labeller, settings = step.run(task)["labeller"], task.settings()
    apply, predicted = task.sequences("apply"), Column.of([])
    confidence: Floats = np.empty(0)
    scores = task.load("apply_scores", Scores) if settings.reads_scores else None
    if len(apply) and settings.gives_probabilities:
        predicted, confidence = labeller.predict_with_confidence(apply, scores, task.threads)
    elif len(apply):
        predicted = labeller.predict(apply, scores, task.threads)
    task.save("predicted.npz", predicted)
    task.save("confidence.npz", Confidence(confidence.astype(np.float32)))
    task.save_json("history.json", asdict(labeller.history))
