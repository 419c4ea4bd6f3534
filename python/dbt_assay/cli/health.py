"""`assay health` and `assay report`, which show the state of the datasets in the terminal and in a browser."""

from collections.abc import Sequence
from typing import Any

import click

from dbt_assay.cli.options import open_project, selection_options
from dbt_assay.cli.terminal import STYLES, console, plain, print_result, print_text
from dbt_assay.model.formatting import figure

_METRIC_HEADINGS = {
    "record_count": "Rows",
    "completeness": "Complete",
    "correctness": "Correct",
    "valid_records": "Valid",
    "uniqueness": "Unique",
    "table_freshness": "Age",
}


@click.command()
@selection_options
def health(select: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Show each dataset's status and figures."""
    with open_project(options) as project:
        rows = project.health(select)
    print_result(rows, as_json, print_health)


@click.command()
@selection_options
@click.option("--output", "-o", metavar="FILE", help="Where to write it. Default: target/assay_report.html.")
def report(select: tuple[str, ...], as_json: bool, output: str | None, **options: Any) -> None:
    """Write health, profiles and trends as one offline HTML file."""
    with open_project(options) as project:
        path = project.report(select, output=output)
    print_result({"path": str(path)}, as_json, lambda _: print_text(f"Wrote {path}"))


def print_health(rows: Sequence[dict[str, Any]]) -> None:
    from rich import box
    from rich.table import Table

    # This table is laid out by hand, so that its nine columns fit a terminal of 80 without breaking a figure.
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Dataset", overflow="fold")
    table.add_column("Status", no_wrap=True)
    for heading in _METRIC_HEADINGS.values():
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Last scan (UTC)")
    for row in rows:
        if row["record_count"] is None:
            row = row | {"record_count": row["total_record_count"]}
        open_alerts = f" ({row['open_alerts']:,})" if row["open_alerts"] else ""
        table.add_row(
            plain(row["dataset"]),
            plain(row["status"] + open_alerts, STYLES.get(row["status"], "yellow")),
            *(figure(metric, row[metric]) for metric in _METRIC_HEADINGS),
            f"{row['scanned_at']:%Y-%m-%d %H:%M}",
        )
    console().print(table)
    learning = sum(row["learning_series"] or 0 for row in rows)
    print_text(f"A delta dataset shows its newest complete period. Series still learning: {learning:,}.", "dim")
