"""Analyse many files into a results folder, going on where an earlier run stopped."""

import errno
import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue

from mitoj.batch.folder import Folder, claim
from mitoj.batch.inputs import find_images, in_order, pair_companions
from mitoj.batch.job import Job, analyze_file
from mitoj.batch.options import BatchOptions
from mitoj.batch.publish import publish
from mitoj.batch.records import stamps_of
from mitoj.batch.resuming import from_earlier_runs, is_finished
from mitoj.batch.summary import Summary
from mitoj.batch.workers import SCHEDULER_LOST, ThisProcess, WorkerDied, open_executor
from mitoj.errors import MitoJError
from mitoj.io.formats.layout import PartOfAnotherFile
from mitoj.io.stored_settings import StoredRun, unlike_stored_run
from mitoj.progress import Progress, silent
from mitoj.settings import Settings

Inputs = Iterable[str | os.PathLike[str]] | Mapping[str, Path]

_MOST_WAITING = 1000
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def run_batch(
    inputs: Inputs,
    out: Path,
    settings: Settings,
    options: BatchOptions | None = None,
    progress: Progress = silent,
) -> Summary:
    """Analyse the new and changed images, and write the tables of all.

    Parameters
    ----------
    inputs
        Files, folders and patterns; or each image's absolute path by its name in the tables.
    progress
        It is called several times a second or, with a single file, after each plane. An exception
        from it stops the batch, which keeps all that was finished.

    Raises
    ------
    MitoJError
        If the batch cannot start or the disk is full. An image that fails is in the summary.
    """
    options = options or BatchOptions()
    out = Path(os.path.normpath(out.expanduser().absolute()))
    run = StoredRun.of(settings.with_preset())
    sources = dict(inputs) if isinstance(inputs, Mapping) else find_images(inputs, out)
    companions = pair_companions(sources, run.settings)
    summary = Summary(out, remarks=unlike_stored_run(settings))
    try:
        with claim(out, run, options.overwrite) as folder:
            jobs = []
            for name in in_order(companions):
                stamps = stamps_of([sources[name], *companions[name]])
                jobs.append(
                    Job(name, sources[name], stamps, run, folder.drafts, options.tables_only)
                )
            waiting = [job for job in jobs if not is_finished(job, folder, options.overwrite)]
            finished = {job.image for job in jobs} - {job.image for job in waiting}
            if waiting:
                finished |= _analyze(waiting, jobs, folder, options, summary, progress)
            if folder.ours:
                drop = options.overwrite and bool(finished)
                finished.update(from_earlier_runs(jobs, folder, drop, summary))
                summary.reused = len(finished) - summary.analysed
                publish(folder, in_order(finished), summary, options.tables_only, progress)
    except OSError as error:
        if error.errno not in _DISK_FULL:
            raise
        raise MitoJError(
            f"The disk that holds '{out}' is full; make room and run the same command again, "
            "which keeps the images that are finished."
        ) from None
    summary.remarks += [f"A file of yours was in the way, and is now {p}" for p in folder.kept]
    return summary


def _analyze(
    waiting: list[Job],
    jobs: list[Job],
    folder: Folder,
    options: BatchOptions,
    summary: Summary,
    progress: Progress,
) -> set[str]:
    """Run those of the jobs that are waiting, and give the images that gained results."""
    sources, analysed, failures = {job.source for job in jobs}, set(), {}
    with open_executor(options, len(jobs)) as executor:
        for job, future in _as_completed(executor, waiting, len(jobs), progress):
            try:
                folder.add(job.image, future.result())
                analysed.add(job.image)
                if (record := folder.record(job.image)) and record.failures:
                    failures[job.image] = " ".join(record.failures)
            except PartOfAnotherFile as part:
                if part.first not in sources:
                    failures[job.image] = str(part)
            except Exception as error:
                failures[job.image] = _reason(error)
    summary.analysed = len(analysed)
    summary.failures = {image: failures[image] for image in in_order(failures)}
    return analysed


def _as_completed(
    executor: Executor, jobs: list[Job], total: int, progress: Progress
) -> Iterator[tuple[Job, Future]]:
    """Each job as it ends. These are the last of a `total`, for the progress."""
    ended: SimpleQueue[Future] = SimpleQueue()
    running: dict[Future, Job] = {}
    waiting, done = iter(jobs), total - len(jobs)
    within_file = progress if isinstance(executor, ThisProcess) else silent
    while done < total:
        progress("Analysing", done, total)
        for job in islice(waiting, _MOST_WAITING - len(running)):
            running[future := executor.submit(analyze_file, job, within_file)] = job
            future.add_done_callback(ended.put)
        with suppress(Empty):
            future = ended.get(timeout=0.25)
            done += 1
            yield running.pop(future), future
    progress("Analysing", done, total)


def _reason(error: Exception) -> str:
    """Why an image failed. What would fail every one stops the batch."""
    if isinstance(error, CancelledError):
        raise MitoJError(SCHEDULER_LOST)
    if isinstance(error, OSError) and error.errno in _DISK_FULL:
        raise error
    if isinstance(error, MitoJError):
        return str(error)
    if isinstance(error, WorkerDied | MemoryError) or type(error).__name__ == "KilledWorker":
        return (
            "Its worker died or ran out of memory; run the same command again, "
            "with fewer workers if the image is large."
        )
    return (
        f"It could not be analysed ({type(error).__name__}: {error}); run the same command again."
    )
