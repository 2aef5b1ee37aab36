"""How bright the mitochondria are, from place to place."""

from dataclasses import dataclass

import cv2
import numpy as np

from mitoj.filters import largest_around, least_around, noise_residual

# Sizes are in blocks, which are about 0.32 µm wide.
NEAR = 5
"""The reach within which a tubule's top and its background are sought."""
GLARE = 15
"""So far from something bright, what is faint may be its haze."""
PATCH = 8
"""A patch has detail within `NEAR` of every block in this reach, which a speck has not."""
AROUND, COVERED = 20, (0.01, 0.03)
"""A cell has the middles of patches on this share of the blocks in this reach; dust on fewer."""
ABOVE_NOISE, OUTSHONE = (5, 8), (3, 6)
"""Through these ratios, detail comes to count as a cell's, and that cell as hidden by another."""
FULL_SCALE = 80
"""No cell is raised further than one of this height over the noise, or it would come and go."""


@dataclass(frozen=True)
class Brightness:
    """Levels on the grid of an image's blocks, all float32.

    Attributes
    ----------
    low, high
        The background, and the height above it of the brightest thing nearby.
    bright
        That height in the image's bright places.
    dimness
        1, except in cells that something far brighter would hide: there their share of `bright`.
        Haze and lone specks are no cells, and so stay as faint as they are.
    """

    low: np.ndarray
    high: np.ndarray
    bright: float
    dimness: np.ndarray


def brightness(blocks: np.ndarray) -> Brightness:
    """Of a float32 image (Y, X) of values up to about 1, averaged in blocks."""
    low = cv2.GaussianBlur(least_around(cv2.blur(blocks, (3, 3)), NEAR), (0, 0), 3)
    high = largest_around(blocks - low, NEAR).clip(0)
    bright = float(max(np.quantile(high, 0.97), 0.1 * high.max(), 1e-9))

    detail = largest_around(blocks - largest_around(least_around(blocks, 2), 2), NEAR)
    noise = np.quantile(largest_around(np.abs(noise_residual(blocks)), 2), 0.05) + 1e-4
    patches = _ramp(least_around(detail, PATCH) / noise, *ABOVE_NOISE)
    cell = largest_around(_ramp(cv2.blur(patches, (2 * AROUND + 1,) * 2), *COVERED), AROUND // 2)
    share = (largest_around(high, GLARE) / bright).clip(1e-3)
    least = min(FULL_SCALE * noise / bright, 1)
    dimness = share ** (cell * _ramp(1 / share, *OUTSHONE))
    return Brightness(low, high, bright, dimness.clip(least))


def _ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    return ((values - start) / (end - start)).clip(0, 1)
