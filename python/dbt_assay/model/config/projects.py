"""`projects`: the labels that group datasets."""

from dbt_assay.model.config.base import Section


class ProjectLabel(Section):
    description: str = ""
