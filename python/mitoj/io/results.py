"""A results folder: its layout, and how to read it.

    settings.json      the format version, the options, and the versions and checksums used
    objects.csv  branches.csv  cells.csv  images.csv
    failures.csv       `image` and `reason` of each file that failed; only if any did
    results.xlsx  report.html  samples.csv
    images/a/b_tif/    the files of the image `a/b.tif`. If it has several planes, each has a
                       sub-folder such as s1_t2_z1, for its series, frame and slice
        labels.tif     each pixel's `object`; calibrated; a stack under z=3d
        RoiSet.zip     one ROI for each object in the rows' order, or for each of its slices
        overlay.png    outlines on the raw image, coloured by subtype
        skeleton.tif  skeleton.png     the skeleton, and it on the raw image
        network.graphml    the nodes and branches of every object
        cells.tif      each pixel's `cell`, where cells were defined
        depth.png      under z=3d, the objects coloured by depth
    .mitoj/            each image's finished rows and origin, for resuming and correcting

`open_results(folder)` gives the tables, the settings, and the files of each row of `images.csv`:

    results = open_results(folder)
    for plane in results.planes():
        labels = plane.read_labels()
"""

import csv
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from mitoj.columns import Table
from mitoj.errors import MitoJError
from mitoj.io.stored_settings import FILE_NAME, StoredRun, read_run
from mitoj.settings import Settings

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

TABLES: tuple[Table, ...] = ("objects", "branches", "cells", "images")
IMAGES, STATE = "images", ".mitoj"
WORKBOOK, REPORT, SAMPLES, FAILURES = "results.xlsx", "report.html", "samples.csv", "failures.csv"
LABELS, ROIS, OVERLAY = "labels.tif", "RoiSet.zip", "overlay.png"
SKELETON, SKELETON_OVERLAY, CELLS = "skeleton.tif", "skeleton.png", "cells.tif"
DEPTH, NETWORK = "depth.png", "network.graphml"
SOURCES, RECORDS = f"{STATE}/sources.json", f"{STATE}/images"
# Columns that hold users' text, which may look like a number or be empty.
TEXT_COLUMNS = ("image", "series_name", "cell_name", "subtype", "notes", "warnings")

_FORMULA = re.compile(r"^(?='*[-+=@\t\r])")
_ESCAPED = re.compile(r"^'(?='*[-+=@\t\r])")


def as_text(value: str) -> str:
    """Text for a CSV file. An apostrophe keeps a spreadsheet from running `+Dox` as a formula."""
    return _FORMULA.sub("'", value)


def from_text(value: str) -> str:
    """The reverse of `as_text`."""
    return _ESCAPED.sub("", value)


def image_folder(image: str) -> PurePosixPath:
    """Where an image's files lie within a results folder."""
    name = PurePosixPath(image)
    parts = [part for part in name.parent.parts if part not in ("/", "..")]
    return PurePosixPath(IMAGES, *parts, f"{name.stem}_{name.suffix[1:]}")


def plane_folder(series: int, frame: int, slice: int) -> str:
    """The sub-folder of one of an image's several planes."""
    return f"s{series}_t{frame}_z{slice}"


def record_folder(results: Path, image: str) -> Path:
    """Where a results folder keeps an image's record."""
    return results / RECORDS / hashlib.sha256(image.encode()).hexdigest()[:20]


def rows_name(table: str, series: int) -> str:
    """The CSV file, within a record's folder, of one series' rows."""
    return f"{table}.{series}.rows"


@dataclass(frozen=True)
class PlaneFiles:
    """The keys of a row of the image table, and its files. A tables-only run writes none."""

    image: str
    series: int
    frame: int
    slice: int
    folder: Path

    @property
    def labels(self) -> Path:
        return self.folder / LABELS

    @property
    def rois(self) -> Path:
        return self.folder / ROIS

    @property
    def overlay(self) -> Path:
        return self.folder / OVERLAY

    @property
    def depth(self) -> Path:
        """Only under z=3d."""
        return self.folder / DEPTH

    def read_labels(self) -> "np.ndarray":
        """(Y, X) or (Z, Y, X): each pixel's `object`, or 0."""
        from mitoj.io.label_files import read_labels

        if not self.labels.is_file():
            raise MitoJError(
                f"'{self.labels}' is missing; run the analysis again, without tables_only."
            )
        return read_labels(self.labels)


@dataclass(frozen=True)
class Results:
    """A results folder that can be read. `run` has MitoJ's version and the models' checksums."""

    folder: Path
    run: StoredRun

    @property
    def settings(self) -> Settings:
        return self.run.settings

    def table(self, name: str, columns: Sequence[str] | None = None) -> "pd.DataFrame":
        """One of `TABLES`, or those of some `columns` that it has. Empty text is ""."""
        import pandas as pd

        path = self.folder / f"{name}.csv"
        try:
            table = pd.read_csv(
                path,
                usecols=None if columns is None else lambda column: column in columns,
                dtype=dict.fromkeys(TEXT_COLUMNS, str),
                keep_default_na=False,
                na_values=[""],
            )
            if columns is None and "image" not in table:
                raise ValueError("it has no column 'image'")
        except (FileNotFoundError, ValueError):
            raise MitoJError(
                f"'{path}' is missing or was saved in another form; "
                "run the same analysis again, which restores it."
            ) from None
        for column in table.columns.intersection(TEXT_COLUMNS):
            texts = table[column].fillna("")
            escaped = {text: from_text(text) for text in texts.unique() if text.startswith("'")}
            table[column] = texts.replace(escaped) if escaped else texts
        return table

    def plane(self, image: str, series: int = 1, frame: int = 1, slice: int = 1) -> PlaneFiles:
        """The files that go with these keys."""
        folder = self.folder / image_folder(image)
        own = folder / plane_folder(series, frame, slice)
        return PlaneFiles(image, series, frame, slice, own if own.is_dir() else folder)

    def planes(self) -> list[PlaneFiles]:
        """The files of each row of the image table, in its order."""
        keys = ["image", "series", "frame", "slice"]
        return [self.plane(*row) for row in self.table("images", keys)[keys].to_numpy().tolist()]

    @cached_property
    def sources(self) -> dict[str, Path]:
        """The file that each `image` was read from. `run_batch` takes it as its inputs."""
        path = self.folder / SOURCES
        stored = json.loads(path.read_bytes())["sources"] if path.exists() else {}
        return {image: Path(source) for image, source in stored.items()}

    @cached_property
    def failures(self) -> dict[str, str]:
        """The reason, for each image that failed in whole or in part."""
        if not (self.folder / FAILURES).exists():
            return {}
        with (self.folder / FAILURES).open(encoding="utf-8", newline="") as file:
            return {from_text(row["image"]): row["reason"] for row in csv.DictReader(file)}


def is_results_folder(folder: Path) -> bool:
    """Whether MitoJ wrote a folder, even if its hidden part was lost in copying."""
    return (folder / STATE).is_dir() or all(
        (folder / n).is_file() for n in (FILE_NAME, "images.csv")
    )


def open_results(folder: Path) -> Results:
    """Open a results folder, or say why it is none."""
    if not (folder / FILE_NAME).is_file():
        raise MitoJError(
            f"'{folder}' is not a results folder, as it has no {FILE_NAME}; "
            "give the folder that an analysis wrote."
        )
    return Results(folder, read_run(folder))
