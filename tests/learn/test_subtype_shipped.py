import numpy as np
import pandas as pd

from mitoj.learn.subtype_shipped import LABELLED, labelled, shipped_examples
from mitoj.progress import silent
from mitoj.subtype import ensemble
from mitoj.subtype.features import FEATURES


def test_the_labelled_table_holds_todays_features_and_credits_its_sources():
    table = pd.read_csv(LABELLED)
    assert list(table) == ["source", "pixel_um", "subtype", "doubtful", *FEATURES]
    assert set(table["source"]) == {"bioailab/physeg", "quinngroup/ornet", "generated", "simulated"}
    assert np.isfinite(labelled().values).all()


def test_the_shipped_model_learnt_from_the_whole_labelled_table():
    seen, arrays = labelled(), ensemble.load().arrays
    assert np.array_equal(arrays["examples"][-len(seen) :], seen.values)
    assert np.array_equal(arrays["labels"][-len(seen) :], seen.labels)


def test_a_small_training_set_has_both_kinds_of_example():
    examples = shipped_examples(300, np.random.default_rng(0), silent)
    known = {row.tobytes() for row in labelled().values}
    assert len(examples) == 300
    assert 210 < sum(row.tobytes() in known for row in examples.values) < 240
