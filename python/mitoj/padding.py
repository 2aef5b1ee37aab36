"""The zeros that registering, deskewing, rotating or cutting out leaves around an image."""

import numpy as np

from mitoj import filters

WITHIN = 1.5
"""µm. Most of a padded image lies farther than this from any zero; mitochondria on black do not."""
_SAMPLES = 50_000


def find_padding(pixels: np.ndarray, pixel: float) -> np.ndarray | None:
    """Where zeros cut into a brighter background, with the pixels that interpolation blends in.

    Parameters
    ----------
    pixels
        (Y, X) or (Z, Y, X).
    pixel
        Its width in µm.
    """
    rows = pixels.reshape(-1, pixels.shape[-1])
    if not (zeros := rows == 0).any():
        return None
    near = filters.largest_around(zeros.view(np.uint8), 1)
    far = filters.largest_around(near, round(WITHIN / pixel)) == 0
    if 4 * np.count_nonzero(far) <= near.size - np.count_nonzero(near):
        return None
    darkest, usual = np.quantile(_some(rows[far]), (0.01, 0.5))
    return near.view(bool).reshape(pixels.shape) if darkest > usual - darkest else None


def without_padding(pixels: np.ndarray, pixel: float) -> np.ndarray:
    """Finite float32 pixels with their padding raised to the background.

    The step up to that would otherwise outweigh the mitochondria.
    """
    if (padding := find_padding(pixels, pixel)) is None:
        return pixels
    return np.where(padding, pixels.clip(np.quantile(_some(pixels[~padding]), 0.2)), pixels)


def _some(values: np.ndarray) -> np.ndarray:
    return values[:: len(values) // _SAMPLES + 1]
