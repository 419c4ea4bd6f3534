"""The table of built-in policies, from which `assay.yml` is validated and datasets are judged.

A policy that holds a stored metric to its learned band needs only a row here. One that needs code of its own also
names its module in `alerting/policies/`. The module is named, not imported, because `model` is the lower layer.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Direction = Literal["both", "up", "down"]


@dataclass(frozen=True)
class MonitorSpec:
    """How a policy follows one metric. Each column, segment and dimension of the metric is a series."""

    metric: str  # As the alerts name it.
    level: Literal["table", "column", "any"] = "column"
    direction: Direction = "both"
    reads: tuple[str, ...] = ()  # The stored metrics that it needs, if it needs more than `metric`.
    skips: Literal["id", "ids_and_times", "sensitive"] | None = None  # The columns left out unless the user names them.
    large_change: float | None = None  # Replaces the metric's own.
    large_only_from: float | None = None  # No change is large where less than this is expected.
    module: str | None = None  # The module whose `HOOKS` derive its points, review its verdicts or word its alerts.


@dataclass(frozen=True)
class BuiltInPolicy:
    monitors: tuple[MonitorSpec, ...] = ()
    module: str | None = None  # The module whose `CHECK` finds its alerts in each dataset, without monitors.
    is_on_by_default: bool = True
    defaults: Mapping[str, Any] = field(default_factory=dict)  # Keys of a policy, as in `assay.yml`.

    @property
    def learns(self) -> bool:
        """Whether it judges by a learned band, which `ml` can tune."""
        return bool(self.monitors) and "range" not in self.defaults


def _monitors(*monitors: MonitorSpec, **options: Any) -> BuiltInPolicy:
    return BuiltInPolicy(monitors, **options)


_ROW_COUNTS = ("record_count", "total_record_count")

BUILT_IN = {
    "record_count_drift": _monitors(MonitorSpec("record_count", "table", reads=_ROW_COUNTS)),
    "completeness_drift": _monitors(MonitorSpec("completeness")),
    "correctness_drift": _monitors(MonitorSpec("correctness")),
    # A column that is usually less than 95% unique is not a key, so its repeated values are not duplicates.
    "uniqueness_drift": _monitors(MonitorSpec("uniqueness", skips="id", large_only_from=95)),
    "id_uniqueness_drift": _monitors(
        MonitorSpec("uniqueness", "table", large_change=0.01),
        MonitorSpec("window_uniqueness", "table", large_change=0.01),
    ),
    "freshness_drift": _monitors(
        MonitorSpec("table_freshness", "table", direction="up"),
        MonitorSpec("record_freshness", "table", direction="down"),
    ),
    "top_values_drift": _monitors(
        MonitorSpec("value_share", reads=("top_value", "completeness"), skips="ids_and_times", module="top_values")
    ),
    "distribution_drift": _monitors(
        MonitorSpec("value_shift", reads=("top_value", "completeness"), skips="ids_and_times", module="distribution")
    ),
    "record_count_correlation": _monitors(
        MonitorSpec("record_count_ratio", "table", reads=_ROW_COUNTS, module="correlation")
    ),
    "uniqueness_correlation": _monitors(
        MonitorSpec("uniqueness_ratio", "table", reads=("uniqueness",), module="correlation")
    ),
    "numeric_drift": _monitors(MonitorSpec("mean", reads=("mean", "stddev"), skips="ids_and_times", module="numeric")),
    "format_drift": _monitors(
        MonitorSpec("mean_length"),
        MonitorSpec("mean_special_chars"),
        MonitorSpec("mean_tokens"),
        MonitorSpec(
            "pattern_shift", reads=("compressed_pattern", "completeness"), skips="ids_and_times", module="distribution"
        ),
        is_on_by_default=False,
    ),
    "rule_violation": BuiltInPolicy(module="rules"),
    "schema_drift": BuiltInPolicy(module="schema"),
    # A diff's target need not be scanned, so `alerting/diffs.py` judges diffs apart from datasets.
    "data_difference": BuiltInPolicy(),
    # `alerting/schedule.py` adds this policy's alerts for scans that failed or never came.
    "process_failure": BuiltInPolicy(module="late_rows"),
    "pii_exposure": _monitors(
        MonitorSpec("pii_count", skips="sensitive"),
        is_on_by_default=False,
        defaults={"range": {"max": 0}, "dimensions": ("email", "credit_card", "ip_address", "phone", "ssn", "iban")},
    ),
}
