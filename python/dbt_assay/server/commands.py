"""`assay serve` and `assay users`. This module can be imported without the extra `server`."""

from contextlib import suppress
from importlib.util import find_spec

from dbt_assay.model.errors import AssayError, WarehouseError
from dbt_assay.server import DEFAULT_HOST, DEFAULT_PORT
from dbt_assay.services.context import Context
from dbt_assay.services.jobs.commands import is_busy
from dbt_assay.store.users import Users


def users(context: Context) -> Users:
    return Users.of(context.invocation.project_dir)


def serve(context: Context, *, host: str = DEFAULT_HOST, port: int = DEFAULT_PORT) -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise AssayError(
            "`assay serve` needs the extra [server]. Install the runner with it, beside your warehouse's: "
            '`uv tool install "path/to/clone[postgres,server]"`.'
        )
    if not any(user.is_admin for user in users(context).all()):
        raise AssayError("Nobody could sign in. Make the first admin with: assay users add NAME --admin")
    context.config()  # Raises if assay.yml has a fault.
    if not is_busy(context):
        # Connecting raises if history has an unknown format. A warehouse that is out of reach may come back.
        with suppress(WarehouseError), context.target.connect():
            pass

    from dbt_assay.server.app import run_server

    run_server(context, host, port)
