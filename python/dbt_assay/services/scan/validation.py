"""Validation compiles with faults logged instead of raised, and then tries the SQL that users wrote.

The macros' half is in macros/settings/validation.sql. They log a "problem" for each fault in the settings, "validated"
for each dataset, and a "probe" with the pieces of SQL to try. A place, such as a dataset's rule, names each piece.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from dbt_assay.dbt.command import DbtOutcome
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import ValidationResult
from dbt_assay.model.selection import Selection
from dbt_assay.services.context import Context
from dbt_assay.services.scan.request import ScanRequest
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.probes import Item, refused_items

RULE_TESTS = ("test_name:rule", "test_name:expect", "test_name:all_rules")


def validate_nodes(context: Context, select: Selection, dbt_selectors: Sequence[str]) -> ValidationResult:
    """Bad SQL can stop dbt. It then compiles again without the places found to be bad, until no new one is found."""
    invocation = ScanRequest.of(context, select).invocation
    command = ["compile", "--select", *dbt_selectors, "--indirect-selection", "empty"]
    context.target.progress("Trying settings and rules")
    findings = _Findings()
    while True:
        skipped = sorted(findings.bad_places)
        outcome = context.target.dbt(command, invocation, {"ASSAY_VALIDATE": json.dumps(skipped)})
        findings.read_log(outcome)
        if probes := [json.loads(line) for line in outcome.logged("probe")]:
            with context.target.connect() as warehouse:
                for probe in probes:
                    findings.try_sql(warehouse, probe["from"], probe["items"])
        if not outcome.errors or len(findings.bad_places) == len(skipped):
            return findings.result(outcome.errors)


@dataclass
class _Findings:
    """What the compilations so far have found."""

    problems: set[str] = field(default_factory=set)
    private_columns: dict[str, dict[str, str]] = field(default_factory=dict)  # Has a key for each validated dataset.
    bad_places: set[str] = field(default_factory=set)
    tried: set[tuple[str, Item]] = field(default_factory=set)

    def read_log(self, outcome: DbtOutcome) -> None:
        self.problems.update(outcome.logged("problem"))
        for validated in map(json.loads, outcome.logged("validated")):
            self.private_columns.setdefault(validated["dataset"], {}).update(validated["private"])

    def try_sql(self, warehouse: Warehouse, source: str, items: Sequence[Item]) -> None:
        untried = [
            (place, sql)
            for place, sql in items
            if place not in self.bad_places and (source, (place, sql)) not in self.tried
        ]
        if not untried:
            return
        self.tried.update((source, item) for item in untried)
        for (place, _), reason in refused_items(warehouse, source, untried):
            self.bad_places.add(place)
            self.problems.add(f"{place}: {reason}")

    def result(self, dbt_errors: Sequence[str]) -> ValidationResult:
        if dbt_errors and not self.problems:
            raise AssayError("\n".join(dbt_errors))
        unfinished = [f"dbt stopped before everything was checked: {error}" for error in dbt_errors]
        private = {dataset: columns for dataset, columns in sorted(self.private_columns.items()) if columns}
        return ValidationResult(sorted(self.private_columns), sorted(self.problems) + unfinished, private)
