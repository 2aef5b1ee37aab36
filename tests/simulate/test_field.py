import numpy as np
import pytest

from mitoj.filters import components
from mitoj.simulate.centrelines import STEP, Habitat, Style, Tubule, grow
from mitoj.simulate.drawing import Stain, draw
from mitoj.simulate.field import simulate_field
from mitoj.simulate.optics import Microscope, detect


def test_a_seed_gives_one_field_of_many_separate_mitochondria():
    field = simulate_field(3)
    assert field.image.dtype == np.uint16
    assert np.array_equal(field.image, simulate_field(3).image)
    assert field.labels.max() > 100
    assert components(field.labels > 0).max() == field.labels.max()
    assert field.image[field.labels > 0].mean() > 2 * field.image[field.labels == 0].mean()


def test_morphologies_differ_in_the_size_of_their_objects():
    fields = [
        simulate_field(0, (512, 512), morphology=m) for m in ("fragmented", "control", "elongated")
    ]
    small, usual, large = (np.count_nonzero(f.labels) / f.labels.max() for f in fields)
    assert 1.4 * small < usual < large / 1.4


def test_crowded_neighbours_keep_their_gap():
    habitat = Habitat(np.ones((30, 30)), np.zeros((30, 30)))
    style = Style(coverage=0.3, crowding=0.6, gap=0.12, budding=0.3)
    grown = grow(np.random.default_rng(0), habitat, style)
    discs = [np.vstack([np.column_stack([t.points, t.radii]) for t in each]) for each in grown]
    gaps = [
        (np.linalg.norm(a[:, None, :2] - b[:, :2], axis=2) - a[:, 2:] - b[:, 2]).min()
        for i, a in enumerate(discs)
        for b in discs[:i]
    ]
    assert 0.07 < min(gaps) < 0.15


@pytest.mark.parametrize("least_radius", [0, 0.4])
def test_a_rod_covers_its_true_area(least_radius):
    along = np.arange(0, 4.001, STEP)[:, None]
    rod = Tubule(2 + along * [0.6, 0.8], np.full(len(along), 0.25))
    drawing = draw(np.random.default_rng(0), [[rod]], (100, 100), 0.08, Stain(), least_radius)
    radius = max(0.25, least_radius)
    area = 8 * radius + np.pi * radius**2
    assert drawing.covered.sum() * 0.08**2 == pytest.approx(area, rel=0.04)


@pytest.mark.parametrize(("length", "fades"), [(1, False), (4, True)])
def test_only_long_tubules_are_ever_faint(length, fades):
    along = np.arange(0, length, STEP)[:, None]
    rod = Tubule([2.04, 1] + along * [0, 1], np.full(len(along), 0.25))
    rng, stain = np.random.default_rng(0), Stain(between=0, along=0, roundness=0, faintest=0.1)
    tip = int(rod.points[-1, 1] / 0.08)
    tips = [draw(rng, [[rod]], (50, 80), 0.08, stain).dye[25, tip] for _ in range(30)]
    assert max(tips) == 1
    assert 0.1 <= min(tips) < 0.4 if fades else min(tips) == 1


@pytest.mark.parametrize("photons", [3, 300])
def test_noise_is_shot_noise_plus_read_noise(photons):
    light = np.ones((200, 200), np.float32)
    counts = detect(np.random.default_rng(0), light, Microscope(photons=photons, read_noise=2))
    assert counts.mean() == pytest.approx(photons, rel=0.02)
    assert counts.var() == pytest.approx(photons + 4, rel=0.03)
