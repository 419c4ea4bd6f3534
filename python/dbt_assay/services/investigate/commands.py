"""`Project.investigate`."""

import json
import re
from datetime import date

import yaml

from dbt_assay.model.errors import AssayError
from dbt_assay.model.investigations import Investigation
from dbt_assay.services.context import Context
from dbt_assay.services.investigate.live import LiveReading

MAX_LIMIT = 10_000
_VALUES, _ROWS_OF_EACH_RULE, _ROWS_OF_ONE_RULE = 10, 5, 20
# What dbt puts around an operation's error: headings, and the macros that led to it.
_WRAPPING = re.compile(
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
    arguments = {
        "name": dataset,
        "column_name": column,
        "rule_name": rule,
        "start": start and str(start),
        "end": end and str(end),
        "value_limit": limit or _VALUES,
        "row_limit": limit or (_ROWS_OF_ONE_RULE if rule else _ROWS_OF_EACH_RULE),
    }
    context.progress("Writing the queries")
    # The run_results.json of the user's last dbt command stays, for `dbt retry`.
    command = ["run-operation", "assay._investigate", "--args", yaml.safe_dump(arguments), "--no-write-json"]
    outcome = context.target.dbt(command, context.invocation)
    if outcome.errors:
        raise AssayError(_WRAPPING.sub("", "\n".join(outcome.errors)).strip())
    plan = json.loads(outcome.logged("investigation")[0])
    with context.target.connect() as warehouse:
        return LiveReading(warehouse, plan["dataset"], plan, limit or _VALUES, context.progress).investigate()
