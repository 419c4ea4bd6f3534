"""The built-in policies beyond counts and completeness, the user's own, and what `assay.yml` changes."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pytest
from dbt_assay.alerting.policies.correlation import parents_of
from dbt_assay.alerting.verdicts import shared_sensitivity
from dbt_assay.model.alerts import Alert
from test_policies import USUAL, Dataset, day, settled

Figure = tuple[str, str | None, str | None, float | None]  # Metric, column, dimension and value.
COLUMNS = {"email": "text", "amount": "number", "user_id": "number"}
REVENUE = {"metrics": [{"name": "revenue", "aggregate": "avg", "column": "AMOUNT", "group_by": "email"}]}


def scan(dataset: Dataset, days: Iterable[Iterable[Figure]], rows: int = 1000, **settings: Any) -> Dataset:
    start, days = dataset.days, list(days)
    dataset.scan(*[rows] * len(days), columns=COLUMNS, **settings)
    for number, figures in enumerate(days, start):
        stored = dataset.observations["day", day(number)]
        names = ("metric", "column_name", "dimension", "value")
        stored += [stored[0] | dict(zip(names, figure, strict=True)) for figure in figures]
    return dataset


def check(days: Iterable[Iterable[Figure]], config: str = "", **settings: Any) -> list[Alert]:
    return scan(Dataset(config=config), days, **settings).check()


def values(metric: str = "top_value", **counts: int) -> list[Figure]:
    listed = sorted(counts.items(), key=lambda item: -item[1])[:20]
    return [(metric, "email", value, rows) for value, rows in listed if rows >= 5]


def revenue(**groups: float | None) -> list[Figure]:
    return [("custom.revenue", None, group, value) for group, value in groups.items()]


def test_a_lasting_shift_of_shares_is_one_alert_until_it_returns() -> None:
    dataset = scan(Dataset(), [values(US=500 + rows, DE=500 - rows) for rows in USUAL])
    assert dataset.check() == []
    for days in (1, 40):
        (alert,) = scan(dataset, [values(US=100, DE=900)] * days).check()
        assert (alert.policy, alert.observed_at, alert.priority) == ("distribution_drift", day(28), "high")
        assert (alert.is_open, alert.value) == (True, pytest.approx(50, abs=1))
    assert [alert.resolution for alert in scan(dataset, [values(US=600, DE=400)]).check()] == ["recovered"]


def test_shares_may_move_as_they_usually_do_or_as_a_small_sample_does() -> None:
    week = [values(US=800, DE=200)] * 5 + [values(US=300, DE=700)] * 2
    assert check(week * 6) == []
    assert check([values(US=10, DE=10)] * 28 + [values(US=15, DE=5)], rows=20) == []


def test_near_ties_for_the_top_are_noise_and_a_newcomer_is_not() -> None:
    random, names = np.random.default_rng(3), [f"v{number}" for number in range(30)]
    days = [dict(zip(names, map(int, random.multinomial(1000, [1 / 30] * 30)), strict=True)) for _ in range(60)]
    dataset = scan(Dataset(), [values(**counts) for counts in days[:20]])
    assert dataset.check() + scan(dataset, [values(**counts) for counts in days[20:]]).check() == []
    alerts = scan(dataset, [values(new=400, **dict.fromkeys(names, 20))]).check()
    (entry,) = (alert for alert in alerts if alert.policy == "top_values_drift")
    assert entry.message.startswith('"new" entered the top 10 of email, with 40% of the rows')


@pytest.mark.parametrize(
    ("column", "mean", "deviation", "config", "alerts"),
    [
        ("amount", 10_000, 3000, "", True),
        ("amount", 1, 0.3, "", True),
        ("amount", 220, 66, "", False),
        ("amount", 220, 66, "policies: {numeric_drift: {ml: true}}", True),
        ("amount", 220, 66, "policies: {numeric_drift: {ml: {min_change: 150}}}", False),
        ("amount", 220, 66, "policies: {numeric_drift: {ml: {direction: down}}}", False),
        ("amount", 10_000, 3000, "policies: {numeric_drift: {exclude_columns: AM*}}", False),
        ("user_id", 10_000, 3000, "", False),
    ],
)
def test_means_alert_only_on_gross_jumps(column: str, mean: float, deviation: float, config: str, alerts: bool) -> None:
    figures = [*((usual, 30) for usual in USUAL), (mean, deviation)]
    days = [[("mean", column, None, mean), ("stddev", column, None, deviation)] for mean, deviation in figures]
    assert [alert.policy for alert in check(days, config)] == ["numeric_drift"] * alerts


@pytest.mark.parametrize(
    ("column", "before", "after", "policy", "is_high"),
    [
        (None, 100, 95, "id_uniqueness_drift", True),
        ("email", 100, 50, "uniqueness_drift", True),
        ("email", 60, 5, "uniqueness_drift", False),
    ],
)
def test_duplicates_are_grave_in_keys(column: str, before: int, after: int, policy: str, is_high: bool) -> None:
    (alert,) = check([[("uniqueness", column, None, value)] for value in [before] * 28 + [after]])
    assert (alert.policy, alert.priority == "high") == (policy, is_high)


def test_format_and_pii_are_off_until_asked_for() -> None:
    usual = [("mean_length", "email", None, 20), *values("compressed_pattern", LD=1000)]
    odd = [("mean_length", "email", None, 3), *values("compressed_pattern", D=1000)]
    days = [usual] * 28 + [[*odd, ("pii_count", "email", "ssn", 2), ("pii_count", "email", "zip_code", 9)]]
    assert check(days) == []
    alerts = check(days, "policies: {format_drift: true, pii_exposure: true}")
    found = {(alert.metric, alert.dimension) for alert in alerts}
    assert found == {("mean_length", None), ("pattern_shift", None), ("pii_count", "ssn")}


@pytest.mark.parametrize(
    ("threshold", "series", "expected"),
    [
        ("range: {min: 1}", [0], (0, 1, None)),
        ("range: {min: 1, max: 5}", [9, 5], None),
        ("range: {min: 1}", [5, None], None),
        ("range: {min: 1}, missing: zero", [5, None], (0, 1, None)),
        ("range: {max: 5}, missing: average", [20, 4, None], (12, None, 5)),
        ("relative: {percent: 10}", [50, 100, 110], None),
        ("relative: {percent: 10}", [100, None, 111], (111, 90, 110)),
        ("relative: {percent: 10, last: 2}", [0, 50, 150, 150], (150, 90, 110)),
        ("relative: {percent: 10, direction: down}", [100, 500], None),
        ("relative: {percent: 10}", [-100, -120], (-120, -110, -90)),
    ],
)
def test_fixed_thresholds(threshold: str, series: list[float | None], expected: tuple[Any, ...] | None) -> None:
    days = [[] if value is None else revenue(web=value) for value in series]
    alerts = check(days, f"policies: {{mine: {{metric: custom.revenue, {threshold}}}}}", **REVENUE)
    assert [(alert.value, alert.lower, alert.upper) for alert in alerts] == ([expected] if expected else [])


def test_undated_rows_do_not_end_an_alert_on_a_rule_metric() -> None:
    dataset = Dataset(config="policies: {few: {metric: rule_violations, range: {max: 10}}}")
    scan(dataset, [[("rule_violations", None, "r", 11)]], figures={"rule_violations": 0})
    dataset.observations[None, day(1.25)][0]["dimension"] = "r"
    assert [(alert.dimension, alert.is_open) for alert in dataset.check()] == [("r", True)]


def test_accuracy_is_the_share_of_groups_without_drift() -> None:
    days = [revenue(a=rows, b=rows, c=rows, d=rows) for rows in USUAL] + [revenue(a=100, b=100, c=100, d=0)]
    dataset = scan(Dataset(), days, **REVENUE)
    assert dataset.check() == []
    assert dataset.checked.accuracy == {"amount": 75}


def test_a_changed_policy_takes_effect_without_a_scan() -> None:
    dataset = settled().scan(0)
    (raised,) = dataset.check()
    dataset.config = (
        "policies: {record_count_drift: {priority: low, channels: [ops]}}\n"
        "channels: {ops: {type: webhook, url: \"{{ env_var('OPS_URL') }}\"}}"
    )
    assert [(alert.alert_id, alert.priority, alert.channels) for alert in dataset.check()] == [
        (raised.alert_id, "low", ("ops",))
    ]
    dataset.config = "policies: {record_count_drift: false}"
    assert [alert.resolution for alert in dataset.check()] == ["settings changed"]
    dataset.config = ""
    assert dataset.check() == [raised]


def test_segments_can_be_scoped() -> None:
    dataset = Dataset(config="policies: {record_count_drift: {segments: [b]}}")
    dataset.scan(*({"a": rows, "b": rows} for rows in USUAL), {"a": 900, "b": 900}, segment="shop")
    assert [alert.segment for alert in dataset.check()] == ["b"]


@pytest.mark.parametrize(
    ("config", "alerts"),
    [
        ("events: [{from: 2024-01-29}]", 0),
        ("events: [{from: 2024-01-29, datasets: other}]", 1),
        ("holidays: {country: AU, days_after: 3}", 0),
        ("holidays: AU", 1),
    ],
)
def test_unusual_days_are_not_judged(config: str, alerts: int) -> None:
    assert len(Dataset(config=config).scan(*USUAL, 0).check()) == alerts


def test_a_holiday_does_not_end_an_outage() -> None:
    dataset = Dataset(config="events: [{from: 2024-01-30}]").scan(*USUAL, 0)
    assert len(dataset.check()) == 1
    assert dataset.scan(0).check() == []


def test_half_the_values_lost_is_high_even_in_a_noisy_column() -> None:
    noisy = [(1000, share) for share in [99.0, 98, 99.5, 90, 99, 97, 99, 99.5, 85, 98, 99] * 4]
    assert [alert.priority for alert in settled(*noisy).scan((1000, 45.0)).check()] == ["high"]


def test_many_series_share_their_false_alarms() -> None:
    assert shared_sensitivity(3) == pytest.approx(1)
    assert 0.7 < shared_sensitivity(10_000) < shared_sensitivity(100) < 0.9


def test_parents_are_the_named_or_else_the_nearest_scanned() -> None:
    datasets = {
        "raw": ({"children": ["told"]}, {}),
        "staged": ({}, {"raw": 1}),
        "mart": ({}, {"unscanned": 1, "staged": 2, "raw": 3}),
        "told": ({"parents": ["mart", "absent"]}, {"staged": 1}),
    }
    scans = {
        name: {
            "dataset": name,
            "node_id": name,
            "settings": json.dumps(own),
            "lineage": json.dumps({"ancestors": ancestors}),
        }
        for name, (own, ancestors) in datasets.items()
    }
    assert parents_of(scans) == {"raw": [], "staged": ["raw"], "mart": ["staged"], "told": ["mart", "raw"]}


def _metric(**definition: str) -> dict[str, Any]:
    return {"metrics": [{"name": "revenue", "aggregate": "avg", "column": "amount", **definition}]}


@pytest.mark.parametrize(
    ("change", "restarted"),
    [
        ({}, set()),
        ({"id": ["USER_ID"], **_metric(description="Takings")}, set()),
        ({"id": ["email"]}, {"uniqueness"}),
        ({"fresh_within": "30d"}, {"record_freshness"}),
        (_metric(aggregate="max"), {"custom.revenue"}),
        ({"expressions": {"Amount": "price * 2"}}, {"amount", "custom.revenue"}),
        ({"column_settings": {"user_id": {"empty_values": [0]}}}, {"user_id"}),
        ({"empty_values": ["N/A"]}, {"amount", "user_id", "custom.revenue"}),
    ],
)
def test_a_setting_restarts_the_series_that_it_defines_and_no_other(change: dict, restarted: set[str]) -> None:
    def figures(value: float) -> list[Figure]:
        of_table = [(metric, None, None, value) for metric in ("uniqueness", "record_freshness", "custom.revenue")]
        return [*of_table, *(("completeness", column, None, value) for column in ("amount", "user_id"))]

    settings = {"id": ["user_id"], "fresh_within": "1d", "expressions": {"Amount": "price"}, **_metric()}
    dataset = Dataset(config="policies: {takings: {metric: custom.revenue, ml: true}}")
    assert scan(dataset, [figures(99)] * 28, **settings).check() == []
    alerts = scan(dataset, [figures(40)], **settings | change).check()
    series = {"uniqueness", "record_freshness", "custom.revenue", "amount", "user_id"}
    assert {alert.column_name or alert.metric for alert in alerts} == series - restarted


def test_a_stale_segment_is_one_alert() -> None:
    dataset = Dataset()
    for number in range(15):
        dataset.scan(100, figures={"table_freshness": 600, "record_freshness": 50}, segment="shop")
        whole = dataset.observations[None, dataset.scans[-1]["scanned_at"]]
        stale = (87_000, 0) if number == 14 else (600, 50)
        whole += [
            row | {"segment": segment, "value": value, "row_count": 1000}
            for segment, values in (("a", (600, 50)), ("b", stale))
            for row, value in zip(whole, values, strict=True)
        ]
    assert [(alert.metric, alert.segment) for alert in dataset.check()] == [("table_freshness", "b")]
