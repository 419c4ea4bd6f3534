"""What the commands return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from dbt_assay.model.alerts import Alert, Checked, Incident

FAIL_ON = ("high", "medium", "low", "never")
CLEAN, ALERTED, FAILED = 0, 1, 2  # The exit codes.


@dataclass(frozen=True)
class ScanResult:
    datasets: list[str]  # The datasets whose scan was stored.
    errors: list[str]
    notes: list[str]
    failed: list[str] = field(default_factory=list)  # Datasets with history whose scan model failed.
    retired: list[str] = field(default_factory=list)  # Datasets that no model scans any more.
    job_id: str | None = None  # None if no schedule was due.
    schedules: list[str] = field(default_factory=list)  # The schedules that were due.

    def exit_code(self) -> int:
        return FAILED if self.errors else CLEAN


@dataclass(frozen=True)
class ValidationResult:
    datasets: list[str]  # The datasets whose settings and rules were tried.
    problems: list[str]  # Each begins with its place: the dataset, then the setting or rule.
    private: dict[str, dict[str, str]] = field(default_factory=dict)  # By dataset and column: why it is private.

    def exit_code(self) -> int:
        return FAILED if self.problems else CLEAN


@dataclass(frozen=True)
class Estimate:
    """What a scan would read. The sizes are None where the catalog has none, as for a view."""

    dataset: str
    kind: str
    read_from: str | None
    rows: int | None
    bytes: int | None
    max_scan_rows: int | None


@dataclass(frozen=True)
class PolicyState:
    dataset: str
    policy: str
    is_on: bool
    is_switched: bool  # Whether someone has overridden `assay.yml` with a switch.


@dataclass(frozen=True)
class Notification:
    """What became of a digest, a ticket or a test. `withheld` is for a target outside `notify_targets`."""

    channel: str
    status: Literal["sent", "waiting", "withheld", "failed"]
    summary: str  # What was, or would have been, sent.
    reason: str | None = None  # Why it was not sent.
    alert_ids: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class LinkedTicket:
    incident_id: str
    dataset: str
    channel: str
    key: str
    url: str
    status: str | None = None  # The status in Jira, if Jira was asked and answered.
    error: str | None = None


def exit_code_of(notifications: list[Notification]) -> int:
    return FAILED if any(notification.status == "failed" for notification in notifications) else CLEAN


@dataclass(frozen=True)
class CheckResult:
    datasets: list[Checked]
    open_alerts: list[Alert]  # Acknowledged and muted ones too.
    # The alerts that this check raised and resolved. A fault that came and went since the last check is in both.
    raised: list[Alert]
    resolved: list[Alert]
    incidents: list[Incident] = field(default_factory=list)  # The incidents of the alerts above.
    notifications: list[Notification] = field(default_factory=list)

    def exit_code(self, fail_on: str = "high") -> int:
        if fail_on not in FAIL_ON:
            raise ValueError(f"fail_on must be one of {', '.join(FAIL_ON)}, not {fail_on!r}")
        gate = ALERTED if any(alert.trips(fail_on) for alert in self.open_alerts) else CLEAN
        return max(gate, exit_code_of(self.notifications))


@dataclass(frozen=True)
class ExportResult:
    """What became of an export. `withheld` is for a target outside its `targets`."""

    model: str
    status: Literal["written", "up_to_date", "withheld", "failed"]
    url: str | None = None  # The model's folder, without secrets.
    rows: int = 0
    files: list[str] = field(default_factory=list)  # One for each partition that was written.
    skipped_partitions: int = 0  # How many were there already.
    is_native: bool = False  # Whether the warehouse writes the files itself.
    reason: str | None = None  # Why it was withheld, or failed.

    def exit_code(self) -> int:
        return FAILED if self.status == "failed" else CLEAN


@dataclass(frozen=True)
class RunResult:
    scan: ScanResult
    check: CheckResult
    exports: list[ExportResult] = field(default_factory=list)

    def exit_code(self, fail_on: str = "high") -> int:
        export_codes = [export.exit_code() for export in self.exports]
        return max(self.scan.exit_code(), self.check.exit_code(fail_on), *export_codes)


# Is called with a line of text for each step that a command takes.
Progress = Callable[[str], None]
