"""`results/current`: the current configuration's files under plain names, which DVC caches."""

import json
import os
import re
import shutil
import time
from collections import defaultdict
from pathlib import Path, PurePosixPath

from svmcrf.pipeline.store import STAGES, Job, is_whole, seal
from svmcrf.storage.atomic import replacing, write_text

CURRENT = Path("results/current")
_INDEX = CURRENT / "index.json"  # for each file: its place in the store, and its size
_STORED = re.compile(rf"({'|'.join(STAGES)})/[0-9a-f]+/\w+\.\w+")


def shown_folder(job: Job) -> str:
    part = f"/{job.values['part']}" if "part" in job.values else ""
    return f"{job.stage}{part}"


def publish(files: dict[str, str], store: Path) -> None:
    """Show exactly these files of the store, by their new names."""
    index = {name: [path, (store / path).stat().st_size] for name, path in files.items()}
    before = _read_index()
    kept = {name for name in index if index[name] == before.get(name) and _is_sound(name, before)}
    # With no index while files change, an interruption cannot leave one under a wrong key.
    _INDEX.unlink(missing_ok=True)
    for path in sorted(CURRENT.rglob("*"), reverse=True):
        if not path.is_dir():
            if path.relative_to(CURRENT).as_posix() not in kept:
                path.unlink()
        elif not any(path.iterdir()):
            path.rmdir()
    for name in files.keys() - kept:
        _link(store / files[name], CURRENT / name)
    write_text(_INDEX, json.dumps(index, indent=1, sort_keys=True) + "\n")


def adopt(store: Path) -> None:
    """Take into the store what `dvc pull` or `dvc checkout` brought, and it lacks."""
    index, now = _read_index(), time.time()
    folders = defaultdict(list)
    for name, (path, _) in index.items():
        if _STORED.fullmatch(path):
            folders[store / PurePosixPath(path).parent].append(name)
    for folder, names in folders.items():
        if not is_whole(folder) and all(_is_sound(name, index) for name in names):
            targets = [store / index[name][0] for name in names]
            for name, target in zip(names, targets, strict=True):
                _link(CURRENT / name, target)
                os.utime(target, (now, now))  # so that no file is newer than those made from it
            seal(folder, [target.name for target in targets])


def _read_index() -> dict[str, list]:
    try:
        return json.loads(_INDEX.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _is_sound(name: str, index: dict[str, list]) -> bool:
    path = CURRENT / name
    return path.is_file() and path.stat().st_size == index[name][1]


def _link(source: Path, target: Path) -> None:
    """A second name for the same bytes, or a copy where the file system has no hard links."""
    with replacing(target) as temporary:
        try:
            temporary.hardlink_to(source.resolve())
        except OSError:
            shutil.copyfile(source, temporary)
