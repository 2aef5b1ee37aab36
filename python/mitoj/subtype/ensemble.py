"""MicroP's three classifiers and their vote, as plain arrays that numpy alone can apply."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np
import safetensors.numpy
from threadpoolctl import threadpool_limits

from mitoj import models
from mitoj.errors import MitoJError
from mitoj.subtype.steadier import Steadier, steadied

FORMAT = 2
FILE = "subtypes.safetensors"
MEMBERS = ("Classification tree", "SVM (RBF kernel)", "SVM (linear kernel)")
_LAYER = "steadier_"
_MANY = 8192  # objects to a thread
_BLOCK = 256  # objects at a time, so that their kernel stays in the processor's cache


@dataclass(frozen=True)
class Verdicts:
    """What the classifiers say of some objects. Classes are rows of `Ensemble.classes`.

    Attributes
    ----------
    members
        (3, objects): the choice of each of `MEMBERS`.
    vote
        (objects,): the majority's. Where all three differ, it is the RBF SVM's.
    support
        (objects, 3): how strongly each member backs the vote: its share of the tree's leaf, and
        each SVM's narrowest margin for it against another class.
    """

    members: np.ndarray
    vote: np.ndarray
    support: np.ndarray


@dataclass(frozen=True)
class Ensemble:
    """A trained classifier.

    Attributes
    ----------
    parameters
        The base-2 logarithms `rbf_c`, `rbf_gamma`, `linear_c` and `tree_alpha`.
    arrays
        `bounds` hold each feature to the examples' range, beyond which an SVM's answer means
        nothing. `mean` and the matrix `transform` turn steadied features into scores. `examples`,
        `labels`, `weights` and `jitter` are what it learnt from, kept so that corrections add to
        them. `rbf_*` and `linear_*` have a column for each pair of classes, positive for the first.
        `tree_*` have a row for each node. `calibration` turns support, and a constant, into the log
        odds of being right.
    steadier
        Takes the pixel grid's part out of the features. Not every model has one.
    """

    classes: tuple[str, ...]
    features: tuple[str, ...]
    parameters: dict[str, float]
    arrays: dict[str, np.ndarray]
    steadier: Steadier = ()

    def predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each object's class name, and the probability that it is right.

        Parameters
        ----------
        features
            (objects, features), in the order of `self.features`.
        """
        if len(features) > _MANY:
            shares = np.split(features, range(_MANY, len(features), _MANY))
            with threadpool_limits(1), ThreadPoolExecutor(cv2.getNumThreads()) as threads:
                names, confidence = zip(*threads.map(self.predict, shares), strict=True)
            return np.concatenate(names), np.concatenate(confidence)
        verdicts = self.verdicts(features)
        *slopes, constant = self.arrays["calibration"]
        odds = verdicts.support @ np.array(slopes) + constant
        return np.array(self.classes, object)[verdicts.vote], (1 + np.tanh(odds / 2)) / 2

    def standardised(self, features: np.ndarray) -> np.ndarray:
        values = steadied(features.clip(*self.arrays["bounds"]), self.steadier)
        return ((values - self.arrays["mean"]) @ self.arrays["transform"]).astype(np.float32)

    def verdicts(self, features: np.ndarray) -> Verdicts:
        scores = self.standardised(features)
        shares = self.arrays["tree_shares"][self._leaves(scores)]
        pairs = [
            self._kernel_sums(scores) + self.arrays["rbf_bias"],
            scores @ self.arrays["linear_weights"] + self.arrays["linear_bias"],
        ]
        first, second = np.triu_indices(len(self.classes), 1)
        sides = np.eye(len(self.classes), dtype=np.float32)
        # One against one. A draw goes to the earlier class, as in LIBSVM.
        rbf, linear = (
            ((margin > 0) @ sides[first] + (margin <= 0) @ sides[second]).argmax(axis=1)
            for margin in pairs
        )
        tree = shares.argmax(axis=1)
        vote = np.where(tree == linear, linear, rbf)
        side = (sides[first] - sides[second]).T[vote]
        margins = [np.where(side != 0, side * margin, np.inf).min(axis=1) for margin in pairs]
        support = np.column_stack([shares[np.arange(len(vote)), vote], *margins])
        return Verdicts(np.stack([tree, rbf, linear]), vote, support)

    @cached_property
    def _exponents(self) -> np.ndarray:
        """Turns a row (x, |x|², 1) into -gamma |x - v|² for each support vector v."""
        vectors = self.standardised(self.arrays["examples"][self.arrays["rbf_support"]])
        gamma = np.float32(2 ** self.parameters["rbf_gamma"])
        ones = np.ones(len(vectors), np.float32)
        return gamma * np.vstack([2 * vectors.T, -ones, -np.square(vectors).sum(1)])

    def _kernel_sums(self, scores: np.ndarray) -> np.ndarray:
        left = np.column_stack([scores, np.square(scores).sum(1), np.ones(len(scores), np.float32)])
        sums = np.empty((len(scores), len(self.arrays["rbf_bias"])), np.float32)
        for start in range(0, len(scores), _BLOCK):
            kernel = left[start : start + _BLOCK] @ self._exponents
            sums[start : start + _BLOCK] = np.exp(kernel, out=kernel) @ self.arrays["rbf_weights"]
        return sums

    def _leaves(self, scores: np.ndarray) -> np.ndarray:
        children, feature = self.arrays["tree_children"], self.arrays["tree_feature"]
        node, moving = np.zeros(len(scores), np.intp), np.arange(len(scores))
        while len(moving := moving[children[node[moving], 0] >= 0]):
            here = node[moving]
            above = scores[moving, feature[here]] > self.arrays["tree_threshold"][here]
            node[moving] = children[here, above.astype(np.intp)]
        return node

    def as_part(self) -> models.Part:
        """The `subtypes` part of a model folder."""
        named = self.arrays | {f"{_LAYER}{k}": layer for k, layer in enumerate(self.steadier)}
        arrays = {name: np.ascontiguousarray(array) for name, array in named.items()}
        settings = {
            "format": FORMAT,
            "classes": list(self.classes),
            "features": list(self.features),
            "parameters": self.parameters,
        }
        return models.Part({FILE: safetensors.numpy.save(arrays)}, settings)


def load(folder: Path | None = None) -> Ensemble:
    """The classifier of a model folder, or the shipped one."""
    return from_part(models.load("subtypes", folder))


@lru_cache(maxsize=4)
def from_part(part: models.Part) -> Ensemble:
    settings = part.settings
    if settings["format"] > FORMAT:
        raise MitoJError("The model's subtypes were trained by a newer MitoJ; update MitoJ.")
    arrays = safetensors.numpy.load(part.files[FILE])
    if settings["format"] == 1:
        arrays["bounds"] = np.array([-np.inf, np.inf], np.float32)
    steadier = [arrays.pop(name) for name in sorted(arrays) if name.startswith(_LAYER)]
    classes, features = tuple(settings["classes"]), tuple(settings["features"])
    return Ensemble(classes, features, settings["parameters"], arrays, steadier)
