"""Prepares a project for DVC in the two ways that `dvc.yaml` cannot express."""

import os
from collections.abc import Iterable
from pathlib import Path

from svmcrf.config.params_file import full_params
from svmcrf.config.schema import KEYS
from svmcrf.errors import require
from svmcrf.pipeline.checksums import digest
from svmcrf.pipeline.location import project_root
from svmcrf.pipeline.parameters import PARAMETERS, read_yaml
from svmcrf.pipeline.process import tell
from svmcrf.settings.sections import section_of
from svmcrf.storage.atomic import replacing

_STAGES, _LINKS = Path("dvc.yaml"), Path("data/linked")


def add_sections() -> None:
    """Under DVC, append to `params.yaml` the sections that it lacks, with every key at `auto`.

    DVC fails a stage if a section that the stage lists is absent.
    """
    if "DVC_ROOT" not in os.environ or not (stages := _stages()) or not PARAMETERS.is_file():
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
    """Link the user's files that lie outside `data/` into it, so that DVC sees them change."""

    def is_watched(path: str) -> bool:
        relative = Path(os.path.relpath(path))
        return relative.is_relative_to("data") and not relative.is_relative_to("data/downloads")

    if not _stages():
        return
    wanted = {
        _LINKS / digest(path): Path("../..")
        / (path if Path(path).exists() else project_root() / path)
        for path in paths
        if not is_watched(path)
    }
    for link in set(_LINKS.glob("*")) - wanted.keys():
        link.unlink()
    for link, target in wanted.items():
        if not link.is_symlink() or link.readlink() != target:
            with replacing(link) as temporary:
                temporary.symlink_to(target)


def _stages() -> dict[str, dict]:
    """Return the stages of `dvc.yaml`, or none if that file describes some other pipeline."""
    stages = read_yaml(_STAGES).get("stages", {}) if _STAGES.is_file() else {}
    return stages if "results/manifests/download.json" in str(stages) else {}
