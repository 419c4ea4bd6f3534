"""`assay backtest`."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.alerts import observed_times
from dbt_assay.cli.options import open_project, selection_options
from dbt_assay.cli.terminal import print_line, print_result, print_text
from dbt_assay.model.alerts import PRIORITIES

if TYPE_CHECKING:
    from dbt_assay.services.check.backtest import BacktestResult


@click.command()
@selection_options
@click.option("--policy", "policies", multiple=True, metavar="NAME", help="Only this policy, even if it is off.")
@click.option("--from", "start", metavar="DATE", help="Learn from what is earlier, and alert from this date on.")
def backtest(
    select: tuple[str, ...], as_json: bool, policies: tuple[str, ...], start: str | None, **options: Any
) -> None:
    """Show what the policies would have raised over history."""
    with open_project(options) as project:
        result = project.backtest(select, policies=policies, start=start)
    print_result(result, as_json, _print_backtest)


def _print_backtest(result: BacktestResult) -> None:
    for alert in result.alerts:
        print_line(f"{observed_times(alert)}  {alert.priority:<6}  {alert.dataset}  {alert.policy}  {alert.message}")
    counts = Counter((alert.policy, alert.priority) for alert in result.alerts)
    for policy in sorted({alert.policy for alert in result.alerts}):
        by_priority = ", ".join(f"{counts[policy, priority]:,} {priority}" for priority in PRIORITIES)
        print_text(f"{policy}: {by_priority}", "bold")
    for policy in result.idle_policies:
        print_text(f"{policy} matched no series. Check its metric and scope.", "yellow")
    incident_ids = {alert.incident_id for alert in result.alerts}
    print_text(f"Alerts: {len(result.alerts):,}. Incidents: {len(incident_ids):,}. Nothing was stored.")
