import numpy as np

from mitoj.segment.normalise import normalise
from mitoj.simulate.modalities import MODALITIES
from mitoj.simulate.scenes import CELLS, simulate_scene


def test_scenes_of_every_modality_and_cell_line_up_with_their_truth(monkeypatch):
    seen = set()
    for seed, cell in enumerate([*CELLS] * 6):
        monkeypatch.setattr("mitoj.simulate.scenes.CELLS", {cell: 1})
        scene = simulate_scene(np.random.default_rng(seed))
        image = normalise(scene.image, (scene.pixel_size,) * 2)
        assert image.shape == scene.covered.shape
        assert np.isfinite(image).all()
        if (truth := scene.covered > 0.5).sum() > 1000:
            assert image[truth].mean() > image[~truth].mean() + 0.05
        seen |= {scene.modality, scene.cell}
    assert seen == {*MODALITIES, *CELLS, "flooded"}
