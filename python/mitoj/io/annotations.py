"""Everything that was drawn into an image after it was recorded."""

import cv2
import numpy as np

from mitoj import filters
from mitoj.io.lettering import find_lettering
from mitoj.io.scale_bar import find_scale_bar

_WIDE = 8
"""A saturated tubule has no pixel so many from its edge."""


def find_annotations(pixels: np.ndarray) -> tuple[np.ndarray, str] | None:
    """The (Y, X) pixels under a border, bars and text, and a note on them; None if it has none."""
    if (border := _white_border(pixels)) is None:
        return _bars_and_text(pixels)
    covered, note = _bars_and_text(np.where(border, pixels.min(), pixels)) or (False, "")
    return border | covered, f"A white border was left out. {note}".strip()


def _white_border(pixels: np.ndarray) -> np.ndarray | None:
    """A frame of the highest value, and what clearing or rotating filled with it from a corner."""
    corners, top = np.ix_([0, -1], [0, -1]), pixels.max()
    if np.count_nonzero(pixels[corners] == top) < 2 or (white := pixels == top).all():
        return None
    frame = _from_the_ends(white.all(axis=1))[:, None] | _from_the_ends(white.all(axis=0))
    core = cv2.erode(white.view(np.uint8), filters.disc(_WIDE)).view(bool)
    seeds = np.zeros_like(white)
    seeds[corners] = True
    core = filters.parts_holding(core, seeds)
    if np.count_nonzero(core[corners]) < 2 and np.count_nonzero(core) < (3 * _WIDE) ** 2:
        core[:] = False  # one saturated mitochondrion can fill a corner so far
    fill = white & (filters.depth(~core) < 3 * _WIDE)
    # Interpolation blends the pixels beside it.
    border = frame | filters.largest_around(fill.view(np.uint8), 1).view(bool)
    return border if border.any() else None


def _from_the_ends(flags: np.ndarray) -> np.ndarray:
    return np.minimum.accumulate(flags) | np.minimum.accumulate(flags[::-1])[::-1]


def _bars_and_text(pixels: np.ndarray) -> tuple[np.ndarray, str] | None:
    level, upright = find_scale_bar(pixels), find_scale_bar(pixels.T)
    bars = [bar for bar in (level, None if upright is None else upright.T) if bar is not None]
    text = find_lettering(pixels)
    if text is None:
        return (np.any(bars, axis=0), "A burnt-in scale bar was left out.") if bars else None
    what = "A burnt-in scale bar and text were" if bars else "Burnt-in text was"
    return np.any([*bars, text], axis=0), f"{what} left out."
