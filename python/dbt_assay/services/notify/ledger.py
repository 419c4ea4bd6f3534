"""The stored state that one command notifies from, and its way to add to it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

from dbt_assay.model.alerts import Alert
from dbt_assay.model.config import Config
from dbt_assay.model.digest import Digest, digest_of
from dbt_assay.model.events import Change
from dbt_assay.model.project_state import ProjectState
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.events import append_events


@dataclass(frozen=True)
class Ledger:
    project_state: ProjectState
    project: str  # The dbt project.
    target: str
    report_url: str | None
    store: Callable[[Sequence[Change]], None]  # Each call is committed before it returns.

    @classmethod
    def of(cls, warehouse: Warehouse, project_state: ProjectState, config: Config) -> Self:
        revisions, runtime = count(project_state.events.revision), warehouse.adapter.config

        def store(changes: Sequence[Change]) -> None:
            if changes:
                state = replace(project_state.events, revision=next(revisions))
                append_events(warehouse, state, changes, project_state.last_scan_ids, project_state.now)

        return cls(project_state, runtime.project_name, runtime.target_name, config.report_url, store)

    def digest(self, alerts: Iterable[Alert], resolved: Iterable[Alert] = ()) -> Digest:
        incidents = self.project_state.events.incidents.values()
        return digest_of(
            alerts, incidents, resolved, project=self.project, target=self.target, report_url=self.report_url
        )
