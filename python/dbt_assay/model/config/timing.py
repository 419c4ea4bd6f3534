"""`settle`, `expected_every`, `retire_after` and `retention`, for the project and under `datasets`."""

from datetime import timedelta

from pydantic import Field, field_validator

from dbt_assay.model.config.base import Duration, Section

RETENTION = timedelta(days=400)  # The default.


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
    def _check_retention(cls, retention: timedelta | None) -> timedelta | None:
        """A user who writes `6m` or `0` probably means six months or for ever, and would lose all history."""
        if retention is not None and retention < timedelta(days=1):
            raise ValueError("the least is 1d. Write days or weeks, such as 400d; `m` is minutes.")
        return retention
