"""Users' images with their true outlines, from masks, label images or ROI sets."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np

from mitoj.errors import MitoJError
from mitoj.filters import components
from mitoj.image import Image, Plane
from mitoj.io import rois
from mitoj.io.folders import list_images
from mitoj.io.pairing import ROI_SUFFIXES, companion, companions
from mitoj.io.planes import planes
from mitoj.io.read import open_images
from mitoj.io.results import ROIS, open_results
from mitoj.io.stored_settings import FILE_NAME
from mitoj.learn.options import LabelledOptions
from mitoj.segment.masks import objects_of_mask
from mitoj.segment.network import foreground
from mitoj.segment.scale import estimate_pixel_size
from mitoj.settings import Settings
from mitoj.simulate.scenes import simulate_scene

RIM = 0.4
"""In a partly labelled image, this many µm around each outline are known to be background."""


@dataclass(frozen=True)
class Labelled:
    """A plane with its true `labels`, which hold where `known`; both (Y, X).

    `pixel_size` is (y, x) in µm, stored or estimated.
    """

    plane: Plane
    pixel_size: tuple[float, float]
    labels: np.ndarray
    known: np.ndarray


def read_labelled(options: LabelledOptions) -> Iterator[Labelled]:
    """Each labelled plane of the options' input."""
    assert options.input is not None
    is_results = (options.input / FILE_NAME).is_file()
    pairs = _of_results(options.input) if is_results else _of_images(options.input, options)
    for plane, labels in pairs:
        name = plane.image.name
        if np.count_nonzero(labels) > 0.7 * labels.size:
            raise MitoJError(
                f"The mask of '{name}' covers nearly the whole image; save it with the "
                "background as 0, and outline mitochondria, not cells."
            )
        size = pixel_size_of(plane, options.analysis)
        known = np.isfinite(plane.pixels)
        if options.labelled != "all":
            found = foreground(plane.pixels, size, options.model)
            if options.labelled == "part":
                known &= _around(labels > 0, found, size)
            elif _mostly_unlabelled(labels > 0, found):
                raise MitoJError(
                    f"The outlines of '{name}' leave out most of what looks like mitochondria; "
                    "give labelled=part if only some were drawn, or labelled=all if that is right."
                )
        if known.any():
            yield Labelled(plane, size, labels, known)


def simulated(seed: int, count: int) -> Iterator[Labelled]:
    """Scenes that no training has seen, whatever its seed."""
    for index in range(count):
        scene = simulate_scene(np.random.default_rng([seed, index, 1]))
        shape, size = scene.image.shape, (scene.pixel_size,) * 2
        name = f"{scene.modality}-{scene.cell}-{index + 1}"
        image = Image(name, dict(zip("YX", shape, strict=True)), lambda _: np.empty(0), size)
        labels = components(cv2.resize(scene.covered, shape, interpolation=cv2.INTER_AREA) > 0.5)
        yield Labelled(Plane(image, scene.image, size), size, labels, np.ones(shape, bool))


def pixel_size_of(plane: Plane, settings: Settings) -> tuple[float, float]:
    """(y, x) in µm, as an analysis would take it."""
    size = plane.spacing or (estimate_pixel_size(plane.pixels, settings),) * 2
    if size[0] is None or size[1] is None:
        raise MitoJError(f"'{plane.image.name}' has no scale and shows none; give pixel_size.")
    return size[0], size[1]


def _of_images(source: Path, options: LabelledOptions) -> Iterator[tuple[Plane, np.ndarray]]:
    if (source / "images").is_dir() and (source / "masks").is_dir():
        source, usual = source / "images", source / "masks"
    else:
        folder = source.parent if source.is_file() else source
        usual = folder / "masks" if (folder / "masks").is_dir() else folder
    masks = (options.masks or usual).resolve()
    files = _without_masks(list_images(source), masks)
    if masks.is_file() and len(files) > 1:
        raise MitoJError(f"'{masks.name}' cannot be the mask of several images; give a folder.")
    for name, path in files.items():
        alone = sum(other.parent == path.parent for other in files.values()) == 1
        beside = path.with_name(ROIS)
        for image in open_images(path, options.analysis, name):
            unnamed = alone and options.masks is None and beside.is_file()
            mask = beside if unnamed else companion("masks", str(masks), image)
            read = _with_rois if mask.suffix.lower() in ROI_SUFFIXES else _with_mask
            yield from read(image, mask, options.analysis)


def _without_masks(files: dict[str, Path], masks: Path) -> dict[str, Path]:
    """Masks that lie among the images are not themselves images."""
    taken = {masks}
    if masks.is_dir():
        for name, path in files.items():
            taken.update(*companions("masks", masks, name, path).values())
    return {name: path for name, path in files.items() if path.resolve() not in taken} or files


def _of_results(folder: Path) -> Iterator[tuple[Plane, np.ndarray]]:
    results = open_results(folder)
    if results.settings.z == "3d":
        raise MitoJError(f"'{folder}' holds volumes, and the network sees planes; use z=slices.")
    for name, path in results.sources.items():
        for image in open_images(path, results.settings, name):
            for plane in planes(image, results.settings):
                outlines = results.plane(name, image.series, plane.frame, plane.slice).rois
                if outlines.is_file():
                    yield plane, _filled(rois.read_rois(outlines), plane)


def _with_mask(image: Image, path: Path, settings: Settings) -> Iterator[tuple[Plane, np.ndarray]]:
    as_mask = Settings(method="mask", z=settings.z)
    masks = (plane for series in open_images(path, as_mask) for plane in planes(series, as_mask))
    for plane, mask in zip_longest(planes(image, settings), masks):
        if plane is None or mask is None:
            fault = "has another number of planes than"
        elif plane.pixels.shape != mask.pixels.shape:
            ours, theirs = ("{1} × {0}".format(*each.pixels.shape) for each in (mask, plane))
            fault = f"is {ours} pixels, not the {theirs} of"
        else:
            yield plane, objects_of_mask(mask.pixels)
            continue
        raise MitoJError(f"The mask '{path.name}' {fault} '{image.name}'; give that image's own.")


def _with_rois(image: Image, path: Path, settings: Settings) -> Iterator[tuple[Plane, np.ndarray]]:
    outlines = rois.read_rois(path)
    every = list(planes(image, settings))
    timed, sliced = every[-1].frame > 1, every[-1].slice > 1
    places = [
        (
            (roi.t_position or roi.position) if timed else 1,
            (roi.z_position or roi.position) if sliced else 1,
        )
        for roi in outlines
    ]
    if set(places) - {(plane.frame, plane.slice) for plane in every}:
        raise MitoJError(
            f"The ROIs of '{path.name}' do not each name a plane of '{image.name}'; "
            "add them to the ROI Manager on the plane that they outline."
        )
    for plane in every:
        own = [
            roi
            for roi, at in zip(outlines, places, strict=True)
            if at == (plane.frame, plane.slice)
        ]
        if own:
            yield plane, _filled(own, plane)


def _filled(outlines: list[rois.Roi], plane: Plane) -> np.ndarray:
    labels = np.zeros(plane.pixels.shape, np.int32)
    for number, roi in enumerate(outlines, 1):
        window, inside = rois.fill(roi, labels.shape)
        if not inside.any():
            raise MitoJError(
                f"The ROI '{roi.name}' lies outside '{plane.image.name}'; give that image's own."
            )
        labels[window][inside] = number
    return labels


def _mostly_unlabelled(truth: np.ndarray, found: np.ndarray) -> bool:
    near = cv2.dilate(truth.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    return bool(np.count_nonzero(found & ~near) > 0.5 * np.count_nonzero(found))


def _around(truth: np.ndarray, found: np.ndarray, pixel_size: tuple[float, float]) -> np.ndarray:
    """The outlined objects and their rims, short of any neighbour that was not outlined."""

    def distance(mask: np.ndarray) -> np.ndarray:
        return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5)

    rim = max(RIM / min(pixel_size), 2)
    from_truth = distance(truth)
    others = found & (from_truth > rim / 2)
    return truth | ((from_truth <= rim) & (from_truth < distance(others)))
