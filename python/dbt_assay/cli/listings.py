"""Printing jobs, scans, mutes and exclusions."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from dbt_assay.cli.incidents import ID_LENGTH
from dbt_assay.cli.terminal import console, plain, plain_table, say
from dbt_assay.jobs.job import Job
from dbt_assay.model.decisions import Exclusion, Mute

MAX_ROWS_SHOWN, JOBS_BESIDE_SCANS = 50, 5


def show_jobs(jobs: Sequence[Job], limit: int) -> None:
    """The newest, and all that have not ended."""
    rows = [
        (
            job.job_id,
            job.status,
            job.started_at,
            " ".join(job.selection) or "(all)",
            ", ".join(job.schedules),
            job.details,
        )
        for index, job in enumerate(jobs)
        if index < limit or not job.has_ended
    ]
    _show(("Job", "Status", "Started (UTC)", "Selection", "Schedules", "Details"), rows, "jobs")
    if len(rows) < len(jobs):
        say(f"... and {len(jobs) - len(rows):,} more. --jobs --json lists them all.")


def show_scans(scans: Sequence[dict[str, Any]]) -> None:
    rows = [
        (scan["scan_id"], scan["dataset"], scan["scanned_at"], scan["kind"], "yes" if scan["is_excluded"] else "")
        for scan in scans
    ]
    _show(("Scan", "Dataset", "Time (UTC)", "Kind", "Excluded"), rows, "scans")


def show_mutes(mutes: Sequence[Mute]) -> None:
    rows = [
        (each.decision_id, each.dataset or "(all)", each.policy or "(all)", each.ends_at, each.reason) for each in mutes
    ]
    _show(("Mute", "Dataset", "Policy", "Until (UTC)", "Reason"), rows, "mutes")


def show_exclusions(exclusions: Sequence[Exclusion]) -> None:
    rows = [
        (each.decision_id, each.dataset, (each.scan_id or "")[:ID_LENGTH], each.starts_at, each.ends_at, each.reason)
        for each in exclusions
    ]
    _show(("Exclusion", "Dataset", "Scan", "From (UTC)", "Up to", "Reason"), rows, "exclusions")


def _show(headings: Sequence[str], rows: Sequence[Sequence[Any]], things: str) -> None:
    """The first cell of a row is an id."""
    if not rows:
        say(f"No {things}.")
        return
    table = plain_table(*headings)
    for key, *cells in rows[:MAX_ROWS_SHOWN]:
        texts = (f"{cell:%Y-%m-%d %H:%M}" if isinstance(cell, datetime) else cell or "" for cell in cells)
        table.add_row(key[:ID_LENGTH], *map(plain, texts))
    console().print(table)
    if len(rows) > MAX_ROWS_SHOWN:
        say(f"... and {len(rows) - MAX_ROWS_SHOWN:,} more. --json lists them all.")
