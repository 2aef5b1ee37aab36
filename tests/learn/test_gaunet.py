import math

import numpy as np
import pytest
import torch

from mitoj import models
from mitoj.learn.export import from_part, to_part
from mitoj.learn.fitting import Recipe, fit, loss_of
from mitoj.learn.gaunet import PAPER, Architecture, GaborBank, GAUNet, ThresholdedAttention
from mitoj.segment.network import runner


def squares(step):
    truth = np.zeros((2, 32, 32), np.float32)
    y, x = np.random.default_rng(step).integers(22, size=2)
    truth[:, y : y + 8, x : x + 8] = 1
    return torch.from_numpy(np.stack([truth, truth, np.ones_like(truth)], axis=1))


def test_the_gabor_bank_starts_as_the_papers_equation():
    bank = GaborBank(4)
    kernels = (bank() / bank.gain[:, None, None, None]).detach().numpy()[:, 0]
    y, x = np.mgrid[-3:4, -3:4]
    upright = np.exp(-(x**2 + 0.04 * y**2) / 8) * np.cos(2 * np.pi * x / 5)
    np.testing.assert_allclose(kernels[0], upright, atol=1e-5)
    np.testing.assert_allclose(kernels[2], upright.T, atol=1e-5)


def test_attention_closes_at_the_threshold_and_still_passes_a_gradient():
    gate = ThresholdedAttention(1, 0.1)
    torch.nn.init.ones_(gate.score.weight)
    torch.nn.init.zeros_(gate.score.bias)
    x = torch.tensor([math.log(0.09 / 0.91), math.log(0.11 / 0.89)]).view(1, 1, 1, 2)
    gated = gate(x).flatten()
    assert gated.tolist() == pytest.approx([0, 0.11 * x[..., 1].item()])
    gated[0].backward()
    assert gate.score.bias.grad.item() != 0


def test_the_papers_size_builds_and_trains_a_step():
    network = GAUNet(PAPER)
    assert sum(weight.numel() for weight in network.parameters()) > 9e6
    before = [weight.detach().clone() for weight in network.parameters()]
    image, truth, weight = squares(0).split(1, dim=1)
    loss_of(network(image), truth, weight, paper=True).backward()
    torch.optim.Adam(network.parameters(), 1e-4).step()
    assert not any(map(torch.equal, before, network.parameters()))


@pytest.mark.parametrize(
    "shape",
    [
        Architecture((8, 16), gabor=False),
        Architecture((8, 16), attention=False),
        Architecture((8, 16, 24), first_stride=1, attention_threshold=0.5),
        "shipped",
    ],
)
def test_onnx_equals_torch(shape, tmp_path):
    torch.manual_seed(0)
    if shape == "shipped":
        part = models.load("network")
    else:
        network = GAUNet(shape)
        fit(network, squares, Recipe(3, 0.01), tmp_path / "state", lambda *_: None)
        part = to_part(network, {})
    image = np.random.default_rng(0).random((48, 80), np.float32) + np.eye(48, 80, dtype="f4")
    expected = from_part(part)(torch.from_numpy(image)[None, None])[0, 0].detach().numpy()
    np.testing.assert_allclose(runner(part, 1)(image), expected, atol=2e-3)


def test_unknown_pixels_do_not_count():
    logits = torch.zeros(1, 1, 4, 4, requires_grad=True)
    weight = torch.eye(4)[None, None]
    loss_of(logits, torch.ones_like(logits), weight, paper=False).backward()
    assert torch.equal(logits.grad != 0, weight > 0)


def test_the_papers_recipe_stops_early_at_its_best_weights(tmp_path, monkeypatch):
    monkeypatch.setattr("mitoj.learn.fitting.EPOCH", 2)
    opposite, steps = squares(0), []
    opposite[:, 1] = 1 - opposite[:, 1]
    torch.manual_seed(0)
    network, recipe = GAUNet(Architecture((8, 8))), Recipe(500, 0.01, paper=True)
    fit(network, squares, recipe, tmp_path / "state", lambda done, _: steps.append(done), opposite)
    assert steps[-1] < 100
    assert network.encoder[0].gabor.norm.num_batches_tracked == steps[-1] - 20
