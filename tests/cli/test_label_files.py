"""`svmcrf tag --segments` writes label files that `--intervals` reads back as they were."""

import json
from pathlib import Path

import numpy as np
import pytest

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
    assert "is an input" in svmcrf("tag", model, first, "--segments", "-o", "a").err
    assert "add --segments" in svmcrf("tag", model, first, "--to", "raven").err
