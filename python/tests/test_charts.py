"""An alert's series, and the band that is drawn again for it."""

from dataclasses import replace

import pytest
from charting import charts
from dbt_assay.model.decisions import Exclusion
from dbt_assay.services.report import charts as reading
from test_policies import USUAL, Dataset, day, settled
from test_policies_series import REVENUE, revenue, scan, values
from test_rule_policies import scan as scan_rule


def assert_drawn_as_judged(dataset: Dataset) -> set[str]:
    """Each alert is moved a day on, so that its first point is drawn again and not copied. Returns their metrics."""
    alerts = dataset.check()
    later = [replace(alert, observed_at=day(dataset.days), last_observed_at=day(dataset.days)) for alert in alerts]
    for alert, series in zip(alerts, charts(dataset, *later), strict=True):
        at = series.times.index(alert.observed_at)
        drawn = (series.values[at], series.expected[at], series.lower[at], series.upper[at])
        assert drawn == pytest.approx((alert.value, alert.expected, alert.lower, alert.upper)), alert
    return {alert.metric for alert in alerts}


def test_a_segment_s_band_is_widened_for_segments_that_are_not_read(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(reading, "BATCH_ALERTS", 1)
    days = [{f"s{number}": rows for number in range(40)} for rows in USUAL]
    dataset = Dataset().scan(*days, days[0] | {"s1": 10, "s2": 190})
    assert assert_drawn_as_judged(dataset) == {"record_count"}
    assert {alert.segment for alert in dataset.alerts.values()} == {"s1", "s2"}


def test_shares_are_drawn_as_judged() -> None:
    days = [values(**{f"v{number}": 30 + rows % (number + 2) for number in range(9)}, US=600) for rows in USUAL]
    dataset = scan(Dataset(), [*days, values(US=300, XX=700)])
    assert assert_drawn_as_judged(dataset) == {"value_shift", "value_share"}


@pytest.mark.parametrize(
    "threshold",
    ["ml: {sensitivity: 2, direction: down, min_change: 30}", "relative: {percent: 20, last: 3}", "range: {min: 50}"],
)
def test_a_user_s_policy_is_drawn_as_judged(threshold: str) -> None:
    dataset = Dataset(config=f"policies: {{mine: {{metric: custom.revenue, {threshold}}}}}")
    scan(dataset, [revenue(a=rows, b=500) for rows in [*USUAL, 5]], **REVENUE)
    assert assert_drawn_as_judged(dataset) == {"custom.revenue"}


@pytest.mark.parametrize("config", ["", "policies: {mine: {metric: mean, ml: true}}"])
def test_a_policy_that_is_gone_leaves_values_and_the_stored_point(config: str) -> None:
    own = "policies: {record_count_drift: false, mine: {metric: record_count, range: {min: 50}}}"
    dataset = Dataset(config=own).scan(*USUAL, 7)
    (alert,) = dataset.check()
    dataset.config = config
    (series,) = charts(dataset, alert)
    assert (series.values, series.lower) == ([*USUAL, 7], [None] * len(USUAL) + [50])


def test_an_excluded_day_is_shown_and_not_learned_from() -> None:
    dataset = settled(1_000_000, *USUAL).scan(0)
    (alert,) = dataset.check()
    exclusion = Exclusion(decision_id="x", dataset="orders", starts_at=day(0), ends_at=day(2))
    (series,) = charts(dataset, alert, exclusions=[exclusion])
    assert (series.values, series.is_excluded) == ([1_000_000, *USUAL, 0], [True] * 2 + [False] * 28)
    assert series.expected == pytest.approx([None] * 9 + [100] * 21, abs=5)


def test_the_band_moves_to_an_accepted_level() -> None:
    dataset = settled().scan(500)
    (alert,) = dataset.check()
    dataset.alerts[alert.alert_id] = alert.resolved("accepted")
    assert dataset.scan(500, 501).check() == []
    (series,) = charts(dataset, alert.resolved("accepted"))
    assert series.expected[-4:] == pytest.approx([100, 100, 500, 500], rel=0.05)


def test_a_new_baseline_learns_afresh_and_the_old_keeps_its_band() -> None:
    dataset = settled().scan(0)
    (alert,) = dataset.check()
    dataset.scan(*[900] * 10, baseline="b").check()
    (series,) = charts(dataset, alert)
    assert series.values == [*USUAL, 0, *[900] * 10]
    assert series.expected == pytest.approx([None] * 7 + [100] * 22 + [None] * 7 + [900] * 3, abs=5)


def test_a_chart_is_bounded() -> None:
    dataset = settled(*USUAL * 3).scan(*[0] * 600)
    (alert,) = dataset.check()
    brief, lasting = charts(dataset, replace(alert, alert_id="brief", last_observed_at=day(84)), alert)
    assert (brief.times[0], brief.times[-1]) == (day(84 - 60), day(84 + 30))
    assert (lasting.times[0], len(lasting.times)) == (day(84 - 60), 500)


def test_a_rule_is_held_to_zero_and_a_changed_column_has_no_series() -> None:
    dataset = scan_rule(Dataset(), 9, 0, 1, running=2)
    (alert,) = dataset.check()
    column = replace(alert, alert_id="c", policy="schema_drift", metric="column_added")
    failure = replace(alert, alert_id="f", policy="process_failure", metric="scan_failed")
    series, *others = charts(dataset, alert, column, failure)
    assert (series.values, series.upper, others) == ([9, 0, 1, 2], [0] * 4, [None, None])
