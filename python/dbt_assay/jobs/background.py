"""Repeating an action in a thread, such as a heartbeat or a look for a request to cancel."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from threading import Event, Thread

from dbt_assay.model.errors import AssayError


@contextmanager
def repeating(action: Callable[[], None], seconds: float) -> Iterator[None]:
    """Calls `action` at this interval for as long as the block runs. A call that fails does not stop the next."""
    done = Event()

    def repeat() -> None:
        while not done.wait(seconds):
            with suppress(AssayError, OSError):
                action()

    # The thread gets a copy of the context, because dbt's adapters read their environment from a context variable.
    thread = Thread(target=copy_context().run, args=(repeat,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
