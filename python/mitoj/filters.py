"""Image filters that segmenting, finding cells and judging quality have in common."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import ndimage

# Blind to ramps and to lines along either axis. Of unit norm, so white noise keeps its SD.
_SECOND_DIFFERENCE = np.array([1, -2, 1], np.float32) / np.float32(np.sqrt(6))
_RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)


def filled(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Pixels as finite float32, and where they lie outside the image (None if nowhere).

    Pixels outside mirror those inside, so that the border is no edge and the noise goes on.
    """
    values = np.ascontiguousarray(pixels, np.float32)
    if pixels.dtype.kind != "f" or not (outside := ~np.isfinite(values)).any():
        return values, None
    values = np.where(outside, np.float32(0), values)
    shape = (-1, *values.shape[-2:])
    for plane, gap in zip(values.reshape(shape), outside.reshape(shape), strict=True):
        if gap.any() and not gap.all():
            nearest = ndimage.distance_transform_edt(gap, None, False, True)[:, gap]
            last = np.array(gap.shape)[:, None] - 1
            mirrored = np.clip(2 * nearest - np.nonzero(gap), 0, last)
            plane[gap] = plane[tuple(np.where(gap[tuple(mirrored)], nearest, mirrored))]
    return values, outside


def gaussian(plane: np.ndarray, sigma: float) -> np.ndarray:
    """A (Y, X) float32 plane blurred by `sigma` pixels, in a time that does not grow with it."""
    if sigma < 8:
        return cv2.GaussianBlur(plane, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)
    step = int(sigma / 3)
    return resized(gaussian(binned(plane, step), sigma / step), plane.shape)


def resized(plane: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """A (Y, X) float32 plane on another grid over the same field; shrinking averages."""
    if tuple(shape) == plane.shape:
        return plane
    shrinks = shape[0] <= plane.shape[0] and shape[1] <= plane.shape[1]
    how = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(plane, (shape[1], shape[0]), interpolation=how)


def grid_shape(shape: Sequence[int], spacing: Sequence[float], step: float) -> tuple[int, ...]:
    """The shape of a grid of `step` over a field of `shape` pixels of `spacing`."""
    return tuple(max(1, round(n * size / step)) for n, size in zip(shape, spacing, strict=True))


def binned(plane: np.ndarray, factor: float) -> np.ndarray:
    """A (Y, X) float32 plane with pixels `factor` times as wide."""
    return resized(plane, grid_shape(plane.shape, (1, 1), factor))


def noise_residual(plane: np.ndarray) -> np.ndarray:
    """What is left of a float32 plane without its structure; its SD is that of white noise."""
    return cv2.sepFilter2D(plane, -1, _SECOND_DIFFERENCE, _SECOND_DIFFERENCE)


def noise_map(plane: np.ndarray, reach: float) -> np.ndarray:
    """The SD of the noise within `reach` pixels of each pixel. Shot noise grows with the light."""
    return np.sqrt(gaussian(np.square(noise_residual(plane)), reach))


def blurred_noise(sigma: float) -> float:
    """The share of white noise's SD that a plane keeps under a blur of `sigma` pixels."""
    return float(np.square(cv2.getGaussianKernel(2 * int(4 * sigma) + 3, sigma)).sum())


def without_hot_pixels(plane: np.ndarray) -> np.ndarray:
    """Level each pixel that outshines its neighbours by more than any real structure's height."""
    around = cv2.dilate(plane, _RING, borderType=cv2.BORDER_REFLECT_101)
    hot = plane - around > np.minimum(plane, around).max() - plane.min()
    return np.where(hot, cv2.medianBlur(plane, 3), plane) if hot.any() else plane


def otsu(values: np.ndarray) -> float:
    """Otsu's threshold: the level that best parts the values into two classes."""
    low, high = float(values.min()), float(values.max())
    if low == high:
        return high
    levels = ((values.reshape(1, -1) - low) * (255 / (high - low))).astype(np.uint8)
    return low + (cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[0] + 1) * (high - low) / 255


def components(mask: np.ndarray, diagonal: bool = True) -> np.ndarray:
    """The connected parts of a 2D or 3D mask as int32, numbered in the order of the rows."""
    rank = mask.ndim
    return ndimage.label(mask, ndimage.generate_binary_structure(rank, rank if diagonal else 1))[0]


def parts_holding(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The connected parts of a mask that hold a seed."""
    labels = components(mask)
    seeded = np.zeros(labels.max() + 1, bool)
    seeded[labels[seeds]] = True
    seeded[0] = False
    return seeded[labels]


def at_border(pixels: np.ndarray) -> np.ndarray:
    """Where a plane or volume ends: its outermost pixels, and those beside a NaN."""
    border = np.pad(np.zeros([max(0, n - 2) for n in pixels.shape], bool), 1, constant_values=True)
    border = border[tuple(map(slice, pixels.shape))]
    if pixels.dtype.kind == "f" and (outside := ~np.isfinite(pixels)).any():
        return border | ndimage.maximum_filter(outside, 3)
    return border


def is_ground(mask: np.ndarray) -> bool:
    """Whether a mask covers most of its planes and nearly all their edge, as a background does."""
    edge = np.concatenate([mask[..., [0, -1], :].ravel(), mask[..., [0, -1]].ravel()])
    return bool(edge.mean() > 0.8 and mask.mean() > 0.6)


def largest_around(plane: np.ndarray, reach: int) -> np.ndarray:
    """The largest value within `reach` pixels along both axes."""
    return cv2.dilate(plane, np.ones((2 * reach + 1,) * 2, np.uint8))


def least_around(plane: np.ndarray, reach: int) -> np.ndarray:
    """The least value within `reach` pixels along both axes."""
    return cv2.erode(plane, np.ones((2 * reach + 1,) * 2, np.uint8))


def curvatures(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A float32 plane's downward curvature per pixel², across a bright line and along it."""
    yy = cv2.Sobel(plane, -1, 0, 2, ksize=1, scale=-0.5)
    xx = cv2.Sobel(plane, -1, 2, 0, ksize=1, scale=-0.5)
    mean, spread = xx + yy, cv2.magnitude(xx - yy, cv2.Sobel(plane, -1, 1, 1, ksize=1, scale=0.25))
    return mean + spread, mean - spread


def disc(radius: float) -> np.ndarray:
    """A round structuring element."""
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius) + 1,) * 2)


def depth(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest that is not in a (Y, X) mask."""
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def nearest_resized(labels: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """(Y, X) labels on another grid over the same field."""
    rows, columns = (
        ((np.arange(new) + 0.5) * (old / new)).astype(np.intp)
        for old, new in zip(labels.shape, shape, strict=True)
    )
    return labels[rows][:, columns]


def faintest(pixels: np.ndarray, binning: float) -> float:
    """The least contrast that is more than a few stray photons, once `binning` pixels are averaged.

    It is half the step from the darkest value to the next, which matters only in sparse counts.
    """
    low = pixels.min()
    return float(np.where(pixels > low, pixels, pixels.max()).min() - low) / 2 / max(binning, 1)
