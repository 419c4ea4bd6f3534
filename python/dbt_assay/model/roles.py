"""Who may do what, in which project."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Role = Literal["viewer", "operator", "editor"]
ROLES: tuple[Role, ...] = ("viewer", "operator", "editor")  # Each may do what those before it may.
# In place of a project's name: every dataset, and those that have no `project` setting.
EVERY_PROJECT, NO_PROJECT = "*", "(none)"


@dataclass(frozen=True)
class Token:
    token_id: str
    created_at: datetime


@dataclass(frozen=True)
class User:
    name: str
    is_admin: bool = False
    roles: dict[str, Role] = field(default_factory=dict, hash=False)  # By project.
    tokens: tuple[Token, ...] = ()

    def projects(self, least: Role) -> frozenset[str] | None:
        """Those in which the user has at least this role. None stands for all."""
        held = frozenset(name for name, role in self.roles.items() if ROLES.index(role) >= ROLES.index(least))
        return None if self.is_admin or EVERY_PROJECT in held else held

    def has(self, least: Role, projects: Iterable[str | None]) -> bool:
        """Whether that holds in each of these projects."""
        held = self.projects(least)
        return all(is_among(project, held) for project in projects)


def is_among(project: str | None, projects: frozenset[str] | None) -> bool:
    return projects is None or (project or NO_PROJECT) in projects
