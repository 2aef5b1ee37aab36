"""The shipped macros, and results folders within ImageJ."""

import shutil

import numpy as np
import pytest

import mitoj
from bridge.samples import assert_same_rows, cell, save, two_stains
from mitoj.imagej.macros import MACROS
from mitoj.io import rois
from mitoj.io.results import open_results


@pytest.fixture
def run(ij):
    def run_shipped(name, argument):
        return ij.run("runMacro(file, argument);", file=MACROS / f"{name}.ijm", argument=argument)

    return run_shipped


def test_every_shipped_macro_has_a_test():
    assert {f"test_{path.stem}" for path in MACROS.glob("*.ijm")} <= globals().keys()


def test_analyze_image(run, cell_file):
    objects = mitoj.analyze(cell_file).objects
    said = f"{len(objects)} mitochondria, with a total length of {objects['length'].sum():.1f}"
    assert said in run("analyze_image", cell_file).log


def test_with_imagej_steps(run, tmp_path):
    shown = run("with_imagej_steps", save(tmp_path / "two.tif", two_stains(), "CYX"))
    rows = shown.tables["Mitochondria"]
    assert list(shown.images) == ["two.tif"]
    np.testing.assert_allclose(rows["area"], shown.results["Area"], rtol=1e-5)
    # The second stain is half the first, which has lost its background of about 100.
    np.testing.assert_allclose(rows["second_stain"], (rows["mean_intensity"] + 105) / 2 + 20, 0.1)


def test_keep_one_subtype(run, cell_file):
    shown = run("keep_one_subtype", cell_file)
    expected = mitoj.analyze(cell_file).objects.query("subtype == 'straight_tubule'")
    assert_same_rows(shown.results, expected)
    assert shown.names == shown.results["roi"].tolist()


def test_analyze_folder(run, tmp_path):
    image = save(tmp_path / "a ]b" / "cell.tif", cell())
    shown = run("analyze_folder", f"{image.parent}|{tmp_path / 'out'}")
    assert_same_rows(shown.results, open_results(tmp_path / "out").table("objects"))
    assert shown.tables["MitoJ Images"]["image"].tolist() == ["cell.tif"]


@pytest.mark.parametrize("ij", ["hosted"], indirect=True)  # its commands run singly in the other
def test_folder_to_report(run, experiment, tmp_path):
    folder = shutil.copytree(experiment, tmp_path / "experiment")
    table = run("folder_to_report", folder).tables["MitoJ Comparison"]
    [row] = table.query("feature == 'mean_length'").itertuples()
    assert (row.condition, row.control, row.n) == ("FCCP", "control", 3)
    assert row.effect < 0
    assert "FCCP" in (folder / "MitoJ results" / "report.html").read_text("utf-8")


def test_per_cell_from_outlines(run, tmp_path):
    image = save(tmp_path / "cell.tif", cell())
    half = np.array([[0, 0], [128, 0], [128, 256], [0, 256]])
    outlines = [
        rois.from_rings([half], "left"),
        rois.from_rings([half + np.array([128, 0])], "right"),
    ]
    rois.write_rois(tmp_path / "cell_RoiSet.zip", outlines)
    shown = run("per_cell_from_outlines", image)
    expected = mitoj.analyze(image, cells=tmp_path / "cell_RoiSet.zip").cells
    assert_same_rows(shown.tables["MitoJ Cells"], expected)
    assert f"right: {expected['count'][1]} mitochondria" in shown.log


def test_membrane_potential(run, tmp_path):
    image = save(tmp_path / "two.tif", two_stains(), "CYX")
    net = mitoj.analyze(image, channel=1).cells["net_c2"][0]
    assert f"the dye is {net:.1f} above" in run("membrane_potential", image).log


def test_time_series(run, tmp_path):
    frames = np.stack([cell(1, "elongated", 160), cell(1, "fragmented", 160)])
    shown = run("time_series", save(tmp_path / "series.tif", frames, "TYX"))
    before, after = shown.tables["MitoJ Cells"]["mean_length"]
    assert after < before / 2
    assert "Mean length over time" in shown.images


def test_instead_of_mina(run, cell_file):
    summary = run("instead_of_mina", cell_file).tables["Mito Morphology"]
    expected = mitoj.analyze(cell_file).cells
    assert summary["mitochondrial footprint"][0] == pytest.approx(expected["total_area"][0])
    assert summary.notna().all(axis=None)


def test_instead_of_mitochondria_analyzer(run, cell_file):
    shown = run("instead_of_mitochondria_analyzer", cell_file)
    assert_same_rows(shown.results, mitoj.analyze(cell_file).objects)
    assert f"count: {len(shown.results)}" in shown.log
    assert "NaN" not in shown.log


@pytest.mark.parametrize(("axes", "options"), [("TYX", ""), ("ZYX", ""), ("ZYX", "z=slices")])
def test_a_results_folder_opens_on_its_image_as_analyze_left_it(ij, tmp_path, axes, options):
    image = save(tmp_path / "stack.tif", np.stack([cell(1, side=128), cell(2, side=128)]), axes)
    analysed = ij.run(f'open(image); run("MitoJ Analyze", "frames=all {options}");', image=image)
    ij.reset()
    opened = ij.run(
        f"""run("MitoJ Batch", "input=&image out=&out {options}");
        open(image); run("MitoJ Open", "input=&out clear");""",
        image=image,
        out=tmp_path / "out",
    )
    assert (opened.rois, opened.active) == (analysed.rois, analysed.active)
    assert_same_rows(opened.results, analysed.results.drop(columns="roi"))
    other = ij.attempt(
        'newImage("other", "8-bit", 9, 9, 1); run("MitoJ Open", "input=&out");',
        out=tmp_path / "out",
    )
    assert "no image called 'other'" in other.errors[0]
