"""ImageJ's ROI files: from outlines to bytes, and from bytes to the pixels and points they mark."""

import logging
import struct
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from roifile import ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from mitoj.errors import MitoJError
from mitoj.io import roi_shapes

Roi = ImagejRoi
"""A decoded ROI, with its `name`, `group`, `position`, `z_position` and `t_position`."""
Colour = tuple[int, int, int]

_AREAS = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED, ROI_TYPE.RECT, ROI_TYPE.OVAL)
_LARGEST_SET = 1 << 29
# zipfile raises a RuntimeError for a password, or for a compression that it lacks.
_DAMAGED = (
    ValueError, TypeError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error,
    struct.error,
)  # fmt: skip

# roifile would print its doubts about a damaged file ahead of our own message.
logging.getLogger("roifile").addHandler(logging.NullHandler())


def roi_name(number: int, slice: int | None = None) -> str:
    """An object's ROI in a results folder, such as `0012`, or `0012-z003` on a volume's slice."""
    return f"{number:04}" if slice is None else f"{number:04}-z{slice:03}"


def from_rings(
    rings: Sequence[np.ndarray],
    name: str,
    group: int = 0,
    colour: Colour | None = None,
    slice: int = 0,
    frame: int = 0,
) -> Roi:
    """The exact ROI of an object. `tobytes()` gives what ImageJ's RoiDecoder reads.

    Parameters
    ----------
    rings
        Each (corners, 2) integers as (x, y), from `Outlines.rings`.
    slice, frame
        Counted from 1, or 0 for all. Give each only if the image has that axis.
    """
    corners = rings[0] if len(rings) == 1 else np.concatenate(rings)
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    roi = Roi(name=name, group=group, left=left, top=top, right=right, bottom=bottom)
    # The plugin reads this property, so a group that the user changes can be told from ours.
    roi.props = f"mitoj: {group}\n" if group else ""
    roi.version, roi.z_position, roi.t_position = 228, slice, frame
    # On a plain stack, ImageJ goes by the page alone.
    roi.position = 0 if slice and frame else slice or frame
    if colour:
        roi.stroke_color = bytes((255, *colour))
    if len(rings) == 1 and len(corners) < 2**15:
        roi.roitype, roi.n_coordinates = ROI_TYPE.TRACED, len(corners)
        roi.integer_coordinates = corners - np.array([left, top], np.int32)
    else:
        roi.roitype, roi.multi_coordinates = ROI_TYPE.RECT, roi_shapes.path_of(rings)
        roi.shape_roi_size = len(roi.multi_coordinates)
    return roi


def write_rois(path: Path, rois: Iterable[Roi]) -> None:
    """Write a zip that the ROI Manager opens. The same ROIs always give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for roi in rois:
            archive.writestr(zipfile.ZipInfo(f"{roi.name}.roi"), roi.tobytes())


def decode(content: bytes) -> Roi:
    """An ROI from what ImageJ's RoiEncoder wrote."""
    return Roi.frombytes(content)


def read_rois(path: Path) -> list[Roi]:
    """The ROIs of a .roi or .zip file, in order, named as the ROI Manager names them."""
    try:
        if path.suffix.lower() != ".zip":
            entries = [(path.name, path.read_bytes())]
        else:
            with zipfile.ZipFile(path) as archive:
                # macOS adds a hidden twin of each file to a zip.
                listed = [
                    entry
                    for entry in archive.infolist()
                    if entry.filename.endswith(".roi") and Path(entry.filename).name[0] != "."
                ]
                if sum(entry.file_size for entry in listed) > _LARGEST_SET:
                    raise MitoJError(f"'{path.name}' holds over 512 MB of ROIs; split it.")
                entries = [(entry.filename, archive.read(entry)) for entry in listed]
        rois = [decode(content) for _, content in entries]
    except _DAMAGED:
        raise MitoJError(
            f"'{path.name}' is damaged or is no ROI file; save it again from the ROI Manager."
        ) from None
    if not rois:
        raise MitoJError(f"'{path.name}' holds no ROI; save it again from the ROI Manager.")
    for roi, (file, _) in zip(rois, entries, strict=True):
        roi.name = Path(file).stem
    return rois


def fill(roi: Roi, shape: tuple[int, ...]) -> roi_shapes.Patch:
    """The pixels of a (Y, X) image that ImageJ counts as inside an area ROI.

    Returns
    -------
    window, inside
        `image[window][inside]` are those pixels.
    """
    if roi.roitype not in _AREAS or roi.subtype == ROI_SUBTYPE.TEXT:
        raise MitoJError(
            f"The ROI '{roi.name}' is a line, a point or text, which has no inside; "
            "draw it with an area tool."
        )
    return roi_shapes.fill(roi, shape)


def centres(roi: Roi, shape: tuple[int, ...]) -> np.ndarray:
    """(n, 2) as (y, x) in pixels, as Measure gives them: an ROI's points, or its centroid."""
    if roi.roitype == ROI_TYPE.POINT:
        return roi_shapes.corners_of(roi)[:, ::-1]
    window, inside = fill(roi, shape)
    if not inside.any():
        raise MitoJError(f"The ROI '{roi.name}' lies outside the image; give this image's own.")
    return np.argwhere(inside).mean(axis=0, keepdims=True) + [axis.start + 0.5 for axis in window]
