"""The `policies` section of `assay.yml`: changes to the built-in policies, and the user's own."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from dbt_assay.model.alerts import Priority
from dbt_assay.model.config.base import KeyProblem, Section, Texts, hint
from dbt_assay.model.config.scope import DatasetScope
from dbt_assay.model.metrics import CUSTOM, METRICS
from dbt_assay.model.policies import BUILT_IN, Direction


class Learned(Section):
    """The band that the detector learns."""

    sensitivity: float = Field(default=1.0, gt=0, description="Divides the band's width.")
    direction: Direction | None = None
    min_change: float | None = Field(default=None, ge=0, description="Percent of the expected value that never alerts.")


class Relative(Section):
    """A change from the last observation, or from the mean of the last few."""

    percent: float = Field(ge=0, description="The largest change that passes.")
    last: int = Field(default=1, ge=1, le=60, description="How many observations to compare with.")
    direction: Direction = "both"


class Range(Section):
    """Fixed bounds, which themselves pass."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise KeyProblem("max", f"{self.max:g} is below min, {self.min:g}.")
        return self


class Policy(DatasetScope):
    """Under a built-in name, changes that policy. Under any other, needs `metric` and one threshold."""

    enabled: bool = True
    description: str = ""
    metric: str | None = Field(default=None, description="As in assay_metrics, such as mean or custom.revenue.")
    columns: Texts | None = Field(default=None, description="Names or * globs, in any case.")
    exclude_columns: Texts = Field(default=(), description="Names or * globs, in any case.")
    segments: Texts | None = Field(default=None, description="Values or * globs; (all) is the whole dataset.")
    dimensions: Texts | None = Field(default=None, description="Rule names, groups, values or patterns; or * globs.")
    ml: Learned | None = None
    relative: Relative | None = None
    range: Range | None = None
    missing: Literal["skip", "zero", "average"] = Field(
        default="skip", description="What stands in for a missing value."
    )
    priority: Priority | None = Field(default=None, description="Default: by significance and size.")
    channels: Texts = ()

    @field_validator("metric")
    @classmethod
    def _is_measured(cls, metric: str | None) -> str | None:
        if metric is not None and metric.startswith("diff_"):
            raise ValueError("a diff's counts take no threshold of your own. The policy data_difference judges them.")
        if metric is not None and metric not in METRICS and not metric.startswith(CUSTOM):
            raise ValueError(f'unknown metric "{metric}". {hint(metric, [*METRICS, f"{CUSTOM}<name>"])}')
        return metric

    @field_validator("ml", mode="before", json_schema_input_type=Learned | Literal[True] | None)
    @classmethod
    def _default_band(cls, given: Any) -> Any:
        return {} if str(given).lower() == "true" else given


def _expand_shorthand(given: Any) -> Any:
    """`name: false` is short for `name: {enabled: false}`."""
    return {"enabled": given} if isinstance(given, str | bool) else given or {}


def _check_built_in(name: str, policy: Policy) -> None:
    forbidden = ["metric", "relative", "range", "missing"]
    if not BUILT_IN[name].learns:
        forbidden.append("ml")
    for key in forbidden:
        if key in policy.model_fields_set:
            raise KeyProblem(name, f'this built-in policy takes no "{key}". Write a policy under a name of your own.')


def _check_user_policy(name: str, policy: Policy) -> None:
    if policy.metric is None:
        raise KeyProblem(name, f'no built-in policy has this name, and it has no "metric". {hint(name, BUILT_IN)}')
    if sum(threshold is not None for threshold in (policy.ml, policy.relative, policy.range)) != 1:
        raise KeyProblem(name, "give exactly one threshold: ml, relative or range. `ml: true` is the default band.")
    if policy.ml and policy.missing != "skip":
        raise KeyProblem(name, '"missing" goes with relative or range, not with ml.')


def _check_policies(policies: dict[str, Policy]) -> dict[str, Policy]:
    for name, policy in policies.items():
        if name in BUILT_IN:
            _check_built_in(name, policy)
        else:
            _check_user_policy(name, policy)
    return policies


Policies = Annotated[
    dict[str, Annotated[Policy, BeforeValidator(_expand_shorthand, json_schema_input_type=bool | Policy)]],
    AfterValidator(_check_policies),
]
