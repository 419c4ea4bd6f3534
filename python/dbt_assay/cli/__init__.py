"""The `assay` command. Each module holds a few related commands: their options, and how their results are printed.

`assay --help` imports all of these modules, and must answer at once. So they import dbt, pandas and rich only inside
functions, and the types of results only for the type checker.
"""

from dbt_assay.cli.app import main

__all__ = ["main"]
