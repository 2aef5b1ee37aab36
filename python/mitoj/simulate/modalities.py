"""Microscopes of each kind, and the ways in which their images are saved, drawn at random."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from mitoj.filters import gaussian
from mitoj.simulate.chance import between, sometimes
from mitoj.simulate.optics import Microscope

MODALITIES = {
    "widefield": 0.25,
    "confocal": 0.23,
    "starved": 0.11,
    "reconstructed": 0.17,
    "sharp": 0.08,
    "coarse": 0.09,
    "screening": 0.07,
}
"""The share of scenes of each kind. Reconstructed is SIM with its background clipped to black;
sharp stands for STED, Airyscan and deconvolution; screening is a plate imager's view of whole cells
that the dye fills."""
COARSE = ("coarse", "screening")
"""The modalities of a weak objective, which has most of a cell in focus."""


def random_microscope(rng: Generator, modality: str) -> tuple[float, Microscope]:
    """A pixel size in µm, and a microscope."""
    sizes = (0.08, rng.uniform(0.04, 0.079), rng.uniform(0.085, 0.17))
    pixel_size = float(rng.choice(sizes, p=(0.35, 0.33, 0.32)))
    common = Microscope(
        skirt=sometimes(rng, 0.6, 0, 0.4),
        haze=sometimes(rng, 0.7, 0, 1),
        haze_width=between(rng, 0.6, 2.5),
        photons=between(rng, 12, 1000),
        read_noise=between(rng, 0.5, 4),
        grain=sometimes(rng, 0.15, 0.3, 0.8),
    )
    if modality == "widefield":
        return pixel_size, replace(
            common,
            blur=rng.uniform(0.09, 0.17),
            skirt=sometimes(rng, 0.75, 0, 0.9),
            haze=rng.uniform(0.1, 2),
            photons=between(rng, 25, 1500),
            row_noise=sometimes(rng, 0.4, 0, 0.8) * common.read_noise,
        )
    if modality == "confocal":
        return pixel_size, replace(
            common,
            blur=rng.uniform(0.055, 0.145),
            photons=between(rng, 8, 400),
            row_noise=sometimes(rng, 0.2, 0, 0.6) * common.read_noise,  # a spinning disc's camera
            gain_noise=sometimes(rng, 0.4, 0.2, 0.8),
        )
    if modality == "starved":
        return rng.uniform(0.08, 0.17), replace(
            common,
            blur=rng.uniform(0.075, 0.145),
            haze=common.haze * 0.4,
            photons=between(rng, 0.7, 8),
            read_noise=sometimes(rng, 0.4, 0, 0.3),
            gain_noise=sometimes(rng, 0.6, 0.2, 0.8),
        )
    if modality == "reconstructed":
        return 0.08, replace(
            common,
            blur=rng.uniform(0.04, 0.085),
            skirt=rng.uniform(0, 0.6),
            haze=rng.uniform(0, 1.5),
            haze_width=between(rng, 0.5, 1.5),
            ringing=sometimes(rng, 0.7, 0, 0.9),
            photons=between(rng, 30, 1000),
            grain=rng.uniform(0.3, 0.9),
            mottle=between(rng, 0.04, 0.3),
        )
    if modality == "sharp":
        return min(pixel_size, rng.uniform(0.04, 0.09)), replace(
            common,
            blur=rng.uniform(0.025, 0.08),
            ringing=sometimes(rng, 0.3, 0, 0.6),
            photons=between(rng, 4, 400),
            grain=sometimes(rng, 0.4, 0.4, 1.5),
        )
    if modality == "screening":
        pixel_size = rng.uniform(0.28, 0.7)
        blur = pixel_size * rng.uniform(0.5, 1.1)
        return pixel_size, replace(common, blur=blur, photons=between(rng, 100, 5000))
    pixel_size = between(rng, 0.16, 0.45)
    return pixel_size, replace(
        common, blur=rng.uniform(0.08, 0.12 + 0.3 * pixel_size), photons=between(rng, 12, 3000)
    )


def exported(rng: Generator, counts: np.ndarray, microscope: Microscope, empty: bool) -> np.ndarray:
    """What happens between the detector and the file."""
    top = max(float(np.quantile(counts[::2, ::2], 0.998)), 1.0)
    if rng.random() < 0.08:  # hot pixels
        counts.flat[rng.integers(counts.size, size=5)] += top * rng.uniform(0.3, 2, 5)
    if microscope.mottle or rng.random() < 0.12:  # background subtracted and clipped
        counts = counts - sometimes(rng, 0.5, 0.2, 1) * gaussian(counts, between(rng, 12, 40))
        depth = between(rng, 0.01, 0.25) if microscope.mottle else rng.uniform(-0.03, 0.1)
        floor = np.quantile(counts[::2, ::2], 0.2) + depth * microscope.photons
        counts = np.maximum(counts - float(floor), 0)
        top = max(float(np.quantile(counts[::2, ::2], 0.998)), 1.0)
    if not empty and rng.random() < 0.2:  # saturation
        counts = np.minimum(counts, counts.min() + (top - counts.min()) * rng.uniform(0.25, 0.95))
    if rng.random() < 0.08:  # a display gamma
        counts = top * ((counts - counts.min()) / top) ** rng.uniform(0.65, 1.3)
    if rng.random() < 0.4:  # few grey levels
        step = top / between(rng, 12, 255)
        counts = np.round(counts / step + rng.random()) * step
    elif not empty and rng.random() < 0.08:  # lossy compression
        grey = ((counts - counts.min()) * (rng.uniform(100, 255) / top)).clip(0, 255).astype("u1")
        stored = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 85))))
        counts = np.asarray(cv2.imdecode(stored[1], cv2.IMREAD_GRAYSCALE), np.float32)
    return counts
