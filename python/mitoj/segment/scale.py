"""The pixel size of an uncalibrated image, from how wide its mitochondria look."""

import numpy as np

from mitoj import filters
from mitoj.settings import Settings
from mitoj.width import busiest_tiles, pixel_size_for, stain_widths

MASK_WIDTH = 0.45
"""The width in µm of a usual tubule's mask."""
TILES = 16
ENLARGEMENT = 3
"""An image that was enlarged this much or more is judged at a smaller size too."""


def estimate_pixel_size(pixels: np.ndarray, settings: Settings) -> float | None:
    """A pixel's width in µm, or None where a (Y, X) plane shows nothing to judge by."""
    if settings.method == "mask":
        mask = (pixels != 0) & np.isfinite(pixels)
        return MASK_WIDTH / _mask_width(mask) if mask.any() else None
    tiles = busiest_tiles(pixels, TILES)
    widths = stain_widths(tiles)
    if _enlarged(tiles):
        # Its tubules overfill a tile, and its hot pixels have grown to look like puncta.
        smaller = filters.binned(filters.filled(pixels)[0], ENLARGEMENT)
        wide = stain_widths(busiest_tiles(smaller, TILES))
        if wide and wide.weights.sum() > (widths.weights.sum() if widths else 0):
            return pixel_size_for(wide.typical) / ENLARGEMENT
    return pixel_size_for(widths.typical) if widths else None


def _enlarged(tiles: list[np.ndarray]) -> bool:
    """Whether the pixels lack the noise of their own that a detector gives each."""
    fine, coarse = (
        sum(np.median(np.abs(filters.noise_residual(filters.binned(t, factor)))) for t in tiles)
        for factor in (1, ENLARGEMENT)
    )
    return bool(fine < 0.1 * coarse)


def _mask_width(mask: np.ndarray) -> float:
    """The median width in pixels along the middle of a mask's objects."""
    depth = filters.depth(np.pad(mask, 1))
    middle = (depth > 0) & (depth >= filters.largest_around(depth, 1))
    return float(2 * np.median(depth[middle]) - 0.5)
