"""From an image to the planes, projections or volumes that are analysed, one at a time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mitoj import models
from mitoj.errors import MitoJError
from mitoj.image import Image, Plane
from mitoj.io.annotations import find_annotations
from mitoj.io.axes import chosen, with_named_axes
from mitoj.io.companions import read_nuclear_image
from mitoj.io.limits import require_within_limits
from mitoj.io.polarity import require_bright_on_dark
from mitoj.io.roles import Roles
from mitoj.io.stored_settings import unlike_stored_run
from mitoj.settings import Settings

COARSEST_Z_STEP = 1.0
"""µm. A tubule's image is about this deep, so slices further apart can miss it."""
_PIXEL_SIZES = (0.001, 10.0)


def planes(image: Image, settings: Settings) -> Iterator[Plane]:
    """Each chosen plane, projection or volume of an image, by frame and then by slice."""
    image = with_named_axes(image, settings)
    spacing, notes = _spacing(image, settings)
    notes += unlike_stored_run(settings)
    depth = image.sizes.get("Z", 1)
    if settings.z == "3d":
        spacing = (_z_step(image, settings, spacing), *(spacing or ()))
    require_within_limits(image, volume=settings.z == "3d")
    frames = chosen("frames", settings.frames, image.sizes.get("T", 1), image.name)
    source = Roles.choose(image, settings, frames)
    nuclear_image = read_nuclear_image(settings, image)
    mode = (settings.z or "max") if depth > 1 else "plane"
    if mode == "max":
        unsure = settings.z is None and not (image.z_step or settings.z_step or settings.axes)
        notes.append(
            f"The maximum projection of {depth} slices was measured"
            + ("; if they are time points, give axes=TYX." if unsure else ".")
        )
    if mode == "3d" and settings.method != "mask":
        own_network = settings.model is not None and "network" in models.parts(settings.model)
        unused = f"method={settings.method}" + " nor the model's network" * own_network
        notes.append(f"Under z=3d the volume method segments, not {unused}.")
    if source.picture and source.picture.table:
        notes.append(f"The colours were read as one stain in the table {source.picture.table}.")

    for frame in frames:
        for number in range(1, depth + 1 if mode == "slices" else 2):
            slices = [number - 1] if mode == "slices" else range(depth)
            read = source.volume if mode == "3d" else source.projection
            pixels, others, nuclei = read(frame - 1, slices)
            plane = Plane(
                image,
                pixels,
                spacing,
                others,
                nuclei if nuclear_image is None else nuclear_image,
                frame=frame,
                slice=number,
                channel=source.mitochondria,
                time=image.times[frame - 1] if frame <= len(image.times) else np.nan,
                z=mode,
                notes=tuple(notes),
            )
            if settings.method != "mask":
                require_bright_on_dark(plane)
                plane = _without_annotations(plane)
            yield plane


def _spacing(image: Image, settings: Settings) -> tuple[tuple[float, ...] | None, list[str]]:
    if settings.pixel_size:
        return (settings.pixel_size,) * 2, []
    if image.pixel_size is None:
        return None, []
    if not _PIXEL_SIZES[0] <= min(image.pixel_size) <= max(image.pixel_size) <= _PIXEL_SIZES[1]:
        fault = "cannot be that of an image of mitochondria"
    elif image.pixel_size == (1, 1) and settings.method != "mask":
        fault = "is what software writes when it knows none"
    else:
        return image.pixel_size, []
    return None, [
        f"The stored pixel size of {image.pixel_size[1]:.4g} µm {fault}, so it was not used; "
        "give pixel_size."
    ]


def _z_step(image: Image, settings: Settings, spacing: tuple[float, ...] | None) -> float:
    step = settings.z_step or image.z_step
    if image.sizes.get("Z", 1) == 1:
        fault = f"needs a stack, and '{image.name}' has a single slice; use z=max"
    elif step is None:
        fault = f"needs the z step, which '{image.name}' does not give; give z_step or use z=max"
    elif spacing is None:
        fault = f"needs the pixel size, which '{image.name}' lacks; give pixel_size or use z=max"
    elif step > COARSEST_Z_STEP:
        fault = (
            f"cannot connect the slices of '{image.name}', as its z step of {step:.3g} µm is "
            f"coarser than {COARSEST_Z_STEP:g} µm; use z=max, or give z_step if that step is wrong"
        )
    else:
        return step
    raise MitoJError(f"z=3d {fault}.")


def _without_annotations(plane: Plane) -> Plane:
    pixels = plane.pixels
    found = find_annotations(pixels if pixels.ndim == 2 else np.fmax.reduce(pixels))
    if found is None:
        return plane
    covered, note = found
    image = plane.image
    if image.white_level is None and pixels.dtype.kind in "iu":
        image = replace(image, white_level=np.iinfo(pixels.dtype).max)
    return replace(
        plane,
        image=image,
        pixels=np.where(covered, np.float32(np.nan), pixels),
        notes=(*plane.notes, note),
    )
