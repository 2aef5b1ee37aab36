"""MitoJ Train: a model from files, or from the ROIs corrected on the active image."""

import tempfile
from pathlib import Path

import tifffile

from mitoj import models
from mitoj.commands import marks, orders
from mitoj.commands.objects import Objects
from mitoj.commands.request import Reply, Request
from mitoj.learn.options import TrainOptions
from mitoj.learn.train import train as train_from_files


def train(request: Request, options: TrainOptions) -> Reply:
    """Without `input`, regrouped ROIs teach the subtypes, and other ROIs teach the network."""
    if options.input is not None:
        summary = train_from_files(options, request.progress)
    else:
        models.require_unused(options.out)
        objects = Objects(request, options.analysis, "manager")
        regrouped = options.target is None and any(map(marks.is_regrouped, objects.listed))
        teach = _teach_subtypes if options.for_subtypes or regrouped else _teach_network
        summary = teach(request, objects, options)
    return [*orders.log(summary), orders.done("MitoJ: trained")]


def _teach_subtypes(request: Request, objects: Objects, options: TrainOptions) -> list[str]:
    from mitoj.learn.subtype_training import adapt_subtypes

    groups = [
        (analysis.scene, [own[0].group if marks.is_regrouped(own[0]) else 0 for own in rois])
        for analysis, rois in objects.analyses()
    ]
    trained = adapt_subtypes(groups, options, options.model, options.seed, request.progress)
    kept = models.parts(options.model) if options.model else {}
    models.save(options.out, {**kept, "subtypes": trained.part})
    return [*trained.summary, f"The model is in '{options.out}'."]


def _teach_network(request: Request, objects: Objects, options: TrainOptions) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("images", "masks"):
            Path(folder, name).mkdir()
        spacing = None
        for number, (analysis, rois) in enumerate(objects.analyses(), 1):
            if rois:
                spacing = analysis.plane.spacing
                tifffile.imwrite(Path(folder, "images", f"{number}.tif"), analysis.plane.pixels)
                tifffile.imwrite(Path(folder, "masks", f"{number}.tif"), analysis.labels)
        # The planes are saved as they were read, so the options of reading no longer apply.
        saved = dict.fromkeys(("masks", "channel", "axes")) | {
            "input": Path(folder),
            "z": "slices",
            "pixel_size": spacing and spacing[-1],
        }
        return train_from_files(options.model_copy(update=saved), request.progress)
