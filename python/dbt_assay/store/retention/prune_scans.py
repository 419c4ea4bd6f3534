"""What `assay prune` deletes from one dataset's scans. docs/retention.md lists what stays, and why."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import pandas as pd

from dbt_assay.alerting import schedule, settling
from dbt_assay.alerting.plan import learning_start
from dbt_assay.alerting.policies import differences, late_rows, rules, schema
from dbt_assay.model.alerts import Alert, Checked
from dbt_assay.model.frames import to_values
from dbt_assay.model.periods import period_ends
from dbt_assay.store.dialect import Dialect
from dbt_assay.store.retention.statements import any_of, is_in, none_of

# A scan reads the labels of segments and groups that were stored this far back.
_LABELS_READ_FOR = timedelta(days=90)
# A period's row count goes only with its scan, because checks learn `settle` and find late rows from it.
_IS_PERIOD_COUNT = (
    "record = 'metric' and metric = 'record_count' and period is not null and segment is null and column_name is null"
)
_IS_MEASUREMENT = f"record in ('metric', 'observation') and {none_of(_IS_PERIOD_COUNT)}"
# The rows that stay for as long as their scan is listed.
IS_KEPT_WITH_SCAN = any_of(["record in ('scan', 'high_cardinality')", _IS_PERIOD_COUNT])
_POLICIES_WITHOUT_PAST = (late_rows.POLICY, schema.POLICY, differences.POLICY)


@dataclass(frozen=True)
class ScanRetention:
    """Works out the cutoff of one dataset, and from that the SQL conditions for its rows that may go."""

    dialect: Dialect
    own_rows: str  # The SQL condition that a row belongs to the dataset.
    scans: pd.DataFrame  # Oldest first.
    observations: pd.DataFrame  # Those that no later scan has superseded.
    open_alerts: list[Alert]
    last_check: Checked | None
    retention_start: datetime  # The present time, less the `retention`.
    is_default_retention: bool  # If the user has set none, all that the next check learns from stays too.

    @cached_property
    def cutoff_without_alerts(self) -> datetime:
        learning_from = self._next_check_learns_from() if self.is_default_retention else None
        return min(self.retention_start, learning_from or self.retention_start)

    @cached_property
    def cutoff(self) -> datetime:
        """History stays from this time on. It includes what open alerts need, since each check judges them again."""
        starts = [self.cutoff_without_alerts]
        for alert in self.open_alerts:
            if alert.policy in _POLICIES_WITHOUT_PAST:
                continue
            starts.append(alert.observed_at)
            times = self._observations_of(alert.period)["observed_at"]
            if alert.policy != rules.POLICY and len(times):
                starts.append(learning_start(to_values(times), alert.observed_at, alert.period))
        return min(starts)

    @cached_property
    def is_old(self) -> str:
        """The SQL condition that a row is too old to keep, and may go while its scan is still listed."""
        dialect, literal = self.dialect, self.dialect.literal

        row_cutoff = f"case when period is null then {literal(self.cutoff)} else {literal(self._period_cutoff)} end"
        # The periods of the present baseline keep their observations, so that their row counts still show.
        is_baseline_period = (
            f"record = 'observation' and period is not null and recorded_at >= {literal(self._baseline_start)}"
        )
        old_measurement = f"{_IS_MEASUREMENT} and observed_at < {row_cutoff} and {none_of(is_baseline_period)}"

        first_kept_at = self._recorded_at(len(self._old_scans))
        of_old_scan = f"scanned_at < {literal(self.cutoff)} and recorded_at < {literal(first_kept_at)}"
        keeps_schema = is_in(dialect, "scan_id", self._scans_keeping_schema & set(self._old_scans["scan_id"]))
        old_schema = f"record in ('column', 'rule', 'checkpoint') and {of_old_scan} and {none_of(keeps_schema)}"

        labels_read_from = literal(datetime.now(UTC) - _LABELS_READ_FOR)
        old_label = f"record = 'label' and {of_old_scan} and recorded_at < {labels_read_from}"

        is_kept_whole = is_in(dialect, "scan_id", self._scans_kept_whole)
        old_rows = any_of([old_measurement, old_schema, old_label])
        return f"{self._is_before_last_scan} and {none_of(is_kept_whole)} and {old_rows}"

    @property
    def may_be_superseded(self) -> str:
        """The SQL condition that a row is a measurement that is not old. It goes if its observation is superseded."""
        return f"{self._is_before_last_scan} and {_IS_MEASUREMENT} and {none_of(self.is_old)}"

    def unneeded_scans(self) -> set[str]:
        """Returns the ids of the old scans that will have no figures left, and that no check reads."""
        scans, observations = self.scans, self.observations
        with_current_periods = set(observations.loc[observations["period"].notna(), "scan_id"])
        needed = self._scans_keeping_schema | (with_current_periods & set(self._baseline_scans["scan_id"]))

        # Checks learn the usual wait between scans from the last regular ones.
        is_overdue = any(alert.metric == schedule.SCAN_OVERDUE for alert in self.open_alerts)
        regular_count = schedule.GAPS_KEPT + 1 if is_overdue or self.is_default_retention else 1
        needed |= set(scans.loc[scans["kind"] != "historic", "scan_id"].tail(regular_count))

        # Checks learn `settle` from the scans of the last periods. They look two periods further back and take each
        # at its longest, for which four more are enough.
        if period := scans["period"].iloc[-1]:
            settle_learned_from = self._observations_of(period)["observed_at"].tail(settling.PERIODS + 4).min()
            needed |= set(scans.loc[scans["scanned_at"] >= settle_learned_from, "scan_id"])
        return set(self._old_scans["scan_id"]) - needed

    def _next_check_learns_from(self) -> datetime | None:
        """Returns the time of the first observation that the next check may learn from, if the baseline has any."""
        period = self.scans["period"].fillna("").iloc[-1] or None
        observations = self._observations_of(period)
        observations = observations[observations["scan_id"].isin(self._baseline_scans["scan_id"])]
        if observations.empty:
            return None
        return learning_start(
            to_values(observations["observed_at"]), self._next_check_judges_from(observations), period
        )

    def _next_check_judges_from(self, observations: pd.DataFrame) -> datetime:
        """The next check judges what is unchecked, and the periods that the next scan's lookback measures again.

        That lookback reaches no further back than that of the last regular scan that was checked.
        """
        check = self.last_check
        scan_ids, kinds = list(self._baseline_scans["scan_id"]), list(self._baseline_scans["kind"])
        last_checked = scan_ids.index(check.scan_id) if check and check.scan_id in scan_ids else len(scan_ids) - 1
        last_regular = max((index for index in range(last_checked + 1) if kinds[index] != "historic"), default=0)
        is_recent = observations["scan_id"].isin(scan_ids[last_regular:])
        times: list[datetime] = to_values(observations.loc[is_recent, "observed_at"])
        if not (check and check.first_judged_at and check.last_judged_at):
            return min(times, default=self.retention_start)
        # Periods that were backfilled from before the first check are never judged.
        return max(check.first_judged_at, min([check.last_judged_at, *times]))

    def _observations_of(self, period: str | None) -> pd.DataFrame:
        """Returns the observations of one kind of period, or of full scans for None, the oldest first."""
        is_of_period = self.observations["period"].fillna("") == (period or "")
        return self.observations[is_of_period].sort_values("observed_at")

    def _recorded_at(self, scan_index: int) -> datetime:
        time: datetime = self.scans["recorded_at"].iloc[scan_index].to_pydatetime()
        return time

    @cached_property
    def _is_before_last_scan(self) -> str:
        """The SQL condition that leaves out the last scan, and any scan that is stored while prune runs."""
        return f"{self.own_rows} and recorded_at < {self.dialect.literal(self._recorded_at(-1))}"

    @cached_property
    def _old_scans(self) -> pd.DataFrame:
        """The scans before the first that is young enough to stay. Deleting a later one could join two baselines."""
        earlier = self.scans.iloc[:-1]
        return earlier[(earlier["scanned_at"] < self.cutoff).cummin()]

    @cached_property
    def _baseline_start(self) -> datetime:
        """When the first scan since the last change of baseline was recorded."""
        baselines = list(self.scans["baseline"].fillna(""))
        of_others = [index for index, baseline in enumerate(baselines) if baseline != baselines[-1]]
        return self._recorded_at(of_others[-1] + 1 if of_others else 0)

    @cached_property
    def _baseline_scans(self) -> pd.DataFrame:
        return self.scans[self.scans["recorded_at"] >= self._baseline_start]

    @cached_property
    def _period_cutoff(self) -> datetime:
        """The cutoff for periods, which is earlier because a period that ends after the cutoff stays whole."""
        starts = [self.cutoff]
        for period in set(self.observations["period"].dropna()) - {"older"}:
            times = self._observations_of(period)["observed_at"]
            ending_later = times[period_ends(times, period, self.scans["timezone"].iloc[-1]) > self.cutoff]
            starts += to_values(ending_later.head(1))
        return min(starts)

    @cached_property
    def _scans_kept_whole(self) -> set[str]:
        """The last scan, and those that today's figures come from."""
        return {self.scans["scan_id"].iloc[-1], *self.observations.loc[self.observations["is_latest"], "scan_id"]}

    @cached_property
    def _scans_keeping_schema(self) -> set[str]:
        """The scans whose columns and rules stay: those with figures that stay, and the last that was checked."""
        times, is_period = self.observations["observed_at"], self.observations["period"].notna()
        is_kept = (times >= self.cutoff) | (is_period & (times >= self._period_cutoff))
        scan_ids = self._scans_kept_whole | set(self.observations.loc[is_kept, "scan_id"])
        if self.last_check and self.last_check.scan_id:
            scan_ids.add(self.last_check.scan_id)
        return scan_ids
