"""TIFF: plain, ImageJ's, OME, Micro-Manager's and LSM."""

import logging
import math
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tifffile import PHOTOMETRIC, TiffFile, TiffPageSeries

from mitoj.errors import MitoJError
from mitoj.image import UNKNOWN_AXIS, Image
from mitoj.io.formats.layout import PartOfAnotherFile, lazy_image
from mitoj.io.formats.palette import is_lookup_table
from mitoj.io.formats.tiff_metadata import describe
from mitoj.settings import Settings

_CUT_SHORT = re.compile(r"corrupted|invalid (page|offset|circular|value offset \d\d)")
_FOR_PRINT = (PHOTOMETRIC.SEPARATED, PHOTOMETRIC.CIELAB)


@contextmanager
def open_series(path: Path, settings: Settings) -> Iterator[list[Image]]:
    with _logged_faults() as faults, TiffFile(path, **_reading_hints(path)) as tiff:
        everything = list(tiff.series)
        # Where tifffile meets the end of a truncated file, it logs that and gives what came before.
        if any(map(_CUT_SHORT.search, faults)):
            raise ValueError("a part of it is missing")
        if not everything:
            raise ValueError("it has no page")
        known = describe(tiff, everything)
        # Each file of a multi-file set describes the whole set, which must be analysed only once.
        own = [
            _image(series, facts, settings)
            for series, facts in zip(everything, known, strict=True)
            if _first_file(series) is tiff and not (series.keyframe.is_reduced and len(known) > 1)
        ]
        if not own:
            raise PartOfAnotherFile(path, path.with_name(_first_file(everything[0]).filename))
        yield own


@contextmanager
def _logged_faults() -> Iterator[list[str]]:
    """What tifffile logs, kept off the console."""
    faults: list[str] = []
    thread = threading.get_ident()

    def keep(record: logging.LogRecord) -> bool:
        if record.thread != thread:
            return True
        faults.append(record.getMessage())
        return False

    logging.getLogger("tifffile").addFilter(keep)
    try:
        yield faults
    finally:
        logging.getLogger("tifffile").removeFilter(keep)


def _reading_hints(path: Path) -> dict[str, Any]:
    """A stack whose pages a script added one at a time would be read as a series for each."""
    with TiffFile(path) as tiff:
        alike = tiff.is_shaped and len({(s.shape, s.dtype) for s in tiff.series}) == 1
        page_by_page = alike and 1 < len(tiff.series) == len(tiff.pages)
    return {"is_shaped": False} if page_by_page else {}


def _first_file(series: TiffPageSeries) -> TiffFile:
    return next(page for page in series if page is not None).parent


def _image(series: TiffPageSeries, known: dict, settings: Settings) -> Image:
    page = series.keyframe
    if page.photometric in _FOR_PRINT:
        raise MitoJError(
            f"'{page.parent.filename}' is in CMYK or Lab colour, which has no intensities; "
            "give the original image, or convert it to RGB."
        )
    letters = series.axes.upper()
    if not {"Y", "X"} <= set(letters):  # a shape that was stored with no axes
        letters = UNKNOWN_AXIS * (series.ndim - len(page.axes)) + page.axes
    # tifffile repeats the letter of unknown axes, so each gets a name of its own.
    names = [
        f"{UNKNOWN_AXIS}{place}" if axis in "QI" else axis for place, axis in enumerate(letters)
    ]
    axes = dict(zip(names, series.shape, strict=True))
    meanings = {name: name for name in names if len(name) > 1} | {"S": "C", "E": "C"}
    meanings |= known.pop("meanings", {})
    # ImageJ opens colours of more than 8 bits as channels, and so do we.
    rgb = page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR) and page.bitspersample == 8
    if "S" in axes:
        alpha = sum(kind != 0 for kind in page.extrasamples)
        stack_as_colours = series.kind == "shaped" and page.planarconfig == 2
        axes["S"] -= 0 if stack_as_colours else alpha
        rgb = rgb or (page.photometric == PHOTOMETRIC.RGB and series.kind not in ("imagej", "lsm"))
        rgb = rgb and not (stack_as_colours or known.get("channel_names"))
    read_page, within = _page_reader(series)

    def read(at: dict[str, int]) -> np.ndarray:
        number = 0
        for name in names[:within]:
            number = number * axes[name] + at[name]
        plane = read_page(number)[tuple(at.get(name, slice(None)) for name in names[within:])]
        return plane if names.index("Y") < names.index("X") else plane.T

    if settings.method != "mask" and (palette := _indexed_colours(series)) is not None:
        return lazy_image(
            axes | {"S": 3}, meanings, lambda at: palette[read(at), at["S"]], rgb=True, **known
        )
    return lazy_image(axes, meanings, read, rgb=rgb and "S" in axes, **known)


def _indexed_colours(series: TiffPageSeries) -> np.ndarray | None:
    """The (n, 3) uint8 palette of a picture whose values are no intensities."""
    page = series.keyframe
    plain = series.kind in ("generic", "uniform", "shaped") and page.dtype == np.uint8
    if not plain or page.photometric != PHOTOMETRIC.PALETTE or page.colormap is None:
        return None
    colours = (page.colormap.T >> 8).astype(np.uint8)
    return None if is_lookup_table(colours) else colours


def _page_reader(series: TiffPageSeries) -> tuple[Callable[[int], np.ndarray], int]:
    """A reader of a series' pages, and the first of its dimensions that lie within a page."""
    size = series.keyframe.size
    within = next(n for n in range(series.ndim) if math.prod(series.shape[n:]) == size)

    @lru_cache(maxsize=1)
    def read_page(number: int) -> np.ndarray:
        # ImageJ's stacks over 4 GB list only their first page, and the others follow it.
        if series.is_truncated and series.dataoffset:
            tiff, dtype = series.keyframe.parent, series.dtype
            tiff.filehandle.seek(series.dataoffset + number * size * dtype.itemsize)
            pixels = tiff.filehandle.read_array(tiff.byteorder + dtype.char, size)
            return pixels.reshape(series.shape[within:])
        page = series[number]
        if page is None or not sum(page.databytecounts):
            raise ValueError("a plane, or the file that holds it, is missing")
        file = page.parent.filehandle
        if any(
            start + count > file.size
            for start, count in zip(page.dataoffsets, page.databytecounts, strict=False)
        ):
            raise ValueError("it ends before its pixels do")
        was_closed = file.closed
        file.open()
        try:
            return page.asarray(maxworkers=1).reshape(series.shape[within:])
        finally:
            if was_closed:
                file.close()

    return read_page, within
