"""Where the installed workflow is, and where a project keeps its files."""

import os
from dataclasses import dataclass, field
from pathlib import Path


def workflow_path() -> str:
    """Return the path of the installed Snakefile, for Snakemake's `module` and `include`."""
    return str(shipped_files() / "workflow/Snakefile")


def shipped_files() -> Path:
    """Return the folder with the workflow and a new project's files: a wheel's, or the checkout."""
    here = Path(__file__).parent
    return here / "project_files" if (here / "project_files").is_dir() else here.parents[2]


def project_root() -> Path:
    """Return the project's folder, relative to the working directory.

    That is the working directory itself, unless `dvc exp run --temp` runs in a temporary copy of
    the project. `DVC_ROOT` alone cannot tell, as DVC also sets it when a stage of some other
    project calls this one.
    """
    root, here = Path(os.environ.get("DVC_ROOT", ".")).resolve(), Path.cwd()
    if not here.is_relative_to(root / ".dvc/tmp"):
        return Path()
    copy = next(folder for folder in (here, *here.parents) if (folder / ".dvc").is_dir())
    return Path(os.path.relpath(root / here.relative_to(copy)))


@dataclass(frozen=True)
class Folders:
    """The folders that a run writes to.

    A temporary copy of a project has its own results, and shares the project's store and
    downloads. `downloads` is None where nothing may be downloaded.
    """

    results: Path = Path("results")
    store: Path = field(default_factory=lambda: project_root() / "results/store")
    downloads: Path | None = field(default_factory=lambda: project_root() / "data/downloads")

    @classmethod
    def of(cls, paths: dict[str, str]) -> "Folders":
        """Rebuild the folders from their JSON form in a spec."""
        return cls(**{name: Path(path) for name, path in paths.items()})
