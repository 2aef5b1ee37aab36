"""What the shipped subtype classifier learns from: generated shapes, and model-labelled ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mitoj import models
from mitoj.learn.subtype_fitting import Examples
from mitoj.learn.subtype_sources import generated
from mitoj.measure.scene import Scene
from mitoj.progress import Progress
from mitoj.simulate.shapes import sheets
from mitoj.subtype.features import FEATURES, measure_features
from mitoj.subtype.mosaic import mosaic
from mitoj.subtype.names import SUBTYPES

LABELLED = models.SHIPPED / "labelled_shapes.csv"
SURE, DOUBTFUL = 2.0, 1.0
"""A model-labelled shape counts as this many generated ones."""
# Or the common straight tubules would win the borders that they share with rarer subtypes.
EMPHASIS = {"straight_tubule": 0.75, "swollen_globule": 1.2, "twisted_tubule": 1.4, "loop": 1.3}


def shipped_examples(count: int, rng: np.random.Generator, progress: Progress) -> Examples:
    """`count` examples, of which up to about three quarters are model-labelled."""
    seen = labelled().thinned(count * 3 // 4, rng)
    made = Examples.named(SUBTYPES, FEATURES, *generated(count - len(seen), rng, progress))
    examples = made + seen
    emphasis = np.array([EMPHASIS.get(name, 1.0) for name in SUBTYPES])[examples.labels]
    return replace(examples, weights=examples.weights * emphasis, jitter=jitter(count // 4, rng))


def labelled() -> Examples:
    """The features of shapes that were model-labelled from their pictures."""
    table = pd.read_csv(LABELLED)
    values = table[list(FEATURES)].to_numpy(np.float32)
    weights = np.where(table["doubtful"], DOUBTFUL, SURE)
    return Examples.named(SUBTYPES, FEATURES, values, table["subtype"], weights)


def jitter(count: int, rng: np.random.Generator) -> np.ndarray:
    """(features, features): the covariance of the change between two poses of so many shapes."""
    changes = []
    for sheet in sheets(rng, count):
        size = sheet.pixel_size
        poses = [
            [shape.sample(size, angle) for angle in rng.uniform(0, 2 * np.pi, 2)]
            for shape in sheet.shapes
        ]
        # A speck can fall between the pixels' centres.
        masks = [mask for pair in poses if all(map(np.any, pair)) for mask in pair]
        features = measure_features(Scene(mosaic(masks), (size, size)))
        changes.append(features[::2] - features[1::2])
    return np.cov(np.concatenate(changes), rowvar=False)
