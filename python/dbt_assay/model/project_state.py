"""What is known of the selected datasets before any metric is read: their scans, diffs, alerts and checks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

import pandas as pd

from dbt_assay.model.alerts import Alert, most_urgent_first
from dbt_assay.model.config import Config
from dbt_assay.model.config.scope import Subject
from dbt_assay.model.decisions import RETIRED, Decisions, Exclusion, Overrides, Unscanned
from dbt_assay.model.deliveries import LINKED, Ticket
from dbt_assay.model.diffs import Diff
from dbt_assay.model.events import EventState
from dbt_assay.model.frames import to_records
from dbt_assay.model.lineage import Lineage
from dbt_assay.model.privacy import Privacy
from dbt_assay.model.results import PolicyState
from dbt_assay.model.scans import Scan, lineage_of, subject_of

_SCAN_FIELDS = ["scan_id", "dataset", "project", "scanned_at", "kind", "period"]
_SERIES_COUNTS = ("ok_series", "anomalous_series", "learning_series", "no_data_series")


@dataclass(frozen=True)
class ProjectState:
    datasets: list[str]  # The selected datasets that have a scan.
    scans: pd.DataFrame  # The scans of every dataset, selected or not, oldest first.
    events: EventState
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    settle: Mapping[str, timedelta] = field(default_factory=dict)  # Read only for a check. See `Overrides`.
    diffs: list[Diff] = field(default_factory=list)  # The last run of every diff, selected or not.
    diff_targets: list[str] = field(default_factory=list)  # The selected datasets with a diff, or an alert from one.
    privacy: Privacy = field(default_factory=Privacy)  # It has redacted the alerts and incidents in `events`.

    @cached_property
    def selected(self) -> list[str]:
        return sorted({*self.datasets, *self.diff_targets})

    @cached_property
    def running_diffs(self) -> list[Diff]:
        """The diffs whose model is still in the project. A scan marks the others as retired."""
        retired = {scan_id for scan_id, event in self.events.unscanned.items() if event.status == RETIRED}
        return [diff for diff in self.diffs if diff.scan_id not in retired]

    @cached_property
    def last_scans(self) -> dict[str, Scan]:
        return {scan["dataset"]: scan for scan in to_records(self.scans.drop_duplicates("dataset", keep="last"))}

    @cached_property
    def lineage(self) -> dict[str, dict[str, Any]]:
        """The `lineage` and `node_id` that each dataset's last scan recorded."""
        return {name: lineage_of(scan) for name, scan in self.last_scans.items()}

    @cached_property
    def graph(self) -> Lineage:
        return Lineage.of(self.last_scans, self.diff_targets)

    @cached_property
    def decisions(self) -> Decisions:
        return Decisions.of(self.events.decisions, self.events.mutes, self.now)

    @cached_property
    def all_alerts(self) -> list[Alert]:
        """The alerts of every dataset, selected or not, with decisions and mutes applied."""
        return most_urgent_first(map(self.decisions.applied_to, self.events.alerts))

    @cached_property
    def alerts(self) -> list[Alert]:
        """The alerts of the selected datasets."""
        selected = set(self.selected)
        return [alert for alert in self.all_alerts if alert.dataset in selected]

    @cached_property
    def tickets(self) -> list[Ticket]:
        """The tickets that are linked to an incident of the selected datasets."""
        incidents = {alert.incident_id for alert in self.alerts}
        tickets = self.events.tickets.values()
        return [ticket for ticket in tickets if ticket.incident_id in incidents and ticket.status == LINKED]

    @cached_property
    def scan_list(self) -> list[dict[str, Any]]:
        """The scans of the selected datasets, newest first."""
        scans = self.scans.loc[self.scans["dataset"].isin(self.datasets), _SCAN_FIELDS]
        excluded = {exclusion.scan_id for exclusion in self.events.exclusions}
        return to_records(scans.assign(is_excluded=scans["scan_id"].isin(excluded)).iloc[::-1])

    @cached_property
    def last_scan_ids(self) -> dict[str, str]:
        return dict(zip(self.scans["dataset"], self.scans["scan_id"], strict=True))

    def subject(self, dataset: str, project: str | None) -> Subject:
        """What a scope can match the dataset by. One that was never scanned has no tags, and the given `project`."""
        return self._subjects.get(dataset) or Subject(dataset, project)

    def project_of(self, dataset: str) -> str | None:
        project_of_diff = next((diff.project for diff in self.diffs if diff.dataset == dataset), None)
        return self.subject(dataset, project_of_diff).project

    def policies_of(self, dataset: str, config: Config) -> list[PolicyState]:
        switches = self.events.switches
        return [
            PolicyState(dataset, name, switches.get((dataset, name), policy.enabled), (dataset, name) in switches)
            for name, policy in config.policies_in_scope(self.subject(dataset, self.project_of(dataset))).items()
        ]

    def scans_of(self, dataset: str) -> list[Scan]:
        """The dataset's scans, oldest first."""
        return self._scans_by_dataset.get(dataset, [])

    def alerts_of(self, dataset: str) -> list[Alert]:
        return list(self._alerts_by_dataset.get(dataset, []))

    def exclusions_of(self, dataset: str) -> list[Exclusion]:
        return [exclusion for exclusion in self.events.exclusions if exclusion.dataset == dataset]

    def overrides(self, dataset: str) -> Overrides:
        return Overrides(tuple(self.exclusions_of(dataset)), self.settle.get(dataset, timedelta()))

    def unscanned(self, dataset: str) -> Unscanned | None:
        """The failure or retirement that came after the dataset's last scan."""
        return self.events.unscanned.get(self.last_scan_ids[dataset])

    def is_retired(self, dataset: str) -> bool:
        event = self.unscanned(dataset)
        return event is not None and event.status == RETIRED

    def is_checked(self, dataset: str) -> bool:
        """Whether a check has seen the dataset's last scan, under the exclusions that hold now."""
        checked = self.events.checked.get(dataset)
        present = (self.last_scan_ids[dataset], self.overrides(dataset).fingerprint)
        return checked is not None and (checked.scan_id, checked.exclusions) == present

    def health(self, figures: pd.DataFrame) -> list[dict[str, Any]]:
        """Takes the rows of `assay_health`, and adds the status that the checks give each selected dataset."""
        rows = [row for row in to_records(figures) if row["dataset"] in self.datasets]
        for row in rows:
            checked = self.events.checked.get(row["dataset"])
            row["open_alerts"] = sum(alert.is_open for alert in self.alerts_of(row["dataset"]))
            row |= {name: getattr(checked, name, None) for name in _SERIES_COUNTS}
            row["status"] = self._health_status(row)
        return rows

    @cached_property
    def _subjects(self) -> dict[str, Subject]:
        return {name: subject_of(scan) for name, scan in self.last_scans.items()}

    @cached_property
    def _scans_by_dataset(self) -> dict[str, list[Scan]]:
        grouped: dict[str, list[Scan]] = {}
        for scan in to_records(self.scans):
            grouped.setdefault(scan["dataset"], []).append(scan)
        return grouped

    @cached_property
    def _alerts_by_dataset(self) -> dict[str, list[Alert]]:
        grouped: dict[str, list[Alert]] = {}
        for alert in self.alerts:
            grouped.setdefault(alert.dataset, []).append(alert)
        return grouped

    def _health_status(self, row: dict[str, Any]) -> str:
        if self.is_retired(row["dataset"]):
            return RETIRED
        if row["open_alerts"]:
            return "anomalous"
        if row["status"] == "no_data":
            return "no_data"
        if not self.is_checked(row["dataset"]):
            return "unchecked"
        return "ok" if row["ok_series"] else "learning"
