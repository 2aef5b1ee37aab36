"""An endless supply of simulated patches, cut on the device that learns from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from mitoj.learn.examples import example
from mitoj.progress import Progress, silent
from mitoj.segment.normalise import normalise
from mitoj.simulate.scenes import SHAPE, simulate_scene
from mitoj.threads import limit_threads

FIRST, PER_STEP = 25, 0.075
"""Scenes at the first step, and new ones at each, for the root of the patches in a batch."""
LIFE = 5000
"""The steps for which a scene is kept."""


@dataclass(frozen=True)
class _Scenes(Dataset):
    seed: int
    backgrounds: Sequence[Tensor]
    """Workers share tensors. Arrays would be sent to each in turn, and delay the start."""

    def __getitem__(self, index: int) -> np.ndarray:
        backgrounds = [background.numpy() for background in self.backgrounds]
        scene = simulate_scene(np.random.default_rng([self.seed, index]), backgrounds)
        return example(normalise(scene.image, (scene.pixel_size,) * 2), scene.covered)


class Supply:
    """The latest simulated scenes. A step always finds the same ones, also after a resume.

    A scene costs far more than learning from a patch, so each serves many patches, and the more
    the larger a `batch` is. `first` scenes are there at the start. Beside a GPU, the idle cores
    simulate.
    """

    def __init__(
        self,
        seed: int,
        backgrounds: Sequence[np.ndarray],
        batch: int,
        steps: int,
        device: str,
        first: int | None = None,
        progress: Progress = silent,
    ) -> None:
        self.progress = progress
        self.scenes = _Scenes(seed, [torch.tensor(image) for image in backgrounds])
        self.first, self.per_step = first or int(FIRST * batch**0.5), PER_STEP * batch**0.5
        self.end = self._made_by(steps)
        kept = self._made_by(min(steps, LIFE))
        self.stock = torch.empty((kept, 3, *SHAPE), dtype=torch.float16, device=device)
        self.workers = 0 if device == "cpu" else max(cv2.getNumberOfCPUs() - 2, 1)
        self.coming: Iterator[Tensor] | None = None
        self.made = 0

    def _made_by(self, step: int) -> int:
        return self.first + int(step * self.per_step)

    def choose(self, rng: Generator, step: int, count: int, side: int) -> Tensor:
        """`count` random patches (N, 3, side, side). Steps must be asked for in order."""
        last, kept = self._made_by(step), len(self.stock)
        first = max(last - kept, 0)
        progress: Progress = silent  # later scenes come singly, between steps
        if self.coming is None:
            self.coming, self.made, progress = self._from(first), first, self.progress
        for index in range(self.made, last):
            self.stock[index % kept].copy_(next(self.coming), non_blocking=True)
            progress("Simulating", index + 1 - first, last - first)
        self.made = last
        places = np.column_stack(
            [
                rng.integers(first, last, count) % kept,
                *(rng.integers(whole - side + 1, size=count) for whole in SHAPE),
            ]
        )
        scene, y, x = torch.from_numpy(places).to(self.stock.device, non_blocking=True).T
        return self.stock.unfold(2, side, 1).unfold(3, side, 1)[scene, :, y, x].float()

    def _from(self, first: int) -> Iterator[Tensor]:
        loader = DataLoader(
            self.scenes,
            batch_size=None,
            sampler=range(first, self.end),
            num_workers=self.workers,
            worker_init_fn=_one_thread,
            multiprocessing_context="spawn" if self.workers else None,
            prefetch_factor=16 if self.workers else None,
        )
        return iter(loader)


def _one_thread(_worker: int) -> None:
    limit_threads()


def varied(rng: Generator, patches: Tensor) -> Tensor:
    """Patches (N, 3, Y, X), each turned, flipped, and dimmed or brightened at random."""
    count = len(patches)
    dim = rng.random(count) < 0.08
    gains = np.exp(np.where(dim, rng.uniform(-1.2, -0.3, count), rng.uniform(-0.3, 0.2, count)))
    drawn = torch.tensor(np.vstack([gains, rng.integers(2, size=(3, count))]), dtype=torch.float32)
    gain, down, across, turn = drawn.to(patches.device, non_blocking=True)[..., None, None, None]
    patches = torch.where(down > 0, patches.flip(2), patches)
    patches = torch.where(across > 0, patches.flip(3), patches)
    patches = torch.where(turn > 0, patches.mT, patches)
    patches[:, :1] *= gain
    return patches
