import numpy as np
import pytest
import tifffile
from scipy import ndimage

import mitoj
from drawn import tube
from mitoj.cells.find import with_nuclei
from mitoj.cells.nuclei import find_nuclei
from mitoj.image import Cells, Plane

SHAPE = (240, 320)
PIXEL = 0.25


def dna(centres, radius=20, brightness=None):
    y, x = np.indices(SHAPE) + 0.5
    light = np.zeros(SHAPE)
    for (cy, cx), level in zip(centres, brightness or [200] * len(centres), strict=True):
        light = np.maximum(light, level * (np.hypot(y - cy, x - cx) < radius))
    return np.random.default_rng(0).poisson(ndimage.gaussian_filter(light, 1.5) + 20 + x / 20)


def tubes(*lines):
    return np.any([tube(points, 3, SHAPE) for points in lines], axis=0)


def around_points(mask, centres, **options):
    return mitoj.analyze(mask, method="mask", pixel_size=PIXEL, nuclei=np.array(centres), **options)


def around_nuclei(channels, axes="CYX", pixel_size=PIXEL):
    options = {"channel": 1, "nuclei": 2, "method": "mask", "pixel_size": pixel_size}
    return mitoj.analyze(np.array(channels, np.uint16), axes=axes, **options)


def test_objects_go_whole_to_the_nearest_point():
    mask = tubes([(40, 60), (40, 90)], [(80, 130), (80, 170)], [(200, 155), (200, 230)])
    result = around_points(mask, [(120, 240), (120, 80)])
    assert list(result.objects["cell"]) == [2, 2, 1]
    assert not result.objects["cut"].any()
    assert np.array_equal(result.labels > 0, mask)
    assert list(result.cells["cell_source"]) == ["points"] * 2


def test_a_network_that_spans_two_cells_is_cut_at_the_boundary_and_flagged():
    ribs = [[(70, x), (170, x)] for x in (50, 110, 210, 270)]
    result = around_points(tubes([(90, 50), (90, 270)], *ribs), [(120, 80), (120, 240)])
    assert list(result.objects["cut"]) == [1, 1]
    assert result.objects["area"][0] == result.objects["area"][1]


def test_a_footprint_hugs_its_cell_and_only_a_cell_at_the_edge_touches_it():
    turn = np.linspace(0, 2 * np.pi, 40)
    ring = np.column_stack([120 + 50 * np.sin(turn), 90 + 50 * np.cos(turn)])
    cells = around_points(tubes(ring, [(120, 270), (120, 320)]), [(120, 90), (120, 245)]).cells
    assert list(cells["cell_touches_border"]) == [0, 1]
    assert cells["cell_area"][0] == pytest.approx(np.pi * (51.5 * PIXEL + 1) ** 2, rel=0.12)
    assert cells["nucleus_distance"][0] == pytest.approx(50 * PIXEL, rel=0.01)


def test_objects_that_overlap_from_above_each_lie_in_one_cell():
    stack = np.zeros((7, *SHAPE), bool)
    stack[1], stack[5] = tubes([(80, 100), (80, 168)]), tubes([(60, 165), (100, 165)])
    result = around_points(stack, [(120, 80), (120, 240)], axes="ZYX", z="3d", z_step=0.3)
    assert len(result.objects) == 2 and not result.objects["cut"].any()
    assert np.array_equal(result.labels > 0, stack)


def test_touching_dim_and_cropped_nuclei_are_found_and_specks_are_not():
    centres = [(60, 60), (60, 94), (170, 100), (170, 240), (60, 316)]
    image = dna(centres, brightness=[200, 200, 70, 400, 200])
    image[118:122, 158:162] += 300
    found = find_nuclei(image, (PIXEL, PIXEL))
    assert len(found.centres) == 5
    for centre in centres[:4]:
        assert np.linalg.norm(found.centres - centre, axis=1).min() < 2
    assert found.radius == pytest.approx(20 * PIXEL, rel=0.15)


@pytest.mark.parametrize(("radius", "gain"), [(16, 20), (60, 1.5)])
def test_a_dead_cell_or_a_blotch_hides_no_nuclei(radius, gain):
    centres = [(50, 50), (120, 110), (190, 50), (200, 150)]
    image = dna(centres) + gain * dna([(100, 230)], radius)
    found = find_nuclei(image, (PIXEL, PIXEL))
    assert len(found.centres) == 5
    for centre in centres:
        assert np.linalg.norm(found.centres - centre, axis=1).min() < 2


def test_the_zeros_that_rotation_leaves_do_not_make_the_field_a_nucleus():
    image = np.tile(dna([(80, 100), (160, 220)]), (2, 2)) + 1000
    turned = ndimage.rotate(image, 10, reshape=False, order=1)
    assert len(find_nuclei(turned, (PIXEL, PIXEL)).centres) == 8


@pytest.mark.parametrize("pixel_size", [PIXEL, PIXEL / 3, None])
def test_mitochondria_follow_the_stain_not_the_straight_distance(pixel_size):
    chain = [[(60, x), (60, x + 14)] for x in range(75, 260, 20)]
    channels = [tubes(*chain, [(165, 225), (165, 255)]), dna([(60, 50), (135, 240)])]
    objects = around_nuclei(channels, pixel_size=pixel_size).objects
    assert list(objects["cell"]) == [1] * len(chain) + [2]


def test_cells_keep_their_numbers_as_they_move_vanish_and_return():
    frames = [
        [(60, 60), (90, 250)],
        [(85, 65), (65, 245), (190, 150)],
        [],
        [(70, 240), (185, 150)],
        [(90, 70), (70, 240)],
    ]
    movie = [
        [tubes([(0, 0), (0, 0)], *[[(y + 26, x - 9), (y + 26, x + 9)] for y, x in at]), dna(at)]
        for at in frames
    ]
    for mask, _ in movie:
        mask[:5, :5] = False
    result = around_nuclei(movie, "TCYX")
    assert result.cells.groupby("frame")["cell"].agg(list).to_dict() == {
        1: [1, 2],
        2: [1, 2, 3],
        4: [2, 3],
        5: [1, 2],
    }
    assert (result.objects.groupby("cell")["x"].std() < 3).all()
    assert "No nuclei were found" in result.images["warnings"][2]


def test_real_cells(shared_data):
    hela = mitoj.analyze(shared_data / "hela-3channel/images/hela-cells.tif", channel=2, nuclei=3)
    assert len(hela.cells) == 4 and hela.cells["count"].min() > 10
    dna = tifffile.imread(shared_data / "cell-painting/images/BR00143976_C03_3_dna.tif")
    assert 34 <= len(find_nuclei(dna, (0.6, 0.6)).centres) <= 42


def test_a_drawn_cell_takes_the_centre_of_its_only_nucleus():
    labels = np.repeat([3, 5, 9, 0], 80) * np.ones((240, 1), int)
    cells = Cells(labels, np.array([3, 5, 9]), ("none", "one", "two"), "outlines")
    centres = np.array([(100.0, 120), (50, 200), (180, 200), (120, 280)])
    expected = np.array([(np.nan, np.nan), (100, 120), (np.nan, np.nan)])
    plane = Plane(None, labels, None, nuclei=dna(centres))
    for points in (centres, None):
        found = with_nuclei(cells, plane, (PIXEL, PIXEL), points).centres
        assert found == pytest.approx(expected, abs=1, nan_ok=True)
