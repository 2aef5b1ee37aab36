import numpy as np

from mitoj.learn.subtype_poses import POSES, fit_steadier, jitter, posed
from mitoj.progress import silent
from mitoj.subtype import ensemble
from mitoj.subtype.features import FEATURES
from mitoj.subtype.steadier import steadied


def shaken(poses, steadier=()):
    """Each feature's spread among the poses, over its spread among the shapes."""
    seen = np.stack([steadied(poses[:, pose], steadier) for pose in range(POSES)])
    return np.sqrt(seen.var(axis=0).mean(axis=0)) / seen.std(axis=(0, 1))


def test_the_skeleton_jitters_more_than_the_area_and_the_shipped_model_steadies_it():
    poses = posed(900, np.random.default_rng(8), silent)
    assert poses.shape == (900, POSES, len(FEATURES))
    area, bend, arm = (FEATURES.index(name) for name in ("area", "bend", "arm"))
    spread = np.sqrt(np.diag(jitter(poses))) / poses.std(axis=(0, 1))
    assert 0 < 3 * spread[area] < spread[bend] < 1
    left = shaken(poses, ensemble.load().steadier) / shaken(poses)
    assert left[[bend, arm]].max() < 0.7


def test_a_noisy_feature_is_mended_from_a_steady_one_that_tells_the_same():
    rng = np.random.default_rng(0)
    size = rng.uniform(-1, 1, (3000, 1, 1))
    truth = np.concatenate([100 + 20 * size, size**2], axis=2)
    poses = (truth + rng.normal(size=(3000, POSES, 2)) * 0.2).astype(np.float32)
    steadier = fit_steadier(poses[:500], 150, rng, silent)
    errors = (steadied(poses[:, 0], steadier) - truth[:, 0]).std(axis=0)
    assert errors[0] < 0.4
    assert errors[1] < 0.07
