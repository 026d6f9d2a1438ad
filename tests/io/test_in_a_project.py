"""The pipeline reads as the command line does, from the keys of `data`."""

import json
import subprocess
import sys

import numpy as np

from svmcrf.cli import main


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
