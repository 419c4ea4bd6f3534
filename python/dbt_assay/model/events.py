"""The events that the runner stores, and the state that they add up to."""

from dataclasses import dataclass, field

from dbt_assay.model.alerts import Alert, Checked, Incident
from dbt_assay.model.decisions import Decision, Exclusion, Lifted, Mute, Switch, Unscanned
from dbt_assay.model.deliveries import Delivery, Receipts, Ticket

_Decided = Decision | Mute | Exclusion | Lifted | Switch


Change = Alert | Checked | Incident | _Decided | Unscanned | Delivery | Receipts | Ticket


@dataclass(frozen=True)
class EventState:
    revision: int
    alerts: list[Alert]  # As the checks left them, before what people decided.
    checked: dict[str, Checked]
    incidents: dict[str, Incident] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    mutes: list[Mute] = field(default_factory=list)  # Not lifted, though perhaps over.
    exclusions: list[Exclusion] = field(default_factory=list)
    unscanned: dict[str, Unscanned] = field(default_factory=dict)  # By the id of the dataset's last scan.
    deliveries: list[Delivery] = field(default_factory=list)
    receipts: dict[str, str] = field(default_factory=dict)  # By channel.
    tickets: dict[str, Ticket] = field(default_factory=dict)  # By incident.
    switches: dict[tuple[str, str], bool] = field(default_factory=dict)  # By dataset and policy.
