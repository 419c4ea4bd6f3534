"""`assay.yml`: what to alert on, one module a section."""

from dbt_assay.model.config.root import Config
from dbt_assay.model.config.timing import Timing

__all__ = ["Config", "Timing"]
