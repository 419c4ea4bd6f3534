"""`assay serve` and `assay users`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.options import connection_options, defer_to_subcommand, local_options
from dbt_assay.cli.terminal import print_result, print_table, print_text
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
    callback=lambda context, option, given: dict(map(_parse_role, given)),
)


@click.command()
@connection_options
@click.option("--host", default=DEFAULT_HOST, show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 takes a free one."
)
def serve(host: str, port: int, **options: Any) -> None:
    """Serve the API and the live pages, and run the schedules."""
    from dbt_assay.project import Project

    project = Project(**options, progress=lambda step: print_text(step, stderr=True))
    project.serve(host=host, port=port)


@click.group(invoke_without_command=True)
@local_options
def users(project_dir: str | None, as_json: bool) -> None:
    """List the server's users, or change them and their tokens."""
    if not defer_to_subcommand():
        print_result(_user_store(project_dir).all(), as_json, _print_users)


@users.command()
@_name_argument
@_admin_option
@_role_option
@local_options
def add(name: str, project_dir: str | None, as_json: bool, **rights: Any) -> None:
    """Make a user, and show their first token."""
    _require_rights(**rights)
    print_result(_user_store(project_dir).add(name, **rights), as_json, _print_token)


@users.command()
@_name_argument
@_admin_option
@_role_option
@local_options
def change(name: str, project_dir: str | None, as_json: bool, **rights: Any) -> None:
    """Replace all of a user's roles."""
    _require_rights(**rights)
    print_result([_user_store(project_dir).change(name, **rights)], as_json, _print_users)


@users.command()
@_name_argument
@local_options
def remove(name: str, project_dir: str | None, as_json: bool) -> None:
    """Delete a user and their tokens, and list the others."""
    _user_store(project_dir).remove(name)
    print_result(_user_store(project_dir).all(), as_json, _print_users)


@users.command()
@_name_argument
@local_options
def token(name: str, project_dir: str | None, as_json: bool) -> None:
    """Give a user one more token."""
    print_result(_user_store(project_dir).new_token(name), as_json, _print_token)


@users.command()
@click.argument("token_id")
@local_options
def revoke(token_id: str, project_dir: str | None, as_json: bool) -> None:
    """Make a token useless at once."""
    print_result([_user_store(project_dir).revoke(token_id)], as_json, _print_users)


def _parse_role(given: str) -> tuple[str, str]:
    project, _, role = given.rpartition("=")
    if not project.strip():
        raise click.BadParameter(f"write it as PROJECT=ROLE, such as sales={role or 'viewer'}.")
    return project.strip(), role.strip().lower()


def _require_rights(is_admin: bool, roles: dict[str, str]) -> None:
    if not (is_admin or roles):
        raise click.UsageError("Give --admin, or --role PROJECT=ROLE.")


def _user_store(project_dir: str | None) -> Users:
    from dbt_assay.dbt.invocation import find_project
    from dbt_assay.store.users import Users

    return Users.of(find_project(project_dir))


def _print_users(all_users: Sequence[User]) -> None:
    if not all_users:
        print_text("No users. Make the first with: assay users add NAME --admin")
        return
    rows = []
    for user in all_users:
        roles = "admin" if user.is_admin else ", ".join(f"{project}={role}" for project, role in user.roles.items())
        tokens = ", ".join(f"{token.token_id} {token.created_at:%Y-%m-%d}" for token in user.tokens)
        rows.append((user.name, roles, tokens))
    print_table(("User", "Roles", "Tokens (id, made on)"), rows)


def _print_token(new_token: NewToken) -> None:
    """Only the token itself goes to standard output, so that a script can capture it."""
    print_text(f"The token of {new_token.name}, with the id {new_token.token_id}. It is not shown again:", stderr=True)
    print_text(new_token.token)
