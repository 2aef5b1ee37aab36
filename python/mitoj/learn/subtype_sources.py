"""Where shapes to learn from come from: the generator, a results folder, or points on masks."""

import csv
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mitoj.columns import KEYS
from mitoj.errors import MitoJError
from mitoj.io.results import STATE, PlaneFiles, Results, record_folder, rows_name
from mitoj.io.sheet import read_numbers, read_table
from mitoj.measure.scene import Scene
from mitoj.progress import Progress
from mitoj.segment.selection import select_objects
from mitoj.settings import Settings
from mitoj.simulate.shapes import sheets
from mitoj.subtype.features import FEATURES, measure_features
from mitoj.subtype.names import plain

OBJECT_KEYS = (*KEYS, "object")


@dataclass(frozen=True)
class StoredObjects:
    """The objects of a results folder.

    Attributes
    ----------
    keys
        `OBJECT_KEYS` as the index, and `plane`, a row of `planes`, as the one column.
    features
        (objects, features).
    """

    planes: list["StoredPlane"]
    keys: pd.DataFrame
    features: np.ndarray


@dataclass(frozen=True)
class StoredPlane:
    """A plane's files, with the `spacing` and `micrometres` that its `Scene` had."""

    files: PlaneFiles
    spacing: tuple[float, float, float]
    micrometres: float

    def scene(self) -> Scene:
        stored = self.files.read_labels()
        spacing = self.spacing[-stored.ndim :]
        labels, numbers = select_objects(stored, stored, spacing, Settings())
        return Scene(labels, spacing, self.micrometres, numbers=numbers)


def generated(
    count: int, rng: np.random.Generator, progress: Progress, names: tuple[str, ...] = FEATURES
) -> tuple[np.ndarray, np.ndarray]:
    """The features and the subtypes of so many generated shapes."""
    features, subtypes = [], []
    for sheet in sheets(rng, count):
        features.append(measure_features(Scene(sheet.labels, (sheet.pixel_size,) * 2), names))
        subtypes += sheet.subtypes
        progress("Generating shapes", len(subtypes), count)
    return np.concatenate(features), np.array(subtypes, object)


def stored_planes(results: Results) -> list[StoredPlane]:
    """The planes of a results folder, which must all be calibrated or all not."""
    images = results.table("images")
    in_pixels = images["unit"] == "px"
    if in_pixels.nunique() > 1:
        raise MitoJError(
            f"'{images['image'][in_pixels].iloc[0]}' was measured in pixels and "
            f"'{images['image'][~in_pixels].iloc[0]}' in micrometres, so their shapes cannot be "
            "pooled; calibrate the images, or give pixel_size, and analyse them again."
        )
    spacings = images[["z_step", "pixel_height", "pixel_size"]].fillna(1.0).to_numpy().tolist()
    scales = images["estimated_pixel_size"].fillna(1.0)
    return [
        StoredPlane(files, tuple(spacing), scale)
        for files, spacing, scale in zip(results.planes(), spacings, scales, strict=True)
    ]


def measure_results(
    results: Results, progress: Progress, names: tuple[str, ...] = FEATURES
) -> StoredObjects:
    """Measure every object of a results folder again, from its label images."""
    planes = stored_planes(results)
    if not planes:
        raise MitoJError(f"'{results.folder}' holds no analysed image; analyse some into it first.")
    keys, features = [], []
    for row, plane in enumerate(planes):
        progress("Measuring shapes", row, len(planes))
        scene = plane.scene()
        features.append(measure_features(scene, names))
        named = {key: getattr(plane.files, key) for key in KEYS}
        keys.append(pd.DataFrame({**named, "object": scene.numbers, "plane": row}))
    return StoredObjects(
        planes, pd.concat(keys).set_index(list(OBJECT_KEYS)), np.concatenate(features)
    )


def recorded_subtypes(results: Results, measured: StoredObjects) -> np.ndarray:
    """Each object's subtype in the rows that are kept for resuming, which nobody edits."""
    recorded: dict[tuple[str, ...], str] = {}
    for image, series in measured.keys.index.droplevel(OBJECT_KEYS[2:]).unique():
        path = record_folder(results.folder, image) / rows_name("objects", series)
        whole_lines = path.read_text("utf-8").split("\n")[:-1] if path.is_file() else []
        for row in csv.DictReader(whole_lines):
            recorded[image, *(row[key] for key in OBJECT_KEYS[1:])] = row["subtype"]
    try:
        return np.array([recorded[*map(str, key)] for key in measured.keys.index], object)
    except KeyError:
        raise MitoJError(
            f"The hidden folder {STATE} in '{results.folder}' is lost or incomplete, and another "
            "classifier made these results, so your corrections cannot be told from its answers; "
            "copy the whole folder again, or give that classifier as model."
        ) from None


def labelled_rows(sheet: Path, measured: StoredObjects) -> Iterator[tuple[int, str, str]]:
    """From an objects table as users save it: an object's row, its class, and where that stands."""
    table = read_table(sheet, (*OBJECT_KEYS, "subtype"))
    table = table[table["subtype"] != ""]
    numbers = [read_numbers(table, key, sheet) for key in OBJECT_KEYS[1:]]
    # Sheets are read with their spaces and accents tidied, but a file's name is as it is.
    names = measured.keys.index.unique("image")
    tidied = pd.Series(names, [" ".join(unicodedata.normalize("NFC", n).split()) for n in names])
    images = table["image"].map(tidied[~tidied.index.duplicated(keep=False)])
    rows = measured.keys.index.get_indexer(pd.MultiIndex.from_arrays([images, *numbers]))
    for row, line, name in zip(rows.tolist(), table.index, table["subtype"], strict=True):
        where = f"Row {line} of '{sheet.name}'"
        if row < 0:
            raise MitoJError(
                f"{where} is no object of this results folder; leave the columns "
                f"{', '.join(OBJECT_KEYS)} as the analysis wrote them."
            )
        yield row, plain(name), where


def pointed_at(
    sheet: Path, progress: Progress, names: tuple[str, ...]
) -> tuple[np.ndarray, list[tuple[str, str]]]:
    """The objects that a sheet points at, on masks whose paths start from the sheet's folder.

    Returns
    -------
    features, labels
        (points, features); and for each point its class, and where that stands.
    """
    from mitoj.io.read import open_images
    from mitoj.pipeline import analyze_image

    table = read_table(sheet, ("file", "x", "y", "subtype"), ("pixel_um",))
    features = np.empty((len(table), len(names)), np.float32)
    points = np.floor([read_numbers(table, axis, sheet) for axis in "yx"]).astype(np.intp).T
    masks = table.groupby(["file", "pixel_um"]).indices
    for done, ((file, size), rows) in enumerate(masks.items()):
        progress("Measuring shapes", done, len(masks))
        pixel_size = read_numbers(table.iloc[rows], "pixel_um", sheet)[0] if size else None
        settings = Settings.parse(method="mask", pixel_size=pixel_size)
        images = open_images(sheet.parent / file, settings)
        scene = next(analyze_image(next(images), settings)).scene
        for row in rows:
            inside = ((points[row] >= 0) & (points[row] < scene.labels.shape[-2:])).all()
            if scene.labels.ndim != 2 or not inside or not scene.labels[*points[row]]:
                raise MitoJError(
                    f"Row {table.index[row]} of '{sheet.name}' points at no object of '{file}'; "
                    "give x and y in pixels, counted from 0."
                )
        features[rows] = measure_features(scene, names)[scene.labels[*points[rows].T] - 1]
    subtypes = table["subtype"].items()
    return features, [(plain(name), f"Row {line} of '{sheet.name}'") for line, name in subtypes]
