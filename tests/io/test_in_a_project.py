"""The pipeline reads as the command line does, from the keys of `data`."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile

from svmcrf.cli import main
from svmcrf.data.sequences import Sequences
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.pipeline.configuration import configure
from svmcrf.pipeline.jobs import frames
from svmcrf.pipeline.jobs.__main__ import run_job
from svmcrf.pipeline.keys import Jobs
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.sources import locate
from svmcrf.storage import archive


def test_untidy_recordings_with_labels_as_intervals(write, tmp_path):
    assert main(["init", "."]) == 0
    noise = np.random.default_rng(0).normal(0, 0.1, (30, 4))
    rows = [
        f"r{take} {1_700_000_000 + t} {4100 + take} {'NA' if t == 7 else t // 10 % 2 + e:.5}\n"
        for t in range(30)
        for take, e in enumerate(noise[t])
    ]
    write("log.txt", "".join(rows))
    labels = [
        f"r{take},{1_700_000_000 + t},{1_700_000_009 + t},{'ab'[t // 10 % 2]}\n"
        for take in range(4)
        for t in (0, 10, 20)
    ]
    write("labels.csv", "".join(["sequence,start,end,label\n", *labels]))
    data = {"path": "log.txt", "intervals": "labels.csv", "time": "t"}
    data["columns"] = ["sequence", "t", "badge_number", "load"]
    write("params.yaml", json.dumps({"data": data, "split": {"folds": [0]}}))
    command = [sys.executable, "-m", "snakemake", "--cores", "1"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    report = (tmp_path / "results/report.html").read_text("utf-8")
    for part in ("badge_number (an id)", "interleaved", "Unlabelled items: 12", "in load (4)"):
        assert part in report
    metrics = json.loads((tmp_path / "results/metrics.json").read_text())
    assert metrics["accuracy_per_char"]["mean"] > 0.9


def test_a_folder_of_label_files_in_and_label_files_out(write):
    noise = np.random.default_rng(0).normal(0, 0.05, (4, 30))
    for folder in ("takes", "marks", "new"):
        Path(folder).mkdir()
    for take, name in enumerate(["takes/0", "takes/1", "takes/2", "new/3"]):
        values = np.arange(30) // 10 % 2 + noise[take]
        write(f"{name}.csv", "x\n" + "".join(f"{value:.3f}\n" for value in values))
        write(f"marks/{take}.txt", "1\t2\tcall\n")
    flags = ["--intervals", "marks", "--rate", "10", "--background", "quiet"]
    assert main(["init", ".", "takes", *flags]) == 0
    changes = ["data={predict: new, predict_as: audacity}", "split={folds: [0]}"]
    command = [sys.executable, "-m", "snakemake", "--cores", "1", "--config", *changes]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert Path("results/tagged/3.txt").read_text() == "1\t2\tcall\n"


def test_each_recording_is_framed_once_and_planning_reads_only_the_first(write, monkeypatch):
    t, noise = np.arange(4000) / 4000, np.random.default_rng(0).normal(0, 0.01, (3, 4000))
    for name, own in zip("abc", noise, strict=True):
        soundfile.write(f"{name}.wav", own + 0.5 * np.sin(3000 * t) * (t >= 0.5), 4000)
        write(f"{name}.txt", "0.5\t1\tcall\n")
    values = {"path": "*.wav", "intervals": "*.txt", "background": "quiet"}
    monkeypatch.setattr(frames, "PREVIEW_SAMPLES", 1)

    def run_reading():
        """Run the jobs that read the data, unless they have run. Return their kinds."""
        folders = Folders()
        jobs = Jobs(folders)
        configuration = configure({f"data.{k}": v for k, v in values.items()}, folders)
        assert not configuration.survey.warnings
        planned = [
            j for j in jobs.upstream([jobs.evaluate(configuration)]) if j.stage == "download"
        ]
        new = [job for job in planned if not (folders.store / job.folder).exists()]
        for job in new:
            run_job(job, folders.store, 1)
        data = archive.load(folders.store / planned[-1].outputs["data"], Sequences)
        direct, _ = read(["."], ReadOptions(intervals="*.txt", background="quiet"))
        assert np.array_equal(data.numbers, direct.numbers)
        assert data.truth.strings() == direct.truth.strings()
        return [job.kind for job in new]

    assert run_reading() == ["frames", "frames", "frames", "read"]
    write("b.txt", "0.55\t1\tcall\n")
    assert run_reading() == ["read"]
    soundfile.write("c.wav", noise[0], 4000)
    assert run_reading() == ["frames", "read"]


def test_both_files_of_a_brat_pair_are_hashed_and_only_the_text_is_tagged(write):
    Path("notes").mkdir()
    pair = [write("notes/a.ann", "T1\tPER 0 3\tAda\n"), write("notes/a.txt", "Ada ran")]
    data = locate({"path": "notes/*.ann", "predict": "notes"}, templated=False)
    assert ([path for path, _ in data.train], data.predict) == (pair, ("notes/a.txt",))
