"""A dbt project with a chosen target: its configuration, and the dbt commands that inspect it."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dbt.cli.flags import Flags, args_to_context
from dbt.config.runtime import RuntimeConfig
from dbt.flags import set_flags
from dbt_common.context import set_invocation_context
from dbt_common.events.event_manager_client import cleanup_event_logger

from dbt_assay.dbt.command import DbtOutcome, run_dbt
from dbt_assay.dbt.interruption import Interruption
from dbt_assay.dbt.invocation import Invocation
from dbt_assay.dbt.manifest import Manifest
from dbt_assay.model.errors import AssayError, WarehouseError, message_of
from dbt_assay.model.results import Progress

_PARSE_CACHE = "partial_parse.msgpack"
_LISTED_NODE = re.compile(r'\{"unique_id": ".*"\}$', re.MULTILINE)
_UNMATCHED_SELECTOR = re.compile(r"The selection criterion '(.*)' does not match")


def load_config(invocation: Invocation) -> RuntimeConfig:
    """Reads dbt_project.yml and profiles.yml as `dbt run` would, without parsing the models."""
    cleanup_event_logger()
    set_invocation_context(os.environ)
    try:
        flags = Flags(args_to_context(["run", *invocation.arguments()]))
        set_flags(flags)  # type: ignore[no-untyped-call]
        return RuntimeConfig.from_args(flags)
    except Exception as error:  # dbt and its adapters share no exception class.
        message = message_of(error)
        if "Could not find adapter type" in message:
            message += ' Install the runner with the extra of that name: `uv tool install "path/to/clone[postgres]"`.'
        raise WarehouseError(f"Cannot read the dbt project: {message}") from error


class DbtProject:
    def __init__(self, invocation: Invocation, executable: str | None, progress: Progress) -> None:
        """`executable` is the dbt program to run. With None, the runner's own dbt runs in this process."""
        self.invocation = invocation
        self.progress = progress
        self._executable = executable

    @cached_property
    def runtime(self) -> RuntimeConfig:
        """dbt_project.yml and the profile, as they were when last read."""
        return load_config(self.invocation)

    def assay_defaults(self) -> dict[str, Any]:
        """The var `assay_defaults`. The command line overrides the project's own vars, which override global ones."""
        global_vars = self.runtime.vars.vars
        project_vars = global_vars.get(self.runtime.project_name) or {}
        defaults = {**global_vars, **project_vars, **self.invocation.vars}.get("assay_defaults")
        return defaults if isinstance(defaults, dict) else {}

    def dbt(
        self,
        command: Sequence[str],
        invocation: Invocation,
        environment: Mapping[str, str] | None = None,
        interruption: Interruption | None = None,
    ) -> DbtOutcome:
        """Runs a dbt command. If it fails, the outcome has the errors."""
        return run_dbt(command, invocation, self._executable, self.progress, environment, interruption)

    def dbt_or_raise(self, command: Sequence[str]) -> None:
        if errors := self.dbt(command, self.invocation).errors:
            raise AssayError("\n".join([f"dbt {command[0]} failed:", *errors]))

    def parse(self) -> Manifest:
        """Always parses, because the manifest that dbt left in target/ may be another target's."""
        self.progress("Parsing the project")
        with self._scratch_target_path() as directory:
            self.dbt_or_raise(["parse", "--target-path", directory, "--write-json"])
            return Manifest(json.loads(Path(directory, "manifest.json").read_bytes()))

    def select(self, selectors: Sequence[str]) -> tuple[set[str], list[str]]:
        """Returns the ids of the nodes that dbt selects, and the selectors that match no node."""
        self.progress("Selecting through dbt")
        with self._scratch_target_path() as directory:
            selection = [f"--select={selector}" for selector in selectors]
            output = ["--output", "json", "--output-keys", "unique_id"]
            paths = ["--target-path", directory, "--log-path", directory, "--log-file-max-bytes", "0"]
            self.dbt_or_raise(["ls", *selection, *output, *paths])
            log = Path(directory, "dbt.log").read_text(encoding="utf-8")
        node_ids = {json.loads(line)["unique_id"] for line in _LISTED_NODE.findall(log)}
        return node_ids, _UNMATCHED_SELECTOR.findall(log)

    def run_macro(self, macro: str) -> DbtOutcome:
        with self._scratch_target_path() as directory:
            return self.dbt(["run-operation", macro, "--target-path", directory], self.invocation)

    @contextmanager
    def _scratch_target_path(self) -> Iterator[str]:
        """A temporary `--target-path`, so that the project's own artifacts stay as they are for `dbt retry`.

        Only dbt's parse cache is copied in and back out, so that neither side has to parse everything again.
        """
        target_path = Path(self.runtime.project_root, self.runtime.target_path)
        target_path.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target_path) as directory:
            with suppress(FileNotFoundError):
                shutil.copyfile(target_path / _PARSE_CACHE, Path(directory, _PARSE_CACHE))
            yield directory
            with suppress(FileNotFoundError):
                Path(directory, _PARSE_CACHE).replace(target_path / _PARSE_CACHE)
