import json

import pytest
import tifffile
from hypothesis import example, given
from hypothesis import strategies as st

import mitoj
from image_files import field
from mitoj import models
from mitoj.batch.run import run_batch
from mitoj.errors import MitoJError
from mitoj.io.results import as_text, from_text
from mitoj.io.stored_settings import StoredRun, read_run, resolve_settings
from mitoj.settings import Settings

TEXT = st.text(st.characters()) | st.sampled_from(["a\0b", "x" * 5000, "\ud800", ".", "2"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
OPTIONS = st.dictionaries(st.sampled_from(list(Settings.model_fields)) | TEXT, JSON, max_size=2)


def stored(folder, **options):
    run = StoredRun.of(resolve_settings(**options))
    (folder / "settings.json").write_bytes(run.to_json())
    return run


def test_a_stored_run_repeats_and_other_options_override_it(tmp_path):
    run = stored(tmp_path, preset="microp", channel="TMRM", min_area="0.1", frames="2-3")
    assert StoredRun.of(resolve_settings(settings=tmp_path)).differences(run) == []
    changed = resolve_settings(settings=tmp_path / "settings.json", exclude_border=False)
    assert (changed.method, changed.channel, changed.min_area) == ("adaptive", "TMRM", 0.1)
    assert StoredRun.of(changed).differences(run) == ["exclude_border=False"]


def test_repeating_a_run_with_other_models_is_said(tmp_path):
    content = json.loads(stored(tmp_path, pixel_size=0.1).to_json())
    tifffile.imwrite(image := tmp_path / "cell.tif", field())

    def said(out):
        batch = run_batch([image], tmp_path / out, resolve_settings(settings=tmp_path))
        notes = mitoj.analyze(image, settings=tmp_path).images["notes"][0]
        return [text.count("numbers may differ") for text in (notes, " ".join(batch.lines()))]

    assert said("same") == [0, 0]
    content["models"]["network"] = "0" * 64
    (tmp_path / "settings.json").write_text(json.dumps(content))
    assert said("other") == [1, 1]


def test_stored_paths_hold_from_any_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "outlines").mkdir()
    stored(tmp_path, cells="outlines")
    assert read_run(tmp_path).settings.cells == str((tmp_path / "outlines").resolve())


def test_settings_saved_by_notepad_are_read(tmp_path):
    run, file = stored(tmp_path, channel=2), tmp_path / "settings.json"
    for encoding in ("utf-8-sig", "utf-16"):
        file.write_bytes(run.to_json().decode().replace("\n", "\r\n").encode(encoding))
        assert read_run(file).differences(run) == []


def test_newer_missing_and_misspelt_settings_are_named(tmp_path):
    with pytest.raises(MitoJError, match="no stored settings"):
        resolve_settings(settings=tmp_path)
    content = json.loads(stored(tmp_path).to_json())
    for change, cause in (
        ({"format": 2}, "newer MitoJ"),
        ({"options": {"chanel": 2}}, "'channel'"),
    ):
        (tmp_path / "settings.json").write_text(json.dumps(content | change))
        with pytest.raises(MitoJError, match=cause):
            resolve_settings(settings=tmp_path)


@given(
    st.binary()
    | st.one_of(
        JSON,
        st.fixed_dictionaries(
            {
                "format": st.just(1) | JSON,
                "mitoj": JSON,
                "options": OPTIONS | JSON,
                "models": st.just({}) | JSON,
            }
        ),
    ).map(lambda value: json.dumps(value).encode())
)
@example(b"[" * 100_000)
@example(b'{"format": 1, "mitoj": "", "models": {}, "options": {"cells": "%s"}}' % (b"x" * 5000))
@example(b'{"format": 1, "mitoj": "", "models": {}, "options": {"model": "%s"}}' % (b"x" * 5000))
@example(b'{"format": 1, "mitoj": "", "models": {}, "options": {"\\ud800": 1}}')
def test_any_file_gives_settings_or_a_message(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_bytes(content)
    try:
        run = StoredRun.of(resolve_settings(settings=path))
        path.write_bytes(run.to_json())
    except MitoJError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert read_run(path).differences(run) == []


@given(st.text("'=+-@a\t", max_size=4))
def test_text_that_a_spreadsheet_would_run_comes_back_as_it_was(text):
    assert not as_text(text).startswith(tuple("=+-@\t"))
    assert from_text(as_text(text)) == text


def test_a_changed_model_of_the_users_is_refused_but_a_newer_shipped_part_is_not(tmp_path):
    models.save(tmp_path / "model", {"network": models.load("network")})
    run = json.loads(stored(tmp_path, model=tmp_path / "model").to_json())

    def repeated(changed):
        checksums = run["models"] | {changed: "earlier"}
        (tmp_path / "settings.json").write_text(json.dumps(run | {"models": checksums}))
        return resolve_settings(settings=tmp_path)

    assert repeated("subtypes").model == (tmp_path / "model").resolve()
    with pytest.raises(MitoJError, match=r"The network model in .* is not the one"):
        repeated("network")
