"""What the methods of `Project` share: the target, the clock and `assay.yml`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import Any

from dbt_assay import config
from dbt_assay.dbt_cli.command import Progress, project_dbt
from dbt_assay.dbt_cli.invocation import Invocation, StrPath, parse_time
from dbt_assay.overview import Overview, read_overview
from dbt_assay.selection import Selection
from dbt_assay.target import Target
from dbt_assay.warehouse.connection import Warehouse


class Commands:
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
        """`progress` is told of each step. `in_process` uses the runner's own dbt, whichever one is on PATH."""
        invocation = Invocation.resolve(project_dir, profiles_dir, target, vars)
        clock = invocation.vars.get("assay_as_of") if as_of is None else as_of
        self._as_of = None if clock is None else parse_time(clock, "--as-of")
        self._invocation = invocation.with_vars(assay_as_of=self._as_of and self._as_of.isoformat())
        self._in_process = in_process
        self._progress = progress or (lambda step: None)
        self._target = Target(self._invocation, None if in_process else project_dbt(), self._progress)

    def _options(self) -> dict[str, Any]:
        """The arguments, fit for JSON, that make the same project in another process."""
        invocation = self._invocation
        return {
            "project_dir": str(invocation.project_dir),
            "profiles_dir": str(invocation.profiles_dir),
            "target": invocation.target,
            "vars": invocation.vars_text,
            "in_process": self._in_process,
        }

    def _now(self) -> datetime:
        return self._as_of or datetime.now(UTC)

    def _config(self) -> config.Config:
        return config.load(self._invocation.project_dir)

    @contextmanager
    def _open(self, select: Selection = (), *, exact: bool = False) -> Iterator[tuple[Warehouse, Overview]]:
        with self._target.connect() as warehouse:
            yield warehouse, read_overview(warehouse, select, self._as_of, exact=exact)
