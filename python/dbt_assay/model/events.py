"""The events that the runner stores, and the state that they add up to."""

from dataclasses import dataclass, field

from dbt_assay.model.alerts import Alert, Checked, Incident
from dbt_assay.model.decisions import Decision, Exclusion, Lifted, Mute, Switch, Unscanned
from dbt_assay.model.deliveries import Delivery, Receipts, Ticket

_WrittenByChecks = Alert | Checked | Incident | Unscanned
_WrittenByPeople = Decision | Mute | Exclusion | Lifted | Switch
_WrittenByNotifications = Delivery | Receipts | Ticket
Change = _WrittenByChecks | _WrittenByPeople | _WrittenByNotifications


@dataclass(frozen=True)
class EventState:
    """The newest event about each thing."""

    revision: int  # The highest that is stored. The next write takes the one after it.
    alerts: list[Alert]  # As the checks left them, without the effect of decisions and mutes.
    checked: dict[str, Checked]  # By dataset.
    incidents: dict[str, Incident] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    mutes: list[Mute] = field(default_factory=list)  # Those that nobody has lifted, even if they have ended.
    exclusions: list[Exclusion] = field(default_factory=list)
    unscanned: dict[str, Unscanned] = field(default_factory=dict)  # By the id of the dataset's last scan.
    deliveries: list[Delivery] = field(default_factory=list)
    receipts: dict[str, str] = field(default_factory=dict)  # By channel.
    tickets: dict[str, Ticket] = field(default_factory=dict)  # By incident.
    switches: dict[tuple[str, str], bool] = field(default_factory=dict)  # By dataset and policy.
