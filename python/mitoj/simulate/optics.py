"""Image dye as microscopes do: blur, out-of-focus light, pixels, noise and export."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from mitoj.filters import gaussian
from mitoj.simulate.chance import between


@dataclass(frozen=True)
class Microscope:
    """A microscope with its detector.

    Attributes
    ----------
    blur
        The SD of the focused spot, in µm.
    skirt, haze
        The light spread over 3 times that, and over `haze_width` µm, relative to the spot's.
    ringing
        The depth of the dark rim that reconstruction or deconvolution leaves.
    photons
        Counts in a pixel of a typical tubule.
    read_noise, row_noise
        SDs in photons, of each pixel and of each row.
    gain_noise
        The relative SD of the signal from one photon, as a photomultiplier has.
    grain
        The SD in pixels of the smoothing that processing applies to the noise too.
    mottle
        The relative SD of the fine, worm-like pattern that reconstruction prints on all light.
    """

    blur: float = 0.11
    skirt: float = 0.15
    haze: float = 0.3
    haze_width: float = 1.5
    ringing: float = 0.0
    photons: float = 300.0
    read_noise: float = 2.0
    row_noise: float = 0.0
    gain_noise: float = 0.0
    grain: float = 0.0
    mottle: float = 0.0


def focus(dye: np.ndarray, pixel_size: float, microscope: Microscope) -> np.ndarray:
    """The light (Y, X) from dye in the focal plane."""
    sigma = microscope.blur / pixel_size
    spot = gaussian(dye, sigma)
    light = spot + microscope.skirt * gaussian(dye, 3 * sigma)
    light += microscope.haze * gaussian(dye, microscope.haze_width / pixel_size)
    if microscope.ringing:
        light += microscope.ringing * (spot - gaussian(spot, 2 * sigma + 1))
    return light


def defocus(dye: np.ndarray, pixel_size: float, radius: float) -> np.ndarray:
    """The light from dye so far from focus that a point becomes a soft disc of `radius` µm."""
    reach = int(radius / pixel_size) + 1
    distance = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1])
    disc = np.clip(radius / pixel_size - distance, 0, 1).astype(np.float32)
    return gaussian(cv2.filter2D(dye, -1, disc / disc.sum()), 0.4 * radius / pixel_size)


def fringed(rng: Generator, light: np.ndarray) -> np.ndarray:
    """The light (Y, X) under a regular pattern that the microscope prints on it.

    Interference and spinning discs give straight or curved bands, and SIM gives two or three sets
    that cross as a grid or a honeycomb. They scale the light and a glow; electrical hum adds.
    """
    y, x = np.indices(light.shape, np.float32)
    sets = int(rng.choice([1, 2, 3], p=[0.55, 0.1, 0.35]))
    period = between(rng, 4.5, 40 if sets == 1 and rng.random() < 0.5 else 13)
    away = between(rng, 100, 1000) if sets == 1 and rng.random() < 0.3 else 1e4
    pattern = np.zeros_like(light)
    for angle in rng.uniform(0, 7) + np.arange(sets) * math.pi / sets:
        across = np.hypot(y - away * math.sin(angle), x - away * math.cos(angle)) / period
        pattern += np.sin(2 * math.pi * across + rng.uniform(0, 7))
    pattern *= rng.uniform(0.03, 0.25) / sets**0.75
    if sets == 1 and rng.random() < 0.25:
        return light + 0.15 + 0.6 * pattern
    return (light + rng.uniform(0, 0.5 if rng.random() < 0.35 else 1.4)) * (1 + pattern)


def detect(rng: Generator, light: np.ndarray, microscope: Microscope) -> np.ndarray:
    """Photon counts (float32) with the detector's noise, and no offset."""
    if microscope.mottle:
        fine = gaussian(rng.standard_normal(light.shape, np.float32), rng.uniform(0.3, 1.1))
        pattern = fine - gaussian(fine, 1.2)
        light = light * (1 + microscope.mottle / pattern.std() * pattern)
    mean = np.maximum(light, 0) * microscope.photons
    variance = np.float32(microscope.read_noise**2)
    if microscope.photons < 40:
        counts = rng.poisson(mean).astype(np.float32)
    else:  # the normal approximation is close enough, and several times as fast
        counts, variance = mean, variance + mean
    variance = variance + microscope.gain_noise**2 * counts
    counts = counts + np.sqrt(variance) * rng.standard_normal(light.shape, np.float32)
    counts += microscope.row_noise * rng.standard_normal((len(light), 1), np.float32)
    return gaussian(counts, microscope.grain) if microscope.grain else counts
