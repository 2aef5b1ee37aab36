"""Undo the stretch that axial blur gives a mask, so that tubules are as deep as wide."""

import numpy as np

from mitoj import filters

# In µm: the most that blur makes of a level tubule, and its section where the stack shows none.
DEEPEST = 1.8
USUAL_WIDTH, USUAL_DEPTH = 0.45, 0.75
ENOUGH = 5
"""µm² of mitochondria, seen from above, that show their typical section."""


def rounded(
    margin: np.ndarray, spacing: tuple[float, ...], clear: np.ndarray | bool = True
) -> np.ndarray:
    """The mask `margin > 0`, with each of its runs along z shortened about its middle.

    How much comes from the stack itself: most mitochondria are round in section, so what their
    depth exceeds their width by is blur. Every run keeps a voxel, so widths are unchanged.

    Parameters
    ----------
    margin
        (Z, Y, X) float32, which passes smoothly through 0 at the surface.
    spacing
        µm along each axis.
    clear
        (Y, X): where objects stand clear of any glow. If there are enough, only they are judged,
        since the mottle of a dead cell is not round in section.
    """
    mask = margin > 0
    if not mask.any():
        return mask
    column, first, last = _runs(mask)
    flat = margin.reshape(len(margin), -1)
    low, high = _surface(flat, column, first, -1), _surface(flat, column, last, 1)
    judged = np.broadcast_to(clear, mask.shape[1:]).ravel()[column]
    judged |= judged.sum() * spacing[1] * spacing[2] < ENOUGH
    width, depth = _typical_section(mask, column[judged], low[judged], high[judged], spacing)
    if depth <= width:
        return mask
    length = high - low
    trim = (length - np.maximum(length - (depth - width), length * width / depth)) / 2
    # Where the stack ends, a run has no blurred end to trim.
    low = np.where(first > 0, low + trim, low)
    high = np.where(last < len(mask) - 1, high - trim, high)
    middle = np.rint((low + high) / 2).clip(first, last)
    first = np.minimum(np.ceil(low), middle).clip(0).astype(np.intp)
    last = np.maximum(np.floor(high), middle).clip(max=len(mask) - 1).astype(np.intp)
    kept = np.zeros(flat.shape, bool)
    while len(column):
        kept[first, column] = True
        more = first < last
        column, first, last = column[more], first[more] + 1, last[more]
    return kept.reshape(mask.shape)


def _runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each run along z: its flat index within a slice, and its first and last slice."""
    used = np.flatnonzero(mask.any(axis=0))
    columns = np.pad(mask.reshape(len(mask), -1)[:, used].T, ((0, 0), (1, 1)))
    row, z = np.nonzero(columns[:, 1:] != columns[:, :-1])
    return used[row[::2]], z[::2], z[1::2] - 1


def _surface(margin: np.ndarray, column: np.ndarray, end: np.ndarray, way: int) -> np.ndarray:
    """Where the margin crosses 0 beyond each run's end, in slices."""
    beyond = (end + way).clip(0, len(margin) - 1)
    inner = margin[end, column]
    outer = np.where(beyond == end, -inner, margin[beyond, column])
    return end + way * inner / (inner - outer)


def _typical_section(
    mask: np.ndarray,
    column: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    spacing: tuple[float, ...],
) -> tuple[float, float]:
    """A typical tubule's width and depth, both in slices."""
    middle = np.rint((low + high) / 2).clip(0, len(mask) - 1).astype(np.intp)
    inset, central = np.zeros(len(column)), np.zeros(len(column), bool)
    for z in np.unique(middle):
        depth, here = filters.depth(mask[z]), middle == z
        inset[here] = depth.ravel()[column[here]].clip(max=max(depth.shape))
        central[here] = inset[here] >= filters.largest_around(depth, 1).ravel()[column[here]] - 0.3
    # Tubules that run steeply are deeper for a reason other than blur.
    central &= (high - low) * spacing[0] < DEEPEST
    if not central.any():
        return USUAL_WIDTH / spacing[0], USUAL_DEPTH / spacing[0]
    width = (2 * inset[central] - 0.3) * spacing[2] / spacing[0]
    stretch = np.quantile((high - low)[central] / width, 0.4)
    return float(width.mean()), float(width.mean() * stretch)
