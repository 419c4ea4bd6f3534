"""The command line in processes of its own, forked so that each does not load dbt again."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import mkstemp
from typing import Any

from integration_tests.harness.project import Project
from integration_tests.harness.stored import day

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "dbt.cli.main", "dbt_assay.project"])


@dataclass(frozen=True)
class Fatal:
    """The process gets a SIGKILL when this function has returned from a call whose arguments hold the text."""

    module: str
    path: str
    text: str = ""

    def install(self) -> None:
        *owners, name = self.path.split(".")
        owner: Any = import_module(self.module)
        for each in owners:
            owner = getattr(owner, each)
        function: Callable[..., Any] = getattr(owner, name)

        def dying(*arguments: Any, **options: Any) -> Any:
            result = function(*arguments, **options)
            if self.text in " ".join(each for each in arguments if isinstance(each, str)):
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        setattr(owner, name, dying)


def after_statement(text: str) -> Fatal:
    """Before its commit, whether it is dbt's or the runner's."""
    return Fatal("dbt.adapters.sql.connections", "SQLConnectionManager.add_query", text)


@dataclass(frozen=True)
class Command:
    process: BaseProcess
    log: Path

    @property
    def output(self) -> str:
        return self.log.read_text(encoding="utf-8")

    def ends_with(self, *codes: int) -> str:
        self.process.join(120)
        self.process.kill()
        assert self.process.exitcode in codes, self.output
        return self.output


def start(
    project: Project,
    number: float,
    *arguments: str,
    folder: Path | None = None,
    fatal: Fatal | None = None,
    has_locks: bool = True,
) -> Command:
    """`folder` is another copy of the project. Without `has_locks`, the runner does not use those of Postgres."""
    place = str(folder or project.directory)
    flags = ["--as-of", day(number).isoformat(), "--project-dir", place, "--profiles-dir", place]
    handle, log = mkstemp(suffix=".log", dir=place)
    os.close(handle)
    process = _CONTEXT.Process(target=_run, args=([*arguments, *flags], log, fatal, has_locks))
    process.start()
    return Command(process, Path(log))


def _run(arguments: Sequence[str], log: str, fatal: Fatal | None, has_locks: bool) -> None:
    from dbt_assay.cli import main
    from dbt_assay.store.engines.postgres import Postgres

    Postgres.has_locks = has_locks
    os.environ["PATH"] = ""  # With no dbt there, the runner's own runs in this process.
    if fatal:
        fatal.install()
    with Path(log).open("w", buffering=1, encoding="utf-8") as sys.stdout:
        sys.stderr = sys.stdout
        try:
            main(list(arguments))
        finally:
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
