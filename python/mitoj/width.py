"""How wide an image's mitochondria look, and what that says of its pixel size.

A line of Gaussian profile answers most strongly to a curvature filter of its own SD (Lindeberg
1998). Each response that peaks in both place and scale casts a vote for its width.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from mitoj import filters
from mitoj.padding import without_padding

TYPICAL_WIDTH = 0.45
"""The full width at half maximum, in µm, of a usual tubule under a usual objective."""
PIXEL_WIDTH = 1.25
"""About the least width in pixels that this measure gives a line."""
USUAL_PIXEL, COARSEST_PIXEL = 0.1, 0.5
TILE = 128

_FWHM = 2.355
_SIGMAS = [2 ** (half / 2) for half in range(-2, 4)]
_LEAST_SNR = 5.5
_LEAST_VOTES = 2
# A single photon or hot pixel reads less than this, and light through any lens more.
_SPIKE = 1.22
# Narrower than this many pixels, widths are judged on an enlarged image.
_NARROW = 4
# In pixels: a wider spot has less say.
_WIDEST_SPOT = 8
# The noise that a black ground may hide, as a share of the bright tiles' height.
_HIDDEN_NOISE = 0.1


@dataclass(frozen=True)
class Widths:
    """Votes for the full width at half maximum: `pixels` (n,), each with one of `weights`."""

    pixels: np.ndarray
    weights: np.ndarray

    @property
    def typical(self) -> float:
        """The commonest width. Unlike a mean, it ignores a share of haze or of noise."""
        logs = np.log(self.pixels)
        tried = np.arange(logs.min(), logs.max() + 0.05, 0.05)
        votes = np.exp(-0.5 * ((tried[:, None] - logs) / 0.3) ** 2) * self.weights
        return float(np.exp(np.average(logs, weights=votes[votes.sum(axis=1).argmax()])))

    def share(self, narrowest: float, widest: float) -> float:
        """The share of the votes that lie between two widths in pixels."""
        return float(((self.pixels >= narrowest) & (self.pixels <= widest)).mean())


def pixel_size_for(width: float) -> float:
    """The pixel size in µm at which usual mitochondria look `width` pixels wide."""
    least = TYPICAL_WIDTH / COARSEST_PIXEL
    return TYPICAL_WIDTH / float(np.sqrt(max(width**2 - PIXEL_WIDTH**2, least**2)))


def stain_widths(tiles: list[np.ndarray]) -> Widths | None:
    """The widths of the lines and spots in `busiest_tiles`; None if all is noise."""
    widths = _widths(tiles, 1)
    if widths is None or widths.typical < _NARROW:
        # Narrow votes from quieter tiles may be the grain that a reconstruction leaves.
        return _widths(tiles[: max(1, len(tiles) // 4)], 0.5) or widths
    return widths


def _widths(tiles: list[np.ndarray], finest: float) -> Widths | None:
    votes = np.concatenate([np.empty((3, 0)), *(_votes(tile, finest) for tile in tiles)], axis=1)
    scales, weights, spots = votes[:, _FWHM * votes[0] > _SPIKE]
    if weights.sum() < _LEAST_VOTES:
        return None
    # Wide spots may be the domes of cells.
    weights = weights / np.maximum(spots * _FWHM * scales / _WIDEST_SPOT, 1)
    # A wide line has room for fewer peaks than a narrow one as long.
    return Widths(_FWHM * scales, weights * np.sqrt(scales))


def busiest_tiles(pixels: np.ndarray, count: int) -> list[np.ndarray]:
    """The tiles of a (Y, X) plane that have the most detail, as float32 from 0 to about 1."""
    plane = without_padding(filters.filled(pixels)[0], USUAL_PIXEL)
    grid = [max(1, n // TILE) for n in plane.shape]
    small = filters.binned(plane, 4)
    detail = filters.resized(np.abs(small - filters.gaussian(small, 2)), grid)
    ys, xs = (np.linspace(0, n, k + 1, dtype=int) for n, k in zip(plane.shape, grid, strict=True))
    tiles = []
    for flat in np.argsort(-detail, axis=None, kind="stable")[:count]:
        row, column = divmod(flat, grid[1])
        tile = filters.without_hot_pixels(plane[ys[row] : ys[row + 1], xs[column] : xs[column + 1]])
        if np.ptp(tile):
            tiles.append(tile - tile.min())
    top = float(np.quantile([tile.max() for tile in tiles], 0.75)) if tiles else 1
    return [tile / top for tile in tiles]


def _votes(tile: np.ndarray, finest: float) -> np.ndarray:
    """(3, n): each peak's scale in pixels, its weight from 0 to 1, and 1 if it is round."""
    # Where the ground was clipped to black, only the tips of the noise are left to measure.
    noise = filters.noise_map(tile, 2.5) + np.float32(1e-3 + _HIDDEN_NOISE * np.mean(tile == 0))
    levels = list(_scale_space(tile, finest))
    ceilings = _LEAST_SNR * np.interp([level.scale for level in levels], *_noise_response(finest))
    peaks = [level.peaks(noise * float(c)) for level, c in zip(levels, ceilings, strict=True)]
    tops = [level.response[at].max(initial=1e-9) for level, at in zip(levels, peaks, strict=True)]
    found = [np.empty((3, 0))]
    for k, (level, peak) in enumerate(zip(levels, peaks, strict=True)):
        if not peak.any():
            continue
        here = level.response
        # Cristae and specks of noise have less contrast than the tubule that they lie on.
        for wide in levels[k + 2 : k + 6]:
            body = wide.bodies * (wide.scale / level.scale) ** 0.6
            peak &= here > filters.resized(np.maximum(wide.response, body), here.shape)
        below, at, above = level.finer[peak], here[peak], level.coarser[peak]
        vertex = (above - below) / (2 * (2 * at - below - above))
        # Processing gives noise a grain of its own, but unlike a stain it is as dark as bright.
        trust = np.clip(level.skew / 0.3 - 1.3, 0, 1)
        weights = trust * np.clip((at / max(tops[: k + 5]) - 0.2) / 0.4, 0, 1)
        scales = level.scale * 2 ** (vertex / 2)
        found.append(np.stack([scales, weights, level.round[peak]])[:, weights > 0])
    return np.concatenate(found, axis=1)


class _Level:
    """The ridge `response` at a `scale` in pixels, between a `finer` and a `coarser` one."""

    def __init__(
        self, scale: float, responses: list[np.ndarray], across: np.ndarray, along: np.ndarray
    ) -> None:
        self.scale, self.round = scale, along > 0.35 * across
        laplacian = across + along
        self.finer, self.response, self.coarser = responses
        self.best = (self.response > self.finer) & (self.response >= self.coarser)
        self.bodies = filters.largest_around(self.response * self.best, 2)
        square = np.square(laplacian)
        self.skew = float((square * laplacian).mean()) / (float(square.mean()) ** 1.5 + 1e-20)

    def peaks(self, floor: np.ndarray) -> np.ndarray:
        """Where the response peaks in place and scale, above a floor that has the tile's shape."""
        peak = self.best & (self.response >= filters.largest_around(self.response, 1))
        peak[[0, -1]] = peak[:, [0, -1]] = False
        return peak & (self.response > filters.resized(floor, peak.shape))


def _scale_space(tile: np.ndarray, step: float) -> Iterator[_Level]:
    """Two levels an octave, each octave on a grid half as fine as the last."""
    sigmas = _SIGMAS
    while min(tile.shape) >= 8 * step:
        how = cv2.INTER_AREA if step >= 1 else cv2.INTER_CUBIC
        image = cv2.resize(tile, None, fx=1 / step, fy=1 / step, interpolation=how)
        curved = [filters.curvatures(filters.gaussian(image, sigma)) for sigma in sigmas]
        ridges = [c[0] * (s**1.5 / step**0.5) for c, s in zip(curved, sigmas, strict=True)]
        for k in range(1, len(sigmas) - 1):
            yield _Level(sigmas[k] * step, ridges[k - 1 : k + 2], *curved[k])
        sigmas, step = _SIGMAS[2:], 2 * step


@cache
def _noise_response(finest: float) -> tuple[list[float], list[float]]:
    """The scales, and the RMS of the response at each to white noise of unit SD."""
    noise = np.random.default_rng(0).standard_normal((TILE, TILE), np.float32)
    levels = list(_scale_space(noise, finest))
    sizes = [float(np.square(level.response).mean()) ** 0.5 for level in levels]
    return [level.scale for level in levels], sizes
