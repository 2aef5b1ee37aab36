"""Comparisons of films of two-channel cells with awkward names, and of volumes."""

import csv
import os
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
import tifffile

import mitoj
from experiments import PIXEL_SIZE, analyze, broken_pictures, save
from mitoj.errors import MitoJError
from mitoj.simulate.field import simulate_field
from mitoj.simulate.stacks import simulate_stack

pytestmark = pytest.mark.usefixtures("coarse_figures")

FORMULA, SCRIPT = "=1+1", "<script>alert(1)</script> $5_$ 慧"
FILE = "{=1} &amp; #%20" + ("" if os.name == "nt" else "<img src=x onerror=alert(2)>")


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    """Three pairs of films, each of two cells and a third at the edge. One of a pair fragments."""
    root = tmp_path_factory.mktemp("films")
    cells = np.zeros((200, 200), np.uint8)
    cells[15:-15, 15:100], cells[15:-15, 100:-15], cells[:15] = 1, 2, 3
    tifffile.imwrite(root / "cells.tif", cells)
    rows = [("image", "condition", "replicate")]
    for number in range(6):
        treated, name = number % 2, f"{FILE} {number}"
        states = ("control", *["fragmented" if treated else "control"] * 2)
        frames = [
            simulate_field(10 * number + time, cells.shape, PIXEL_SIZE, state).image
            for time, state in enumerate(states)
        ]
        channels = np.stack([frames, np.array(frames) // (1 + 2 * treated)], axis=1)
        save(root / "images" / f"{name}.tif", channels.astype(np.uint16), "TCYX", finterval=30)
        rows.append((name, SCRIPT if treated else FORMULA, f"{{={number // 2}}}"))
    with (root / "sheet.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    analyze(root / "images", root / "out", channel=1, cells=root / "cells.tif")
    return mitoj.compare(
        root / "out",
        samples=root / "sheet.csv",
        paired=True,
        frames=[2, 3],
        features=["mean_circularity", "count", "net_c2"],
        sensitivity=True,
    )


def test_frames_are_not_cells_and_other_channels_are_compared(films):
    table = films.table.set_index("feature")
    assert len(films.cells) == 18
    assert films.cells["count"].count() == 12
    assert (set(table["n"]), set(table["test"])) == ({3}, {"paired t"})
    assert table.at["net_c2", "effect"] < 0 < table.at["mean_circularity", "effect"]
    assert table.at["mean_circularity", "p_adjusted"] < 0.05


def test_the_time_course_shows_when_the_change_came(films):
    course = pd.read_csv(films.report.parent / "comparison/time_network.csv")
    means = course.pivot(index="time", columns="condition", values="mean")
    change = means[SCRIPT] - means[f"'{FORMULA}"]
    assert list(change.index) == [0, 30, 60]
    assert abs(change[0]) < 0.15 < change[60]


def test_the_threshold_check_analyses_again_and_says_what_holds(films):
    row = films.sensitivity.set_index("feature").loc["mean_circularity"]
    effects = row[["effect_looser", "effect", "effect_stricter"]]
    assert effects.nunique() == 3
    assert list(effects) == pytest.approx([row["effect"]] * 3, rel=0.3)
    assert row["survives"] == 1
    assert "Under both a looser and a stricter threshold" in films.summary[0]


def test_the_threshold_check_names_an_image_that_has_changed(films):
    root = films.report.parents[1]
    path = root / "images" / f"{FILE} 1.tif"
    save(path, tifffile.imread(path)[..., ::-1], "TCYX", finterval=30)
    with pytest.raises(MitoJError, match=r"1\.tif' has changed since"):
        mitoj.compare(root / "out", samples=root / "sheet.csv", sensitivity=True)


def test_the_threshold_check_names_an_image_that_has_moved(films):
    root = films.report.parents[1]
    (root / "images").rename(root / "moved")
    with pytest.raises(MitoJError, match=r"0\.tif' is no longer where it was"):
        mitoj.compare(root / "out", samples=root / "sheet.csv", sensitivity=True)


def test_names_stay_text_in_the_page(films, visit):
    page = visit(films.report)
    assert page.locator(".lead").inner_text().startswith(f"{SCRIPT} differs from {FORMULA} in")
    assert page.locator("article h3").first.text_content() == f"{FILE} 0.tif"
    assert page.locator("script").count() == 1
    assert page.locator("article").first.locator("figcaption").all_text_contents() == [
        "Frame 1",
        "Frame 2",
        "Frame 3",
    ]
    assert not broken_pictures(page)


def test_names_stay_text_in_the_workbook_tables_and_figures(films):
    folder = films.report.parent
    book = openpyxl.load_workbook(folder / "comparison.xlsx")
    assert [cell.value for cell in book["comparison"][2][1:3]] == [SCRIPT, FORMULA]
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    for path in [folder / "comparison.csv", *(folder / "comparison").rglob("*.csv")]:
        rows = csv.reader(path.read_text("utf-8-sig").splitlines())
        assert not any(cell.startswith("=") for row in rows for cell in row)
    texts = list(ElementTree.parse(folder / "comparison/network.svg").getroot().itertext())
    assert FORMULA in texts
    assert any(text.endswith("$5_$ 慧") for text in texts)
    assert not any("whole fields" in text for text in texts)


def test_volumes_are_compared_and_shown_by_subtype_and_by_depth(tmp_path, visit):
    for seed, state in enumerate(["control", "fragmented"] * 2):
        stack = simulate_stack(seed, (14, 96, 96), (0.25, PIXEL_SIZE, PIXEL_SIZE), state)
        save(tmp_path / "images" / state / f"{seed}.tif", stack.image, "ZYX", spacing=0.25)
    comparison = mitoj.compare(analyze(tmp_path / "images", tmp_path / "out", z="3d"), level="cell")
    table = comparison.table.set_index("feature")
    assert table.at["mean_sphericity", "effect"] > 0 > table.at["mean_volume", "effect"]

    page = visit(comparison.report)
    assert "cannot show that the treatment did it" in page.inner_text("#findings .caution")
    assert "Total volume (µm³)" in page.inner_text("#tables")
    assert page.locator("article").first.locator("figcaption").all_text_contents() == [
        "Projection coloured by subtype",
        "Projection coloured by depth",
    ]
    assert not broken_pictures(page)
