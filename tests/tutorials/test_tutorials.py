"""Follow each tutorial's own commands, on a generated miniature of its data.

With SVMCRF_REAL_TUTORIALS=1, as in `make check-release`, they also run on the real data, and the
output that the pages show is compared with what is printed.
"""

import csv
import json
import os
import re
import shutil
import subprocess

import pytest
from pipeline.miniature import REPOSITORY, Project
from tutorials import miniatures, pages

import svmcrf
from svmcrf.pipeline.project import create_project

VERDICT = r"^(. is better than .|This data cannot tell B from A): .* \(B minus A; 95% interval "
PIPELINE = "snakemake --cores 8\n"
ONE_FOLD = "snakemake --cores 8 --config 'split={folds: [0]}'\n"


@pytest.fixture(
    params=["miniature", "real"] if os.getenv("SVMCRF_REAL_TUTORIALS") else ["miniature"]
)
def real(request):
    return request.param == "real"


def follow(page, data, tmp_path, real):
    """Follow a tutorial whose first step fetches `data`. Return its folder and all its output."""
    steps = pages.steps(page)
    if real:
        project = Project(tmp_path / "clone")
        project.folder.mkdir()
        search_path = [str(REPOSITORY), *filter(None, [os.getenv("PYTHONPATH")])]
        project.environment["PYTHONPATH"] = os.pathsep.join(search_path)  # for `scripts`
    else:
        project = Project(tmp_path / data)
        getattr(miniatures, data)(project.folder)
        fetching = f"python -m scripts.tutorial_data {data} ../{data}\n"
        assert steps[0].commands.startswith(fetching)
        steps = [step.replacing(fetching, "").replacing(PIPELINE, ONE_FOLD) for step in steps]
    return tmp_path / data, run(steps, project, real)


def run(steps, project, real):
    outputs = pages.run(steps, project)
    (project.folder.parent / "output.txt").write_text("".join(outputs), "utf-8")
    if real:
        for step, output in zip(steps, outputs, strict=True):
            pages.check_shown_output(step, output)
    return "".join(outputs)


def figure(name, text):
    return float(re.search(rf"^{name} +([\d.]+)", text, re.MULTILINE)[1])


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def mean(folder, metric):
    return json.loads((folder / "results/metrics.json").read_text())[metric]["mean"]


def test_paper(tmp_path, real):
    project, steps = Project(tmp_path / "clone"), pages.steps("paper.md")
    if real:
        subprocess.run(["git", "clone", "--quiet", REPOSITORY, project.folder], check=True)
        if (REPOSITORY / "data/downloads/ocr").exists():
            shutil.copytree(REPOSITORY / "data/downloads/ocr", project / "data/downloads/ocr")
    else:
        # Only plan the runs. tests/pipeline runs this method, and DVC, on a miniature.
        create_project(project.folder)
        shutil.copy(REPOSITORY / "params.yaml", project.folder)
        look, one_fold, _all_folds, change_kernel, _dvc = steps
        steps = [look, one_fold.replacing("snakemake", "snakemake --dry-run"), change_kernel]

    output = run(steps, project, real)

    assert re.search(r"^svm-quadratic\+crf .* 1 of 10 folds$", output, re.MULTILINE)
    assert re.search(r"^svm-cubic\+crf .* 10 of 10 folds$", output, re.MULTILINE)
    if real:
        assert mean(project, "accuracy") > 0.89
        assert svmcrf.load(project / "results/model.npz").kernel == "cubic"


def test_recording(tmp_path, real):
    folder, output = follow("recording.md", "birdsong", tmp_path, real)

    assert figure("segment F1", output) > 0.97
    assert re.search(VERDICT, output, re.MULTILINE)
    assert 'class="spectrogram"' in (folder / "report.html").read_text("utf-8")
    track = [line.split("\t") for line in (folder / "predicted/18.txt").read_text().splitlines()]
    summary = [row for row in rows(folder / "summary.csv") if row["sequence"] == "18"]
    assert sum(int(row["segments"]) for row in summary if row["label"] != "quiet") == len(track)
    if not real:
        found = [(float(start), float(end), label) for start, end, label in track]
        assert found == [pytest.approx(syllable, abs=0.04) for syllable in miniatures.SYLLABLES]


def test_pose(tmp_path, real):
    folder, output = follow("pose.md", "rats", tmp_path, real)

    assert "of the pose" in output
    assert figure("macro F1", output) > 0.75
    assert re.search(r"^input .*\nindividual._top_x ", output, re.MULTILINE)
    assert re.search(r"^items reviewed ", output, re.MULTILINE)
    labels = {row["label"] for row in rows(folder / "summary.csv")}
    assert labels == {"aggression", "nonsocial", "social"}


def test_spans(tmp_path, real):
    folder, output = follow("spans.md", "protocols", tmp_path, real)

    assert "B is better than A" in output
    assert re.search(r"^lysis buffer +Reagent +[01]\.\d\d  (accept|review)$", output, re.MULTILINE)
    assert re.search(r"^15 minutes +Time ", output, re.MULTILINE)
    assert "Spans by outcome" in (folder / "report.html").read_text("utf-8")


def test_gestures(tmp_path, real):
    folder, output = follow("gestures.md", "gestures", tmp_path, real)

    assert re.search(VERDICT, output, re.MULTILINE)
    times = {frame["timestamp"] for frame in rows(folder / "data/c3_raw.csv")}
    starts = {row["start"] for row in rows(folder / "segments.csv")}
    assert starts and starts <= times
    predictions = rows(folder / "results/predictions.csv")
    file = predictions[0]["file"]
    tested = [(row["group"], row["time"]) for row in predictions if row["file"] == file]
    person = file.removeprefix("data/")[0]
    assert tested == [(person, frame["timestamp"]) for frame in rows(folder / file)]
    people = {row["group"] for row in predictions}
    assert len(people) == (3 if real else 1)
    assert {row["group"] for row in rows(folder / "results/groups.csv")} == people
    report = (folder / "results/report.html").read_text("utf-8")
    assert "the first stage alone" in report and "Reliability diagram" in report
    assert mean(folder, "kappa") > (0.4 if real else 0.8)


def test_chunking(tmp_path, real):
    folder, output = follow("chunking.md", "conll2000", tmp_path, real)

    assert figure("span F1", output) > 0.93
    assert re.search(VERDICT, output, re.MULTILINE)
    assert re.search(r"^cat NN I-NP [01]\.\d+$", output, re.MULTILINE)
    assert re.search(r"^0,0,2,NP,[01]\.\d+$", output, re.MULTILINE)
    assert "Spans by outcome" in (folder / "report.html").read_text("utf-8")


def test_shown_output_must_have_been_printed():
    printed = "Read 3 files.\naccuracy   0.91 (of 2,000)\n"
    pages.check_shown_output(pages.Step("", "...\naccuracy 0.91 ...\n"), printed)
    with pytest.warns(UserWarning, match="figures differ"):
        pages.check_shown_output(pages.Step("", "Read 4 files.\n"), printed)
    with pytest.raises(AssertionError):
        pages.check_shown_output(pages.Step("", "Read 3 folders.\n"), printed)
