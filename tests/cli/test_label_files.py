"""`svmcrf tag --segments` writes label files that `--intervals` reads back as they were."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from svmcrf import CRF, load

TIMES = {
    "rate": (lambda at: "", ["--rate", "30"]),
    "seconds": (lambda at: f"{at / 4},", ["--time", "t"]),
    "clock": (
        lambda at: f"{(23 + (at + 30) // 60) % 24:02}:{(at + 30) % 60:02}:00,",
        ["--time", "t"],
    ),
}


def record(svmcrf, kind):
    """Train on two recordings of one name, in which items 10 to 19 and 50 to 59 are calls."""
    time, flags = TIMES[kind]
    noise = np.random.default_rng(0).normal(0, 0.05, 60)
    calls = [at // 10 in (1, 5) for at in range(60)]
    for name, labelled in (("a/log.csv", False), ("b/log.csv", False), ("train.csv", True)):
        rows = [f"{time(at)}{calls[at] + noise[at]:.3f}" for at in range(60)]
        if labelled:
            rows = [f"{row},{'a call' * call}" for row, call in zip(rows, calls, strict=True)]
        Path(name).parent.mkdir(exist_ok=True)
        header = "t," * bool(time(0)) + "x" + ",label" * labelled
        Path(name).write_text("\n".join([header, *rows]))
    flags = [*flags, "--background", "quiet", "--effort", "none"]
    assert svmcrf("train", "train.csv", "-o", "m", *flags).status == 0
    return ["m", "a/log.csv", "b/log.csv"]


@pytest.mark.parametrize("kind", TIMES)
def test_what_is_written_is_read_again(svmcrf, kind):
    arguments = record(svmcrf, kind)
    for to, suffix in (("audacity", "txt"), ("raven", "selections.txt"), ("csv", "csv")):
        assert svmcrf("tag", *arguments, "--segments", "--to", to, "-o", to).status == 0
        assert sorted(p.name for p in Path(to).iterdir()) == [f"{d}_log.{suffix}" for d in "ab"]
        done = svmcrf("evaluate", *arguments, "--intervals", to, "--json")
        counts = {each["label"]: each["support"] for each in json.loads(done.out)["per_label"]}
        assert (done.err, counts) == ("", {"a call": 40, "quiet": 80})
        assert json.loads(done.out)["accuracy"] == 1


def test_one_recording_goes_to_standard_output_and_no_input_is_replaced(svmcrf):
    model, first, second = record(svmcrf, "seconds")
    to = ["--segments", "--to", "audacity"]
    assert svmcrf("tag", model, first, *to).out == "2.5\t5\ta call\n12.5\t15\ta call\n"
    several = svmcrf("tag", model, first, second, *to)
    assert (several.out, "-o" in several.err) == ("", True)
    assert "is one of the inputs" in svmcrf("tag", model, first, "--segments", "-o", "a").err
    assert "add --segments" in svmcrf("tag", model, first, "--to", "raven").err


def test_corrected_label_files_are_replaced_only_by_force(svmcrf):
    model, first, second = record(svmcrf, "seconds")
    tag = ["tag", model, first, second, "--segments", "--to", "audacity", "-o"]
    assert svmcrf(*tag, "out").err == svmcrf(*tag, "out").err == "Wrote 2 files in out.\n"
    corrected = Path("out/b_log.txt")
    corrected.write_text("0\t1\tmine\n")
    assert "--force" in svmcrf(*tag, "out").err and "mine" in corrected.read_text()
    assert svmcrf(*tag, "out", "--force").status == 0 and "mine" not in corrected.read_text()
    assert "there are 2 recordings" in svmcrf(*tag, "one.txt").err
    tag.remove(second)
    assert svmcrf(*tag, "one.txt").err == "Wrote one.txt.\n" and Path("one.txt").is_file()
    done = svmcrf("evaluate", model, "train.csv", "--intervals", _folder_of("one.txt"))
    assert "Skipped: label files with no recording (1)" in done.err and "warning" not in done.err


def _folder_of(track):
    Path("marks").mkdir()
    for name in ("train", "other"):
        Path(f"marks/{name}.txt").write_text(Path(track).read_text())
    return "marks"


def retimed(time):
    """Write the first recording again, with `time` giving each row's time."""
    values = [row.split(",")[-1] for row in Path("a/log.csv").read_text().split()[1:]]
    Path("new.csv").write_text("t,x\n" + "".join(f"{time(i)},{x}\n" for i, x in enumerate(values)))
    return "new.csv"


@pytest.mark.parametrize("kind", ["rate", "seconds"])
def test_another_sampling_rate_draws_a_warning(svmcrf, kind):
    record(svmcrf, kind)
    fast = retimed(lambda at: at / 200)
    for flags in (["--rate", "200"], ["--time", "t"]):
        for form in ([], ["--segments"], ["--segments", "--to", "audacity"]):
            assert "the time step is 0.005" in svmcrf("tag", "m", fast, *flags, *form).err
    assert "the time step is 0.005" in svmcrf("evaluate", "m", "train.csv", "--rate", "200").err
    if kind == "rate":
        assert "'t' steps by 0.005, but is ignored" in svmcrf("tag", "m", fast, "--segments").err
        assert "ignored" not in svmcrf("tag", "m", retimed(lambda at: at * 1000 / 30)).err


def test_unix_milliseconds_and_repeated_times(svmcrf):
    record(svmcrf, "seconds")
    to = ["--segments", "--to", "audacity"]
    written = svmcrf("tag", "m", retimed(lambda at: 1_700_000_000_010 + 20 * at), *to).out
    assert written == "0.2\t0.4\ta call\n1\t1.2\ta call\n"
    Path("new.txt").write_text(written)
    done = svmcrf("evaluate", "m", "new.csv", "--intervals", "new.txt", "--json")
    assert json.loads(done.out)["accuracy"] == 1
    assert svmcrf("tag", "m", retimed(lambda at: at // 10), *to).out.endswith("5\t6\ta call\n")
    assert "no length" in svmcrf("tag", "m", retimed(lambda at: at // 30), *to).err


RESTARTING = {
    "no hours": lambda at: f"{(59 + (at + 30) // 60) % 60:02}:{(at + 30) % 60:02}.0",
    "twelve hours": lambda at: f"{'12:59' if at < 30 else '01:00'}:{(at + 30) % 60:02}",
    "a counter": lambda at: at % 30,
}


def test_no_seconds_are_written_from_a_clock_that_restarts(svmcrf):
    record(svmcrf, "seconds")
    for time in RESTARTING.values():
        for form in (["--summary"], ["--segments", "--to", "audacity"]):
            done = svmcrf("tag", "m", retimed(time), *form)
            assert done.status and not done.out
            assert f"new.csv, line 32: the time goes back from '{time(29)}'" in done.err
        done = svmcrf("tag", "m", "new.csv", "--rate", "4", "--segments", "--to", "audacity")
        assert done.out == "2.5\t5\ta call\n12.5\t15\ta call\n"


def test_python_reads_a_pose_trackers_frames_as_the_command_line_reads_its_files(svmcrf):
    levels = [["net"], ["nose", "tail"], ["x", "y"]]
    columns = pd.MultiIndex.from_product(levels, names=["scorer", "bodyparts", "coords"])
    values = np.random.default_rng(0).normal(size=(90, 4))
    values[30:60, 0] += 50
    frame, labels = pd.DataFrame(values, columns=columns), np.repeat(["rest", "rear", "rest"], 30)
    frame.to_csv("mouse.csv")
    Path("bouts.csv").write_text("start,end,label\n1,2,rear\n")
    flags = ["--intervals", "bouts.csv", "--rate", 30, "--background", "rest", "--effort", "fast"]
    assert not svmcrf("train", "mouse.csv", *flags, "--set", "svm.model=logistic", "-o", "m").status
    rear, _ = load("m").predict_summary([frame])
    assert (rear.label, rear.duration, rear.first_start) == ("rear", 1, 1)  # in seconds

    # Earlier releases named each column by its tuple's text.
    earlier = CRF().fit([frame.set_axis(list(map(str, columns)), axis=1)], [labels])
    assert earlier.predict([frame]) == [labels.tolist()]
