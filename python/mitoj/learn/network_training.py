"""Train GAU-Net: on simulation, on a user's labelled images, and on its own sure answers."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
import pandas as pd
import torch

from mitoj import models
from mitoj.errors import MitoJError
from mitoj.filters import components, filled, resized
from mitoj.io.folders import list_images
from mitoj.io.planes import planes
from mitoj.io.read import open_images
from mitoj.learn.evaluate import NAMES, agreement
from mitoj.learn.examples import Example, Real, example
from mitoj.learn.export import from_part, to_part
from mitoj.learn.fitting import EPOCH, Recipe, fit
from mitoj.learn.gaunet import Architecture, GAUNet
from mitoj.learn.labelled import Labelled, pixel_size_of, read_labelled, simulated
from mitoj.learn.options import TrainOptions
from mitoj.learn.supply import Supply, varied
from mitoj.learn.unlabelled import background, self_labelled
from mitoj.progress import Progress
from mitoj.segment.network import foreground
from mitoj.segment.normalise import normalise

FINE_TUNING = Recipe(steps=400, rate=0.001)
FROM_SCRATCH = Recipe(steps=26_400, rate=0.003)
PAPER = Recipe(steps=200 * EPOCH, rate=0.0001, paper=True)
PATCH, SMALL_PATCH = 128, 96
"""Pixels a side. Fine-tuning on labelled images scores about as well on small ones, sooner."""
FEW = 8
"""Beside labelled images, one patch in so many is simulated."""
SELF_TRAINING = 0.2
"""The share of the steps, at the end, in which unlabelled images take part."""
_SHAPE_OPTIONS = ("widths", "full_resolution", "gabor", "attention", "attention_threshold")


@dataclass(frozen=True)
class _Batches:
    """Each step's patches. Some are always simulated, so that the rest is not forgotten."""

    size: int
    side: int
    simulation: Supply
    labelled: Real | None
    self_labelled: Real | None = None

    def __call__(self, step: int) -> torch.Tensor:
        rng = np.random.default_rng([self.simulation.scenes.seed, step, 2])
        few, taught = self.size // FEW, self.self_labelled
        real = [taught.patch(rng, self.side) for _ in range(few)] if taught else []
        while self.labelled and len(real) < self.size - few:
            real.append(self.labelled.patch(rng, self.side))
        patches = self.simulation.choose(rng, step, self.size - len(real), self.side)
        if real:
            patches = torch.cat([patches, torch.from_numpy(np.stack(real)).to(patches)])
        return varied(rng, patches)


def train_network(
    options: TrainOptions, kept: Mapping[str, models.Part], progress: Progress
) -> list[str]:
    """Train, save the model with the `kept` parts, and give the held-out scores as sentences."""
    if options.self_training and not options.unlabelled:
        raise MitoJError(
            "self_training needs images to learn from; give their folder as unlabelled."
        )
    device = _device(options.device)
    start = models.load("network", options.model)
    network = _network(options, None if options.anew else start)
    progress("Reading", 0, 1)
    learnt, held = _split(options)
    examples = [_example(item) for item in learnt]
    unlabelled = _unlabelled(options)

    usual = PAPER if options.recipe == "paper" else FROM_SCRATCH if options.anew else FINE_TUNING
    steps, rate = options.steps or usual.steps, options.rate or usual.rate
    last = int(steps * SELF_TRAINING) if options.self_training else 0
    backgrounds = [background(*image) for image in unlabelled]
    labelled = Real(examples, noise=0.06) if examples else None
    validation = _validation(held) if usual.paper and held else None
    folder = options.out.with_name(f"{options.out.name}.checkpoints")
    folder.mkdir(parents=True, exist_ok=True)
    name = _fingerprint(options, start, [*examples, *backgrounds])
    checkpoints = [folder / f"{name}-{stage}.pt" for stage in (1, 2)]

    simulated_patches = max(options.batch // FEW, 1) if labelled else options.batch
    supply = partial(
        Supply,
        backgrounds=backgrounds,
        batch=simulated_patches,
        device=device,
        first=options.scenes,
        progress=progress,
    )
    side = SMALL_PATCH if labelled and usual is FINE_TUNING else PATCH
    batches = _Batches(options.batch, side, supply(2 * options.seed, steps=steps - last), labelled)
    recipe = Recipe(steps - last, rate, usual.paper)
    fit(network, batches, recipe, checkpoints[0], partial(progress, "Training"), validation, device)
    if last:
        teacher = to_part(network, {})
        taught = Real([self_labelled(*image, teacher) for image in unlabelled], noise=0.12)
        simulation = supply(2 * options.seed + 1, steps=last)
        batches = replace(batches, simulation=simulation, self_labelled=taught)
        recipe = Recipe(last, rate / 4, usual.paper, cooling=0.9)
        report = partial(progress, "Self-training")
        fit(network, batches, recipe, checkpoints[1], report, validation, device)

    record = {
        "started_from": None if options.anew else start.checksum,
        "recipe": options.recipe,
        "steps": steps,
        "batch": options.batch,
        "rate": rate,
        "scenes": batches.simulation.first,
        "seed": options.seed,
        "labelled_images": len(learnt),
        "unlabelled_images": len(unlabelled),
        "self_training": options.self_training,
    }
    part = to_part(network, record)
    models.save(options.out, {**kept, "network": part})
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)
    with suppress(OSError):  # it may hold the checkpoints of other options
        folder.rmdir()
    return _comparison(held, start, part, simulation=not options.input)


def _device(wanted: str) -> str:
    offered = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if wanted == "auto":
        return next(name for name, there in offered.items() if there)
    if not offered[wanted]:
        raise MitoJError(f"torch finds no {wanted} device here; use device=cpu.")
    return wanted


def _network(options: TrainOptions, start: models.Part | None) -> GAUNet:
    torch.manual_seed(options.seed)
    if start is None:
        widths = tuple(map(int, options.widths.split(",")))
        stride = 1 if options.full_resolution else 2
        switches = (options.gabor, options.attention, options.attention_threshold)
        return GAUNet(Architecture(widths, stride, *switches))
    for name in _SHAPE_OPTIONS:
        if getattr(options, name) != TrainOptions.model_fields[name].default:
            raise MitoJError(
                f"Fine-tuning cannot change {name}; add from_scratch, or leave it out."
            )
    return from_part(start)


def _split(options: TrainOptions) -> tuple[list[Labelled], list[Labelled]]:
    """The planes to learn from and those held out. All planes of a file stay together."""
    if options.input is None:
        return [], list(simulated(options.seed, 60 if options.held_out else 0))
    items = list(read_labelled(options))
    if not any(item.labels.any() for item in items):
        raise MitoJError(f"'{options.input}' has nothing outlined; give masks or ROI sets.")
    names = sorted({item.plane.image.name for item in items if item.labels.any()})
    count = min(int(np.ceil(options.held_out * len(names) - 1e-9)), len(names) - 1)
    held = {names[i] for i in np.random.default_rng(options.seed).permutation(len(names))[:count]}
    return (
        [item for item in items if item.plane.image.name not in held],
        [item for item in items if item.plane.image.name in held],
    )


def _example(item: Labelled) -> Example:
    image = normalise(filled(item.plane.pixels)[0], item.pixel_size)
    labels = item.labels.astype(np.float32)
    # A mask has no way to say that two objects touch, so a line of background parts them.
    apart = (labels > 0) & (cv2.dilate(labels, np.ones((3, 3), np.uint8)) == labels)
    truth, known = (resized(mask.astype(np.float32), image.shape) for mask in (apart, item.known))
    return example(image, truth, known > 0.5)


def _unlabelled(options: TrainOptions) -> list[tuple[np.ndarray, tuple[float, float]]]:
    """The first plane of each image, with its pixel size."""
    found = []
    for name, path in (list_images(options.unlabelled) if options.unlabelled else {}).items():
        for image in open_images(path, options.analysis, name):
            plane = next(planes(image, options.analysis))
            found.append((filled(plane.pixels)[0], pixel_size_of(plane, options.analysis)))
    return found


def _validation(held: Sequence[Labelled]) -> torch.Tensor:
    source, rng = Real([_example(item) for item in held], noise=0), np.random.default_rng(0)
    return torch.from_numpy(np.stack([source.patch(rng, PATCH) for _ in range(32)]))


def _fingerprint(options: TrainOptions, start: models.Part, data: Sequence[np.ndarray]) -> str:
    """Names a run's checkpoints, so that only the same run resumes from them."""
    chosen = options.model_dump_json(
        exclude={"input", "masks", "model", "out", "unlabelled", "device"}
    )
    digest = hashlib.sha256(f"{models.FORMAT}{chosen}{options.anew or start.checksum}".encode())
    for array in data:
        digest.update(array.tobytes())
    return digest.hexdigest()[:12]


def _comparison(
    held: Sequence[Labelled], before: models.Part, after: models.Part, simulation: bool
) -> list[str]:
    if not held:
        return ["No image was held out, so there is no score; that takes two images or more."]

    def scores(part: models.Part) -> pd.Series:
        masks = (foreground(item.plane.pixels, item.pixel_size, part) for item in held)
        return pd.DataFrame(map(agreement, map(components, masks), held)).mean()

    old, new = scores(before), scores(after)
    names = ", ".join(dict.fromkeys(item.plane.image.name for item in held))
    lines = [f"Held out: {f'{len(held)} simulated scenes' if simulation else names}."]
    for name in ("f1", "precision", "recall", "object_f1"):
        lines.append(f"{NAMES[name]}: {old[name]:.3f} before, {new[name]:.3f} after.")
    if not new["f1"] > old["f1"]:
        lines.append("The new model is no better on these than the one you had, so keep that one.")
    return lines
