"""The Python API: a dbt project, with a method for each command."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from dbt_assay.dbt.invocation import StrPath
from dbt_assay.jobs.job import Job
from dbt_assay.model.alerts import Alert, Incident
from dbt_assay.model.decisions import Exclusion, Mute
from dbt_assay.model.investigations import Investigation
from dbt_assay.model.removals import Removal
from dbt_assay.model.results import (
    CheckResult,
    Estimate,
    ExportResult,
    LinkedTicket,
    Notification,
    PolicyState,
    Progress,
    RunResult,
    ScanResult,
    ValidationResult,
)
from dbt_assay.model.selection import Selection
from dbt_assay.server import DEFAULT_HOST, DEFAULT_PORT
from dbt_assay.server import commands as serving
from dbt_assay.services import retention as retention_service
from dbt_assay.services import run as run_service
from dbt_assay.services.check import backtest as backtest_service
from dbt_assay.services.check import commands as check_service
from dbt_assay.services.check.backtest import BacktestResult
from dbt_assay.services.context import Context
from dbt_assay.services.decisions import commands as decision_service
from dbt_assay.services.export import commands as export_service
from dbt_assay.services.init import commands as init_service
from dbt_assay.services.init.result import InitResult
from dbt_assay.services.investigate import commands as investigate_service
from dbt_assay.services.jobs import commands as job_service
from dbt_assay.services.notify import commands as notify_service
from dbt_assay.services.report import commands as report_service
from dbt_assay.services.scan import commands as scan_service
from dbt_assay.services.suggest import commands as suggest_service
from dbt_assay.services.suggest.result import Suggestion
from dbt_assay.store.users import Users


class Project:
    """A dbt project and target. The arguments are the command line's options; faults raise `AssayError`.

    No connection outlasts a call. dbt keeps global state, so make one call at a time in a process.
    Wherever a method takes an id, a unique prefix will do.
    """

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
        self.context = Context(
            project_dir,
            profiles_dir=profiles_dir,
            target=target,
            vars=vars,
            as_of=as_of,
            progress=progress,
            in_process=in_process,
        )

    def health(self, select: Selection = ()) -> list[dict[str, Any]]:
        """Each dataset's status and figures today."""
        return check_service.health(self.context, select)

    def backtest(
        self, select: Selection = (), *, policies: Sequence[str] = (), start: str | date | None = None
    ) -> BacktestResult:
        """What the policies (default: those in force) would have raised from `start` on. Stores nothing."""
        return backtest_service.backtest(self.context, select, policies=policies, start=start)

    def run(self, select: Selection = (), *, due: bool = False) -> RunResult:
        """Scans, checks and exports, also when some scans fail. With `due`, scans for the schedules that are due."""
        return run_service.run(self.context, select, due=due)

    def check(self, select: Selection = ()) -> CheckResult:
        """Judges what has been scanned since the last check, stores the alerts, and notifies."""
        return check_service.check(self.context, select)

    def scan(
        self, select: Selection = (), *, start: str | date | None = None, end: str | date | None = None
    ) -> ScanResult:
        """Runs the scan models as a job, or with `start` measures a past range again. Failed scans are in `errors`."""
        return scan_service.scan(self.context, select, start=start, end=end)

    def estimate(
        self, select: Selection = (), *, start: str | date | None = None, end: str | date | None = None
    ) -> list[Estimate]:
        """What `scan` would read, from the catalog. Reads no dataset and stores nothing."""
        return scan_service.estimate(self.context, select, start=start, end=end)

    def validate(self, select: Selection = ()) -> ValidationResult:
        """Tries every setting and rule, those of dbt tests too, against the warehouse. Reads no dataset's rows."""
        return scan_service.validate(self.context, select)

    def users(self) -> Users:
        """Those who may use the server."""
        return serving.users(self.context)

    def serve(self, *, host: str = DEFAULT_HOST, port: int = DEFAULT_PORT) -> None:
        """Serves the API and the pages, and runs the schedules, until interrupted. Port 0 takes a free one."""
        serving.serve(self.context, host=host, port=port)

    def jobs(self, select: Selection = ()) -> list[Job]:
        """Newest first. While `is_busy`, only those of this machine that the warehouse has not seen to their end."""
        return job_service.jobs(self.context, select)

    def is_busy(self) -> bool:
        """Whether a job on this machine has the warehouse to itself, as on DuckDB."""
        return job_service.is_busy(self.context)

    def cancel(self, job_id: str) -> Job:
        """Asks a job to stop, and returns it as it stood. It is the job that then interrupts its own dbt."""
        return job_service.cancel(self.context, job_id)

    def alerts(self, select: Selection = (), *, status: str | None = None) -> list[Alert]:
        """The stored alerts, open ones first; with `status`, only those that have it."""
        return decision_service.alerts(self.context, select, status=status)

    def alerts_and_incidents(
        self, select: Selection = (), *, status: str | None = None
    ) -> tuple[list[Alert], list[Incident]]:
        """`alerts`, and the incidents that they belong to."""
        return decision_service.alerts_and_incidents(self.context, select, status=status)

    def acknowledge(self, alert_id: str, select: Selection = ()) -> list[Alert]:
        """Keeps an alert, or those that an incident has now, from tripping a gate. Returns them as they now are."""
        return decision_service.acknowledge(self.context, alert_id, select)

    def accept(self, alert_id: str, select: Selection = ()) -> list[Alert]:
        """Resolves an alert, or those of an incident, and makes its last level the new normal."""
        return decision_service.accept(self.context, alert_id, select)

    def mute(
        self, select: Selection = (), *, until: str | date, policy: str | Sequence[str] = (), reason: str | None = None
    ) -> list[Mute]:
        """Silences datasets (default: all) under policies (default: all) until an ISO time, or for as long as `2h`."""
        return decision_service.mute(self.context, select, until=until, policy=policy, reason=reason)

    def mutes(self, select: Selection = ()) -> list[Mute]:
        """The mutes in force."""
        return decision_service.mutes(self.context, select)

    def unmute(self, mute_id: str) -> list[Mute]:
        """Lifts a mute, and returns it."""
        return decision_service.unmute(self.context, mute_id)

    def scans(self, select: Selection = ()) -> list[dict[str, Any]]:
        """The scans in history, newest first."""
        return decision_service.scans(self.context, select)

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
        return decision_service.exclude(self.context, scan_id, select=select, start=start, end=end, reason=reason)

    def exclusions(self, select: Selection = ()) -> list[Exclusion]:
        return decision_service.exclusions(self.context, select)

    def include(self, exclusion_id: str) -> list[Exclusion]:
        """Undoes an exclusion, given by its own id or its scan's, and returns it."""
        return decision_service.include(self.context, exclusion_id)

    def policies(self, select: Selection = ()) -> list[PolicyState]:
        """For each dataset, the policies whose scope holds it."""
        return decision_service.policies(self.context, select)

    def switch(self, policy: str, select: Selection, *, on: bool | None) -> list[PolicyState]:
        """Turns a policy on or off for these datasets from the next check on. With None, `assay.yml` decides again."""
        return decision_service.switch(self.context, policy, select, on=on)

    def test_channels(self, names: str | Sequence[str] = ()) -> list[Notification]:
        """Sends a test message to these channels (default: all), on any target. Needs no warehouse."""
        return notify_service.test_channels(self.context, names)

    def create_ticket(
        self,
        alert_id: str,
        *,
        channel: str | None = None,
        project: str | None = None,
        issue_type: str | None = None,
        summary: str | None = None,
        description: str | None = None,
    ) -> LinkedTicket:
        """Makes the Jira ticket of an incident, given by its own id or an alert's. If it has one, returns that."""
        return notify_service.create_ticket(
            self.context,
            alert_id,
            channel=channel,
            project=project,
            issue_type=issue_type,
            summary=summary,
            description=description,
        )

    def tickets(self, select: Selection = ()) -> list[LinkedTicket]:
        """The linked tickets, each with its status in Jira or the error that asking gave."""
        return notify_service.tickets(self.context, select)

    def unlink_ticket(self, ticket: str) -> LinkedTicket:
        """Forgets a ticket, given by its key or an id. No route makes the incident another; `create_ticket` does."""
        return notify_service.unlink_ticket(self.context, ticket)

    def export(self, model: str, url: StrPath) -> ExportResult:
        """Writes as Parquet, under `url`, the partitions of a built model that are not there yet."""
        return export_service.export(self.context, model, url)

    def report(self, select: Selection = (), *, output: StrPath | None = None) -> Path:
        """Writes the pages as one HTML file, by default in dbt's target folder, and returns its path."""
        return report_service.report(self.context, select, output=output)

    def investigate(
        self,
        dataset: str,
        column: str | None = None,
        *,
        rule: str | None = None,
        limit: int | None = None,
        start: str | date | None = None,
        end: str | date | None = None,
    ) -> Investigation:
        """A dataset's rules with rows that break them, and a column's patterns and values, live. Stores nothing."""
        return investigate_service.investigate(
            self.context, dataset, column, rule=rule, limit=limit, start=start, end=end
        )

    def suggest(self, select: Selection = ()) -> list[Suggestion]:
        """The `id`, `timestamp` and expectations that each dataset's stored profile supports. Reads no dataset."""
        return suggest_service.suggestions(self.context, select)

    def init(self, select: Selection = (), *, exclude: Selection = (), group: str | None = None) -> InitResult:
        """Adds the package and this target, and a scan model for each selected dataset, or one named after `group`.

        A selection may hold dbt's selectors too. If anything fails, the project's files are as they were.
        """
        return init_service.init(self.context, select, exclude=exclude, group=group)

    def prune(self, select: Selection = (), *, dry_run: bool = False) -> Removal:
        """Deletes superseded measurements, and what is older than `retention`."""
        return retention_service.prune(self.context, select, dry_run=dry_run)

    def forget(
        self, select: Selection = (), *, column: str | None = None, value: str | None = None, dry_run: bool = False
    ) -> Removal:
        """Deletes the selected datasets or, if one is given, only a column or a value of theirs (default: of all)."""
        return retention_service.forget(self.context, select, column=column, value=value, dry_run=dry_run)
