import numpy as np
import pytest
from scipy import ndimage

import mitoj


@pytest.fixture
def mask():
    mask = np.zeros((120, 200), bool)
    mask[30:35, 20:80] = mask[80:85, 150:170] = True
    return mask


def analyze(*channels, axes="CYX", **options):
    pixels = np.array(channels, np.float32)
    return mitoj.analyze(pixels, axes=axes, channel=1, method="mask", pixel_size=0.1, **options)


def test_net_is_free_of_an_uneven_background_and_cells_weight_by_area(mask):
    reporter = mask * np.where(np.arange(200) < 100, 50, 150) + 20 + 0.5 * np.arange(200)
    result = analyze(mask, reporter, np.full(mask.shape, 7))
    assert list(result.objects["mean_c2"]) == pytest.approx([94.75, 249.75])
    assert list(result.objects["net_c2"]) == pytest.approx([50, 150], abs=1)
    assert result.cells["mean_c2"][0] == pytest.approx(reporter[mask].mean())
    assert result.cells["net_c2"][0] == pytest.approx(75, abs=1)
    assert list(result.objects["net_c3"]) == pytest.approx([0, 0], abs=1e-3)
    assert "mean_c1" not in result.objects


def test_the_background_leaves_out_mitochondria_that_are_not_measured_and_their_halo(mask):
    mask[42:47, 20:80] = True
    reporter = ndimage.gaussian_filter(mask * np.where(np.arange(120) < 38, 50.0, 900)[:, None], 1)
    cells = np.zeros(mask.shape, int)
    cells[:38] = 1
    objects = analyze(mask, reporter + 20, cells=cells).objects
    assert list(objects["mean_c2"] - objects["net_c2"]) == pytest.approx([20], abs=0.5)


def test_the_zeros_that_registration_leaves_are_no_background():
    dye = np.zeros((128, 128))
    dye[20:100, 14:20] = 1
    noise = np.random.default_rng(0).normal(0, 3, (2, *dye.shape))
    channels = ndimage.gaussian_filter(dye, 1.4) * 200 + noise + 500
    padded = channels * (np.arange(128) >= 6)
    whole, cut = (
        mitoj.analyze(pixels, axes="CYX", channel=1, pixel_size=0.08).objects["net_c2"].item()
        for pixels in (channels, padded)
    )
    assert cut == pytest.approx(whole, rel=0.03)


def test_a_network_without_gaps_takes_its_background_from_further_away():
    mask = np.zeros((500, 500), bool)
    mask[20:480:6, 20:480] = True
    assert np.allclose(analyze(mask, 30 + 100 * mask).objects["net_c2"], 100, atol=0.01)
    assert analyze(mask | True, 30 + 100 * mask).objects["net_c2"].isna().all()


def test_in_a_volume_the_background_is_that_of_the_same_depth(mask):
    stack = np.zeros((20, *mask.shape), bool)
    stack[3:5, :60], stack[14:16, 60:] = mask[:60], mask[60:]
    reporter = 40 * stack + 10 * np.arange(20)[:, None, None]
    objects = analyze(stack, reporter, axes="CZYX", z="3d", z_step=0.25).objects
    assert list(objects["net_c2"]) == pytest.approx([40, 40], abs=0.01)
