"""Nuclei in an image of a DNA stain."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import h_maxima
from skimage.segmentation import watershed

from mitoj import filters
from mitoj.padding import without_padding

GRID = 0.4  # µm
BACKGROUND = 60.0  # µm: wider than any clump of nuclei is thick
LEAST_RADIUS = 0.6  # µm, as in yeast
SMALL_RADIUS, LARGE_RADIUS = 3.0, 8.0  # µm, in animal cells
# In nuclear radii, so that a wrong pixel size does little harm.
NECK = 0.12
LEAST_DEPTH = 0.4


@dataclass(frozen=True)
class Nuclei:
    """Nuclei as `labels` from 1 on a coarse grid over the field.

    Their (y, x) `centres` are in the image's pixels, and their typical `radius` in µm.
    """

    labels: np.ndarray
    centres: np.ndarray
    radius: float


def find_nuclei(pixels: np.ndarray, spacing: tuple[float, ...]) -> Nuclei | None:
    """Find the nuclei of a (Y, X) plane with a (y, x) `spacing` in µm, and split touching ones."""
    step = max(GRID, *spacing)
    plane = filters.without_hot_pixels(without_padding(filters.filled(pixels)[0], spacing[-1]))
    plane = filters.resized(plane, filters.grid_shape(plane.shape, spacing, step))
    mask = _stained(plane, step)
    mask &= filters.resized(np.isfinite(pixels).astype(np.float32), mask.shape) > 0.5
    if not mask.any() or mask.all():
        return None
    depth = filters.depth(mask)
    radius = _typical_radius(depth, step)
    if radius * step < LEAST_RADIUS:
        return None
    # Two nuclei meet in a neck, where the mask is shallower than in either.
    depth = filters.gaussian(depth, 0.7)
    tops = h_maxima(np.pad(depth, 1), max(NECK * radius, 0.5))[1:-1, 1:-1] > 0
    seeds = filters.components(cv2.dilate(tops.view(np.uint8), filters.disc(radius / 4)) > 0)
    labels = watershed(-depth, seeds, mask=mask)
    deepest = np.zeros(labels.max() + 1)
    np.maximum.at(deepest, labels, depth)
    kept = deepest >= LEAST_DEPTH * radius
    kept[0] = False
    if not kept.any():
        return None
    labels = (np.cumsum(kept) * kept)[labels]
    centres = np.array(ndimage.center_of_mass(mask, labels, range(1, kept.sum() + 1))) + 0.5
    return Nuclei(labels, centres * np.divide(pixels.shape, labels.shape), radius * step)


def _stained(plane: np.ndarray, step: float) -> np.ndarray:
    """Where the stain is above half its local height, so that dim nuclei count as bright ones."""
    sigma = 1.2
    plane = plane - plane.min()
    smooth = filters.gaussian(plane, sigma)
    side = 2 * round(BACKGROUND / step / 2) + 1
    # Continued beyond the edge, the bright end of uneven lighting is no hill.
    padded = np.pad(smooth, side, "edge")
    floor = cv2.morphologyEx(padded, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    height = smooth - filters.gaussian(floor, side / 12)[side:-side, side:-side]
    # The median keeps a blanked corner from passing for the background.
    height -= np.median(height[height <= filters.otsu(height)])
    height = np.maximum(height, 0)
    noise = float(np.median(filters.noise_map(plane, 4))) * filters.blurred_noise(sigma)
    rough = height > _level(height, 6 * noise, step)
    if not rough.any() or rough.all():
        return rough
    radius = _typical_radius(filters.depth(rough), step)
    body = filters.gaussian(height, max(radius / 5, 0.5))
    top = cv2.dilate(body, filters.disc(radius / 2))
    return ndimage.binary_fill_holes(rough & (height > 0.45 * top))


def _level(height: np.ndarray, least: float, step: float) -> float:
    """Otsu's level, or that of the rest if a few dead cells outshine most nuclei."""
    # The root lessens the say of the brightest.
    level = max(filters.otsu(np.sqrt(height)) ** 2, least)
    bright = height > level
    lower = max(filters.otsu(np.sqrt(height[~bright])) ** 2, level / 16, least)
    parts = filters.components(height > lower)
    found = np.unique(parts[bright])
    hidden = np.setdiff1d(parts[filters.depth(parts > 0) * step > SMALL_RADIUS], found)
    return lower if len(hidden) > len(found) else level


def _typical_radius(depth: np.ndarray, step: float) -> float:
    """The median of the parts' inscribed radii. Specks hardly count, and a blotch only once."""
    parts = filters.components(depth > 0)
    radii = np.zeros(parts.max() + 1)
    np.maximum.at(radii, parts, depth)
    weights = radii.clip(max=LARGE_RADIUS / step) ** 2
    return float(np.quantile(radii, 0.5, weights=weights, method="inverted_cdf"))
