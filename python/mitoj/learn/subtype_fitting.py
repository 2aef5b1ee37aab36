"""Fit the three classifiers with scikit-learn, by MicroP's protocol."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import combinations, product

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mitoj.errors import MitoJError
from mitoj.progress import Progress, silent
from mitoj.subtype.ensemble import Ensemble, Verdicts
from mitoj.subtype.steadier import Steadier, steadied

FOLDS, FEW_FOLDS = 10, 3
LEAST_EXAMPLES = 5
SEARCH_EXAMPLES = 3000
FINER_STEPS = (2, 1)
LEAST_SPREAD = 0.02
"""A feature that varies less than this is not blown up into noise."""
STEADINESS = 400
"""A mix of z-scores whose jitter has the variance v is shrunk by the root of 1 + v times this."""
GAIN = 0.001
"""The accuracy that each doubling of C or gamma must gain. A closer fit follows the pixel grid."""
# Base-2 logarithms. Of equally good values, the one tried first is kept.
COARSE_GRIDS: tuple[Mapping[str, tuple[float, ...]], ...] = (
    {"tree_alpha": (-7, -11)},
    {"rbf_c": (4, 0, 8), "rbf_gamma": (-7, -11, -3)},
    {"linear_c": (-1, -5, 3)},
)

Parameters = dict[str, float]


@dataclass(frozen=True)
class Examples:
    """Labelled objects: (n, features) `values`, and (n,) `labels` that index `classes`.

    `jitter` is the covariance of how features change when a shape turns on the pixel grid: 0 where
    that is not known. The `steadier` undoes much of that change.
    """

    classes: tuple[str, ...]
    features: tuple[str, ...]
    values: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    jitter: np.ndarray | float = 0.0
    steadier: Steadier = ()

    @classmethod
    def named(
        cls,
        classes: tuple[str, ...],
        features: tuple[str, ...],
        values: np.ndarray,
        names: Iterable[str],
        weights: np.ndarray | float = 1.0,
    ) -> "Examples":
        """Examples whose classes are given by name."""
        labels = np.array([classes.index(name) for name in names], np.intp)
        return cls(classes, features, values, labels, np.ones(len(labels)) * weights)

    def __add__(self, other: "Examples") -> "Examples":
        return replace(
            self,
            values=np.concatenate([self.values, other.values]),
            labels=np.concatenate([self.labels, other.labels]),
            weights=np.concatenate([self.weights, other.weights]),
        )

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return replace(
            self, values=self.values[rows], labels=self.labels[rows], weights=self.weights[rows]
        )

    def require_enough(self) -> None:
        if len(self.classes) < 2:
            raise MitoJError("A classifier needs two classes or more; label objects of another.")
        counts = np.bincount(self.labels, minlength=len(self.classes))
        if counts.min() < LEAST_EXAMPLES:
            raise MitoJError(
                f"The class '{self.classes[counts.argmin()]}' has too few examples "
                f"({counts.min()}); give each class at least {LEAST_EXAMPLES}."
            )

    def dealt(self, hands: int, rng: np.random.Generator) -> np.ndarray:
        """For each example, one of so many stratified parts. Even a rare class is spread out."""
        hand = np.empty(len(self), np.intp)
        hand[np.lexsort((rng.random(len(self)), self.labels))] = np.arange(len(self)) % hands
        return hand

    def thinned(self, most: int, rng: np.random.Generator) -> "Examples":
        """About `most` of the examples, in proportion, though rare classes keep enough."""
        counts = np.bincount(self.labels)
        quota = np.maximum(counts * most // len(self), FOLDS)
        drawn = [rng.permutation(np.flatnonzero(self.labels == k))[:n] for k, n in enumerate(quota)]
        return self[np.sort(np.concatenate(drawn))]


def estimator(parameters: Parameters) -> SVC | DecisionTreeClassifier:
    """The classifier that the parameters of one of `COARSE_GRIDS` belong to."""
    if "tree_alpha" in parameters:
        return DecisionTreeClassifier(ccp_alpha=2.0 ** parameters["tree_alpha"], random_state=0)
    if "linear_c" in parameters:
        return SVC(kernel="linear", C=2.0 ** parameters["linear_c"])
    return SVC(C=2.0 ** parameters["rbf_c"], gamma=2.0 ** parameters["rbf_gamma"])


def search(examples: Examples, rng: np.random.Generator, progress: Progress = silent) -> Parameters:
    """Each classifier's best parameters, coarse to fine, by stratified 10-fold cross-validation."""
    examples = examples.thinned(SEARCH_EXAMPLES, rng)
    scores, folds = _scores(examples)[0], PredefinedSplit(examples.dealt(FOLDS, rng))
    weighted = {"sample_weight": examples.weights}

    def merit(parameters: Parameters) -> float:
        found = cross_val_predict(
            estimator(parameters), scores, examples.labels, cv=folds, params=weighted
        )
        doublings = sum(value for name, value in parameters.items() if name != "tree_alpha")
        accuracy = np.average(found == examples.labels, weights=examples.weights)
        return float(accuracy - GAIN * doublings)

    best: Parameters = {}
    for done, grid in enumerate(COARSE_GRIDS):
        progress("Searching for parameters", done, len(COARSE_GRIDS))
        best |= coarse_to_fine(grid, merit)
    return best


def coarse_to_fine(
    grid: Mapping[str, tuple[float, ...]], score: Callable[[Parameters], float]
) -> Parameters:
    """The best point of a grid, refined on ever finer grids around it."""
    tried: dict[tuple[float, ...], float] = {}
    axes = list(grid.values())
    for step in (*FINER_STEPS, 0):
        for point in product(*axes):
            if point not in tried:
                tried[point] = score(dict(zip(grid, point, strict=True)))
        best = max(tried, key=tried.__getitem__)
        axes = [(value - step, value, value + step) for value in best]
    return dict(zip(grid, best, strict=True))


def fit(examples: Examples, parameters: Parameters) -> Ensemble:
    """The three classifiers, not yet calibrated."""
    scores, mean, transform = _scores(examples)
    tree, rbf, linear = (
        estimator({name: parameters[name] for name in grid}).fit(
            scores, examples.labels, sample_weight=examples.weights
        )
        for grid in COARSE_GRIDS
    )
    # Of two classes scikit-learn reverses the sign that it uses for more.
    sign = np.float32(-1 if len(examples.classes) == 2 else 1)
    nodes = tree.tree_
    arrays = {
        "bounds": np.stack([examples.values.min(axis=0), examples.values.max(axis=0)]),
        "mean": mean,
        "transform": transform,
        "jitter": np.zeros_like(transform) + examples.jitter,
        "examples": examples.values.astype(np.float32),
        "labels": examples.labels.astype(np.uint8),
        "weights": examples.weights.astype(np.float32),
        "tree_children": np.column_stack([nodes.children_left, nodes.children_right]),
        "tree_feature": nodes.feature,
        "tree_threshold": nodes.threshold,
        "tree_shares": nodes.value[:, 0].astype(np.float32),
        "rbf_support": rbf.support_,
        "rbf_weights": sign * _pair_weights(rbf),
        "rbf_bias": sign * rbf.intercept_.astype(np.float32),
        "linear_weights": sign * linear.coef_.T.astype(np.float32),
        "linear_bias": sign * linear.intercept_.astype(np.float32),
    }
    return Ensemble(examples.classes, examples.features, parameters, arrays, examples.steadier)


def cross_validate(
    examples: Examples,
    parameters: Parameters,
    count: int,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """What classifiers that never saw an example say of it, in `count` folds.

    Returns
    -------
    right, support
        (4, examples): whether each member, and then the vote, is right; and `Verdicts.support`.
    """
    fold = examples.dealt(count, rng)
    right, support = np.empty((4, len(examples)), bool), np.empty((len(examples), 3))

    def judged(held: np.ndarray) -> tuple[np.ndarray, Verdicts]:
        return held, fit(examples[~held], parameters).verdicts(examples.values[held])

    progress("Cross-validating", 0, count)
    folds = (fold == number for number in range(count))
    with ThreadPoolExecutor(cv2.getNumThreads()) as threads:
        for done, (held, verdicts) in enumerate(threads.map(judged, folds), 1):
            right[:, held] = np.vstack([verdicts.members, verdicts.vote]) == examples.labels[held]
            support[held] = verdicts.support
            progress("Cross-validating", done, count)
    return right, support


def train(
    examples: Examples,
    rng: np.random.Generator,
    progress: Progress = silent,
    parameters: Parameters | None = None,
) -> tuple[Ensemble, np.ndarray]:
    """A calibrated ensemble, and the cross-validated accuracy of its members and of its vote.

    With known `parameters` and many examples, as in learning corrections, fewer folds serve.
    """
    folds = FEW_FOLDS if parameters and len(examples) > SEARCH_EXAMPLES else FOLDS
    examples.require_enough()
    parameters = parameters or search(examples, rng, progress)
    right, support = cross_validate(examples, parameters, folds, rng, progress)
    ensemble = fit(examples, parameters)
    arrays = {**ensemble.arrays, "calibration": _calibration(support, right[-1])}
    return replace(ensemble, arrays=arrays), right.mean(axis=1)


def pruning_level(examples: Examples, parameters: Parameters) -> tuple[int, int]:
    """How many of the steps from the full tree to a bare root were taken, and their number."""
    tree = estimator({"tree_alpha": parameters["tree_alpha"]})
    steps = tree.cost_complexity_pruning_path(_scores(examples)[0], examples.labels)
    return int(np.sum(steps.ccp_alphas[1:] <= tree.ccp_alpha)), len(steps.ccp_alphas) - 1


def _scores(examples: Examples) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The examples' scores, and the mean and the matrix that give them.

    They are z-scores of the steadied features, shrunk along the directions that jitter. An SVM's
    penalty on its weights then holds it to what a rotation leaves alone.
    """
    values = steadied(examples.values, examples.steadier)
    mean, scale = values.mean(axis=0), np.maximum(values.std(axis=0), LEAST_SPREAD)
    variances, axes = np.linalg.eigh(examples.jitter / np.outer(scale, scale))
    shrink = axes / np.sqrt(1 + STEADINESS * variances) @ axes.T
    transform = (shrink / scale[:, None]).astype(np.float32)
    return (values - mean) @ transform, mean, transform


def _pair_weights(svm: SVC) -> np.ndarray:
    """(support vectors, pairs of classes), from LIBSVM's packed layout."""
    owner = np.repeat(np.arange(len(svm.n_support_)), svm.n_support_)
    packed = svm.dual_coef_
    columns = [
        (owner == first) * packed[second - 1] + (owner == second) * packed[first]
        for first, second in combinations(range(len(svm.n_support_)), 2)
    ]
    return np.column_stack(columns).astype(np.float32)


def _calibration(support: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Platt's scaling. Softened targets keep a small set without errors from reading as sure."""
    target = np.where(right, (right.sum() + 1) / (right.sum() + 2), 1 / ((~right).sum() + 2))
    logistic = LogisticRegression(max_iter=1000).fit(
        np.vstack([support, support]),
        np.repeat([1, 0], len(right)),
        sample_weight=np.concatenate([target, 1 - target]),
    )
    return np.append(logistic.coef_[0], logistic.intercept_)
