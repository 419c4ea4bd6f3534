"""The methods of `Project` that list alerts, mutes and scans, and record what people decide about them."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from dbt_assay.alerts import STATUSES, Alert, Incident, by_incident
from dbt_assay.base import Commands
from dbt_assay.config.policies import BUILT_IN
from dbt_assay.errors import AssayError
from dbt_assay.life import requests
from dbt_assay.life.decisions import ACCEPTED, ACKNOWLEDGED, Decisions, Exclusion, Lifted, Mute
from dbt_assay.life.storage import store
from dbt_assay.results import PolicyState
from dbt_assay.selection import Selection, patterns_of


class AlertCommands(Commands):
    """Wherever a method takes an id, a unique prefix will do."""

    def alerts(self, select: Selection = (), *, status: str | None = None) -> list[Alert]:
        """The stored alerts, open ones first; with `status`, only those that have it."""
        return self.alerts_and_incidents(select, status=status)[0]

    def alerts_and_incidents(
        self, select: Selection = (), *, status: str | None = None
    ) -> tuple[list[Alert], list[Incident]]:
        """`alerts`, and the incidents that they belong to."""
        if status not in (None, *STATUSES):
            raise AssayError(f'status must be one of {", ".join(STATUSES)}, not "{status}".')
        with self._open(select) as (_, overview):
            alerts = [alert for alert in overview.alerts if status in (None, alert.status)]
        incidents = overview.state.incidents
        return alerts, [incidents[key] for key in by_incident(alerts) if key in incidents]

    def acknowledge(self, alert_id: str, select: Selection = ()) -> list[Alert]:
        """Keeps an alert, or those that an incident has now, from tripping a gate. Returns them as they now are."""
        return self._decide(alert_id, ACKNOWLEDGED, select)

    def accept(self, alert_id: str, select: Selection = ()) -> list[Alert]:
        """Resolves an alert, or those of an incident, and makes its last level the new normal."""
        return self._decide(alert_id, ACCEPTED, select)

    def mute(
        self, select: Selection = (), *, until: str | date, policy: str | Sequence[str] = (), reason: str | None = None
    ) -> list[Mute]:
        """Silences datasets (default: all) under policies (default: all) until an ISO time, or for as long as `2h`."""
        policies, valid = [policy] if isinstance(policy, str) else policy, [*BUILT_IN, *self._config().policies]
        with self._open(select, exact=True) as (warehouse, overview):
            datasets = overview.selected if patterns_of(select) else []
            mutes = requests.mutes(datasets, policies, valid, requests.mute_end(until, overview.now), reason)
            store(warehouse, overview, mutes)
        return mutes

    def mutes(self, select: Selection = ()) -> list[Mute]:
        """The mutes in force."""
        with self._open(select) as (_, overview):
            covered = {None, *overview.selected}
            return [mute for mute in overview.state.mutes if mute.ends_at > overview.now and mute.dataset in covered]

    def unmute(self, mute_id: str) -> list[Mute]:
        """Lifts a mute, and returns it."""
        with self._open() as (warehouse, overview):
            mutes = overview.state.mutes
            chosen = requests.full_id(mute_id, (mute.decision_id for mute in mutes), "mute", "assay mute --list")
            store(warehouse, overview, [Lifted(chosen)])
        return [mute for mute in mutes if mute.decision_id == chosen]

    def scans(self, select: Selection = ()) -> list[dict[str, Any]]:
        """The scans in history, newest first."""
        with self._open(select) as (_, overview):
            return overview.scan_list

    def exclude(
        self,
        scan_id: str | None = None,
        *,
        select: Selection = (),
        start: str | date | None = None,
        end: str | date | None = None,
        reason: str | None = None,
    ) -> list[Exclusion]:
        """Keeps a scan, or the selected datasets' periods from `start` to `end`, from being judged or learned from."""
        if (scan_id is None) == (start is None) or (start is None and end is not None):
            raise AssayError("Give either a scan's id, or --select with --from and perhaps --to.")
        if start is not None and not patterns_of(select):
            raise AssayError("--from needs --select. To exclude that time from every dataset, write --select '*'.")
        with self._open(select, exact=True) as (warehouse, overview):
            scans = overview.scans[overview.scans["dataset"].isin(overview.datasets)]
            exclusions = (
                [requests.scan_exclusion(str(scan_id), scans, reason)]
                if start is None
                else requests.period_exclusions(scans, start, end, reason)
            )
            store(warehouse, overview, exclusions)
        return exclusions

    def exclusions(self, select: Selection = ()) -> list[Exclusion]:
        with self._open(select) as (_, overview):
            return [exclusion for dataset in overview.datasets for exclusion in overview.exclusions_of(dataset)]

    def include(self, exclusion_id: str) -> list[Exclusion]:
        """Undoes an exclusion, given by its own id or its scan's, and returns it."""
        with self._open() as (warehouse, overview):
            standing = overview.state.exclusions
            ids = (each for exclusion in standing for each in (exclusion.decision_id, exclusion.scan_id) if each)
            chosen = requests.full_id(exclusion_id, ids, "exclusion", "assay scans --excluded")
            undone = [exclusion for exclusion in standing if chosen in (exclusion.decision_id, exclusion.scan_id)]
            store(warehouse, overview, {Lifted(exclusion.decision_id) for exclusion in undone})
        return undone

    def policies(self, select: Selection = ()) -> list[PolicyState]:
        """For each dataset, the policies whose scope holds it."""
        config = self._config()
        with self._open(select) as (_, overview):
            return [state for dataset in overview.selected for state in overview.policies_of(dataset, config)]

    def switch(self, policy: str, select: Selection, *, on: bool | None) -> list[PolicyState]:
        """Turns a policy on or off for these datasets from the next check on. With None, `assay.yml` decides again."""
        config = self._config()
        with self._open(select, exact=True) as (warehouse, overview):
            states = [state for dataset in overview.selected for state in overview.policies_of(dataset, config)]
            store(warehouse, overview, requests.switches(policy, states, on))
        return [
            state for state in self.policies(select) if state.policy == policy and state.dataset in overview.selected
        ]

    def _decide(self, alert_id: str, status: str, select: Selection) -> list[Alert]:
        with self._open(select, exact=True) as (warehouse, overview):
            taken = requests.decide(alert_id, overview.alerts, status)
            store(warehouse, overview, set(taken) - set(overview.state.decisions))
        decisions, ids = Decisions.of(taken, overview.state.mutes, overview.now), {each.alert_id for each in taken}
        return [decisions.applied_to(alert) for alert in overview.alerts if alert.alert_id in ids]
