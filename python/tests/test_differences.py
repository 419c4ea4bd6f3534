"""`data_difference`, from one check's conclusion to the next."""

from dataclasses import dataclass, field, replace
from typing import Any

import pytest
from dbt_assay.alerting.diffs import missed
from dbt_assay.alerting.routing import routed_channels
from dbt_assay.model.config import Config
from dbt_assay.model.decisions import ACCEPTED, FAILED, RETIRED, Unscanned
from dbt_assay.model.diffs import Diff
from dbt_assay.model.project_state import ProjectState
from test_life import World, alert, day


def diff(when: float = 10.26, **fields: Any) -> Diff:
    usual = {"model_id": "model.p.compare", "dataset": "orders", "source": "legacy", "scan_id": f"diff {when}"}
    return Diff(scanned_at=day(when), recorded_at=day(when), **usual | fields)


@dataclass
class Compared(World):
    diffs: list[Diff] = field(default_factory=list)

    def project_state(self, now: float = 10.3) -> ProjectState:
        targets = sorted({"orders", *(each.dataset for each in self.diffs)})
        return replace(super().project_state(now), diffs=self.diffs, diff_targets=targets)


@pytest.mark.parametrize(
    ("counts", "priority", "words"),
    [
        ({"missing": 1200}, "high", "0 new, 1,200 missing and 0 changed rows"),
        ({"columns": 1}, "medium", "1 column added, missing or retyped"),
        (
            {"new": 2, "changed": 9, "columns": 2, "changed_by_column": {"a": 1, "b": 7, "c": 2, "d": 2}},
            "high",
            "2 new, 0 missing and 9 changed rows, most in b (7), c (2), d (2); 2 columns added, missing or retyped",
        ),
    ],
)
def test_the_alert_says_what_differs(counts: dict[str, Any], priority: str, words: str) -> None:
    (found,) = Compared(diffs=[diff(**counts)]).check().result.raised
    assert (found.priority, found.message) == (priority, f"Differs from legacy: {words}.")


def test_a_lasting_difference_is_one_alert_until_it_ends() -> None:
    world = Compared(diffs=[diff(new=3)])
    (first,) = world.check().result.raised
    assert world.check().changes == []
    world.diffs = [diff(10.27, new=3, missing=2)]
    (later,) = world.check().result.open_alerts
    assert (later.alert_id, later.observed_at, later.value, later.last_value) == (first.alert_id, day(10.26), 3, 5)
    world.diffs = [diff(10.28)]
    assert [each.resolution for each in world.check().result.resolved] == ["recovered"]


def test_each_source_has_one_alert_however_many_models_compare_it() -> None:
    diffs = [diff(new=4), diff(new=1, model_id="b"), diff(model_id="c"), diff(new=2, model_id="d", source="copy")]
    raised = Compared(diffs=diffs).check().result.raised
    assert sorted((each.dimension, each.value) for each in raised) == [("copy", 2), ("legacy", 4)]


@pytest.mark.parametrize(
    "policy", [False, {"exclude_datasets": "orders"}, {"dimensions": "other"}, {"exclude_columns": "AMOUNT"}]
)
def test_out_of_scope_it_ends_and_does_not_begin(policy: Any) -> None:
    world = Compared(diffs=[diff(changed=1, changed_by_column={"amount": 1})])
    world.check()
    world.config = {"policies": {"data_difference": policy}}
    assert [each.resolution for each in world.check().result.resolved] == ["settings changed"]
    assert world.check().changes == []


def test_an_unscanned_target_is_scoped_prioritised_and_routed() -> None:
    config = {
        "channels": {"team": {"type": "slack", "webhook_url": "https://example.invalid/hook"}},
        "routes": [{"projects": "sales", "channels": "team"}],
        "policies": {"data_difference": {"projects": "sales", "priority": "medium"}},
    }
    diffs = [diff(dataset="copy", project="sales", new=1), diff(model_id="b", new=1)]
    world = Compared(config=config, diffs=diffs)
    result = world.check().result
    (found,) = result.raised
    assert (found.dataset, found.priority, result.incidents[0].dataset) == ("copy", "medium", "copy")
    assert routed_channels(Config.model_validate(config), world.project_state(), found) == {"team"}


def test_it_joins_the_incident_that_a_scan_of_the_same_run_found_upstream() -> None:
    result = Compared(diffs=[diff(missing=5)]).check(alert("raw", 10.25, period=None)).result
    assert (len(result.raised), [each.dataset for each in result.incidents]) == (2, ["raw"])


def test_an_accepted_difference_alerts_again_only_on_a_later_run() -> None:
    world = Compared(diffs=[diff(new=1)])
    world.decide(world.check().result.raised[0].alert_id, ACCEPTED)
    assert world.check().result.open_alerts == []
    world.diffs = [diff(10.27, new=1)]
    assert len(world.check().result.raised) == 1


def test_it_outlasts_the_scan_of_its_target_and_retires_with_its_diff() -> None:
    world = Compared(diffs=[diff(new=1)])
    world.state.unscanned["orders 10"] = Unscanned(
        dataset="orders", scan_id="orders 10", status=RETIRED, observed_at=day(10.3)
    )
    assert len(world.check().result.open_alerts) == 1
    world.config = {"retire_after": "1d"}
    assert [each.resolution for each in world.check(now=11.3).result.resolved] == [RETIRED]
    world.config = {}
    assert [each for each in world.check(now=11.3).result.open_alerts if each.dimension] == []


def test_a_threshold_on_a_diffs_counts_is_refused() -> None:
    with pytest.raises(ValueError, match="data_difference judges them"):
        Config.model_validate({"policies": {"mine": {"metric": "diff_new", "range": {"max": 1}}}})


@pytest.mark.parametrize(("ending", "resolution"), [("runs", "recovered"), ("retires", "retired")])
def test_a_failed_diff_is_a_process_failure_until_it_runs_or_retires(ending: str, resolution: str) -> None:
    world = Compared(diffs=[diff(dataset="copy", new=3)], config={"datasets": {"copy": {"retire_after": "1h"}}})
    world.check()
    world.state.unscanned["diff 10.26"] = missed(world.diffs[0], FAILED, day(10.4))
    result = world.check(now=10.5).result
    (failure,) = result.raised
    assert (failure.dataset, failure.policy, failure.metric) == ("copy", "process_failure", "diff_failed")
    assert (failure.priority, failure.observed_at, len(result.open_alerts)) == ("high", day(10.4), 2)
    assert world.check(now=10.6).changes == []
    if ending == "runs":
        world.diffs = [diff(10.69, dataset="copy")]
    else:
        world.state.unscanned["diff 10.26"] = missed(world.diffs[0], RETIRED, day(10.69))
    assert [each.resolution for each in world.check(now=10.7).result.resolved] == [resolution] * 2
