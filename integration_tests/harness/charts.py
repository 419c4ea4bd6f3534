"""The charts of a project's stored alerts."""

from pathlib import Path

from dbt_assay import Project
from dbt_assay.alerting.charts.series import AlertSeries
from dbt_assay.model.alerts import Alert
from dbt_assay.services.report.charts import alert_series


def charts_of(directory: Path) -> dict[Alert, AlertSeries | None]:
    project = Project(directory, profiles_dir=directory, in_process=True)
    with project.context.open() as (warehouse, project_state):
        series = alert_series(warehouse, project_state, project.context.config(), project_state.alerts)
    return {alert: series.get(alert.alert_id) for alert in project_state.alerts}
