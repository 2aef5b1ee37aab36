"""Scale bars that were burnt into an image, with their captions."""

import cv2
import numpy as np

_SHORTEST = 16
_STROKE = np.ones((1, _SHORTEST - 1), np.uint8)
_NEARLY_WHITE = 200  # JPEG leaves a white bar uneven


def find_scale_bar(pixels: np.ndarray) -> np.ndarray | None:
    """The (Y, X) pixels that a scale bar and its caption cover, or None if there is none.

    A bar is the image's only long, level, bright rectangle of one value with sharp edges. Light
    cannot draw that, since the optics blur every edge and noise roughens every plateau.
    """
    if min(pixels.shape) < 2 * _SHORTEST:
        return None
    for ink in _inks(pixels):
        # Without the ticks at its ends, which microscopes' own software draws.
        level = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, _STROKE, borderValue=0)
        boxes = cv2.connectedComponentsWithStats(level)[2][1:]
        _, _, width, height, area = boxes.T
        solid = boxes[(width >= 2 * height) & (area >= 0.97 * width * height)]
        bars = sorted((box for box in solid if _sharp(pixels, box)), key=lambda box: -box[2])
        # Large letters have level strokes too, but far shorter ones.
        alone = bars and all(2 * box[2] < bars[0][2] for box in bars[1:])
        # In a drawing of a few flat tones, a rectangle is one of the things drawn.
        if alone and len(np.unique(pixels[::3, ::3])) > 8:
            return _with_caption(pixels, bars[0])
    return None


def _inks(pixels: np.ndarray) -> list[np.ndarray]:
    """Masks of the values in which a bar may have been drawn. Most images have none."""
    sample = np.ascontiguousarray(pixels[:, :: _SHORTEST // 4])
    few = sample[::8, ::2]
    if not np.isfinite(few).any():
        return []
    background, bright = np.nanpercentile(few, (50, 99.5))
    high = sample > (background + bright) / 2
    above, below = sample[:-2].astype(np.float32), sample[2:]
    tops = high[2:] & (above < below / 2 + np.float32(background / 2))
    y, x = np.nonzero(tops[:, :-3] & tops[:, 1:-2] & tops[:, 2:-1] & tops[:, 3:])
    runs = below[y[:, None], x[:, None] + np.arange(4)]
    level = runs[(runs == runs[:, :1]).all(axis=1), 0]
    inks = [pixels == level.max()] if len(level) else []
    if pixels.dtype == np.uint8 and (runs >= _NEARLY_WHITE).all(axis=1).any():
        inks.append(pixels >= _NEARLY_WHITE)
    return inks


def _sharp(pixels: np.ndarray, box: np.ndarray) -> bool:
    """Whether a box is even inside, and the rows above and below it are already background."""
    x, y, width, height, _ = box
    around = np.arange(y - 3, y + height + 3).clip(0, len(pixels) - 1)
    beyond: list[int] = []
    if y + height + 3 > len(pixels):  # on the bottom edge, the top and the ends must do
        around[-3:] = around[2::-1]
        beyond = [end for end in (x - 3, x + width + 2) if 0 <= end < pixels.shape[1]]
    rows = np.median(pixels[around, x : x + width], axis=1)
    contrast = rows[3:-3].min() - min(rows[0], rows[-1])
    steps = rows[[3, -4]] - rows[[2, -3]]
    uneven = pixels[y : y + height, x : x + width].std()
    ends = (pixels[y + height // 2, beyond] < rows[3] - 0.25 * contrast).all()
    return bool(steps.min() > 0.75 * contrast and uneven < 0.04 * contrast and ends)


def _with_caption(pixels: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The bar, and the line of letters in its ink just above or below it."""
    x, y, width, height, _ = box
    reach = max(48, 8 * height, len(pixels) // 12)
    top, left = max(y - reach, 0), max(x - 2 * reach, 0)
    near = pixels[top : y + height + reach, left : x + width + 2 * reach].astype(np.float32)
    ink, background = np.median(pixels[y : y + height, x : x + width]), np.nanmedian(near)
    strokes = near >= background + 0.4 * (ink - background)
    _, parts, boxes, _ = cv2.connectedComponentsWithStats(strokes.view(np.uint8))
    # Unlike a mitochondrion, a letter rises from the background to its ink within a pixel or two.
    rise = near - cv2.erode(near, np.ones((3, 3), np.uint8))
    crisp = np.bincount(parts[rise > 0.7 * (ink - background)], minlength=len(boxes))
    inked = np.bincount(parts[near > ink - 0.2 * (ink - background)], minlength=len(boxes))
    boxes[:, :2] += (left, top)
    gap = np.maximum(boxes[:, 1] - (y + height), y - (boxes[:, 1] + boxes[:, 3]))
    letters = (crisp > 0.1 * boxes[:, 4]) & (inked > 0) & (gap <= 2 * boxes[:, 3] + 10)
    letters[0] = False

    covered = np.zeros(pixels.shape, bool)
    for x0, y0, across, down, _ in (box, *boxes[letters]):
        covered[max(y0 - 2, 0) : y0 + down + 2, max(x0 - 2, 0) : x0 + across + 2] = True
    return covered
