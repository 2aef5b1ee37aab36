"""Brightness in the other channels, read inside the mitochondria."""

import cv2
import numpy as np
from scipy import ndimage

from mitoj import filters
from mitoj.columns import INTENSITY, Column, measures
from mitoj.measure.scene import Scene, ratio
from mitoj.padding import find_padding

# In µm. The blur carries a mitochondrion's light this far beyond its outline, and in depth.
HALO, AXIAL_HALO = 0.4, 1.0
NEIGHBOURHOOD = 1.0


@measures(
    "objects",
    Column("mean_c{n}", INTENSITY, "The mean of its pixels in channel n, as recorded."),
    Column(
        "net_c{n}",
        INTENSITY,
        "mean_c{n} less the local background: that channel's mean within about 2 µm, leaving out "
        "all mitochondria.",
    ),
    place=46,
)
def other_channels(scene: Scene) -> dict[str, np.ndarray]:
    if not scene.source.others:
        return {}
    columns = {}
    free = _free_of_mitochondria(scene) & ~_unrecorded(scene)
    for number, pixels in sorted(scene.source.others.items()):
        values = pixels[scene.coordinates].astype(float)
        mean = scene.per_object(values) / scene.sizes
        columns[f"mean_c{number}"] = mean
        background = _background(scene, pixels, free)
        columns[f"net_c{number}"] = mean - scene.per_object(background) / scene.sizes
    return columns


@measures(
    "cells",
    Column("mean_c{n}", INTENSITY, "Its objects' mean_c{n}, weighted by size.", "mean"),
    Column("net_c{n}", INTENSITY, "Its objects' net_c{n}, weighted by size.", "mean"),
    place=46,
)
def cell_other_channels(scene: Scene) -> dict[str, np.ndarray]:
    names = [f"{kind}_c{n}" for n in sorted(scene.source.others) for kind in ("mean", "net")]
    sizes = scene.per_cell(scene.sizes)
    return {name: ratio(scene.per_cell(scene.objects[name] * scene.sizes), sizes) for name in names}


def _free_of_mitochondria(scene: Scene) -> np.ndarray:
    """(Z, Y, X): the pixels beyond the halo of all mitochondria, measured or not."""
    found = scene.labels != 0 if scene.found is None else scene.found
    found = found.reshape(-1, *found.shape[-2:])
    halo = filters.disc(max(HALO / (scene.spacing[-1] * scene.micrometres), 1))
    taken = np.stack([cv2.dilate(plane.view(np.uint8), halo) for plane in found])
    if len(taken) > 1:
        taken = ndimage.maximum_filter1d(taken, 2 * round(AXIAL_HALO / scene.spacing[0]) + 1, 0)
    return taken == 0


def _unrecorded(scene: Scene) -> np.ndarray:
    """The padding in which every channel is zero."""
    plane, pixel = scene.source, scene.spacing[-1] * scene.micrometres
    if scene.settings.method == "mask" or find_padding(plane.pixels, pixel) is None:
        return np.zeros(plane.pixels.shape, bool)
    return np.all([pixels == 0 for pixels in (plane.pixels, *plane.others.values())], axis=0)


def _background(scene: Scene, pixels: np.ndarray, free: np.ndarray) -> np.ndarray:
    """The local background under each of the scene's `foreground`; NaN if no pixel is free."""
    pixels = pixels.reshape(free.shape)
    spacing = np.multiply(scene.spacing[-2:], scene.micrometres)
    step = max(NEIGHBOURHOOD / 3, *spacing)
    grid = filters.grid_shape(free.shape[1:], tuple(spacing), step)
    levels = np.empty((len(free), *grid))
    for level, plane, usable in zip(levels, pixels, free, strict=True):
        usable = usable & np.isfinite(plane)
        total = filters.resized(np.where(usable, plane, 0).astype(np.float32), grid)
        weight = filters.resized(usable.astype(np.float32), grid)
        level[:] = ratio(*(_spread(part, NEIGHBOURHOOD / step) for part in (total, weight)))
    z, y, x = np.unravel_index(scene.foreground, free.shape)
    return levels[z, y * grid[0] // free.shape[1], x * grid[1] // free.shape[2]]


def _spread(plane: np.ndarray, sigma: float) -> np.ndarray:
    """A blur with faint, wide tails, which count only where a dense network leaves no gap."""
    wide = filters.gaussian(plane, 4 * sigma).astype(float)
    return filters.gaussian(plane, sigma) + 1e-3 * wide + 1e-7 * plane.mean(dtype=float)
