"""`assay scans`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.options import defer_to_subcommand, open_project, selection_options, target_options
from dbt_assay.cli.terminal import MAX_ROWS_SHOWN, print_json, print_listing, print_result, print_text, short_id

if TYPE_CHECKING:
    from dbt_assay.jobs.job import Job
    from dbt_assay.model.decisions import Exclusion

_JOBS_ABOVE_SCANS = 5


@click.group(invoke_without_command=True)
@selection_options
@click.option("--excluded", is_flag=True, help="List the exclusions instead.")
@click.option("--jobs", "only_jobs", is_flag=True, help="List only the jobs.")
def scans(select: tuple[str, ...], as_json: bool, excluded: bool, only_jobs: bool, **options: Any) -> None:
    """List jobs and scans, cancel a job, or exclude a scan."""
    if defer_to_subcommand():
        return
    if excluded and only_jobs:
        raise click.UsageError("Give --excluded or --jobs, not both.")
    if excluded:
        with open_project(options) as project:
            exclusions = project.exclusions(select)
        print_result(exclusions, as_json, _print_exclusions)
        return
    if as_json and not only_jobs:
        with open_project(options) as project:
            stored_scans = project.scans(select)
        print_json(stored_scans)
        return

    with open_project(options) as project:
        jobs, is_busy = project.jobs(select), project.is_busy()
    if is_busy:
        print_text("A job has the database to itself. Earlier jobs and scans show when it ends.", stderr=True)
    print_result(jobs, as_json, lambda jobs: _print_jobs(jobs, MAX_ROWS_SHOWN if only_jobs else _JOBS_ABOVE_SCANS))
    if not (only_jobs or is_busy):
        with open_project(options) as project:
            stored_scans = project.scans(select)
        print_text()
        _print_scans(stored_scans)


@scans.command()
@click.argument("job_id", metavar="JOB")
@target_options
def cancel(job_id: str, as_json: bool, **options: Any) -> None:
    """Stop a job, with its dbt process and its query."""
    with open_project(options) as project:
        job = project.cancel(job_id)
    message = f"Asked job {job.job_id} to stop. `assay scans --jobs` shows when it has."
    print_result(job, as_json, lambda _: print_text(message))


@scans.command()
@click.argument("scan_id", required=False)
@selection_options
@click.option("--from", "start", metavar="DATE", help="With --select, in place of SCAN_ID: the period to exclude.")
@click.option("--to", "end", metavar="DATE", help="With --from: the last period to exclude.")
@click.option("--reason", metavar="TEXT", help="Why, for the record.")
def exclude(scan_id: str | None, as_json: bool, **options: Any) -> None:
    """Keep a scan or period from being judged or learned from."""
    request = {name: options.pop(name) for name in ("select", "start", "end", "reason")}
    with open_project(options) as project:
        exclusions = project.exclude(scan_id, **request)
    print_result(exclusions, as_json, _print_exclusions)


@scans.command()
@click.argument("exclusion_id", metavar="ID")
@target_options
def include(exclusion_id: str, as_json: bool, **options: Any) -> None:
    """Undo an exclusion. ID is its own, or its scan's."""
    with open_project(options) as project:
        undone = project.include(exclusion_id)
    if not as_json:
        print_text("No longer excluded:")
    print_result(undone, as_json, _print_exclusions)


def _print_jobs(jobs: Sequence[Job], limit: int) -> None:
    """Prints the newest jobs up to the limit, and every job that has not ended."""
    shown = [job for index, job in enumerate(jobs) if index < limit or not job.has_ended]
    rows = []
    for job in shown:
        selection = " ".join(job.selection) or "(all)"
        rows.append(
            (short_id(job.job_id), job.status, job.started_at, selection, ", ".join(job.schedules), job.details)
        )
    print_listing("jobs", ("Job", "Status", "Started (UTC)", "Selection", "Schedules", "Details"), rows)
    if len(shown) < len(jobs):
        print_text(f"... and {len(jobs) - len(shown):,} more. --jobs --json lists them all.")


def _print_scans(stored_scans: Sequence[dict[str, Any]]) -> None:
    rows = []
    for scan in stored_scans:
        is_excluded = "yes" if scan["is_excluded"] else ""
        rows.append((short_id(scan["scan_id"]), scan["dataset"], scan["scanned_at"], scan["kind"], is_excluded))
    print_listing("scans", ("Scan", "Dataset", "Time (UTC)", "Kind", "Excluded"), rows)


def _print_exclusions(exclusions: Sequence[Exclusion]) -> None:
    rows = []
    for exclusion in exclusions:
        exclusion_id, scan_id = short_id(exclusion.decision_id), short_id(exclusion.scan_id or "")
        rows.append(
            (exclusion_id, exclusion.dataset, scan_id, exclusion.starts_at, exclusion.ends_at, exclusion.reason)
        )
    print_listing("exclusions", ("Exclusion", "Dataset", "Scan", "From (UTC)", "Up to", "Reason"), rows)
