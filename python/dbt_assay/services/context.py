"""What every service works with: the target, the clock and `assay.yml`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import Any

from dbt_assay.dbt.command import project_dbt
from dbt_assay.dbt.invocation import Invocation, StrPath
from dbt_assay.model.config.root import Config
from dbt_assay.model.project_state import ProjectState
from dbt_assay.model.results import Progress
from dbt_assay.model.selection import Selection
from dbt_assay.model.times import parse_time
from dbt_assay.services.config_file import load
from dbt_assay.services.target import Target
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.project_state import read_project_state


class Context:
    def __init__(
        self,
        project_dir: StrPath | None = None,
        *,
        profiles_dir: StrPath | None = None,
        target: str | None = None,
        vars: Mapping[str, Any] | str | None = None,
        as_of: str | date | None = None,
        progress: Progress | None = None,
        in_process: bool = False,
    ) -> None:
        """`progress` is called at each step. `in_process` uses the runner's own dbt, whichever one is on PATH."""
        invocation = Invocation.resolve(project_dir, profiles_dir, target, vars)
        clock = invocation.vars.get("assay_as_of") if as_of is None else as_of
        self.as_of = None if clock is None else parse_time(clock, "--as-of")
        self.invocation = invocation.with_vars(assay_as_of=self.as_of and self.as_of.isoformat())
        self.in_process = in_process
        self.progress = progress or (lambda step: None)
        self.target = Target(self.invocation, None if in_process else project_dbt(), self.progress)

    def options(self) -> dict[str, Any]:
        """The arguments that make the same context in another process. They can be written as JSON."""
        invocation = self.invocation
        return {
            "project_dir": str(invocation.project_dir),
            "profiles_dir": str(invocation.profiles_dir),
            "target": invocation.target,
            "vars": invocation.vars_text,
            "in_process": self.in_process,
        }

    def now(self) -> datetime:
        return self.as_of or datetime.now(UTC)

    def config(self) -> Config:
        return load(self.invocation.project_dir)

    @contextmanager
    def open(self, select: Selection = (), *, exact: bool = False) -> Iterator[tuple[Warehouse, ProjectState]]:
        """Connects, and reads the state of the selected datasets. `select_datasets` explains `exact`."""
        with self.target.connect() as warehouse:
            yield warehouse, read_project_state(warehouse, select, self.as_of, exact=exact)
