"""The calls that Assay makes to Jira Cloud (REST v3) and Data Center (v2)."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from dbt_assay.channels import http
from dbt_assay.channels.jira.text import Paragraph, fit_description, fit_summary
from dbt_assay.channels.secrets import secrets_of
from dbt_assay.channels.sender import DeliveryError
from dbt_assay.model.config.channels import Jira

CLOUD_TOKEN_URL = "https://auth.atlassian.com/oauth/token"
CLOUD_GATEWAY = "https://api.atlassian.com/ex/jira"


class Client:
    """It takes settings whose environment variables are filled in. A call that fails raises `DeliveryError`."""

    def __init__(self, settings: Jira) -> None:
        self._settings = settings
        self._site = settings.url.rstrip("/")
        self._is_cloud = settings.deployment == "cloud"

    def sign_in(self) -> None:
        """Fetches the token and the API's address now, so that a failure there is not mistaken for a lost create."""
        _ = self._authorization, self._api_url

    def issue_url(self, key: str) -> str:
        return f"{self._site}/browse/{quote(key)}"

    def create(
        self, *, project: str, issue_type: str, summary: str, description: Sequence[Paragraph], label: str
    ) -> str:
        """Creates an issue and returns its key."""
        fields = {
            "project": {"key": project},
            "issuetype": {"name": issue_type},
            "summary": fit_summary(summary),
            "description": fit_description(description, is_cloud=self._is_cloud),
            "labels": ["assay", label],
        }
        return _required_text(self._call("POST", "issue", {"fields": fields}), "key")

    def find_by_label(self, label: str) -> str | None:
        """Returns the key of the issue with this label, if the search index has it yet."""
        endpoint = "search/jql" if self._is_cloud else "search"
        query = urlencode({"jql": f'labels = "{label}"', "fields": "key", "maxResults": 1})
        answer = self._call("GET", f"{endpoint}?{query}")
        if _lookup(answer, "issues") == []:
            return None
        return _required_text(answer, "issues", 0, "key")

    def status(self, key: str) -> str:
        answer = self._call("GET", f"issue/{quote(key)}?fields=status")
        return _required_text(answer, "fields", "status", "name")

    def issue_types(self, project: str) -> list[str]:
        answer = self._call("GET", f"project/{quote(project)}")
        return [_required_text(issue_type, "name") for issue_type in _lookup(answer, "issueTypes") or ()]

    def _call(self, method: str, path: str, body: Any = None) -> Any:
        return http.request(
            method,
            f"{self._api_url}/{path}",
            json=body,
            headers={"Authorization": self._authorization, "Accept": "application/json"},
            secrets=secrets_of(self._settings),
            repeatable=method == "GET",
        ).json()

    @cached_property
    def _api_url(self) -> str:
        base = self._settings.api_url or self._site
        if self._is_cloud and self._settings.client_id and not self._settings.api_url:
            # Cloud accepts OAuth tokens only at its gateway.
            tenant = http.request("GET", f"{self._site}/_edge/tenant_info").json()
            base = f"{CLOUD_GATEWAY}/{quote(_required_text(tenant, 'cloudId'), safe='')}"
        version = 3 if self._is_cloud else 2
        return f"{base.rstrip('/')}/rest/api/{version}"

    @cached_property
    def _authorization(self) -> str:
        settings = self._settings
        if settings.api_token:
            return "Basic " + b64encode(f"{settings.email}:{settings.api_token}".encode()).decode()
        return f"Bearer {settings.personal_token or self._fetch_oauth_token()}"

    def _fetch_oauth_token(self) -> str:
        settings = self._settings
        form = {
            "grant_type": "client_credentials",
            "client_id": settings.client_id or "",
            "client_secret": settings.client_secret or "",
        }
        default_url = CLOUD_TOKEN_URL
        if not self._is_cloud:
            default_url = f"{self._site}/rest/oauth2/latest/token"
            form["scope"] = settings.scope
        answer = http.request("POST", settings.token_url or default_url, form=form, secrets=secrets_of(settings))
        return _required_text(answer.json(), "access_token")


def _lookup(answer: Any, *path: str | int) -> Any:
    """Follows keys and indexes into JSON of any shape. Returns None if one is missing."""
    try:
        for step in path:
            answer = answer[step]
    except (LookupError, TypeError):
        return None
    return answer


def _required_text(answer: Any, *path: str | int) -> str:
    text = _lookup(answer, *path)
    if not isinstance(text, str) or not text:
        raise DeliveryError(f'the answer has no "{path[-1]}". Check url and deployment.', may_have_arrived=True)
    return text
