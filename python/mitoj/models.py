"""Model folders: plain files, with a format version and their checksums in model.json.

A folder holds a `network` part, a `subtypes` part or both. The shipped model stands in for a part
that a user's folder lacks.
"""

import hashlib
import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from mitoj import __version__
from mitoj.errors import MitoJError

FORMAT = 1
MANIFEST = "model.json"
SHIPPED = Path(__file__).parent / "data"
PartName = Literal["network", "subtypes"]


@dataclass(frozen=True, eq=False)
class Part:
    """One part of a model: its verified files by name, and its settings.

    The same object comes back while the folder is unchanged, so it can key a cache.
    """

    files: Mapping[str, bytes]
    settings: Mapping[str, Any]

    @cached_property
    def checksum(self) -> str:
        digests = {name: _digest(content) for name, content in self.files.items()}
        return _digest(json.dumps([digests, self.settings], sort_keys=True).encode())


def load(name: PartName, folder: Path | None = None) -> Part:
    """A part of the model in `folder`, or of the shipped one."""
    own = parts(folder) if folder else {}
    return own[name] if name in own else parts(SHIPPED / name)[name]


def is_missing(folder: Path | None) -> bool:
    """Whether a folder holds no model. None stands for the shipped one, which is always there."""
    return folder is not None and not (folder / MANIFEST).is_file()


def parts(folder: Path) -> Mapping[str, Part]:
    """The parts that a folder itself holds."""
    if is_missing(folder):
        raise MitoJError(
            f"'{folder}' is not a model folder, as it has no {MANIFEST}; "
            "give the folder that training wrote."
        )
    return _read(folder.resolve(), (folder / MANIFEST).read_bytes())


@lru_cache(maxsize=6)
def _read(folder: Path, manifest: bytes) -> Mapping[str, Part]:
    try:
        stored = json.loads(manifest)
        if stored["format"] > FORMAT:
            raise MitoJError(f"The model '{folder}' was made by a newer MitoJ; update MitoJ.")
        found = {}
        for name, part in stored["parts"].items():
            files = {file: (folder / Path(file).name).read_bytes() for file in part["sha256"]}
            if any(_digest(files[file]) != digest for file, digest in part["sha256"].items()):
                raise ValueError("a file does not match its checksum")
            found[name] = Part(files, part["settings"])
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise MitoJError(
            f"The model '{folder}' is damaged ({error}); copy it again or train it again."
        ) from None
    return found


def require_unused(folder: Path) -> None:
    """Refuse a place for a new model that holds anything. Call it before the work of training."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise MitoJError(f"'{folder}' already exists and is never overwritten; choose a new name.")


def save(folder: Path, model: Mapping[str, Part]) -> None:
    """Write a new model folder, whole or not at all."""
    require_unused(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    listed = {
        name: {
            "sha256": {file: _digest(content) for file, content in part.files.items()},
            "settings": part.settings,
        }
        for name, part in model.items()
    }
    manifest = {"format": FORMAT, "mitoj": __version__, "parts": listed}
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        (draft := Path(scratch, "model")).mkdir()
        for part in model.values():
            for file, content in part.files.items():
                (draft / file).write_bytes(content)
        (draft / MANIFEST).write_bytes(json.dumps(manifest, indent=2).encode() + b"\n")
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
