"""Locks between the processes of one machine. The system releases a lock when its holder dies."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import get_ident

from filelock import FileLock, Timeout

# The thread of this process that holds each run lock, by the lock's path.
_holding_threads: dict[Path, int] = {}


class Lock:
    """A file lock that others can test, and that any thread may release."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file_lock = FileLock(path, thread_local=False)

    @property
    def is_mine(self) -> bool:
        return self._file_lock.is_locked

    def acquire(self, timeout: float = 0.2) -> bool:
        """Returns whether this object now holds the lock. The default timeout outlasts another's `is_taken`."""
        if not self.is_mine:
            with suppress(Timeout):
                self._file_lock.acquire(timeout)
        return self.is_mine

    def release(self) -> None:
        self._file_lock.release()

    def is_taken(self) -> bool:
        """Whether anyone holds the lock, this object included."""
        if not self.path.exists():
            return False
        # The test takes the lock for a moment. Tests run one at a time, or one could mistake another for the holder.
        with FileLock(self.path.with_name("test.lock")).acquire(poll_interval=0.001):
            try:
                with FileLock(self.path, timeout=0):
                    return False
            except Timeout:
                return True


class RunLock(Lock):
    """The right to run dbt on a target from this project folder. On DuckDB it is also the right to open the file."""

    def __init__(self, directory: Path) -> None:
        super().__init__(directory.resolve() / "run.lock")
        self.until_released = ExitStack()  # Whatever is entered here is held for as long as the lock.

    def acquire(self, timeout: float = 0.2) -> bool:
        if super().acquire(timeout):
            _holding_threads[self.path] = get_ident()
        return self.is_mine

    def release(self) -> None:
        try:
            self.until_released.close()
        finally:
            if self.is_mine:
                del _holding_threads[self.path]
            super().release()

    @contextmanager
    def held(self, on_waiting: Callable[[], None]) -> Iterator[None]:
        """Holds the lock for the block. A thread that holds it already, through any object, does not wait."""
        if _holding_threads.get(self.path) == get_ident():
            yield
            return
        if not self.acquire():
            on_waiting()
            while not self.acquire():
                pass
        try:
            yield
        finally:
            self.release()
