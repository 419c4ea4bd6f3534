"""The places that messages go to, one module for each type of channel.

To add a type, write its settings class in `model/config/channels.py`, say `Chat` with `type: chat`, and the class
`ChatSender` in `chat.py` here. Both are found by those names. Most senders extend `sender.DigestSender`.
"""

from importlib import import_module
from typing import Any

from dbt_assay.channels.sender import Sender
from dbt_assay.model.config.channels import ChannelSettings


def sender_for(name: str, settings: ChannelSettings) -> Sender[Any]:
    """Makes the sender of the channel that has this name and these settings in `assay.yml`."""
    module = import_module(f"{__name__}.{settings.type}")
    sender_class: type[Sender[Any]] = getattr(module, f"{type(settings).__name__}Sender")
    return sender_class(name, settings)
