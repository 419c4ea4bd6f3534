"""Digests for the tests of the channels, and a way to send one."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from dbt_assay.channels import sender_for
from dbt_assay.model.alerts import Alert, Incident
from dbt_assay.model.config.channels import ChannelSettings
from dbt_assay.model.digest import Digest, digest_of
from dbt_assay.model.formatting import figure

WHEN = datetime(2024, 3, 5, tzinfo=UTC)
AWKWARD = "<!channel> <script>x</script> [a](b) *c* {{DATE(2024-03-05T00:00:00Z)}}\r\nBcc: x@example.com"
DOWNSTREAM = ("stg_orders", "orders", "order_items", "payments", "refunds", "revenue", "customers", "margin", "tax")


def send(settings: ChannelSettings, news: Digest, receipts: dict[str, Any]) -> dict[str, Any]:
    """Returns the receipts, which are also updated in place."""
    sender_for("team", settings).send(news, receipts)
    return receipts


def alert(dataset: str = "orders", **given: Any) -> Alert:
    usual = {
        "policy": "record_count_drift",
        "metric": "record_count",
        "period": "day",
        "observed_at": WHEN,
        "last_observed_at": WHEN,
        "value": 12.0,
        "lower": 9400.0,
        "upper": 10800.0,
        "priority": "high",
        "message": "Row count is 12; expected 9,400 to 10,800.",
    }
    return Alert(dataset=dataset, **usual | given)


def digest(alerts: Iterable[Alert] = (), incidents: Iterable[Incident] = (), resolved: Iterable[Alert] = ()) -> Digest:
    ended = [one.resolved("recovered") for one in resolved]
    return digest_of(alerts, incidents, ended, project="shop", target="prod", report_url="https://example.com/report")


def outage() -> Digest:
    """Fifty alerts in ten datasets, with one cause."""
    alerts = []
    for dataset in ("raw_orders", *DOWNSTREAM):
        alerts.append(alert(dataset, incident_id="3f9a1c07"))
        for column in ("amount", "country", "customer_id", "status"):
            message = f"Completeness of {column} is 41.7%; expected 99.2% to 100%."
            alerts.append(
                alert(dataset, incident_id="3f9a1c07", column_name=column, priority="medium", message=message)
            )
    models = tuple(f"model.shop.{name}" for name in DOWNSTREAM)
    cause = Incident(incident_id="3f9a1c07", dataset="raw_orders", models=models, exposures=("exposure.shop.finance",))
    return digest(alerts, [cause])


def flood(name: str = "table", incidents: int = 500) -> Digest:
    """Five hundred alerts with a value of 1e24, and as many resolved."""
    message = f"Sum of {name} is {figure('sum', 1e24)}; expected 1 to 2."
    alerts = [alert(f"{name}_{n % incidents}", column_name=str(n), value=1e24, message=message) for n in range(500)]
    return digest(alerts, resolved=[alert(f"old_{name}_{n}", message=message) for n in range(500)])


def awkward() -> Digest:
    one = alert(AWKWARD, segment=AWKWARD, message=f"Row count in segment {AWKWARD} is 0; expected 5.")
    cause = Incident(incident_id=one.incident_id, dataset=AWKWARD, segment=AWKWARD, models=(f"model.shop.{AWKWARD}",))
    return digest([one], [cause])
