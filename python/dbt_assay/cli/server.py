"""`assay serve` and `assay users`."""

from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.options import connection_options, is_bare, local_options
from dbt_assay.server import DEFAULT_HOST, DEFAULT_PORT

if TYPE_CHECKING:
    from dbt_assay.model.roles import User
    from dbt_assay.store.users import NewToken, Users

_name_argument = click.argument("name")
_admin_option = click.option("--admin", "is_admin", is_flag=True, help="May do everything, in every project.")
_role_option = click.option(
    "--role",
    "roles",
    multiple=True,
    metavar="PROJECT=ROLE",
    help="viewer, operator or editor. PROJECT may be * for all, or (none) for datasets with none. May be repeated.",
    callback=lambda context, option, given: dict(map(_role, given)),
)


@click.command()
@connection_options
@click.option("--host", default=DEFAULT_HOST, show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 takes a free one."
)
def serve(host: str, port: int, **options: Any) -> None:
    """Serve the API and the live pages, and run the schedules."""
    from dbt_assay.cli.terminal import say
    from dbt_assay.project import Project

    Project(**options, progress=lambda step: say(step, stderr=True)).serve(host=host, port=port)


@click.group(invoke_without_command=True)
@local_options
@click.pass_context
def users(context: click.Context, /, project_dir: str | None, as_json: bool) -> None:
    """List the server's users, or change them and their tokens."""
    if is_bare(context):
        _show(_users(project_dir).all(), as_json)


@users.command()
@_name_argument
@_admin_option
@_role_option
@local_options
def add(name: str, project_dir: str | None, as_json: bool, **rights: Any) -> None:
    """Make a user, and show their first token."""
    _require_rights(**rights)
    _show_token(_users(project_dir).add(name, **rights), as_json)


@users.command()
@_name_argument
@_admin_option
@_role_option
@local_options
def change(name: str, project_dir: str | None, as_json: bool, **rights: Any) -> None:
    """Replace all of a user's roles."""
    _require_rights(**rights)
    _show([_users(project_dir).change(name, **rights)], as_json)


@users.command()
@_name_argument
@local_options
def remove(name: str, project_dir: str | None, as_json: bool) -> None:
    """Delete a user and their tokens, and list the others."""
    _users(project_dir).remove(name)
    _show(_users(project_dir).all(), as_json)


@users.command()
@_name_argument
@local_options
def token(name: str, project_dir: str | None, as_json: bool) -> None:
    """Give a user one more token."""
    _show_token(_users(project_dir).new_token(name), as_json)


@users.command()
@click.argument("token_id")
@local_options
def revoke(token_id: str, project_dir: str | None, as_json: bool) -> None:
    """Make a token useless at once."""
    _show([_users(project_dir).revoke(token_id)], as_json)


def _role(given: str) -> tuple[str, str]:
    project, _, role = given.rpartition("=")
    if not project.strip():
        raise click.BadParameter(f"write it as PROJECT=ROLE, such as sales={role or 'viewer'}.")
    return project.strip(), role.strip().lower()


def _require_rights(is_admin: bool, roles: dict[str, str]) -> None:
    if not (is_admin or roles):
        raise click.UsageError("Give --admin, or --role PROJECT=ROLE.")


def _users(project_dir: str | None) -> "Users":
    from dbt_assay.dbt.invocation import find_project
    from dbt_assay.store.users import Users

    return Users.of(find_project(project_dir))


def _show(found: "list[User]", as_json: bool) -> None:
    from dbt_assay.cli.output import show_json
    from dbt_assay.cli.terminal import console, plain, plain_table, say

    if as_json:
        show_json(found)
    elif not found:
        say("No users. Make the first with: assay users add NAME --admin")
    else:
        table = plain_table("User", "Roles", "Tokens (id, made on)")
        for user in found:
            roles = "admin" if user.is_admin else ", ".join(f"{name}={role}" for name, role in user.roles.items())
            tokens = ", ".join(f"{each.token_id} {each.created_at:%Y-%m-%d}" for each in user.tokens)
            table.add_row(*map(plain, (user.name, roles, tokens)))
        console().print(table)


def _show_token(made: "NewToken", as_json: bool) -> None:
    from dbt_assay.cli.output import show_json
    from dbt_assay.cli.terminal import say

    if as_json:
        show_json(made)
    else:
        say(f"The token of {made.name}, with the id {made.token_id}. It is not shown again:", stderr=True)
        say(made.token)
