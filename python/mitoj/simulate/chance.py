"""Random values for a scene's parameters."""

import numpy as np
from numpy.random import Generator


def between(rng: Generator, low: float, high: float) -> float:
    """A value whose logarithm is uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def sometimes(rng: Generator, chance: float, low: float, high: float) -> float:
    """A uniform value with this `chance`, and otherwise 0."""
    return float(rng.uniform(low, high)) if rng.random() < chance else 0.0
