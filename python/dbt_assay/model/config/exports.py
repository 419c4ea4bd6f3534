"""`exports`: the models that `assay run` writes as Parquet."""

from pydantic import Field

from dbt_assay.model.config.base import PRODUCTION, Section, Texts
from dbt_assay.model.config.channels import Template


class Export(Section):
    """A model, and where it goes after every `assay run`."""

    model: str = Field(min_length=1, description="The name of a model, seed or snapshot.")
    url: Template = Field(
        min_length=1, repr=False, description="A folder, relative to the project, or an s3://, gs:// or abfss:// URL."
    )
    targets: Texts = Field(default=PRODUCTION, description="The dbt targets that write there.")

    def why_withheld(self, target: str) -> str | None:
        """Says why nothing is written on this target. Returns None if the target exports."""
        if target in self.targets:
            return None
        return f'the target "{target}" is not in the export\'s targets: {", ".join(self.targets) or "none"}'
