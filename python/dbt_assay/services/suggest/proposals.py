"""Puts together one dataset's suggestion: what its profile supports, less what is configured already."""

from dataclasses import replace
from typing import Any

from dbt_assay.dbt.manifest import Node, own_settings
from dbt_assay.model.profiles import Column, Profile
from dbt_assay.model.words import column_key
from dbt_assay.services.suggest.expectations import MIN_ROWS, propose_expectations
from dbt_assay.services.suggest.keys import propose_id, propose_timestamp
from dbt_assay.services.suggest.result import Proposal, Suggestion

_BLANKS = ["", " "]
_EXPECTATION_OF_DBT_TEST = {"not_null": "not_empty", "accepted_values": "accepted_values"}


def suggest(
    dataset: str,
    node: Node,
    tests: list[Node],
    scan_settings: dict[str, Any],
    folder_settings: dict[str, Any],
    profile: Profile,
) -> Suggestion:
    """`scan_settings` are those that the last scan recorded. The node also has any that were written since."""
    settings = scan_settings | own_settings(node)
    # A column that has been given `sensitive: true` since the last scan is still in its profile.
    columns = [column for column in profile.columns if not _yaml_entry(node, column)[1].get("sensitive")]
    profile = replace(profile, columns=columns)

    candidates = (propose_id(profile, node["name"]), propose_timestamp(profile))
    proposals = [proposal for proposal in candidates if proposal and not settings.get(proposal.key)]
    if proposals:
        reason = "repeated from dbt_project.yml, whose meta.assay this one replaces"
        proposals += [Proposal(None, key, value, reason) for key, value in folder_settings.items() if value is not None]

    with_own_rule = _columns_with_own_rule(scan_settings["rules"])
    # Undated rows have a timestamp unlike any in the profile, which is then no guide to that column.
    unreliable = column_key(scan_settings["timestamp"]) if profile.undated else None
    for column in profile.columns:
        if column.name not in with_own_rule and column_key(column.name) != unreliable:
            proposals += _propose_for_column(column, profile, node, tests)

    is_source = node["resource_type"] == "source"
    yaml_file = node["original_file_path"] if is_source else (node["patch_path"] or "").partition("://")[2]
    return Suggestion(
        dataset,
        block=f"{node['resource_type']}s",
        name=node["name"],
        source=node.get("source_name"),
        version=node.get("version"),
        file=yaml_file or None,
        proposals=proposals,
        notes=_notes(profile, settings),
    )


def _columns_with_own_rule(rules: list[dict[str, Any]]) -> set[str]:
    """Returns the columns that a written rule checks alone. Its author knows more of them than the profile tells."""
    columns = set()
    for rule in rules:
        if len(rule["columns"]) == 1:
            (column,) = rule["columns"]
            is_expectation = column_key(rule["name"]).startswith(f"{column_key(column)}.")
            if not is_expectation:
                columns.add(column)
    return columns


def _yaml_entry(node: Node, column: Column) -> tuple[str, dict[str, Any]]:
    """Returns the column's name as the node's YAML spells it, and its `meta.assay` there."""
    for name, entry in node["columns"].items():
        if column_key(name) == column_key(column.name):
            return name, own_settings(entry)
    return column.name, {}


def _propose_for_column(column: Column, profile: Profile, node: Node, tests: list[Node]) -> list[Proposal]:
    name, settings = _yaml_entry(node, column)
    configured = set(settings.get("expect") or {}) | _tested_expectations(column, tests)
    # One expectation about a column's values is enough.
    has_value_expectation = bool(configured - {"not_empty", "severity", "description"})
    proposals = [
        replace(proposal, column=name)
        for proposal in propose_expectations(column, profile)
        if proposal.key not in configured and (proposal.key == "not_empty" or not has_value_expectation)
    ]

    empty_values = settings.get("empty_values") or []
    if not isinstance(empty_values, list):
        empty_values = [empty_values]
    unlisted_blanks = [blank for blank in _BLANKS if blank not in empty_values]
    empty_rows = column.rows - column.filled
    if proposals and unlisted_blanks and column.type_class == "text" and empty_rows > 0:
        evidence = f"{empty_rows:,} rows are NULL or blank, and a blank passes only if listed here"
        proposals.insert(0, Proposal(name, "empty_values", [*empty_values, *unlisted_blanks], evidence))
    return proposals


def _tested_expectations(column: Column, tests: list[Node]) -> set[str]:
    """Returns the expectations that dbt tests of the column already cover."""
    expectations = set()
    for test in tests:
        if column_key(test["column_name"]) != column_key(column.name):
            continue
        metadata = test["test_metadata"]
        if metadata["name"] in _EXPECTATION_OF_DBT_TEST:
            expectations.add(_EXPECTATION_OF_DBT_TEST[metadata["name"]])
        elif (metadata["namespace"], metadata["name"]) == ("assay", "expect"):
            expectations |= metadata["kwargs"].keys() - {"model", "column_name"}
    return expectations


def _notes(profile: Profile, settings: dict[str, Any]) -> list[str]:
    if settings["lightweight"]:
        return ["A lightweight scan has no profile."]
    if profile.rows < MIN_ROWS:
        return [f"Expectations need {MIN_ROWS} rows of evidence, and the profile has {profile.rows:,}."]
    if profile.undated:
        return [f"Undated rows ({profile.undated:,}) are in no profile, so only signs and formats are proposed."]
    return []
