"""What the shipped subtype classifier learns from: generated shapes, and model-labelled ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mitoj import models
from mitoj.learn.subtype_fitting import Examples
from mitoj.learn.subtype_poses import fit_steadier, jitter, posed
from mitoj.learn.subtype_sources import generated
from mitoj.measure.scene import Scene
from mitoj.progress import Progress
from mitoj.simulate.giants import giant
from mitoj.subtype.features import FEATURES, measure_features
from mitoj.subtype.names import SUBTYPES

LABELLED = models.SHIPPED / "labelled_shapes.csv"
SURE, DOUBTFUL = 2.0, 0.3
"""A model-labelled shape counts as this many generated ones."""
# Or the common straight tubules would win the borders that they share with rarer subtypes.
EMPHASIS = {"straight_tubule": 0.75, "swollen_globule": 1.2, "twisted_tubule": 1.7, "loop": 1.3}
BENT = 0.3
"""A straight tubule counts half if its feature `bend` passes this, which is 35°. Seen in pictures,
many pass for straight that the definition calls twisted."""


def shipped_examples(count: int, rng: np.random.Generator, progress: Progress) -> Examples:
    """`count` examples, of which up to about three quarters are model-labelled."""
    seen = labelled().thinned(count * 3 // 4, rng)
    large = _giants(count // 30, rng)
    made = generated(count - len(seen) - len(large), rng, progress)
    examples = Examples.named(SUBTYPES, FEATURES, *made) + large + seen
    emphasis = np.array([EMPHASIS.get(name, 1.0) for name in SUBTYPES])[examples.labels]
    straight = examples.labels == SUBTYPES.index("straight_tubule")
    emphasis[straight & (examples.values[:, FEATURES.index("bend")] > BENT)] /= 2
    poses = posed(4 * count, rng, progress)
    steadier = fit_steadier(poses, count, rng, progress)
    weights = examples.weights * emphasis
    return replace(examples, weights=weights, jitter=jitter(poses), steadier=steadier)


def _giants(count: int, rng: np.random.Generator) -> Examples:
    shapes = [giant(rng) for _ in range(count)]
    scenes = (Scene(shape.mask.astype(np.int32), (shape.pixel_size,) * 2) for shape in shapes)
    values = np.concatenate([measure_features(scene) for scene in scenes])
    return Examples.named(SUBTYPES, FEATURES, values, [shape.subtype for shape in shapes])


def labelled() -> Examples:
    """The features of shapes that were model-labelled from their pictures."""
    table = pd.read_csv(LABELLED)
    values = table[list(FEATURES)].to_numpy(np.float32)
    weights = np.where(table["doubtful"], DOUBTFUL, SURE)
    return Examples.named(SUBTYPES, FEATURES, values, table["subtype"], weights)
