import numpy as np
import pytest
import tifffile
from scipy import ndimage

import mitoj
from mitoj.simulate.centrelines import STEP, Tubule
from mitoj.simulate.optics import Microscope
from mitoj.simulate.stacks import Sectioning, image_stack, simulate_stack
from totals import dice

SPACING = (0.2, 0.08, 0.08)


def rod(start, end, radius=0.2):
    points = np.linspace(start, end, int(np.linalg.norm(np.subtract(start, end)) / STEP) + 1)
    return [Tubule(points, np.full(len(points), radius))]


def imaged(*mitochondria, blur=0.3):
    optics = Microscope(photons=80), Sectioning(blur, stray=0.2)
    return image_stack(np.random.default_rng(0), list(mitochondria), (30, 75, 75), SPACING, *optics)


def analyze(image, spacing=SPACING):
    return mitoj.analyze(image, axes="ZYX", z="3d", z_step=spacing[0], pixel_size=spacing[2])


@pytest.mark.parametrize("degrees", [0, 30, 60, 90])
@pytest.mark.parametrize("blur", [0.2, 0.4])
def test_a_tubule_at_any_tilt_is_one_branch_of_the_right_length(degrees, blur):
    along = 1.8 * np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])
    objects = analyze(imaged(rod(3 - along, 3 + along), blur=blur).image).objects
    assert list(objects["branches"]) == [1]
    assert objects["length"][0] == pytest.approx(4, rel=0.1)


def test_axial_blur_does_not_make_a_ribbon():
    labels = analyze(imaged(rod((3, 3, 1), (3, 3, 5)), blur=0.45).image).labels
    section = labels[:, :, 37] > 0
    depth, width = section.any(axis=1).sum() * 0.2, section.any(axis=0).sum() * 0.08
    assert depth == pytest.approx(width, abs=0.2)


@pytest.mark.parametrize(("apart", "count"), [(0, 1), (1, 2), (2, 2)])
def test_tubules_that_cross_at_different_depths_stay_two(apart, count):
    stack = imaged(rod((2, 3, 1), (2, 3, 5)), rod((2 + apart, 1, 3), (2 + apart, 5, 3)))
    objects = analyze(stack.image).objects
    assert len(objects) == count
    assert objects["junctions"].sum() == (count == 1)


@pytest.mark.parametrize("slices", [30, 17])
@pytest.mark.parametrize("radius", [0.9, 1.5, 1.9])
def test_a_swollen_body_is_solid_even_if_the_stack_ends_within_it(radius, slices):
    stack = imaged(rod((3, 3, 3), (3, 3, 3), radius))
    result = analyze(stack.image[:slices])
    assert len(result.objects) == 1
    assert result.labels[15, 37, 37] and dice(result.labels, stack.labels[:slices]) > 0.7


def test_a_ring_keeps_its_hole_in_a_thin_stack():
    turn = np.linspace(0, 2 * np.pi, 200)
    points = 3 + np.column_stack([0 * turn, np.sin(turn), np.cos(turn)])
    result = analyze(imaged([Tubule(points, np.full(200, 0.25))]).image[13:17])
    assert list(result.objects["cycles"]) == [1]
    assert not result.labels[:, 37, 37].any()


@pytest.mark.parametrize("cytosol", [0.2, 0.4])
def test_the_edge_of_a_cell_that_the_dye_fills_is_no_mitochondrion(cytosol):
    z, y, x = (np.indices((36, 90, 90)).T * SPACING).T - 3.6
    tubule = (np.hypot(z, y - 1) < 0.25) & (np.abs(x) < 1.9)
    dye = tubule + cytosol * (z**2 + y**2 + x**2 < 2.6**2)
    light = ndimage.gaussian_filter(dye, (1.5, 1.3, 1.3))
    result = analyze(np.random.default_rng(0).poisson(200 * light + 4).astype(np.uint16))
    assert len(result.objects) == 1
    assert dice(result.labels, tubule) > 0.75


@pytest.mark.parametrize("morphology", ["control", "fragmented"])
def test_totals_are_right_and_hold_when_the_z_step_is_halved(morphology):
    lengths = []
    for slices, step in ((16, 0.3), (32, 0.15)):
        stack = simulate_stack(47, (slices, 140, 140), (step, 0.08, 0.08), morphology)
        result = analyze(stack.image, stack.spacing)
        lengths.append(result.objects["length"].sum())
        assert dice(result.labels, stack.labels) > 0.75
        assert lengths[-1] == pytest.approx(stack.length, rel=0.08)
        assert len(result.objects) == pytest.approx(stack.labels.max(), rel=0.1)
    assert lengths[0] == pytest.approx(lengths[1], rel=0.05)


@pytest.mark.parametrize("photons", [0, 0.2, 50])
def test_noise_holds_no_objects(photons):
    assert analyze(np.random.default_rng(0).poisson(photons, (16, 100, 100))).objects.empty


@pytest.fixture(scope="module")
def cell():
    stack = simulate_stack(1, (24, 160, 160)).image.astype(np.float32)
    return stack - np.quantile(stack, 0.05)


def test_the_zeros_that_registration_leaves_hide_nothing(cell):
    padded = np.pad(cell + 2000, ((0, 0), (3, 0), (0, 20)))
    assert dice(analyze(padded).labels[:, 3:, :-20], analyze(cell).labels) > 0.97


def test_dye_on_the_glass_hides_nothing_above_it(cell):
    glass = 600 * np.exp(-np.square(np.arange(24) - 1) / 4)[:, None, None]
    assert dice(analyze(cell + glass).labels, analyze(cell).labels) > 0.97


@pytest.mark.parametrize("gain", [10, 30])
def test_a_far_brighter_cell_hides_no_other(cell, gain):
    alone = analyze(cell).labels > 0
    beside = analyze(np.dstack([cell, cell[..., :-91:-1], cell * gain])).labels[..., :160] > 0
    assert dice(beside, alone) > 0.9


def ball(shape, centre, radius):
    """A blurred ball of height 1; `centre` and `radius` are in µm."""
    inside = radius > np.linalg.norm(np.indices(shape).T * SPACING - centre, axis=-1).T
    light = ndimage.gaussian_filter(inside.astype(np.float32), 1.4)
    return light / light.max()


@pytest.mark.parametrize("gain", [30, 200])
def test_a_speck_of_dye_hides_no_mitochondria_around_it(cell, gain):
    speck = gain * cell.max() * ball(cell.shape, (2.4, 6.4, 1.6), 0.25)
    assert dice(analyze(cell + speck).labels[..., 40:], analyze(cell).labels[..., 40:]) > 0.95


@pytest.mark.parametrize(("gain", "mottle"), [(30, 0), (1, 0.2)])
def test_a_dead_cell_leaves_the_volumes_of_its_neighbour_alone(cell, gain, mottle):
    pattern = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=cell.shape), (1, 3, 3))
    dead = ball(cell.shape, (2.4, 6.4, 7.6), 4) * (1 + mottle * pattern / pattern.std())
    beside = analyze(np.dstack([cell, gain * cell.max() * dead])).labels[..., :160]
    assert dice(beside, analyze(cell).labels) > 0.97


def test_nan_is_outside_the_stack():
    image = imaged(rod((3, 3, 1), (3, 3, 5))).image.astype(np.float32)
    image[:, :, 40:] = image[:3] = np.nan
    objects = analyze(image).objects
    assert list(objects["touches_border"]) == [1]
    assert objects["length"][0] == pytest.approx(2.4, abs=0.3)


def test_a_real_stack_at_half_its_slices_keeps_its_length(shared_data):
    stack = tifffile.imread(shared_data / "yeast-stacks/images/BuddingYeastGlucose03.tif")
    whole, half = (analyze(stack[::n], (0.2 * n, 0.056, 0.056)).objects for n in (1, 2))
    assert half["length"].sum() == pytest.approx(whole["length"].sum(), rel=0.1)
