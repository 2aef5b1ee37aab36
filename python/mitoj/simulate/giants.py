"""Shapes far larger than most mitochondria: a cell's whole network, or a tubule along an axon.

Their subtype is beyond doubt, but a classifier that has seen none may give them any.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from mitoj.simulate.centrelines import STEP, undulation
from mitoj.simulate.chance import between

MOST_PIXELS = 900
"""Along a side. A wider shape gets coarser pixels."""
SHARES = {
    "branched_tubule": 0.35,
    "straight_tubule": 0.2,
    "twisted_tubule": 0.2,
    "loop": 0.15,
    "swollen_globule": 0.1,
}


@dataclass(frozen=True)
class Giant:
    """A boolean (Y, X) `mask` at `pixel_size` µm."""

    mask: np.ndarray
    pixel_size: float
    subtype: str


def giant(rng: Generator) -> Giant:
    """One at random."""
    subtype = str(rng.choice(list(SHARES), p=list(SHARES.values())))
    turn = np.exp(2j * np.pi * rng.random())
    lines = [(turn * line).view(float).reshape(-1, 2) for line in _centrelines(rng, subtype)]
    points = np.concatenate(lines)
    extent = np.ptp(points, axis=0)
    size = max(between(rng, 0.03, 0.2), extent.max() / MOST_PIXELS)
    width = max(round(between(rng, 0.2, 0.7) / size), 2)
    canvas = np.zeros((extent[::-1] / size).astype(int) + 4 * width, np.uint8)
    corner = points.min(axis=0) - 2 * width * size
    drawn = [np.rint((line - corner) / size).astype(np.int32) for line in lines]
    cv2.polylines(canvas, drawn, False, (255,), width)
    if subtype == "swollen_globule":
        cv2.fillPoly(canvas, drawn, (255,))
    return Giant(cv2.blur(canvas, (3, 3)) > 127, size, subtype)


def _centrelines(rng: Generator, subtype: str) -> list[np.ndarray]:
    """Complex points in µm."""
    if subtype == "branched_tubule":
        return _network(rng)
    if subtype in ("loop", "swollen_globule"):
        around = np.exp(1j * np.linspace(0, 2 * np.pi, 200))
        ring = around * (1 + rng.uniform(0, 0.1) * (around ** rng.integers(3, 6)).real)
        return [between(rng, 1, 10) * (ring + rng.uniform(0, 0.25) * ring.real)]
    count = int(between(rng, 8, 150) / STEP)
    heading = undulation(rng, count, between(rng, 1, count * STEP / 4))
    bend = rng.uniform(0, 40) if subtype == "straight_tubule" else rng.uniform(85, 150)
    return [_line(heading * np.radians(bend) / np.ptp(heading))]


def _network(rng: Generator) -> list[np.ndarray]:
    """Arms that each leave a recent one: the more recent, the further the network sprawls."""
    length, reach = between(rng, 2, 8), between(rng, 2, 40)
    lines = [_line(np.zeros(int(length / STEP)))]
    for _ in range(int(between(rng, 10, 600))):
        parent = lines[-1 - int(rng.random() * min(reach, len(lines)))]
        at = rng.integers(len(parent) // 3, len(parent))
        heading = np.angle(parent[at] - parent[at - 1]) + rng.choice([-1, 1]) * rng.uniform(0.7, 2)
        count = int(length * rng.uniform(0.7, 1.5) / STEP)
        lines.append(parent[at] + _line(heading + 0.3 * undulation(rng, count, 2)))
    return lines


def _line(heading: np.ndarray) -> np.ndarray:
    return STEP * np.exp(1j * heading).cumsum()
