import shutil

import numpy as np
import pandas as pd
import pytest

import mitoj
from labelled_shapes import TINY, results_of
from mitoj import models
from mitoj.errors import MitoJError
from mitoj.io.results import open_results
from mitoj.io.rois import read_rois, write_rois
from mitoj.learn.subtype_scores import evaluate_subtypes
from mitoj.learn.subtype_training import adapt_subtypes, train_subtypes
from mitoj.measure.scene import Scene
from mitoj.simulate.shapes import sheet
from mitoj.subtype import ensemble
from mitoj.subtype.features import measure_features
from mitoj.subtype.names import SUBTYPES, group_of
from mitoj.subtype.options import SubtypeOptions


@pytest.fixture(scope="module")
def drawn():
    return [sheet(np.random.default_rng(seed), 90, 0.08) for seed in (1, 2)]


@pytest.fixture(scope="module")
def original(drawn, tmp_path_factory):
    images = {"+Dox  é.tif": drawn[0].labels * 3, "b.tif": drawn[1].labels}
    return results_of(tmp_path_factory.mktemp("study"), images, model=TINY)


@pytest.fixture(scope="module")
def anew():
    """A small classifier, trained as the shipped one was."""
    return trained(None, examples=150).part


@pytest.fixture
def results(original, tmp_path):
    return shutil.copytree(original, tmp_path / "results")


def edit(results, query, subtype, **saving):
    table = pd.read_csv(results / "objects.csv")
    rows = table.query(query).index
    table.loc[rows, "subtype"] = subtype
    table.to_csv(results / "objects.csv", index=False, **saving)
    return len(rows)


def regroup(results, numbers, group):
    path = open_results(results).plane("b.tif").rois
    rois = read_rois(path)
    for number in numbers:
        rois[number - 1].group = group
    write_rois(path, rois)


def trained(source, **options):
    return train_subtypes(source, SubtypeOptions(**options))


def test_a_few_dozen_corrections_adapt_the_shipped_model_and_it_keeps_the_rest():
    """This user's swollen globules begin at a smaller size."""
    taught, fresh = (
        Scene(sheet(np.random.default_rng(seed), 700, 0.08).labels, (0.08, 0.08)) for seed in (3, 4)
    )

    def opinion(scene):
        names = ensemble.load().predict(measure_features(scene))[0]
        return names, (names == "small_globule") & (scene.objects["area"] > 0.4)

    groups = np.zeros(taught.count, int)
    groups[np.flatnonzero(opinion(taught)[1])[:36]] = group_of("swollen_globule")
    adapted = ensemble.from_part(adapt_subtypes([(taught, groups)], SubtypeOptions()).part)
    (before, disputed), after = opinion(fresh), adapted.predict(measure_features(fresh))[0]
    assert disputed.sum() > 20
    assert np.mean(after[disputed] == "swollen_globule") > 0.7
    assert np.mean(after[~disputed] == before[~disputed]) > 0.96


def test_untouched_results_hold_no_correction(results):
    with pytest.raises(MitoJError, match="No subtype differs"):
        trained(results)


def test_the_answers_of_a_model_that_has_gone_are_no_corrections(drawn, anew, tmp_path):
    """As after an upgrade, when the shipped classifier is another."""
    first = tmp_path / "first"
    models.save(first, {"subtypes": anew})
    images = {"+Dox  é.tif": drawn[0].labels * 3, "b.tif": drawn[1].labels}
    results = results_of(tmp_path, images | {"empty.tif": 0 * drawn[1].labels}, model=first)
    moved = first.rename(tmp_path / "moved")
    now = mitoj.analyze(drawn[1].labels, method="mask", pixel_size=0.08, model=TINY).objects
    then = pd.read_csv(results / "objects.csv").query("image == 'b.tif'")
    assert list(now["subtype"]) != list(then["subtype"])

    count = edit(results, "image == 'b.tif' and subtype == 'small_globule'", "swollen_globule")
    learnt = f"of your {count} corrections"
    assert learnt in train_subtypes(results, SubtypeOptions(), TINY).summary[2]
    with pytest.raises(MitoJError, match="give its new place"):
        trained(results)
    for rows in results.glob(".mitoj/images/*/objects.1.rows"):
        rows.write_bytes(rows.read_bytes()[:2000])
    with pytest.raises(MitoJError, match="lost or incomplete"):
        train_subtypes(results, SubtypeOptions(), TINY)
    shutil.rmtree(results / ".mitoj")
    assert learnt in train_subtypes(results, SubtypeOptions(), moved).summary[2]
    with pytest.raises(MitoJError, match="give that classifier as model"):
        train_subtypes(results, SubtypeOptions(), TINY)


def test_the_table_as_spreadsheets_save_it_gives_the_same_model(results):
    count = edit(results, "subtype == 'twisted_tubule'", "straight_tubule")
    plainly = trained(results)
    assert f"of your {count} corrections" in plainly.summary[2]

    table = pd.read_csv(results / "objects.csv").sort_values("area")
    table["subtype"] = table["subtype"].str.replace("_", " ").str.capitalize()
    table.to_excel(results / "objects.xlsx", index=False)
    table.to_csv(results / "objects.csv", index=False, sep=";", decimal=",", encoding="cp1252")
    for source in (results, results / "objects.xlsx"):
        assert trained(source).part.checksum == plainly.part.checksum


def test_a_new_roi_group_becomes_a_class_with_its_own_columns(results, drawn, tmp_path):
    objects = pd.read_csv(results / "objects.csv").query("image == 'b.tif'")
    longest = objects.nlargest(8, "length")["object"]
    regroup(results, longest, 7)
    with pytest.raises(MitoJError, match=r"group 7.*classes=my_class_7"):
        trained(results)

    models.save(tmp_path / "model", {"subtypes": trained(results, classes="Giant 7").part})
    result = mitoj.analyze(
        drawn[1].labels, method="mask", pixel_size=0.08, model=tmp_path / "model"
    )
    assert set(result.objects.set_index("object")["subtype"][longest]) == {"giant_7"}
    shares = result.cells[[f"{name}_share" for name in (*SUBTYPES, "giant_7")]]
    assert shares.sum(axis=None) == pytest.approx(1)


def test_classes_of_another_organelle_replace_the_six(results, drawn, tmp_path):
    edit(results, "area < 0.5", "dot")
    edit(results, "area > 2.5", "sheet")
    part = trained(results, classes="dot, sheet", only_classes=True).part
    models.save(tmp_path / "model", {"subtypes": part})
    unseen = sheet(np.random.default_rng(9), 60, 0.08).labels
    result = mitoj.analyze(unseen, method="mask", pixel_size=0.08, model=tmp_path / "model")
    assert set(result.objects.query("area < 0.4")["subtype"]) == {"dot"}
    assert set(result.objects.query("area > 3")["subtype"]) == {"sheet"}
    assert "loop_share" not in result.cells


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("twisted_tubul", {}, r"Row \d+ of 'objects.csv'.*did you mean 'twisted_tubule'"),
        ("beaded", {"classes": "beaded"}, r"'beaded' has too few examples \(2\)"),
        ("loop", {"classes": "largest"}, "largest_share has another meaning"),
        ("loop", {"classes": "=cmd()"}, "cannot be a class's name"),
        ("loop", {"classes": "a_7,b_7"}, "would share ROI group 7"),
        ("loop", {"only_classes": True}, "name them with classes"),
    ],
)
def test_bad_classes(results, name, options, message):
    edit(results, "image == 'b.tif' and object <= 2", name)
    with pytest.raises(MitoJError, match=message):
        trained(results, **options)


def test_a_table_and_an_roi_that_disagree(results):
    small = pd.read_csv(results / "objects.csv").query("image == 'b.tif' and area < 0.3")
    number = small["object"].iloc[0]
    edit(results, f"image == 'b.tif' and object == {number}", "loop")
    regroup(results, [number], group_of("branched_tubule"))
    with pytest.raises(MitoJError, match=r"says loop, but the ROI .* says branched_tubule"):
        trained(results)


def test_a_row_of_no_object(results):
    text = (results / "objects.csv").read_text("utf-8")
    (results / "objects.csv").write_text(text.replace("b.tif", "c.tif"), "utf-8")
    with pytest.raises(MitoJError, match="is no object of this results folder"):
        trained(results)


def test_uncalibrated_results_are_measured_again_as_they_were(drawn, tmp_path):
    results = results_of(tmp_path, {"px.tif": drawn[0].labels})
    assert "accuracy 100.00%" in evaluate_subtypes(results, SubtypeOptions(holdouts=0))


def test_pixels_and_micrometres_are_not_pooled(drawn, tmp_path):
    results = results_of(tmp_path, {"px.tif": drawn[0].labels, "um.tif": drawn[1].labels})
    with pytest.raises(MitoJError, match=r"'px.tif' was measured in pixels and 'um.tif' in micro"):
        trained(results)


def test_training_as_the_shipped_model_was(anew):
    model = ensemble.from_part(anew)
    unseen = sheet(np.random.default_rng(9), 150, 0.08)
    found = model.predict(measure_features(Scene(unseen.labels, (0.08, 0.08))))[0]
    assert np.mean(found == np.array(unseen.subtypes, object)) > 0.65


def test_the_papers_tables_for_points_on_masks(original, drawn):
    labels, path = drawn[1].labels, original.parent / "points.csv"
    y, x = np.transpose([np.argwhere(labels == k)[0] for k in range(1, 91)])
    points = pd.DataFrame({"file": "raw/b.tif", "x": x, "y": y, "subtype": drawn[1].subtypes})
    points.to_csv(path, index=False)
    text = evaluate_subtypes(path, SubtypeOptions(holdouts=1))
    found = mitoj.analyze(labels, method="mask", pixel_size=0.08).objects["subtype"]
    assert f"90 labelled objects: accuracy {np.mean(found == points['subtype']):.2%}" in text
    for part in ("Table 1", "Table 2", "Table 3", "pruning level", "lg gamma", "SVM (linear"):
        assert part in text

    points.assign(x=0).to_csv(path, index=False)
    with pytest.raises(MitoJError, match=r"Row 2 of 'points.csv' points at no object"):
        evaluate_subtypes(path, SubtypeOptions())
