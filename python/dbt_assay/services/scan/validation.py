"""`assay validate`: compile with faults logged instead of raised, then try the SQL that users wrote.

macros/settings/validation.sql is the other half.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager

from dbt_assay.dbt.command import DbtOutcome
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import ValidationResult
from dbt_assay.store.connection import Warehouse
from dbt_assay.store.probes import Item, refused_items

SCANS = ("tag:assay",)
TESTS = ("test_name:rule", "test_name:expect", "test_name:all_rules")


def validate(
    compile_with: Callable[[Mapping[str, str]], DbtOutcome], connect: Callable[[], AbstractContextManager[Warehouse]]
) -> ValidationResult:
    """`compile_with` runs dbt with more environment variables. Bad SQL may stop it; it then runs again without that."""
    problems: list[str] = []
    private: dict[str, dict[str, str]] = {}
    bad_places: set[str] = set()
    tried: set[tuple[str, Item]] = set()
    while True:
        skipped = sorted(bad_places)
        outcome = compile_with({"ASSAY_VALIDATE": json.dumps(skipped)})
        problems += outcome.logged("problem")
        for validated in map(json.loads, outcome.logged("validated")):
            private.setdefault(validated["dataset"], {}).update(validated["private"])
        if probes := [json.loads(line) for line in outcome.logged("probe")]:
            with connect() as warehouse:
                for probe in probes:
                    source = probe["from"]
                    items = [
                        (place, sql)
                        for place, sql in probe["items"]
                        if place not in bad_places and (source, (place, sql)) not in tried
                    ]
                    tried |= {(source, item) for item in items}
                    for (place, _), reason in refused_items(warehouse, source, items) if items else ():
                        bad_places.add(place)
                        problems.append(f"{place}: {reason}")
        if not outcome.errors or len(bad_places) == len(skipped):
            break
    if outcome.errors and not problems:
        raise AssayError("\n".join(outcome.errors))
    stopped = [f"dbt stopped before everything was checked: {error}" for error in outcome.errors]
    with_private = {dataset: columns for dataset, columns in sorted(private.items()) if columns}
    return ValidationResult(sorted(private), sorted(set(problems)) + stopped, with_private)
