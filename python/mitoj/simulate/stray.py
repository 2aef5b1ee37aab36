"""Light that is not from mitochondria in focus, and that a network must learn to leave out."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from mitoj.filters import gaussian
from mitoj.simulate.centrelines import Habitat, Style, grow
from mitoj.simulate.chance import between, sometimes
from mitoj.simulate.cytoplasm import flat_cells
from mitoj.simulate.drawing import Stain, draw, smooth_noise
from mitoj.simulate.modalities import COARSE
from mitoj.simulate.optics import defocus

_LAYER = Stain(between=0.3, along=0.3)


def stray_light(
    rng: Generator,
    habitat: Habitat,
    style: Style,
    cell: np.ndarray,
    grid: float,
    modality: str,
    empty: bool,
) -> np.ndarray:
    """The light (Y, X) in and around a `cell`, whose pixels are `grid` µm wide."""
    shape, coarseness = cell.shape, (grid / 0.08) ** 0.7
    wide = modality in ("widefield", *COARSE)
    reconstructed, coarse = modality == "reconstructed", modality in COARSE
    strength = between(rng, *((0.3, 1.3) if wide else (0.15, 1) if reconstructed else (0.03, 0.6)))
    light = np.full(shape, sometimes(rng, 0.6, 0, 1) ** 2 * strength, np.float32)
    if not (wide or reconstructed) and rng.random() < 0.2:  # a clean, thin sample
        return light
    if rng.random() < (0.85 if wide or reconstructed else 0.45):  # mitochondria above and below
        coverage = style.coverage * rng.uniform(0.2, 0.9)
        others = replace(style, coverage=coverage, gap=-1, crowding=0, giant=0)
        layer = draw(rng, grow(rng, habitat, others), shape, grid, _LAYER)
        near = layer.dye * (layer.labels % 2 == 1) * (not empty)
        radius = between(rng, 0.7, 1.6) * coarseness
        light += strength * rng.uniform(0.5, 2) * defocus(layer.dye - near, grid, radius)
        # Optical sectioning dims the next layer before it blurs it much.
        radius = rng.uniform(*((0.5, 0.8) if wide else (0.1, 0.4) if reconstructed else (0.2, 0.5)))
        level = rng.uniform(0.3, 1) * (0.9 if wide else 0.55 if reconstructed else 0.35)
        level *= 0.4 if coarse else 1  # a weak objective has most of a cell in focus
        light += level * defocus(near, grid, radius * coarseness)
    if not (empty or coarse) and rng.random() < (0.6 if reconstructed else 0.2):  # a thick pile
        pile = Style(coverage=rng.uniform(0.4, 0.9) * 0.08 / grid, alignment=0.8, gap=-1)
        layer = draw(rng, grow(rng, habitat, pile), shape, grid, _LAYER)
        thick = (0.6 + 0.5 * smooth_noise(rng, shape, rng.uniform(4, 10) / grid)).clip(0, 1.3)
        radius = (style.radius + rng.uniform(0.3, 0.8)) * coarseness
        light += rng.uniform(0.5, 1.6) * thick * defocus(layer.dye, grid, radius)
    if rng.random() < 0.7:  # cytosol, mottled, with the cell's edge
        mottle = rng.uniform(0, 0.3) * smooth_noise(rng, shape, rng.uniform(0.7, 3) / grid)
        mottle += sometimes(rng, 0.5, 0, 0.12) * smooth_noise(rng, shape, rng.uniform(3, 8))
        body = gaussian((cell > 0.02).astype(np.float32), rng.uniform(0.15, 1.5) / grid)
        light += strength * rng.uniform(0, 0.5) * (body + cell) * np.exp(mottle)
    if not empty and rng.random() < (0.7 if modality == "coarse" else 0.2):
        light = light * between(rng, 0.1, 1) + flat_cells(rng, shape, grid)
    if rng.random() < 0.25:  # a nucleus, or a dead cell
        body = np.zeros(shape, np.float32)
        size = rng.uniform(4, 14, 2)
        axes = (size / grid).tolist()
        cv2.ellipse(body, (rng.uniform(0, shape).tolist(), axes, rng.uniform(0, 180)), (1.0,), -1)
        body *= np.exp(rng.uniform(0, 0.15) * smooth_noise(rng, shape, rng.uniform(0.7, 3) / grid))
        # A small one that was bright too would be a giant mitochondrion.
        level = between(rng, 0.05, 1.2 if size.min() > 6 else 0.45)
        light += level * gaussian(body, between(rng, 0.2, 2) / grid)
    if not empty and rng.random() < 0.4:  # faintly stained reticulum
        mesh = np.exp(-((smooth_noise(rng, shape, rng.uniform(0.7, 2) / grid) / 0.2) ** 2))
        light += rng.uniform(0.02, 0.2) * cell * gaussian(mesh, rng.uniform(0.08, 0.2) / grid)
    if not empty and rng.random() < 0.5:  # faintly stained vesicles
        specks = (rng.random(shape, np.float32) < rng.uniform(0, 6e-4)).astype(np.float32)
        spot = rng.uniform(0.09, 0.2) / grid
        light += rng.uniform(0.03, 0.25) * 2 * np.pi * spot**2 * gaussian(specks, spot)
    return light
