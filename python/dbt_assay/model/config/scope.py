"""Which datasets a policy, route, holiday calendar or event applies to."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from pydantic import Field

from dbt_assay.model.config.base import Section, Texts


@dataclass(frozen=True)
class Subject:
    """The facts about a dataset that a scope can select it by."""

    dataset: str
    project: str | None = None
    tags: tuple[str, ...] = ()


def matches(name: str, globs: Collection[str]) -> bool:
    """In a glob, `*` is any text and every other character is itself."""
    return any(re.fullmatch(".*".join(map(re.escape, glob.split("*"))), name, re.DOTALL) for glob in globs)


def unversioned(dataset: str) -> str:
    """Strips a model's version, so that `orders.v2` becomes `orders`."""
    return re.sub(r"\.v[0-9][0-9.]*\Z", "", dataset)


def covers_dataset(dataset: str, globs: Collection[str]) -> bool:
    """As in dbt, a model's name covers its versions. macros/naming/spellings.sql applies the same rule."""
    return matches(dataset, globs) or matches(unversioned(dataset), globs)


class DatasetScope(Section):
    """A dataset must meet each key that is given, by any of its values."""

    datasets: Texts = Field(default=("*",), description="Names or * globs.")
    exclude_datasets: Texts = Field(default=(), description="Names or * globs.")
    tags: Texts | None = Field(default=None, description="dbt tags.")
    projects: Texts | None = Field(default=None, description="Values of the dataset setting `project`.")

    def covers(self, subject: Subject) -> bool:
        return (
            covers_dataset(subject.dataset, self.datasets)
            and not covers_dataset(subject.dataset, self.exclude_datasets)
            and (self.tags is None or not set(self.tags).isdisjoint(subject.tags))
            and (self.projects is None or subject.project in self.projects)
        )
