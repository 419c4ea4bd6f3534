"""`assay scan`, `assay validate`, `assay check` and `assay run`."""

from collections.abc import Sequence
from typing import Any

import click

from dbt_assay.cli.alerts import print_alerts
from dbt_assay.cli.export import print_export
from dbt_assay.cli.notify import print_failed_notifications, print_notifications
from dbt_assay.cli.options import open_project, selection_options
from dbt_assay.cli.terminal import print_error, print_result, print_table, print_text
from dbt_assay.model.alerts import by_incident
from dbt_assay.model.formatting import count, names
from dbt_assay.model.results import FAIL_ON, CheckResult, Estimate, RunResult, ScanResult, ValidationResult

_fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(FAIL_ON, case_sensitive=False),
    default="high",
    show_default=True,
    help="Exit 1 if an alert of this priority or above is open.",
)


@click.command()
@selection_options
@click.option("--from", "start", metavar="DATE", help="Measure delta datasets again from this date.")
@click.option("--to", "end", metavar="DATE", help="With --from: where to stop.")
@click.option("--dry-run", is_flag=True, help="Show what each scan would read, and read nothing.")
def scan(
    select: tuple[str, ...], as_json: bool, start: str | None, end: str | None, dry_run: bool, **options: Any
) -> None:
    """Measure datasets into history, through dbt."""
    if dry_run:
        with open_project(options) as project:
            estimates = project.estimate(select, start=start, end=end)
        print_result(estimates, as_json, _print_estimates)
        return

    with open_project(options) as project:
        result = project.scan(select, start=start, end=end)
    _print_scan_problems(result)
    print_result(result, as_json, _print_scan)
    raise click.exceptions.Exit(result.exit_code())


@click.command()
@selection_options
def validate(select: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Try every setting and rule, without reading data."""
    with open_project(options) as project:
        result = project.validate(select)
    print_result(result, as_json, _print_validation)
    raise click.exceptions.Exit(result.exit_code())


@click.command()
@selection_options
@_fail_on_option
def check(select: tuple[str, ...], as_json: bool, fail_on: str, **options: Any) -> None:
    """Judge new history, and store and list the alerts."""
    with open_project(options) as project:
        result = project.check(select)
    print_result(result, as_json, print_check)
    print_failed_notifications(result.notifications)
    raise click.exceptions.Exit(result.exit_code(fail_on))


@click.command()
@selection_options
@_fail_on_option
@click.option("--due", is_flag=True, help="Scan only for the schedules of assay.yml that are due, and check all.")
def run(select: tuple[str, ...], as_json: bool, fail_on: str, due: bool, **options: Any) -> None:
    """Scan, check, then write the exports of assay.yml."""
    with open_project(options) as project:
        result = project.run(select, due=due)
    print_result(result, as_json, _print_run)
    print_run_problems(result)
    raise click.exceptions.Exit(result.exit_code(fail_on))


def _print_estimates(estimates: Sequence[Estimate]) -> None:
    from rich import filesize

    rows = []
    for estimate in estimates:
        row_count = "unknown"
        if estimate.rows is not None:
            row_count = f"{estimate.rows:,}"
            if estimate.max_scan_rows is not None and estimate.rows > estimate.max_scan_rows:
                row_count += " (over max_scan_rows)"
        size = "unknown" if estimate.bytes is None else filesize.decimal(estimate.bytes)
        rows.append((estimate.dataset, estimate.kind, (estimate.read_from or "").replace("T", " "), row_count, size))
    print_table(("Dataset", "Scan", "From (UTC)", "Rows", "Size"), rows)
    print_text("Estimated from the catalog, before filters. A dataset that is not built yet is left out.", "dim")


def _print_scan(result: ScanResult) -> None:
    if result.job_id is None:
        print_text("No schedule is due.")
        return
    if result.schedules:
        print_text(f"Due: {names(result.schedules)}.")
    listed = f": {names(result.datasets)}" if result.datasets else ""
    print_text(f"Scanned {count(result.datasets, 'dataset')}{listed}.")
    if result.retired:
        print_text(f"Retired, since no model scans them now: {names(result.retired)}.")


def _print_scan_problems(result: ScanResult) -> None:
    for note in result.notes:
        print_text(note, stderr=True)
    for error in result.errors:
        print_error(error)


def _print_validation(result: ValidationResult) -> None:
    for dataset, columns in result.private.items():
        for column, reason in columns.items():
            print_text(f'{dataset}: column "{column}" is private, because {reason}.')
    for problem in result.problems:
        print_text(problem, "red")
    print_text(f"Validated {count(result.datasets, 'dataset')}: {count(result.problems, 'problem')}.")


def print_check(result: CheckResult) -> None:
    if alerts := [*result.open_alerts, *result.resolved]:
        print_alerts(alerts, result.incidents)
    print_text(
        f"Checked {count(result.datasets, 'dataset')}: {count(result.open_alerts, 'open alert')}, "
        f"{len(result.raised):,} new, {len(result.resolved):,} resolved; "
        f"{count(by_incident(result.open_alerts), 'open incident')}."
    )
    series_counts = []
    for state in ("ok", "anomalous", "learning", "no_data"):
        total = sum(getattr(checked, f"{state}_series") for checked in result.datasets)
        series_counts.append(f"{total:,} {state}")
    print_text(f"Series: {', '.join(series_counts)}.")
    unjudged = [checked.dataset for checked in result.datasets if not (checked.ok_series or checked.anomalous_series)]
    if unjudged:
        print_text(f"Not judged yet, for want of history or data: {names(unjudged)}.", "yellow")
    print_notifications(result.notifications)


def _print_run(result: RunResult) -> None:
    _print_scan(result.scan)
    print_check(result.check)
    for export in result.exports:
        print_export(export)


def print_run_problems(result: RunResult) -> None:
    """These go to standard error, so they are printed with --json too."""
    _print_scan_problems(result.scan)
    print_failed_notifications(result.check.notifications)
    for export in result.exports:
        if export.status == "failed":
            print_error(f'Cannot export "{export.model}": {export.reason}')
