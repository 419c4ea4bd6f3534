"""`settle`, `expected_every`, `retire_after` and `retention`, for the project and under `datasets`."""

from datetime import timedelta

from pydantic import Field, field_validator

from dbt_assay.model.config.base import Duration, Section

RETENTION = timedelta(days=400)


class Timing(Section):
    """What is left out is learned from history, or has its default."""

    settle: Duration | None = Field(default=None, description="How long after its end a period is judged.")
    expected_every: Duration | None = Field(default=None, description="The longest usual wait between two scans.")
    retire_after: Duration | None = Field(default=None, description="A dataset not scanned for this long retires.")
    retention: Duration | None = Field(
        default=None,
        description="`assay prune` drops what is older. Default: 400d, or as far back as a dataset's checks learn.",
    )

    @field_validator("retention")
    @classmethod
    def _is_a_day_or_more(cls, retention: timedelta | None) -> timedelta | None:
        """`6m` is more likely meant as months, and `0` as for ever, than as leave to delete everything."""
        if retention is not None and retention < timedelta(days=1):
            raise ValueError("the least is 1d. Write days or weeks, such as 400d; `m` is minutes.")
        return retention
