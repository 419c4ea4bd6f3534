"""The web application, and running it."""

import ipaddress
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dbt_assay.model.errors import AssayError
from dbt_assay.server.refusals import Refusal
from dbt_assay.server.routes import alerts, history, jobs, notifications, pages, users
from dbt_assay.server.routes.common import Problem, signed_in
from dbt_assay.server.snapshot_cache import log
from dbt_assay.server.supervisor import Supervisor
from dbt_assay.services.context import Context
from dbt_assay.services.report.document import live_document
from dbt_assay.store.users import UnknownError, Users

MAX_BODY_BYTES = 100_000
_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]
_PROBLEMS = {
    400: "The body cannot be read",
    401: "No valid token",
    403: "The role does not allow it",
    404: "No such thing in the user's projects",
    409: "It cannot be done, or not now",
    413: "The body is too large",
    422: "The request is malformed",
    429: "The queue is full",
    503: "The warehouse cannot be read",
}


def create_app(context: Context) -> FastAPI:
    supervisor = Supervisor(context)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with supervisor.running():
            yield

    # FastAPI's own documentation pages load their code from another host.
    app = FastAPI(title="Assay", version=version("assay-dbt"), lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.supervisor, app.state.users = supervisor, Users.of(context.invocation.project_dir)
    problems: dict[Any, Any] = {code: {"model": Problem, "description": text} for code, text in _PROBLEMS.items()}
    api = APIRouter(prefix="/api", dependencies=[signed_in], responses=problems)
    for routes in (history, alerts, jobs, notifications, users, pages):
        api.include_router(routes.router)
    app.include_router(api)
    document = live_document()
    app.get("/", include_in_schema=False)(lambda: HTMLResponse(document))
    for kind in (Refusal, AssayError, RequestValidationError):
        app.add_exception_handler(kind, _problem)
    app.add_middleware(_Guard)
    return app


def serve(context: Context, host: str, port: int) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    log.setLevel(logging.INFO)
    app = create_app(context)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise AssayError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    with listener, suppress(KeyboardInterrupt):
        address, port = listener.getsockname()[:2]
        log.info("Serving on http://%s:%d", f"[{address}]" if ":" in address else address, port)
        if not ipaddress.ip_address(address).is_loopback:
            log.warning("Other machines can connect, and tokens travel in the clear. Put a proxy with TLS in front.")
        config = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=10)
        uvicorn.Server(config).run([listener])


async def _problem(request: Request, error: Exception) -> JSONResponse:
    """A validation error is not sent whole, since it repeats the request."""
    if isinstance(error, RequestValidationError):
        status = 422
        text = " ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:10])
    else:
        status, text = 404 if isinstance(error, UnknownError) else getattr(error, "status", 409), str(error)
    return JSONResponse({"detail": text.encode(errors="replace").decode()}, status)


class _Guard:
    """Bounds the body before it is read, keeps answers out of caches and frames, and logs who changed what."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                user, snapshot = scope.get("state", {}).get("user"), scope["app"].state.supervisor.cache.last_snapshot
                read_at = [(b"assay-read-at", snapshot.read_at.isoformat().encode())] if user and snapshot else []
                message["headers"] = [*message["headers"], *_HEADERS, *read_at]
                if user and scope["method"] != "GET":
                    log.info("%s: %s %r: %d", user, scope["method"], scope["path"], message["status"])
            await send(message)

        headers, app = Headers(scope=scope), self._app
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            app = JSONResponse({"detail": f"Send a Content-Length of at most {MAX_BODY_BYTES:,} bytes."}, 413)
        return await app(scope, receive, sending)
