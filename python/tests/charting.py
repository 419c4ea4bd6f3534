"""The charts of a made-up dataset, read by the real queries from an in-memory DuckDB."""

from dataclasses import dataclass
from typing import Any

import duckdb
import pandas as pd
from dbt_assay.alerting.charts.series import AlertSeries
from dbt_assay.model.alerts import Alert
from dbt_assay.model.config.file import parse
from dbt_assay.model.events import EventState
from dbt_assay.model.frames import Columns, to_frame
from dbt_assay.model.project_state import ProjectState
from dbt_assay.services.report.charts import alert_series
from dbt_assay.store import history
from dbt_assay.store.dialect import Dialect
from test_policies import Dataset, frame


@dataclass
class Memory:
    connection: Any
    dialect = Dialect()

    def relation(self, model: str) -> str:
        return model

    def select(self, columns: Columns, rest: str) -> pd.DataFrame:
        return to_frame(self.connection.sql(f"select {', '.join(columns)} {rest}").fetchall(), columns)

    def load(self, table: str, columns: Columns, rows: list[dict[str, Any]]) -> None:
        self.connection.register("given", frame(rows, columns))
        typed = ", ".join(f"{name}::{kind} as {name}" for name, kind in columns.items())
        self.connection.sql(f"set timezone = 'UTC'; create table {table} as select {typed} from given")


def charts(dataset: Dataset, *alerts: Alert, exclusions: Any = ()) -> list[AlertSeries | None]:
    known = [alert for alert in dataset.alerts.values() if alert not in alerts]
    state = EventState(1, [*known, *alerts], {"orders": dataset.checked}, exclusions=list(exclusions))
    project_state = ProjectState(["orders"], frame(dataset.scans, history.SCANS), state)
    with duckdb.connect() as connection:
        memory = Memory(connection)
        memory.load("assay_metrics", history.METRICS, [row for rows in dataset.observations.values() for row in rows])
        memory.load("assay_history", history.RECORDS, dataset.records)
        series = alert_series(memory, project_state, parse(dataset.config), alerts)
    return [series.get(alert.alert_id) for alert in alerts]
