"""The extension: every instruction set gives the same bits, and a stale binary is never used."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from svmcrf import kernels
from svmcrf.pipeline.code import PACKAGE, source_files
from svmcrf.pipeline.keys import job_code

# Between them, these models run every module of kernels.
MODELS = """
import hashlib, pathlib, warnings
import numpy as np
from svmcrf import CRF, Choose, Scales, StructuredSVM, Trees, TwoStage, kernels

warnings.simplefilter("ignore")
rng = np.random.default_rng(0)
y = rng.integers(20, size=(140, 4)).repeat(2, axis=1)
numbers = rng.normal(size=(20, 6))[y] + rng.normal(size=(140, 8, 6))
dicts = [[{"a": str(int(item[0] * 4)), "b": {"c": item[1]}} for item in each] for each in numbers]
fixed, brief = [Choose(effort="none")], {"max_iterations": 5}
for model, X in (
    (CRF(**brief), numbers),
    (CRF(order=2, optimizer="sgd", **brief), numbers),
    (CRF(l1=0.1, **brief), dicts),
    (StructuredSVM(kernel="rbf", **brief), numbers),
    (TwoStage(kernel="quadratic", scale=False, parts=fixed, **brief), numbers > 0),
    (TwoStage(first_stage=Trees(rounds=3), learner="counts", parts=[Scales(), *fixed]), numbers),
):
    model.fit(list(X), y.tolist()).save("model")
    answers = repr(model.predict_n_best(list(X[:9]), 3)).encode()
    print(hashlib.sha256(pathlib.Path("model").read_bytes() + answers).hexdigest())
print(kernels.INSTRUCTION_SET)
"""


def python(script, folder, **variables):
    command, environment = [sys.executable, "-c", script], os.environ | variables
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_every_instruction_set_trains_and_predicts_the_same_bits(tmp_path):
    found = {}
    for name in kernels.INSTRUCTION_SETS:
        done = python(MODELS, tmp_path, SVMCRF_INSTRUCTION_SET=name)
        assert done.returncode == 0, done.stderr
        *found[name], used = done.stdout.split()
        assert used == name
    assert len(set(found["portable"])) == 6
    assert found == dict.fromkeys(found, found["portable"])


def test_an_instruction_set_that_cannot_run_is_refused(tmp_path):
    said = python("import svmcrf.kernels", tmp_path, SVMCRF_INSTRUCTION_SET="mmx").stderr
    assert "SVMCRF_INSTRUCTION_SET is 'mmx', and this processor runs portable" in said


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(PACKAGE, tmp_path / "svmcrf"))


@pytest.mark.parametrize("name", ["first_order.hpp", "CMakeLists.txt", "new.hpp", None])
def test_a_binary_that_does_not_match_its_source_is_refused(copy, name):
    assert python("import svmcrf.kernels", copy.parent).returncode == 0
    if name:
        with (copy / "kernels" / name).open("a") as file:
            file.write("\n")
    else:
        for binary in copy.glob("kernels/_compiled.*"):
            binary.unlink()
    done = python("import sys, svmcrf.cli; sys.exit(svmcrf.cli.main(['compile']))", copy.parent)
    cause = f"{name} has changed since the kernels were built" if name else "are not built"
    assert done.returncode == 1
    assert cause in done.stderr and "make build" in done.stderr and "Traceback" not in done.stderr


def test_each_kernel_is_in_the_keys_of_the_jobs_that_run_it():
    def sources(kind):
        return {path.name for path in source_files(*job_code(kind, None))}

    shared = {"CMakeLists.txt", "arrays.hpp", "instruction_set.cpp", "module.cpp", "lanes.hpp"}
    first_stage = {"svm.hpp", "trees.hpp", "windows.hpp"}
    learning = {"likelihood.hpp", "batched_likelihood.hpp", "frank_wolfe.hpp", "first_order.hpp"}
    for kind in ("svm", "scores"):
        assert shared | first_stage <= sources(kind)
        assert not learning & sources(kind)
    assert shared | learning <= sources("crf")
    everything = {path.name for path in kernels.source_files()}
    assert everything - sources("crf") - sources("tag") == {"feature_dicts.hpp"}  # no file has any


def test_only_the_chain_knows_about_padding():
    outside = [path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE / "chain"]
    assert not [path for path in outside if re.search(r"chain\.padding", path.read_text("utf-8"))]
