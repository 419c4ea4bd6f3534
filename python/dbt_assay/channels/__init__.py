"""Sending a digest. Each type of channel has a module of its name here, which is a `Sender`."""

from collections.abc import Mapping
from copy import deepcopy
from importlib import import_module
from typing import Any, Protocol, cast

from dbt_assay.channels.http import DeliveryError
from dbt_assay.channels.secrets import UnsetVariable, resolved
from dbt_assay.model.config.channels import AnyChannel
from dbt_assay.model.digest import Digest

Receipt = dict[str, Any]
Receipts = dict[str, Receipt]  # By receiver. JSON, with no secret.
_TOLD = "told"


class Sender(Protocol):
    def receivers(self, channel: Any) -> list[str]:
        """Their names, which are stored and printed. A channel that is only a URL has one, with no name."""

    def deliver(self, channel: Any, receiver: str, digest: Digest, receipt: Receipt) -> None:
        """Sends or raises `DeliveryError`. What it writes in `receipt` comes back with the next digest."""


def send(channel: AnyChannel, digest: Digest, receipts: Mapping[str, Any] | None = None) -> Receipts:
    """Gives the digest to each receiver, and returns the receipts to pass with the channel's next one.

    If any receiver fails, the others are still served, and the `DeliveryError` has the receipts. With those, the next
    call gives each receiver only what it lacks, even if the digest has grown.
    """
    kept: Receipts = deepcopy(dict(receipts or {}))
    try:
        return _send(resolved(channel), digest, kept)
    except UnsetVariable as error:
        failure = DeliveryError(str(error))
    except DeliveryError as error:
        failure = error
    failure.receipts = kept
    raise failure


def _send(channel: AnyChannel, digest: Digest, receipts: Receipts) -> Receipts:
    sender = cast(Sender, import_module(f"{__name__}.{channel.type}"))
    receivers = list(dict.fromkeys(sender.receivers(channel)))
    failures: dict[str, DeliveryError] = {}
    for receiver in receivers:
        receipt = receipts.setdefault(receiver, {})
        lacking = digest.without(set(receipt.get(_TOLD, ())))
        try:
            if lacking.news or not digest.news:
                sender.deliver(channel, receiver, lacking, receipt)
            receipt[_TOLD] = digest.news
        except DeliveryError as error:
            failures[receiver] = error
    if failures:
        problems = (f"{receiver}: {error}" if receiver else str(error) for receiver, error in failures.items())
        raise DeliveryError("; ".join(problems), status=next(iter(failures.values())).status)
    for receiver in receivers:
        del receipts[receiver][_TOLD]
    return {receiver: receipts[receiver] for receiver in receivers if receipts[receiver]}
