"""What the routes share: the signed-in user, paging, and the limits on what a request may say."""

import logging
from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, HTTPException, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, ConfigDict, StringConstraints

from dbt_assay.model.errors import AssayError
from dbt_assay.server.access import Access
from dbt_assay.server.refusals import Unavailable

Item = TypeVar("Item")
Name = Annotated[str, StringConstraints(min_length=1, max_length=300)]
Text = Annotated[str, StringConstraints(max_length=10_000)]
_bearer = HTTPBearer(auto_error=False, description="A token from `assay users`.")

log = logging.getLogger(__name__)


# A request body with an unknown field is refused.
class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Problem(BaseModel):
    detail: str


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int
    next_offset: int | None


class Paging:
    """The part of a list that a request asks for."""

    def __init__(self, limit: int, offset: int) -> None:
        self.rows = slice(offset, offset + limit)

    def of(self, items: Sequence[Any]) -> dict[str, Any]:
        """Cuts the page out of the whole list."""
        return self.envelope(items[self.rows], len(items))

    def envelope(self, items: Sequence[Any], total: int) -> dict[str, Any]:
        """Wraps items that the caller has cut out with `rows`."""
        next_offset = self.rows.stop if self.rows.stop < total else None
        return {"items": items, "total": total, "next_offset": next_offset}


async def _paging(
    limit: Annotated[int, Query(ge=1, le=1000)] = 100, offset: Annotated[int, Query(ge=0, le=10**9)] = 0
) -> Paging:
    return Paging(limit, offset)


async def _signed_in(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Access:
    try:
        user = request.app.state.users.authenticate(bearer.credentials) if bearer else None
    except AssayError as error:
        log.error("%s", error)
        raise Unavailable("The users cannot be read. The server's log says why.") from error
    if user is None:
        raise HTTPException(401, "Send a valid token as `Authorization: Bearer`.", {"WWW-Authenticate": "Bearer"})
    request.state.user = user.name  # The middleware logs it.
    return Access(user, request.app.state.supervisor)


Paged = Annotated[Paging, Depends(_paging)]
SignedIn = Annotated[Access, Depends(_signed_in)]
signed_in = Depends(_signed_in)


def matching(items: Sequence[Item], **wanted: object) -> list[Item]:
    """The items whose fields have the wanted values. A value of None matches anything."""
    filters = [(name, value) for name, value in wanted.items() if value is not None]
    return [item for item in items if all(_field(item, name) == value for name, value in filters)]


def _field(item: Any, name: str) -> Any:
    return item[name] if isinstance(item, dict) else getattr(item, name)
