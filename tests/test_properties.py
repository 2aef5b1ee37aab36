"""What holds for any mask, through the whole pipeline."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mitoj
from drawn import any_labels
from mitoj import columns
from mitoj.errors import MitoJError

KEYS = [*columns.KEYS, "cell"]


def is_mask(pixels):
    """Several values without a 0 are a grey image."""
    return not pixels.all() or pixels.min() == pixels.max()


def check(result, mask, size, voxel):
    objects, branches, cells = result.objects, result.branches, result.cells
    assert np.array_equal(result.labels > 0, mask > 0)
    assert list(objects["object"]) == list(np.unique(result.labels[mask > 0]))
    assert objects[size].sum() == pytest.approx(np.count_nonzero(mask) * voxel)
    assert cells[f"total_{size}"].sum() == pytest.approx(objects[size].sum())

    positive = objects[[size, "length", "width", "span", "branches"]].to_numpy()
    assert (positive > 0).all()
    assert np.isfinite(positive).all()
    assert (objects["span"] <= objects["length"] * (1 + 1e-9)).all()

    joined = branches.merge(objects[[*KEYS, "object"]], validate="many_to_one")
    summed = joined.groupby("object")["length"].agg(["sum", "size"])
    assert len(joined) == len(branches)
    assert summed["sum"].to_numpy() == pytest.approx(objects["length"].to_numpy())
    assert list(summed["size"]) == list(objects["branches"])
    assert len(objects.merge(cells[KEYS], validate="many_to_one")) == len(objects)

    for table in ("objects", "branches", "cells", "images"):
        assert [name for name in getattr(result, table) if not columns.describe(table, name)] == []


@given(any_labels(2).filter(is_mask), st.sampled_from([0.03, 0.1, 0.4]))
def test_any_mask_gives_tables_that_add_up(mask, pixel_size):
    result = mitoj.analyze(mask, method="mask", pixel_size=pixel_size)
    check(result, mask, "area", pixel_size**2)
    assert (result.objects["cycles"] <= result.objects["holes"]).all()


@given(any_labels(3, side=7).filter(lambda mask: len(mask) > 2 and is_mask(mask)))
def test_any_volume_gives_tables_that_add_up(mask):
    result = mitoj.analyze(mask, method="mask", axes="ZYX", z="3d", pixel_size=0.1, z_step=0.2)
    check(result, mask, "volume", 0.002)


def test_labels_without_a_background_are_refused():
    with pytest.raises(MitoJError, match="needs 0 for the background"):
        mitoj.analyze(np.array([[1, 2]], np.uint8), method="mask")
