"""What is remembered of each finished image, so that a batch can go on where it stopped."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

FORMAT = 1
FILE_NAME = "record.json"
FILES = "files"
"""The sub-folder of a draft that holds the image's files, until they are moved into view."""

Stamps = list[list[int]]


@dataclass
class Record:
    """One file's analysis. It lies in a folder with the rows of each of its series.

    Attributes
    ----------
    stamps
        The size and time of the file and of its companions, from before they were read.
    series
        Those that were analysed.
    failures
        Why the others were not.
    written
        The checksum of each file in the image's folder, or None after a tables-only run.
    rows
        The size in bytes of each file of rows.
    counts
        How many rows each table has from this file.
    """

    image: str
    source: str
    stamps: Stamps
    series: list[int] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    written: dict[str, str] | None = None
    rows: dict[str, int] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    format: int = FORMAT

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(json.dumps(asdict(self)).encode())

    @classmethod
    def load(cls, folder: Path) -> "Record | None":
        """The record in a folder, or None if there is none that can be trusted."""
        try:
            record = cls(**json.loads((folder / FILE_NAME).read_bytes()))
            # After a power cut, a file may have its name but not its content.
            whole = all((folder / name).stat().st_size == n for name, n in record.rows.items())
        except (OSError, ValueError, TypeError, AttributeError):
            return None
        return record if whole and record.format == FORMAT else None


def stamps_of(files: Iterable[Path]) -> Stamps:
    """What changes when a file does. One that cannot be reached has an empty stamp."""
    found = []
    for file in files:
        try:
            status = file.stat()
            found.append([status.st_size, status.st_mtime_ns])
        except OSError:
            found.append([])
    return found


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
