"""From pixels to labelled objects, by the method that the settings name."""

import numpy as np

from mitoj import filters
from mitoj.padding import without_padding
from mitoj.segment import adaptive
from mitoj.segment.masks import objects_of_mask
from mitoj.segment.preprocess import preprocess
from mitoj.settings import Settings


def find_objects(pixels: np.ndarray, spacing: tuple[float, ...], settings: Settings) -> np.ndarray:
    """Label the mitochondria of a plane or a volume.

    Parameters
    ----------
    pixels
        (Y, X) or (Z, Y, X), of any real type. NaN is outside the image.
    spacing
        µm along each axis, stored or estimated.

    Returns
    -------
    np.ndarray
        Integers shaped like `pixels`, 0 being background. A label image keeps its numbers.
    """
    diagonal = settings.preset != "microp"
    if settings.method == "mask":
        return objects_of_mask(pixels, diagonal)
    values, outside = filters.filled(pixels)
    values = preprocess(without_padding(values, spacing[-1]), spacing, settings)
    mask = _foreground(values, spacing, settings)
    return filters.components(mask if outside is None else mask & ~outside, diagonal)


def _foreground(values: np.ndarray, spacing: tuple[float, ...], settings: Settings) -> np.ndarray:
    if values.ndim == 3:
        from mitoj.segment import volume

        return volume.foreground(values, spacing, settings.threshold)
    if settings.method == "adaptive":
        return adaptive.foreground(values, spacing, settings.threshold)
    from mitoj.segment import network

    return network.foreground(values, (spacing[0], spacing[1]), settings.model, settings.threshold)
