import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
import tifffile

import mitoj
from mitoj import models
from mitoj.errors import MitoJError
from mitoj.learn.examples import example
from mitoj.learn.export import from_part
from mitoj.learn.options import TrainOptions
from mitoj.learn.train import train
from mitoj.simulate.field import simulate_field

TINY = {"widths": "8,8", "steps": 5, "held_out": 0, "scenes": 3}


@pytest.fixture
def generous(tmp_path):
    """Images whose masks are drawn wider than the shipped network draws them."""
    (folder := tmp_path / "my céllules").mkdir()
    for seed in range(3):
        field = simulate_field(seed, (200, 200))
        mask = cv2.dilate((field.labels > 0).astype(np.uint8), np.ones((3, 3), np.uint8))
        tifffile.imwrite(folder / f"cell{seed}.tif", field.image)
        tifffile.imwrite(folder / f"cell{seed}_mask.tif", mask * 255)
    return folder


def test_fine_tuning_learns_the_users_outlines(generous, tmp_path):
    out = tmp_path / "model"
    brief = {"steps": 25, "batch": 8, "scenes": 1}
    summary = train(TrainOptions(input=generous, out=out, pixel_size=0.08, **brief))
    words = next(line for line in summary if line.startswith("F1")).split()
    assert float(words[4]) > float(words[2]) + 0.03
    assert models.load("network", out).settings["training"]["labelled_images"] == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "my céllules"]
    image = simulate_field(9, (200, 200)).image
    old, new = (mitoj.analyze(image, pixel_size=0.08, model=m).objects for m in (None, out))
    assert new["area"].sum() > 1.1 * old["area"].sum()


def test_an_interrupted_run_resumes_to_the_same_weights(generous, tmp_path, monkeypatch):
    monkeypatch.setattr("mitoj.learn.fitting.CHECKPOINT_SECONDS", 0)
    options = TINY | {"unlabelled": generous / "cell0.tif", "pixel_size": 0.08}
    options["self_training"] = True

    def interrupt(doing, done, total):
        if (doing, done) == ("Training", 3):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(TrainOptions(out=tmp_path / "resumed", **options), interrupt)
    assert not (tmp_path / "resumed").exists()
    seen = []
    train(TrainOptions(out=tmp_path / "resumed", **options), lambda *now: seen.append(now))
    scenes = [("Simulating", done, 3) for done in (1, 2, 3)]
    assert seen[1:] == [*scenes, ("Training", 4, 4), *scenes, ("Self-training", 1, 1)]
    train(TrainOptions(out=tmp_path / "straight", **options))
    train(TrainOptions(out=tmp_path / "other", seed=1, **options))
    resumed, straight, other = (
        models.load("network", tmp_path / name).files for name in ("resumed", "straight", "other")
    )
    assert resumed == straight != other


def test_a_lower_rate_changes_the_network_less(tmp_path):
    start, moved = models.load("network"), []
    models.save(tmp_path / "start", {"network": start})
    brief = {"model": tmp_path / "start", "steps": 1, "batch": 8, "held_out": 0, "scenes": 2}
    for rate in (None, 0.0001):
        train(TrainOptions(out=(out := tmp_path / str(rate)), rate=rate, **brief))
        part = models.load("network", out)
        assert part.settings["training"]["scenes"] == 2
        moved.append((from_part(part).head.weight - from_part(start).head.weight).norm().item())
    assert moved[0] == pytest.approx(10 * moved[1], rel=0.05)


def test_a_model_is_never_overwritten(tmp_path):
    (tmp_path / "model.json").write_text("mine")
    with pytest.raises(MitoJError, match="never overwritten"):
        train(TrainOptions(out=tmp_path, **TINY))
    assert (tmp_path / "model.json").read_text() == "mine"


def test_damaged_and_newer_models_are_refused(tmp_path):
    for name in ("damaged", "newer"):
        models.save(tmp_path / name, {"network": models.load("network")})
    (tmp_path / "damaged" / "network.safetensors").write_bytes(b"cut short")
    (tmp_path / "newer" / "model.json").write_text(json.dumps({"format": 999}))
    for name in ("damaged", "newer"):
        with pytest.raises(MitoJError, match=f"(is|by a) {name}"):
            train(TrainOptions(out=tmp_path / "out", model=tmp_path / name))


def test_fine_tuning_refuses_another_architecture(generous, tmp_path):
    with pytest.raises(MitoJError, match="cannot change gabor"):
        train(TrainOptions(input=generous, out=tmp_path / "out", gabor=False))


@pytest.mark.parametrize("target", ["network", "subtypes"])
def test_without_torch_the_command_names_the_extra(tmp_path, target):
    code = (
        "from importlib.machinery import PathFinder as finder; find = finder.find_spec;"
        "finder.find_spec = lambda name, *rest: None if name == 'torch' else find(name, *rest);"
        "from mitoj.cli import main; main()"
    )
    words = [sys.executable, "-c", code, "train", "--target", target, "--out", tmp_path / "out"]
    ran = subprocess.run(words, capture_output=True, text=True)
    assert ran.returncode == 1
    assert "mitoj[train]" in ran.stderr
    assert "Traceback" not in ran.stderr


def test_gaps_and_centrelines_weigh_most():
    truth = np.zeros((40, 40), np.float32)
    truth[10:15, 5:35] = truth[16:21, 5:35] = 1
    weight = example(truth, truth)[2, :, 20]
    assert weight[15] > weight[12] > weight[10] == weight[9] == weight[30] == 1
