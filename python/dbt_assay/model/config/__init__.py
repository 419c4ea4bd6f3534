"""`assay.yml`: what to alert on and whom to tell. Each section has a module, and `file.py` parses the text."""

from dbt_assay.model.config.root import Config
from dbt_assay.model.config.timing import Timing

__all__ = ["Config", "Timing"]
