"""Which dbt project, profile and target to work on, and how to say so to dbt."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import yaml

from dbt_assay.model.errors import AssayError

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Invocation:
    project_dir: Path
    profiles_dir: Path
    target: str | None
    vars: Mapping[str, Any]
    # Vars that only the package's macros read. They are passed in the environment, because any change of --vars
    # makes dbt parse the whole project again, and once more for the next command without it.
    own_vars: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def resolve(
        cls,
        project_dir: StrPath | None,
        profiles_dir: StrPath | None,
        target: str | None,
        vars: Mapping[str, Any] | str | None,
    ) -> Self:
        """Fills in what was left out from dbt's environment variables and the working directory."""
        project = find_project(project_dir)
        profiles = _find_profiles(profiles_dir or dbt_env("PROFILES_DIR"), project)
        return cls(project, profiles, target, _parse_vars(vars))

    def with_vars(self, **more: Any) -> Self:
        """A copy with more vars. An argument that is None or empty changes nothing."""
        return replace(self, vars={**self.vars, **{name: value for name, value in more.items() if value}})

    def with_own_vars(self, **more: Any) -> Self:
        return replace(self, own_vars={name: value for name, value in more.items() if value})

    def var(self, name: str) -> Any:
        return self.own_vars.get(name) or self.vars.get(name)

    def environment(self) -> dict[str, str]:
        return {"ASSAY_VARS": json.dumps(dict(self.own_vars))}

    @property
    def vars_text(self) -> str:
        """The vars as one line of YAML."""
        return yaml.safe_dump(dict(self.vars), default_flow_style=True, width=2**31).strip()

    def arguments(self) -> list[str]:
        arguments = ["--project-dir", str(self.project_dir), "--profiles-dir", str(self.profiles_dir)]
        if self.target:
            arguments += ["--target", self.target]
        return [*arguments, "--vars", self.vars_text, "--no-send-anonymous-usage-stats"]


def dbt_env(name: str) -> str | None:
    """One of dbt's environment variables, under its newer or its older prefix."""
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


def find_project(given: StrPath | None) -> Path:
    given = given or dbt_env("PROJECT_DIR")
    candidates = [Path(given).absolute()] if given else [Path.cwd(), *Path.cwd().parents]
    for directory in candidates:
        if (directory / "dbt_project.yml").is_file():
            return directory
    raise AssayError(f"No dbt_project.yml in {candidates[0]}. Run this in a dbt project, or pass --project-dir.")


def _find_profiles(given: StrPath | None, project_dir: Path) -> Path:
    candidates = [Path(given).absolute()] if given else [Path.cwd(), project_dir, Path.home() / ".dbt"]
    for directory in candidates:
        if (directory / "profiles.yml").is_file():
            return directory
    places = " or ".join(dict.fromkeys(map(str, candidates)))
    raise AssayError(f"No profiles.yml in {places}. Pass its folder as --profiles-dir.")


def _parse_vars(given: Mapping[str, Any] | str | None) -> dict[str, Any]:
    try:
        parsed = yaml.safe_load(given) if isinstance(given, str) else given
    except yaml.YAMLError:
        parsed = given
    if parsed is None or isinstance(parsed, Mapping):
        return dict(parsed or {})
    raise AssayError(f"--vars must be a YAML mapping, such as '{{key: value}}', not {json.dumps(str(given))}.")
