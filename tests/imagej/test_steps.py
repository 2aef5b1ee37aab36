"""Segment, Skeleton and Classify among ImageJ's own steps, and correction by hand."""

from dataclasses import replace

import numpy as np
import pytest

import mitoj
from bridge.samples import PIXEL, assert_same_rows, cell, save
from labelled_shapes import TINY
from mitoj.io import rois
from mitoj.outlines import trace
from mitoj.subtype.names import SUBTYPES, group_of


@pytest.mark.parametrize(
    ("options", "pixel"), [("", PIXEL), ("output=labels rois=none", PIXEL), ("", None)]
)
def test_the_steps_in_a_row_give_what_analyze_gives(ij, tmp_path, options, pixel):
    path = save(tmp_path / "cell.tif", cell(), pixel=pixel)
    shown = ij.run(
        f"""open(path);
        run("MitoJ Segment", "{options}"); run("MitoJ Skeleton"); run("MitoJ Classify");""",
        path=path,
    )
    expected, branches = mitoj.analyze(path), shown.tables["MitoJ Branches"]
    assert_same_rows(shown.results, expected.objects)
    assert_same_rows(branches, expected.branches)
    assert_same_rows(shown.tables["MitoJ Cells"], expected.cells)
    lines = [roi["name"] for roi in shown.rois if roi["type"] == "Polyline"]
    areas = [(roi["name"], roi["group"]) for roi in shown.rois if roi["type"] != "Polyline"]
    assert lines == branches["roi"].tolist()
    assert areas == [(row.roi, group_of(row.subtype)) for row in shown.results.itertuples()]


@pytest.mark.parametrize("options", ["", "rois=none"])
def test_the_steps_in_a_row_remember_what_the_selection_cut(ij, cell_file, options):
    shown = ij.run(
        f"""open(path); makeRectangle(40, 50, 120, 90);
        run("MitoJ Analyze", "table=Whole rois=none");
        run("MitoJ Segment", "{options}"); run("MitoJ Classify");""",
        path=cell_file,
    )
    whole, steps = (rows.sort_values(["x", "y"]) for rows in (shown.tables["Whole"], shown.results))
    assert 0 < whole["cut"].sum() < len(whole)
    assert steps["cut"].tolist() == whole["cut"].tolist()


@pytest.mark.parametrize("black", ["true", "false"])
def test_our_mask_gives_analyze_particles_the_same_objects(ij, cell_file, black):
    shown = ij.run(
        f"""setBatchMode(true); setOption("BlackBackground", {black}); open(path);
        run("MitoJ Segment"); run("Analyze Particles...", "display composite");""",
        path=cell_file,
    )
    expected = mitoj.analyze(cell_file).objects["area"]
    np.testing.assert_allclose(sorted(shown.results["Area"]), sorted(expected), rtol=1e-5)


def test_a_thresholded_mask_goes_into_skeleton_and_classify(ij, cell_file):
    shown = ij.run(
        """open(path); setThreshold(250, 65535); run("Convert to Mask"); mask = getImageID();
        run("MitoJ Classify", "table=Ours rois=none"); run("MitoJ Skeleton");
        print(getValue("Max")); roiManager("deselect"); roiManager("measure");""",
        path=cell_file,
    )
    expected = mitoj.analyze((cell() >= 250) * np.uint8(255), method="mask", pixel_size=PIXEL)
    assert_same_rows(shown.tables["Ours"], expected.objects)
    assert shown.active.startswith("Skeleton of")
    assert shown.log.split()[-1] == "255"
    # ImageJ's own length of each polyline is the branch's.
    np.testing.assert_allclose(shown.results["Length"], expected.branches["length"], rtol=1e-3)


def test_an_edited_mask_is_measured_on_its_image(ij, cell_file):
    shown = ij.run(
        """open(path); run("MitoJ Segment"); roiManager("reset");
        setColor(0); fillRect(0, 0, 128, 256); run("MitoJ Classify");""",
        path=cell_file,
    )
    kept = (mitoj.analyze(cell_file).labels > 0) & (np.arange(256) >= 128)
    assert shown.results["integrated_intensity"].sum() == pytest.approx(
        cell()[kept].sum() * PIXEL**2
    )
    assert shown.names == shown.results["roi"].tolist()


def test_deleted_drawn_and_regrouped_rois_are_measured_again(ij, cell_file):
    first = ij.run('open(path); run("MitoJ Analyze");', path=cell_file).results
    other = next(name for name in reversed(SUBTYPES) if name != first["subtype"][1])
    correct = f"""roiManager("select", 1); RoiManager.setGroup({group_of(other)});
        roiManager("select", 0); roiManager("delete");
        makeRectangle(1, 1, 30, 4); Roi.setName("drawn"); roiManager("add");"""
    for macro in (correct, 'roiManager("select", 3);'):
        shown = ij.run(macro + 'run("MitoJ Classify", "clear");')
        rows = shown.results
        assert shown.names == rows["roi"].tolist() == [*first["roi"][1:], "drawn"]
        assert rows["subtype"].tolist() == [other, *first["subtype"][2:], "straight_tubule"]
        assert rows["confidence"].isna().tolist() == [True] + [False] * (len(rows) - 1)
        assert rows["area"].tolist() == pytest.approx([*first["area"][1:], 120 * PIXEL**2])
        share = shown.tables["MitoJ Cells"][f"{other}_share"].iloc[-1]
        assert share == pytest.approx((rows["subtype"] == other).mean())
    shown = ij.run('run("MitoJ Classify", "clear reclassify");')
    assert shown.results["subtype"][0] == first["subtype"][1]
    assert shown.rois[0]["group"] == group_of(first["subtype"][1])


def test_cell_outlines_and_other_images_rois_are_not_objects(ij, cell_file, tmp_path):
    shown = ij.run(
        """open(path); makeRectangle(0, 0, 200, 256); Roi.setName("one"); roiManager("add");
        run("MitoJ Analyze", "cells=manager table=First"); first = getImageID();
        open(other); run("MitoJ Analyze"); selectImage(first);
        run("MitoJ Classify", "cells=manager clear");""",
        path=cell_file,
        other=save(tmp_path / "other.tif", cell(2)),
    )
    columns = ["roi", "cell_name", "area", "subtype"]
    assert shown.results[columns].equals(shown.tables["First"][columns])
    assert len(shown.rois) > len(shown.results) + 1


def test_rois_that_overlap_are_named(ij, cell_file):
    shown = ij.attempt(
        """open(path); makeOval(5, 5, 20, 20); Roi.setName("a"); roiManager("add");
        makeOval(15, 15, 20, 20); Roi.setName("b"); roiManager("add"); run("MitoJ Classify");""",
        path=cell_file,
    )
    assert "'a' and 'b' overlap" in shown.errors[0]


def test_regrouped_rois_teach_a_model_that_analyze_then_uses(running, tmp_path):
    (ij := running("hosted")).reset()
    shown = ij.run(
        """open(path); run("MitoJ Analyze", "model=&small");
        RoiManager.selectGroup(1); RoiManager.setGroup(2);
        run("MitoJ Train", "model=&small out=&out"); run("Select None");
        run("MitoJ Analyze", "model=&out table=Taught");""",
        path=save(tmp_path / "cell.tif", cell(3, "fragmented", 384)),
        small=TINY,
        out=tmp_path / "model",
    )
    regrouped = shown.results["subtype"] == "small_globule"
    assert regrouped.sum() > 10
    assert (shown.tables["Taught"]["subtype"][regrouped] == "swollen_globule").mean() > 0.3


def test_the_groups_that_another_model_gave_are_no_corrections(ij, tmp_path):
    path = save(tmp_path / "cell.tif", cell(3, "fragmented", 384))
    shown = ij.attempt(
        """open(path); run("MitoJ Analyze", "model=&other");
        run("MitoJ Train", "target=subtypes out=&out");""",
        path=path,
        other=TINY,
        out=tmp_path / "model",
    )
    assert list(shown.results["subtype"]) != list(mitoj.analyze(path).objects["subtype"])
    assert "No subtype differs" in shown.errors[0]


def test_a_results_folders_roi_set_is_measured_again_with_its_corrections(ij, cell_file, tmp_path):
    expected = mitoj.analyze(cell_file).objects
    other = next(name for name in SUBTYPES if name != expected["subtype"][0])
    rows = ij.run(
        f"""run("MitoJ Batch", "input=&path out=&out"); open(path);
        roiManager("open", out + "/images/cell é 1_tif/RoiSet.zip");
        roiManager("select", 0); RoiManager.setGroup({group_of(other)});
        run("MitoJ Classify", "clear");""",
        path=cell_file,
        out=tmp_path / "out",
    ).results
    assert (rows["roi"][0], rows["subtype"][0]) == ("0001", other)
    assert_same_rows(rows[1:], expected[1:])


def test_another_models_roi_set_holds_no_corrections(ij, cell_file, tmp_path):
    expected = mitoj.analyze(cell_file).objects
    assert (mitoj.analyze(cell_file, model=TINY).objects["subtype"] != expected["subtype"]).any()
    opened = """run("MitoJ Batch", "input=&path out=&out model=&other"); open(path);
    roiManager("reset"); roiManager("open", out + "/images/cell é 1_tif/RoiSet.zip");"""
    paths = {"path": cell_file, "other": TINY, "out": tmp_path / "out", "new": tmp_path / "model"}
    shown = ij.run(opened + 'run("MitoJ Classify", "clear");', **paths)
    assert_same_rows(shown.results, expected)
    shown = ij.attempt(opened + 'run("MitoJ Train", "target=subtypes out=&new");', **paths)
    assert "No subtype differs" in shown.errors[0]


def test_where_rois_do_not_remember_their_group_a_difference_tells(ij, cell_file, tmp_path):
    result = mitoj.analyze(cell_file)
    subtypes, outlines = list(result.objects["subtype"]), trace(result.labels)
    subtypes[0] = next(name for name in SUBTYPES if name != subtypes[0])
    made = [
        replace(rois.from_rings(outlines.rings(row), f"{row + 1:04}"), group=group_of(name))
        for row, name in enumerate(subtypes)
    ]
    rois.write_rois(tmp_path / "RoiSet.zip", made)
    rows = ij.run(
        'open(path); roiManager("open", saved); run("MitoJ Classify", "clear");',
        path=cell_file,
        saved=tmp_path / "RoiSet.zip",
    ).results
    assert rows["subtype"][0] == subtypes[0]
    assert_same_rows(rows[1:], result.objects[1:])
