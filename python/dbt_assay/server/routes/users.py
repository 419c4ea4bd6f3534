"""Users, their roles and their tokens."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from pydantic import Field

from dbt_assay.model.roles import Role, User
from dbt_assay.server.routes.common import Body, Name, Page, Paged, SignedIn
from dbt_assay.store.users import NAME_PATTERN, NewToken, Users

router = APIRouter(tags=["users"])


async def _users_for_admin(access: SignedIn, request: Request) -> Users:
    access.require_admin()
    users: Users = request.app.state.users
    return users


UsersForAdmin = Annotated[Users, Depends(_users_for_admin)]


class Rights(Body):
    is_admin: bool = False
    roles: dict[Name, Role] = Field(default={}, description="By project; * is all, and (none) the datasets with none.")


class NewUser(Rights):
    name: str = Field(pattern=NAME_PATTERN)


@router.get("/me")
def me(access: SignedIn) -> User:
    return access.user


@router.get("/users", response_model=Page[User])
def users(users: UsersForAdmin, page: Paged) -> Any:
    """This and the other routes on users and tokens need the role admin."""
    return page.of(users.all())


@router.post("/users", status_code=201)
def add_user(users: UsersForAdmin, user: NewUser) -> NewToken:
    """Returns the user's first token, which is not shown again."""
    return users.add(user.name, is_admin=user.is_admin, roles=user.roles)


@router.put("/users/{name}")
def change_user(users: UsersForAdmin, name: str, rights: Rights) -> User:
    """Replaces all of the user's roles."""
    return users.change(name, is_admin=rights.is_admin, roles=rights.roles)


@router.delete("/users/{name}")
def remove_user(users: UsersForAdmin, name: str) -> User:
    return users.remove(name)


@router.post("/users/{name}/tokens", status_code=201)
def new_token(users: UsersForAdmin, name: str) -> NewToken:
    return users.new_token(name)


@router.delete("/tokens/{token_id}")
def revoke_token(users: UsersForAdmin, token_id: str) -> User:
    return users.revoke(token_id)
