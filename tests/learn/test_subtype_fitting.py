import json
from dataclasses import replace

import numpy as np
import pytest

from labelled_shapes import TINY
from mitoj import models
from mitoj.errors import MitoJError
from mitoj.learn.subtype_fitting import (
    COARSE_GRIDS,
    Examples,
    coarse_to_fine,
    estimator,
    fit,
    train,
)
from mitoj.learn.subtype_scores import holdout_counts
from mitoj.subtype import ensemble
from mitoj.subtype.features import FEATURES

PARAMETERS = {"tree_alpha": -8, "rbf_c": 3, "rbf_gamma": -2, "linear_c": 0}


def clouds(classes, count=600, seed=0, apart=1.2):
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    values = apart * np.eye(6)[labels] + rng.normal(size=(count, 6))
    names = tuple("abcdef")
    return Examples(names[:classes], names, values.astype(np.float32), labels, np.ones(count))


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_numpy_gives_scikit_learns_answers_and_the_stated_vote(classes):
    known, unseen = clouds(classes), clouds(classes, 2000, seed=1).values
    model = ensemble.from_part(fit(known, PARAMETERS).as_part())
    verdicts = model.verdicts(unseen)
    for grid, ours in zip(COARSE_GRIDS, verdicts.members, strict=True):
        theirs = estimator({name: PARAMETERS[name] for name in grid})
        theirs.fit(model.standardised(known.values), known.labels)
        assert np.array_equal(ours, theirs.predict(model.standardised(unseen)))

    backers = (verdicts.members == verdicts.vote).sum(axis=0)
    tied = np.array([len(set(votes)) == 3 for votes in verdicts.members.T])
    assert tied.any() == (classes > 2)
    assert (backers[~tied] >= 2).all()
    assert np.array_equal(verdicts.vote[tied], verdicts.members[1, tied])


def test_confidence_is_calibrated_on_unseen_examples():
    model, _ = train(clouds(3, 1200, apart=2), np.random.default_rng(0), parameters=PARAMETERS)
    unseen = clouds(3, 6000, seed=1, apart=2)
    names, confidence = model.predict(unseen.values)
    right = names == np.array(unseen.classes, object)[unseen.labels]
    for part in np.array_split(np.argsort(confidence), 3):
        assert right[part].mean() == pytest.approx(confidence[part].mean(), abs=0.06)


def test_a_feature_that_jitters_gives_way_to_a_steady_one():
    examples, shaken = clouds(2), np.eye(6)[0]
    moves = []
    for jitter in (0.0, np.diag(shaken)):
        model = fit(replace(examples, jitter=jitter), PARAMETERS | {"linear_c": -4})
        before, after = (model.verdicts(examples.values + k * shaken).vote for k in (0, 1))
        moves.append(np.mean(before != after))
        assert np.mean(before == examples.labels) > 0.7
    assert moves[1] < 0.6 * moves[0]


def test_the_search_refines_beyond_the_coarse_grid():
    grid = {"a": (0, 4, 8), "b": (-4, 0)}
    best = coarse_to_fine(grid, lambda p: -abs(p["a"] - 5) - abs(p["b"] + 7))
    assert best == {"a": 5, "b": -7}


def test_holdouts_are_stratified_halves_that_are_never_trained_on():
    noise = clouds(2, 80, apart=0)
    counts = holdout_counts(noise, 1, np.random.default_rng(0))
    assert (counts.sum(axis=3) == 20).all()
    assert counts.diagonal(axis1=2, axis2=3).sum() / counts.sum() < 0.68


def test_an_object_beyond_all_examples_is_typed_as_one_at_their_edge():
    examples = clouds(3)
    model, far = fit(examples, PARAMETERS), np.zeros((2, 6), np.float32)
    far[:, 1] = examples.values[:, 1].max(), 1000
    support = model.verdicts(far).support
    assert support[1] == pytest.approx(support[0], abs=1e-4)


def test_too_few_examples_of_a_class():
    few = clouds(3, 14)
    with pytest.raises(MitoJError, match=r"'c' has too few examples \(4\)"):
        train(few, np.random.default_rng(0))


@pytest.mark.parametrize("version", range(1, ensemble.FORMAT + 1))
def test_a_stored_model_of_each_format_gives_its_answers(version):
    folder = TINY.with_name(f"subtypes-format-{version}")
    model = ensemble.load(folder)
    expected = json.loads((folder / "expected.json").read_bytes())
    names, confidence = model.predict(model.arrays["examples"][:12])
    assert set(model.features) <= set(FEATURES)
    assert list(names) == expected["subtype"]
    assert confidence == pytest.approx(expected["confidence"], abs=1e-3)


def test_many_objects_are_typed_as_few_are():
    model = ensemble.load(TINY)
    few = model.arrays["examples"][:13]
    (names, confidence), many = model.predict(few), model.predict(np.tile(few, (1500, 1)))
    assert list(many[0]) == list(names) * 1500
    assert many[1] == pytest.approx(np.tile(confidence, 1500), abs=1e-3)


def test_a_newer_model_is_refused():
    part = models.load("subtypes", TINY)
    with pytest.raises(MitoJError, match="newer MitoJ"):
        ensemble.from_part(replace(part, settings={**part.settings, "format": ensemble.FORMAT + 1}))
