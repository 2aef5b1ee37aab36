"""The training loop, with checkpoints from which it resumes exactly."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from pickle import UnpicklingError

import torch
from torch import Tensor
from torch.nn import functional

from mitoj.errors import MitoJError
from mitoj.io.atomic import replacing
from mitoj.learn.gaunet import GAUNet
from mitoj.learn.muon import Muon

CHECKPOINT_SECONDS = 30.0
EPOCH = 92
"""Steps in one of the paper's epochs: 1,470 patches in batches of 16."""
PATIENCE = 10


@dataclass(frozen=True)
class Recipe:
    """How to fit.

    `paper` is MitoSkel's section 5.5: Adam at a constant rate on plain cross-entropy, stopped
    early and left at its best validation loss. Otherwise Muon fits a weighted cross-entropy plus
    Dice, at a rate that falls to zero over the last `cooling` share of the steps.
    """

    steps: int
    rate: float
    paper: bool = False
    cooling: float = 0.6

    def rate_at(self, step: int) -> float:
        """The learning rate of a step."""
        if self.paper:
            return self.rate
        return self.rate * min((step + 1) / 20, 1, (1 - step / self.steps) / self.cooling)


@dataclass
class _Best:
    loss: float = float("inf")
    step: int = 0
    weights: dict[str, Tensor] = field(default_factory=dict)


def loss_of(logits: Tensor, truth: Tensor, weight: Tensor, paper: bool) -> Tensor:
    """The loss of a batch; all (N, 1, Y, X). Pixels of weight 0 do not count."""
    known = (weight > 0).float()
    weight = known if paper else weight
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weight)
    if paper:
        return entropy
    found, truth = logits.sigmoid() * known, truth * known
    sizes = (found.square() + truth.square()).sum((1, 2, 3))
    dice = (2 * (found * truth).sum((1, 2, 3)) + 200) / (sizes + 200)
    return entropy + 0.5 * (1 - dice.mean())


def fit(
    network: GAUNet,
    batch_at: Callable[[int], Tensor],
    recipe: Recipe,
    checkpoint: Path,
    progress: Callable[[int, int], None],
    validation: Tensor | None = None,
    device: str = "cpu",
) -> None:
    """Train `network` in place, and leave it on the CPU, ready for inference.

    Parameters
    ----------
    batch_at
        Gives the examples (N, 3, Y, X) of a step, always the same ones.
    checkpoint
        Resumed from if it exists, and written every half minute and at the end.
    progress
        Called with the steps done and their total.
    validation
        A batch for the paper's early stopping.
    """
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    torch.backends.cudnn.benchmark = True
    optimisers = _optimisers(network, recipe)
    done, best = 0, _Best()
    if checkpoint.exists():
        try:
            state = torch.load(checkpoint, device, weights_only=True)
        except (RuntimeError, EOFError, UnpicklingError):
            raise MitoJError(f"'{checkpoint}' is damaged; delete it to start again.") from None
        network.load_state_dict(state["network"])
        for optimiser, stored in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(stored)
        done, best = state["done"], _Best(**state["best"])

    def batch_loss(batch: Tensor) -> Tensor:
        image, truth, weight = batch.to(device).split(1, dim=1)
        with torch.autocast(device, torch.bfloat16, enabled=_fast_bfloat16(device)):
            logits = network(image.contiguous())
        return loss_of(logits.float(), truth, weight, recipe.paper)

    saved = time.monotonic()
    while done < recipe.steps and not (best.weights and done - best.step >= PATIENCE * EPOCH):
        batch_loss(batch_at(done)).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = recipe.rate_at(done)
            optimiser.step()
            optimiser.zero_grad()
        done += 1
        if recipe.paper and validation is not None and (done % EPOCH == 0 or done == recipe.steps):
            network.eval()
            with torch.no_grad():
                loss = float(batch_loss(validation))
            network.train()
            if loss < best.loss:
                best = _Best(loss, done, copy.deepcopy(network.state_dict()))
        if time.monotonic() - saved > CHECKPOINT_SECONDS or done == recipe.steps:
            stored = [optimiser.state_dict() for optimiser in optimisers]
            state = {"network": network.state_dict(), "optimisers": stored}
            with replacing(checkpoint) as draft:
                torch.save(state | {"done": done, "best": vars(best)}, draft)
            saved = time.monotonic()
        progress(done, recipe.steps)
    if best.weights:
        network.load_state_dict(best.weights)
    network.cpu().eval()


def _optimisers(network: GAUNet, recipe: Recipe) -> list[torch.optim.Optimizer]:
    if recipe.paper:
        return [torch.optim.Adam(network.parameters(), recipe.rate)]
    inner = {w: w.ndim == 4 and min(w.shape[:2]) > 4 for w in network.parameters()}
    return [
        Muon([w for w in inner if inner[w]], recipe.rate, weight_decay=0.03),
        torch.optim.Adam(
            [w for w in inner if not inner[w]], recipe.rate, (0.9, 0.99), foreach=True
        ),
    ]


def _fast_bfloat16(device: str) -> bool:
    """Hardware without it emulates it, many times slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
