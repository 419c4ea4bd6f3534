"""`routes`: which alerts go to which channels."""

from collections.abc import Collection

from pydantic import Field

from dbt_assay.model.alerts import PRIORITIES, Alert, Priority
from dbt_assay.model.config.base import Texts
from dbt_assay.model.config.scope import DatasetScope, Subject, matches


class Route(DatasetScope):
    """An alert must meet each key that is given, by any of its values. Every route that it meets applies."""

    channels: Texts = Field(min_length=1, description="Names under `channels`.")
    policies: Texts = Field(default=("*",), description="Names or * globs.")
    owners: Texts | None = Field(
        default=None, description="A dataset's `meta.owner`, dbt group, or that group's owner; or * globs. In any case."
    )
    min_priority: Priority = "low"

    def matches(self, alert: Alert, subject: Subject, owners: Collection[str]) -> bool:
        """`subject` and `owners` describe the alert's dataset."""
        return (
            PRIORITIES.index(alert.priority) <= PRIORITIES.index(self.min_priority)
            and matches(alert.policy, self.policies)
            and self.covers(subject)
            and self._matches_owners(owners)
        )

    def _matches_owners(self, owners: Collection[str]) -> bool:
        if self.owners is None:
            return True
        globs = [glob.casefold() for glob in self.owners]
        return any(matches(owner.casefold(), globs) for owner in owners)
