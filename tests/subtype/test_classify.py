import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

import mitoj
from drawn import heading, star, tube
from mitoj.filters import components
from mitoj.measure.scene import Scene
from mitoj.simulate.giants import giant
from mitoj.simulate.shapes import sheet, sheets
from mitoj.subtype import classify
from mitoj.subtype.mosaic import mosaic
from mitoj.subtype.names import SUBTYPES, colour_of, group_of, plain
from mitoj.subtype.projection import project

CIRCLE = np.array([heading(angle) for angle in range(0, 361, 15)])
# Centrelines around the origin, and widths, in µm.
TEXTBOOK = [
    ("small_globule", [[0, 0], [0, 0.1]], 0.5),
    ("swollen_globule", [[0, 0], [0, 0.3]], 1.4),
    ("straight_tubule", [[0, -1.5], [0, 0], [0.4, 1.5]], 0.45),
    ("twisted_tubule", [[0, -1.5], [0, 0], [1.5, 0.2]], 0.45),
    ("twisted_tubule", [[-1, -1], [0, -1], [0, 0.5], [1, 0.5]], 0.45),
    ("branched_tubule", [[0, -1.5], [0, 0], [1.2, 1], [0, 0], [-1.2, 1]], 0.45),
    ("loop", 0.7 * CIRCLE, 0.45),
    ("loop", 0.8 * CIRCLE[:17], 0.45),
    ("loop", [*0.7 * CIRCLE, [0, 1.5]], 0.45),
]


def subtypes(labels, *spacing):
    return classify.subtypes(Scene(labels, spacing))


@pytest.mark.parametrize("pixel_size", [0.035, 0.08, 0.16])
def test_textbook_shapes(pixel_size):
    size = (int(4.4 / pixel_size),) * 2
    masks = [
        tube(np.array(points) @ [heading(110), heading(20)] + 2.2, width, size, pixel_size)
        for _, points, width in TEXTBOOK
    ]
    found = subtypes(mosaic(masks), pixel_size, pixel_size)
    assert list(found["subtype"]) == [name for name, _, _ in TEXTBOOK]
    assert found["confidence"].min() > 0.7


@pytest.mark.parametrize("side", [20, 60, 250])
def test_a_network_that_fills_a_cell_or_a_field_is_branched(side):
    """A mesh of `side` µm, unlike those that the model learnt from."""
    rng, pixels = np.random.default_rng(side), int(side / 0.15)
    seeds = rng.random((pixels, pixels)) < 0.004
    nearest = ndimage.distance_transform_edt(~seeds, return_indices=True)[1]
    cells = nearest[0] * pixels + nearest[1]
    walls = components(ndimage.maximum_filter(cells, 3) != cells)
    network = walls == np.bincount(walls[walls > 0]).argmax()
    found = subtypes(network.astype(np.int32), 0.15, 0.15)
    assert list(found["subtype"]) == ["branched_tubule"]
    assert found["confidence"][0] > 0.8


def test_very_large_shapes_have_their_subtype():
    rng = np.random.default_rng(12)
    shapes = [giant(rng) for _ in range(20)]
    assert len({shape.subtype for shape in shapes}) >= 4
    for shape in shapes:
        found = subtypes(components(shape.mask), shape.pixel_size, shape.pixel_size)
        assert list(found["subtype"]) == [shape.subtype]


@pytest.mark.parametrize("tilt", [(0, 0, 0), (0.5, 0.3, 0.9), (0, np.pi / 2, 0)])
def test_a_3d_object_has_the_subtype_of_its_principal_plane(tilt):
    spacing, shape = (0.2, 0.1, 0.1), (22, 44, 44)
    turned = [
        Rotation.from_rotvec(tilt).apply(np.pad(points, [(0, 0), (1, 0)])) + 2.2
        for _, points, _ in TEXTBOOK
    ]
    volumes = [tube(p, w, shape, spacing) for p, (_, _, w) in zip(turned, TEXTBOOK, strict=True)]
    labels = np.concatenate([volume * k for k, volume in enumerate(volumes, 1)], axis=2)
    assert list(subtypes(labels, *spacing)["subtype"]) == [name for name, _, _ in TEXTBOOK]
    assert project(Scene(labels, spacing)).objects["length"][2] == pytest.approx(3.5, rel=0.1)


def test_the_shipped_model_fits_todays_features_and_knows_when_it_is_right():
    """If this fails after a change to the skeleton or the features, train the model again."""
    right, confidence = [], []
    for drawn in sheets(np.random.default_rng(77), 1500):
        found = subtypes(drawn.labels, drawn.pixel_size, drawn.pixel_size)
        right += list(found["subtype"] == np.array(drawn.subtypes, object))
        confidence += list(found["confidence"])
    right, confidence = np.array(right), np.array(confidence)
    assert right.mean() > 0.885
    for group in (confidence < 0.7, (confidence >= 0.7) & (confidence < 0.95), confidence >= 0.95):
        assert right[group].mean() == pytest.approx(confidence[group].mean(), abs=0.08)


def test_subtypes_survive_rotation_mirroring_and_finer_pixels():
    rng = np.random.default_rng(5)
    shapes = sheet(rng, 400, 0.06).shapes
    masks = [shape.sample(0.06) for shape in shapes]
    first = subtypes(mosaic(masks), 0.06, 0.06)
    sure = first["confidence"] > 0.8
    for size, others in (
        (0.06, [mask[::-1] for mask in masks]),
        (0.06, [shape.sample(0.06, rng.uniform(0, 7)) for shape in shapes]),
        (0.03, [shape.sample(0.03) for shape in shapes]),
    ):
        same = subtypes(mosaic(others), size, size)["subtype"] == first["subtype"]
        assert same.mean() > 0.95
        assert same[sure].mean() > 0.985


def test_shares_by_count_and_by_area():
    image = np.hstack([star([0, 120, 240]), star([0, 180]), star([30, 210]), np.zeros((90, 9))])
    cells = np.repeat([1, 2, 3], [180, 90, 9])[None].repeat(90, axis=0)
    result = mitoj.analyze(image, method="mask", pixel_size=0.07, cells=cells)
    area = result.objects.query("cell == 1").set_index("subtype")["area"]
    assert result.cells["branched_tubule_share"].tolist()[:2] == [0.5, 0]
    assert result.cells["straight_tubule_area_share"].tolist()[:2] == pytest.approx(
        [area["straight_tubule"] / area.sum(), 1]
    )
    assert result.cells.iloc[2][[f"{name}_share" for name in SUBTYPES]].isna().all()


def test_classifying_needs_no_scikit_learn():
    script = (
        "import sys, mitoj; mitoj.analyze([[0, 1, 1]], method='mask').objects['subtype'];"
        "sys.exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_groups_and_colours():
    assert [group_of(name) for name in SUBTYPES] == [1, 2, 3, 4, 5, 6]
    assert group_of("beaded_7") == 7
    assert 6 < group_of("type_1") <= 255
    assert len({colour_of(name) for name in (*SUBTYPES, "a_7", "b_8", "type_1")}) == 9
    assert plain(" Twisted  tubule") == "twisted_tubule"
