"""What `assay init` did."""

from dataclasses import dataclass, field


@dataclass
class InitResult:
    """Every path is relative to the project."""

    package: str | None = None  # The folder that the package was copied to, if it was.
    models: dict[str, list[str]] = field(default_factory=dict)  # Each file written, with the datasets that it scans.
    settings: dict[str, dict[str, object]] = field(default_factory=dict)  # By dataset, as taken from dbt's metadata.
    left_out: dict[str, str] = field(
        default_factory=dict
    )  # Why each selected dataset got no scan model, if it got none.
    changes: list[str] = field(default_factory=list)  # A sentence for each change to the packages or dbt_project.yml.
    notes: list[str] = field(default_factory=list)
