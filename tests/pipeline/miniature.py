"""A generated data set, and a project that runs the real Snakemake, DVC and git on it."""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

from svmcrf.data.splits import k_folds
from svmcrf.evaluation.metrics import measure
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.model.model import Model
from svmcrf.pipeline.code import PACKAGE, modules
from svmcrf.pipeline.configuration import configure
from svmcrf.pipeline.keys import job_code
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.parameters import read_parameters
from svmcrf.pipeline.store import Job
from svmcrf.selection.training import train
from svmcrf.settings.sections import Settings
from svmcrf.storage import archive

REPOSITORY = Path(__file__).parents[2]
DATA = "data/my 'readings' {é}.csv"
LABELS = ("<script>alert(1)</script>", "=1+2", "$(touch ran); `touch ran`")
LABEL_COLUMN = "{output} $(touch ran) <b>"
PAPERS_METHOD = {
    "data.path": DATA,
    "data.label": LABEL_COLUMN,
    "svm.kernel": "quadratic",
    "svm.scale": False,
    "discretize.rule": "ceiling",
    "discretize.pool": False,
    "features.set": "hoefel-56",
    "split.folds": [0],
    "split.count": 2,
    "svm.C": 1,
}


def readings(seed=0, sequences=60):
    """Rows of (sequence, label, three numbers). Labels tend to cycle, and the numbers are noisy."""
    random, rows = np.random.default_rng(seed), []
    for sequence in range(sequences):
        steps = random.choice(3, random.integers(4, 9), p=[0.15, 0.7, 0.15])
        for label in (np.cumsum(steps) + random.integers(3)) % 3:
            numbers = 2 + 1.5 * np.eye(3)[label] + random.normal(size=3)
            rows.append([sequence, LABELS[label], *numbers.round(2)])
    return rows


def write_readings(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["sequence", LABEL_COLUMN, "<i>x", "@y", "z;rm"], *rows])


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "DVC_SITE_CACHE_DIR": str(folder.parent / "dvc-state"),
            "DVC_NO_ANALYTICS": "1",
            "PYTHONDONTWRITEBYTECODE": "",  # or every job would compile the package anew
            **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
        }

    def __truediv__(self, path):
        return self.folder / path

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True)
        return Project(folder)

    def use_a_copy_of_the_source(self, folder):
        """Laid out as a wheel is. It keeps the compiled kernels."""
        shutil.copytree(PACKAGE, folder / "svmcrf")
        shutil.copytree(REPOSITORY / "workflow", folder / "svmcrf/pipeline/project_files/workflow")
        self.environment["PYTHONPATH"] = str(folder)
        return folder / "svmcrf"

    def start(self, *command):
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
            # A shell's background job ignores Ctrl-C, and would pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def run(self, *command, succeeds=True):
        """The command's output. `ran` then counts the jobs that it ran, by stage."""
        before = self.finished_jobs()
        process = self.start(*command)
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output
        after = self.finished_jobs()
        repeated = [job for job in before if after.get(job, before[job]) != before[job]]
        self.new = sorted(after.keys() - before.keys())
        self.ran = Counter(job.parent.name for job in [*self.new, *repeated])
        self.repeated = Counter(job.parent.name for job in repeated)
        return output

    def snakemake(self, *arguments, succeeds=True):
        return self.run("snakemake", "--cores", "2", *arguments, succeeds=succeeds)

    def snakemake_watching_imports(self, *targets):
        """Each job's key must cover the modules that it imported. `kinds` then names the jobs."""
        self.environment["PYTHONPROFILEIMPORTTIME"] = "1"  # each job's log lists its imports
        output = self.snakemake(*targets)
        del self.environment["PYTHONPROFILEIMPORTTIME"]
        self.kinds = set()
        for folder in self.new:
            kind, log = Job.read(folder / "job.json").kind, (folder / "log.txt").read_text("utf-8")
            imported = set(re.findall(r"\| +([\w.]+)$", log, re.MULTILINE))
            own = {name for name in imported if name.startswith("svmcrf.")}
            assert "svmcrf.data.sequences" in own
            # `test_keys.py` checks that a job runs nothing of the imports that its key leaves out.
            unkeyed = own - modules(job_code(kind, None)[0]) - {"svmcrf.kernels._compiled"}
            assert not unkeyed, (kind, unkeyed)
            assert not imported & {"pydantic", "ruamel.yaml", "snakemake"}, kind
            self.kinds.add(kind)
        return output

    def check_resolved_file(self):
        """As `params.yaml`, `results/resolved.yaml` must fit the same model with no search."""
        before = archive.load(self / "results/model.npz", Model)
        resolved = (self / "results/resolved.yaml").read_text("utf-8")
        (self / "params.yaml").write_text(resolved, "utf-8")
        assert "does not read" not in self.snakemake()
        assert not list(self.folder.glob("results/current/**/*_choice.json"))
        assert (self / "results/resolved.yaml").read_text("utf-8") == resolved

        after = archive.load(self / "results/model.npz", Model)
        with chdir(self.folder):
            data, _ = read([read_parameters({})["data.path"]], before.reading)
        old, new = (model.predict_with_confidence(data) for model in (before, after))
        assert old[0].strings() == new[0].strings() and np.array_equal(old[1], new[1])

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--message", "Run")

    def finished_jobs(self):
        records = self.folder.glob("results/store/*/*/benchmark.json")
        return {record.parent: record.stat().st_mtime_ns for record in records}

    def set(self, values):
        yaml, path = YAML(), self / "params.yaml"
        sections = yaml.load(path)
        for key, value in values.items():
            section, _, name = key.rpartition(".")
            (sections.setdefault(section, {}) if section else sections)[name] = value
        yaml.dump(sections, path)

    def metrics(self):
        return json.loads((self / "results/metrics.json").read_text())

    def accuracy(self):
        return self.metrics()["accuracy_per_word"]["mean"]

    def true_accuracy(self, changes=()):
        """What the library gives on fold 0 for `params.yaml` as it is now, with no store."""
        with chdir(self.folder):
            configuration = configure(read_parameters({}) | dict(changes), Folders())
            data, _ = read(list(dict(configuration.data.train)), ReadOptions(label=LABEL_COLUMN))
        tested = k_folds(data, 2, "sequence", 0) == 0
        fit, test = data.take(np.flatnonzero(~tested)), data.take(np.flatnonzero(tested))
        model = train(fit, Settings().updated(configuration.values), configuration.candidates)
        accuracy = measure(test.truth, model.predict(test), test.offsets)["accuracy_per_word"]
        return pytest.approx(accuracy, abs=1e-6)
