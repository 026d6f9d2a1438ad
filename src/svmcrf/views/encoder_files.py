"""Finding and identifying an encoder's files. Only `EncoderFiles.obtain` may download them."""

import hashlib
import os
import shlex
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from svmcrf.errors import InputError, require
from svmcrf.storage.schema import stored

FOLDER_VARIABLE = "SVMCRF_ENCODER"
_WANTED = ["*.json", "*.txt", "*.model", "*.codes", "model*.safetensors"]
# Of those files, the ones that hold a tokeniser's pieces, and the others that change the vectors.
_VOCABULARY = ["tokenizer.*", "*vocab*", "merges.txt", "dict.txt", "*piece*", "spm*", "*.codes"]
_CONFIGURATION = ["config.json", "*token*.json"]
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
    # The name and SHA-256 of each file of the tokeniser and configuration; none in release 0.2.
    checksums: tuple[tuple[str, str], ...] = ()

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
            folder = _fetched(name, revision)
        require(
            weight_files(folder) and (folder / "config.json").is_file(),
            f"encoder {name}: lacks config.json or model.safetensors, and weights in other forms "
            "can run code; use a model that has both, or save it again with save_pretrained",
        )
        commit, whole = (None, str(folder)) if is_folder else (folder.name, None)
        checksums = tuple(_checksums(folder).items())
        return cls(name, commit, whole, file_names(folder), weights_hash(folder), checksums), folder

    def locate(self) -> Path:
        """Return the local folder that holds exactly the encoder that the model was trained on."""
        require_extra()
        if named := os.environ.get(FOLDER_VARIABLE):
            places = [Path(named)]
        elif self.folder:
            places = [Path(self.folder), Path(self.name)]
        else:
            places = list(filter(None, [_cached(self.name, self.revision)]))
        present = list(filter(_has_weights_and_vocabulary, places))
        require(present, f"the model needs the encoder {self.name}, {self._remedy(named)}")
        for place in present:
            if weights_hash(place) == self.sha256 and not self._changed_files(place):
                return place
        if changed := self._changed_files(present[0]):
            remedy = "restore them" if named or self.folder else f"run: {self._download_command}"
            raise InputError(
                f"{present[0]}: its tokeniser or configuration ({', '.join(changed)}) differs from "
                f"that of the encoder {self.name} that the model was trained with; train again, "
                f"or {remedy}"
            )
        raise InputError(
            f"{present[0]}: holds different weights from the encoder {self.name} that the model "
            f"was trained with (SHA-256 {self.sha256}); restore those, or train again"
        )

    def _changed_files(self, place: Path) -> list[str]:
        """Return the files of the tokeniser and the configuration that are not as in training."""
        if not self.checksums:
            return []
        then, now = dict(self.checksums), _checksums(place)
        # A new file in a folder can change the tokeniser. The hub's cache only gains its commit's.
        names = then | now if self.folder else then
        return [name for name in names if then.get(name) != now.get(name)]

    def _remedy(self, named: str | None) -> str:
        if named or self.folder:
            return f"which is not in {named or self.folder}; set {FOLDER_VARIABLE} to its folder"
        return f"which is not on this machine, or not all of it; run: {self._download_command}"

    @property
    def _download_command(self) -> str:
        revision = ["--revision", str(self.revision)]
        return shlex.join(["hf", "download", self.name, *self.files, *revision])


def require_extra() -> None:
    installed = all(map(find_spec, ("torch", "transformers")))
    require(installed, f"an encoder needs PyTorch and transformers; run: {_INSTALL}")


def file_names(folder: Path) -> tuple[str, ...]:
    """Return the names of the files in `folder` that make up an encoder."""
    paths = (path for pattern in _WANTED for path in folder.glob(pattern))
    return tuple(sorted(path.name for path in paths if path.is_file()))


def own_files(folder: Path) -> list[Path]:
    """Return the files in `folder` on which the vectors depend, and by which a model knows it."""
    names = _matching(folder, _VOCABULARY + _CONFIGURATION)
    return weight_files(folder) + [folder / name for name in names]


def weight_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("model*.safetensors") if path.is_file())


def weights_hash(folder: Path) -> str:
    """Return the SHA-256 of the weights' file, or of its shards concatenated."""
    return _sha256(weight_files(folder))


def _checksums(folder: Path) -> dict[str, str]:
    """Return the SHA-256 of each file of the tokeniser and the configuration, by its name."""
    names = _matching(folder, _VOCABULARY + _CONFIGURATION)
    return {name: _sha256([folder / name]) for name in names}


def _matching(folder: Path, patterns: list[str]) -> list[str]:
    return [name for name in file_names(folder) if any(fnmatch(name, p) for p in patterns)]


def _has_weights_and_vocabulary(folder: Path) -> bool:
    return bool(weight_files(folder) and _matching(folder, _VOCABULARY))


def _sha256(files: list[Path]) -> str:
    return _hash(tuple((path, path.stat().st_size, path.stat().st_ctime_ns) for path in files))


@lru_cache(64)
def _hash(files: tuple[tuple[Path, int, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, *_ in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _fetched(name: str, revision: str | None) -> Path:
    """Return the hub model's folder in Hugging Face's cache, and download what that lacks.

    Another program may have cached a part of the model, such as its weights without its tokeniser.
    """
    folder = _cached(name, revision)
    if folder is None:
        return _downloaded(name, revision)
    if _has_weights_and_vocabulary(folder) and (folder / "tokenizer_config.json").is_file():
        return folder
    return _downloaded(name, revision=folder.name)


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
