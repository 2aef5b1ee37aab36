"""What the network learns from: normalised images with their truth, and patches of real ones."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

GAP_WEIGHT = 4.0
CENTRE_WEIGHT = 2.5

Example = np.ndarray
"""float16 (3, Y, X): the normalised image, the truth from 0 to 1, and each pixel's weight."""


def example(image: np.ndarray, truth: np.ndarray, known: np.ndarray | float = 1.0) -> Example:
    """Stack an example, weighing most the pixels that decide what is joined to what.

    Those are the middle of narrow gaps and the centrelines. Pixels not `known` weigh nothing.
    """
    mask = truth > 0.5
    gaps, centres = _medial(~mask, 2.3), _medial(mask, np.inf)
    weight = (1 + GAP_WEIGHT * gaps + CENTRE_WEIGHT * centres) * known
    return np.stack([image, truth, weight], dtype=np.float16)


def _medial(region: np.ndarray, depth: float) -> np.ndarray:
    """The ridge of the region's distance map, where that is at most `depth` pixels."""
    distance = cv2.distanceTransform(region.view(np.uint8), cv2.DIST_L2, 5).clip(max=100)
    ridge = distance - cv2.blur(distance, (3, 3)) > 0.27
    return ridge & (distance <= depth)


class Real:
    """Patches of a few real examples, varied further since they cannot be made anew.

    Each is turned by any angle, scaled, and given extra noise of an SD up to `noise`. Most lie
    on mitochondria.
    """

    def __init__(self, examples: Sequence[Example], noise: float) -> None:
        self.examples, self.noise = examples, noise
        odds = [((truth + 0.1) * (weight > 0))[::8, ::8] for _, truth, weight in examples]
        self.cumulative = [place.cumsum(dtype=float) for place in odds]

    def patch(self, rng: Generator, side: int) -> np.ndarray:
        """A random float32 (3, side, side)."""
        index = int(rng.integers(len(self.examples)))
        source, odds = self.examples[index], self.cumulative[index]
        place = np.searchsorted(odds, rng.uniform(0, odds[-1]))
        y, x = 8 * np.array(divmod(place, -(-source.shape[2] // 8))) + rng.uniform(-30, 30, 2)
        top, left = max(int(y) - side, 0), max(int(x) - side, 0)
        around = source[:, top : top + 2 * side, left : left + 2 * side].astype(np.float32)
        centre = np.array([x - left, y - top])
        turn = cv2.getRotationMatrix2D(
            centre.tolist(), rng.uniform(0, 360), rng.uniform(0.85, 1.18)
        )
        turn[:, 2] += side / 2 - centre
        if rng.random() < 0.5:  # interpolation smooths the noise, so half stay on their grid
            turn = np.column_stack([np.eye(2), np.round(side / 2 - centre)])
        image, truth, weight = (
            cv2.warpAffine(layer, turn, (side, side), borderMode=border)
            for layer, border in zip(around, (cv2.BORDER_REFLECT, 0, 0), strict=True)
        )
        noise = self.noise * rng.random() ** 2 * rng.standard_normal(image.shape, np.float32)
        return np.stack([image + noise, truth, weight])
