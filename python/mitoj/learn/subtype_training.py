"""Train a subtype classifier: as the shipped one was, from corrections, or from named clusters."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from mitoj import models
from mitoj.errors import MitoJError
from mitoj.io.results import Results, open_results
from mitoj.io.rois import read_rois
from mitoj.learn.subtype_classes import chosen_classes, require_known
from mitoj.learn.subtype_discovery import named_objects
from mitoj.learn.subtype_fitting import LEAST_EXAMPLES, Examples, Parameters, train
from mitoj.learn.subtype_sources import (
    StoredObjects,
    labelled_rows,
    measure_results,
    recorded_subtypes,
)
from mitoj.measure.scene import Scene
from mitoj.progress import Progress, silent
from mitoj.subtype import ensemble
from mitoj.subtype.ensemble import Ensemble
from mitoj.subtype.features import measure_features
from mitoj.subtype.names import SUBTYPES, group_of
from mitoj.subtype.options import SubtypeOptions

WEIGHT = 40.0
"""A correction counts as this many generated shapes."""
NEIGHBOURHOOD = 0.0045
"""The share of a model's examples, its nearest, among which a correction unseats rivals."""


@dataclass(frozen=True)
class Trained:
    """The `subtypes` part of a new model, and sentences about it."""

    part: models.Part
    summary: list[str]


def train_subtypes(
    source: Path | None,
    options: SubtypeOptions,
    model: Path | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained:
    """Learn from the clusters sheet that the options name, or else from `source`.

    Parameters
    ----------
    source
        A results folder whose objects.csv or ROI groups were changed, or an edited copy of that
        table within it. None stands for the examples that the shipped classifier learnt from.
    model
        The model to adapt, if not the one that made the results.
    """
    rng = np.random.default_rng(seed)
    if options.clusters is not None:
        examples = named_objects(options.clusters, options)
        return _trained(examples.thinned(options.examples, rng), rng, progress)
    if source is None:
        if options.classes:
            raise MitoJError("Your own classes need examples; give the corrected results folder.")
        if not find_spec("torch"):
            raise MitoJError(
                'Building the shipped classifier needs torch; run: pip install "mitoj[train]". '
                "To teach it your corrections, give their results folder."
            )
        from mitoj.learn.subtype_shipped import shipped_examples

        # The fit keeps a fresh generator, so a model's examples suffice to repeat it.
        examples = shipped_examples(options.examples, np.random.default_rng(seed), progress)
        return _trained(examples, rng, progress)

    results, sheet = results_and_sheet(source)
    if model is None and models.is_missing(results.settings.model):
        raise MitoJError(
            f"The model that made these results is no longer in '{results.settings.model}'; give "
            "its new place, or another model to adapt, as model."
        )
    base = ensemble.load(model or results.settings.model)
    classes = chosen_classes(options, base.classes)
    measured = measure_results(results, progress, base.features)
    given = _given(results, measured, model)
    known = (*classes, *base.classes, *set(given))
    labels = [*labelled_rows(sheet, measured), *_grouped_rois(measured, known)]
    changed = _changes(labels, given, classes)
    values = measured.features[list(changed)]
    return _adapted(base, classes, values, list(changed.values()), options, rng, progress)


def adapt_subtypes(
    scenes_and_groups: Iterable[tuple[Scene, Sequence[int]]],
    options: SubtypeOptions,
    model: Path | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained:
    """Learn from the ImageJ group of each object of some scenes. Group 0 says nothing."""
    base = ensemble.load(model)
    classes = chosen_classes(options, base.classes)
    values, names = [np.empty((0, len(base.features)), np.float32)], list[str]()
    for scene, groups in scenes_and_groups:
        features = measure_features(scene, base.features)
        labels = [
            (row, _class_of(group, f"ROI {row + 1}", (*classes, *base.classes)), f"ROI {row + 1}")
            for row, group in enumerate(groups)
            if group
        ]
        changed = _changes(labels, base.predict(features)[0], classes)
        values.append(features[list(changed)])
        names += changed.values()
    rng = np.random.default_rng(seed)
    return _adapted(base, classes, np.concatenate(values), names, options, rng, progress)


def results_and_sheet(source: Path) -> tuple[Results, Path]:
    """A results folder and its objects table, from the path of either."""
    if source.is_file():
        return open_results(source.parent), source
    return open_results(source), source / "objects.csv"


def _given(results: Results, measured: StoredObjects, model: Path | None) -> np.ndarray:
    """The subtypes that the analysis gave. Another model's would make corrections up."""
    for folder in (model, results.settings.model):
        if not models.is_missing(folder):
            part = models.load("subtypes", folder)
            if part.checksum == results.run.models["subtypes"]:
                return ensemble.from_part(part).predict(measured.features)[0]
    return recorded_subtypes(results, measured)


def _grouped_rois(measured: StoredObjects, known: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """For each ROI with a group: its object's row, the group's class, and where the ROI is."""
    numbers = measured.keys.index.get_level_values("object").tolist()
    row_of = {key: row for row, key in enumerate(zip(measured.keys["plane"], numbers, strict=True))}
    for place in measured.keys["plane"].unique():
        plane = measured.planes[place]
        for roi in read_rois(plane.files.rois) if plane.files.rois.exists() else ():
            if roi.group:
                where = f"The ROI '{roi.name}' in '{plane.files.rois}'"
                number = roi.name.partition("-z")[0]
                row = row_of.get((place, int(number))) if number.isdecimal() else None
                if row is None:
                    raise MitoJError(
                        f"{where} is not named after an object; give it back its name, or set its "
                        "group to 0."
                    )
                yield row, _class_of(roi.group, where, known), where


def _class_of(group: int, where: str, known: Sequence[str]) -> str:
    for name in known:
        if group_of(name) == group:
            return name
    example = f"my_class_{group}" if group > len(SUBTYPES) else SUBTYPES[group - 1]
    raise MitoJError(f"{where} is in group {group}, which is no class's; add classes={example}.")


def _changes(
    labels: Iterable[tuple[int, str, str]], given: np.ndarray, classes: tuple[str, ...]
) -> dict[int, str]:
    """By row, in order, the labels that differ from those `given`.

    One that was left alone may never have been looked at, so it teaches nothing.
    """
    changed: dict[int, tuple[str, str]] = {}
    for row, name, where in labels:
        if name != given[row]:
            require_known(name, where, classes)
            earlier, elsewhere = changed.setdefault(row, (name, where))
            if earlier != name:
                raise MitoJError(
                    f"{elsewhere} says {earlier}, but {where[0].lower()}{where[1:]} says {name} "
                    "of the same object; make them agree."
                )
    return {row: changed[row][0] for row in sorted(changed)}


def _adapted(
    base: Ensemble,
    classes: tuple[str, ...],
    values: np.ndarray,
    names: list[str],
    options: SubtypeOptions,
    rng: np.random.Generator,
    progress: Progress,
) -> Trained:
    """Train again on what `base` learnt from, and on corrections, so that nothing is forgotten."""
    if not names:
        raise MitoJError(
            "No subtype differs from the model's own answer; change some in objects.csv, or "
            "change the group of some ROIs and save them."
        )
    if len(names) > options.examples:
        raise MitoJError(
            f"{len(names):,} corrections are more than examples={options.examples}; raise that "
            "option, or correct fewer objects."
        )
    old_values, old_weights = base.arrays["examples"], base.arrays["weights"]
    old_names = np.array(base.classes, object)[base.arrays["labels"]]
    keep = np.isin(old_names, classes) & ~_contradicted(base, values, names)
    corrections = Examples.named(classes, base.features, values, names, WEIGHT if keep.any() else 1)
    earlier = Examples.named(
        classes, base.features, old_values[keep], old_names[keep], old_weights[keep]
    )
    examples = replace(earlier + corrections, jitter=base.arrays["jitter"], steadier=base.steadier)
    trained = _trained(examples, rng, progress, base.parameters if keep.any() else None)

    adapted = ensemble.from_part(trained.part)
    learnt = int((adapted.predict(values)[0] == np.array(names, object)).sum())
    trained.summary.append(f"It follows {learnt} of your {len(names)} corrections.")
    if keep.any():
        same = adapted.predict(old_values)[0] == base.predict(old_values)[0]
        trained.summary.append(f"It gives {same.mean():.0%} of earlier examples the same class.")
    return trained


def _contradicted(base: Ensemble, values: np.ndarray, names: list[str]) -> np.ndarray:
    """Which of a model's examples lie near a correction and have the class that it overrules.

    No class loses more than half of its examples, the nearest.
    """
    scores, labels = base.standardised(base.arrays["examples"]), base.arrays["labels"]
    nearness = np.full(len(scores), np.inf)
    overruled = zip(base.standardised(values), base.verdicts(values).vote, names, strict=True)
    for point, was, now in overruled:
        if base.classes[was] != now:
            distance = cdist(point[None], scores)[0]
            near = np.argsort(distance)[: math.ceil(NEIGHBOURHOOD * len(scores))]
            # An earlier correction gives way only to a later one of the very same shape.
            yields = (base.arrays["weights"][near] < WEIGHT) | (distance[near] < 1e-3)
            near = near[(labels[near] == was) & yields]
            nearness[near] = np.minimum(nearness[near], distance[near])
    for label in range(len(base.classes)):
        own = np.flatnonzero(labels == label)
        most = min(len(own) // 2, len(own) - LEAST_EXAMPLES)
        nearness[own[np.argsort(nearness[own])[most:]]] = np.inf
    return np.isfinite(nearness)


def _trained(
    examples: Examples,
    rng: np.random.Generator,
    progress: Progress,
    parameters: Parameters | None = None,
) -> Trained:
    model, accuracies = train(examples, rng, progress, parameters)
    return Trained(
        model.as_part(),
        [
            f"The classifier has the classes {', '.join(model.classes)}.",
            f"On its {len(examples):,} examples, cross-validation gives {accuracies[-1]:.1%}.",
        ],
    )
