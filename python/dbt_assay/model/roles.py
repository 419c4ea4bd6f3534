"""Who may do what, in which project."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Role = Literal["viewer", "operator", "editor"]
ROLES: tuple[Role, ...] = ("viewer", "operator", "editor")  # Each role may do all that those before it may.

# A role can be given for these in place of a project's name.
EVERY_PROJECT = "*"
NO_PROJECT = "(none)"  # The datasets that have no `project` setting.

# The names of some projects, or None for all of them.
Projects = frozenset[str] | None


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

    def projects(self, min_role: Role) -> Projects:
        """The projects in which the user has this role or a higher one."""
        sufficient = ROLES[ROLES.index(min_role) :]
        projects = frozenset(project for project, role in self.roles.items() if role in sufficient)
        return None if self.is_admin or EVERY_PROJECT in projects else projects

    def has(self, min_role: Role, projects: Iterable[str | None]) -> bool:
        """Whether the user has this role or a higher one in each of these projects."""
        allowed = self.projects(min_role)
        return all(is_among(project, allowed) for project in projects)

    def has_everywhere(self, min_role: Role) -> bool:
        return self.projects(min_role) is None


def is_among(project: str | None, projects: Projects) -> bool:
    """`project` is a dataset's setting, so None there means that the dataset has no project."""
    return projects is None or (project or NO_PROJECT) in projects
