"""A dataset's suggestion: what its profile supports, less what is private or configured already."""

from dataclasses import replace
from typing import Any

from dbt_assay.dbt.manifest import Node, column_key, merged, own_settings, sensitive_columns
from dbt_assay.services.suggest.expectations import MIN_ROWS, propose_expectations
from dbt_assay.services.suggest.keys import propose_id, propose_timestamp
from dbt_assay.services.suggest.profiles import Column, Profile
from dbt_assay.services.suggest.result import Proposal, Suggestion

_BLANKS = ["", " "]
_DBT_TESTS = {"not_null": "not_empty", "accepted_values": "accepted_values"}


def suggest(
    dataset: str, node: Node, tests: list[Node], stored: dict[str, Any], inherited: dict[str, Any], profile: Profile
) -> Suggestion:
    """`stored` are the settings of the last scan; `node` has those written since. `inherited` are its folder's."""
    settings = merged(stored, own_settings(node))
    sensitive = sensitive_columns(node, settings)
    profile = replace(
        profile, columns=[column for column in profile.columns if column_key(column.name) not in sensitive]
    )

    keys = (propose_id(profile, node["name"]), propose_timestamp(profile))
    proposals = [found for found in keys if found and not settings.get(found.key)]
    if proposals:
        reason = "repeated from dbt_project.yml, whose meta.assay this one replaces"
        proposals += [Proposal(None, key, value, reason) for key, value in inherited.items() if value is not None]
    # A rule in the rule language says of its column what the profile cannot tell.
    ruled = {
        name
        for rule in stored["rules"]
        for name in rule["columns"]
        if not column_key(rule["name"]).startswith(column_key(name) + ".") and len(rule["columns"]) == 1
    }
    # An undated row is one whose timestamp is unlike those in the profile.
    suspect = column_key(stored["timestamp"]) if profile.undated else None
    for column in profile.columns:
        if column.name not in ruled and column_key(column.name) != suspect:
            proposals += _of_column(column, profile, node, tests)

    is_source = node["resource_type"] == "source"
    file = node["original_file_path"] if is_source else (node["patch_path"] or "").partition("://")[2]
    return Suggestion(
        dataset,
        block=f"{node['resource_type']}s",
        name=node["name"],
        source=node.get("source_name"),
        version=node.get("version"),
        file=file or None,
        proposals=proposals,
        notes=_notes(profile, settings),
    )


def _of_column(column: Column, profile: Profile, node: Node, tests: list[Node]) -> list[Proposal]:
    key = column_key(column.name)
    name = next((name for name in node["columns"] if column_key(name) == key), column.name)
    own = own_settings(node["columns"].get(name, {}))
    configured = set(own.get("expect") or {})
    for test in (test["test_metadata"] for test in tests if column_key(test["column_name"]) == key):
        if test["name"] in _DBT_TESTS:
            configured.add(_DBT_TESTS[test["name"]])
        elif (test["namespace"], test["name"]) == ("assay", "expect"):
            configured |= test["kwargs"].keys() - {"model", "column_name"}
    # One expectation of a column's values is enough.
    has_values = bool(configured - {"not_empty", "severity", "description"})
    proposals = [
        replace(found, column=name)
        for found in propose_expectations(column, profile)
        if found.key not in configured and (found.key == "not_empty" or not has_values)
    ]
    placeholders = own.get("empty_values") or []
    placeholders = placeholders if isinstance(placeholders, list) else [placeholders]
    missing = [blank for blank in _BLANKS if blank not in placeholders]
    if proposals and missing and column.type_class == "text" and column.filled < column.rows:
        evidence = f"{column.rows - column.filled:,} rows are NULL or blank, and a blank passes only if listed here"
        proposals.insert(0, Proposal(name, "empty_values", [*placeholders, *missing], evidence))
    return proposals


def _notes(profile: Profile, settings: dict[str, Any]) -> list[str]:
    if settings["lightweight"]:
        return ["A lightweight scan has no profile."]
    if profile.rows < MIN_ROWS:
        return [f"Expectations need {MIN_ROWS} rows of evidence, and the profile has {profile.rows:,}."]
    if profile.undated:
        return [f"Undated rows ({profile.undated:,}) are in no profile, so only signs and formats are proposed."]
    return []
