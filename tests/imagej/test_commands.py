"""Every command: through its dialog, replayed in batch mode, cancelled, and with no engine."""

import shutil
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import product

import pytest

from bridge.running import HOSTS, has_ended, wait_for
from bridge.samples import cell, save
from mitoj import models
from mitoj.batch.options import BatchOptions
from mitoj.batch.run import run_batch
from mitoj.commands.catalog import COMMANDS
from mitoj.settings import Settings

OPEN = "open(image);"
MASK = OPEN + 'setThreshold(250, 65535); run("Convert to Mask");'
OUTLINED = OPEN + 'run("MitoJ Analyze", "method=adaptive");'


@dataclass
class Use:
    """A macro that sets the scene, what is typed, the line it records, and the table it fills."""

    before: str
    typed: dict = field(default_factory=dict)
    recorded: str = ""
    table: str = "Results"


USES = {
    "MitoJ Analyze": Use(
        OPEN, {"Min area (µm²)": "0.3", "Exclude border": "true"}, "min_area=0.3 exclude_border"
    ),
    "MitoJ Segment": Use(OPEN, {"Output": "labels"}, "output=labels", table=""),
    "MitoJ Skeleton": Use(MASK, table="MitoJ Branches"),
    "MitoJ Classify": Use(MASK, {"Objects": "image"}, "objects=image"),
    "MitoJ Batch": Use(
        "",
        {"Input": "{image}", "Out": "{out}", "Tables only": "true"},
        "input=[{image}] out=[{out}] tables_only",
    ),
    "MitoJ Compare": Use(
        "",
        {"Input": "{results}", "Control": "FCCP", "Features": "count"},
        "input=[{results}] control=FCCP features=count",
        table="MitoJ Comparison",
    ),
    "MitoJ Open": Use(OPEN, {"Input": "{results}"}, "input=[{results}]"),
    "MitoJ Train": Use(
        OUTLINED,
        {"Out": "{out}", "Steps": "1", "Scenes": "1"},
        "out=[{out}] steps=1 scenes=1",
        table="",
    ),
}


@pytest.fixture(scope="module")
def results(experiment, tmp_path_factory):
    out = tmp_path_factory.mktemp("stored") / "results é"
    run_batch([experiment], out, Settings(), BatchOptions(workers=1))
    return out


@pytest.fixture
def paths(experiment, results, tmp_path):
    image = experiment / "FCCP" / "dish2" / "field.tif"
    return {"image": image, "results": results, "out": tmp_path / "new é"}


def test_every_command_is_in_these_tests():
    assert USES.keys() == COMMANDS.keys()


# These are slow, and other tests run them in the hosted ImageJ.
ONE_HOST = [("hosted", "MitoJ Compare"), ("hosted", "MitoJ Train")]


@pytest.mark.parametrize(
    ("ij", "command"), [use for use in product(HOSTS, USES) if use not in ONE_HOST], indirect=["ij"]
)
def test_a_dialog_records_a_line_that_replays_in_batch_mode(ij, paths, command):
    use = USES[command]
    if command == "MitoJ Train" and not find_spec("torch"):
        pytest.skip("training the network needs torch")
    ij.run(use.before + 'run("Record...");', **paths)
    typed = {label: text.format(**paths) for label, text in use.typed.items()}
    assert ij.open_dialog(command)["height"] < 700
    by_dialog = ij.accept(command, **typed)
    assert not by_dialog.errors
    options = f', "{use.recorded.format(**paths)}"' if use.recorded else ""
    [line] = [line for line in ij.recorded().splitlines() if "Record..." not in line]
    assert line == f'run("{command}"{options});'

    ij.reset()
    if command == "MitoJ Train":
        taught = models.load("network", paths["out"]).checksum
        shutil.rmtree(paths["out"])
    replayed = ij.run(f'setBatchMode(true); {use.before} {line} call("Driver.snapshot");', **paths)
    assert replayed.rois == by_dialog.rois
    assert replayed.images.keys() == by_dialog.images.keys()
    if use.table:
        assert len(by_dialog.tables[use.table]) > 0
        assert replayed.tables[use.table].equals(by_dialog.tables[use.table])
    elif command == "MitoJ Train":
        assert models.load("network", paths["out"]).checksum == taught
        assert taught != models.load("network").checksum
    else:
        assert len(by_dialog.rois) > 0


def stalled(ij, command, paths):
    """Start a macro whose call cannot finish, and give the engine that it waits for."""
    ij.attempt('run("MitoJ Open", "start");')  # the cheapest call that starts an engine
    (engine := ij.engine).suspend()
    ij.start(f'run("{command}", "{USES[command].recorded.format(**paths)}"); print("went on");')
    wait_for(lambda: ij.status() == f"{command}...")
    return engine


def share_of(ij):
    """Each command in one host. Both reach an engine alike, and each start of one is slow."""
    return list(USES)[HOSTS.index(ij.host) :: len(HOSTS)]


def test_escape_ends_each_command_and_its_macro(ij, paths):
    for command in share_of(ij):
        engine = stalled(ij, command, paths)
        ij.escape()
        shown = ij.finish()
        assert (shown["errors"], shown["log"], shown["rois"]) == ([], "", []), command
        assert wait_for(lambda engine=engine: has_ended(engine))


def test_a_killed_engine_stops_each_macro_and_the_next_call_works(ij, paths):
    for command in share_of(ij):
        stalled(ij, command, paths).kill()
        shown = ij.finish()
        assert "Python stopped" in shown["errors"][0], command
        assert "went on" not in shown["log"]
    assert len(ij.run(OPEN + 'run("MitoJ Analyze");', **paths).results) > 0
    (idle := ij.engine).kill()
    wait_for(lambda: has_ended(idle))
    assert len(ij.run('wait(500); run("MitoJ Analyze", "clear");').results) > 0


def test_escape_from_the_menu_ends_a_batch_with_its_workers(ij, tmp_path):
    for number in range(40):
        save(tmp_path / "images" / f"{number}.tif", cell())
    ij.open_dialog("MitoJ Batch")
    ij.type_in("MitoJ Batch", {"Input": tmp_path / "images", "Out": tmp_path / "out", "Workers": 2})
    ij.press("MitoJ Batch", "OK")
    wait_for(lambda: ij.status().startswith("MitoJ Batch: ") and len(ij.engine.children()) >= 2)
    processes = [ij.engine, *ij.engine.children(recursive=True)]
    ij.escape()
    assert not ij.when_idle().errors
    assert wait_for(lambda: all(map(has_ended, processes)), seconds=20)
    assert not (tmp_path / "out" / "objects.csv").exists()


def test_cancelling_a_dialog_changes_and_records_nothing(ij, paths):
    ij.run(OPEN + 'run("Record...");', **paths)
    for command in USES:
        assert "Help" in ij.open_dialog(command)["buttons"]
        ij.press(command, "Cancel")
        shown = ij.when_idle()
        assert (shown.errors, shown.rois, len(shown.results)) == ([], [], 0)
    assert "MitoJ" not in ij.recorded()


def test_a_preview_shows_outlines_until_the_dialog_closes(ij, cell_file):
    command = "MitoJ Analyze"
    ij.run(
        OPEN + "makeRectangle(0, 0, 9, 9); Overlay.addSelection(); run('Select None');",
        image=cell_file,
    )
    ij.open_dialog(command)
    ij.press(command, "Preview")
    count = int(wait_for(lambda: ij.form(command)["note"]).split()[0])
    assert len(ij.look().images[cell_file.name]["overlay"]) == count > 1
    shown = ij.accept(command)
    assert len(shown.results) == count
    assert len(shown.images[cell_file.name]["overlay"]) == 1


def test_a_dialog_names_a_bad_value_and_remembers_all_but_the_scale(ij, cell_file):
    command = "MitoJ Segment"
    ij.run(OPEN, image=cell_file)
    ij.open_dialog(command)
    ij.fill(command, "Pixel size (µm)", "small")
    ij.press(command, "OK")
    assert "pixel_size=small" in wait_for(lambda: (form := ij.form(command)) and form["note"])
    shown = ij.accept(command, **{"Pixel size (µm)": "0.1", "Method": "adaptive"})
    assert shown.images[shown.active]["steps"][0] == 0.1
    fields = ij.open_dialog(command)["fields"]
    assert (fields["Method"], fields["Pixel size (µm)"]) == ("adaptive", "")
    ij.press(command, "Cancel")
    ij.when_idle()


@pytest.mark.parametrize("ij", ["ordinary"], indirect=True)
def test_five_hundred_calls_leak_nothing(ij):
    loop = """setBatchMode(true);
    for (i = 0; i < parseInt(calls); i++) {
        newImage("mask", "8-bit black", 32, 32, 1); setColor(255); fillOval(4, 4, 20, 8);
        run("MitoJ Analyze", "method=mask pixel_size=0.1 clear"); close();
    }"""

    def use():
        processes = (ij.process, ij.engine)
        found = ij.resources() | {"engine": ij.engine.memory_info().rss}
        return found | {"files": sum(process.num_fds() for process in processes)}

    ij.run(loop, calls=20)
    before = use()
    assert len(ij.run(loop, calls=500).tables["MitoJ Cells"]) == 520
    after = use()
    assert after["files"] <= before["files"]
    assert after["windows"] <= before["windows"] + 1
    assert after["threads"] <= before["threads"] + 1
    # The table of cells has grown by 500 rows.
    assert after["heap"] < before["heap"] + 3e6
    assert after["engine"] < before["engine"] + 10e6


def test_help_opens_over_the_dialog(ij):
    ij.open_dialog("MitoJ Compare")
    ij.press("MitoJ Compare", "Help")
    assert wait_for(lambda: ij.form("MitoJ Compare Help"))["height"] > 100
    ij.reset()
    assert not ij.when_idle().errors
