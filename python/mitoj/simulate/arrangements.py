"""Cells whose shape arranges their mitochondria: neurons, muscle and yeast."""

import numpy as np
from numpy.random import Generator

from mitoj.simulate.centrelines import STEP, Mitochondrion, Style, Tubule, undulation, wander
from mitoj.simulate.chance import between


def processes(
    rng: Generator, extent: float, style: Style
) -> tuple[list[Mitochondrion], list[list[Tubule]]]:
    """The mitochondria of axons and dendrites that cross `extent` µm, and those processes."""
    mitochondria, lines = [], []
    length, spacing = between(rng, 0.7, 3.5), between(rng, 1, 5)
    for _ in range(rng.integers(2, 4 + int(extent / 3))):
        # Even and never empty, since a beaded or empty one would be a dim mitochondrion.
        course = Style(bend=between(rng, 0.04, 0.3), beading=rng.uniform(0.02, 0.12))
        radius = between(rng, 0.1, 0.3) if rng.random() < 0.85 else rng.uniform(0.3, 0.8)
        line = wander(rng, np.zeros(2), rng.uniform(0, 7), 1.6 * extent, radius, course)
        middle = line.points[len(line.points) // 2]
        lines.append([Tubule(line.points - middle + rng.uniform(0, extent, 2), line.radii)])
        mitochondria += _strung(rng, lines[-1][0].points, style, length, spacing)
    return mitochondria, lines


def muscle(rng: Generator, extent: float, style: Style) -> list[Mitochondrion]:
    """Close, parallel rows of stout mitochondria that fill `extent` µm."""
    length, spacing = between(rng, 0.5, 1.8), between(rng, 0.02, 0.4)
    pitch = 2.3 * max(style.radius, style.least_radius) + style.gap + between(rng, 0.1, 0.9)
    along = np.arange(-0.75 * extent, 0.75 * extent, STEP)
    sway = rng.uniform(0, 0.4) * undulation(rng, len(along), 8)
    turn = np.exp(1j * rng.uniform(0, np.pi))
    mitochondria = []
    for across in np.arange(-0.75 * extent, 0.75 * extent, pitch):
        row = (along + 1j * (across + sway)) * turn
        points = extent / 2 + np.column_stack([row.imag, row.real])
        mitochondria += _strung(rng, points, style, length, spacing)
    return mitochondria


def yeast(
    rng: Generator, extent: float, style: Style
) -> tuple[list[Mitochondrion], list[list[Tubule]]]:
    """The mitochondria that line small, round cells within `extent` µm, and those cells."""
    mitochondria = []
    cells: list[list[Tubule]] = []
    size, length = rng.uniform(2.3, 3.2), between(rng, 0.8, 5)
    for _ in range(int(between(rng, 0.01, 0.15) * extent**2)):
        centre, radius = rng.uniform(0, extent, (1, 2)), size * rng.uniform(0.92, 1.15)
        if any(np.linalg.norm(centre - c.points) < radius + c.radii[0] for [c] in cells):
            continue
        cells.append([Tubule(centre, np.array([radius]))])
        for _ in range(rng.poisson(1.5)):  # each along a great circle, seen from above
            phase = np.arange(0, rng.uniform(2, 6), STEP / radius) + rng.uniform(0, 7)
            arc = (np.cos(phase) + 1j * rng.uniform(0.3, 1) * np.sin(phase)) * (radius - 0.4)
            arc *= np.exp(1j * rng.uniform(0, 7)) * (1 + 0.05 * undulation(rng, len(arc), 1.5))
            points = centre + np.column_stack([arc.imag, arc.real])
            mitochondria += _strung(rng, points, style, length, 1)
    return mitochondria, cells


def _strung(
    rng: Generator, line: np.ndarray, style: Style, length: float, spacing: float
) -> list[Mitochondrion]:
    """Stretches of a `line` (N, 2) that do not touch, of about this `length` and `spacing`."""
    mitochondria: list[Mitochondrion] = []
    free = rng.uniform(0, length + spacing)
    while True:
        count = max(int(length * rng.lognormal(0, 0.6) / STEP), 1)
        wobble = 0.75 * style.beading * undulation(rng, count, 0.8)
        radii = style.radius * np.exp(wobble + rng.normal(0, style.radius_spread / 2))
        tips = np.maximum(radii[[0, -1]], style.least_radius)
        first = int((free + tips[0]) / STEP)
        if first + count > len(line):
            return mitochondria
        mitochondria.append([Tubule(line[first : first + count], radii)])
        free = (first + count) * STEP + tips[1] + style.gap + rng.exponential(spacing)
