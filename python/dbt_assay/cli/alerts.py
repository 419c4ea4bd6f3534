"""`assay alerts` and `assay mute`."""

from typing import Any

import click

from dbt_assay.cli.options import is_bare, open_project, project_options, target_options
from dbt_assay.model.alerts import STATUSES


@click.group(invoke_without_command=True)
@project_options
@click.option("--status", type=click.Choice(STATUSES), help="Only these. Default: all, open ones first.")
@click.pass_context
def alerts(
    context: click.Context, /, select: tuple[str, ...], as_json: bool, status: str | None, **options: Any
) -> None:
    """List the stored alerts by incident, or decide on one."""
    if not is_bare(context):
        return
    from dbt_assay.cli import incidents, output

    with open_project(options) as project:
        found, described = project.alerts_and_incidents(select, status=status)
    if as_json:
        output.show_json(found)
    else:
        incidents.show_alerts(found, described)


@alerts.command()
@click.argument("alert_id", metavar="ID")
@target_options
def acknowledge(**arguments: Any) -> None:
    """Keep an alert or incident from tripping a gate. ID may be a unique prefix."""
    _decide("acknowledge", **arguments)


@alerts.command()
@click.argument("alert_id", metavar="ID")
@target_options
def accept(**arguments: Any) -> None:
    """Resolve an alert or incident as the new normal. ID may be a unique prefix."""
    _decide("accept", **arguments)


def _decide(method: str, alert_id: str, as_json: bool, **options: Any) -> None:
    from dbt_assay.cli import incidents, output

    with open_project(options) as project:
        decided = getattr(project, method)(alert_id)
    (output.show_json if as_json else incidents.show_alerts)(decided)


@click.command()
@project_options
@click.option("--until", metavar="TIME", help="An ISO time, or a length such as 30m, 2h, 3d or 1w.")
@click.option("--policy", multiple=True, metavar="NAME", help="May be repeated. Default: every policy.")
@click.option("--reason", metavar="TEXT", help="Why, for the record.")
@click.option("--lift", metavar="ID", help="End this mute now.")
@click.option("--list", "lists", is_flag=True, help="Show the mutes in force.")
def mute(
    select: tuple[str, ...],
    as_json: bool,
    until: str | None,
    policy: tuple[str, ...],
    reason: str | None,
    lift: str | None,
    lists: bool,
    **options: Any,
) -> None:
    """Silence planned work: alerts are stored, but trip no gate."""
    from dbt_assay.cli import listings, output, terminal

    if (until is not None) + (lift is not None) + lists != 1:
        raise click.UsageError("Give one of --until, --lift and --list.")
    if until is None and (policy or reason or (select and not lists)):
        raise click.UsageError("--policy and --reason go with --until, and --select with --until or --list.")
    with open_project(options) as project:
        if until is not None:
            mutes = project.mute(select, until=until, policy=policy, reason=reason)
        else:
            mutes = project.mutes(select) if lift is None else project.unmute(lift)
    if lift and not as_json:
        terminal.say("Lifted:")
    (output.show_json if as_json else listings.show_mutes)(mutes)
