"""`channels`: where messages go.

Every subclass of `ChannelSettings` here is a type of channel. `dbt_assay.channels` has a sender for each.
"""

import re
from typing import Annotated, Any, Literal, Self, Union

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dbt_assay.model.config.base import KeyProblem, Section, as_list, hint

ENV_VAR = re.compile(r"""\{\{\s*env_var\(\s*(['"])(?P<name>\w+)\1\s*(?:,\s*(['"])(?P<default>[^'"]*)\3\s*)?\)\s*\}\}""")


def _check_template(text: str) -> str:
    if "{{" in ENV_VAR.sub("", text):
        raise ValueError("the only template that is read is {{ env_var('NAME') }}, with an optional default.")
    return text


# Text that may name environment variables. `channels.secrets` fills them in when the value is needed.
Template = Annotated[str, AfterValidator(_check_template)]
Templates = Annotated[tuple[Template, ...], BeforeValidator(as_list, json_schema_input_type=str | list[str])]


class ChannelSettings(Section):
    """A field that is declared with `repr=False` is a secret, and is hidden in errors."""

    type: str

    def _require_together(self, *keys: str) -> None:
        missing = [key for key in keys if not getattr(self, key)]
        if 0 < len(missing) < len(keys):
            raise KeyProblem(missing[0], f"this key is required: {' and '.join(keys)} go together.")

    def _require_one_of(self, *keys: str) -> None:
        if sum(bool(getattr(self, key)) for key in keys) != 1:
            raise ValueError(f"give exactly one of {', '.join(keys)}.")


class Slack(ChannelSettings):
    """An incoming webhook, or a bot, which also marks its messages when they resolve."""

    type: Literal["slack"] = "slack"
    webhook_url: Template | None = Field(default=None, repr=False)
    token: Template | None = Field(default=None, repr=False, description="A bot token with the scope chat:write.")
    channels: Templates = Field(default=(), description="The Slack channels that the bot posts in.")
    api_url: Template = Field(default="https://slack.com/api", repr=False)

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        self._require_one_of("webhook_url", "token")
        self._require_together("token", "channels")
        return self


class Teams(ChannelSettings):
    """The webhook of a Teams workflow."""

    type: Literal["teams"] = "teams"
    webhook_url: Template = Field(repr=False)


class Email(ChannelSettings):
    """Mail through an SMTP server."""

    type: Literal["email"] = "email"
    to: Templates
    sender: Template = Field(alias="from")
    host: Template
    port: Annotated[int, Field(ge=1, le=65535)] | None = Field(default=None, description="Default: by security.")
    security: Literal["starttls", "tls", "none"] = "starttls"
    ca_file: Template | None = Field(default=None, description="The certificates to trust, in place of the system's.")
    username: Template | None = Field(default=None, repr=False)
    password: Template | None = Field(default=None, repr=False)

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if not self.to:
            raise KeyProblem("to", "give at least one address.")
        self._require_together("username", "password")
        if self.password and self.security == "none":
            raise KeyProblem("security", "a password is only sent encrypted. Use starttls or tls.")
        return self


class Webhook(ChannelSettings):
    """The digest as JSON."""

    type: Literal["webhook"] = "webhook"
    url: Template = Field(repr=False)
    secret: Template | None = Field(default=None, repr=False, description="Signs each request.")


class Jira(ChannelSettings):
    """A ticket for each incident."""

    type: Literal["jira"] = "jira"
    url: Template = Field(description="The site, such as https://example.atlassian.net.")
    deployment: Literal["cloud", "data_center"] = "cloud"
    project: Template = Field(description="The key of the Jira project.")
    issue_type: Template = "Task"
    email: Template | None = Field(default=None, description="The account that owns api_token.")
    api_token: Template | None = Field(default=None, repr=False)
    personal_token: Template | None = Field(default=None, repr=False, description="For Data Center.")
    client_id: Template | None = Field(default=None, repr=False, description="For OAuth 2.0 client credentials.")
    client_secret: Template | None = Field(default=None, repr=False)
    scope: Template = Field(default="WRITE", description="The OAuth scopes to ask Data Center for.")
    token_url: Template | None = Field(default=None, description="Default: by deployment.")
    api_url: Template | None = Field(default=None, description="Where the API is, if not at url.")

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        self._require_together("email", "api_token")
        self._require_together("client_id", "client_secret")
        self._require_one_of("api_token", "personal_token", "client_secret")
        if self.personal_token and self.deployment == "cloud":
            raise KeyProblem("personal_token", "this needs `deployment: data_center`. On Cloud, use api_token.")
        return self


CHANNEL_TYPES = {model.model_fields["type"].default: model for model in ChannelSettings.__subclasses__()}


def _parse_channel(value: Any) -> ChannelSettings:
    """Chooses the model by `type`. A discriminated union would too, but would add the type to each error's path."""
    if isinstance(value, ChannelSettings):
        return value
    name = value.get("type") if isinstance(value, dict) else None
    if not isinstance(name, str):
        raise KeyProblem("type", f"this key is required. Use one of {', '.join(CHANNEL_TYPES)}.")
    if name not in CHANNEL_TYPES:
        raise KeyProblem("type", f'unknown type "{name}". {hint(name, CHANNEL_TYPES)}')
    return CHANNEL_TYPES[name].model_validate(value)


# The union serves only the JSON Schema, which editors use to complete the keys of each type.
_ANY_TYPE: Any = Annotated[Union[*CHANNEL_TYPES.values()], Field(discriminator="type")]
Channel = Annotated[ChannelSettings, BeforeValidator(_parse_channel, json_schema_input_type=_ANY_TYPE)]
