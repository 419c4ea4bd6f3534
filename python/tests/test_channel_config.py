"""The settings of channels, their secrets, and their page of the manual."""

import json
import re
import traceback
from pathlib import Path

import pytest
from dbt_assay.channels import sender_for, webhook
from dbt_assay.channels.secrets import fill_env_vars
from dbt_assay.channels.sender import DeliveryError
from dbt_assay.model.config.channels import CHANNEL_TYPES, Webhook
from dbt_assay.model.config.file import parse
from dbt_assay.model.errors import AssayError
from digests import alert, digest, outage, send
from servers import http_server

MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "channels.md").read_text()
SECRET = "hunter2hunter2"


def test_the_examples_load() -> None:
    examples = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    types = {channel.type for example in examples for channel in parse(example).channels.values()}
    assert types == set(CHANNEL_TYPES) - {"jira"}  # Jira is described with the routes.


@pytest.mark.parametrize("name", CHANNEL_TYPES)
def test_every_type_of_channel_has_a_sender(name: str) -> None:
    sender = sender_for("team", CHANNEL_TYPES[name].model_construct())
    assert type(sender).__module__.startswith(f"dbt_assay.channels.{name}")


def test_the_manual_has_every_key_of_the_webhook() -> None:
    sent = json.loads(json.dumps(webhook.render(outage())))
    for key in (*sent, *sent["incidents"][0], *sent["incidents"][0]["alerts"][0]):
        assert f"`{key}`" in MANUAL


@pytest.mark.parametrize(
    ("channel", "problem"),
    [
        ("{type: slak}", 'channels.c.type: unknown type "slak". Did you mean "slack"?'),
        (f"{{url: {SECRET}}}", "channels.c.type: this key is required"),
        (f"{{type: teams, webhok_url: {SECRET}}}", 'channels.c.webhok_url: unknown key "webhok_url"'),
        (f"{{type: webhook, url: {SECRET}]}}", "not valid YAML"),
        ("{type: slack}", "exactly one of webhook_url, token"),
        (f"{{type: slack, token: {SECRET}}}", "channels.c.channels: this key is required"),
        (f"{{type: webhook, url: '{{{{ var({SECRET}) }}}}'}}", "channels.c.url: the only template"),
        ("{type: email, to: [], from: a, host: h}", "at least one address"),
        (f"{{type: email, to: a, from: a, host: h, security: none, username: u, password: {SECRET}}}", "encrypted"),
        (f"{{type: jira, url: u, project: P, api_token: {SECRET}}}", "channels.c.email: this key is required"),
    ],
)
def test_a_mistake_is_located_and_shows_no_secret(channel: str, problem: str) -> None:
    with pytest.raises(AssayError, match=rf"line 2: .*{re.escape(problem)}") as caught:
        parse(f"channels:\n  c: {channel}")
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_a_repr_has_no_secret() -> None:
    config = parse(f"channels: {{a: {{type: webhook, url: {SECRET}, secret: {SECRET}}}}}")
    assert SECRET not in repr(config) + str(config.channels["a"])


def test_a_variable_is_read_only_when_sending(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HOOK", "")
    channel, receipts = Webhook(url="{{ env_var('HOOK') }}/in"), {"": {"told": ["a"]}}
    with pytest.raises(DeliveryError, match="HOOK is not set"):
        send(channel, digest([alert()]), receipts)
    assert receipts == {"": {"told": ["a"]}}
    assert fill_env_vars('{{env_var("HOOK", "other")}}') == "other"
    with http_server() as server:
        monkeypatch.setenv("HOOK", server.url + "\n")
        send(channel, digest([alert()]), receipts)
    assert server.requests[0].path == "/in"


def test_incidents_come_by_priority_then_size() -> None:
    small = [alert("a"), *(alert("b", column_name=str(number), priority="low") for number in range(60))]
    made = digest([*small, *outage().alerts])
    assert [len(entry.alerts) for entry in made.incidents] == [50, 1, 60]
