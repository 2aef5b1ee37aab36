"""Dye that fills cells and their processes, outside the mitochondria."""

import cv2
import numpy as np
from numpy.random import Generator

from mitoj.filters import depth, gaussian
from mitoj.simulate.centrelines import Tubule
from mitoj.simulate.chance import between, sometimes
from mitoj.simulate.drawing import Stain, draw, smooth_noise


def cytosol(
    rng: Generator, bodies: list[list[Tubule]], shape: tuple[int, int], grid: float, most: float
) -> np.ndarray:
    """The dye (Y, X) that fills thin processes or small cells, at a level up to `most`."""
    stain = Stain(
        along=rng.uniform(0.03, 0.15),
        speckle=sometimes(rng, 0.4, 0, 0.2),
        roundness=sometimes(rng, 0.6, 0.1, 0.6),
    )
    return between(rng, 0.05, most) * draw(rng, bodies, shape, grid, stain).dye


def flat_cells(rng: Generator, shape: tuple[int, int], grid: float) -> np.ndarray:
    """Cells that the dye fills, with a sharp edge, a stained rim, and a thick middle."""
    light = np.zeros(shape, np.float32)
    for _ in range(rng.integers(1, 5 if grid > 0.08 else 3)):
        corners = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(5, 12)))
        reach = rng.uniform(40, 130) * rng.uniform(0.6, 1.3, (len(corners), 1))
        points = rng.uniform(0, shape) + reach * np.column_stack([np.cos(corners), np.sin(corners)])
        polygon = cv2.fillPoly(np.zeros(shape, np.float32), [points.astype(np.int32)], (1.0,))
        ragged = sometimes(rng, 0.7, 0, 0.15) * smooth_noise(rng, shape, rng.uniform(8, 25))
        inside = gaussian(polygon, between(rng, 1.5, 10)) + ragged > 0.6
        deep = depth(inside).clip(max=200)
        level = between(rng, 0.07, 0.5)
        rim = np.exp(-np.square(deep / rng.uniform(2.5, 7)))
        rim *= np.exp(0.5 * smooth_noise(rng, shape, rng.uniform(10, 40)))
        rim = np.minimum(level * sometimes(rng, 0.85, 0.4, 2.5) * rim, 0.5)
        middle = sometimes(rng, 0.6, 0, 1.2) * (1 - np.exp(-np.square(deep / rng.uniform(20, 60))))
        mottle = rng.uniform(0, 0.12) * smooth_noise(rng, shape, rng.uniform(4, 14))
        light += inside * (rim + (level + middle) * np.exp(mottle))
    return gaussian(light, rng.uniform(0.8, 2))


def flooded_cells(rng: Generator, shape: tuple[int, int]) -> np.ndarray:
    """The dye (Y, X) that fills whole cells, seen at a low magnification.

    Each is a thin sheet with blebs, and a dome up to about 1 high that holds the nucleus. A
    narrower dome would look like a giant mitochondrion on finer pixels.
    """
    light = np.zeros(shape, np.float32)
    y, x = np.indices(shape, np.float32)
    for _ in range(rng.integers(2, 7)):
        centre, size = rng.uniform(0, shape), between(rng, 50, 110)
        corners = np.exp(1j * np.sort(rng.uniform(0, 2 * np.pi, rng.integers(6, 14))))
        corners *= size * rng.uniform(0.7, 1.3, len(corners))
        stretch = between(rng, 1, 2.2)
        corners = (corners.real * stretch + 1j * corners.imag / stretch) * 1j ** rng.uniform(0, 4)
        points = (centre + corners.view(float).reshape(-1, 2)).astype(np.int32)
        sheet = cv2.fillPoly(np.zeros(shape, np.float32), [points], (1.0,))
        blebs = np.zeros(shape, np.float32)
        for point in points[rng.random(len(points)) < sometimes(rng, 0.7, 0, 0.6)]:
            cv2.circle(blebs, point.tolist(), int(rng.integers(7, 18)), (rng.uniform(1, 2),), -1)
        ragged = 0.12 * smooth_noise(rng, shape, rng.uniform(8, 20))
        inside = gaussian(np.maximum(sheet, blebs > 0), rng.uniform(2, 5)) + ragged > 0.55
        height = between(rng, 0.4, 1)
        away = np.hypot(x - centre[0], y - centre[1]) / rng.uniform(26, 50)
        dome = np.exp(-np.square(away)) * (1 - np.exp(-depth(inside).clip(max=200) / 8))
        dome += sometimes(rng, 0.6, -0.15, 0.35) * gaussian((away < 0.7).astype(np.float32), 2)
        level = between(rng, 0.07, 0.3) * np.maximum(gaussian(blebs, 2), 1)
        mottle = rng.uniform(0, 0.08) * smooth_noise(rng, shape, rng.uniform(8, 20))
        light = np.maximum(light, inside * height * (level + dome.clip(0)) * np.exp(mottle))
    return gaussian(light, rng.uniform(1.5, 3))
