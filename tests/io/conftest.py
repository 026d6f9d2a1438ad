import pytest

from svmcrf.io.readers import read as reading
from svmcrf.io.readers import rows


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file into the working folder, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def small_pieces(monkeypatch):
    """Makes small files cross the borders of blocks, chunks and batches."""
    monkeypatch.setattr(reading, "BLOCK_CHARACTERS", 90)
    monkeypatch.setattr(reading, "TAGGING_BLOCK_CHARACTERS", 90)
    monkeypatch.setattr(rows, "ARROW_CHARACTERS", 95)  # so that Arrow cuts some of the blocks
    monkeypatch.setattr(reading, "BATCH_VALUES", 9)
