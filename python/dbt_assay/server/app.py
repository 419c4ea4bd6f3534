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
from dbt_assay.server.refusals import NotFound, Refusal
from dbt_assay.server.routes import alerts, history, jobs, notifications, pages, users
from dbt_assay.server.routes.common import Problem, signed_in
from dbt_assay.server.supervisor import Supervisor
from dbt_assay.services.context import Context
from dbt_assay.services.report.document import live_document
from dbt_assay.store.users import UnknownUserOrToken, Users

MAX_BODY_BYTES = 100_000
_SECURITY_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]
_ERROR_DESCRIPTIONS = {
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

log = logging.getLogger(__name__)


def create_app(context: Context) -> FastAPI:
    supervisor = Supervisor(context)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with supervisor.running():
            yield

    # FastAPI's own documentation pages are off, because they load their code from another host.
    app = FastAPI(title="Assay", version=version("assay-dbt"), lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.supervisor = supervisor
    app.state.users = Users.of(context.invocation.project_dir)

    errors: dict[Any, Any] = {
        status: {"model": Problem, "description": text} for status, text in _ERROR_DESCRIPTIONS.items()
    }
    api = APIRouter(prefix="/api", dependencies=[signed_in], responses=errors)
    for routes in (history, alerts, jobs, notifications, users, pages):
        api.include_router(routes.router)
    app.include_router(api)

    document = live_document()
    app.get("/", include_in_schema=False)(lambda: HTMLResponse(document))

    for error_class in (Refusal, AssayError, RequestValidationError):
        app.add_exception_handler(error_class, _error_response)
    app.add_middleware(_Middleware)
    return app


def run_server(context: Context, host: str, port: int) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    logging.getLogger("dbt_assay").setLevel(logging.INFO)
    app = create_app(context)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise AssayError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    with listener, suppress(KeyboardInterrupt):
        address, port = listener.getsockname()[:2]
        log.info("Serving on http://%s:%d", f"[{address}]" if ":" in address else address, port)
        if not ipaddress.ip_address(address).is_loopback:
            log.warning("Other machines can connect, and tokens travel in the clear. Put a proxy with TLS in front.")
        config = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=10)
        uvicorn.Server(config).run([listener])


async def _error_response(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        status, detail = 422, _describe_invalid_request(error)
    elif isinstance(error, Refusal):
        status, detail = error.status, str(error)
    elif isinstance(error, UnknownUserOrToken):
        status, detail = NotFound.status, str(error)
    else:
        status, detail = Refusal.status, str(error)
    # The message may quote a lone surrogate from the request, which UTF-8 cannot encode.
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)


def _describe_invalid_request(error: RequestValidationError) -> str:
    """Names the first few faults. FastAPI's own answer would repeat the whole request."""
    sentences = []
    for fault in error.errors()[:10]:
        location = ".".join(map(str, fault["loc"]))
        sentences.append(f"{location}: {fault['msg']}.")
    return " ".join(sentences)


class _Middleware:
    """Refuses a large body before it is read, adds headers to every response, and logs who changed what."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _on_response(scope, message)
            await send(message)

        headers = Headers(scope=scope)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            refusal = JSONResponse({"detail": f"Send a Content-Length of at most {MAX_BODY_BYTES:,} bytes."}, 413)
            return await refusal(scope, receive, send_with_headers)
        return await self._app(scope, receive, send_with_headers)


def _on_response(scope: Scope, message: Message) -> None:
    message["headers"] = [*message["headers"], *_SECURITY_HEADERS]
    user = scope.get("state", {}).get("user")
    if not user:
        return
    if snapshot := scope["app"].state.supervisor.cache.latest:
        message["headers"].append((b"assay-read-at", snapshot.read_at.isoformat().encode()))
    if scope["method"] != "GET":
        log.info("%s: %s %r: %d", user, scope["method"], scope["path"], message["status"])
