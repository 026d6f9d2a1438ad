"""The build hook that compiles the kernels with CMake, for a wheel or an editable install."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nanobind
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        source = Path(self.root, "src/svmcrf/kernels")
        self._folder = tempfile.TemporaryDirectory()
        extension = build(source, Path(self._folder.name))
        if version == "editable":
            # Overwriting the old file would crash any running process that has it mapped.
            (source / extension.name).unlink(missing_ok=True)
            shutil.copy(extension, source)
        else:
            build_data["force_include"][str(extension)] = f"svmcrf/kernels/{extension.name}"
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()


def build(source: Path, folder: Path) -> Path:
    """Compile the extension in `folder`, and return its path. CMake reads CXX and CXXFLAGS."""
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "Python_EXECUTABLE": sys.executable,
        "nanobind_DIR": nanobind.cmake_dir(),
    }
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["cmake", "-G", "Ninja", "-S", source, "-B", folder, *definitions], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)
    return next(folder.glob("_compiled.*"))
