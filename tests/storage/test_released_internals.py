"""The checks of released models that need the package's internals."""

import zipfile
from dataclasses import replace

from storage.test_released_models import HERE, check, each_file, recorded

from svmcrf import load
from svmcrf.features.presets import PRESETS
from svmcrf.storage.format1 import _KINDS


@each_file("*.model")
def test_it_predicts_the_same_whatever_the_presets_are(path, tmp_path, monkeypatch):
    for name, preset in PRESETS.items():
        monkeypatch.setitem(PRESETS, name, replace(preset, blocks=preset.blocks[::-1]))
    check(load(path), recorded(path))
    load(path).save(tmp_path / "again")
    check(load(tmp_path / "again"), recorded(path))


def test_every_class_of_format_1_that_a_model_could_hold_is_among_them():
    paths = (HERE / "version1").rglob("*.model")
    headers = b"".join(zipfile.ZipFile(path).read("header.json") for path in paths)
    absent = {name for name in _KINDS if f'"class": "{name}"'.encode() not in headers}
    assert absent == {"Column", "Part", "Parts", "Scores", "Sequences", "Shard"}  # only cached
