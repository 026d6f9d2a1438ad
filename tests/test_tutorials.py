"""The tutorials' own commands, on generated miniatures and, given a mirror, on the real files."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

DOCS = Path(__file__).parents[1] / "docs"
MIRROR = os.environ.get("SVMCRF_DATA_MIRROR")
on_both = pytest.mark.parametrize(
    "real", [False, pytest.param(True, marks=pytest.mark.skipif(not MIRROR, reason="no mirror"))]
)


def follow(tutorial, folder):
    """Run every block but the first, which downloads."""
    _, *blocks = re.findall(r"```sh\n(.*?)```", (DOCS / tutorial).read_text("utf-8"), re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "".join(blocks)],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def mean(project, metric):
    return json.loads((project / "results/metrics.json").read_text())[metric]["mean"]


@on_both
def test_gestures(tmp_path, real):
    data = tmp_path / "gestures/data"
    if real:
        shutil.copytree(Path(MIRROR, "gesture"), data, copy_function=shutil.copyfile)
        data.chmod(0o755)
    else:
        data.mkdir(parents=True)
        rng = np.random.default_rng(0)
        for name in ("a1", "b1", "c3"):
            phases = np.repeat([0, 1] * 3, 10)
            positions = phases + rng.normal(3 * rng.normal(), 0.2, len(phases))
            rows = [
                f"{x:.3f},{time},{('Rest', 'Stroke')[phase]}\n"
                for time, (x, phase) in enumerate(zip(positions, phases, strict=True))
            ]
            (data / f"{name}_raw.csv").write_text("lhx,timestamp,phase\n" + "".join(rows))

    follow("tutorial-gestures.md", tmp_path)

    project = tmp_path / "gestures"
    header, *rows = (project / "tagged.csv").read_text().splitlines()
    assert header.endswith("phase,prediction,confidence")
    assert len(rows) == len((data / "c3_raw.csv").read_text().splitlines()) - 1
    assert "Stroke" in (project / "results/report.html").read_text("utf-8")
    # The commonest real phase holds 30% of the frames.
    assert mean(project, "accuracy_per_char") > (0.5 if real else 0.9)


@on_both
def test_chunking(tmp_path, real):
    if real:
        with zipfile.ZipFile(Path(MIRROR, "conll2000/conll2000.zip")) as archive:
            archive.extractall(tmp_path)
    else:
        (tmp_path / "conll2000").mkdir()
        sentence = "The DT B-NP\n{} NN I-NP\nsat VBD B-VP\non IN B-PP\nthe DT B-NP\n{} NN I-NP\n\n"
        for name, count in (("train", 20), ("test", 5)):
            text = "".join(sentence.format(f"{name}{i}", f"rug{i}") for i in range(count))
            (tmp_path / f"conll2000/{name}.txt").write_text(text)

    output = follow("tutorial-chunking.md", tmp_path)

    assert re.search(r"^cat NN I-NP [01]\.\d+$", output, re.MULTILINE)
    assert len((tmp_path / "tagged.txt").read_text().split("\n", 1)[0].split()) == 4
    assert mean(tmp_path / "chunking", "span_f1") > 0.93
