"""Fit a first stage: whole, or a share of its machines, or by joining such shares."""

from svmcrf.model.order import STAGES
from svmcrf.pipeline.jobs import stage
from svmcrf.pipeline.jobs.task import Task
from svmcrf.scorers.first_stage import FirstStageParts, fit_shard, join_shards
from svmcrf.scorers.svms import Shard


def run(task: Task) -> None:
    settings, values = task.settings(STAGES[0].reads), task.values
    if "shard" in values:
        share = values["shard"], values["shards"], task.threads
        task.save(
            "shard.npz",
            fit_shard(task.sequences("fit"), settings.svm, *share, FirstStageParts.of(settings)),
        )
    elif shards := [task.load(role, Shard) for role in task.inputs if role.startswith("shard")]:
        joined = join_shards(
            task.sequences("fit"), settings.svm, shards, FirstStageParts.of(settings)
        )
        task.save("first_stage.npz", joined)
    else:
        stage.run(task)
