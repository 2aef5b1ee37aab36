import numpy as np
import pytest
import torch

from mitoj.learn.supply import Supply, varied


@pytest.fixture
def supply(monkeypatch):
    monkeypatch.setattr("mitoj.learn.supply.LIFE", 4)
    backgrounds = [np.random.default_rng(0).random((300, 300), np.float32)]
    return lambda: Supply(0, backgrounds, batch=64, steps=15, device="cpu", first=3)


def patches(supply, step):
    return supply.choose(np.random.default_rng(step), step, 24, 128)


def test_a_resumed_run_finds_the_same_patches_after_old_scenes_were_replaced(supply):
    unbroken = supply()
    seen = [patches(unbroken, step) for step in range(15)]
    assert unbroken.made > 2 * len(unbroken.stock)
    assert torch.equal(patches(supply(), 14), seen[14])


def test_spawned_workers_simulate_the_same_scenes(supply):
    helped = supply()
    helped.workers = 1
    assert (patches(helped, 14) - patches(supply(), 14)).abs().mean() < 1e-4


def test_a_patch_turns_with_its_truth_and_only_its_brightness_changes():
    layer = torch.arange(16.0).view(1, 1, 4, 4)
    image, truth, weight = varied(np.random.default_rng(0), layer.repeat(200, 3, 1, 1)).unbind(1)
    assert len(truth.unique(dim=0)) == 8
    assert torch.equal(truth, weight)
    gains = image.sum((1, 2), keepdim=True) / layer.sum()
    assert gains.min() < 0.5 < 1 < gains.max()
    torch.testing.assert_close(image, gains * truth)
