"""The options of teaching, scoring and discovering subtypes."""

from pathlib import Path

from mitoj.settings import Options, option


class SubtypeOptions(Options):
    """The options of training and scoring a subtype classifier."""

    classes: str | None = option(
        None,
        "Your own classes, with commas between them, to add to the model's. A name that ends in "
        "a number from 7 to 255, such as beaded_7, has that ROI group.",
    )
    only_classes: bool = option(
        False, "Keep only the named classes, as for another organelle, and drop the model's others."
    )
    clusters: Path | None = option(
        None, "Learn the classes from this clusters sheet of mitoj discover.", path="file"
    )
    examples: int = option(
        16_000,
        "The most shapes to learn from or to score, whether generated, clustered or labelled.",
        advanced=True,
        ge=100,
        le=20_000,
    )
    holdouts: int = option(
        20,
        "How many half-and-half holdouts a score averages. With 0, only the model is scored.",
        advanced=True,
        ge=0,
        le=100,
    )


class DiscoverOptions(Options):
    """The options of consensus clustering."""

    out: Path | None = option(
        None, "A new folder to write to; by default, discovery within the results.", path="folder"
    )
    runs: int = option(5, "How many resamples are clustered and compared.", ge=5, le=50)
    max_clusters: int = option(
        40, "The most components that a mixture is tried with.", advanced=True, ge=2, le=100
    )
    seed: int = option(0, "The same seed gives the same clusters.", advanced=True, ge=0)
