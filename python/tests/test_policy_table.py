"""The table of built-in policies agrees with the table of metrics, and with the modules that it names."""

from dbt_assay.alerting.monitors import Check, Hooks, built_in_checks, built_in_monitors
from dbt_assay.model.metrics import DERIVED, METRICS
from dbt_assay.model.policies import BUILT_IN
from test_policies_series import check


def test_every_monitor_follows_a_described_metric_and_reads_stored_ones() -> None:
    for monitor in built_in_monitors():
        assert monitor.metric in METRICS | DERIVED, monitor
        assert set(monitor.stored_metrics) <= METRICS.keys(), monitor
        assert isinstance(monitor.hooks, Hooks), monitor
        assert (monitor.metric in DERIVED) == (monitor.hooks.points is not None), monitor


def test_a_policy_has_monitors_or_a_check_but_not_both() -> None:
    for name, policy_check in built_in_checks().items():
        assert isinstance(policy_check, Check), name
        assert not BUILT_IN[name].monitors, name


def test_a_custom_metric_is_not_taken_for_a_built_in_one_by_the_end_of_its_name() -> None:
    settings = {"metrics": [{"name": "sku_uniqueness", "aggregate": "avg", "column": "amount"}]}
    config = "policies: {mine: {metric: custom.sku_uniqueness, range: {max: 1}}}"
    (alert,) = check([[("custom.sku_uniqueness", None, None, 2)]], config, **settings)
    assert alert.message == "sku_uniqueness is 2; expected at most 1."
