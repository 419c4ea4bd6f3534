"""Under each incremental strategy a split holds what its twin in plain SQL does, over seeded loads and reruns."""

import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pytest

from integration_tests.harness.project import Project
from integration_tests.harness.table import Table

SEED = 14
TYPES = {"id": "int", "placed": "date", "code": "text", "amount": "int"}
DAYS = [date(2024, 1, number) for number in (1, 2, 3)]
PARTS = {"valid": "valid_rows", "invalid": "invalid_rows", "flagged": "flag_rows"}
MOST_OF_A_CODE = 3
WHOLE_TIME = ("--event-time-start", "2024-01-01", "--event-time-end", "2024-01-04")
LAST_DAYS = ("--event-time-start", "2024-01-02", "--event-time-end", "2024-01-04")
SAMPLE = ("--sample", "{'start': '2024-01-02', 'end': '2024-01-04'}")
REPLACE_ALL = """
{% macro get_incremental_replace_all_sql(arguments) %}
    delete from {{ arguments.target_relation }};
    insert into {{ arguments.target_relation }} select * from {{ arguments.temp_relation }}
{% endmacro %}
"""


@dataclass(frozen=True)
class Strategy:
    """`config` is the model's. One that `moves` rows has no FREQUENCY rule, so only a new rule changes its verdicts."""

    name: str | None
    config: dict[str, Any] = field(default_factory=dict)
    moves: bool = False
    appends: bool = False
    source: str = "orders"


BATCHES = {"event_time": "placed", "batch_size": "day", "begin": "2024-01-01"}
APPEND = Strategy(None, moves=True, appends=True)
BY_ID = Strategy("merge", {"unique_key": "id"}, moves=True)
BY_DAY = Strategy("delete+insert", {"unique_key": "placed"}, moves=True)
LISTED_PARTITIONS = {
    "partition_by": {"field": "placed", "data_type": "date"},
    "partitions": [f"date '{day}'" for day in DAYS],
}
STRATEGIES = {
    "duckdb": {
        "append_with_key": Strategy("append", {"unique_key": "id"}, moves=True, appends=True),
        "default_by_day": Strategy(None, {"unique_key": ["placed"]}, moves=True),
        "by_id": BY_ID,
        "using_columns": Strategy("merge", {"merge_on_using_columns": ["id"]}),
        "predicates": Strategy("delete+insert", {"unique_key": "placed", "incremental_predicates": ["amount > 2"]}),
        "batches": Strategy("microbatch", BATCHES),
        "batches_of_untimed": Strategy("microbatch", BATCHES, source="untimed"),
        "custom": Strategy("replace_all"),
    },
    "postgres": {
        "append": APPEND,
        "by_day": BY_DAY,
        "by_id": BY_ID,
        "batches": Strategy("microbatch", BATCHES | {"unique_key": "id"}),
    },
    "snowflake": {
        "append": APPEND,
        "by_day": BY_DAY,
        "by_id": BY_ID,
        "overwrite": Strategy("insert_overwrite"),
        "batches": Strategy("microbatch", BATCHES | {"concurrent_batches": True}),
    },
    # The emulator runs no scripts, which `microbatch` and an overwrite of unlisted partitions are.
    "bigquery": {
        "append": APPEND,
        "by_id": BY_ID,
        "overwrite": Strategy("insert_overwrite", LISTED_PARTITIONS),
    },
    # A local Spark has no Delta, which merging, deleting, `replace_where` and `microbatch` take.
    "databricks": {"overwrite": Strategy("insert_overwrite", {"file_format": "parquet"})},
}


class Shop:
    """A source of orders, and for each strategy the three splits and their twins."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.strategies = STRATEGIES[project.engine.name]
        self.random = random.Random(SEED)
        self.rows: list[tuple[Any, ...]] = []
        self.ids = iter(range(1000))
        self.appended = {part: Counter() for part in PARTS}
        project.write("macros/replace_all.sql", REPLACE_ALL)
        project.configure(sources={"shop": {"raw": {"orders": {"+event_time": "placed"}}}})
        # The rows that dbt gives a model in each run: fewer under --sample, and none under --empty.
        project.model("given", "select * from {{ source('raw', 'orders') }}", materialized="table")
        self.set_rule(largest=5)

    def set_rule(self, largest: int) -> None:
        self.largest = largest
        columns = {
            "amount": {"expect": {"numeric_range": [0, largest]}},
            "code": {"expect": {"frequency": [1, MOST_OF_A_CODE]}},
        }
        for source in ("orders", "untimed"):
            self.project.declare(source, None, columns, table="orders")
        for name, strategy in self.strategies.items():
            config = {"materialized": "incremental", "incremental_strategy": strategy.name, **strategy.config}
            header = "{{ config(" + ", ".join(f"{key}={value!r}" for key, value in config.items()) + ") }}\n"
            source = f"source('raw', '{strategy.source}')"
            rules = ["amount.numeric_range"] if strategy.moves else None
            for part, macro in PARTS.items():
                split = f"{{{{ assay.{macro}({source}, rules={rules}) }}}} -- A comment is no SQL of the model's own."
                self.project.write(f"models/{name}_{part}.sql", header + split + "\n")
                if not strategy.appends:
                    self.project.write(f"models/{name}_{part}_twin.sql", header + self.twin(strategy, source, part))

    def twin(self, strategy: Strategy, source: str, part: str) -> str:
        is_invalid = f"coalesce(amount > {self.largest}, false)"
        if not strategy.moves:
            is_invalid += f" or count(*) over (partition by code) > {MOST_OF_A_CODE}"
        judged = f"select *, ({is_invalid}) as assay_is_suspect from {{{{ {source} }}}}"
        condition = {"valid": "not assay_is_suspect", "invalid": "assay_is_suspect", "flagged": "true"}[part]
        return f"select * from ({judged}) as judged where {condition}"

    def random_order(self, order_id: int, placed: date) -> tuple[Any, ...]:
        return order_id, placed, self.random.choice("abcdefgh"), self.random.choice([None, *range(9)])

    def load(self, new: int, updated: int = 0, deleted: int = 0) -> None:
        """New orders fall on any day, so most are late."""
        self.random.shuffle(self.rows)
        self.rows[:updated] = [self.random_order(*row[:2]) for row in self.rows[:updated]]
        self.rows = self.rows[: len(self.rows) - deleted]
        self.rows += [self.random_order(next(self.ids), self.random.choice(DAYS)) for _ in range(new)]
        self.project.load(Table("orders", TYPES, self.rows))

    def judged(self, part: str) -> Counter:
        """The source's rows that are in this part by their amount, in the shape of `held`."""
        verdicts = [(row, (row[3] or 0) > self.largest) for row in self.rows]
        if part == "flagged":
            return Counter((*row, is_invalid) for row, is_invalid in verdicts)
        return Counter(row for row, is_invalid in verdicts if is_invalid == (part == "invalid"))

    def held(self, model: str, part: str) -> Counter:
        columns = [*TYPES, "assay_is_suspect"] if part == "flagged" else TYPES
        return Counter(map(tuple, self.project.engine.records(f"select {', '.join(columns)} from prod.{model}")[1]))

    def run_and_compare(self, *flags: str, moved: bool = False) -> None:
        """With `moved`, the halves that move rows have lost those that are in the other half now."""
        self.project.dbt("run", "--select", "package:shop", *flags)
        given = self.held("given", "valid")
        for part, appended in self.appended.items():
            known = {row[:4] for row in appended}
            appended.update(row for row in self.judged(part) if row[:4] in given and row[:4] not in known)

        found, expected = {}, {}
        for name, strategy in self.strategies.items():
            for part in PARTS:
                model = f"{name}_{part}"
                found[model] = self.held(model, part)
                expected[model] = self.appended[part] if strategy.appends else self.held(f"{model}_twin", part)
                if moved and strategy.moves and part != "flagged":
                    expected[model] = expected[model] - self.judged("invalid" if part == "valid" else "valid")
        differences = {
            model: {"missing": rows - found[model], "extra": found[model] - rows}
            for model, rows in expected.items()
            if rows != found[model]
        }
        assert not differences, f"{sorted(differences)} differ after dbt run {' '.join(flags)}"
        assert "--empty" in flags or all(found.values()), "an empty model shows nothing"


def test_a_split_holds_what_plain_sql_would(project: Project) -> None:
    shop = Shop(project)
    shop.load(new=20)
    shop.run_and_compare(*WHOLE_TIME)
    shop.load(new=4, updated=5, deleted=2)
    shop.run_and_compare(*LAST_DAYS)
    shop.run_and_compare(*LAST_DAYS)

    before = shop.judged("valid")
    shop.set_rule(largest=2)
    assert {row[1] for row in before - shop.judged("valid")} == set(DAYS), "the new rule moves rows of every day"
    shop.load(new=2, updated=2)
    shop.run_and_compare(*SAMPLE)
    shop.run_and_compare("--empty", *LAST_DAYS)
    shop.load(new=2, updated=2, deleted=1)
    shop.run_and_compare(*LAST_DAYS, moved=True)


@pytest.mark.one_engine
def test_own_hooks_run_and_own_sql_loses_no_rows(new_project) -> None:
    project = new_project()

    def hook(place: str) -> str:
        return f"create or replace table prod.hook_{place} as select count(*) from {{{{ this }}}}"

    def run(largest: int) -> None:
        table = Table.of("amounts", {"amount": ("int", [1, 2, 3])})
        source = project.source(table, None, {"amount": {"expect": {"numeric_range": [0, largest]}}})
        split = f"{{{{ assay.valid_rows({source}) }}}}"
        before, after = (f"{{{{ config(post_hook='{hook(place)}') }}}}" for place in ("before", "after"))
        project.model("hooked", before + split + after, materialized="incremental")
        newer = "{% if is_incremental() %} where amount > 3 {% endif %}"
        project.model("filtered", f"select * from ({split}) as valid {newer}", materialized="incremental")
        project.run("hooked", "filtered")

    def amounts(table: str) -> list[int]:
        return sorted(row[0] for row in project.engine.records(f"select * from prod.{table}")[1])

    project.configure(models={"shop": {"hooked": {"+post-hook": hook("project")}}})
    run(largest=3)
    run(largest=2)
    assert amounts("hooked") == [1, 2]
    assert [amounts(f"hook_{place}") for place in ("project", "before", "after")] == [[3], [3], [2]]
    assert amounts("filtered") == [1, 2, 3], "a quarantine with the same filter would never take the 3"
