"""The calls that Assay makes to Jira Cloud (REST v3) and Data Center (v2)."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from dbt_assay.channels.http import DeliveryError, Response, request
from dbt_assay.channels.jira.text import Paragraph, fitted_description, fitted_summary
from dbt_assay.channels.secrets import resolved, secrets_of
from dbt_assay.model.config.channels import Jira

CLOUD_TOKEN_URL = "https://auth.atlassian.com/oauth/token"
CLOUD_GATEWAY = "https://api.atlassian.com/ex/jira"


class Client:
    """Raises `AssayError` for an unset variable, and its calls raise `DeliveryError`."""

    def __init__(self, channel: Jira) -> None:
        self._channel = resolved(channel)
        self._site = self._channel.url.rstrip("/")
        self._is_cloud = channel.deployment == "cloud"

    def sign_in(self) -> None:
        """Makes the calls that precede the first to the API, so that their failure is not taken for its."""
        _ = self._authorization, self._api

    def address(self, key: str) -> str:
        return f"{self._site}/browse/{quote(key)}"

    def create(
        self,
        summary: str,
        lines: Sequence[Paragraph],
        label: str,
        project: str | None = None,
        issue_type: str | None = None,
    ) -> str:
        """The new issue's key."""
        fields = {
            "project": {"key": project or self._channel.project},
            "issuetype": {"name": issue_type or self._channel.issue_type},
            "summary": fitted_summary(summary),
            "description": fitted_description(lines, is_cloud=self._is_cloud),
            "labels": ["assay", label],
        }
        return _text(self._call("POST", "issue", {"fields": fields}).json(), "key")

    def find(self, label: str) -> str | None:
        """The key of the issue with this label, once the search index has it."""
        query = urlencode({"jql": f'labels = "{label}"', "fields": "key", "maxResults": 1})
        answer = self._call("GET", f"{'search/jql' if self._is_cloud else 'search'}?{query}").json()
        return None if _at(answer, "issues") == [] else _text(answer, "issues", 0, "key")

    def status(self, key: str) -> str:
        return _text(self._call("GET", f"issue/{quote(key)}?fields=status").json(), "fields", "status", "name")

    def verify(self) -> str:
        """Checks that the account sees the project, and that it has the issue type."""
        project, wanted = self._channel.project, self._channel.issue_type
        answer = self._call("GET", f"project/{quote(project)}").json()
        types = [_text(each, "name") for each in _at(answer, "issueTypes") or ()]
        if wanted not in types:
            raise DeliveryError(f'project {project} has no issue type "{wanted}". It has: {", ".join(types)}.')
        return f"no ticket; project {project} is visible and has the issue type {wanted}"

    def _call(self, method: str, path: str, body: Any = None) -> Response:
        return request(
            method,
            f"{self._api}/{path}",
            json=body,
            headers={"Authorization": self._authorization, "Accept": "application/json"},
            secrets=secrets_of(self._channel),
            repeatable=method == "GET",
        )

    @cached_property
    def _api(self) -> str:
        base = self._channel.api_url or self._site
        if self._is_cloud and self._channel.client_id and not self._channel.api_url:
            # Cloud takes OAuth tokens only at its gateway.
            cloud_id = _text(request("GET", f"{self._site}/_edge/tenant_info").json(), "cloudId")
            base = f"{CLOUD_GATEWAY}/{quote(cloud_id, safe='')}"
        return f"{base.rstrip('/')}/rest/api/{3 if self._is_cloud else 2}"

    @cached_property
    def _authorization(self) -> str:
        channel = self._channel
        if channel.api_token:
            return "Basic " + b64encode(f"{channel.email}:{channel.api_token}".encode()).decode()
        if channel.personal_token:
            return f"Bearer {channel.personal_token}"
        url = channel.token_url or (CLOUD_TOKEN_URL if self._is_cloud else f"{self._site}/rest/oauth2/latest/token")
        form = {
            "grant_type": "client_credentials",
            "client_id": channel.client_id or "",
            "client_secret": channel.client_secret or "",
            **({} if self._is_cloud else {"scope": channel.scope}),
        }
        return "Bearer " + _text(request("POST", url, form=form, secrets=secrets_of(channel)).json(), "access_token")


def _at(answer: Any, *path: str | int) -> Any:
    try:
        for step in path:
            answer = answer[step]
    except (LookupError, TypeError):
        return None
    return answer


def _text(answer: Any, *path: str | int) -> str:
    found = _at(answer, *path)
    if not isinstance(found, str) or not found:
        raise DeliveryError(f'the answer has no "{path[-1]}". Check url and deployment.', may_have_arrived=True)
    return found
