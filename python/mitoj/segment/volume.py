"""Segmentation of stacks, whose voxels and whose blur are deeper than wide."""

import cv2
import numpy as np

from mitoj import filters
from mitoj.segment.axial import rounded
from mitoj.segment.brightness import brightness
from mitoj.segment.cytosol import BLOCK, above_glow

# Sizes are in µm.
FINEST_PIXEL = 0.08
BLUR, AXIAL_BLUR = 0.1, 0.25
SURROUND = 0.3
FAR_SHARE = 0.3
"""This share of the surround is three times as wide, so that swollen bodies keep a thick wall."""
SHARPENING = 0.25
"""In µm²: how much of the curvature along z is taken off, which parts tubules that cross."""
# As the typical SNR falls through this range, the blur widens and the sharpening lessens.
SNR_RANGE, WIDER, MILDER = (8, 16), 0.3, 0.8
# The surface lies at a share of the highest contrast within a (z, lateral) reach. A lower share
# over a longer reach removes the ghosts of what is out of focus, yet keeps dim necks.
PEAK_SHARE, PEAK_REACH = 0.33, (0.4, 0.35)
GHOST_SHARE, GHOST_REACH = 0.25, (1.2, 0.5)
# Shares of Otsu's level: the lowest surface, and what an object must somewhere reach.
LEVEL_SHARE, SEED_SHARE = 0.4, 0.8
# Every voxel of an object stands this many noise SD above its surroundings, and its peak this many.
GATE, PEAK_GATE = 2.5, 7.0
SMALLEST_VOLUME = 0.012
AREAS, BRIGHTEST = (3, 10), 8
"""Specks of dye cover under the first area, in µm², and a network over the second. Beside one,
they count as at most so many times as bright."""


def foreground(stack: np.ndarray, spacing: tuple[float, ...], threshold: float = 0.5) -> np.ndarray:
    """The mitochondria of a stack, as a mask of its shape.

    Parameters
    ----------
    stack
        (Z, Y, X) finite float32.
    spacing
        (z, y, x) in µm.
    threshold
        Scales the levels at which the surface lies: lower is looser.
    """
    low, span = stack.min(), np.ptp(stack)
    if not span:
        return np.zeros(stack.shape, bool)
    step, pixel = spacing[0], max(FINEST_PIXEL, min(spacing[1:]))
    grid = filters.grid_shape(stack.shape[1:], spacing[1:], pixel)
    planes = [filters.resized(filters.without_hot_pixels((p - low) / span), grid) for p in stack]
    contrast, noise = _contrast(planes, step, pixel, gentleness=0)
    # Sharpening costs signal, so a starved stack gives some of it up.
    snr = _typical_snr(contrast, noise, _level(contrast.max(axis=0), pixel))
    if gentleness := float(np.interp(snr, SNR_RANGE, (1, 0))):
        del contrast, noise
        contrast, noise = _contrast(planes, step, pixel, gentleness)
    allowed, clear = above_glow(planes, contrast, step, pixel, BLUR)
    del planes
    # A dead cell's edge counts for no more than the brightest mitochondrion.
    level = _level(np.minimum(contrast.max(axis=0), contrast.max(where=allowed, initial=0)), pixel)
    faintest = filters.faintest(stack, stack.size / contrast.size) / span
    margin = _margin(contrast, noise, allowed, level, faintest, (step, pixel), 2 * threshold)
    del contrast, noise, allowed
    margin[_cavities(margin > 0)] *= -1
    if grid != stack.shape[1:]:
        margin = np.stack([filters.resized(plane, stack.shape[1:]) for plane in margin])
    clear = filters.nearest_resized(clear, stack.shape[1:])
    return tidied(rounded(margin, spacing, clear), spacing)


def tidied(mask: np.ndarray, spacing: tuple[float, ...]) -> np.ndarray:
    """A mask without the spikes, pinholes and specks that would read as branches and loops."""
    sigmas = BLUR / spacing[2], BLUR / spacing[1]
    smooth = [
        cv2.GaussianBlur(plane * np.uint8(255), (0, 0), sigmas[0], sigmaY=sigmas[1]) > 0.35 * 255
        for plane in mask
    ]
    labels = filters.components(np.stack(smooth))
    large = np.bincount(labels[labels > 0], minlength=1) * np.prod(spacing) >= SMALLEST_VOLUME
    return large[labels]


def _cavities(mask: np.ndarray) -> np.ndarray:
    """The hollows of wide bodies, whose middle has no contrast with its surroundings.

    The stack's edge may cut one open, but only true background reaches from side to side.
    """
    gaps = filters.components(~mask, diagonal=False)
    enclosed = np.arange(gaps.max() + 1) > 0
    for axis in range(3):
        enclosed[np.intersect1d(gaps.take(0, axis), gaps.take(-1, axis))] = False
    return enclosed[gaps]


def _contrast(
    planes: list[np.ndarray], step: float, pixel: float, gentleness: float
) -> tuple[np.ndarray, np.ndarray]:
    """How far each voxel stands above its surroundings once z is sharpened, and its noise's SD."""
    wider = 1 + WIDER * gentleness
    blur, surround = max(wider * BLUR / pixel, 0.5), max(wider * SURROUND / pixel, 1.5)

    def lateral(plane: np.ndarray) -> np.ndarray:
        near, far = filters.gaussian(plane, surround), filters.gaussian(plane, 3 * surround)
        return filters.gaussian(plane, blur) - (1 - FAR_SHARE) * near - FAR_SHARE * far

    impulse = np.zeros((65, 65), np.float32)
    impulse[32, 32] = 1
    axial = _axial_filter(len(planes), step, SHARPENING * (1 - MILDER * gentleness))
    contrast = np.tensordot(axial, np.stack([lateral(plane) for plane in planes]), 1)
    variance = np.stack([np.square(filters.noise_map(plane, 2.5)) for plane in planes])
    variance = np.tensordot(np.square(axial) * np.square(lateral(impulse)).sum(), variance, 1)
    return contrast, np.sqrt(variance, out=variance)


def _axial_filter(slices: int, step: float, sharpening: float) -> np.ndarray:
    """(Z, Z): smoothing along z, less a share of the curvature. The end slices are mirrored."""
    gaussian = cv2.getGaussianKernel(2 * int(4 * AXIAL_BLUR / step) + 3, AXIAL_BLUR / step).ravel()
    kernel = np.pad(gaussian, 1) - sharpening * np.convolve(gaussian, [1, -2, 1]) / step**2
    rows = np.eye(slices, dtype=np.float32)
    return cv2.filter2D(rows, -1, kernel[:, None], borderType=cv2.BORDER_REFLECT)


def _level(top: np.ndarray, pixel: float) -> np.ndarray:
    """(Y, X): Otsu's level, and a lower one in cells that a far brighter one would hide.

    It is taken from the `top` contrast along z and under a root, so that empty slices and bright
    spots lose say.
    """
    top = np.maximum(top, 0)
    speck, network = np.quantile(top, np.clip(1 - np.divide(AREAS, top.size * pixel**2), 0, 1))
    if network > speck / 3:
        top = np.minimum(top, BRIGHTEST * speck)
    dimness = brightness(filters.binned(top, max(BLOCK / pixel, 1))).dimness
    dimness = filters.resized(dimness, top.shape)
    return filters.otsu(np.sqrt(top / dimness)) ** 2 * dimness


def _typical_snr(contrast: np.ndarray, noise: np.ndarray, level: np.ndarray) -> float:
    """The contrast over the noise within the mitochondria."""
    bright = contrast > 2 * level
    return float(contrast[bright].sum() / noise[bright].sum()) if noise[bright].any() else np.inf


def _margin(
    contrast: np.ndarray,
    noise: np.ndarray,
    allowed: np.ndarray,
    level: np.ndarray,
    faintest: float,
    voxel: tuple[float, float],
    strictness: float,
) -> np.ndarray:
    """(Z, Y, X): positive within mitochondria, and passing smoothly through 0 at their surface."""
    level = strictness * level

    def highest(reach: tuple[float, float], share: float) -> np.ndarray:
        along = np.ones((2 * max(round(reach[0] / voxel[0]), 1) + 1, 1), np.uint8)
        around = filters.disc(max(reach[1] / voxel[1], 1))
        peaks = np.stack([cv2.dilate(plane, around) * (share * strictness) for plane in contrast])
        return cv2.dilate(peaks.reshape(len(peaks), -1), along).reshape(peaks.shape)

    floor = highest(PEAK_REACH, PEAK_SHARE)
    np.maximum(floor, highest(GHOST_REACH, GHOST_SHARE), out=floor)
    np.maximum(floor, GATE * noise, out=floor)
    margin = contrast - np.maximum(floor, np.maximum(LEVEL_SHARE * level, 1e-5), out=floor)
    margin[(margin > 0) & ~allowed] *= -1
    inside = margin > 0
    seeds = inside & (contrast > np.maximum(SEED_SHARE * level, faintest))
    seeds &= contrast > PEAK_GATE * noise
    # At the sides, the filters count mirrored noise twice.
    seeds[:, [0, -1]] = seeds[:, :, [0, -1]] = False
    margin[inside & ~filters.parts_holding(inside, seeds)] *= -1
    return margin
