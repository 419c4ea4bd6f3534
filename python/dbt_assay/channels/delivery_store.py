"""What a channel knows of the stored state, and how it adds to it without knowing the warehouse."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from dbt_assay.model.alerts import Alert
from dbt_assay.model.digest import Digest, digest_of
from dbt_assay.model.events import Change
from dbt_assay.model.project_state import ProjectState


@dataclass(frozen=True)
class DeliveryStore:
    project_state: ProjectState
    project: str  # The dbt project.
    target: str
    report_url: str | None
    append: Callable[[Sequence[Change]], None]  # Each call is committed before it returns.

    def digest(self, alerts: Iterable[Alert], resolved: Iterable[Alert] = ()) -> Digest:
        incidents = self.project_state.events.incidents.values()
        return digest_of(
            alerts, incidents, resolved, project=self.project, target=self.target, report_url=self.report_url
        )
