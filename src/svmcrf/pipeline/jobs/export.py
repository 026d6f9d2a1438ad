"""The model fitted on all of a user's data, in the file format of `svmcrf train`."""

from svmcrf.data.readers.options import ReadOptions
from svmcrf.features.presets import reads_scores
from svmcrf.model.labeller import Labeller
from svmcrf.model.model import Model
from svmcrf.pipeline.jobs.task import Task
from svmcrf.scorers.first_stage import FirstStage


def run(task: Task) -> None:
    settings = task.settings()
    scored = reads_scores(settings.features)
    first_stage = task.load("first_stage", FirstStage) if scored else None
    labeller, reading = task.load("labeller", Labeller), task.load("reading", ReadOptions)
    task.save("model.npz", Model(settings, first_stage, labeller, reading))
