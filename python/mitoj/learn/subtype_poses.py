"""Learn how features change when a shape turns on the pixel grid, and how to undo that."""

from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np
import torch
from numpy.random import Generator
from scipy import ndimage
from torch import nn

from mitoj.filters import components
from mitoj.learn.subtype_fitting import LEAST_SPREAD
from mitoj.measure.scene import Scene
from mitoj.progress import Progress
from mitoj.segment.normalise import WORKING_PIXEL
from mitoj.simulate.scenes import simulate_scene
from mitoj.simulate.shapes import GRID, sheets, turned
from mitoj.subtype.features import measure_features
from mitoj.subtype.mosaic import mosaic
from mitoj.subtype.steadier import Steadier

POSES = 4
WIDTH, BATCH, RATE = 256, 128, 0.003
CONSISTENCY = 15.0
"""The weight of agreeing between poses, against that of staying near the features as measured.
More gives steadier subtypes, but fewer right ones."""

_Shapes = tuple[list[np.ndarray], float, float]
"""Masks of 0 and 255, their pixel size in µm, and the pixel size at which to see them."""


def posed(count: int, rng: Generator, progress: Progress) -> np.ndarray:
    """(count, `POSES`, features). Most shapes are generated; the rest are of simulated cells."""
    found, done = [], 0
    for masks, grid, size in chain(_generated(count * 3 // 5, rng), _of_cells(rng)):
        groups = [
            [
                turned(mask, grid / size, rng.uniform(0, 2 * np.pi), rng.random() < 0.5)
                for _ in range(POSES)
            ]
            for mask in masks
        ]
        # A speck can fall between the pixels' centres.
        seen = [mask for group in groups if all(map(np.any, group)) for mask in group]
        found.append(measure_features(Scene(mosaic(seen), (size, size))))
        done += len(seen) // POSES
        progress("Turning shapes", min(done, count), count)
        if done >= count:
            break
    return np.concatenate(found)[: count * POSES].reshape(count, POSES, -1)


def _generated(count: int, rng: Generator) -> Iterator[_Shapes]:
    for sheet in sheets(rng, count):
        yield [shape.mask for shape in sheet.shapes], GRID, sheet.pixel_size


def _of_cells(rng: Generator) -> Iterator[_Shapes]:
    while True:
        labels = components(simulate_scene(rng).covered > 0.5)
        boxes = enumerate(ndimage.find_objects(labels), 1)
        masks = [np.pad(labels[box] == label, 1) * np.uint8(255) for label, box in boxes]
        yield masks, WORKING_PIXEL, WORKING_PIXEL


def jitter(poses: np.ndarray) -> np.ndarray:
    """(features, features): the covariance of the change between two poses."""
    return np.cov(poses[:, 0] - poses[:, 1], rowvar=False)


def fit_steadier(poses: np.ndarray, steps: int, rng: Generator, progress: Progress) -> Steadier:
    """Train the network to give, from any one pose, the mean of the others, and always the same."""
    mean, scale = poses.mean(axis=(0, 1)), np.maximum(poses.std(axis=(0, 1)), LEAST_SPREAD)
    # Errors count in units of each feature's own jitter, and so does the network's output.
    unit = (np.sqrt(np.diag(jitter(poses))) + 0.02 * scale).astype(np.float32)
    inputs, values = (torch.from_numpy((poses - mean) / each) for each in (scale, unit))

    torch.manual_seed(rng.integers(2**31))
    first, second, last = (
        nn.Linear(*ends) for ends in pairwise([len(mean), WIDTH, WIDTH, len(mean)])
    )
    network = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps)
    for step in range(steps):
        rows = torch.from_numpy(rng.integers(len(poses), size=BATCH))
        own = values[rows]
        others = (own.sum(1, keepdim=True) - own) / (POSES - 1)
        answer = own + network(inputs[rows])
        ((answer - others).square().mean() + CONSISTENCY * answer.var(1).mean()).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        progress("Steadying features", step + 1, steps)

    layers = [
        np.vstack([layer.weight.detach().numpy().T, layer.bias.detach().numpy()])
        for layer in (first, second, last)
    ]
    # The layers take the features as measured, and give a correction in their units.
    layers[0][:-1] /= scale[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    layers[-1] *= unit
    return layers
