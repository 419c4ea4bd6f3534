"""`assay backtest`."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.options import open_project, project_options
from dbt_assay.model.alerts import PRIORITIES

if TYPE_CHECKING:
    from dbt_assay.services.check.backtest import BacktestResult


@click.command()
@project_options
@click.option("--policy", "policies", multiple=True, metavar="NAME", help="Only this policy, even if it is off.")
@click.option("--from", "start", metavar="DATE", help="Learn from what is earlier, and alert from this date on.")
def backtest(
    select: tuple[str, ...], as_json: bool, policies: tuple[str, ...], start: str | None, **options: Any
) -> None:
    """Show what the policies would have raised over history."""
    from dbt_assay.cli.output import show_json

    with open_project(options) as project:
        result = project.backtest(select, policies=policies, start=start)
    (show_json if as_json else _show)(result)


def _show(result: "BacktestResult") -> None:
    from dbt_assay.cli.terminal import say
    from dbt_assay.model.formatting import observation_time

    for alert in result.alerts:
        times = (alert.observed_at, alert.last_observed_at)
        when = " to ".join(dict.fromkeys(observation_time(time, alert.period, alert.timezone) for time in times))
        say(f"{when}  {alert.priority:<6}  {alert.dataset}  {alert.policy}  {alert.message}".replace("\n", "\\n"))
    counts = Counter((alert.policy, alert.priority) for alert in result.alerts)
    for policy in sorted({policy for policy, _ in counts}):
        say(f"{policy}: {', '.join(f'{counts[policy, priority]:,} {priority}' for priority in PRIORITIES)}", "bold")
    for policy in result.idle_policies:
        say(f"{policy} matched no series. Check its metric and scope.", "yellow")
    incidents = len({alert.incident_id for alert in result.alerts})
    say(f"Alerts: {len(result.alerts):,}. Incidents: {incidents:,}. Nothing was stored.")
