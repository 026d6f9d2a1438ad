"""The jobs that fit a first stage. With `svm.jobs` above 1, its machines are fitted in shards."""

from svmcrf.model.steps import SVM
from svmcrf.pipeline.jobs import step
from svmcrf.pipeline.jobs.task import Task
from svmcrf.scorers.first_stage import FirstStageParts, fit_shard, join_shards
from svmcrf.scorers.svms import Shard


def run(task: Task) -> None:
    """Join the shards if there are any, and otherwise fit the whole first stage."""
    shards = [task.load(role, Shard) for role in task.inputs if role.startswith("shard")]
    if not shards:
        step.run(task)
        return
    settings = task.settings(SVM.reads)
    joined = join_shards(task.sequences("fit"), settings.svm, shards, FirstStageParts.of(settings))
    task.save("first_stage.npz", joined)


def run_shard(task: Task) -> None:
    """Fit one share of the machines."""
    settings, fit = task.settings(SVM.reads), task.sequences("fit")
    number, count = task.values["shard"], task.values["shards"]
    shard = fit_shard(fit, settings.svm, number, count, task.threads, FirstStageParts.of(settings))
    task.save("shard.npz", shard)
