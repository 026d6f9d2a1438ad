"""Creates a pipeline project, which runs the workflow of the installed package."""

import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution, requires, version
from pathlib import Path

from svmcrf.config.params_file import full_params
from svmcrf.errors import require
from svmcrf.io.inputs import file_patterns
from svmcrf.pipeline.location import shipped_files
from svmcrf.pipeline.parameters import dotted, read_yaml
from svmcrf.storage.atomic import write_text

# A wheel carries the repository's own copies of these; `pyproject.toml` lists them too.
PROJECT_FILES = (
    "Snakefile",
    "dvc.yaml",
    "environment.yml",
    "data/README.md",
    "profiles",
    "workflow/plots",
    "workflow/studies/README.md",
    "workflow/templates",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
    ".github/workflows/pipeline.yml",
)
# Lines that name the package's source, which a project does not have.
_SOURCE_LINES = re.compile(r"^ *- (src/|pyproject\.toml).*\n", re.MULTILINE)
_INSTALLS_SOURCE = "-e ."
_UNKNOWN = "./put-the-path-or-address-of-svmcrf-here"


def create_project(folder: str | Path, params: str | None = None) -> None:
    """Write a project into `folder`, which may hold other files. No file is replaced.

    `params` is the text of its `params.yaml`. By default that lists every key at `auto`.
    """
    folder, texts = Path(folder), _project_texts() | {"params.yaml": params or full_params()}
    taken = [name for name in texts if (folder / name).exists()]
    require(not taken, f"{folder}: already holds {', '.join(taken[:3])}; name a new folder")
    for name, text in texts.items():
        write_text(folder / name, text)
    write_text(folder / ".gitignore", _ignored_data(folder) + texts[".gitignore"])
    if not _put_under_git(folder):
        write_text(folder / ".dvc/config.local", "[core]\n    no_scm = true\n")


def installed_from() -> str:
    """Return the address or path that svmcrf was installed from, in a form that pip takes.

    A project must not install it by name, as a package index may give that name to other code.
    """
    record = json.loads(distribution("svmcrf").read_text("direct_url.json") or "{}")
    if (shipped_files() / "pyproject.toml").is_file():  # it runs from a checkout
        return shipped_files().as_uri()
    if "url" not in record:
        return _UNKNOWN
    address = record["url"]
    if control := record.get("vcs_info"):
        address = f"{control['vcs']}+{address}@{control['commit_id']}"
    return address + (f"#subdirectory={record['subdirectory']}" if "subdirectory" in record else "")


def _project_texts() -> dict[str, str]:
    """Return a new project's files by path, all but `params.yaml`."""
    root = shipped_files()
    paths = [path for name in PROJECT_FILES for path in (root / name, *(root / name).rglob("*"))]
    texts = {
        path.relative_to(root).as_posix(): path.read_text(encoding="utf-8")
        for path in paths
        if path.is_file()
    }
    for name in ("dvc.yaml", "environment.yml", ".github/workflows/pipeline.yml"):
        texts[name] = _SOURCE_LINES.sub("", texts[name]).replace(
            _INSTALLS_SOURCE, json.dumps(installed_from())
        )
    return texts | {"requirements.txt": _pins()}


def _ignored_data(folder: Path) -> str:
    """Return lines of `.gitignore` for the data that lies in the project but outside `data/`."""
    lines = []
    for pattern in file_patterns(dotted({"data": read_yaml(folder / "params.yaml").get("data")})):
        path = Path(os.path.relpath(folder / pattern, folder))
        if path.parts[0] not in ("..", "data"):
            is_glob = not (folder / path).is_file()
            literal = re.sub(r"([\\*?\[])", r"\\\1", path.as_posix())
            lines.append(f"/{path.as_posix() if is_glob else literal}\n")
    return "".join(lines)


def _pins() -> str:
    """Return a `requirements.txt` with the installed version of each dependency."""
    lines = [
        f"# What was installed beside svmcrf {version('svmcrf')}, from {installed_from()}",
        "# DVC cannot see installed versions, and watches this file: update it after an upgrade.",
    ]
    for line in requires("svmcrf") or []:
        requirement, _, marker = line.partition(";")
        name = re.split(r"[^\w.-]", requirement)[0]
        with suppress(PackageNotFoundError):  # it is for another system
            if "extra ==" not in marker:
                lines.append(f"{name}=={version(name)}{marker and ';'}{marker}")
    return "\n".join(lines) + "\n"


def _put_under_git(folder: Path) -> bool:
    """Make a git repository unless the folder is in one, and return whether it now is.

    DVC's experiments and diffs need git. Its other commands work without it.
    """

    def git(*arguments: str) -> bool:
        return not subprocess.run(["git", *arguments], cwd=folder, capture_output=True).returncode

    return bool(shutil.which("git")) and (git("rev-parse", "--git-dir") or git("init"))
