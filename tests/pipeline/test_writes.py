"""Fail a job's first write, flush or rename, then its second, and so on to the last."""

import errno
import io
import itertools
import os
import shutil
from contextlib import contextmanager

import pytest

from svmcrf.errors import InputError
from svmcrf.pipeline.checksums import is_intact, read_checksums
from svmcrf.pipeline.jobs.__main__ import run_job
from svmcrf.pipeline.publishing import Publication
from svmcrf.pipeline.specs import read_spec
from svmcrf.pipeline.store import JOB, Job


@contextmanager
def failing(number):
    """Yields a list, which holds the name of the call that failed, if there were enough."""
    count, failed, real_open = itertools.count(), [], io.open

    def faulty(function, before=lambda *_: None):
        def call(*arguments, **keywords):
            if next(count) == number:
                failed.append(function.__name__)
                before(*arguments)
                raise OSError(errno.ENOSPC, "No space left on device")
            return function(*arguments, **keywords)

        return call

    def faulty_open(path, mode="r", *arguments, **keywords):
        file = real_open(path, mode, *arguments, **keywords)
        if "w" in mode or "x" in mode:
            write = file.write
            file.write = faulty(write, before=lambda data: write(data[: len(data) // 2]))
        return file

    with pytest.MonkeyPatch.context() as patch:
        for name in ("fsync", "replace", "link"):
            patch.setattr(os, name, faulty(getattr(os, name)))
        patch.setattr(io, "open", faulty_open)
        patch.setattr("builtins.open", faulty_open)
        yield failed


def each_fault(work):
    """Yields after each failure, and ends once `work` gets through with no call left to fail."""
    seen = set()
    for number in itertools.count():
        with failing(number) as failed:
            try:
                work()
            except InputError as error:
                assert failed and "No space left" in str(error)
        if not failed:
            assert seen >= {"write", "fsync", "replace"}
            return
        seen.update(failed)
        yield


@pytest.mark.parametrize("kind", ["read", "scores"])
def test_a_job_is_intact_or_unfinished_and_runs_the_next_time(project, kind, monkeypatch):
    monkeypatch.chdir(project.folder)
    store = project / "results/store"
    job = next(job for job in map(Job.read, store.glob(f"*/*/{JOB}")) if job.kind == kind)
    folder = store / job.folder
    hashes, right = (
        read_checksums(folder),
        {name: (folder / name).read_bytes() for name in job.file_names},
    )
    shutil.rmtree(folder)

    for _ in each_fault(lambda: run_job(job, store, 1)):
        found = {name: (folder / name).read_bytes() for name in right if (folder / name).exists()}
        assert found.items() <= right.items() and (found == right or not read_checksums(folder))
        assert not list(folder.glob(".*"))
        run_job(job, store, 1)
        assert is_intact(folder) and read_checksums(folder) == hashes
        shutil.rmtree(folder)


def test_each_published_file_is_the_old_or_the_new(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    spec = read_spec("results/store/.specs/publish/publish.json")
    publication = Publication(**spec | {"current": dict([*spec["current"].items()][:2])})
    publication.publish()
    names = [
        *publication.copies,
        *publication.texts,
        *(f"current/{n}" for n in publication.current),
    ]
    new = {path: path.read_bytes() for path in map((project / "results").joinpath, names)}

    def outdate():
        for path in new:
            path.unlink()
            path.write_bytes(b"old")

    outdate()
    for _ in each_fault(publication.publish):
        assert all(path.read_bytes() in (b"old", new[path]) for path in new)
        assert publication.is_done() == all(path.read_bytes() == new[path] for path in new)
        publication.publish()
        assert publication.is_done()
        outdate()
