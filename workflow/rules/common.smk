import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.process import plain_errors
from svmcrf.pipeline.quiet import shorten_output
from svmcrf.pipeline.studies import study_names
from svmcrf.pipeline.targets import Targets

STORE = Folders().store
# The sequences that models are fitted on: as they were read, or through their views.
INPUTS = ("download/*/dataset.npz", "download/*/sequences.npz", "split/*/viewed.npz")

shorten_output(workflow, logger)


def as_they_are(paths):
    """Stop Snakemake from adding a module's prefix to paths, which have it already if they need it."""
    return [local(str(path)) for path in paths]


def stored(*patterns):
    """Return an input function for those of a job's inputs that match these patterns.

    They are `ancient`, because the job's key decides whether it must run, and their age does not.
    """
    return lambda wildcards: ancient(
        as_they_are(path for each in patterns for path in targets.stored(wildcards.key, each))
    )


def planned(paths):
    """Delay an input function until this run has locked the store and the user's files exist."""

    def when_ready(wildcards):
        with plain_errors():
            if not targets.planner.take_store(wait=False):
                checkpoints.wait_for_store.get(turn=targets.turn)
                targets.planner.take_store(wait=True)
            if targets.user_files:
                checkpoints.check_files.get()
            return as_they_are(paths(wildcards))

    return when_ready


def needs(target, name=""):
    """Return an input function for the files of the store that a target needs.

    They are not `ancient`, so the target runs again after any job that Snakemake reruns.
    """
    return planned(lambda wildcards: targets.needs(target, wildcards.get("name", name)))


def spec(target, name=""):
    """Return an input function for the file that tells a rule what to publish.

    The file's time makes Snakemake rerun the rule when the published outputs are out of date.
    """
    return planned(lambda wildcards: [targets.spec(target, wildcards.get("name", name))])


def job_spec(wildcards, input):
    with plain_errors():
        return targets.job_spec(wildcards.key, list(input))


def share_of_cores(wildcards):
    return targets.planner.threads(workflow, wildcards.key)


def studies():
    with plain_errors():
        return study_names()


def own_environment(wildcards):
    """Return Snakemake's own conda environment under `--sdm conda`, and otherwise None.

    Jobs run with Snakemake's Python either way, as keys hash its libraries' versions. Snakemake
    calls `conda` for any declared environment, and micromamba and pixi have no such command.
    """
    is_asked_for = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    return sys.prefix if is_asked_for and Path(sys.prefix, "conda-meta").is_dir() else None


def python(arguments, then="true"):
    """Return the shell command that runs a module of `svmcrf.pipeline`, and then `then`.

    It ignores Ctrl-C while Python starts, and prints the end of the log after a failure.
    """
    return (
        f"trap '' INT; \"$SVMCRF_PYTHON\" -m svmcrf.pipeline.{arguments} > {{log:q}} 2>&1 "
        f"|| {{{{ tail -n 30 {{log:q}} >&2; exit 1; }}}}; {then}"
    )


def python_on_spec(module, then="cat {log:q}"):
    """Return the shell command that runs such a module on the rule's spec.

    The spec may be dated in the future, and Snakemake refuses outputs that are older than an input.
    """
    return python(f"{module} {{input.spec:q}}", then=f"touch {{input.spec:q}}; {then}")
