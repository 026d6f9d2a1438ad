"""Mutations of the source: an edit that changes a job's output must change its key."""

import json
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import soundfile
from pipeline.miniature import DATA, LABEL_COLUMN, PAPERS_METHOD, readings, write_readings

from svmcrf.pipeline import code
from svmcrf.pipeline.configuration import configure
from svmcrf.pipeline.jobs.__main__ import run_job
from svmcrf.pipeline.keys import Jobs, job_code
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.main_run import MainRun
from svmcrf.pipeline.manifests import make_manifests
from svmcrf.pipeline.store import KINDS

# Runs one fold's jobs in one process, and prints each job's key and its outputs' checksums.
RUN_A_FOLD = """
import json, sys
from svmcrf.pipeline.checksums import read_checksums
from svmcrf.pipeline.configuration import configure
from svmcrf.pipeline.jobs.__main__ import run_job
from svmcrf.pipeline.keys import Jobs
from svmcrf.pipeline.location import Folders

folders, found = Folders(), {}
jobs = Jobs(folders)
for job in jobs.upstream([jobs.evaluate(configure(json.loads(sys.argv[1]), folders))]):
    run_job(job, folders.store, 1)
    found[job.kind] = job.key, read_checksums(folders.store / job.folder)
print(json.dumps(found))
"""
PATCH_THE_PRIOR = "from . import prior; prior._LEAST_SCALE *= 1e7"
# Each is a file, the edit, and the first job whose output that changes.
MUTATIONS = [
    ("settings/sections.py", "return self.C or (", "return (self.C or 1) / 100 or (", "svm"),
    ("settings/learners.py", "True, gives_probabilities=True", "True", "crf"),
    ("learners/__init__.py", '"""\n', f'"""\n{PATCH_THE_PRIOR}\n', "crf"),
    ("data/splits.py", "default_rng(seed)", "default_rng(seed + 1)", "split"),
]


@pytest.fixture
def edited(monkeypatch):
    """Return a function that gives a kind of job's fingerprint, as if one file had been edited."""
    text = code._text

    def fingerprint(kind, file=None):
        with monkeypatch.context() as patch:
            patch.setattr(
                code, "_text", lambda path: text(path) + ("# edit" if path == file else "")
            )
            return code.fingerprint.__wrapped__(*job_code(kind, None))

    return fingerprint


def test_an_edit_that_changes_an_output_changes_its_key(here, tmp_path):
    source = here.use_a_copy_of_the_source(tmp_path / "site")
    write_readings(Path(DATA), readings())

    def run():
        output = here.run(sys.executable, "-B", "-c", RUN_A_FOLD, json.dumps(PAPERS_METHOD))
        return json.loads(output.splitlines()[-1])

    before = run()
    for name, old, new, first in MUTATIONS:
        text = (source / name).read_text("utf-8")
        assert text.count(old) == 1, name
        (source / name).write_text(text.replace(old, new), "utf-8")
        after = run()
        (source / name).write_text(text, "utf-8")

        outputs, keys = ([k for k in before if before[k][at] != after[k][at]] for at in (1, 0))
        assert outputs[0] == first and {*outputs} <= {*keys}, name
        assert first != "crf" or keys == ["crf", "evaluate"], "the earlier stages stay cached"


def files_run_by(job, store):
    """Run a job, and return the files of the package whose functions it called."""
    called = set()

    def record(frame, *_):
        caller = frame
        while caller and caller.f_code.co_name != "<module>":
            if caller.f_code is run_job.__code__:
                break
            caller = caller.f_back
        if not caller or caller.f_code is run_job.__code__:  # and not while importing
            called.add(frame.f_code.co_filename)

    previous = sys.gettrace(), threading.gettrace()
    sys.settrace(record)
    threading.settrace(record)
    try:
        run_job(job, store, 1)
    finally:
        sys.settrace(previous[0])
        threading.settrace(previous[1])
    return {Path(name) for name in called if Path(name).is_relative_to(code.PACKAGE)}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_edit_to_any_file_that_a_job_runs_changes_its_key(here, edited):
    write_readings(Path(DATA), readings())
    Path("words.conll").write_text("".join(f"Ada{i} N\nran V\n\n" for i in range(9)))
    Path("names.txt").write_text("Ada1\n")
    lists = {"svm.C": {"select": [0.1, 1]}, "crf.sigma": {"select": [0.1, 1]}, "svm.jobs": 2}
    searched = {"data.path": DATA, "data.label": LABEL_COLUMN, "choose.effort": "fast"}
    viewed = {"data.path": "words.conll", "gazetteer.files": ["names.txt"]}
    for name in "ab":
        soundfile.write(f"{name}.wav", np.sin(np.arange(4000.0) ** 2), 4000)
        Path(f"{name}.txt").write_text("0\t0.5\tlow\n0.5\t1\thigh\n")
    recorded = {"data.path": "*.wav", "data.intervals": "[ab].txt"}
    folders, files = Folders(), {}
    jobs = Jobs(folders)
    main = MainRun(PAPERS_METHOD | lists | {"data.predict": DATA}, jobs, folders, "params.yaml")
    ends = [*main.jobs, *main.tagging.values()]
    ends += [
        jobs.evaluate(configure(c | {"split.folds": [0]}, folders)) for c in (searched, viewed)
    ]
    framed = jobs.upstream([jobs.evaluate(configure(recorded, folders))])
    ends += [job for job in framed if job.stage == "download"]
    for job in jobs.upstream(ends, shards=True):
        files.setdefault(job.kind, set()).update(files_run_by(job, folders.store))

    assert files.keys() == KINDS.keys() - {"download"}
    for kind, run in files.items():
        unedited = edited(kind)
        missed = {path.name for path in run if edited(kind, path) == unedited}
        # An earlier job builds a whole `Settings`, with the second stage's at their defaults.
        assert run and missed <= ({"learners.py"} if KINDS[kind].stage != "crf" else set()), kind


@pytest.mark.parametrize("kind", [k for k in KINDS if KINDS[k].stage not in ("crf", "evaluate")])
def test_no_learners_source_or_settings_are_in_an_earlier_key(kind):
    files = [*code.PACKAGE.glob("learners/*.py"), code.PACKAGE / "settings/learners.py"]
    files += [code.PACKAGE / f"kernels/{name}.hpp" for name in ("likelihood", "frank_wolfe")]
    assert not {*files} & {*code.source_files(*job_code(kind, None))}
    assert {*files} <= {*code.source_files(*job_code("crf", None))}


@pytest.mark.parametrize(
    ("kind", "libraries"),
    [
        ("read", {"python", "numpy", "pandas", "pyarrow", "openpyxl", "regex"}),
        ("frames", {"soundfile", "edfio", "wfdb", "scipy"}),
        ("view", {"torch", "transformers", "tokenizers", "regex"}),
        ("svm", {"scikit-learn", "libsvm-official", "lightgbm"}),
        ("crf", {"scipy", "python-crfsuite"}),
    ],
)
def test_a_key_holds_its_libraries_versions(kind, libraries):
    assert libraries <= code.fingerprint(*job_code(kind, None)).keys()


def test_a_manifest_names_an_encoders_libraries_only_if_there_is_a_view(here):
    write_readings(Path(DATA), readings(sequences=4))
    for changes in ({}, {"encoder.name": "some/bert"}):
        manifests = make_manifests(configure(PAPERS_METHOD | changes, Folders()))
        assert ("torch" in json.dumps(manifests)) == bool(changes)


def test_each_library_is_found_under_its_name_and_the_extra_counts_only_for_the_view():
    for kind in KINDS.keys() - {"view"}:
        versions = code.fingerprint(*job_code(kind, None))
        absent = {name for name in versions if versions[name] == "absent"}
        assert absent <= ({"libsvm-official"} if sys.platform == "darwin" else set()), kind
        assert not versions.keys() & {"torch", "transformers", "huggingface_hub"}, kind
