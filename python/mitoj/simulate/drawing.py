"""Turn centrelines into pixels: true outlines, and the dye within them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from mitoj.simulate.centrelines import STEP, Mitochondrion, undulation

LONG = 1.6
"""µm. Only longer tubules are ever faint, since a faint speck looks just like a vesicle."""


@dataclass(frozen=True)
class Stain:
    """How dye lies in mitochondria.

    Attributes
    ----------
    between, along, speckle
        The SD of the log brightness between objects, along a tubule, and from place to place.
    roundness
        1 is a filled cylinder seen from above, and 0 a flat slice through one.
    hollow
        The share of the dye that is in the outer membrane.
    cristae
        From 0 to 1, the depth of the bands across a tubule.
    roughness
        The SD of the outline's small bumps, in µm.
    margin
        How far the outline lies outside the dye, in µm, as it does around a stained matrix.
    faintest
        The brightness towards which some brighter, long tubules fall. By default none does.
    """

    between: float = 0.2
    along: float = 0.12
    speckle: float = 0.0
    roundness: float = 0.5
    hollow: float = 0.0
    cristae: float = 0.0
    roughness: float = 0.0
    margin: float = 0.0
    faintest: float = np.inf


@dataclass(frozen=True)
class Drawing:
    """Mitochondria as arrays (Y, X).

    Attributes
    ----------
    dye
        About 1 within a tubule.
    covered
        The share of each pixel that is within an outline.
    labels
        The mitochondria, numbered from 1 in their given order.
    height
        A value of unit SD that rises and falls slowly along each tubule.
    """

    dye: np.ndarray
    covered: np.ndarray
    labels: np.ndarray
    height: np.ndarray


def smooth_noise(rng: Generator, shape: tuple[int, ...], period: float) -> np.ndarray:
    """A float32 field of about unit SD, with a new value every `period` pixels."""
    knots = rng.standard_normal([int(side / period) + 2 for side in shape], np.float32)
    field = cv2.resize(knots, None, fx=period, fy=period, interpolation=cv2.INTER_CUBIC)
    return field[: shape[0], : shape[1]]


def draw(
    rng: Generator,
    mitochondria: list[Mitochondrion],
    shape: tuple[int, int],
    pixel_size: float,
    stain: Stain,
    least_radius: float = 0.0,
) -> Drawing:
    """Draw mitochondria. The outline, but not the dye, is at least `least_radius` µm in radius."""
    dye, covered, height = np.zeros((3, *shape), np.float32)
    labels = np.zeros(shape, np.int32)
    bumps = stain.roughness * smooth_noise(rng, shape, max(0.3 / pixel_size, 1))
    groups: dict[int, list[np.ndarray]] = {}
    for label, mitochondrion in enumerate(mitochondria, 1):
        level = max(rng.lognormal(0, stain.between), 0.42)
        for tubule in mitochondrion:
            count = len(tubule.radii)
            brightness = level * np.exp(stain.along * undulation(rng, count, rng.uniform(0.4, 2)))
            if stain.cristae:
                band = np.cumsum(STEP / 0.25 * np.exp(0.5 * undulation(rng, count, 0.2)))
                brightness *= 1 + stain.cristae * np.cos(2 * np.pi * band)
            if stain.faintest < level and count * STEP > LONG and rng.random() < 0.3:
                brightness *= _fading(rng, count, stain.faintest / level)
            rise = undulation(rng, count, rng.uniform(1, 3.5))
            rise -= rise[np.abs(rise).argmin()]  # every tubule is in focus somewhere
            rows = np.column_stack(
                [tubule.points, tubule.radii, brightness, rise, np.full(count, label)]
            )
            # Each pixel follows its nearest centreline, which is right only among like radii.
            groups.setdefault(round(2 * np.log(tubule.radii.max())), []).append(rows)
    for group in groups.values():
        at, distance, point = _nearest(np.concatenate(group), shape, pixel_size, least_radius)
        radius, brightness, rise, label_at = point[:, 2:].T
        distance += bumps[at]
        inside = np.clip(0.5 + (np.maximum(radius, least_radius) - distance) / pixel_size, 0, 1)
        light = brightness * _profile(
            distance, np.maximum(radius - stain.margin, radius / 2), pixel_size, stain
        )
        height[at] = np.where(light > dye[at], rise, height[at])
        dye[at] = np.maximum(dye[at], light)
        labels[at] = np.where(inside > np.maximum(covered[at], 0.5), label_at, labels[at])
        covered[at] = np.maximum(covered[at], inside)
    if stain.speckle:
        period = max(rng.uniform(0.1, 0.5) / pixel_size, 1)
        dye *= np.exp(stain.speckle * smooth_noise(rng, shape, period))
    return Drawing(dye, covered, labels, height)


def _fading(rng: Generator, count: int, least: float) -> np.ndarray:
    """A factor along a tubule that falls from 1 towards `least`: at once, or on the way."""
    position = np.arange(count) * STEP
    start = -np.inf if rng.random() < 0.4 else rng.uniform(0, position[-1] - LONG / 2)
    gone = np.clip((position - start) / rng.uniform(0.3, 2), 0, 1)
    return least ** (gone * rng.uniform(0.5, 1))


def _nearest(
    points: np.ndarray, shape: tuple[int, int], pixel_size: float, least_radius: float
) -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
    """The pixels near `points` (rows of y, x, radius, ...), their distance, and their point."""
    reach = int((max(points[:, 2].max(), least_radius) + 0.1) / pixel_size) + 2
    padded = np.add(shape, 2 * reach)
    pixel = np.floor(points[:, :2] / pixel_size).astype(int) + reach
    seen = np.flatnonzero(((pixel >= 0) & (pixel < padded)).all(axis=1))
    if not len(seen):
        return (seen, seen), np.empty(0), points[:0]
    owner = np.full(padded, -1, np.int32)
    owner[tuple(pixel[seen].T)] = seen
    away = (owner < 0).view(np.uint8)
    rough, seed = cv2.distanceTransformWithLabels(
        away, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    image = np.s_[reach:-reach, reach:-reach]
    y, x = np.nonzero(rough[image] < reach)
    point = points[owner[owner >= 0][seed[image][y, x].astype(int) - 1]]
    distance = np.hypot((y + 0.5) * pixel_size - point[:, 0], (x + 0.5) * pixel_size - point[:, 1])
    return (y, x), distance, point


def _profile(
    distance: np.ndarray, radius: np.ndarray, pixel_size: float, stain: Stain
) -> np.ndarray:
    """The dye seen at a distance from the centreline."""
    flat = np.clip(0.5 + (radius - distance) / pixel_size, 0, 1)
    chord = np.sqrt(np.clip(1 - (distance / (radius + 0.3 * pixel_size)) ** 2, 0, 1))
    thickness = np.sqrt(np.minimum(radius, 1.2) / 0.2) * 1.2
    filled = flat * (1 - stain.roundness + stain.roundness * chord * thickness)
    rim = 1.6 * np.exp(-0.5 * ((distance - radius + 0.04) / max(0.03, pixel_size / 2)) ** 2)
    return (1 - stain.hollow) * filled + stain.hollow * rim
