import cv2
import numpy as np
import pytest

import mitoj
from mitoj.padding import find_padding
from mitoj.segment.adaptive import SD_SHARE, local_statistics
from mitoj.segment.methods import find_objects
from mitoj.segment.preprocess import preprocess
from mitoj.settings import Settings
from mitoj.simulate.field import simulate_field
from totals import dice, totals

METHODS = ["adaptive", "gaunet"]
SPACING = (0.08, 0.08)


@pytest.fixture(scope="module")
def field():
    return simulate_field(41, (448, 448))


def adaptive(pixels, spacing=SPACING, **options):
    return find_objects(pixels, spacing, Settings(method="adaptive", **options))


def test_normalisation_takes_the_smallest_window_that_reaches_t():
    plane = np.random.default_rng(0).random((40, 40), np.float32) * 0.05
    plane[18:22, 5:20] += 1
    excess, spread = local_statistics(plane, [1, 3, 6])
    least = SD_SHARE * plane.std()
    for y, x in np.ndindex(28, 28):
        windows = [plane[y + 6 - r : y + 7 + r, x + 6 - r : x + 7 + r] for r in (1, 3, 6)]
        window = next((w for w in windows if w.std() >= least), windows[-1])
        expected = (plane[y + 6, x + 6] - window.mean()) / max(least, window.std())
        assert excess[y + 6, x + 6] / spread[y + 6, x + 6] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("pixel_size", [0.04, 0.08, 0.165])
def test_adaptive_finds_the_mitochondria_at_any_pixel_size(pixel_size):
    side = round(24 / pixel_size)
    field = simulate_field(42, (side, side), pixel_size)
    labels = adaptive(field.image, (pixel_size, pixel_size))
    assert dice(labels, field.labels) > 0.85
    assert labels.max() == pytest.approx(field.labels.max(), rel=0.15)


def test_adaptive_ignores_gain_offset_and_a_hot_pixel(field):
    changed = field.image * 1e-4 + 0.3
    changed[3, 3] = 50
    assert dice(adaptive(changed), adaptive(field.image)) > 0.999


@pytest.mark.parametrize("photons", [0, 0.01, 0.05, 1, 200])
def test_adaptive_finds_nothing_in_noise_or_glow(photons):
    glow = 0.2 + np.exp(-np.square(np.indices((400, 400)) - 200).sum(axis=0) / 20_000)
    assert not adaptive(np.random.default_rng(1).poisson(photons * glow)).any()


def test_a_higher_threshold_is_stricter(field):
    areas = [np.count_nonzero(adaptive(field.image, threshold=t)) for t in (0.3, 0.5, 0.7)]
    assert areas[0] > areas[1] > areas[2] > 0


def test_the_preset_is_adaptive_without_the_border(field):
    crop = field.image[100:330, 100:330]
    assert mitoj.analyze(crop, pixel_size=0.08, method="adaptive").objects["touches_border"].any()
    result = mitoj.analyze(crop, pixel_size=0.08, preset="microp")
    assert len(result.objects) and not result.objects["touches_border"].any()
    assert result.images["method"][0] == "adaptive"


@pytest.mark.parametrize("method", METHODS)
def test_nan_is_outside_the_image_and_makes_no_edge(field, method):
    settings = Settings(method=method)
    pixels = field.image + np.float32(500)
    outside = np.add(*np.indices(pixels.shape)) > 520
    labels = find_objects(np.where(outside, np.nan, pixels), SPACING, settings)
    assert not labels[outside].any()
    assert dice(labels, find_objects(pixels, SPACING, settings) * ~outside) > 0.95


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (3, 2), (9, 300)])
@pytest.mark.parametrize("pixel_size", [None, 0.02, 2])
def test_tiny_and_empty_images_are_analysed(method, shape, pixel_size):
    for pixels in (np.random.default_rng(0).poisson(9, shape), np.full(shape, np.nan)):
        assert mitoj.analyze(pixels, method=method, pixel_size=pixel_size).labels.shape == shape


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("pixel_size", [0.08, None])
def test_a_still_scene_fading_to_a_third_keeps_its_totals(method, pixel_size):
    light = (simulate_field(43, (640, 640), photons=30_000).image.clip(100) - 100) / 200
    movie = np.random.default_rng(0).poisson([light * left + 4 for left in (1, 0.6, 1 / 3)]) + 100
    result = mitoj.analyze(movie, axes="TYX", method=method, pixel_size=pixel_size)
    cells = result.cells[["count", "total_area", "total_length", "mean_length"]].to_numpy()
    assert np.abs(cells / cells[0] - 1).max() < 0.05


def test_preprocessing_changes_the_mask_but_not_what_is_measured(field):
    steps = {"subtract_background": 3, "enhance_contrast": True, "blur": 0.08}
    plain = mitoj.analyze(field.image, pixel_size=0.08)
    result = mitoj.analyze(field.image, pixel_size=0.08, **steps)
    assert not np.array_equal(result.labels > 0, plain.labels > 0)
    assert totals(result)[2] == pytest.approx(totals(plain)[2], rel=0.1)
    recorded = field.image[result.labels == 1].mean()
    assert result.objects["mean_intensity"][0] == pytest.approx(recorded)


def test_background_subtraction_removes_a_ramp_and_keeps_tubules(field):
    ramp = np.linspace(0, 300, 448, dtype=np.float32)
    flat = preprocess(field.image + ramp, SPACING, Settings(subtract_background=2))
    assert abs(np.median(flat[:, 20:60]) - np.median(flat[:, -60:-20])) < 3
    assert flat[field.labels > 0].mean() > 0.75 * (field.image[field.labels > 0].mean() - 100)


def test_contrast_enhancement_raises_the_dim_side(field):
    uneven = (field.image - np.float32(100)) * np.where(np.arange(448) < 224, 1, 0.3).astype("f4")
    even = preprocess(uneven, SPACING, Settings(enhance_contrast=True))
    assert even[:, 300:].std() > 0.55 * even[:, :148].std()


def test_the_blur_is_in_micrometres_along_each_axis():
    point = np.zeros((2, 61, 61), np.float32)
    point[0, 30, 30] = 1
    blurred = preprocess(point, (1, 0.2, 0.1), Settings(blur=0.4))[0]
    variances = [blurred.sum(axis) @ (np.arange(61) - 30) ** 2 for axis in (1, 0)]
    assert np.sqrt(variances) == pytest.approx([2, 4], rel=0.01)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shift", [2.5, 12.5])
def test_the_zeros_that_registration_leaves_hide_nothing_beside_them(field, method, shift):
    pixels = field.image[:, 150:250] + np.uint16(4000)
    moved = cv2.warpAffine(pixels, np.array([[1, 0, shift], [0, 1, 0]]), pixels.shape[::-1])
    edge, settings = int(shift) + 1, Settings(method=method)
    found = find_objects(moved, SPACING, settings)[:, edge:]
    assert dice(found[:, :40], find_objects(moved[:, edge:], SPACING, settings)[:, :40]) > 0.95


def test_the_black_around_swollen_bodies_is_no_padding():
    pixels = np.zeros((128, 256), np.float32)
    for x in (50, 120, 190):
        cv2.circle(pixels, (x, 64), 28, 255, -1)
    assert find_padding(pixels, 0.08) is None


@pytest.mark.parametrize("pixel_size", [0.07, 0.075])
def test_adaptive_finds_nothing_in_noise_that_resampling_smooths(pixel_size):
    noise = np.random.default_rng(0).normal(1000, 5, (512, 512)).astype(np.float32)
    assert not adaptive(noise, (pixel_size,) * 2).any()
