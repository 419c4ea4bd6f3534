"""Running a dbt command, in this process or another, and reading what happened from its log events."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent
from typing import Any

from dbt_assay.dbt.interruption import Interruption, inheritable, is_main_thread
from dbt_assay.dbt.invocation import Invocation
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import Progress

_FILE_LOG_OPTIONS = ("--log-level-file", "debug", "--log-format-file", "debug", "--no-use-colors")
_ERROR_EVENTS = {"RunResultError", "RunResultErrorNoMessage", "MainEncounteredError"}
_NOTE_EVENTS = {"JinjaLogInfo", "JinjaLogWarning"}


@dataclass(frozen=True)
class DbtOutcome:
    invocation_id: str | None
    models: tuple[str, ...]  # The node ids of the models that ran, whatever came of them.
    errors: tuple[str, ...]  # Empty exactly when the command succeeded.
    notes: tuple[str, ...]  # What macros logged.
    failed_models: tuple[str, ...] = ()  # The models that ended in an error, or were skipped after one.

    def logged(self, kind: str) -> list[str]:
        """The package's macros pass results to the runner by logging `Assay <kind>: <text>`. Returns the texts."""
        prefix = f"Assay {kind}: "
        return [note.removeprefix(prefix) for note in self.notes if note.startswith(prefix)]


def own_script(name: str) -> Path:
    """The path of a command in the Python environment that the runner is installed in."""
    return Path(sysconfig.get_path("scripts"), name)


def project_dbt() -> str | None:
    """The `dbt` on PATH. None if there is none or it is the runner's own, which is faster to call in this process."""
    found = shutil.which("dbt")
    if found is None or Path(found).resolve().parent == own_script("dbt").parent.resolve():
        return None
    return found


def run_dbt(
    command: Sequence[str],
    invocation: Invocation,
    executable: str | None,
    progress: Progress,
    environment: Mapping[str, str] | None = None,
    interruption: Interruption | None = None,
) -> DbtOutcome:
    """Runs `executable`, or the runner's own dbt if that is None.

    Ctrl-C raises KeyboardInterrupt. A caller that passes an `interruption` must look at that instead.
    """
    log = _Log(progress)
    arguments = [*command, *invocation.arguments(), *_FILE_LOG_OPTIONS]
    if interruption and not executable and not is_main_thread():
        executable = str(own_script("dbt"))  # Only the main thread can be interrupted.
    child_interruption = interruption or Interruption()
    with _with_environment({**invocation.environment(), **(environment or {})}):
        if executable:
            succeeded = _run_program(executable, arguments, log, child_interruption)
        else:
            succeeded = _run_in_process(arguments, log, interruption)
    if child_interruption.is_requested and not interruption:
        raise KeyboardInterrupt
    errors = () if succeeded else log.distinct_errors()
    return DbtOutcome(log.invocation_id, tuple(log.models), errors, tuple(log.notes), tuple(log.failed_models))


@contextmanager
def _with_environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


@dataclass
class _Log:
    """Collects what matters from dbt's log events, and reports progress as they come."""

    progress: Progress
    invocation_id: str | None = None
    models: list[str] = field(default_factory=list)
    failed_models: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    other_output: list[str] = field(default_factory=list)

    def add_event(self, event: dict[str, Any]) -> None:
        info, data = event["info"], event.get("data", {})
        name = info.get("name")
        message = dedent(info.get("msg", "")).strip()
        self.invocation_id = info.get("invocation_id") or self.invocation_id
        if name == "LogStartLine":
            self.progress(f"Running {data['node_info']['node_name']} ({data['index']} of {data['total']})")
        elif name in ("LogModelResult", "SkippingDetails"):
            self.models.append(data["node_info"]["unique_id"])
            if name == "SkippingDetails" or data["status"] == "error":
                self.failed_models.append(self.models[-1])
        elif name in _ERROR_EVENTS:
            self.errors.append(message.removeprefix("Encountered an error:\n"))
        elif name in _NOTE_EVENTS:
            self.notes.append(message)
        elif info.get("level") == "error":
            self.other_output.append(message)

    def add_line(self, line: str) -> None:
        """Takes a line of output from a dbt that logs JSON. A crash, or a macro, may print other text."""
        try:
            event = json.loads(line)
        except ValueError:
            event = None
        if isinstance(event, dict) and "info" in event:
            self.add_event(event)
        else:
            self.other_output.append(line.rstrip())

    def distinct_errors(self) -> tuple[str, ...]:
        """Why the command failed. If dbt logged no error, the end of its other output is the best clue."""
        if self.errors:
            return tuple(dict.fromkeys(self.errors))
        return ("\n".join(["dbt failed.", *self.other_output[-20:]]),)


def _run_program(executable: str, arguments: list[str], log: _Log, interruption: Interruption) -> bool:
    try:
        with inheritable():
            process = subprocess.Popen(
                [executable, *arguments, "--log-format", "json", "--log-level", "info", "--no-quiet"],
                process_group=0,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                env={**os.environ, "DO_NOT_TRACK": "1", "PYTHONUNBUFFERED": "1"},
            )
    except OSError as error:
        raise AssayError(f"Cannot start {executable}, the dbt on PATH: {error.strerror}.") from error
    with process, interruption.of_child(process):
        for line in process.stdout or ():
            log.add_line(line)
    return process.returncode == 0


def _run_in_process(arguments: list[str], log: _Log, interruption: Interruption | None) -> bool:
    from dbt.cli.main import dbtRunner
    from dbt_common.events.base_types import EventMsg
    from dbt_common.events.event_manager_client import cleanup_event_logger
    from dbt_common.events.functions import msg_to_dict

    def listen(event: EventMsg) -> None:
        if event.info.level != "debug":
            log.add_event(msg_to_dict(event))

    # Some dbt commands move into the project's folder and stay there, and macros may print.
    try:
        with (
            chdir(Path.cwd()),
            redirect_stdout(sys.stderr),
            interruption.of_this_process() if interruption else nullcontext(),
        ):
            result = dbtRunner(callbacks=[listen]).invoke([*arguments, "--log-level", "none"])
        if isinstance(result.exception, KeyboardInterrupt):
            raise result.exception
    except KeyboardInterrupt:
        if interruption and interruption.is_requested:
            return False
        raise
    finally:
        cleanup_event_logger()
        _release_database_files()
    if result.exception:
        log.other_output.append(str(result.exception))
    return result.success


def _release_database_files() -> None:
    """dbt-duckdb keeps its file locked until the process ends, which would shut every other process out."""
    if connections := sys.modules.get("dbt.adapters.duckdb.connections"):
        connections.DuckDBConnectionManager.close_all_connections()
