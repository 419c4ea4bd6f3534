"""The policies that follow series: the table of the built-in ones, and those that a user writes."""

from collections.abc import Mapping
from dataclasses import replace

from dbt_assay.alerting.evidence import Evidence, custom_metrics
from dbt_assay.alerting.plan import Plan
from dbt_assay.alerting.policies import correlation, numeric, shares
from dbt_assay.alerting.watch import Watch, is_measurement, is_the_id
from dbt_assay.model.config.policies import Policy, Range

# Measured for the table and for each column. A user's policy that names no columns means the table's.
_AT_BOTH_LEVELS = ("completeness", "correctness", "uniqueness")


def _is_not_the_id(evidence: Evidence, column: str) -> bool:
    return not is_the_id(evidence, column)


def _is_not_sensitive(evidence: Evidence, column: str) -> bool:
    return not evidence.schema[column].role.endswith("sensitive")


_ANY_PII = Policy(range=Range(max=0), dimensions=("email", "credit_card", "ip_address", "phone", "ssn", "iban"))

BUILT_IN_WATCHES = [
    Watch("record_count_drift", "record_count", "table", reads=("record_count", "total_record_count")),
    Watch("completeness_drift", "completeness"),
    Watch("correctness_drift", "correctness"),
    Watch("uniqueness_drift", "uniqueness", suits=_is_not_the_id),
    Watch("id_uniqueness_drift", "uniqueness", "table", major=0.01),
    Watch("id_uniqueness_drift", "window_uniqueness", "table", major=0.01),
    Watch("freshness_drift", "table_freshness", "table", direction="up"),
    Watch("freshness_drift", "record_freshness", "table", direction="down"),
    shares.entries_watch("top_values_drift"),
    shares.shift_watch("distribution_drift", "value_shift", "top_value"),
    correlation.ratio_watch("record_count_correlation", "record_count_ratio", "record_count", "total_record_count"),
    correlation.ratio_watch("uniqueness_correlation", "uniqueness_ratio", "uniqueness"),
    Watch("numeric_drift", "mean", reads=("mean", "stddev"), review=numeric.gross_only, suits=is_measurement),
    *(Watch("format_drift", metric) for metric in ("mean_length", "mean_special_chars", "mean_tokens")),
    shares.shift_watch("format_drift", "pattern_shift", "compressed_pattern"),
    Watch("pii_exposure", "pii_count", suits=_is_not_sensitive, settings=_ANY_PII),
]


def watches_of(plan: Plan, policies: Mapping[str, Policy]) -> list[Watch]:
    """What the policies in force on a dataset follow. A custom metric that none follows is judged silently."""
    built_in = [
        replace(watch, settings=watch.settings.model_copy(update=_given(policies[watch.policy])))
        for watch in BUILT_IN_WATCHES
        if watch.policy in policies and (watch.metric != "correctness" or plan.rules)
    ]
    own = [own_watch(name, policy.metric, policy) for name, policy in policies.items() if policy.metric]
    unwatched = [metric for metric in custom_metrics(plan) if all(watch.metric != metric for watch in own)]
    return [*built_in, *own, *(Watch("", metric, "any", is_silent=True) for metric in unwatched)]


def _given(policy: Policy) -> dict[str, object]:
    return {key: getattr(policy, key) for key in policy.model_fields_set}


def own_watch(name: str, metric: str, policy: Policy) -> Watch:
    return Watch(
        name,
        metric,
        "table" if metric in _AT_BOTH_LEVELS and policy.columns is None else "any",
        # The row counts say which observations there are, so that a value can be missed in one.
        reads=(metric, "record_count", "total_record_count"),
        settings=policy,
    )
