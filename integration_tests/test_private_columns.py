"""Which columns a scan holds private, and why. test_privacy.py covers what their values decide."""

import json
from datetime import datetime

import dbt_assay
import pytest

from integration_tests.harness.project import SOURCE, described
from integration_tests.harness.table import Table

pytestmark = pytest.mark.one_engine
NOW = datetime(2024, 2, 1)
TELLING = ("top_value", "min", "max", "mean", "sum", "stddev")

PRIVATE_NAMES = [
    *["ssn", "customer_ssn", "SocialSecurityNumber", "tax_id", "passport_no", "drivers_license_number"],
    *["iban", "card_number", "credit_card", "account_number", "cvv"],
    *["email", "E-Mail", "contact_email_address", "phone", "phone_number", "mobile_number", "phone2", "ip_address"],
    *["first_name", "lastName", "full_name", "surname", "customer_name", "street_address", "address_line_1"],
    *["birth_date", "date_of_birth", "DOB", "salary", "annual_salary_usd", "password_hash", "api_key", "diagnosis"],
]
ORDINARY_NAMES = [
    *["status", "name", "product_name", "company_name", "category", "country", "address", "customer_id"],
    *["email_status", "phone_type", "has_email", "card_type", "salary_band", "net_income", "credit_card_amount"],
    *["headphone", "lessn", "adobe", "sewage"],
]
MARKED = {
    "by_contains_pii": {"config": {"meta": {"contains_pii": True}}},
    "by_bare_meta": {"meta": {"sensitive": True}},
    "by_pii_kind": {"config": {"meta": {"PII": "direct"}}},
    "by_masking": {"config": {"meta": {"masking_policy": "hide"}}},
    "by_tag": {"config": {"tags": ["PII"]}},
    "by_bare_tag": {"tags": ["pii:direct"]},
    "by_policy_tag": {"policy_tags": ["projects/shop/locations/eu/taxonomies/1/policyTags/2"]},
}
UNMARKED = {
    "denied": {"config": {"meta": {"contains_pii": False}}},
    "tagged_otherwise": {"config": {"tags": ["non_pii", "phishing"]}},
    "salary": {"config": {"tags": ["pii"], "meta": {"assay": {"sensitive": False}}}},
}


def select(*columns):
    """Five rows in which each column holds "kept"."""
    items = ", ".join(f"'kept' as \"{name}\"" for name in columns)
    return f"select {items} from range(5)"


def stored(project, dataset):
    """The columns of which the last scan stored a value."""
    rows = project.rows("assay_metrics", dataset=dataset, is_latest=True)
    return {row["column_name"] for row in rows if row["metric"] in TELLING}


@pytest.fixture(scope="module")
def scanned(project):
    project.model("names", select(*PRIVATE_NAMES, *ORDINARY_NAMES), {"skip": ["patterns", "pii"]})
    project.model("dim_customers", select("name", "address", "tier"))

    project.write("models/marked.sql", select(*MARKED, *UNMARKED))
    columns = [{"name": name, **entry} for name, entry in (MARKED | UNMARKED).items()]
    project.write_yaml("models/marked.yml", {"models": [{"name": "marked", "columns": columns}]})

    # dbt replaces the outer folder's `meta.assay` with the inner one's, and that with the model's.
    inner = {"+meta": {"assay": {"sensitive": ["illness", "not_in_every_model"]}}}
    project.configure(models={"shop": {"hr": {"+meta": {"assay": {"sensitive": ["grade"]}}, "inner": inner}}})
    project.configure(vars={"assay_defaults": {"sensitive": ["in_few_tables"]}})
    for name in ("own_meta", "no_meta"):
        project.write(f"models/hr/inner/{name}.sql", select("grade", "illness", "team"))
    project.write_yaml("models/hr/inner/hr.yml", {"models": [described("own_meta", {"project": "hr"})]})

    rows = [("gout", "x", "kept", "ann@example.com")] * 5
    visits = Table("visits", dict.fromkeys(["illness", "code", "ward", "contact"], "text"), rows)
    source = project.source(visits, {"sensitive": ["illness"]}, {"code": {"sensitive": True}})
    project.model("passing", "select * from {{ " + source + " }}", materialized="ephemeral")
    project.model(
        "below", "select * replace ('x' as contact) from {{ ref('passing') }}", None, {"code": {"sensitive": False}}
    )
    project.model("once", select("illness", "ward"), {"sensitive": ["illness", "ward"]})

    project.load(
        Table("levels", dict.fromkeys(["of_source", "of_table", "in_few_tables", "open"], "text"), [("kept",) * 4] * 5)
    )
    levels = described("levels", {"sensitive": ["of_table"]})
    whole_source = {**described("hr", {"sensitive": ["of_source"]}), "schema": "raw", "tables": [levels]}
    project.write_yaml("models/hr_source.yml", {"sources": [whole_source]})
    project.scan("scan_levels", "source('hr', 'levels')")

    models = ["names", "dim_customers", "marked", "own_meta", "no_meta", "once"]
    project.scan("scan_first", source, *(f"ref('{name}')" for name in models), skip=["patterns"])
    project.run(as_of=NOW)
    project.model("once", select("illness", "ward"), None, {"ward": {"sensitive": False}})
    project.scan("scan_second", "ref('below')", "ref('once')", skip=["patterns"])
    project.run("scan_second", as_of=NOW.replace(day=2))
    return project


def test_an_unmistakable_name_makes_a_column_private(scanned):
    assert stored(scanned, "names") == set(ORDINARY_NAMES)


def test_in_a_table_of_people_a_name_is_a_persons(scanned):
    assert stored(scanned, "dim_customers") == {"tier"}


def test_dbts_markers_make_a_column_private_unless_it_is_cleared(scanned):
    assert stored(scanned, "marked") == set(UNMARKED)


@pytest.mark.parametrize("model", ["own_meta", "no_meta"])
def test_the_lists_of_all_folders_hold(scanned, model):
    assert stored(scanned, model) == {"team"}


def test_the_lists_of_the_defaults_the_source_and_its_table_add_up(scanned):
    assert stored(scanned, "hr.levels") == {"open"}


def test_a_column_that_is_private_upstream_stays_so(scanned):
    assert stored(scanned, "below") == {"ward", "code"}


def test_a_column_that_was_private_stays_so_until_it_is_cleared(scanned):
    assert stored(scanned, "once") == {"ward"}


def test_a_private_column_is_still_monitored(scanned):
    column = scanned.row("assay_columns", dataset="names", column_name="ssn")
    assert (column["is_sensitive"], column["completeness"], column["uniqueness"]) == (True, 100, 0)
    assert column["mean_length"] == len("kept")


def test_validate_says_which_columns_are_private_and_why(scanned):
    runner = dbt_assay.Project(scanned.directory, profiles_dir=scanned.directory, in_process=True)
    result = runner.validate()
    assert result.problems == []
    assert result.private["below"] == dict.fromkeys(["illness", "contact"], "it is private upstream, in raw.visits")
    assert result.private["once"] == {"illness": "it was private in an earlier scan"}
    assert result.private["raw.visits"] == {
        "illness": 'the setting "sensitive" lists it',
        "code": 'it has the setting "sensitive"',
        "contact": "a scan found PII in its values",
    }
    assert result.private["marked"]["by_tag"] == 'it has the tag "PII"'
    assert result.private["names"]["DOB"] == "its name says that it holds a date of birth"


@pytest.mark.parametrize(
    "entry",
    [
        {"columns": [{"name": "tier", "config": {"meta": {"Assay": {"sensitive": True}}}}]},
        {"config": {"meta": {"assay.sensitive": ["tier"]}}},
    ],
)
def test_a_misspelt_key_under_meta_is_an_error(scanned, entry):
    scanned.write_yaml("models/dim_customers.yml", {"models": [{"name": "dim_customers", **entry}]})
    run = scanned.run("scan_first", check=False)
    assert 'under meta. Put Assay\'s settings under the key "assay".' in run.errors["scan_first"]


def test_a_first_scan_records_no_filter_that_spells_out_pii(project):
    project.engine.execute(f"create schema if not exists {SOURCE}")
    project.engine.execute(f"create table {SOURCE}.notes as select 'boss@corp.example' as reference, 'open' as status")
    filters = {
        "pii_where": {"where": "reference <> 'clerk@corp.example'"},
        "pii_filter": {"filter": {"reference": ["boss@corp.example"]}},
        "plain": {"where": "status <> 'void'", "filter": {"status": ["open"]}},
    }
    for name, settings in filters.items():
        project.scan(f"scan_{name}", project.declare(name, table="notes"), **settings)
    project.run("package:assay", *(f"scan_{name}" for name in filters))

    _, records = project.engine.records(
        "select dataset, detail from prod_assay.assay_history where metric = 'settings'"
    )
    recorded = {dataset: json.loads(detail) for dataset, detail in records if dataset.removeprefix("raw.") in filters}
    assert {dataset: (settings["where"], settings["filter"]) for dataset, settings in recorded.items()} == {
        "raw.pii_where": ("(masked)", {}),
        "raw.pii_filter": (None, {"reference": ["(masked)"]}),
        "raw.plain": ("status <> 'void'", {"status": ["open"]}),
    }
