"""Fit one part's first stage, or join the shards that other jobs fitted."""

from svmcrf.pipeline.jobs.task import Task
from svmcrf.scorers.first_stage import fit_first_stage, join_shards
from svmcrf.scorers.training import Shard


def run(task: Task) -> None:
    train, settings = task.sequences("fit"), task.settings().svm
    shards = [task.load(role, Shard) for role in task.inputs if role.startswith("shard")]
    if shards:
        first_stage = join_shards(train, settings, shards)
    else:
        first_stage = fit_first_stage(train, settings, task.threads)
    task.save("first_stage.npz", first_stage)
