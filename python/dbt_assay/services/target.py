"""One target of a dbt project: connecting to its warehouse, and the locks that keep commands on it apart."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote

from dbt_assay.dbt.command import DbtOutcome
from dbt_assay.dbt.interruption import Interruption
from dbt_assay.dbt.invocation import Invocation
from dbt_assay.dbt.project import DbtProject, load_config
from dbt_assay.jobs.job import WAITING
from dbt_assay.jobs.lock import RunLock
from dbt_assay.model.alerts import digest
from dbt_assay.model.errors import AssayError
from dbt_assay.store.connection import Warehouse, connect
from dbt_assay.store.engines import dialect_of
from dbt_assay.store.format import HISTORY, require_known_format
from dbt_assay.store.location import (
    NOT_INSTALLED,
    PLACES_MACRO,
    Places,
    default_places,
    logged_places,
    overrides_naming,
)

LOCK_POLL_SECONDS = 0.2
_OFFLINE_COMMANDS = ("deps", "ls", "parse")  # These dbt commands open no connection.


class Target(DbtProject):
    _places: Places | None = None

    @property
    def is_located(self) -> bool:
        """Whether it is known where history is, so that a connection needs no dbt run first."""
        return self._places is not None

    @property
    def is_exclusive(self) -> bool:
        """Whether only one process can be connected at a time, as on DuckDB."""
        return dialect_of(self.runtime.credentials.type).is_exclusive

    @property
    def jobs_directory(self) -> Path:
        runtime = self.runtime
        return Path(runtime.project_root, runtime.target_path, "assay_jobs", quote(runtime.target_name, safe=""))

    def dbt(
        self,
        command: Sequence[str],
        invocation: Invocation,
        environment: Mapping[str, str] | None = None,
        interruption: Interruption | None = None,
    ) -> DbtOutcome:
        with nullcontext() if command[0] in _OFFLINE_COMMANDS else self._run_lock_if_exclusive():
            return super().dbt(command, invocation, environment, interruption)

    def nodes(self) -> dict[str, Any]:
        """The manifest's nodes. This runs dbt, so do not call it while connected."""
        nodes: dict[str, Any] = self.parse().content["nodes"]
        return nodes

    @contextmanager
    def connect(self) -> Iterator[Warehouse]:
        """Waits for the run lock on DuckDB, and refuses a history of an unknown format."""
        self.runtime = load_config(self.invocation)
        places = self._locate()
        with self._run_lock_if_exclusive():
            with connect(self.runtime, places.models) as warehouse:
                if all(warehouse.owner(marker) in owners for marker, owners in places.owners.items()):
                    require_known_format(warehouse)
                    yield warehouse
                    return
            # Another target has claimed or taken over a history since the places were found.
            self._places = self._ask_places()
            with connect(self.runtime, self._places.models) as warehouse:
                require_known_format(warehouse)
                yield warehouse

    def connect_beside_dbt(self) -> AbstractContextManager[Warehouse]:
        """Connects without touching dbt's global state, so dbt may be running in this process meanwhile.

        The target must be located already, and must not be exclusive.
        """
        return connect(self.runtime, self._locate().models)

    def run_lock(self) -> AbstractContextManager[None]:
        """Waits until no job runs from this folder, and lets none start during the block."""
        return RunLock(self.jobs_directory).held(lambda: self.progress(WAITING))

    def check_lock(self) -> AbstractContextManager[None]:
        """Lets one check or forget run from this folder at a time.

        It is not the run lock, because a scan that hangs must not hold up a check.
        """
        if self.is_exclusive:
            return nullcontext()
        return RunLock(self.jobs_directory / "checks").held(lambda: self.progress("Waiting for another check."))

    @contextmanager
    def locked(self, purpose: str, waiting: str, on_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Holds the warehouse's lock for this history and purpose against runners on any machine, if it has locks.

        While another runner holds it, the message `waiting` is shown once and `on_waiting` is called at each attempt.
        """
        if not dialect_of(self.runtime.credentials.type).has_locks:
            yield
            return
        history = self._locate().models[HISTORY]
        key = int(digest(history.schema, history.identifier, purpose)[:15], 16)
        with self.connect_beside_dbt() as warehouse:
            if not warehouse.try_lock(key):
                self.progress(waiting)
                while not warehouse.try_lock(key):
                    on_waiting()
                    time.sleep(LOCK_POLL_SECONDS)
            yield

    def _run_lock_if_exclusive(self) -> AbstractContextManager[None]:
        return self.run_lock() if self.is_exclusive else nullcontext()

    def _locate(self) -> Places:
        """The first call may run dbt, so it must not be made while connected."""
        if self._places is None:
            self._places = self._ask_places() if overrides_naming(self.runtime) else default_places(self.runtime)
        return self._places

    def _ask_places(self) -> Places:
        self.progress("Asking dbt where the history is")
        outcome = self.run_macro(PLACES_MACRO)
        if any("could not find a macro" in error for error in outcome.errors):
            raise AssayError(f"{NOT_INSTALLED} If it is installed, update it to the runner's release.")
        if outcome.errors:
            raise AssayError("\n".join(["dbt could not tell where the history is:", *outcome.errors]))
        return logged_places(outcome.logged("places")[0])
