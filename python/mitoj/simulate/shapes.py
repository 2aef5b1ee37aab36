"""Single mitochondria as ragged masks, each with the subtype that its true geometry gives it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from mitoj.simulate.centrelines import Tubule
from mitoj.simulate.drawing import smooth_noise
from mitoj.simulate.families import FAMILIES, Sketch
from mitoj.simulate.rubric import Geometry
from mitoj.subtype.mosaic import mosaic

GRID = 0.025
"""The pixel size in µm at which a shape is kept."""
PIXEL_SIZES = (0.03, 0.2)
SHEET = 100


@dataclass(frozen=True)
class Shape:
    """A (Y, X) uint8 `mask` of 0 and 255, at `GRID` µm a pixel."""

    mask: np.ndarray
    geometry: Geometry

    def sample(self, pixel_size: float, angle: float = 0.0, mirror: bool = False) -> np.ndarray:
        """The boolean mask that a camera would see, turned by `angle` radians."""
        return turned(self.mask, GRID / pixel_size, angle, mirror)


@dataclass(frozen=True)
class Sheet:
    """Shapes side by side: (Y, X) `labels`, counted from 1 in the order of `shapes`."""

    labels: np.ndarray
    pixel_size: float
    shapes: list[Shape]

    @property
    def subtypes(self) -> list[str]:
        return [shape.geometry.subtype for shape in self.shapes]


def turned(mask: np.ndarray, zoom: float, angle: float, mirror: bool) -> np.ndarray:
    """A uint8 mask of 0 and 255 on another grid, as a boolean one without margins."""
    cos, sin = np.array([np.cos(angle), np.sin(angle)]) * zoom
    turn = np.array([[cos, -sin], [sin, cos]]) * [-1 if mirror else 1, 1]
    height, width = mask.shape
    corners = turn @ [[0, width, 0, width], [0, 0, height, height]]
    size = np.ceil(np.ptp(corners, axis=1)).astype(int) + 1
    matrix = np.column_stack([turn, -corners.min(axis=1)])
    return _cropped(cv2.warpAffine(mask, matrix, size.tolist()) > 127)


def sheets(rng: Generator, count: int) -> Iterator[Sheet]:
    """`count` shapes, on sheets whose pixel sizes span those of light microscopes."""
    for first in range(0, count, SHEET):
        pixel_size = float(np.exp(rng.triangular(*np.log([PIXEL_SIZES[0], 0.075, PIXEL_SIZES[1]]))))
        yield sheet(rng, min(SHEET, count - first), pixel_size)


def sheet(rng: Generator, count: int, pixel_size: float) -> Sheet:
    """`count` shapes that keep their pieces and holes at this pixel size in µm."""
    families, shares = zip(*FAMILIES.items(), strict=True)
    shapes: list[Shape] = []
    masks = []
    while len(shapes) < count:
        radius = float(np.clip(rng.lognormal(np.log(0.21), 0.36), 0.08, 0.6))
        family = families[rng.choice(len(families), p=np.divide(shares, sum(shares)))]
        shape = realise(rng, family(rng, max(radius, pixel_size * rng.uniform(0.9, 1.6))))
        if shape is None:
            continue
        mask = shape.sample(pixel_size, rng.uniform(0, 2 * np.pi), rng.random() < 0.5)
        if _pieces(mask) == 1 and min(_holes(mask), 2) == min(shape.geometry.holes, 2):
            shapes.append(shape)
            masks.append(_fray(rng, mask, pixel_size))
    return Sheet(mosaic(masks), pixel_size, shapes)


def realise(rng: Generator, sketch: Sketch | None) -> Shape | None:
    """Draw a sketch with a soft, bumpy outline. None if it falls apart or fuses by accident."""
    if sketch is None:
        return None
    radii = sketch.tubules[0].radii
    radius = min(float(np.median(radii)), 1.4 * radii.min())
    softness = min(radius, 0.3) * rng.uniform(0.25, 0.6) / GRID
    cover = cv2.GaussianBlur(_discs(sketch.tubules, int(3 * softness) + 2), (0, 0), softness)
    bumps = smooth_noise(rng, cover.shape, rng.uniform(0.12, 0.5) / GRID)
    level = 120 + np.clip(rng.uniform(0, 55) * bumps, -100, 100)
    mask = _cropped(cover > level)
    holes = _holes(mask)
    if _pieces(mask) != 1 or (sketch.holes is not None and holes != sketch.holes):
        return None
    image = np.pad(mask, 1).view(np.uint8) * np.uint8(255)
    known: dict[str, Any] = {**sketch.known, **_proportions(image, sketch.length), "holes": holes}
    return Shape(image, Geometry(**known))


def _discs(tubules: list[Tubule], margin: int) -> np.ndarray:
    centres = np.concatenate([tubule.points for tubule in tubules])[:, ::-1] / GRID
    radii = np.concatenate([tubule.radii for tubule in tubules])[:, None] / GRID
    centres -= (centres - radii).min(axis=0) - margin
    width, height = (centres + radii).max(axis=0).astype(int) + margin + 1
    canvas = np.zeros((height, width), np.uint8)
    for x, y, radius in np.rint(np.hstack([centres, radii])).astype(int).tolist():
        cv2.circle(canvas, (x, y), radius, 255, cv2.FILLED)
    return canvas


def _proportions(image: np.ndarray, length: float) -> dict[str, float]:
    """A shape's `elongation`, of its own or along its bent `length`, and its size `across`."""
    moments = cv2.moments(image, binaryImage=True)
    spread = [[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]
    narrow, wide = np.linalg.eigvalsh(spread) + moments["m00"] / 12
    thickest = 2 * GRID * cv2.distanceTransform(image, cv2.DIST_L2, 5).max()
    outline = cv2.findContours(image, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0]
    return {
        # A bean is longer along its bend than it looks.
        "elongation": float(max(np.sqrt(wide / narrow), 0.7 * length / thickest)),
        "across": GRID * (cv2.arcLength(cv2.convexHull(outline), closed=True) / np.pi + 1),
    }


def _fray(rng: Generator, mask: np.ndarray, pixel_size: float) -> np.ndarray:
    """Now and then, what noise and enlarging do to a mask: loose pixels, pinholes, staircases."""
    frayed, chance = np.pad(mask, 2), rng.random()
    if chance < 0.2 and pixel_size < 0.1:
        share = cv2.blur(frayed.astype(np.float32), (3, 3))
        frayed = share > 0.5 + np.clip(rng.normal(0, 0.15, share.shape), -0.3, 0.3)
    elif chance < 0.3 and pixel_size < 0.06:
        frayed = frayed[::2, ::2].repeat(2, axis=0).repeat(2, axis=1)
    if _pieces(frayed) != 1 or _holes(frayed) != _holes(mask):
        return mask
    if rng.random() < 0.12 and frayed.sum() > 100:
        for y, x in rng.choice(np.argwhere(frayed), rng.integers(1, 3)):
            height, width = rng.integers(1, 2 + min(frayed.sum() // 400, 2), 2)
            frayed[y : y + height, x : x + width] = False
    return frayed if _pieces(frayed) == 1 else mask


def _cropped(mask: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return mask[top : top + max(height, 1), left : left + max(width, 1)]


def _pieces(mask: np.ndarray) -> int:
    return cv2.connectedComponents(mask.astype(np.uint8))[0] - 1


def _holes(mask: np.ndarray) -> int:
    outside = cv2.copyMakeBorder((~mask).view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=1)
    return cv2.connectedComponents(outside, connectivity=4)[0] - 2
