"""Runs `assay investigate`: has the macros write the queries, and then runs those outside dbt."""

import json
import re
from datetime import date

import yaml

from dbt_assay.model.errors import AssayError
from dbt_assay.model.investigations import Investigation
from dbt_assay.services.context import Context
from dbt_assay.services.investigate.live import LiveInvestigator

MAX_LIMIT = 10_000
_DEFAULT_VALUES = 10
_DEFAULT_ROWS_OF_EACH_RULE = 5
_DEFAULT_ROWS_OF_ONE_RULE = 20
# What dbt puts around an operation's error: headings, and the macros that led to it.
_DBT_ERROR_FRAME = re.compile(
    r"^dbt failed\.$|^Encountered an error while running operation: (Compilation Error.*)?|^\s*> (in|called by) .*",
    re.MULTILINE,
)


def investigate(
    context: Context,
    dataset: str,
    column: str | None = None,
    *,
    rule: str | None = None,
    limit: int | None = None,
    start: str | date | None = None,
    end: str | date | None = None,
) -> Investigation:
    if limit is not None and not (isinstance(limit, int) and 1 <= limit <= MAX_LIMIT):
        raise AssayError(f"--limit must be a whole number from 1 to {MAX_LIMIT:,}, not {limit!r}.")
    for name, given in {"DATASET": dataset, "COLUMN": column, "--rule": rule, "--from": start, "--to": end}.items():
        if given == "":
            raise AssayError(f"{name} is empty.")
    value_limit = limit or _DEFAULT_VALUES
    arguments = {
        "name": dataset,
        "column_name": column,
        "rule_name": rule,
        "start": start and str(start),
        "end": end and str(end),
        "value_limit": value_limit,
        "row_limit": limit or (_DEFAULT_ROWS_OF_ONE_RULE if rule else _DEFAULT_ROWS_OF_EACH_RULE),
    }
    context.progress("Writing the queries")
    # --no-write-json keeps the run_results.json of the user's last dbt command, which `dbt retry` reads.
    command = ["run-operation", "assay._investigate", "--args", yaml.safe_dump(arguments), "--no-write-json"]
    outcome = context.target.dbt(command, context.invocation)
    if outcome.errors:
        raise AssayError(_DBT_ERROR_FRAME.sub("", "\n".join(outcome.errors)).strip())
    plan = json.loads(outcome.logged("investigation")[0])
    with context.target.connect() as warehouse:
        return LiveInvestigator(warehouse, plan, value_limit, context.progress).investigate()
