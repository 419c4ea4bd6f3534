"""What the commands print."""

import json
from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click
from rich import box, filesize
from rich.table import Table

from dbt_assay.cli.incidents import ID_LENGTH, show_alerts
from dbt_assay.cli.terminal import STYLES, console, count, names, plain, plain_table, print_error, say
from dbt_assay.model.alerts import by_incident
from dbt_assay.model.formatting import figure
from dbt_assay.model.results import (
    CheckResult,
    Estimate,
    ExportResult,
    LinkedTicket,
    Notification,
    RunResult,
    ScanResult,
    ValidationResult,
)

if TYPE_CHECKING:
    from dbt_assay.demo import Demo

_HEALTH_FIGURES = {
    "record_count": "Rows",
    "completeness": "Complete",
    "correctness": "Correct",
    "valid_records": "Valid",
    "uniqueness": "Unique",
    "table_freshness": "Age",
}


def show_json(result: object) -> None:
    def encode(value: Any) -> Any:
        return (
            value.isoformat()
            if isinstance(value, datetime)
            else {each.name: getattr(value, each.name) for each in fields(value)}
        )

    click.echo(json.dumps(result, default=encode, indent=2, allow_nan=False))


def show_scan_problems(result: ScanResult) -> None:
    for note in result.notes:
        say(note, stderr=True)
    for error in result.errors:
        print_error(error)


def show_scan(result: ScanResult) -> None:
    if result.job_id is None:
        say("No schedule is due.")
        return
    if result.schedules:
        say(f"Due: {names(result.schedules)}.")
    say(f"Scanned {count(result.datasets, 'dataset')}{': ' + names(result.datasets) if result.datasets else ''}.")
    if result.retired:
        say(f"Retired, since no model scans them now: {names(result.retired)}.")


def show_validation(result: ValidationResult) -> None:
    for dataset, columns in result.private.items():
        for column, reason in columns.items():
            say(f'{dataset}: column "{column}" is private, because {reason}.')
    for problem in result.problems:
        say(problem, "red")
    say(f"Validated {count(result.datasets, 'dataset')}: {count(result.problems, 'problem')}.")


def show_estimates(estimates: Sequence[Estimate]) -> None:
    table = plain_table("Dataset", "Scan", "From (UTC)", "Rows", "Size")
    for found in estimates:
        is_over = found.rows is not None and found.max_scan_rows is not None and found.rows > found.max_scan_rows
        table.add_row(
            plain(found.dataset),
            found.kind,
            (found.read_from or "").replace("T", " "),
            "unknown" if found.rows is None else f"{found.rows:,}" + (" (over max_scan_rows)" if is_over else ""),
            "unknown" if found.bytes is None else filesize.decimal(found.bytes),
        )
    console().print(table)
    say("Estimated from the catalog, before filters. A dataset that is not built yet is left out.", "dim")


def show_check(result: CheckResult) -> None:
    listed = [*result.open_alerts, *result.resolved]
    if listed:
        show_alerts(listed, result.incidents)
    states = ("ok", "anomalous", "learning", "no_data")
    series = {state: sum(getattr(checked, f"{state}_series") for checked in result.datasets) for state in states}
    say(
        f"Checked {count(result.datasets, 'dataset')}: {count(result.open_alerts, 'open alert')}, "
        f"{len(result.raised):,} new, {len(result.resolved):,} resolved; "
        f"{count(by_incident(result.open_alerts), 'open incident')}.\n"
        f"Series: {', '.join(f'{number:,} {state}' for state, number in series.items())}."
    )
    unjudged = [checked.dataset for checked in result.datasets if not checked.ok_series + checked.anomalous_series]
    if unjudged:
        say(f"Not judged yet, for want of history or data: {names(unjudged)}.", "yellow")
    show_notifications(result.notifications)


def show_notifications(notifications: Sequence[Notification]) -> None:
    for each in notifications:
        verb = {"sent": "Sent to", "waiting": "Waiting for", "withheld": "Would have sent to", "failed": "Not sent to"}
        reason = f" ({each.reason})" if each.reason and each.status != "failed" else ""
        line = f"{verb[each.status]} {each.channel}: {each.summary}{reason}"
        console().print(plain(line, "" if each.status == "sent" else "yellow"), soft_wrap=True)


def show_failures(notifications: Sequence[Notification]) -> None:
    for each in notifications:
        if each.status == "failed":
            print_error(f'channel "{each.channel}": {each.reason}')


def show_delivery_problems(result: CheckResult) -> None:
    show_failures(result.notifications)


def show_tickets(tickets: Sequence[LinkedTicket]) -> None:
    if not tickets:
        say("No tickets.")
        return
    table = plain_table("Ticket", "Status", "Incident", "Dataset", "Address")
    for each in tickets:
        status = each.status or ("unknown" if each.error else "")
        table.add_row(*map(plain, (each.key, status, each.incident_id[:ID_LENGTH], each.dataset, each.url)))
    console().print(table)


def show_run(result: RunResult) -> None:
    show_scan(result.scan)
    show_check(result.check)
    for export in result.exports:
        show_export(export)


def show_export(result: ExportResult) -> None:
    if result.status == "written":
        rows = f"{result.rows:,} row{'' if result.rows == 1 else 's'}"
        earlier = f" Already there: {result.skipped_partitions:,}." if result.skipped_partitions else ""
        say(f"Exported {result.model} to {result.url}: {rows} in {count(result.files, 'partition')}.{earlier}")
    elif result.status == "up_to_date":
        say(f"Nothing to export: {result.url} has every partition of {result.model}.")
    elif result.status == "withheld":
        say(f"Would have exported {result.model} ({result.reason})", "yellow")


def show_export_problems(results: Sequence[ExportResult]) -> None:
    for each in results:
        if each.status == "failed":
            print_error(f'Cannot export "{each.model}": {each.reason}')


def show_health(rows: Sequence[dict[str, Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Dataset", overflow="fold")
    table.add_column("Status", no_wrap=True)
    for heading in _HEALTH_FIGURES.values():
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Last scan (UTC)")
    for row in rows:
        alerts = f" ({row['open_alerts']:,})" if row["open_alerts"] else ""
        figures = row | {"record_count": row["total_record_count"]} if row["record_count"] is None else row
        table.add_row(
            plain(row["dataset"]),
            plain(row["status"] + alerts, STYLES.get(row["status"], "yellow")),
            *(figure(metric, figures[metric]) for metric in _HEALTH_FIGURES),
            f"{row['scanned_at']:%Y-%m-%d %H:%M}",
        )
    console().print(table)
    learning = sum(row["learning_series"] or 0 for row in rows)
    say(f"A delta dataset shows its newest complete period. Series still learning: {learning:,}.", "dim")


def show_demo(demo: "Demo") -> None:
    say(f"\nMade a dbt project on DuckDB in {demo.directory}", "bold")
    say(demo.story)
    say("\nHealth", "bold")
    show_health(demo.health)
    say("\nAlerts", "bold")
    show_check(demo.check)
    say("\nReport", "bold")
    say(f"Open {demo.report.as_uri()}")
    say("\nTry next", "bold")
    for command, purpose in demo.suggestions:
        if purpose:
            say(f"  # {purpose}", "dim")
        say(f"  {command}", "cyan")
