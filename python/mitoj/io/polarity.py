"""Refuse inverted images, of which the gaps between the mitochondria would be measured."""

import cv2
import numpy as np

from mitoj import filters
from mitoj.errors import MitoJError
from mitoj.image import Plane

_CURVATURE = np.array([1, -2, 1], np.float32)
"""Whole numbers give exactly 0 on a flat ground, where `filters.noise_residual` rounds."""
_AROUND = np.ones((5, 5), np.uint8)


def require_bright_on_dark(plane: Plane) -> None:
    """A volume is judged by its middle slice."""
    pixels = plane.pixels if plane.pixels.ndim == 2 else plane.pixels[len(plane.pixels) // 2]
    sample = pixels[::7, ::7]
    if not (tail := _dark_tail(sample)) > 0:
        return
    figure = pixels.dtype == np.uint8 and np.median(sample) > 160 and tail > 32
    pixels = pixels.astype(np.float32)
    if (figure or _is_noisier_where_dark(pixels)) and _has_dark_detail(pixels):
        raise MitoJError(
            f"Channel {plane.channel} of '{plane.image.name}' is dark on a bright ground, unlike "
            "a fluorescent stain; invert it (Edit > Invert), or choose another channel."
        )


def _dark_tail(values: np.ndarray) -> float:
    """By how much the values reach more than twice as far below their median as above it."""
    dark, usual, bright = np.percentile(values, (1, 50, 99))
    return float(usual - dark - 2 * (bright - usual))


def _has_dark_detail(pixels: np.ndarray) -> bool:
    """Which tells it from a fluorescence image on a white page."""
    detail = filters.gaussian(pixels, 1) - filters.gaussian(pixels, 4)
    return bool(np.mean(detail**3) < -0.5 * detail.std() ** 3)


def _is_noisier_where_dark(pixels: np.ndarray) -> bool:
    """Shot noise grows with the light, so this tells it from densely packed mitochondria."""
    unclipped = (pixels > pixels.min()) & (pixels < pixels.max())
    known = cv2.erode(unclipped.view(np.uint8), _AROUND).view(bool)
    if known.sum() < max(1000, pixels.size / 2):
        return False
    level = cv2.blur(pixels, _AROUND.shape)[known]
    noise = np.abs(cv2.sepFilter2D(pixels, -1, _CURVATURE, _CURVATURE))[known]
    dark, usual = np.percentile(level, (5, 50))
    noisier = np.median(noise[level <= dark]) > 1.5 * np.median(noise[level >= usual]) > 0
    return bool(noisier and _dark_tail(level) > 0)
