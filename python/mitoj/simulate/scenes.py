"""Small random scenes to learn from, which together span cells, stains and microscopes.

The truth is the outline of each mitochondrion in or near focus, but never narrower than the blur
lets one see. Out-of-focus mitochondria, haze, glow, and faintly stained membranes and cytosol
are background.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from mitoj.filters import gaussian, least_around
from mitoj.segment.normalise import resample
from mitoj.simulate.arrangements import muscle, processes, yeast
from mitoj.simulate.centrelines import SITE, Habitat, Mitochondrion, Style, Tubule, grow
from mitoj.simulate.chance import between, sometimes
from mitoj.simulate.cytoplasm import cytosol, flooded_cells
from mitoj.simulate.drawing import Drawing, Stain, draw, smooth_noise
from mitoj.simulate.modalities import COARSE, MODALITIES, exported, random_microscope
from mitoj.simulate.optics import detect, focus, fringed
from mitoj.simulate.stray import stray_light

SIDE = 256
SHAPE = (SIDE, SIDE)
LEAST_RADIUS = 1.25
"""The true outline's least radius in SDs of the blur, which makes it as wide as the blur."""
MARGINS = {"reconstructed": 0.06, "starved": 0.04}
"""µm from the dye to the outline. Clipping eats into the dye's edge, and few photons fray it."""
CELLS = {
    "usual": 0.665,
    "neuron": 0.09,
    "yeast": 0.045,
    "muscle": 0.02,
    "swollen": 0.09,
    "none": 0.09,
}
"""The share of scenes with each kind of cell. In screening, any but none becomes flooded."""


@dataclass(frozen=True)
class Scene:
    """An `image` at `pixel_size` µm, and the share of each working pixel that is `covered`."""

    image: np.ndarray
    pixel_size: float
    covered: np.ndarray
    modality: str
    cell: str


def simulate_scene(rng: Generator, backgrounds: Sequence[np.ndarray] = ()) -> Scene:
    """Simulate one scene of `SHAPE` working pixels.

    `backgrounds` are real images without their mitochondria, at the working pixel size, in
    units of those mitochondria's brightness.
    """
    modality = str(rng.choice(list(MODALITIES), p=list(MODALITIES.values())))
    pixel_size, microscope = random_microscope(rng, modality)
    side = round(SIDE / min(pixel_size / 0.08, 2))
    grid = pixel_size * side / SIDE if pixel_size > 0.16 else 0.08
    pixel_size = grid * SIDE / side
    least = LEAST_RADIUS * float(np.hypot(microscope.blur, max(pixel_size, grid) / np.sqrt(12)))
    least += MARGINS.get(modality, 0)
    kind = str(rng.choice(list(CELLS), p=list(CELLS.values())))
    empty = kind == "none"
    if modality == "screening" and not empty:
        kind = "flooded"
    if empty and rng.random() < 0.3:  # smoothed noise has specks
        microscope = replace(microscope, grain=rng.uniform(0.8, 3))
    elif empty and rng.random() < 0.5:  # so has a field that is all but dark
        microscope = replace(microscope, photons=between(rng, 0.5, 30), read_noise=0, row_noise=0)
    style = _style(rng, least, grid, MARGINS.get(modality, 0), kind)
    flood = flooded_cells(rng, SHAPE) if modality == "screening" else None
    habitat = _habitat(rng, SIDE * grid, kind, flood)
    stain = _stain(rng, modality, microscope.photons, kind)
    mitochondria, bodies = _mitochondria(rng, kind, habitat, style, SIDE * grid)
    drawing = draw(rng, mitochondria, SHAPE, grid, stain, least)
    dye, covered = _rising(rng, drawing, grid, modality), drawing.covered
    deep = modality in COARSE
    if kind in ("usual", "flooded") and rng.random() < (0.6 if deep else 0.2):
        # A second layer crosses the first. A weak objective sees both, as clumps.
        share = rng.uniform(0.1, 1 if deep else 0.4)
        upper = grow(rng, habitat, replace(style, coverage=style.coverage * share))
        crossing = draw(rng, upper, SHAPE, grid, stain, least)
        dye, covered = (
            dye + _rising(rng, crossing, grid, modality),
            np.maximum(covered, crossing.covered),
        )
    if (covered > 0.5).any():
        dye = dye / np.quantile(gaussian(dye, microscope.blur / grid)[covered > 0.5], 0.7)
    if bodies:
        dye = dye + cytosol(rng, bodies, SHAPE, grid, 0.23 if kind == "neuron" else 0.38)

    light = focus(dye, grid, microscope)
    cell = gaussian(cv2.resize(habitat.density, SHAPE), 0.6 / grid)
    light += stray_light(rng, habitat, style, cell, grid, modality, empty)
    if flood is not None:  # the thick middle of a cell has the most mitochondria, too
        light *= (0.5 + rng.uniform(0.5, 2) * flood) * (0.3 if empty else 1)
        light += between(rng, 1, 9) * flood
    light *= np.exp(rng.uniform(0, 0.35) * smooth_noise(rng, SHAPE, rng.uniform(4, 12) / grid))
    if backgrounds and grid == 0.08 and rng.random() < 0.25:
        light += rng.uniform(0.5, 1.5) * _crop(
            rng, backgrounds[int(rng.integers(len(backgrounds)))]
        )
    if rng.random() < (0.35 if empty else 0.15):
        light = fringed(rng, light)
    image = detect(rng, resample(light, (side, side)), microscope)
    if flood is None:  # clipping, or few grey levels, would leave nothing of the mitochondria
        image = exported(rng, image, microscope, empty)
    if rng.random() < 0.12:  # a cell cut out on a black ground
        kept = smooth_noise(rng, SHAPE, rng.uniform(60, 160)) > rng.uniform(-0.8, 0.3)
        offset = rng.choice([0, rng.exponential(0.5)]) * image.max()
        image = (image - image.min() + offset) * (resample(kept.astype("f4"), image.shape) > 0.5)
        covered = covered * kept
    return Scene(image.astype(np.float32), pixel_size, covered, modality, kind)


def _style(rng: Generator, least_radius: float, grid: float, margin: float, kind: str) -> Style:
    length = between(rng, 0.9, 8)
    usual = Style(
        length=length,
        radius=margin / 2 + float(np.clip(rng.lognormal(np.log(0.23), 0.33), 0.1, 0.52)),
        radius_spread=rng.uniform(0.04, 0.25),
        beading=rng.uniform(0.03, 0.28),
        bend=between(rng, 0.3 if rng.random() < 0.85 else 0.02, 1.6),
        branching=sometimes(rng, 0.8, 0, 0.45),
        budding=sometimes(rng, 0.5, 0, 0.5),
        puncta=rng.uniform(0, min(0.9 / length**0.7, 0.8)),
        swollen=sometimes(rng, 0.6, 0, 0.18),
        rings=sometimes(rng, 0.5, 0, 0.12),
        coverage=between(rng, 0.13 if rng.random() < 0.8 else 0.02, 0.5) * (0.08 / grid) ** 0.7,
        alignment=rng.random(),
        crowding=rng.uniform(0, 0.5),
        gap=grid * rng.uniform(0.9, 2),
        least_radius=least_radius,
    )
    if kind in ("neuron", "yeast"):
        return replace(usual, radius=margin / 2 + rng.uniform(0.1, 0.35))
    if usual.bend < 0.2:  # straight and even, as an axon's cytosol is too
        usual = replace(usual, beading=usual.beading / 3, length=max(length, 4))
    if kind == "usual" and grid > 0.08 and rng.random() < 0.4:
        return replace(usual, coverage=rng.uniform(0.3, 0.6))
    if kind == "flooded":
        return replace(usual, coverage=between(rng, 0.12, 0.7), swollen=usual.swollen / 3)
    if kind == "muscle":
        return replace(usual, radius=rng.uniform(0.22, 0.55))
    if kind == "swollen" and rng.random() < 0.35:
        stout = replace(usual, radius=rng.uniform(0.55, 1), beading=usual.beading / 2)
        return replace(stout, length=2 * length, coverage=min(usual.coverage, 0.35))
    if kind == "swollen":
        swollen, giant = between(rng, 0.12, 0.7), rng.uniform(1.5, 1.85)
        return replace(usual, puncta=usual.puncta / 2, swollen=swollen, giant=giant)
    return usual


def _mitochondria(
    rng: Generator, kind: str, habitat: Habitat, style: Style, extent: float
) -> tuple[list[Mitochondrion], list[list[Tubule]]]:
    """The mitochondria, and any processes or small cells that hold them."""
    if kind == "none":
        return [], yeast(rng, extent, style)[1] if rng.random() < 0.25 else []
    if kind == "yeast":
        return yeast(rng, extent, style)
    if kind == "muscle":
        return muscle(rng, extent, style), []
    strung, lines = processes(rng, extent, style) if kind == "neuron" else ([], [])
    return strung + grow(rng, habitat, style), lines


def _habitat(rng: Generator, extent: float, kind: str, flood: np.ndarray | None) -> Habitat:
    shape = (int(extent / SITE) + 1,) * 2
    density = smooth_noise(rng, shape, rng.uniform(8, 25))
    if flood is not None:
        density = cv2.resize(least_around(flood, 3), shape)
        density = (density > 0.02) * density ** rng.uniform(0.3, 0.8) / max(density.max(), 0.1)
    elif kind in ("neuron", "yeast"):  # a corner of a cell's body or a clump, or neither
        density = (density - density.max() + sometimes(rng, 0.4, 0.5, 1.5)).clip(0, 1)
    elif rng.random() < 0.25:  # a band, as around a nucleus or along a process
        density = 2 - np.abs(density - np.median(density)) / rng.uniform(0.15, 0.4)
    else:
        density += max(rng.uniform(0.2, 2.2), 1 - density.max())
    return Habitat(density.clip(0, 1), rng.uniform(0, 7) + 0.7 * smooth_noise(rng, shape, 25))


def _stain(rng: Generator, modality: str, photons: float, kind: str) -> Stain:
    resolved = modality in ("reconstructed", "sharp")
    even = modality in ("reconstructed", *COARSE) or kind == "neuron" or rng.random() < 0.5
    usual = Stain(
        between=rng.uniform(0.05, 0.3 if modality == "reconstructed" else 0.5),
        along=rng.uniform(0.03, 0.33),
        speckle=sometimes(rng, 0.6, 0, 0.35),
        roundness=float(np.clip(rng.uniform(-0.5, 1.3), 0, 1)),
        hollow=sometimes(rng, 0.45 if resolved or kind == "swollen" else 0.1, 0.2, 0.85),
        cristae=sometimes(rng, 0.4 if resolved else 0, 0.2, 0.8),
        roughness=sometimes(rng, 0.6, 0, 0.04),
        margin=MARGINS.get(modality, 0),
        faintest=np.inf if even else max(0.1, 1.2 / photons**0.5),  # clear of the noise
    )
    if kind == "swollen" and rng.random() < 0.5:  # a slice through an evenly filled matrix
        return replace(usual, along=usual.along / 5, speckle=0, roundness=0, cristae=0)
    return usual


def _rising(rng: Generator, drawing: Drawing, grid: float, modality: str) -> np.ndarray:
    """The dye, with stretches that leave the focus: softer and dimmer, yet still the tubule."""
    wide = modality == "widefield"
    if rng.random() > (0.7 if wide else 0.5):
        return drawing.dye
    away = np.minimum(np.abs(drawing.height) * rng.uniform(0.3, 1), 1) ** 1.5
    soft = gaussian(drawing.dye * away, rng.uniform(0.03, 0.24 if wide else 0.12) / grid)
    least = 0.4 if modality in ("widefield", "reconstructed") else 0.1
    return drawing.dye * (1 - away) + soft * between(rng, least, 1)


def _crop(rng: Generator, image: np.ndarray) -> np.ndarray:
    image = np.pad(image, [(0, max(SIDE - side, 0)) for side in image.shape], "reflect")
    y, x = (rng.integers(side - SIDE + 1) for side in image.shape)
    return np.rot90(image[y : y + SIDE, x : x + SIDE], int(rng.integers(4)))
