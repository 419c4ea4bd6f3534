"""`assay investigate`."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from dbt_assay.cli.options import open_project, target_options
from dbt_assay.cli.terminal import console, plain, print_line, print_result, print_table, print_text
from dbt_assay.model.formatting import figure, names, quoted

if TYPE_CHECKING:
    from dbt_assay.model.investigations import ColumnInvestigation, InvestigatedRule, Investigation

_SCORE_HEADINGS = ("Exp", "Comp", "Freq", "Len", "Spec", "Space")
_MIN_COLUMN_WIDTH = 14


@click.command()
@click.argument("dataset")
@click.argument("column", required=False)
@target_options
@click.option("--rule", metavar="NAME", help="Only this rule, with every column of the rows that break it.")
@click.option(
    "--limit",
    type=int,
    metavar="N",
    help="How many patterns, values and rows of each kind to show. Default: 10, and 5 rows a rule (20 with --rule).",
)
@click.option("--from", "start", metavar="DATE", help="Read rows from this date on. Default for delta: recent periods.")
@click.option("--to", "end", metavar="DATE", help="Read rows up to and including this date.")
def investigate(
    dataset: str,
    column: str | None,
    as_json: bool,
    rule: str | None,
    limit: int | None,
    start: str | None,
    end: str | None,
    **options: Any,
) -> None:
    """Show the rows that break rules, or a column's values.

    Reads DATASET (a model's name or source_name.table) live from the warehouse, and stores nothing.
    With COLUMN, shows its patterns and its most frequent, rarest and violating values.
    """
    with open_project(options) as project:
        result = project.investigate(dataset, column, rule=rule, limit=limit, start=start, end=end)
    print_result(result, as_json, _print_investigation)


def _print_investigation(result: Investigation) -> None:
    rows = "1 row" if result.row_count == 1 else f"{result.row_count:,} rows"
    start = f" from {result.read_from:%Y-%m-%d %H:%M} UTC" if result.read_from else ""
    end = f" to {result.read_to:%Y-%m-%d %H:%M} UTC" if result.read_to else ""
    print_line(plain(f"{result.dataset}: {rows}{start}{end}", "bold"))
    if not result.row_count:
        if start or end:
            print_text("--from and --to choose other rows.")
        return
    if result.column:
        _print_column(result.column)
    if not result.rules:
        print_text("\nNo rule reads this column." if result.column else "\nNo rules.")
    _print_rules(result.rules)
    if not result.column:
        heading = "Columns to look at" if result.columns_to_look_at else "Columns"
        columns = result.columns_to_look_at or result.columns
        print_text()
        print_line(f"{heading}: {names(columns)}")
        print_line(f"Next: {shlex.join(['assay', 'investigate', result.dataset, columns[0]])}")


def _print_column(column: ColumnInvestigation) -> None:
    from dbt_assay.model.investigations import SCORES

    print_line(plain(f"{column.column_name}: {column.distinct_count:,} distinct, {column.empty_count:,} empty", "bold"))
    pattern_rows = []
    for pattern in column.patterns:
        shortened = quoted(pattern.pattern)[1:-1]
        pattern_rows.append((pattern.kind, shortened, f"{pattern.row_count:,}", _percent(pattern.share)))
    _print_section(("Kind", "Pattern", "Rows", "Share"), pattern_rows)

    value_rows = []
    for value in column.values:
        scores = ["-" if value.scores[name] is None else f"{value.scores[name]:.2f}" for name in SCORES]
        flags, broken_rules = ", ".join(value.flags), ", ".join(value.broken_rules)
        value_rows.append(
            (quoted(value.value), f"{value.row_count:,}", _percent(value.share), *scores, flags, broken_rules)
        )
    _print_section(("Value", "Rows", "Share", *_SCORE_HEADINGS, "Is", "Breaks"), value_rows)
    if column.is_sensitive:
        print_text("\nThe column is sensitive, so its values are not shown.")
    elif column.values:
        print_text(f"\nScores, from 1 (usual) to 0 (odd): {', '.join(SCORES).replace('_', ' ')}.")


def _print_rules(rules: Sequence[InvestigatedRule]) -> None:
    rows = [
        (rule.name, rule.severity, f"{rule.violations:,}", _percent(rule.share), names(rule.columns)) for rule in rules
    ]
    _print_section(("Rule", "Severity", "Violations", "Share", "Reads"), rows)
    for rule in rules:
        if rule.rows:
            title = f"{rule.name} ({rule.description})" if rule.description else rule.name
            print_text()
            print_line(plain(f"Rows that break {title}: {len(rule.rows):,} of {rule.violations:,}", "bold"))
            _print_sample_rows(rule.rows)


def _print_sample_rows(rows: Sequence[Mapping[str, str | None]]) -> None:
    """Prints a table if its columns fit the terminal, and otherwise one row after another."""
    columns = list(rows[0])
    if len(columns) * _MIN_COLUMN_WIDTH <= console().width:
        _print_section(columns, [list(map(_cell, row.values())) for row in rows])
        return
    name_width = max(map(len, columns))
    for row in rows:
        print_text()
        for name, value in row.items():
            print_line(f"{name:<{name_width}}  {_cell(value)}")


def _cell(value: str | None) -> str:
    """A value is quoted if it is cut short, has white space at an end, or could be mistaken for NULL."""
    if value is None:
        return "NULL"
    in_quotes = quoted(value)
    is_clear = value not in ("", "NULL") and in_quotes[1:-1] == value.strip()
    return value if is_clear else in_quotes


def _percent(share: float | None) -> str:
    return figure("correctness", share)


def _print_section(headings: Iterable[str], rows: Sequence[Sequence[str]]) -> None:
    if rows:
        print_text()
        print_table(headings, rows)
