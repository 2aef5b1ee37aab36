"""The end of a batch: from each image's rows to the tables, workbook, sheet and report."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mitoj.batch import records, tables
from mitoj.batch.folder import Folder
from mitoj.batch.summary import Summary
from mitoj.io import results
from mitoj.io.atomic import replacing
from mitoj.progress import Progress


def publish(
    folder: Folder, images: list[str], summary: Summary, tables_only: bool, progress: Progress
) -> None:
    """Write the files at the top of the folder from the records of these images, in order."""
    series, sources = [], {}
    for image in images:
        if record := folder.record(image):
            summary.count(record)
            series += [(image, number) for number in record.series]
            sources[image] = record.source
    _list_failures(folder, summary)
    if not series:
        return
    with replacing(folder.path / results.SOURCES) as draft:
        draft.write_bytes(json.dumps({"format": records.FORMAT, "sources": sources}).encode())

    checksums = []
    for done, table in enumerate(results.TABLES):
        progress("Writing the tables", done, len(results.TABLES))
        parts = [folder.record_folder(image) / results.rows_name(table, n) for image, n in series]
        tables.merge(parts, draft := folder.drafts / f"{table}.csv")
        with _unless_open(draft.name, summary):
            checksums.append(folder.publish(draft.name, draft))
    if len(checksums) < len(results.TABLES):
        return

    from mitoj.io.sheet import write_blank_sheet

    with _unless_open(results.SAMPLES, summary):
        write_blank_sheet(folder.path / results.SAMPLES, series)
    with _unless_open(results.WORKBOOK, summary):
        if not folder.is_current(results.WORKBOOK, made_from := " ".join(checksums)):
            if tables_only:
                folder.withdraw(results.WORKBOOK)
            else:
                folder.publish(results.WORKBOOK, _workbook(folder, progress), made_from)
    # A report that is already there must not go on showing other tables.
    if not tables_only or (folder.path / results.REPORT).exists():
        from mitoj.report.page import write_analysis_report

        progress("Writing the report", 0, 1)
        write_analysis_report(folder.path)


def _workbook(folder: Folder, progress: Progress) -> Path:
    from mitoj.report.workbook import write_workbook

    sources = {table: folder.path / f"{table}.csv" for table in results.TABLES}
    write_workbook(draft := folder.drafts / results.WORKBOOK, sources, progress)
    return draft


def _list_failures(folder: Folder, summary: Summary) -> None:
    failures = {"image": list(summary.failures), "reason": list(summary.failures.values())}
    with _unless_open(results.FAILURES, summary):
        if summary.failures:
            tables.append_rows(draft := folder.drafts / results.FAILURES, failures)
            folder.publish(results.FAILURES, draft)
        else:
            folder.withdraw(results.FAILURES)


@contextmanager
def _unless_open(name: str, summary: Summary) -> Iterator[None]:
    """Windows lets no one replace a file that Excel has open. That costs only this file."""
    try:
        yield
    except PermissionError:
        summary.failures[name] = (
            f"'{name}' is out of date, as it is open in another program or read-only; "
            "close it and run the same command again, which analyses nothing twice."
        )
