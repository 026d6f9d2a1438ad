"""What only a real process shows: pipes, signals, start-up and memory."""

import gzip
import os
import signal
import subprocess
import sys
from subprocess import PIPE

import pytest

MAIN = "import sys; from svmcrf.cli import main; status = main(); {}; sys.exit(status)"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and /dev/full")


def command(*arguments, then="pass"):
    return [sys.executable, "-c", MAIN.format(then), *map(str, arguments)]


def test_help_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *command("--help")[1:]], capture_output=True, text=True
    )
    assert "evaluate" in result.stdout
    assert "argparse" in result.stderr
    assert "numpy" not in result.stderr


def test_standard_input_in_an_ascii_locale(files):
    result = subprocess.run(
        command("tag", files.text_model, "-"),
        input=gzip.compress("the DT\ncafé NN\n".encode()),
        capture_output=True,
        env=os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"},
    )
    assert (result.stdout.decode(), result.stderr) == ("the DT B-NP\ncafé NN I-NP\n\n", b"")


@pytest.mark.parametrize(
    ("stop", "status", "message"),
    [
        (lambda process: process.stdout.close(), 0, b""),
        (lambda process: process.send_signal(signal.SIGINT), 130, b"svmcrf: interrupted\n"),
    ],
    ids=["closed pipe", "Ctrl-C"],
)
def test_stopping_early_is_quiet(files, tmp_path, stop, status, message):
    (tmp_path / "long.txt").write_bytes(files.text.read_bytes() * 1000)
    with subprocess.Popen(
        command("tag", files.text_model, tmp_path / "long.txt"),
        stdout=PIPE,
        stderr=PIPE,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # background jobs ignore it
    ) as process:
        assert process.stdout.readline().endswith(b"B-NP B-NP\n")
        stop(process)
        assert (process.communicate()[1], process.returncode) == (message, status)


def test_a_full_disk_is_one_line(files):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        result = subprocess.run(
            command("tag", files.text_model, files.text_test), stdout=full, stderr=PIPE, text=True
        )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "No space left" in result.stderr


@pytest.mark.parametrize(
    ("model", "header", "lines", "sequences"),
    [
        ("text_model", "", "the DT\nword{0} NN\nran VB\n. .\n\n", 20_000),
        ("table_model", "take,x,y,room\n", "{0},1.5,0.5,a\n{0},99.5,0.5,r{0}\n", 20_000),
    ],
    ids=["conll", "csv"],
)
def test_memory_is_flat_on_ten_times_the_input(files, tmp_path, model, header, lines, sequences):
    def peak_megabytes(count):
        (tmp_path / "input").write_text(header + "".join(map(lines.format, range(count))))
        report = "print(open('/proc/self/status').read(), file=sys.stderr)"
        result = subprocess.run(
            command("tag", getattr(files, model), tmp_path / "input", then=report),
            capture_output=True,
            check=True,
        )
        assert result.stdout.count(b"\n") == count * lines.count("\n") + bool(header)
        return int(result.stderr.partition(b"VmHWM:")[2].split()[0]) / 1024

    assert peak_megabytes(10 * sequences) < peak_megabytes(sequences) + 20


def test_training_outlives_the_reader_of_its_messages(files, tmp_path):
    arguments = command("train", files.text, "-o", tmp_path / "model")
    with subprocess.Popen(arguments, stdout=PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
        assert process.wait() == 0
    assert (tmp_path / "model").read_bytes() == files.text_model.read_bytes()


def test_a_closed_output_is_one_line_where_the_result_goes_there(files, tmp_path):
    def closed(*arguments):
        return subprocess.run(command(*arguments), stderr=PIPE, preexec_fn=lambda: os.close(1))

    tagged = closed("tag", files.text_model, files.text_test)
    assert (tagged.returncode, tagged.stderr.count(b"\n")) == (1, 1)
    trained = closed("train", files.text, "-o", tmp_path / "model")
    assert trained.returncode == 0
    assert b"iterations" in trained.stderr and b"\r" not in trained.stderr


NOISE = """
import numpy as np
X = np.random.default_rng(0).normal(size=(4000, 5)); y = np.arange(4000) % 2
"""
FIT = f"""{NOISE}
import sys
from svmcrf import TwoStage
from svmcrf.scorers import kernel_svm, libsvm_binding
kernel_svm.LARGEST_GRAM = 4000
kernel_svm._ROUGH_ROUNDS = 0
solve = libsvm_binding._train
libsvm_binding._train = lambda *a: print("solving", flush=True) or solve(*a)
try:
    TwoStage(preset="hoefel-elkan", kernel="rbf", C=1e9).fit(np.split(X, 400), np.split(y, 400))
except KeyboardInterrupt:
    sys.exit(42)
"""
TRAIN = f"""{FIT.partition("try:")[0]}
from svmcrf.cli import main
np.savez("noise.npz", X=X, y=y, lengths=[10] * 400)
main(["train", "noise.npz", "-o", "model", "-q", "--set=preset=hoefel-elkan", "--set=svm.C=1e9"])
"""


@pytest.mark.parametrize(("script", "status"), [(FIT, 42), (TRAIN, 130)], ids=["Python", "command"])
def test_ctrl_c_does_not_wait_for_libsvm(script, status, tmp_path):
    """The one machine would take minutes."""
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        stdout=PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == b"solving\n"
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == status
        finally:
            process.kill()
    assert not (tmp_path / "model").exists()


def test_compile_says_that_there_is_nothing_to_do(tmp_path):
    done = subprocess.run(command("compile"), capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout, [*tmp_path.iterdir()]) == (0, "", [])
    assert "nothing to do" in done.stderr
