"""Grow mitochondria as centrelines with a radius. Lengths are in µm, and points are (y, x)."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

STEP = 0.04
"""The distance between a centreline's points."""
SITE = 0.5
"""The side of one element of a `Habitat`."""


@dataclass(frozen=True)
class Tubule:
    """An unbranched centreline: `points` (N, 2) and `radii` (N,). A globule's is short."""

    points: np.ndarray
    radii: np.ndarray


Mitochondrion = list[Tubule]


@dataclass(frozen=True)
class Style:
    """What the mitochondria of one cell are like.

    Attributes
    ----------
    length, radius
        Medians over the tubules.
    radius_spread, beading
        The SD of the log radius between tubules, and along one.
    bend
        A typical curvature, per µm.
    branching, budding
        Branches per µm, and lobes too short to be branches.
    puncta, swollen, rings
        The share of objects of each kind; the rest are tubules.
    giant
        If not 0, the swollen ones have about this radius, however thin the tubules are.
    coverage
        The share of the habitat that they cover.
    alignment
        From 0 to 1, how closely tubules follow the habitat's direction.
    crowding
        The share that start right beside, or just beyond the tip of, another.
    gap
        The least distance between two outlines. If negative, they cross freely.
    least_radius
        Thinner tubules are kept apart as if they had this radius.
    """

    length: float = 2.5
    radius: float = 0.22
    radius_spread: float = 0.1
    beading: float = 0.1
    bend: float = 0.5
    branching: float = 0.08
    budding: float = 0.0
    puncta: float = 0.2
    swollen: float = 0.04
    rings: float = 0.04
    giant: float = 0.0
    coverage: float = 0.14
    alignment: float = 0.5
    crowding: float = 0.1
    gap: float = 0.3
    least_radius: float = 0.0


@dataclass(frozen=True)
class Habitat:
    """Where mitochondria may lie: a `density` from 0 to 1 and a `direction` in radians, (Y, X)."""

    density: np.ndarray
    direction: np.ndarray


def grow(rng: Generator, habitat: Habitat, style: Style) -> list[Mitochondrion]:
    """Fill a habitat with mitochondria that do not touch one another."""
    total = float(habitat.density.sum())
    wanted = style.coverage * total * SITE**2
    attempts = int(wanted * 8) + 1 if total else 0
    sites = np.searchsorted(habitat.density.cumsum(), rng.uniform(0, total, attempts))
    taken = _Taken(style)
    grown: list[Mitochondrion] = []
    for flat in sites.clip(max=habitat.density.size - 1):
        site = np.unravel_index(flat, habitat.density.shape)
        start = (np.array(site) + rng.random(2)) * SITE
        angle = habitat.direction[site] + rng.normal(0, 0.1 + 2 * (1 - style.alignment) ** 2)
        neighbour = grown[rng.integers(len(grown))][0] if grown else None
        beside = neighbour if rng.random() < style.crowding else None
        trunk = taken.fit(_first_tubule(rng, start, angle, style, beside))
        if trunk is None:
            continue
        tubules = _branch_out(rng, trunk, style, taken)
        grown.append(tubules + _buds(rng, tubules, style, taken))
        for tubule in grown[-1]:
            taken.add(tubule)
            radius = max(float(tubule.radii.mean()), style.least_radius)
            wanted -= 2 * radius * STEP * len(tubule.radii) + np.pi * radius**2
        if wanted <= 0:
            break
    return grown


def wander(
    rng: Generator, start: np.ndarray, angle: float, length: float, radius: float, style: Style
) -> Tubule:
    """A tubule that leaves `start` at `angle`, bends at random, and now and then kinks."""
    count = max(int(length / STEP), 1)
    curvature = style.bend * rng.lognormal(0, 0.6) * undulation(rng, count, 0.9)
    if rng.random() < 0.08 * length:
        kink = rng.integers(count)
        curvature[kink : kink + 10] += rng.normal(0, 3)
    radii = radius * np.exp(style.beading * undulation(rng, count, rng.uniform(0.35, 1.2)))
    return Tubule(_trace(start, angle, curvature), radii)


def undulation(rng: Generator, count: int, period: float) -> np.ndarray:
    """Smooth noise of about unit SD over `count` points, with a new value every `period` µm."""
    position = np.arange(count) * (STEP / period) + rng.random()
    knots = rng.normal(size=int(position[-1]) + 2)
    index = position.astype(int)
    share = (1 - np.cos(np.pi * (position - index))) / 2
    return knots[index] * (1 - share) + knots[index + 1] * share


def _trace(start: np.ndarray, angle: float, curvature: np.ndarray) -> np.ndarray:
    heading = angle + curvature.cumsum() * STEP
    return start + np.stack([np.sin(heading), np.cos(heading)], axis=1).cumsum(axis=0) * STEP


def _first_tubule(
    rng: Generator, start: np.ndarray, angle: float, style: Style, beside: Tubule | None
) -> Tubule:
    radius = style.radius * rng.lognormal(0, style.radius_spread)
    kind = rng.random()
    if kind < style.rings:
        return _ring(rng, start, angle, radius, style)
    if kind < style.rings + style.swollen:
        radius = min(radius * rng.uniform(1.5, 3.2), rng.uniform(0.7, 1.1))
        length = radius * rng.exponential(1.0)
        if style.giant:
            radius = style.giant * rng.uniform(0.6, 1.1)
    elif kind < style.rings + style.swollen + style.puncta:
        radius *= rng.uniform(0.8, 1.4)
        length = radius * rng.exponential(0.9)
    else:
        length = min(style.length * rng.lognormal(0, 0.65), 25)
    angle += np.pi * rng.integers(2)
    if beside is None or len(beside.radii) < 3:
        return wander(rng, start, angle, length, radius, style)

    reach = np.maximum(beside.radii, style.least_radius) + max(radius, style.least_radius)
    reach += style.gap + rng.exponential(0.08)
    dy, dx = np.gradient(beside.points, axis=0).T / STEP
    if rng.random() < 0.45:  # just divided
        start = beside.points[-1] + reach[-1] * np.array([dy[-1], dx[-1]])
        angle = np.arctan2(dy[-1], dx[-1]) + rng.normal(0, 0.6)
        return wander(rng, start, angle, length, radius, style)
    # On the same microtubule for a stretch, and then away on its own.
    first = int(rng.integers(len(reach) - 1))
    last = min(first + max(int(rng.random() * length / STEP), 1), len(reach))
    offset = rng.choice([-1, 1]) * (reach.max() + reach)[:, None] / 2 * np.stack([dx, -dy], axis=1)
    shared = (beside.points + offset)[first:last]
    angle = np.arctan2(dy[last - 1], dx[last - 1])
    rest = wander(rng, shared[-1], angle, length - len(shared) * STEP, radius, style)
    radii = np.concatenate([np.full(len(shared), rest.radii[0]), rest.radii])
    return Tubule(np.concatenate([shared, rest.points]), radii)


def _ring(rng: Generator, start: np.ndarray, angle: float, radius: float, style: Style) -> Tubule:
    """A donut or, less often, a horseshoe."""
    radius *= 0.9
    loop = max(radius, style.least_radius) + 0.08 + rng.exponential(0.2)
    turn = 2 * np.pi if rng.random() < 0.7 else rng.uniform(3, 5)
    oval = rng.uniform(1, 1.6)
    phase = np.arange(0, turn, STEP / loop / oval) + rng.uniform(0, 7)
    circle = loop * (oval * np.cos(phase) + 1j * np.sin(phase)) * np.exp(1j * angle)
    radii = radius * np.exp(style.beading * np.cos(phase + rng.uniform(0, 7)))
    return Tubule(start + np.stack([circle.imag, circle.real], axis=1), radii)


def _branch_out(rng: Generator, trunk: Tubule, style: Style, taken: "_Taken") -> Mitochondrion:
    """Add branches, and branches of those. Some fuse with their kin, which makes holes."""
    tubules = [trunk]
    for parent in tubules:
        for _ in range(rng.poisson(style.branching * STEP * (len(parent.radii) - 1))):
            if len(tubules) >= 14:
                return tubules
            at = rng.integers(1, len(parent.radii))
            dy, dx = parent.points[at] - parent.points[at - 1]
            angle = np.arctan2(dy, dx) + rng.choice([-1, 1]) * rng.uniform(0.7, 2.4)
            length = 0.4 + 0.6 * style.length * rng.lognormal(0, 0.6)
            branch = wander(rng, parent.points[at], angle, length, 1.0, style)
            radii = branch.radii * (parent.radii[at] / branch.radii[0])
            root = np.exp(-np.arange(len(radii)) * STEP / 0.6)
            radii = root * radii + (1 - root) * branch.radii * style.radius
            if fitted := taken.fit(Tubule(branch.points, radii)):
                tubules.extend(_until_kin(fitted, tubules, style))
    return tubules


def _buds(rng: Generator, tubules: Mitochondrion, style: Style, taken: "_Taken") -> list[Tubule]:
    buds = []
    for parent in tubules:
        for _ in range(rng.poisson(style.budding * STEP * len(parent.radii))):
            at = rng.integers(len(parent.radii))
            radius = min(parent.radii[at], style.radius) * rng.uniform(0.6, 1.1)
            length = parent.radii[at] * rng.uniform(0.6, 2.6)
            bud = wander(rng, parent.points[at], rng.uniform(0, 2 * np.pi), length, radius, style)
            buds.append(taken.fit(bud))
    return [bud for bud in buds if bud]


def _until_kin(branch: Tubule, kin: Mitochondrion, style: Style) -> list[Tubule]:
    """The branch up to where it fuses with its kin again; nothing if it never gets clear."""
    others = np.concatenate([tubule.points[::2] for tubule in kin]) @ [1j, 1]
    distance = abs((branch.points @ [1j, 1])[:, None] - others).min(axis=1)
    radii = np.maximum(branch.radii, style.least_radius)
    clear = distance > 2.5 * radii
    if not clear[: int(5 * radii[0] / STEP)].any():
        return []
    fused = np.flatnonzero((distance < radii / 2) & (clear.cumsum() > 0))
    end = fused[0] if len(fused) else None
    return [Tubule(branch.points[:end], branch.radii[:end])]


class _Taken:
    """The room that earlier mitochondria fill, as discs."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.centres = np.empty(0, np.complex64)
        self.radii = np.empty(0, np.float32)

    def _discs(self, tubule: Tubule) -> tuple[np.ndarray, np.ndarray]:
        centres = (tubule.points @ [1j, 1]).astype(np.complex64)
        return centres, np.maximum(tubule.radii, self.style.least_radius).astype(np.float32)

    def add(self, tubule: Tubule) -> None:
        centres, radii = self._discs(tubule)
        self.centres = np.concatenate([self.centres, centres[::-3], centres[:1]])
        self.radii = np.concatenate([self.radii, radii[::-3], radii[:1]])

    def fit(self, tubule: Tubule) -> Tubule | None:
        """The tubule up to where it would touch another, unless too little of it is left."""
        if self.style.gap < 0:
            return tubule
        centres, radii = self._discs(tubule)
        middle = centres[len(centres) // 2]
        span = (abs(centres - middle) + radii).max() + self.style.gap
        near = abs(self.centres - middle) - self.radii < span
        room = abs(centres[:, None] - self.centres[near]) - self.radii[near]
        blocked = room.min(axis=1, initial=np.inf) - radii < self.style.gap - 0.01
        if not blocked.any():
            return tubule
        end = int(blocked.argmax())
        enough = end * STEP > 0.3 * self.style.length
        return Tubule(tubule.points[:end], tubule.radii[:end]) if enough else None
