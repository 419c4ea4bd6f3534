"""What `assay init` did."""

from dataclasses import dataclass, field


@dataclass
class InitResult:
    """Paths are relative to the project."""

    package: str | None = None  # The folder that the package was copied to, if it was.
    models: dict[str, list[str]] = field(default_factory=dict)  # Each file written, with the datasets that it scans.
    settings: dict[str, dict[str, object]] = field(default_factory=dict)  # By dataset: those taken from dbt's metadata.
    left_out: dict[str, str] = field(default_factory=dict)  # Selected datasets, each with the reason.
    changes: list[str] = field(default_factory=list)  # To the packages and dbt_project.yml, in words.
    notes: list[str] = field(default_factory=list)
