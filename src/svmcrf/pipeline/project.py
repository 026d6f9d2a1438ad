"""A new pipeline project, made from the installed package."""

import re
import shutil
import subprocess
from importlib.metadata import requires, version
from pathlib import Path

from svmcrf.errors import require
from svmcrf.storage.atomic import write_text

# A wheel carries the repository's own copies of these; `pyproject.toml` lists them too.
PROJECT_FILES = (
    "Snakefile",
    "dvc.yaml",
    "params.yaml",
    "environment.yml",
    "data/README.md",
    "profiles",
    "workflow",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
)
# Lines that name the package's source, which a project does not have.
_SOURCE_LINES = re.compile(r"^ *- (src/|-e \.).*\n", re.MULTILINE)


def create_project(folder: str | Path) -> None:
    """Fill `folder`, which may hold other files, such as the user's data. Nothing is replaced."""
    folder, texts = Path(folder), _project_texts()
    taken = [name for name in texts if (folder / name).exists()]
    require(not taken, f"{folder}: already holds {', '.join(taken[:3])}; name a new folder")
    for name, text in texts.items():
        write_text(folder / name, text)
    if not _put_under_git(folder):
        write_text(folder / ".dvc/config.local", "[core]\n    no_scm = true\n")


def _project_texts() -> dict[str, str]:
    here = Path(__file__).parent
    root = here / "project_files" if (here / "project_files").is_dir() else here.parents[2]
    paths = [path for name in PROJECT_FILES for path in (root / name, *(root / name).rglob("*"))]
    texts = {
        path.relative_to(root).as_posix(): path.read_text(encoding="utf-8")
        for path in paths
        if path.is_file()
    }
    for name in ("dvc.yaml", "environment.yml"):
        texts[name] = _SOURCE_LINES.sub("", texts[name])
    return texts | {"requirements.txt": _pins()}


def _pins() -> str:
    needed = [line for line in requires("svmcrf") or [] if "extra ==" not in line]
    names = [re.split(r"[^\w.-]", line)[0] for line in needed]
    heading = (
        f"# What was installed beside svmcrf {version('svmcrf')}.\n"
        "# DVC cannot see installed versions, and watches this file: update it after an upgrade.\n"
    )
    return heading + "".join(f"{name}=={version(name)}\n" for name in names)


def _put_under_git(folder: Path) -> bool:
    """DVC's experiments and diffs need a git repository. Its other commands do without."""

    def git(*arguments: str) -> bool:
        return not subprocess.run(["git", *arguments], cwd=folder, capture_output=True).returncode

    return bool(shutil.which("git")) and (git("rev-parse", "--git-dir") or git("init"))
