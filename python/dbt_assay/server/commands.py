"""The methods of `Project` that serve it over HTTP."""

from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, cast

from dbt_assay.errors import AssayError, WarehouseError
from dbt_assay.jobs.commands import JobCommands
from dbt_assay.server.users import Users

if TYPE_CHECKING:
    from dbt_assay.project import Project

HOST, PORT = "127.0.0.1", 8400


class ServerCommands(JobCommands):
    def users(self) -> Users:
        """Those who may use the server."""
        return Users.of(self._invocation.project_dir)

    def serve(self, *, host: str = HOST, port: int = PORT) -> None:
        """Serves the API and the pages, and runs the schedules, until interrupted. Port 0 takes a free one."""
        if not (find_spec("fastapi") and find_spec("uvicorn")):
            raise AssayError(
                "`assay serve` needs the extra [server]. Install the runner with it, beside your warehouse's: "
                '`uv tool install "path/to/clone[postgres,server]"`.'
            )
        if not any(user.is_admin for user in self.users().all()):
            raise AssayError("Nobody could sign in. Make the first admin with: assay users add NAME --admin")
        self._config()
        if not self.is_busy():
            with suppress(WarehouseError), self._target.connect():
                pass  # An unknown format stops the server here. A warehouse that is out of reach may come back.
        from dbt_assay.server.app import serve

        serve(cast("Project", self), host, port)
