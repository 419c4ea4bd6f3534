"""Printing an investigation."""

import shlex
from collections.abc import Iterable, Mapping, Sequence

from dbt_assay.cli.terminal import console, names, plain, plain_table, say
from dbt_assay.model.formatting import figure, printable, quoted
from dbt_assay.model.investigations import SCORES, ColumnInvestigation, InvestigatedRule, Investigation

_SCORE_HEADINGS = ("Exp", "Comp", "Freq", "Len", "Spec", "Space")
_NARROWEST_COLUMN = 14


def show_investigation(found: Investigation) -> None:
    start = f" from {found.read_from:%Y-%m-%d %H:%M} UTC" if found.read_from else ""
    end = f" to {found.read_to:%Y-%m-%d %H:%M} UTC" if found.read_to else ""
    _line(f"{found.dataset}: {found.row_count:,} row{'' if found.row_count == 1 else 's'}{start}{end}", "bold")
    if not found.row_count:
        if start or end:
            say("--from and --to choose other rows.")
        return
    if found.column:
        _show_column(found.column)
    if not found.rules:
        say("\nNo rule reads this column." if found.column else "\nNo rules.")
    _show_rules(found.rules)
    if not found.column:
        columns = found.columns_to_look_at or found.columns
        say()
        _line(f"{'Columns to look at' if found.columns_to_look_at else 'Columns'}: {names(columns)}")
        _line(f"Next: {shlex.join(['assay', 'investigate', found.dataset, columns[0]])}")


def _show_column(column: ColumnInvestigation) -> None:
    _line(f"{column.column_name}: {column.distinct_count:,} distinct, {column.empty_count:,} empty", "bold")
    _table(
        ("Kind", "Pattern", "Rows", "Share"),
        [
            (each.kind, quoted(each.pattern)[1:-1], f"{each.row_count:,}", _share(each.share))
            for each in column.patterns
        ],
    )
    _table(
        ("Value", "Rows", "Share", *_SCORE_HEADINGS, "Is", "Breaks"),
        [
            (
                quoted(each.value),
                f"{each.row_count:,}",
                _share(each.share),
                *("-" if each.scores[name] is None else f"{each.scores[name]:.2f}" for name in SCORES),
                ", ".join(each.flags),
                ", ".join(each.broken_rules),
            )
            for each in column.values
        ],
    )
    if column.is_sensitive:
        say("\nThe column is sensitive, so its values are not shown.")
    elif column.values:
        say(f"\nScores, from 1 (usual) to 0 (odd): {', '.join(SCORES).replace('_', ' ')}.")


def _show_rules(rules: Sequence[InvestigatedRule]) -> None:
    _table(
        ("Rule", "Severity", "Violations", "Share", "Reads"),
        [(each.name, each.severity, f"{each.violations:,}", _share(each.share), names(each.columns)) for each in rules],
    )
    for rule in rules:
        if rule.rows:
            say()
            about = f" ({rule.description})" if rule.description else ""
            _line(f"Rows that break {rule.name}{about}: {len(rule.rows):,} of {rule.violations:,}", "bold")
            _show_rows(rule.rows)


def _show_rows(rows: Sequence[Mapping[str, str | None]]) -> None:
    """As a table if its columns fit; otherwise a row at a time."""
    if len(rows[0]) * _NARROWEST_COLUMN <= console().width:
        _table(rows[0], [list(map(_cell, row.values())) for row in rows])
        return
    width = max(map(len, rows[0]))
    for row in rows:
        say()
        for name, value in row.items():
            _line(f"{name:<{width}}  {_cell(value)}")


def _cell(value: str | None) -> str:
    """In quotes if it could not otherwise be seen whole, or told from NULL."""
    if value is None:
        return "NULL"
    text = quoted(value)
    return value if value not in ("", "NULL") and text[1:-1] == value.strip() else text


def _share(share: float | None) -> str:
    return figure("correctness", share)


def _line(text: str, style: str = "") -> None:
    say(printable(text), style)


def _table(headings: Iterable[str], rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    table = plain_table()
    for heading in headings:
        table.add_column(plain(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    say()
    console().print(table)
