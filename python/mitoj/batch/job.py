"""One file's work, as a worker does it: from the file to a draft of all its results.

A worker writes only into a new draft folder, and the batch alone moves a draft into place. So a
worker that dies, is repeated or outlives its batch cannot harm the results.
"""

import shutil
import uuid
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from mitoj.batch.records import FILES, Record, Stamps, checksum
from mitoj.batch.tables import append_rows
from mitoj.errors import MitoJError
from mitoj.image import Image
from mitoj.io.axes import with_named_axes
from mitoj.io.limits import require_within_limits
from mitoj.io.read import open_images
from mitoj.io.results import TABLES, plane_folder, rows_name
from mitoj.io.stored_settings import StoredRun
from mitoj.progress import Progress, silent

_MOST_NOTES = 20


@dataclass(frozen=True)
class Job:
    """A file to analyse, and the folder in which to leave a draft. Paths are absolute."""

    image: str
    source: Path
    stamps: Stamps
    run: StoredRun
    drafts: Path
    tables_only: bool


def analyze_file(job: Job, progress: Progress = silent) -> Path:
    """Analyse a file, and give its draft. A series that fails costs only itself, unless all do."""
    if not job.drafts.is_dir():
        raise MitoJError(
            f"A worker cannot see '{job.drafts.parent.parent}'; put the images and the results "
            "on a disk that all machines share, under the same path."
        )
    if other := StoredRun.of(job.run.settings).differences(job.run):
        raise MitoJError(f"A worker has {other[0]}; give all machines the same MitoJ and model.")
    draft = job.drafts / uuid.uuid4().hex
    draft.mkdir()
    try:
        _write_draft(job, draft, progress)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    return draft


def _write_draft(job: Job, draft: Path, progress: Progress) -> None:
    record = Record(job.image, str(job.source), job.stamps)
    failures = {}
    for image in open_images(job.source, job.run.settings, job.image):
        try:
            record = _add_series(record, image, job, draft, progress)
        except MitoJError as error:
            failures[image.series] = str(error)
            for planes in (draft / FILES).glob(f"s{image.series}_*"):
                shutil.rmtree(planes)
    if not record.series:
        raise MitoJError(next(iter(failures.values())))
    record.failures = [f"Series {series}: {reason}" for series, reason in failures.items()]
    names = [rows_name(table, series) for table in TABLES for series in record.series]
    record.rows = {name: (draft / name).stat().st_size for name in names}

    if not job.tables_only:
        files = draft / FILES
        if record.counts["images"] == 1:
            next(files.iterdir()).rename(draft / "only")
            files.rmdir()
            (draft / "only").rename(files)
        written = sorted(path for path in files.rglob("*") if path.is_file())
        record.written = {path.relative_to(files).as_posix(): checksum(path) for path in written}
    record.save(draft)


def _add_series(record: Record, image: Image, job: Job, draft: Path, progress: Progress) -> Record:
    """Write a series' rows and files, a plane at a time, and give the record that has it too."""
    # The stages take a second to load, which a refusal should not wait for.
    settings = job.run.settings
    named = with_named_axes(image, settings)
    require_within_limits(named, volume=settings.z == "3d")
    from mitoj.batch.plane_files import write_plane_files
    from mitoj.pipeline import analyze_image

    counts, notes, units = Counter(record.counts), list(record.notes), set(record.units)
    for analysis in analyze_image(image, settings):
        plane = analysis.plane
        for table in TABLES:
            rows = getattr(analysis.scene, table).all()
            append_rows(draft / rows_name(table, image.series), rows)
            counts[table] += len(rows["image"])
        if not job.tables_only:
            folder = draft / FILES / plane_folder(image.series, plane.frame, plane.slice)
            write_plane_files(folder, analysis)
        notes = list(dict.fromkeys([*notes, *map(str, analysis.notes)]))[:_MOST_NOTES]
        units.add(str(analysis.scene.images["unit"][0]))
        progress(f"Analysing series {image.series}", plane.frame, named.sizes.get("T", 1))
        del analysis, plane  # or two volumes would be in memory at once
    series = [*record.series, image.series]
    return replace(record, series=series, counts=dict(counts), notes=notes, units=sorted(units))
