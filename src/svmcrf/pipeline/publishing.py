"""Copies files from the store to their fixed paths in `results/`.

Rules run this as `python -m svmcrf.pipeline.publishing SPEC`.
"""

import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from svmcrf.errors import require
from svmcrf.pipeline import current
from svmcrf.pipeline.checksums import has_checksum, read_checksums
from svmcrf.pipeline.locking import lock_results
from svmcrf.pipeline.process import run_process
from svmcrf.pipeline.specs import read_spec
from svmcrf.storage.atomic import replacing, write_text


@dataclass(frozen=True)
class Publication:
    """The files that one rule leaves in `results/`, and the text that it prints."""

    results: str
    store: str
    copies: dict[str, str] = field(default_factory=dict)  # paths in the store, by the copy's path
    current: dict[str, str] = field(default_factory=dict)  # the same, for `results/current`
    texts: dict[str, str] = field(default_factory=dict)  # the text of other files, by their path
    tagged: dict[str, list[str]] | None = None  # each file to keep in `tagged/`: its job's outputs
    shown: list[str] = field(default_factory=list)  # files of the store to print
    closing: str = ""  # printed last

    def is_done(self) -> bool:
        """Whether all the jobs have finished, and `results/` already holds their files."""
        results, store = Path(self.results), Path(self.store)
        copies = current.index_of(self.copies, store)
        index = current.index_of(self.current, store)
        return (
            len(copies) + len(index) == len(self.copies) + len(self.current)
            and not current.damaged(results, copies)
            and (not index or current.read_index(results / "current") == index)
            and not current.damaged(results / "current", index)
            and all(_holds(results / name, text) for name, text in self.texts.items())
        )

    def publish(self) -> str:
        """Write the files, and return the text to print."""
        results, store = Path(self.results), Path(self.store)
        if self.current:
            current.show(results / "current", current.index_of(self.current, store), store)
        for name, path in self.copies.items():
            with replacing(results / name) as temporary:
                shutil.copyfile(store / path, temporary)
                expected = read_checksums((store / path).parent).get(Path(path).name, "")
                require(has_checksum(temporary, expected), f"{store / path}: damaged; run again")
        for name, text in self.texts.items():
            write_text(results / name, text)
        if self.tagged is not None:
            self._keep_tagged(results, store, self.tagged)
        return "".join((store / path).read_text("utf-8") for path in self.shown) + self.closing

    @staticmethod
    def _keep_tagged(results: Path, store: Path, jobs: dict[str, list[str]]) -> None:
        """Remove the tagged files that no job makes any more.

        The jobs' own files are also linked into `results/current`, so that a clone that pulls them
        need not tag again.
        """
        files = {path.partition("/")[2]: path for paths in jobs.values() for path in paths}
        current.show(results / "current" / current.TAGGED, current.index_of(files, store), store)
        folder = results / "tagged"
        for file in folder.rglob("*"):
            if file.is_file() and file.relative_to(folder).as_posix() not in jobs:
                file.unlink()
        if not jobs:
            write_text(folder / ".none", "")  # DVC expects the folder, and warns if it is empty


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_bytes() == text.encode()


def _main(spec: str) -> None:
    publication = Publication(**read_spec(spec))
    lock_results(Path(publication.results))
    sys.stdout.write(publication.publish())


if __name__ == "__main__":
    run_process(_main)
