"""`assay users`, and the file that it keeps."""

import json
import stat
import sys

import pytest
from click.testing import CliRunner
from dbt_assay.cli import main
from dbt_assay.model.roles import User
from dbt_assay.store.users import Users


@pytest.fixture
def assay(tmp_path):
    (tmp_path / "dbt_project.yml").touch()
    (tmp_path / "profiles.yml").touch()

    def run(*arguments, exits=0):
        result = CliRunner().invoke(main, [*arguments, "--project-dir", str(tmp_path)])
        assert result.exit_code == exits, result.output
        return result.stderr if exits else result.stdout

    return run


def test_a_token_is_shown_once_and_kept_only_as_a_hash(assay, tmp_path):
    token = assay("users", "add", "ada", "--admin").strip()
    other = json.loads(assay("users", "token", "ADA", "--json"))
    users = Users.of(tmp_path)
    assert (
        users.authenticate(token).name,
        users.authenticate(other["token"]).name,
        users.authenticate(token[:-1]),
    ) == (
        "ada",
        "ada",
        None,
    )
    secret = token.split("_", 2)[2]
    assert (
        len(secret) >= 43 and secret.encode() not in users.path.read_bytes() and secret not in assay("users", "--json")
    )
    assert stat.S_IMODE(users.path.stat().st_mode) == 0o600
    assert (users.path.parent / ".gitignore").read_text() == "*\n"

    assay("users", "revoke", other["token_id"])
    assert (users.authenticate(token).name, users.authenticate(other["token"])) == ("ada", None)


def test_a_new_user_of_an_old_name_does_not_inherit_its_tokens(assay, tmp_path):
    token = assay("users", "add", "bo", "--role", "a=b = Editor").strip()
    assert Users.of(tmp_path).authenticate(token).roles == {"a=b": "editor"}
    assay("users", "remove", "bo")
    assay("users", "add", "bo", "--admin")
    assert Users.of(tmp_path).authenticate(token) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("add Ada --admin", 'There is a user "Ada" already'),
        ("add bo", "Give --admin, or --role"),
        ("add b/o --admin", "cannot be the name"),
        ("add bo --role editor", "such as sales=editor"),
        ("add bo --role sales=admin", '"admin" is no role'),
        ("change ada --role *=editor", "would leave no admin"),
        ("remove ada", "would leave no admin"),
        ("token bo", 'There is no user "bo"'),
        ("revoke 123", "No token has that id"),
    ],
)
def test_a_refused_change_changes_nothing(assay, arguments, message):
    assay("users", "add", "ada", "--admin")
    before = assay("users", "--json")
    assert message in assay("users", *arguments.split(), exits=2)
    assert assay("users", "--json") == before


def test_the_server_does_not_start_without_an_admin_or_its_extra(assay, monkeypatch):
    assert "assay users add NAME --admin" in assay("serve", exits=2)
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "needs the extra [server]" in assay("serve", exits=2)


def test_the_greatest_role_that_covers_a_project_holds():
    user = User("bo", roles={"*": "viewer", "sales": "editor", "(none)": "operator"})
    assert [user.has(role, ["sales"]) for role in ("viewer", "operator", "editor")] == [True, True, True]
    assert [user.has(role, [None]) for role in ("viewer", "operator", "editor")] == [True, True, False]
    assert [user.has(role, ["sales", "finance"]) for role in ("viewer", "operator")] == [True, False]
