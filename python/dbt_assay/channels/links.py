"""The addresses of an alert and of an incident in the report. Each is None if there is no report to link to."""

from urllib.parse import quote


def alert_url(report_url: str | None, alert_id: str) -> str | None:
    return _page(report_url, "alerts", alert_id)


def incident_url(report_url: str | None, incident_id: str) -> str | None:
    return _page(report_url, "incidents", incident_id)


def _page(report_url: str | None, route: str, page_id: str) -> str | None:
    return report_url and f"{report_url.partition('#')[0]}#/{route}/{quote(page_id, safe='')}"
