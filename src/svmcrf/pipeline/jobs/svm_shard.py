"""Fit a share of one first stage's machines."""

from svmcrf.pipeline.jobs.task import Task
from svmcrf.scorers.first_stage import fit_shard


def run(task: Task) -> None:
    train, settings = task.sequences("fit"), task.settings().svm
    shard, shards = task.values["shard"], task.values["shards"]
    task.save("shard.npz", fit_shard(train, settings, shard, shards, task.threads))
