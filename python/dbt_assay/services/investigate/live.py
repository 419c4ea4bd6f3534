"""Investigates a dataset from its own rows, with the queries that macros/investigate/ wrote. Nothing is stored."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dbt_assay.model.errors import AssayError
from dbt_assay.model.formatting import MASKED
from dbt_assay.model.frames import Columns, to_records
from dbt_assay.model.investigations import ColumnInvestigation, InvestigatedRule, Investigation, Pattern
from dbt_assay.model.results import Progress
from dbt_assay.model.times import parse_time
from dbt_assay.services.investigate.scores import CountedValue, score_values
from dbt_assay.store.connection import Warehouse

# The query on a column gives a row for each pattern and value, and one without an `item` for each total.
_COLUMN_ROWS: Columns = {
    "kind": "text",
    "item": "text",
    "row_count": "integer",
    "compressed_pattern": "text",
    "expanded_pattern": "text",
    "flags": "text",
    "rules": "text",
}


@dataclass(frozen=True)
class LiveInvestigator:
    warehouse: Warehouse
    plan: Mapping[str, Any]  # The queries and their descriptions, as the macro `_investigate` logged them.
    pattern_limit: int
    progress: Progress

    def investigate(self) -> Investigation:
        plan = self.plan
        self.progress(f"Reading {self.plan['dataset']}")
        for statement in plan["before"]:
            if refusal := self.warehouse.refusal(statement):
                raise AssayError(f"The warehouse refused a statement: {refusal}")
        self._require_within_row_limit()

        count_names = ["row_count", *(f"broken_{number}" for number, _ in enumerate(plan["rules"], 1))]
        (counts,) = self._select(dict.fromkeys(count_names, "integer"), plan["count_query"])
        total, *violations = (count or 0 for count in counts.values())
        rules = [
            self._investigate_rule(rule, count, total) for rule, count in zip(plan["rules"], violations, strict=True)
        ]

        violations_by_column: Counter[str] = Counter()
        for rule in rules:
            violations_by_column += Counter(dict.fromkeys(rule.columns, rule.violations))
        return Investigation(
            dataset=plan["dataset"],
            row_count=total,
            read_from=plan["read_from"] and parse_time(plan["read_from"], "--from"),
            read_to=plan["read_to"] and parse_time(plan["read_to"], "--to"),
            columns=plan["columns"],
            columns_to_look_at=[name for name, _ in violations_by_column.most_common()],
            rules=sorted(rules, key=lambda rule: -rule.violations),
            column=plan["column"] and self._investigate_column(plan["column"], total),
        )

    def _require_within_row_limit(self) -> None:
        query, limit = self.plan["size_query"], self.plan["max_scan_rows"]
        if query and self._select({"row_count": "integer"}, query)[0]["row_count"] > limit:
            narrowing = "--from and --to" if self.plan["has_timestamp"] else '"filter" or "where"'
            raise AssayError(
                f"{self.plan['dataset']}: this would read more than max_scan_rows ({limit:,}) rows. "
                f'Read less with {narrowing}, or raise "max_scan_rows".'
            )

    def _investigate_rule(self, rule: Mapping[str, Any], violations: int, total: int) -> InvestigatedRule:
        rows = []
        if violations:
            self.progress(f"Reading rows that break {rule['name']}")
            readable = [name for name in rule["shown"] if name not in self.plan["sensitive"]]
            aliases = {name: f"cell_{number}" for number, name in enumerate(readable, 1)}
            for row in self._select({"one": "integer", **dict.fromkeys(aliases.values(), "text")}, rule["query"]):
                rows.append({name: row[aliases[name]] if name in aliases else MASKED for name in rule["shown"]})
        share = 100 * violations / total if total else None
        return InvestigatedRule(
            rule["name"], rule["severity"], rule["description"], rule["reads"], violations, share, rows
        )

    def _investigate_column(self, column: Mapping[str, Any], total: int) -> ColumnInvestigation:
        self.progress(f"Counting the values of {column['name']}")
        rows = self._select(_COLUMN_ROWS, column["query"])
        rows.sort(key=lambda row: (-row["row_count"], row["item"] or ""))
        counts = {row["kind"]: row["row_count"] for row in rows if row["item"] is None}
        # The table may have grown since its rows were counted.
        total = max(total, counts["filled"])

        def patterns_of(kind: str) -> list[Pattern]:
            return [
                Pattern(row["kind"], row["item"], row["row_count"], 100 * row["row_count"] / total, is_estimate=False)
                for row in rows
                if row["kind"] == kind
            ]

        compressed, expanded = patterns_of("compressed"), patterns_of("expanded")
        # A value can be returned more than once, as frequent, as rare and as violating.
        values = {
            row["item"]: CountedValue(
                row["item"],
                row["row_count"],
                share=100 * row["row_count"] / total,
                broken_rules=[column["rules"][int(number)] for number in row["rules"].split()],
                flags=row["flags"].split(),
                compressed_pattern=row["compressed_pattern"],
                expanded_pattern=row["expanded_pattern"],
            )
            for row in rows
            if row["kind"] == "value"
        }
        return ColumnInvestigation(
            column_name=column["name"],
            patterns=compressed[: self.pattern_limit] + expanded[: self.pattern_limit],
            values=score_values(list(values.values()), compressed + expanded),
            is_sensitive=column["name"] in self.plan["sensitive"],
            empty_count=total - counts["filled"],
            distinct_count=counts["distinct"],
        )

    def _select(self, columns: Columns, query: str) -> list[dict[str, Any]]:
        try:
            return to_records(self.warehouse.select(columns, query))
        except AssayError as error:
            reason = self.warehouse.dialect.summarize_error(str(error).partition(": ")[2])
        # The error is raised outside `except`, so that its traceback does not carry the warehouse's full message.
        if self.plan["sensitive"]:
            reason = "its message is withheld, because it may quote a sensitive value."
        raise AssayError(
            f"{self.plan['dataset']}: the warehouse refused a query: {reason} "
            "`assay validate` tries each setting and rule."
        )
