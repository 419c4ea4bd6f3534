"""What a job does beside dbt: it looks for a request to cancel it, and shows that it lives."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from threading import Event, Thread

from dbt_assay.model.errors import AssayError


@contextmanager
def repeating(action: Callable[[], None], seconds: float) -> Iterator[None]:
    """Calls `action` in a thread after every such wait. One that fails is simply called again."""
    done = Event()

    def repeat() -> None:
        while not done.wait(seconds):
            with suppress(AssayError, OSError):
                action()

    # dbt's adapters read their environment from a context variable.
    thread = Thread(target=copy_context().run, args=(repeat,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
