"""A watch: how one policy follows one metric."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from dbt_assay.alerting.evidence import Evidence
from dbt_assay.alerting.points import Point, Points
from dbt_assay.alerting.policies.schema import Column
from dbt_assay.model.config.policies import Direction, Policy
from dbt_assay.model.scans import folded

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ID_WORDS = {"id", "ids", "key", "uuid", "guid", "pk", "fk", "sk"}
_CALENDAR_WORDS = {"year", "quarter", "month", "week", "weekday", "dow", "day", "date", "hour", "at", "timestamp"}


@dataclass(frozen=True)
class Watch:
    policy: str
    metric: str  # As its alerts name it.
    level: Literal["table", "column", "any"] = "column"
    direction: Direction = "both"
    reads: tuple[str, ...] = ()  # The stored metrics that it needs, if they are not just `metric`.
    # Its points, if they are not the stored ones; and a second look at the verdicts on them.
    source: Callable[[Evidence, "Watch"], Points] | None = None
    review: Callable[[Evidence, "Watch", Points], Points] | None = None
    # Whether it suits a column, where the user has named none.
    suits: Callable[[Evidence, str], bool] = lambda evidence, column: True
    message: Callable[[Point], str] | None = None
    major: float | None = None  # In place of the metric's.
    is_silent: bool = False  # Judged for Accuracy alone.
    settings: Policy = field(default_factory=Policy)
    columns: int | None = None  # How many it follows, where it is shown only some of them.

    @property
    def is_shift(self) -> bool:
        """Whether its review makes one series of all the values of a column."""
        return self.metric.endswith("_shift")

    @property
    def learns(self) -> bool:
        return not (self.settings.range or self.settings.relative)

    @property
    def stored_metrics(self) -> tuple[str, ...]:
        return self.reads or (self.metric,)


def is_the_id(evidence: Evidence, column: str) -> bool:
    return [column.casefold()] == folded(evidence.plan.settings.get("id"))


def is_measurement(evidence: Evidence, column: str) -> bool:
    """Not an id, and not a time or a part of one: those move by their nature."""
    words = _WORD.findall(column)
    return not (
        column.casefold()
        in [*folded(evidence.plan.settings.get("id")), *folded(evidence.plan.settings.get("timestamp"))]
        or evidence.schema.get(column, Column(None, None, "")).type_class == "time"
        or (words and words[-1].lower() in _ID_WORDS | _CALENDAR_WORDS)
    )
