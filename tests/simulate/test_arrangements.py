from itertools import combinations

import numpy as np
import pytest

from mitoj.filters import components
from mitoj.simulate.arrangements import muscle, processes, yeast
from mitoj.simulate.centrelines import Style
from mitoj.simulate.drawing import Stain, draw

SHAPE, PIXEL, EXTENT = (256, 256), 0.08, 20.48


@pytest.mark.parametrize("seed", range(3))
def test_a_muscles_mitochondria_are_dense_and_do_not_touch(seed):
    rng = np.random.default_rng(seed)
    labels = draw(rng, muscle(rng, EXTENT, Style(radius=0.35)), SHAPE, PIXEL, Stain()).labels
    assert (labels > 0).mean() > 0.2
    assert components(labels > 0).max() == len(np.unique(labels)) - 1


@pytest.mark.parametrize("seed", range(3))
def test_a_neurons_mitochondria_lie_on_its_processes_and_leave_gaps(seed):
    rng = np.random.default_rng(seed)
    mitochondria, lines = processes(rng, EXTENT, Style())
    strung, course = (
        {tuple(point) for [tubule] in group for point in tubule.points}
        for group in (mitochondria, lines)
    )
    assert strung < course
    assert 0.05 < len(strung) / len(course) < 0.8


@pytest.mark.parametrize("seed", range(3))
def test_yeast_cells_lie_apart_and_hold_their_mitochondria(seed):
    rng = np.random.default_rng(seed)
    mitochondria, cells = yeast(rng, EXTENT, Style())
    within, cell = (draw(rng, group, SHAPE, PIXEL, Stain()) for group in (mitochondria, cells))
    assert (cell.labels[within.labels > 0] > 0).mean() > 0.97
    for [first], [second] in combinations(cells, 2):
        assert np.linalg.norm(first.points - second.points) >= first.radii + second.radii
