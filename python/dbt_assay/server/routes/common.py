"""What the routes share: the signed-in user, paging, and the limits on what a request may say."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, HTTPException, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, ConfigDict, StringConstraints

from dbt_assay.model.errors import AssayError
from dbt_assay.server.access import Access
from dbt_assay.server.refusals import Unavailable
from dbt_assay.server.snapshot_cache import log

Item = TypeVar("Item")
Name = Annotated[str, StringConstraints(min_length=1, max_length=300)]
Text = Annotated[str, StringConstraints(max_length=10_000)]
_bearer = HTTPBearer(auto_error=False, description="A token from `assay users`.")


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Problem(BaseModel):
    detail: str


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int
    next_offset: int | None


class Paging:
    def __init__(self, limit: int, offset: int) -> None:
        self.rows = slice(offset, offset + limit)

    def of(self, items: Sequence[Any]) -> dict[str, Any]:
        return self.holding(items[self.rows], len(items))

    def holding(self, items: Sequence[Any], total: int) -> dict[str, Any]:
        return {"items": items, "total": total, "next_offset": self.rows.stop if self.rows.stop < total else None}


async def _paging(
    limit: Annotated[int, Query(ge=1, le=1000)] = 100, offset: Annotated[int, Query(ge=0, le=10**9)] = 0
) -> Paging:
    return Paging(limit, offset)


async def _signed_in(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Access:
    try:
        user = request.app.state.users.holder(given.credentials) if given else None
    except AssayError as error:
        log.error("%s", error)
        raise Unavailable("The users cannot be read. The server's log says why.") from error
    if user is None:
        raise HTTPException(401, "Send a valid token as `Authorization: Bearer`.", {"WWW-Authenticate": "Bearer"})
    request.state.user = user.name
    return Access(user, request.app.state.supervisor)


Paged = Annotated[Paging, Depends(_paging)]
SignedIn = Annotated[Access, Depends(_signed_in)]
signed_in = Depends(_signed_in)


def having(items: Sequence[Item], **wanted: object) -> list[Item]:
    """The items whose fields equal those that are given and not None."""
    given = [(name, value) for name, value in wanted.items() if value is not None]
    return [item for item in items if all(_field(item, name) == value for name, value in given)]


def _field(item: Any, name: str) -> Any:
    return item[name] if isinstance(item, dict) else getattr(item, name)
