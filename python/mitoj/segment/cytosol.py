"""The glow of cells that the dye fills. Its edge has contrast too, but is no mitochondrion."""

import cv2
import numpy as np
from scipy import ndimage

from mitoj import filters

# Sizes are in µm.
BLOCK = 0.32
WIDEST = 4.2
"""Whatever is wider than this within a slice is a cell, or its nucleus."""
CAP = 1.2
"""So far from its top or bottom, a round cell is that wide."""
# A voxel must outshine the glow by one of these shares. The second serves in bright haze.
GLOW_SHARE, CONTRAST_SHARE = 0.15, 0.7


def above_glow(
    planes: list[np.ndarray], contrast: np.ndarray, step: float, pixel: float, blur: float
) -> tuple[np.ndarray, np.ndarray]:
    """Where slices, blurred by `blur` µm, outshine the cells in or near them.

    Returns
    -------
    That as (Z, Y, X), and (Y, X) where some slice has more than twice their glow.
    """
    factor = max(BLOCK / pixel, 1)
    blocks = np.stack([filters.binned(plane, factor) for plane in planes])
    # What lights a whole slice, as dye on the glass does, has no edge.
    floors = blocks.min(axis=(1, 2), keepdims=True) - blocks.min()
    slabs = ndimage.maximum_filter1d(blocks - floors, 2 * round(CAP / step) + 1, axis=0)
    disc = filters.disc(max((WIDEST / (factor * pixel) - 1) / 2, 1))
    above, clear = np.empty(contrast.shape, bool), np.zeros(contrast.shape[1:], bool)
    for z, plane in enumerate(planes):
        wide = cv2.morphologyEx(slabs[z], cv2.MORPH_OPEN, disc)
        glow = filters.resized(filters.largest_around(wide, 1), plane.shape)
        least = np.minimum(GLOW_SHARE * glow, CONTRAST_SHARE * contrast[z])
        excess = filters.gaussian(plane, max(blur / pixel, 0.5)) - floors[z] - glow
        above[z] = excess > least
        clear |= excess > glow
    return above, clear
