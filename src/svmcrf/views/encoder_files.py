"""Finding and identifying an encoder's files. Only `EncoderFiles.obtain` may download them."""

import hashlib
import os
import shlex
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from svmcrf.errors import InputError, require
from svmcrf.storage.schema import stored

FOLDER_VARIABLE = "SVMCRF_ENCODER"
_WANTED = ["*.json", "*.txt", "*.model", "*.codes", "model*.safetensors"]
_INSTALL = (
    "pip install '.[encoder]' in svmcrf's folder. On Linux, first install PyTorch's CPU build as "
    "pytorch.org describes, since the default one takes several GB"
)


@stored("encoder-files")
@dataclass(frozen=True)
class EncoderFiles:
    """What a model stores to find its encoder again, and to check that it is the same one."""

    name: str  # the model's name on the hub, or a folder as the user gave it
    revision: str | None  # the commit, for a model on the hub
    folder: str | None  # the absolute path, for a folder
    files: tuple[str, ...]
    sha256: str  # of the weights

    @classmethod
    def obtain(cls, name: str, revision: str | None) -> tuple["EncoderFiles", Path]:
        """Describe the encoder `name`, and return its folder too.

        `name` is a folder, or else a model on the hub, which is downloaded unless it is cached.
        """
        require_extra()
        if is_folder := Path(name).is_dir():
            require(not revision, f"encoder.revision: {name} is a folder; leave the revision out")
            folder = Path(name).resolve()
        else:
            folder = _cached(name, revision) or _downloaded(name, revision)
        require(
            weight_files(folder) and (folder / "config.json").is_file(),
            f"encoder {name}: lacks config.json or model.safetensors, and weights in other forms "
            "can run code; use a model that has both, or save it again with save_pretrained",
        )
        commit, whole = (None, str(folder)) if is_folder else (folder.name, None)
        return cls(name, commit, whole, file_names(folder), weights_hash(folder)), folder

    def locate(self) -> Path:
        """Return the local folder that holds exactly the weights that the model was trained on."""
        require_extra()
        if named := os.environ.get(FOLDER_VARIABLE):
            places = [Path(named)]
        elif self.folder:
            places = [Path(self.folder), Path(self.name)]
        else:
            places = list(filter(None, [_cached(self.name, self.revision)]))
        present = [place for place in places if weight_files(place)]
        require(present, f"the model needs the encoder {self.name}, {self._remedy(named)}")
        for place in present:
            if weights_hash(place) == self.sha256:
                return place
        raise InputError(
            f"{present[0]}: holds different weights from the encoder {self.name} that the model "
            f"was trained with (SHA-256 {self.sha256}); restore those, or train again"
        )

    def _remedy(self, named: str | None) -> str:
        if named or self.folder:
            return f"which is not in {named or self.folder}; set {FOLDER_VARIABLE} to its folder"
        command = ["hf", "download", self.name, *self.files, "--revision", str(self.revision)]
        return f"which is not on this machine; run: {shlex.join(command)}"


def require_extra() -> None:
    installed = all(map(find_spec, ("torch", "transformers")))
    require(installed, f"an encoder needs PyTorch and transformers; run: {_INSTALL}")


def file_names(folder: Path) -> tuple[str, ...]:
    """Return the names of the files in `folder` that make up an encoder."""
    return tuple(sorted(path.name for pattern in _WANTED for path in folder.glob(pattern)))


def weight_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("model*.safetensors") if path.is_file())


def weights_hash(folder: Path) -> str:
    """Return the SHA-256 of the weights' file, or of its shards concatenated."""
    files = weight_files(folder)
    return _hash(tuple((path, path.stat().st_size, path.stat().st_ctime_ns) for path in files))


@lru_cache(8)
def _hash(files: tuple[tuple[Path, int, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, *_ in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _cached(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError:  # the name is not valid on the hub
        return None
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and weight_files(folder) else None


def _downloaded(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=_WANTED, ignore_patterns=["*/*"]
            )
        )
    except Exception as error:  # the hub's client and its HTTP library share no base class
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"encoder {name}: is not a folder, and cannot be downloaded from Hugging Face "
            f"({reason}); check the name and the network"
        ) from error
