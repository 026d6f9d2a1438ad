"""Prepares a project for DVC in the ways that `dvc.yaml` cannot express."""

import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

from svmcrf.config.params_file import full_params
from svmcrf.config.schema import KEYS
from svmcrf.errors import require
from svmcrf.io.paths import DVC_LINKS, is_dvc_link, matching_files
from svmcrf.pipeline.checksums import digest
from svmcrf.pipeline.location import project_root
from svmcrf.pipeline.parameters import PARAMETERS, read_yaml
from svmcrf.pipeline.process import tell
from svmcrf.settings.sections import section_of
from svmcrf.storage.atomic import replacing

_STAGES = Path("dvc.yaml")


def is_run_by_dvc() -> bool:
    return "DVC_ROOT" in os.environ


def add_sections() -> None:
    """Under DVC, append to `params.yaml` the sections that it lacks, with every key at `auto`.

    DVC fails a stage if a section that the stage lists is absent.
    """
    if not is_run_by_dvc() or not (stages := _stages()) or not PARAMETERS.is_file():
        return
    listed = [name for stage in stages.values() for name in stage.get("params", [])]
    file = read_yaml(PARAMETERS)
    absent = [n for n in dict.fromkeys(map(section_of, KEYS)) if n in listed and n not in file]
    if absent:
        blocks = [each for each in full_params().split("\n\n") if each.partition(":")[0] in absent]
        text = "".join(f"\n{block.rstrip()}\n" for block in blocks)
        with replacing(PARAMETERS.resolve()) as temporary:
            temporary.write_bytes(PARAMETERS.read_bytes() + text.encode())
            try:
                appended = read_yaml(temporary).items() >= file.items()
            except ValueError:
                appended = False
            require(appended, f"{PARAMETERS}: DVC needs the sections {', '.join(absent)}; add them")
        tell(f"DVC needs every section, so {PARAMETERS} now has {', '.join(absent)}, all at auto.")


def link_outside_files(paths: Iterable[str]) -> None:
    """Link the user's files that DVC does not watch into `data/`, so that it sees them change."""
    if not _stages():
        return
    # The way back to the project is not `../..` if `data` is itself a link.
    here, root = Path(os.path.relpath(".", DVC_LINKS.resolve())), project_root()
    wanted = {
        DVC_LINKS / digest(path): here / (root / path if (root / path).exists() else path)
        for path in paths
        if not _is_watched(path)
    }
    for link in set(filter(is_dvc_link, DVC_LINKS.glob("*"))) - wanted.keys():
        link.unlink()
    for link, target in wanted.items():
        if not link.is_symlink() or link.readlink() != target:
            with replacing(link) as temporary:
                temporary.symlink_to(target)


def warn_of_unwatched_globs(patterns: Iterable[str]) -> None:
    """Under DVC, warn of each glob for which a new file would not make `dvc repro` run."""
    if not is_run_by_dvc() or not _stages():
        return
    for pattern in patterns:
        files = matching_files(pattern)
        if files != [pattern] and not all(map(_is_watched, files)):
            tell(
                f"warning: DVC sees the files of {pattern} change, but not a new one, as they lie "
                "outside data/ or in a linked folder; after adding one, run dvc repro --force"
            )


def unprotect(paths: Iterable[Path]) -> None:
    """Replace each read-only file by a writable copy with the same time, as `dvc unprotect` does.

    With `cache.type hardlink`, DVC makes its outputs read-only links into its cache, and Snakemake
    refuses to run a rule that has such an output.
    """
    for path in paths:
        if path.is_file() and not path.is_symlink() and not path.stat().st_mode & stat.S_IWUSR:
            status = path.stat()
            with replacing(path) as temporary:
                shutil.copyfile(path, temporary)
                os.utime(temporary, ns=(status.st_atime_ns, status.st_mtime_ns))


def _is_watched(path: str) -> bool:
    """Whether DVC hashes this file as part of `data/`, in which it enters no linked folder."""
    folder, data = Path(path).parent, Path("data").resolve()
    written = Path(os.path.relpath(folder, "data"))
    is_inside = written.parts[:1] not in (("..",), ("downloads",))
    return is_inside and folder.resolve() == data / written


def _stages() -> dict[str, dict]:
    """Return the stages of `dvc.yaml`, or none if that file describes some other pipeline."""
    stages = read_yaml(_STAGES).get("stages", {}) if _STAGES.is_file() else {}
    return stages if "results/manifests/download.json" in str(stages) else {}
