from functools import partial

import cv2
import numpy as np
import pytest
import tifffile

import mitoj
from mitoj import models
from mitoj.filters import components, gaussian
from mitoj.learn.scores import object_f1, pixel_scores
from mitoj.segment.network import foreground, mask_of, probability, runner
from mitoj.segment.normalise import normalise
from mitoj.segment.tiling import tiled
from mitoj.simulate.field import simulate_field

SIZE = (0.08, 0.08)


@pytest.fixture(scope="module")
def field():
    return simulate_field(11, (384, 448))


@pytest.fixture(scope="module")
def pixels(field):
    return field.image.astype(np.float32)


def dice(found, truth):
    return pixel_scores(found, truth)["f1"]


def imaged(dye, photons):
    return np.random.default_rng(0).poisson(photons * gaussian(dye, 1.4) + 20).astype(np.float32)


@pytest.mark.parametrize(
    ("pixel_size", "photons", "least_dice", "least_f1"),
    [(0.04, 100, 0.93, 0.93), (0.08, 300, 0.93, 0.93), (0.12, 5, 0.8, 0.7), (0.3, 300, 0.7, 0.6)],
)
def test_the_shipped_network_finds_simulated_mitochondria(
    pixel_size, photons, least_dice, least_f1
):
    side = round(30 / pixel_size)
    field = simulate_field(5, (side, side), pixel_size, photons=photons)
    found = foreground(field.image.astype(np.float32), (pixel_size, pixel_size))
    assert dice(found, field.labels > 0) > least_dice
    assert object_f1(components(found), field.labels) > least_f1


def test_turns_and_flips_give_the_same_mask(pixels):
    mask = foreground(pixels, SIZE)
    for change in (np.rot90, np.flipud, np.fliplr, np.transpose, partial(np.rot90, k=3)):
        assert np.array_equal(foreground(change(pixels), SIZE), change(mask))


def test_offset_gain_and_a_hot_pixel_leave_the_mask_alone(pixels):
    hot = pixels.copy()
    hot[200, 100] = 65535
    mask = foreground(pixels, SIZE)
    for changed in (pixels * 7 + 400, pixels * 1e-9, pixels - 5000, hot):
        assert dice(foreground(changed, SIZE), mask) > 0.998


def test_pixels_that_are_not_square(field, pixels):
    found = foreground(np.repeat(pixels, 2, axis=1), (0.08, 0.04))
    assert dice(found[:, ::2], field.labels > 0) > 0.9


def test_a_cell_cut_out_on_black_gains_no_objects_along_the_cut(field, pixels):
    kept = np.hypot(*np.mgrid[-192:192, -224:224]) < 150
    found = foreground((pixels + 2000) * kept, SIZE)
    assert dice(found, (field.labels > 0) & kept) > 0.92


def test_a_dim_cell_beside_a_bright_one_is_found(field, pixels):
    found = foreground(np.hstack([pixels - 100, (pixels - 100) * 0.2]), SIZE)
    assert dice(found[:, pixels.shape[1] :], field.labels > 0) > 0.88


@pytest.mark.parametrize("gain", [30, 100])
def test_a_far_brighter_cell_hides_no_other(field, pixels, gain):
    cell = pixels - 100
    found = foreground(np.hstack([cell, cell[:, :-81:-1], cell * gain]), SIZE)
    assert object_f1(components(found[:, : cell.shape[1]]), field.labels) > 0.9


def test_faint_specks_and_haze_far_from_a_cell_are_left_out():
    dye = np.zeros((256, 640), np.float32)
    dye[30:230:20, 20:150] = 1
    dye[40:220:90, 330] = dye[100:160, 500:560:20] = 0.25
    dye[:, 450:] = gaussian(dye, 10)[:, 450:]
    found = foreground(imaged(cv2.dilate(dye, np.ones((3, 3))), photons=3000), SIZE)
    assert components(found).max() == components(found[:, :160]).max() == 10


def test_pixels_outside_the_image_are_never_foreground(field, pixels):
    holed = pixels.copy()
    holed[:, :200] = np.nan
    found = foreground(holed, SIZE)
    assert not found[:, :200].any()
    assert not probability(holed, SIZE)[:, :200].any()
    assert dice(found[:, 200:], field.labels[:, 200:] > 0) > 0.92


@pytest.mark.parametrize("pixel_size", [0.03, 0.08, 0.16, 0.4])
@pytest.mark.parametrize("level", [0, 0.02, 1, 500])
def test_an_image_without_cells_has_no_objects(level, pixel_size):
    glow = np.exp(-np.square(np.mgrid[-2:2:250j, -2:2:250j]).sum(axis=0))
    blank = np.random.default_rng(1).poisson(level * (0.3 + glow)).astype(np.float32)
    assert not foreground(blank, (pixel_size, pixel_size)).any()


def test_a_tubule_that_dims_stays_whole_and_its_neighbour_stays_apart():
    dye = np.zeros((128, 256), np.float32)
    dye[55:61, 20:236] = 1 - 0.7 * np.exp(-np.square(np.linspace(-3, 3, 216)))
    dye[63:69, 40:110] = 1
    labels = components(foreground(imaged(dye, photons=150), SIZE))
    assert labels.max() == 2
    assert labels[58, 25] == labels[58, 230] != labels[66, 70]


def test_a_faint_tubule_is_found_but_a_speck_as_faint_is_not():
    dye = np.zeros((128, 256), np.float32)
    dye[40:46, 20:236] = 1
    dye[58:64, 60:200] = dye[80:84, 120:124] = 0.17
    found = foreground(imaged(dye, photons=400), SIZE)
    assert found[61, 65:195].all()
    assert not found[70:].any()


def test_the_stained_rim_of_a_cell_is_no_tubule():
    away = np.hypot(*np.mgrid[-128:128, -128:128])
    dye = ((away < 100) * (0.15 + 0.15 * (away > 96))).astype(np.float32)
    dye[125:131, 70:190] += 1
    found = foreground(imaged(dye, photons=400), SIZE)
    assert found[128, 72:188].all()
    assert not found[away > 80].any()


@pytest.mark.parametrize("cytosol", [0.1, 0.2])
def test_dye_in_an_axon_does_not_join_its_mitochondria(cytosol):
    y, x = np.mgrid[:128, :512]
    axon = np.abs(y - 64 - 25 * np.sin(x / 70)) < 2.5
    mitochondria = axon & (np.abs(x % 64 - 32) < 6 + x // 64)
    found = foreground(imaged((cytosol * axon + mitochondria).astype(np.float32), 200), SIZE)
    assert object_f1(components(found), components(mitochondria)) == 1


@pytest.mark.parametrize("diameter", [2, 3, 3.5])
def test_a_giant_mitochondrion_is_found_whole(diameter):
    dye = np.zeros((192, 256), np.float32)
    dye[30:36, 20:236] = 1
    cv2.circle(dye, (128, 110), round(diameter / 0.16), 1, -1)
    found = foreground(imaged(dye, photons=150), SIZE)
    assert dice(found[60:], dye[60:] > 0) > 0.95


@pytest.mark.parametrize("diameter", [2, 3])
def test_a_swollen_body_with_a_stained_outer_membrane_is_no_ring(diameter):
    away = np.hypot(*np.mgrid[-110:82, -128:128]) * 0.08
    body = away < diameter / 2
    dye = (body * (0.25 + 1.5 * (away > diameter / 2 - 0.2))).astype(np.float32)
    dye[30:36, 20:236] = 0.3
    assert foreground(imaged(dye, photons=600), SIZE)[body].mean() > 0.9


def test_the_small_round_cell_around_a_mitochondrion_is_no_giant_one():
    dye = np.zeros((128, 256), np.float32)
    cv2.circle(dye, (60, 64), 28, 0.25, -1)
    dye[61:66, 42:78] += 1
    assert dice(foreground(imaged(dye, photons=200), SIZE), dye > 1) > 0.85


def test_a_swollen_body_seen_through_its_whole_depth_is_found():
    dye = np.sqrt((1 - np.square(np.mgrid[-110:82, -128:128] / 19).sum(axis=0)).clip(0))
    dye[30:36, 20:236] = 0.5
    found = foreground(imaged(dye.astype(np.float32), photons=150), SIZE)
    assert dice(found[60:], dye[60:] > 0) > 0.9


@pytest.mark.parametrize("level", [0.25, 1])
def test_a_small_cell_that_the_dye_fills_evenly_is_no_giant_mitochondrion(level):
    dye = np.zeros((192, 256), np.float32)
    dye[30:36, 20:236] = 1
    cv2.circle(dye, (128, 110), 31, level, -1)
    assert not foreground(imaged(dye, photons=200), SIZE)[60:].any()


def test_puncta_in_a_dye_filled_cell_on_a_plate_are_found_and_its_bleb_is_not():
    y, x = np.mgrid[-80:80, -80:80]
    away, bleb = np.hypot(y, x), np.hypot(y, x - 48) < 7
    glow = ((away < 45) | bleb) * (1 + bleb + 6 * np.exp(-np.square(away / 18)))
    puncta = (y % 7 == 0) & (x % 9 == 0) & (away > 10) & (away < 36)
    light = gaussian(glow.astype(np.float32), 1) + gaussian(np.float32(6) * puncta, 0.9)
    counts = np.random.default_rng(0).poisson(1000 * light + 500).astype(np.float32)
    found = foreground(counts, (0.6, 0.6))
    assert found[puncta].mean() > 0.9
    assert not found[away > 40].any()


def test_the_packed_mitochondria_of_muscle_are_found():
    y, x = np.mgrid[:320, :320]
    blocks = (y % 18 < 12) & ((x + 9 * (y // 18)) % 24 < 20)
    truth = gaussian(blocks.astype(np.float32), 1.5) > 0.6
    found = foreground(imaged(truth.astype(np.float32), photons=150), SIZE)
    assert object_f1(components(found), components(truth)) > 0.95


@pytest.mark.parametrize("period", [8, 15, 30])
def test_interference_bands_are_no_mitochondria(field, period):
    y, x = np.indices(field.labels.shape)
    bands = 1 + 0.15 * np.sin(2 * np.pi * (x + 0.3 * y) / period)
    found = foreground(imaged(((0.3 + (field.labels > 0)) * bands).astype(np.float32), 150), SIZE)
    assert object_f1(components(found), field.labels) > 0.9


def waves(y, x, period, *angles):
    across = [y * np.sin(angle) + x * np.cos(angle) for angle in angles]
    return np.cos(2 * np.pi * np.array(across) / period).mean(axis=0)


PRINTED = {
    "fine bands": lambda light, y, x: light * (1 + 0.18 * waves(y, x, 6, 1.3)),
    "wider bands": lambda light, y, x: light * (1 + 0.18 * waves(y, x, 10, 1.3)),
    "honeycomb": lambda light, y, x: light * (1 + 0.18 * waves(y, x, 8, 0.2, 1.25, 2.3)),
    "rings": lambda light, y, x: light * (1 + 0.12 * np.sin(0.65 * np.hypot(y + 80, x - 100))),
    "hum": lambda light, y, x: light + 0.1 * waves(y, x, 9, 1.54),
}


@pytest.mark.parametrize("pattern", PRINTED)
def test_a_regular_pattern_on_a_cytosol_is_no_mitochondria(field, pattern):
    y, x = np.indices(field.labels.shape)

    def found(dye):
        light = PRINTED[pattern](gaussian(dye.astype(np.float32), 1.4), y, x)
        counts = np.random.default_rng(0).poisson(400 * light + 20).astype(np.float32)
        return components(foreground(counts, SIZE))

    assert not found(0.2 + gaussian(np.float32(np.hypot(y - 190, x - 220) < 140), 8)).any()
    for cytosol in (0.15, 1):
        assert object_f1(found(cytosol + (field.labels > 0)), field.labels) > 0.9


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (3, 2), (17, 300)])
@pytest.mark.parametrize("pixel_size", [0.01, 0.08, 1])
def test_tiny_images(shape, pixel_size):
    noise = np.random.default_rng(0).random(shape, np.float32)
    assert foreground(noise, (pixel_size, pixel_size)).shape == shape


def test_a_lower_threshold_is_looser(pixels):
    loose, strict = (foreground(pixels, SIZE, threshold=value) for value in (0.2, 0.8))
    assert loose[strict].all()
    assert loose.sum() > 1.05 * strict.sum()
    assert dice(probability(pixels, SIZE) > 0.2, loose) > 0.99


def test_tiles_leave_no_seams_and_skipping_loses_nothing(pixels):
    image, run = normalise(pixels, SIZE), runner(models.load("network"), 1)
    whole = run(np.pad(image, 8, "symmetric"))[8:-8, 8:-8] > 0
    for tile in (128, 2048):
        found = tiled(run, image, 16, tile) > 0
        assert np.count_nonzero(found != whole) < 0.005 * whole.sum()
        assert object_f1(components(found), components(whole)) == 1


def test_empty_ground_is_not_run():
    image, seen = np.zeros((900, 900), np.float32), []
    image[400:420, 500:520] = 1
    logits = tiled(lambda tile: seen.append(tile.size) or tile - 0.5, image, 16, 256)
    assert np.array_equal(logits > 0, image > 0)
    assert sum(seen) < image.size / 20


def test_coarse_pixels_do_not_fuse_what_the_network_kept_apart():
    excess = np.full((40, 40), -1, np.float32)
    excess[10:20, 5:35] = excess[21:30, 5:35] = 5
    assert components(cv2.resize(excess, (20, 20)) > 0).max() == 1
    assert components(mask_of(excess, (20, 20))).max() == 2


def test_mean_length_falls_as_real_cells_fragment(shared_data):
    frames = tifffile.imread(next((shared_data / "timelapse" / "images").iterdir()))
    objects = mitoj.analyze(frames[[0, 1, -2, -1]], axes="TYX").objects
    early, late = objects.groupby(objects["frame"] > 2)["length"].mean()
    assert late < 0.75 * early
