"""`data_difference`: rows or columns in which a diff's target differs from its source."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from dbt_assay.alerting.scoping import apply_policies, covers_column
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config.policies import Policy
from dbt_assay.model.diffs import Diff

POLICY = "data_difference"
METRIC = "diff_rows"
DIFF_FAILED = "diff_failed"  # A metric of `process_failure`.
MAX_COLUMNS_NAMED = 3


def is_of_diff(alert: Alert) -> bool:
    """Whether the alert belongs to a diff, and so does not depend on the target's scans."""
    return alert.policy == POLICY or alert.metric == DIFF_FAILED


def difference_alerts(
    diffs: Collection[Diff], known: Collection[Alert], policies: Mapping[str, Policy]
) -> Iterator[Alert]:
    """Returns one target's alerts from its running diffs. If two have the same source, the larger one counts."""
    open_alerts = {alert.dimension: alert for alert in known if alert.policy == POLICY and alert.is_open}
    policy = policies.get(POLICY, Policy())
    scoped = sorted((_in_scope(diff, policy) for diff in diffs), key=lambda diff: (_rows(diff), diff.columns))
    differing = {diff.source: diff for diff in scoped if _differs(diff)}
    alerts = [_alert(diff, open_alerts.get(source)) for source, diff in differing.items()]
    for source, alert in open_alerts.items():
        if source not in differing:
            alerts.append(alert.resolved(_resolution([diff for diff in diffs if diff.source == source])))
    return apply_policies(alerts, policies, open_alerts.values())


def _resolution(diffs: Collection[Diff]) -> str:
    if not diffs:
        return "retired"
    return "settings changed" if any(map(_differs, diffs)) else "recovered"


def _in_scope(diff: Diff, policy: Policy) -> Diff:
    kept = {name: rows for name, rows in diff.changed_by_column.items() if covers_column(policy, name)}
    changed = diff.changed if counts_changed_rows(policy, diff.changed_by_column) else 0
    return replace(diff, changed_by_column=kept, changed=changed)


def counts_changed_rows(policy: Policy, changed_columns: Collection[str]) -> bool:
    """Changed rows count unless every changed column is out of the policy's scope."""
    return not changed_columns or any(covers_column(policy, name) for name in changed_columns)


def _rows(diff: Diff) -> int:
    return diff.new + diff.missing + diff.changed


def _differs(diff: Diff) -> bool:
    return bool(_rows(diff) or diff.columns)


def _alert(diff: Diff, earlier: Alert | None) -> Alert:
    rows = float(_rows(diff))
    alert = Alert(
        dataset=diff.dataset,
        project=diff.project,
        policy=POLICY,
        metric=METRIC,
        dimension=diff.source,
        observed_at=earlier.observed_at if earlier else diff.scanned_at,
        last_observed_at=diff.scanned_at,
        value=earlier.value if earlier else rows,
        expected=0.0,
        lower=0.0,
        upper=0.0,
        last_value=rows,
        priority="high" if rows else "medium",
        message=_message(diff),
    )
    return alert.continuing(earlier) if earlier else alert


def _message(diff: Diff) -> str:
    parts = []
    if _rows(diff):
        most_changed = sorted(diff.changed_by_column.items(), key=lambda item: (-item[1], item[0]))
        columns = ", ".join(f"{name} ({rows:,})" for name, rows in most_changed[:MAX_COLUMNS_NAMED])
        where = f", most in {columns}" if columns else ""
        noun = "row" if diff.changed == 1 else "rows"
        parts.append(f"{diff.new:,} new, {diff.missing:,} missing and {diff.changed:,} changed {noun}{where}")
    if diff.columns:
        parts.append(f"{diff.columns:,} {'column' if diff.columns == 1 else 'columns'} added, missing or retyped")
    return f"Differs from {diff.source}: {'; '.join(parts)}."
