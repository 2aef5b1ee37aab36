"""The options of training and of evaluation."""

from copy import copy
from pathlib import Path
from typing import Any, Literal

from mitoj.settings import Settings, option
from mitoj.subtype.options import SubtypeOptions


def _as_in_analysis(name: str) -> Any:
    return copy(Settings.model_fields[name])


class LabelledOptions(SubtypeOptions):
    """Where labelled images are, and how to read them."""

    input: Path | None = option(
        None,
        "An image, a folder of images, or a results folder that you corrected. Without it, "
        "simulated examples are used.",
        path="folder",
    )
    masks: Path | None = option(
        None,
        "The true masks, label images or ROI sets: a file, or a folder paired with the images by "
        "name. By default they lie beside the images, or in a folder called masks.",
        path="folder",
    )
    target: Literal["network", "subtypes"] | None = option(
        None, "network (the default) finds the outlines, and subtypes sorts the objects."
    )
    labelled: Literal["all", "part"] | None = option(
        None,
        "all if every mitochondrion is outlined, and part if only some are. Needed only where "
        "the outlines cover under half of what the network finds.",
    )
    channel: int | str | None = _as_in_analysis("channel")
    pixel_size: float | None = _as_in_analysis("pixel_size")
    model: Path | None = _as_in_analysis("model")
    z: Literal["max", "slices"] | None = option(
        None,
        "For stacks: max (the default) takes the projection, and slices each slice.",
        advanced=True,
    )
    axes: str | None = _as_in_analysis("axes")
    seed: int = option(0, "The same seed gives the same result.", advanced=True, ge=0, lt=2**32)

    @property
    def for_subtypes(self) -> bool:
        """Whether the subtypes are meant, and not the network."""
        return self.target == "subtypes" if self.target else bool(self.clusters or self.classes)

    @property
    def analysis(self) -> Settings:
        """The options that are also those of an analysis."""
        return Settings(**self.model_dump(include=set(Settings.model_fields), exclude_none=True))


class EvaluateOptions(LabelledOptions):
    """The options of scoring against labels."""

    out: Path | None = option(
        None, "A new folder for scores.csv and a map of each image's errors.", path="folder"
    )
    method: Literal["gaunet", "adaptive", "mask"] = _as_in_analysis("method")
    threshold: float = _as_in_analysis("threshold")


class TrainOptions(LabelledOptions):
    """The options of training."""

    out: Path = option(..., "The new model folder.", path="folder")
    steps: int | None = option(
        None,
        "How many batches to learn from. By default 400 to fine-tune, and 26,400 from scratch.",
        ge=1,
        le=10_000_000,
    )
    batch: int = option(
        16,
        "Patches in a batch. More keep a GPU busier, and take more memory.",
        advanced=True,
        ge=8,
        le=1024,
    )
    rate: float | None = option(
        None,
        "The learning rate. By default 0.001 to fine-tune, and 0.003 from scratch. A lower one "
        "changes the network less.",
        advanced=True,
        gt=0,
        le=0.01,
    )
    scenes: int | None = option(
        None,
        "How many scenes are simulated before the first step. By default 35 to 100, and more for "
        "a larger batch. With thousands, the network forgets less; a thousand take 0.4 GB and a "
        "few minutes.",
        advanced=True,
        ge=1,
        le=20_000,
    )
    held_out: float = option(
        0.2,
        "The share of the images that is kept back for the scores.",
        advanced=True,
        ge=0,
        le=0.9,
    )
    unlabelled: Path | None = option(
        None,
        "A folder of images without labels, whose backgrounds go under simulated mitochondria.",
        advanced=True,
        path="folder",
    )
    self_training: bool = option(
        False,
        "In the last fifth of the steps, also learn from the network's own sure answers on the "
        "unlabelled images.",
        advanced=True,
    )
    from_scratch: bool = option(
        False,
        "Start from random weights, as is always done without images or a model.",
        advanced=True,
    )
    recipe: Literal["mitoj", "paper"] = option(
        "mitoj",
        "paper is MitoSkel's: Adam at 0.0001 on cross-entropy, for up to 200 epochs.",
        advanced=True,
    )
    device: Literal["auto", "cpu", "cuda", "mps"] = option(
        "auto", "Where to train. auto takes a GPU if torch has one.", advanced=True
    )
    widths: str = option(
        "16,48,64,96",
        "From scratch: the channels of each encoder block. The paper's are 64,128,256,512.",
        advanced=True,
        pattern=r"^([2-9]|[1-9]\d\d?)(,([2-9]|[1-9]\d\d?)){1,4}$",
    )
    full_resolution: bool = option(
        False,
        "From scratch: run the first block at full resolution, as the paper does. It is four "
        "times as slow.",
        advanced=True,
    )
    gabor: bool = option(True, "From scratch: use Gabor filters.", advanced=True)
    attention: bool = option(True, "From scratch: use thresholded attention.", advanced=True)
    attention_threshold: float = option(
        0.1, "From scratch: attention up to this is cut to zero.", advanced=True, ge=0, lt=1
    )

    @property
    def anew(self) -> bool:
        """Whether the network starts from random weights."""
        return self.from_scratch or not (self.input or self.model)
