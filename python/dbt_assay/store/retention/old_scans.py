"""What `prune` drops from one dataset's scans. docs/retention.md lists what stays, and why."""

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
from dbt_assay.store.retention.edits import among, any_of, none_of

# How long `_labels` of macros/scan/labels.sql looks back.
LABELS_READ_FOR = timedelta(days=90)
# A period's row count, from which `settle` is learned and late rows are told. It goes only with its scan.
_PERIOD_COUNT = (
    "record = 'metric' and metric = 'record_count' and period is not null and segment is null and column_name is null"
)
_MEASURED = f"record in ('metric', 'observation') and {none_of(_PERIOD_COUNT)}"
LAST_OF_SCAN = any_of(["record in ('scan', 'high_cardinality')", _PERIOD_COUNT])
_NEED_NO_PAST = (late_rows.POLICY, schema.POLICY, differences.POLICY)


@dataclass(frozen=True)
class OldScans:
    dialect: Dialect
    own: str  # A condition: the row is the dataset's.
    scans: pd.DataFrame  # Oldest first.
    observations: pd.DataFrame  # The current ones.
    alerts: list[Alert]  # The open ones.
    checked: Checked | None
    aged_before: datetime  # What is older has passed its `retention`.
    keeps_what_is_learned: bool  # The user has set no `retention`, so nothing goes that the next check learns from.

    @cached_property
    def retained_from(self) -> datetime:
        learned_from = self._learned_from() if self.keeps_what_is_learned else None
        return min(self.aged_before, learned_from or self.aged_before)

    @cached_property
    def cutoff(self) -> datetime:
        """Goes back as far as an open alert needs, since each check judges it again from its start."""
        alerts = [alert for alert in self.alerts if alert.policy not in _NEED_NO_PAST]
        starts = [self.retained_from, *(alert.observed_at for alert in alerts)]
        for alert in alerts:
            times = self._times(alert.period)
            if alert.policy != rules.POLICY and len(times):
                starts.append(learning_start(to_values(times), alert.observed_at, alert.period))
        return min(starts)

    @cached_property
    def old(self) -> str:
        """A condition: the row is too old to keep, and may go while its scan is still listed."""
        literal = self.dialect.literal
        adds_up = f"record = 'observation' and period is not null and recorded_at >= {literal(self._baseline_start)}"
        ends = f"case when period is null then {literal(self.cutoff)} else {literal(self._period_cutoff)} end"
        described = among(self.dialect, "scan_id", self._described & set(self._old_scans["scan_id"]))
        first_young = self.scans["recorded_at"].iloc[len(self._old_scans)].to_pydatetime()
        was_long_ago = f"scanned_at < {literal(self.cutoff)} and recorded_at < {literal(first_young)}"
        kinds = [
            f"{_MEASURED} and observed_at < {ends} and {none_of(adds_up)}",
            f"record in ('column', 'rule', 'checkpoint') and {was_long_ago} and {none_of(described)}",
            f"record = 'label' and {was_long_ago} and recorded_at < {literal(datetime.now(UTC) - LABELS_READ_FOR)}",
        ]
        return f"{self._is_earlier} and {none_of(among(self.dialect, 'scan_id', self._whole))} and {any_of(kinds)}"

    @property
    def superseded(self) -> str:
        """A condition: the row is a measurement that is to go unless its observation is current."""
        return f"{self._is_earlier} and {_MEASURED} and {none_of(self.old)}"

    @property
    def unneeded(self) -> set[str]:
        """The old scans of which `old` leaves only `LAST_OF_SCAN`, and that no check reads."""
        scans, observations = self.scans, self.observations
        of_baseline = scans.loc[scans["recorded_at"] >= self._baseline_start, "scan_id"]
        needed = self._described | (set(observations.loc[observations["period"].notna(), "scan_id"]) & set(of_baseline))
        is_overdue = any(alert.metric == schedule.SCAN_OVERDUE for alert in self.alerts)
        keeps_gaps = is_overdue or self.keeps_what_is_learned
        regular = scans[scans["kind"] != "historic"]
        needed |= set(regular["scan_id"].tail(schedule.GAPS_KEPT + 1 if keeps_gaps else 1))
        if period := scans["period"].iloc[-1]:
            # `with_settle` reckons two periods more, at their longest.
            learned_from = self._times(period).tail(settling.PERIODS + 4).min()
            needed |= set(scans.loc[scans["scanned_at"] >= learned_from, "scan_id"])
        return set(self._old_scans["scan_id"]) - needed

    def _learned_from(self) -> datetime | None:
        """The first observation that the next check may learn from. None if the present baseline has none."""
        scans = self.scans[self.scans["recorded_at"] >= self._baseline_start]
        period = scans["period"].fillna("").iloc[-1] or None
        own = self.observations[self.observations["period"].fillna("") == (period or "")]
        own = own[own["scan_id"].isin(scans["scan_id"])].sort_values("observed_at")
        if own.empty:
            return None
        return learning_start(to_values(own["observed_at"]), self._first_to_judge(scans, own), period)

    def _first_to_judge(self, scans: pd.DataFrame, observations: pd.DataFrame) -> datetime:
        """The next check judges what is unchecked, and the periods that the next scan's lookback measures again.

        That scan reaches no further back than the last regular one that was checked.
        """
        checked, scan_ids, kinds = self.checked, list(scans["scan_id"]), list(scans["kind"])
        last_checked = scan_ids.index(checked.scan_id) if checked and checked.scan_id in scan_ids else len(scans) - 1
        last_regular = max((place for place in range(last_checked + 1) if kinds[place] != "historic"), default=0)
        is_recent = observations["scan_id"].isin(scan_ids[last_regular:])
        times: list[datetime] = to_values(observations.loc[is_recent, "observed_at"])
        if not (checked and checked.first_judged_at and checked.last_judged_at):
            return min(times, default=self.aged_before)
        # Backfill from before the first check is never judged.
        return max(checked.first_judged_at, min([checked.last_judged_at, *times]))

    def _times(self, period: str | None) -> pd.Series:
        own = self.observations[self.observations["period"].fillna("") == (period or "")]
        return own["observed_at"].sort_values()

    @cached_property
    def _is_earlier(self) -> str:
        """Leaves out the last scan, and any that is stored meanwhile."""
        return (
            f"{self.own} and recorded_at < {self.dialect.literal(self.scans['recorded_at'].iloc[-1].to_pydatetime())}"
        )

    @cached_property
    def _old_scans(self) -> pd.DataFrame:
        """Only from the first on, since a gap could join two baselines."""
        earlier = self.scans.iloc[:-1]
        return earlier[(earlier["scanned_at"] < self.cutoff).cummin()]

    @cached_property
    def _baseline_start(self) -> datetime:
        baselines = self.scans["baseline"].fillna("")
        is_present = (baselines == baselines.iloc[-1]).iloc[::-1].cummin()
        start: datetime = self.scans["recorded_at"][is_present.iloc[::-1]].iloc[0].to_pydatetime()
        return start

    @cached_property
    def _period_cutoff(self) -> datetime:
        """A period that reaches into the retained time stays."""
        starts = [self.cutoff]
        for period in set(self.observations["period"].dropna()) - {"older"}:
            times = self._times(period)
            reaching = times[period_ends(times, period, self.scans["timezone"].iloc[-1]) > self.cutoff]
            starts += [time.to_pydatetime() for time in reaching.head(1)]
        return min(starts)

    @cached_property
    def _whole(self) -> set[str]:
        """The last scan, and those that today's figures come from."""
        return {self.scans["scan_id"].iloc[-1], *self.observations.loc[self.observations["is_latest"], "scan_id"]}

    @cached_property
    def _described(self) -> set[str]:
        """The scans that keep their schema and rules: for their figures, or for the next check to compare with."""
        observations = self.observations
        times, is_of_scan = observations["observed_at"], observations["period"].isna()
        is_kept = (times >= self.cutoff) | (~is_of_scan & (times >= self._period_cutoff))
        last_checked = [self.checked.scan_id] if self.checked and self.checked.scan_id else []
        return {*self._whole, *observations.loc[is_kept, "scan_id"], *last_checked}
