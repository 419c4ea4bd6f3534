"""Reading the warehouses' errors."""

import pytest
from dbt_assay.store.engines import dialect_of


@pytest.mark.parametrize(
    ("adapter", "refusal", "expected"),
    [
        ("postgres", 'column "x" does not exist\nLINE 1: select x\n               ^', 'column "x" does not exist.'),
        (
            "snowflake",
            "000904 (42000): SQL compilation error: error line 1 at position 7\ninvalid identifier 'x'",
            "invalid identifier 'x'.",
        ),
        (
            "snowflake",  # As its emulator words it.
            '002043 (02000): Binder Error: Referenced column "x" not found in FROM clause!\nCandidate bindings: "y"',
            'Binder Error: Referenced column "x" not found in FROM clause!',
        ),
        ("bigquery", "Database Error\n  Unrecognized name: x at [1:8]", "Unrecognized name: x."),
        (
            "databricks",
            "A column with name `x` cannot be resolved.; line 1 pos 7;\n'Project",
            "A column with name `x` cannot be resolved.",
        ),
    ],
)
def test_an_error_is_cut_to_its_sentence(adapter: str, refusal: str, expected: str) -> None:
    dialect = dialect_of(adapter)
    assert dialect.summarize_error(refusal) == expected
    assert dialect.unknown_column(expected) == "x"
