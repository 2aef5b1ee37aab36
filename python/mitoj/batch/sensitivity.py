"""A comparison that can analyse its images again at other thresholds: every front end's way in."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from mitoj.batch.options import BatchOptions
from mitoj.batch.records import Record, stamps_of
from mitoj.batch.run import run_batch
from mitoj.errors import MitoJError
from mitoj.io.results import Results, open_results, record_folder
from mitoj.io.stored_settings import StoredRun
from mitoj.profile.options import CompareOptions
from mitoj.progress import Progress, silent
from mitoj.report.comparison import Comparison, compare_folder
from mitoj.report.reading import cell_table


def run_comparison(
    folder: Path, options: CompareOptions, progress: Progress = silent, spawn: bool = True
) -> Comparison:
    """Compare the conditions of a results folder, and write the comparison into it.

    Parameters
    ----------
    spawn
        Whether worker processes may be started. Each would run a user's own script again.
    """
    reanalyze = partial(_reanalyze, progress=progress, spawn=spawn)
    return compare_folder(folder.expanduser(), options, progress, reanalyze)


def _reanalyze(
    results: Results, images: Collection[str], threshold: float, progress: Progress, spawn: bool
) -> pd.DataFrame:
    sources = {}
    for image in images:
        if image not in results.sources or not results.sources[image].exists():
            raise MitoJError(
                f"sensitivity analyses the images again, and '{image}' is no longer where it was; "
                "run the analysis again from its new place."
            )
        sources[image] = results.sources[image]
        record = Record.load(record_folder(results.folder, image))
        if record and record.stamps[:1] != stamps_of([sources[image]]):
            raise MitoJError(
                f"sensitivity analyses the images again, and '{image}' has changed since; "
                "run the analysis again first."
            )
    if changed := results.run.differences(StoredRun.of(results.settings)):
        raise MitoJError(
            f"These results were made with {changed[0]}, so the threshold would not be all that "
            "differs; analyse again before asking for sensitivity."
        )
    settings = results.settings.model_copy(update={"threshold": threshold})
    tables = []
    # A batch of one image runs in this process.
    for batch in [sources] if spawn else [{image: path} for image, path in sources.items()]:
        with TemporaryDirectory() as scratch:
            summary = run_batch(
                batch,
                Path(scratch),
                settings,
                BatchOptions.parse(tables_only=True),
                lambda _, done, total: progress(f"Threshold {threshold:g}", done, total),
            )
            for image in sorted(summary.failures.keys() - results.failures.keys()):
                raise MitoJError(f"At threshold {threshold:g}, {image}: {summary.failures[image]}")
            tables.append(cell_table(open_results(Path(scratch))))
    return pd.concat(tables, ignore_index=True)
