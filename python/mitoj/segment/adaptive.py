"""MicroP's segmentation: adaptive local normalisation, Otsu's threshold and clean-up."""

import cv2
import numpy as np

from mitoj import filters

SD_SHARE = 0.35  # the paper's T / SD(image)
# In the normalised image: the lowest threshold, and how far an object's peak must pass it.
LOWEST_LEVEL, PEAK_RISE = 0.5, 0.5
# Sizes are in µm.
BLUR = 0.12
RADII = (0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0)
SMALLEST_AREA = 0.06
# Finer pixels hold nothing that survives the blur, and their noise is seldom independent.
FINEST_PIXEL = 0.08
# Every pixel of an object stands this many noise SD above its window, and its peak this many.
GATE, PEAK_GATE = 3.0, 7.0
MOST_GRAININESS = 3.0


def foreground(plane: np.ndarray, spacing: tuple[float, ...], threshold: float = 0.5) -> np.ndarray:
    """The mitochondria of a plane, as a mask of its shape.

    Parameters
    ----------
    plane
        (Y, X) finite float32.
    spacing
        (y, x) in µm.
    threshold
        0.5 cuts at Otsu's level, and other values in proportion.
    """
    pixel = max(FINEST_PIXEL, min(spacing))
    work = filters.without_hot_pixels(plane)
    work = filters.resized(work, filters.grid_shape(plane.shape, spacing, pixel))
    if work.min() == work.max():
        return np.zeros(plane.shape, bool)
    faintest = filters.faintest(plane, plane.size / work.size) / np.ptp(work)
    work = (work - work.min()) / np.ptp(work)
    sigma = max(BLUR / pixel, 0.5)
    smooth = filters.gaussian(work, sigma)
    grain = _graininess(work)
    noise = filters.noise_map(work, 3 * grain) * (filters.blurred_noise(sigma) * grain)
    # Pixels too coarse for the smallest window move all of them up.
    radii = [round(radius * max(1 / pixel, 2 / RADII[0])) for radius in RADII]
    excess, spread = local_statistics(smooth, radii)

    level = 2 * threshold * _otsu_level(excess / spread)
    margin = excess - np.maximum(level * spread, GATE * noise)
    contrast = smooth - _window_mean(smooth, radii[2])
    peaks = (contrast > np.maximum(PEAK_GATE * noise, faintest)) & (
        excess > (level + PEAK_RISE) * spread
    )
    labels = filters.components(margin > 0)
    keep = np.bincount(labels[peaks], minlength=labels.max() + 1) > 0
    keep &= np.bincount(labels.ravel()) * pixel**2 >= SMALLEST_AREA
    keep[0] = True
    # The margin, not the mask, is enlarged, so that outlines are smooth at any pixel size.
    return filters.resized(np.where(keep[labels], margin, -margin), plane.shape) > 0


def _graininess(plane: np.ndarray) -> float:
    """How much more noise survives a blur than would if neighbouring pixels were independent.

    Resampling and compression smooth away the fine noise by which `noise_map` judges.
    """
    height, width = (n - n % 2 for n in plane.shape)
    if min(height, width) < 16:
        return 1.0
    even = plane[:height, :width]
    fine, coarse = (
        np.quantile(filters.noise_map(filters.binned(even, factor), 6 / factor)[::4, ::4], 0.25)
        for factor in (1, 2)
    )
    return float(np.clip(2 * coarse / (fine + 1e-12), 1, MOST_GRAININESS))


def local_statistics(plane: np.ndarray, radii: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel less its window's mean, and that window's SD, though no less than T.

    A pixel's window is the smallest whose SD reaches T, or else the largest. The quotient of the
    two is the paper's normalised image.
    """
    least = np.float32((SD_SHARE * plane.std()) ** 2 + 1e-12)
    squares = np.square(plane)
    mean, variance = np.zeros_like(plane), np.zeros_like(plane)
    for radius in reversed(radii):
        here = _window_mean(plane, radius)
        varies = _window_mean(squares, radius) - np.square(here)
        chosen = ((varies >= least) | (radius == radii[-1])).view(np.uint8)
        cv2.copyTo(here, chosen, mean)
        cv2.copyTo(varies, chosen, variance)
    return plane - mean, np.sqrt(np.maximum(variance, least))


def _otsu_level(normalised: np.ndarray) -> float:
    # Unclipped, the dark halo around objects is the class that Otsu's rule splits off.
    return max(filters.otsu(np.clip(normalised, -0.5, 3)), LOWEST_LEVEL)


def _window_mean(plane: np.ndarray, radius: int) -> np.ndarray:
    return cv2.blur(plane, (2 * radius + 1,) * 2, borderType=cv2.BORDER_REFLECT)
