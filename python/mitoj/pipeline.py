"""One image, from pixels to tables: the only place that orders the stages."""

import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

import mitoj.measure
import mitoj.subtype.classify  # declares its columns
from mitoj.cells.assign import assign
from mitoj.cells.find import find_cells, with_nuclei
from mitoj.image import Cells, Image, Plane
from mitoj.io.companions import read_centres, read_outlines
from mitoj.io.planes import planes
from mitoj.measure.scene import Measured, Scene
from mitoj.segment.methods import find_objects
from mitoj.segment.scale import estimate_pixel_size
from mitoj.segment.selection import select_objects
from mitoj.settings import Settings
from mitoj.width import USUAL_PIXEL

for _module in pkgutil.iter_modules(mitoj.measure.__path__, "mitoj.measure."):
    import_module(_module.name)
_POOLS = ThreadpoolController()


@dataclass
class Analysis:
    """The results of one plane or volume. Each table is measured when first asked for.

    The scene has the outlines, the skeleton and the cells; its rows are those of the tables.
    """

    plane: Plane
    scene: Scene

    @cached_property
    def labels(self) -> np.ndarray:
        """Each pixel's `object`, or 0."""
        if self.scene.numbers is None:
            return self.scene.labels
        return np.append(0, self.scene.numbers).astype(self.scene.numbers.dtype)[self.scene.labels]

    @cached_property
    def objects(self) -> pd.DataFrame:
        return _table(self.scene.objects)

    @cached_property
    def branches(self) -> pd.DataFrame:
        return _table(self.scene.branches)

    @cached_property
    def cells(self) -> pd.DataFrame:
        return _table(self.scene.cells)

    @cached_property
    def images(self) -> pd.DataFrame:
        return _table(self.scene.images)

    @property
    def notes(self) -> list[str]:
        """What the user should be told, in sentences."""
        texts = (self.scene.images[name][0] for name in ("notes", "warnings"))
        return [text for text in texts if text]


def analyze_image(
    image: Image,
    settings: Settings,
    cells: Cells | None = None,
    centres: np.ndarray | None = None,
    objects: Callable[[Plane], np.ndarray] | None = None,
) -> Iterator[Analysis]:
    """Analyse each chosen plane or volume of an image, reading one at a time.

    Parameters
    ----------
    cells, centres
        Cell outlines, or (n, 2) nucleus centres as (y, x) in pixels, in place of the files that
        the settings name.
    objects
        Gives each plane's labels, in place of segmenting it.
    """
    settings = settings.with_preset()
    cells = cells or read_outlines(settings, image)
    centres = read_centres(settings, image) if centres is None else centres
    estimate, layout = None, None
    for plane in planes(image, settings):
        # One estimate serves a whole series, or its error would read as a change in time.
        if plane.spacing is None and estimate is None:
            estimate = estimate_pixel_size(plane.pixels, settings)
        spacing = _spacing(plane, estimate)
        labels = objects(plane) if objects else find_objects(plane.pixels, spacing, settings)
        if cells:
            layout = with_nuclei(cells, plane, spacing, centres)
        else:
            layout = find_cells(plane, spacing, labels, centres, previous=layout)
        numbered = settings.method == "mask" and bool(objects or _varies(plane.pixels[labels != 0]))
        yield measure_objects(plane, labels, settings, layout, estimate, numbered)


def measure_objects(
    plane: Plane,
    labels: np.ndarray,
    settings: Settings,
    cells: Cells | None = None,
    estimate: float | None = None,
    numbered: bool = False,
) -> Analysis:
    """Measure objects that are already labelled, within their cells.

    Parameters
    ----------
    labels
        Shaped like the plane's pixels.
    estimate
        The estimated pixel size in µm of an uncalibrated plane, if it is known already.
    numbered
        Whether the numbers are the user's own, to be kept. Otherwise objects count from 1.
    """
    if plane.spacing is None and estimate is None:
        estimate = estimate_pixel_size(plane.pixels, settings)
    spacing = plane.spacing or (1.0,) * labels.ndim
    found, cut = labels != 0, np.empty(0, labels.dtype)
    if cells is not None:
        labels, cells, cut = assign(labels, cells)
    labels, numbers = select_objects(labels, plane.pixels, spacing, settings)
    scene = Scene(
        labels,
        spacing,
        micrometres=1.0 if plane.spacing else _spacing(plane, estimate)[-1],
        plane=plane,
        layout=cells,
        cut=np.isin(numbers, cut),
        found=found,
        numbers=numbers if numbered else None,
        settings=settings,
    )
    return Analysis(plane, scene)


def _table(measured: Measured) -> pd.DataFrame:
    """Text is typed as text even in a table without rows."""
    # BLAS threads spin long after a small product, on the cores that the next image needs.
    with _POOLS.limit(limits=1, user_api="blas"):
        values = measured.all()
    return pd.DataFrame(
        {name: v.astype(str) if v.dtype == object else v for name, v in values.items()}
    )


def _varies(values: np.ndarray) -> bool:
    return bool((values != values[:1]).any())


def _spacing(plane: Plane, estimate: float | None) -> tuple[float, ...]:
    """µm along each axis. An image with nothing to estimate from is taken as a usual one."""
    return plane.spacing or (estimate or USUAL_PIXEL,) * plane.pixels.ndim
