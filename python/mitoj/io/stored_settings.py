"""settings.json: the options of a run, with the versions and models that it used."""

import json
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from mitoj import __version__, models
from mitoj.errors import MitoJError
from mitoj.settings import Settings

FORMAT = 1
FILE_NAME = "settings.json"
_LARGEST_FILE = 1 << 20
_LIBRARIES = ("numpy", "scipy", "scikit-image", "opencv-python-headless", "onnxruntime", "tifffile")


@dataclass(frozen=True)
class StoredRun:
    """What decides a run's numbers.

    Attributes
    ----------
    mitoj
        MitoJ's version.
    models
        The checksum of each model part that was used.
    """

    settings: Settings
    mitoj: str
    models: dict[str, str]

    @classmethod
    def of(cls, settings: Settings) -> "StoredRun":
        """The run that these settings make now. Its paths are absolute."""
        paths: dict[str, Any] = {"settings": None}
        used: list[models.PartName] = ["subtypes"]
        if settings.method == "gaunet":
            used.append("network")
        try:
            for name in ("cells", "nuclei", "model"):
                value = getattr(settings, name)
                if isinstance(value, str | Path) and Path(value).exists():
                    paths[name] = type(value)(Path(value).resolve())
            checksums: dict[str, str] = {n: models.load(n, settings.model).checksum for n in used}
        except OSError as error:
            raise MitoJError(
                f"The path of cells, nuclei or model cannot be used ({error.strerror}); correct it."
            ) from None
        return cls(settings.model_copy(update=paths), __version__, checksums)

    def to_json(self) -> bytes:
        stored = {
            "format": FORMAT,
            "mitoj": self.mitoj,
            "options": self.settings.model_dump(mode="json", exclude={"settings"}),
            "models": self.models,
            "libraries": {name: metadata.version(name) for name in _LIBRARIES},
        }
        return json.dumps(stored, indent=2).encode() + b"\n"

    def differences(self, other: "StoredRun") -> list[str]:
        """How this run differs from another, in words such as `channel=2`."""
        ours, theirs = (run._deciding() for run in (self, other))
        found = [f"{name}={value}" for name, value in ours.items() if value != theirs[name]]
        if self.mitoj != other.mitoj:
            found.append(f"MitoJ {self.mitoj}")
        return found + [f"another {part} model" for part in self.other_models(other)]

    def other_models(self, other: "StoredRun") -> list[str]:
        """The model parts that both runs use, but not in the same version."""
        return [part for part, own in self.models.items() if other.models.get(part, own) != own]

    def _deciding(self) -> dict[str, Any]:
        # A model is known by its checksum, wherever its folder lies.
        return self.settings.model_dump(exclude={"settings", "model"})


def read_run(path: Path) -> StoredRun:
    """The run stored in a settings file, or in a results folder's."""
    file = path / FILE_NAME if path.is_dir() else path
    if not file.is_file():
        raise MitoJError(
            f"There are no stored settings at '{path}'; give a results folder or its {FILE_NAME}."
        )
    try:
        with file.open("rb") as stream:
            stored = json.loads(stream.read(_LARGEST_FILE))
        if stored["format"] > FORMAT:
            raise MitoJError(f"'{file}' was written by a newer MitoJ; update MitoJ.")
        settings = Settings.parse(**{**stored["options"], "settings": None})
        return StoredRun(settings, str(stored["mitoj"]), {**stored["models"]})
    except (ValueError, KeyError, TypeError, RecursionError):
        raise MitoJError(
            f"'{file}' is damaged or is not MitoJ's; give the {FILE_NAME} of a results folder."
        ) from None


def resolve_settings(**options: Any) -> Settings:
    """Settings from options as users give them, over a stored run's and under a preset's rules."""
    given = Settings.parse(**options).with_preset()
    if given.settings is None:
        return given
    stored = read_run(given.settings)
    overrides = given.model_dump(include=given.model_fields_set)
    settings = Settings.parse(**stored.settings.model_dump() | overrides)
    if "model" not in overrides and settings.model is not None:
        changed = stored.other_models(StoredRun.of(settings))
        for part in models.parts(settings.model).keys() & changed:
            raise MitoJError(
                f"The {part} model in '{settings.model}' is not the one that the stored run "
                "used; give model to say which to use."
            )
    return settings


def unlike_stored_run(settings: Settings) -> list[str]:
    """A note, if these settings repeat a run that had another MitoJ or other models."""
    if settings.settings is None:
        return []
    stored, run = read_run(settings.settings), StoredRun.of(settings.with_preset())
    if stored.mitoj == run.mitoj and not stored.other_models(run):
        return []
    return [f"The stored run had MitoJ {stored.mitoj} and its own models, so numbers may differ."]
