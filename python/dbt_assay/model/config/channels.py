"""`channels`: where messages go. A type here is sent by the module of its name in `notify/channels/`."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dbt_assay.model.config.base import KeyProblem, Section, as_list, hint

ENV_VAR = re.compile(r"""\{\{\s*env_var\(\s*(['"])(?P<name>\w+)\1\s*(?:,\s*(['"])(?P<default>[^'"]*)\3\s*)?\)\s*\}\}""")


def _template(text: str) -> str:
    if "{{" in ENV_VAR.sub("", text):
        raise ValueError("the only template that is read is {{ env_var('NAME') }}, with an optional default.")
    return text


# Text that may name environment variables. `notify.secrets` fills them in when the value is needed.
Template = Annotated[str, AfterValidator(_template)]
Templates = Annotated[tuple[Template, ...], BeforeValidator(as_list, json_schema_input_type=str | list[str])]


class _Channel(Section):
    """A field with `repr=False` is a secret."""

    def _together(self, *keys: str) -> None:
        missing = [key for key in keys if not getattr(self, key)]
        if 0 < len(missing) < len(keys):
            raise KeyProblem(missing[0], f"this key is required: {' and '.join(keys)} go together.")

    def _one_of(self, *keys: str) -> None:
        if sum(bool(getattr(self, key)) for key in keys) != 1:
            raise ValueError(f"give exactly one of {', '.join(keys)}.")


class Slack(_Channel):
    """An incoming webhook, or a bot, which also marks its messages when they resolve."""

    type: Literal["slack"] = "slack"
    webhook_url: Template | None = Field(default=None, repr=False)
    token: Template | None = Field(default=None, repr=False, description="A bot token with the scope chat:write.")
    channels: Templates = Field(default=(), description="The Slack channels that the bot posts in.")
    api_url: Template = Field(default="https://slack.com/api", repr=False)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        self._one_of("webhook_url", "token")
        self._together("token", "channels")
        return self


class Teams(_Channel):
    """The webhook of a Teams workflow."""

    type: Literal["teams"] = "teams"
    webhook_url: Template = Field(repr=False)


class Email(_Channel):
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
    def _is_complete(self) -> Self:
        if not self.to:
            raise KeyProblem("to", "give at least one address.")
        self._together("username", "password")
        if self.password and self.security == "none":
            raise KeyProblem("security", "a password is only sent encrypted. Use starttls or tls.")
        return self


class Webhook(_Channel):
    """The digest as JSON."""

    type: Literal["webhook"] = "webhook"
    url: Template = Field(repr=False)
    secret: Template | None = Field(default=None, repr=False, description="Signs each request.")


class Jira(_Channel):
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
    def _is_complete(self) -> Self:
        self._together("email", "api_token")
        self._together("client_id", "client_secret")
        self._one_of("api_token", "personal_token", "client_secret")
        if self.personal_token and self.deployment == "cloud":
            raise KeyProblem("personal_token", "this needs `deployment: data_center`. On Cloud, use api_token.")
        return self


AnyChannel = Slack | Teams | Email | Webhook | Jira


def _typed(given: Any) -> Any:
    """Picks the model here, because the union would put its tag into the place of each error."""
    if isinstance(given, _Channel):
        return given
    types = {model.model_fields["type"].default: model for model in get_args(AnyChannel)}
    name = given.get("type") if isinstance(given, dict) else None
    if not isinstance(name, str):
        raise KeyProblem("type", f"this key is required. Use one of {', '.join(types)}.")
    if name not in types:
        raise KeyProblem("type", f'unknown type "{name}". {hint(name, types)}')
    return types[name].model_validate(given)


Channel = Annotated[AnyChannel, Field(discriminator="type"), BeforeValidator(_typed)]
