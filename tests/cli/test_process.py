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
