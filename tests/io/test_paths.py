"""The files that a folder stands for."""

from pathlib import Path

from svmcrf.io.paths import matching_files
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.pipeline.dvc import link_outside_files


def test_links_for_dvc_are_not_data_and_replace_nothing_of_the_users(write):
    Path("data/linked/more").mkdir(parents=True)
    write("dvc.yaml", "stages: {download: {outs: [results/manifests/download.json]}}")
    own = [write("data/a.csv", "x"), write("data/linked/mine.csv", "x")]
    for outside in ("old.csv", "new.csv"):
        link_outside_files([write(outside, "x")])
    assert [p.resolve().name for p in Path("data/linked").iterdir() if p.is_symlink()] == [
        "new.csv"
    ]
    assert matching_files("data") == matching_files("data/**/*") == own


def test_parquet_hides_only_its_writers_files(write):
    Path("set").mkdir()
    for name in ("a.parquet", "a.parquet.crc", "_SUCCESS", "_metadata", "b.csv"):
        write(f"set/{name}", "")
    assert matching_files("set") == ["set/a.parquet", "set/b.csv"]


def test_brats_suffixes_may_be_capitals(write):
    Path("notes").mkdir()
    pair = [write("notes/a.ANN", "T1\tPER 0 3\tAda\n"), write("notes/a.TXT", "Ada ran")]
    for path in ("notes", *pair):
        assert read([path], ReadOptions())[0].labels.strings() == ["B-PER", "O"]
