"""The job that joins one split's fitted stages into a model file, as `svmcrf train` writes it."""

from svmcrf.io.readers.options import ReadOptions
from svmcrf.model.labeller import Labeller
from svmcrf.model.model import Model
from svmcrf.model.profile import Profile
from svmcrf.pipeline.jobs.task import FittedViews, Task
from svmcrf.scorers.first_stage import FirstStage


def run(task: Task) -> None:
    settings = task.settings()
    first_stage = task.load("first_stage", FirstStage) if settings.reads_scores else None
    labeller, reading = task.load("labeller", Labeller), task.optional("reading", ReadOptions)
    views = (task.optional("viewers", FittedViews) or FittedViews(())).views
    profile = Profile.of(task.sequences("fit"))
    model = Model(settings, first_stage, labeller, reading, views=views, profile=profile)
    task.save("model.npz", model)
