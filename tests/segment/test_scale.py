import cv2
import numpy as np
import pytest
import tifffile

import mitoj
from mitoj.filters import binned, gaussian
from mitoj.segment.scale import estimate_pixel_size
from mitoj.settings import Settings
from mitoj.simulate.field import simulate_field
from mitoj.simulate.optics import Microscope, detect, focus
from totals import totals


def imaged(pixel_size, morphology):
    """Pixels coarser than 0.08 µm gather the light of finer ones, as a camera's do."""
    factor = max(1, round(pixel_size / 0.08))
    side = round(np.clip(40 / pixel_size, 128, 900)) * factor
    field = simulate_field(44, (side, side), pixel_size / factor, morphology, photons=10_000)
    light = binned(field.image.clip(100).astype(np.float32) - 100, factor) / 100
    return np.random.default_rng(0).poisson(light + 2)


@pytest.mark.parametrize("morphology", ["control", "fragmented"])
@pytest.mark.parametrize("pixel_size", [0.02, 0.04, 0.08, 0.16, 0.3, 0.5])
def test_an_uncalibrated_image_gives_nearly_the_calibrated_totals(pixel_size, morphology):
    image = imaged(pixel_size, morphology)
    result = mitoj.analyze(image)
    assert result.images["unit"][0] == "px"
    assert result.images["estimated_pixel_size"][0] == pytest.approx(pixel_size, rel=0.4)
    calibrated = mitoj.analyze(image, pixel_size=pixel_size)
    assert totals(result) == pytest.approx(totals(calibrated), rel=0.15)


def test_enlarged_noise_is_not_taken_for_thin_tubules():
    image = simulate_field(45, (384, 384), photons=25).image.astype(np.float32)
    enlarged = cv2.resize(image, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    assert estimate_pixel_size(enlarged, Settings()) == pytest.approx(0.04, rel=0.2)


@pytest.mark.parametrize("how", [cv2.INTER_NEAREST, cv2.INTER_CUBIC])
def test_enlarged_hot_pixels_are_not_taken_for_puncta(how):
    image = simulate_field(45, (384, 384), photons=40).image.astype(np.float32)
    image[tuple(np.random.default_rng(0).integers(384, size=(2, 300)))] += 40
    enlarged = cv2.resize(image, None, fx=3, fy=3, interpolation=how)
    assert estimate_pixel_size(enlarged, Settings()) == pytest.approx(0.08 / 3, rel=0.2)


@pytest.mark.parametrize("shift", [0, 30, 50])
def test_whole_cells_on_a_real_plate_are_not_taken_for_mitochondria(shared_data, shift):
    image = tifffile.imread(shared_data / "cell-painting/images/BR00143976_C03_3_mito.tif")
    assert estimate_pixel_size(image[shift:, shift // 2 :], Settings()) > 0.15


def test_the_domes_of_cells_are_not_taken_for_mitochondria():
    rng = np.random.default_rng(0)
    domes, puncta = np.zeros((2, 512, 512), np.float32)
    domes[32::64, 32::64] = 2 * np.pi * 10**2
    puncta[tuple(rng.integers(512, size=(2, 150)))] = 2
    light = gaussian(domes, 10) + gaussian(puncta, 1)
    assert estimate_pixel_size(rng.poisson(3000 * light + 100), Settings()) > 0.15


@pytest.mark.parametrize("seed", range(4))
def test_the_tips_of_clipped_noise_are_not_taken_for_puncta(seed):
    dye = (simulate_field(seed, (512, 512), 0.0325).labels > 0).astype(np.float32)
    dye[:, 200:] = 0
    microscope = Microscope(blur=0.05, photons=60, grain=0.9, mottle=0.1)
    counts = detect(np.random.default_rng(seed), focus(dye, 0.0325, microscope) + 0.15, microscope)
    clipped = (counts - np.quantile(counts[:, 400:], 0.95)).clip(0)
    assert estimate_pixel_size(clipped, Settings()) == pytest.approx(0.0325, rel=0.35)


def test_the_zeros_that_rotation_leaves_do_not_change_the_estimate():
    image = simulate_field(45, (384, 384)).image.astype(np.float32) + 1000
    turn = cv2.getRotationMatrix2D((192, 192), 20, 1)
    padded, plain = (
        estimate_pixel_size(cv2.warpAffine(image, turn, (384, 384), borderValue=fill), Settings())
        for fill in (0, 1100)
    )
    assert padded == pytest.approx(plain, rel=0.02)


@pytest.mark.parametrize("photons", [0, 1, 50])
def test_noise_gives_no_estimate(photons):
    noise = np.random.default_rng(0).poisson(photons, (400, 400))
    assert estimate_pixel_size(noise, Settings()) is None


@pytest.mark.parametrize("pixel_size", [0.03, 0.1])
def test_a_mask_is_judged_by_its_widths(pixel_size):
    labels = simulate_field(46, (600, 600), pixel_size).labels
    estimate = estimate_pixel_size(labels, Settings(method="mask"))
    assert estimate == pytest.approx(pixel_size, rel=0.2)
    assert estimate_pixel_size(0 * labels, Settings(method="mask")) is None
