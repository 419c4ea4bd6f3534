"""The server's users and their tokens, in a file beside the project.

They are not kept in the warehouse, because whoever can write history there could make themselves an admin, and
because DuckDB cannot be opened during a scan.
"""

import hashlib
import json
import os
import re
import secrets
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from dbt_assay.model.errors import AssayError
from dbt_assay.model.roles import ROLES, Role, Token, User

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.@+-]{0,99}$"
_SCHEMA = """
    create table if not exists users (name text primary key collate nocase, is_admin integer, roles text);
    create table if not exists tokens (
        hash text primary key,
        token_id text unique,
        name text collate nocase references users on delete cascade,
        created_at text
    );
"""


class UnknownUserOrToken(AssayError):
    """The server answers this with 404."""


@dataclass(frozen=True)
class NewToken:
    """A token in full. It is shown only this once, since only its hash is stored."""

    name: str
    token_id: str
    token: str


@dataclass(frozen=True)
class Users:
    path: Path

    @classmethod
    def of(cls, project_dir: Path) -> Self:
        return cls(Path(os.environ.get("ASSAY_USERS_FILE") or project_dir / ".assay" / "users.db").absolute())

    def all(self) -> list[User]:
        if not self.path.exists():
            return []
        with self._transaction() as database:
            return [_read_user(database, name) for (name,) in database.execute("select name from users order by name")]

    def authenticate(self, token: str) -> User | None:
        """The user who has this token, if any."""
        with self._transaction() as database:
            row = database.execute("select name from tokens where hash = ?", [_hash(token)]).fetchone()
            return _read_user(database, row[0]) if row else None

    def add(self, name: str, *, is_admin: bool = False, roles: Mapping[str, Role] | None = None) -> NewToken:
        if not re.fullmatch(NAME_PATTERN, name):
            raise AssayError(f'"{name}" cannot be the name of a user. Use up to 100 letters, digits and _ . @ + -')
        with self._write_transaction() as database:
            if database.execute("select 1 from users where name = ?", [name]).fetchone():
                raise AssayError(f'There is a user "{name}" already.')
            database.execute("insert into users values (?, ?, ?)", [name, is_admin, _roles_json(roles)])
            return _insert_token(database, name)

    def change(self, name: str, *, is_admin: bool = False, roles: Mapping[str, Role] | None = None) -> User:
        """Replaces all of the user's rights."""
        with self._write_transaction() as database:
            name = _read_user(database, name).name
            database.execute(
                "update users set is_admin = ?, roles = ? where name = ?", [is_admin, _roles_json(roles), name]
            )
            return _read_user(database, name)

    def remove(self, name: str) -> User:
        with self._write_transaction() as database:
            user = _read_user(database, name)
            database.execute("delete from users where name = ?", [user.name])
            return user

    def new_token(self, name: str) -> NewToken:
        with self._write_transaction() as database:
            return _insert_token(database, _read_user(database, name).name)

    def revoke(self, token_id: str) -> User:
        """Returns the user whose token it was."""
        with self._write_transaction() as database:
            row = database.execute("select name from tokens where token_id = ?", [token_id]).fetchone()
            if not row:
                raise UnknownUserOrToken("No token has that id. `assay users` lists them.")
            database.execute("delete from tokens where token_id = ?", [token_id])
            return _read_user(database, row[0])

    @contextmanager
    def _transaction(self, mode: str = "ro", setup: str = "begin") -> Iterator[sqlite3.Connection]:
        """Commits when the block ends, and rolls back if it raises."""
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode={mode}", uri=True)) as database, database:
                database.executescript(setup)
                yield database
        except sqlite3.Error as error:
            raise AssayError(f"Cannot use the file of users, {self.path}: {error}.") from error

    @contextmanager
    def _write_transaction(self) -> Iterator[sqlite3.Connection]:
        """Creates the file if there is none. A change that would leave no admin is rolled back."""
        if not self.path.parent.exists():
            self.path.parent.mkdir(parents=True)
            (self.path.parent / ".gitignore").write_text("*\n", encoding="utf-8")
        self.path.touch(0o600)
        with self._transaction("rw", f"{_SCHEMA} pragma foreign_keys = on; begin immediate") as database:
            find_admin = "select 1 from users where is_admin"
            had_admin = database.execute(find_admin).fetchone()
            yield database
            if had_admin and not database.execute(find_admin).fetchone():
                raise AssayError("That would leave no admin. Make another one first.")


def _read_user(database: sqlite3.Connection, name: str) -> User:
    row = database.execute("select name, is_admin, roles from users where name = ?", [name]).fetchone()
    if not row:
        raise UnknownUserOrToken(f'There is no user "{name}". `assay users` lists them.')
    stored_name, is_admin, roles = row
    token_rows = database.execute("select token_id, created_at from tokens where name = ? order by created_at", [name])
    tokens = tuple(Token(token_id, datetime.fromisoformat(created_at)) for token_id, created_at in token_rows)
    return User(stored_name, bool(is_admin), json.loads(roles), tokens)


def _insert_token(database: sqlite3.Connection, name: str) -> NewToken:
    token_id = secrets.token_hex(6)
    token = f"assay_{token_id}_{secrets.token_urlsafe(32)}"
    row = [_hash(token), token_id, name, datetime.now(UTC).isoformat()]
    database.execute("insert into tokens values (?, ?, ?, ?)", row)
    return NewToken(name, token_id, token)


def _hash(token: str) -> str:
    """A token has 256 random bits, so a fast hash with no salt is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


def _roles_json(roles: Mapping[str, Role] | None) -> str:
    for project, role in (roles or {}).items():
        if role not in ROLES:
            raise AssayError(f'"{role}" is no role in the project "{project}". Use {", ".join(ROLES)}, or --admin.')
    return json.dumps(dict(roles or {}))
