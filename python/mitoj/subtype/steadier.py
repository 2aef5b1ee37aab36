"""Take out of a shape's features what is only due to how it lies on the pixel grid.

A thinned skeleton or a traced corner changes with a few pixels, but the other features tell by how
much. A small network has learnt that, without labels, from shapes in several poses.
"""

from collections.abc import Sequence

import numpy as np

Steadier = Sequence[np.ndarray]
"""Layers of (inputs + 1, outputs), the biases in the last row. Without any, nothing is changed."""


def steadied(features: np.ndarray, steadier: Steadier) -> np.ndarray:
    """(objects, features), with the network's correction added."""
    if not steadier:
        return features
    values = features = features.astype(np.float32)
    for layer in steadier[:-1]:
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    return features + (values @ steadier[-1][:-1] + steadier[-1][-1])
