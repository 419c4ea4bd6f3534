"""What a command asks of the scan models, which reaches their macros as variables."""

from dataclasses import dataclass
from datetime import date
from typing import Self

from dbt_assay.dbt.invocation import Invocation
from dbt_assay.dbt.package import require_current_package
from dbt_assay.model.errors import AssayError
from dbt_assay.model.selection import Selection, patterns_of
from dbt_assay.model.times import parse_time
from dbt_assay.services.context import Context

SCAN_MODELS = "tag:assay"
NO_SCAN_MODEL = "The project has no scan model. Write one, such as {{ assay.scan(ref('orders')) }}."


@dataclass(frozen=True)
class ScanRequest:
    selection: list[str]  # Empty for every dataset.
    has_range: bool  # Whether a past range is to be measured again.
    invocation: Invocation

    @classmethod
    def of(
        cls,
        context: Context,
        select: Selection,
        *,
        start: str | date | None = None,
        end: str | date | None = None,
        dry_run: bool = False,
    ) -> Self:
        selection = patterns_of(select)
        range_vars = _range_vars(start, end)
        invocation = context.target.invocation.with_own_vars(
            assay_select=selection, assay_dry_run=dry_run, **range_vars
        )
        if invocation.own_vars:
            # An older package would ignore the variables, and scan everything.
            require_current_package(context.target.runtime)
        return cls(selection, bool(range_vars), invocation)


def _range_vars(start: str | date | None, end: str | date | None) -> dict[str, str]:
    """The dates are passed on as written, since a date means midnight in each dataset's own time zone."""
    if start is None:
        if end is not None:
            raise AssayError("--to needs --from, the start of the range to measure again.")
        return {}
    start_time = parse_time(start, "--from")
    if end is not None and parse_time(end, "--to") < start_time:
        raise AssayError(f"--to {end} is before --from {start}.")
    return {"assay_from": str(start), "assay_to": str(end or "")}
