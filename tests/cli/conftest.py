import random
from types import SimpleNamespace

import pytest

from svmcrf.cli import main


def readings(sequences, seed):
    """A table whose label shows in `x`, and runs on for several rows."""
    chance = random.Random(seed)
    rows = ["take,time,x,y,room,phase"]
    for sequence in range(sequences):
        for time in range(12):
            phase = (sequence + time // 4) % 3
            x, y, room = chance.gauss(100 * phase, 10), chance.random(), chance.choice("ab")
            rows.append(f"{sequence},{time},{x:.2f},{y:.2f},{room},{['NA', '007', '=A1'][phase]}")
    return "\n".join([*rows, ""])


def sentences(count, seed):
    chance = random.Random(seed)
    words = [("the a", "DT B-NP"), ("café cat #", "NN I-NP"), ("ran sat", "VB B-VP"), (".", ". O")]
    return "".join(
        "".join(f"{chance.choice(choices.split())} {tags}\n" for choices, tags in words) + "\n"
        for _ in range(count)
    )


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """Miniature data, and a model trained on each kind."""
    folder = tmp_path_factory.mktemp("cli")
    contents = {
        "table.csv": readings(15, 0),
        "table_test.csv": readings(6, 1),
        "text.txt": sentences(30, 0),
        "text_test.txt": sentences(5, 1),
    }
    paths = SimpleNamespace(table_model=folder / "table.model", text_model=folder / "text.model")
    for name, content in contents.items():
        setattr(paths, name.partition(".")[0], folder / name)
        (folder / name).write_text(content, "utf-8")
    columns = ["--label", "phase", "--sequence", "take", "--ignore", "time"]
    assert main(["train", str(paths.table), "-o", str(paths.table_model), "-q", *columns]) == 0
    assert main(["train", str(paths.text), "-o", str(paths.text_model), "-q"]) == 0
    return paths


@pytest.fixture
def svmcrf(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
