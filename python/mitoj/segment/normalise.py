"""Bring any image to the pixel size and the brightness scale at which the network works.

The result does not depend on offset or gain, and hardly on a hot pixel, uneven illumination, a
far brighter cell, or a black ground around cut-out cells.
"""

import cv2
import numpy as np

from mitoj.filters import binned, grid_shape, largest_around, least_around, without_hot_pixels
from mitoj.segment.brightness import brightness

WORKING_PIXEL = 0.08
"""µm per pixel. A typical tubule is then 5 to 8 pixels wide."""
MOST_ENLARGEMENT = 2.0
"""Enlarging a coarse image further would cost time and show no more."""
BLOCK = 4
"""Levels are estimated on blocks of this many working pixels a side."""
FAINT = 0.4
"""Places dimmer than this share of the image's bright places are not stretched to full scale."""


def working_shape(shape: tuple[int, ...], pixel_size: tuple[float, float]) -> tuple[int, ...]:
    """The shape (Y, X) of an image once it has square pixels of the working size."""
    return grid_shape(shape, pixel_size, max(WORKING_PIXEL, min(pixel_size) / MOST_ENLARGEMENT))


def resample(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resize, averaging when shrinking so that no light or noise is aliased."""
    if image.shape == shape:
        return image
    shrinking = shape[0] * shape[1] < image.size
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return cv2.resize(image, shape[::-1], interpolation=method)


def normalise(pixels: np.ndarray, pixel_size: tuple[float, float]) -> np.ndarray:
    """The network's input: background near 0, and the brightest nearby mitochondria near 1.

    Parameters
    ----------
    pixels
        Finite float32 (Y, X).
    pixel_size
        (y, x) in µm.

    Returns
    -------
    float32, of `working_shape`.
    """
    pixels = without_hot_pixels(pixels)
    pixels = pixels - pixels.min()
    shape = working_shape(pixels.shape, pixel_size)
    if not (top := pixels.max()):
        return np.zeros(shape, np.float32)
    image = resample(_with_ground_lifted(pixels / top, min(pixel_size)), shape)

    levels = brightness(binned(image, BLOCK))
    noise = np.abs(np.diff(image[::BLOCK], axis=1)).mean() if shape[1] > 1 else 0
    floor = (FAINT * levels.bright + noise) * levels.dimness
    scale = cv2.GaussianBlur(levels.high + floor, (0, 0), 4) + 1e-6
    image = image - cv2.resize(levels.low, shape[::-1])
    image /= cv2.resize(scale / (1 + FAINT), shape[::-1])
    return image.clip(-1, 4, out=image)


def _with_ground_lifted(pixels: np.ndarray, pixel_size: float) -> np.ndarray:
    """Raise a black ground to the darkest level within the cells that were cut out on it."""
    if cv2.countNonZero(pixels) > 0.995 * pixels.size:
        return pixels
    blocks = binned(pixels, max(BLOCK * WORKING_PIXEL / pixel_size, 2))
    ground = least_around((blocks == 0).view(np.uint8), 1)
    # Only what is wider than any mitochondrion counts as a cell.
    within = largest_around(ground, 6) == 0
    if not ground.any() or within.sum() < 100:
        return pixels
    level = np.quantile(blocks[within], 0.02)
    black = largest_around(least_around((pixels == 0).view(np.uint8), 1), 1)
    pixels[black.view(bool)] = level
    return pixels
