"""`evaluate` and `predict_summary`, which must agree with the command line."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from svmcrf import CRF, InputError, Tagger, sequence_scorer
from svmcrf.cli import main


def test_python_gives_what_the_commands_print(tmp_path, capsys):
    rng = np.random.default_rng(0)
    y = np.repeat(rng.integers(3, size=(12, 6)), 5, axis=1)
    X = [pd.DataFrame({"x": row + rng.normal(0, 0.6, 30).round(2)}) for row in y]
    model, saved, table = CRF().fit(X[:6], y[:6]), tmp_path / "m", tmp_path / "test.csv"
    model.save(saved)
    pd.concat(X[6 + n].assign(sequence=n, label=y[6 + n]) for n in range(6)).to_csv(
        table, index=False
    )

    def printed(command, *flags):
        columns = ["--sequence", "sequence", "--label", "label", "--rate", "10"]
        assert main([command, str(saved), str(table), *columns, *flags]) == 0
        return capsys.readouterr().out

    ours = model.evaluate(X[6:], y[6:], rate=10, background=0, tolerance=0.2)
    theirs = json.loads(printed("evaluate", "--json", "--background", "0", "--tolerance", "0.2"))
    del ours["worst_sequences"], theirs["worst_sequences"]  # only files have names
    assert ours == theirs and 0.5 < ours["accuracy"] < 1

    rows = model.predict_summary(X[6:], rate=10)
    assert rows == Tagger.load(saved).predict_summary(iter(X[6:]), rate=10)
    _, *written = csv.reader(io.StringIO(printed("tag", "--summary")))
    for row, cells in zip(rows, written, strict=True):
        assert list(row) == pytest.approx([float(c) if c else None for c in cells], abs=1e-6)
    with pytest.raises(InputError, match="items per second"):
        model.predict_summary(X, rate=0)


def test_the_scorer_of_span_calibration_is_that_of_evaluate():
    X = [["Ann", "Lee", "ran"], [], ["then", "Bo"], ["ran", "Lee"]]
    y = [["B-P", "I-P", "O"], [], ["O", "B-P"], ["O", "O"]]
    model = CRF().fit(X[:3], y[:3])
    error = model.evaluate(X, y)["span_calibration_error"]
    assert error > 0
    assert sequence_scorer("span_calibration_error")(model, X, y) == pytest.approx(-error)
