"""The results folder while a batch writes it. Every step is a rename, so a kill loses nothing.

MitoJ replaces only files that are still as it wrote them. Any other that stands in its way is
kept under a new name, and files that do not stand in its way are never touched.
"""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from mitoj.batch.records import FILES, Record, checksum
from mitoj.errors import MitoJError
from mitoj.io import results, stored_settings
from mitoj.io.atomic import replacing
from mitoj.io.stored_settings import StoredRun

FORMAT = 1
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", results.STATE)


@contextmanager
def claim(path: Path, run: StoredRun, overwrite: bool) -> Iterator["Folder"]:
    """A folder for one run alone to write into. The system frees the lock if the run is killed."""
    _holds_this_run(path, run, overwrite)  # before anything is put into another's folder
    state = path / results.STATE
    state.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise MitoJError(
            f"Another run is writing into '{path}'; wait for it to end, or choose another folder."
        ) from None
    drafts = state / "drafts"
    try:
        shutil.rmtree(drafts, ignore_errors=True)
        drafts.mkdir(exist_ok=True)
        yield Folder(path, drafts, run, _holds_this_run(path, run, overwrite))
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        lock.release()


def _holds_this_run(path: Path, run: StoredRun, overwrite: bool) -> bool:
    """Whether a folder has results of the same settings. One that has anything else is refused."""
    if path.is_file():
        raise MitoJError(f"'{path}' is a file; give a folder for the results.")
    if not path.exists() or all(entry.name in _LITTER for entry in path.iterdir()):
        return False
    try:
        differences = stored_settings.read_run(path).differences(run)
        if not differences:
            return True
        fault = f"was made with other settings ({', '.join(differences)})"
    except MitoJError:
        fault = "holds files that are not this MitoJ's results"
    if overwrite:
        return False
    raise MitoJError(f"'{path}' {fault}; choose a new folder, or add --overwrite.")


class Folder:
    """A claimed results folder.

    Attributes
    ----------
    ours
        Whether it holds this run. Until the first image succeeds, nothing in it is changed.
    kept
        The new names of what stood in the way.
    """

    def __init__(self, path: Path, drafts: Path, run: StoredRun, ours: bool) -> None:
        self.path, self.drafts, self.ours = path, drafts, ours
        self.kept: list[Path] = []
        self._run = run
        self._records = path / results.RECORDS
        self._ledger = path / results.STATE / "written.json"
        self._written: dict[str, list[str]] = {}
        self._made_from: dict[str, str] = {}
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            stored = json.loads(self._ledger.read_bytes())
            self._written, self._made_from = stored["checksums"], stored["made_from"]

    def record_folder(self, image: str) -> Path:
        return results.record_folder(self.path, image)

    def record(self, image: str) -> Record | None:
        """An image's finished analysis with these settings."""
        folder = self.record_folder(image)
        return Record.load(folder) if self.ours and not (folder / FILES).exists() else None

    def recorded_images(self) -> list[str]:
        found = map(Record.load, self._records.glob("*"))
        return [record.image for record in found if record]

    def has_files(self, record: Record) -> bool:
        folder = self.path / results.image_folder(record.image)
        return record.written is not None and all((folder / n).is_file() for n in record.written)

    def add(self, image: str, draft: Path) -> None:
        """Move a worker's draft into place. Its record counts once its files have left it."""
        if not self.ours:
            self._take_over()
        self.remove(image, Record.load(draft))
        self._records.mkdir(exist_ok=True)
        files = draft.rename(self.record_folder(image)) / FILES
        if files.exists():
            target = self.path / results.image_folder(image)
            target.parent.mkdir(parents=True, exist_ok=True)
            files.rename(target)

    def remove(self, image: str, successor: Record | None = None) -> None:
        """Take away an image's results. If the user changed any of its files, all are kept."""
        folder, files = self.record_folder(image), self.path / results.image_folder(image)
        if files.exists():
            # In a copy that lost its hidden folder, the new files are the only ones to go by.
            record = Record.load(folder) or successor
            written = (record.written if record else None) or {}
            untouched = files.is_dir() and all(
                written.get(file.relative_to(files).as_posix()) == checksum(file)
                for file in files.rglob("*")
                if file.is_file() and file.name not in _LITTER
            )
            (self._discard if untouched else self._keep)(files)
        if folder.exists():
            self._discard(folder)

    def is_current(self, name: str, made_from: str) -> bool:
        """Whether a file was published from this same input, and so need not be made again."""
        return self._made_from.get(name) == made_from and (self.path / name).exists()

    def publish(self, name: str, draft: Path, made_from: str = "") -> str:
        """Move a draft to the top of the folder, and give its checksum."""
        path, new = self.path / name, checksum(draft)
        old = checksum(path) if path.is_file() else None
        if old != new:
            if path.exists() and old not in self._written.get(name, ()):
                self._keep(path)
            # Both count as ours, whichever side of the rename a kill falls on.
            self._note(name, [new, old] if old and path.exists() else [new], "")
            draft.replace(path)
        self._note(name, [new], made_from)
        return new

    def withdraw(self, name: str) -> None:
        """Take away a published file that no longer holds."""
        path = self.path / name
        if path.is_file() and name in self._written:
            (Path.unlink if checksum(path) in self._written[name] else self._keep)(path)

    def _take_over(self) -> None:
        """Clear the results of other settings, and only then say that the folder is this run's."""
        for name in [name for name in self._written if name != stored_settings.FILE_NAME]:
            self.withdraw(name)
        for image in self.recorded_images():
            self.remove(image)
        (draft := self.drafts / stored_settings.FILE_NAME).write_bytes(self._run.to_json())
        self.publish(stored_settings.FILE_NAME, draft)
        self.ours = True

    def _note(self, name: str, checksums: list[str], made_from: str) -> None:
        self._written[name], self._made_from[name] = checksums, made_from
        stored = {"format": FORMAT, "checksums": self._written, "made_from": self._made_from}
        with replacing(self._ledger) as draft:
            draft.write_bytes(json.dumps(stored).encode())

    def _keep(self, path: Path) -> None:
        stem, suffix = (path.stem, path.suffix) if path.is_file() else (path.name, "")
        names = (path.with_name(f"{stem} (kept {number}){suffix}") for number in count(1))
        self.kept.append(path.rename(next(name for name in names if not name.exists())))

    def _discard(self, folder: Path) -> None:
        shutil.rmtree(folder.rename(self.drafts / uuid.uuid4().hex), ignore_errors=True)
