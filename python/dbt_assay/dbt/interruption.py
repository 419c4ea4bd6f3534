"""Stopping a dbt command as Ctrl-C does, upon which dbt cancels its queries.

Only this process and the child that it started are ever signalled.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

# How long another dbt process has to cancel its queries before it is killed.
GRACE_SECONDS = 20


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


class Interruption:
    """Stops one dbt command. `request` may be called from any thread, before or while the command runs."""

    def __init__(self) -> None:
        self.is_requested = False
        self.is_from_outside = False  # Whether Ctrl-C or SIGTERM asked, which should end the whole program.
        self._stop: Callable[[], None] | None = None
        self._lock = threading.RLock()

    def request(self) -> None:
        with self._lock:
            is_first = not self.is_requested
            self.is_requested = True
            if is_first and self._stop:
                self._stop()

    @contextmanager
    def of_this_process(self) -> Iterator[None]:
        """A request raises one KeyboardInterrupt in the block, which must be in the main thread."""
        may_raise = True

        def on_signal() -> None:
            nonlocal may_raise
            is_forced = self.is_from_outside  # A second Ctrl-C does not wait for dbt.
            if not self.is_requested:  # The signal did not come from `request`.
                self.is_from_outside = True
            self.is_requested = True
            if may_raise or is_forced:
                may_raise = False
                raise KeyboardInterrupt

        with _on_stop_signals(on_signal), self._stopped_by(_interrupt_main_thread):
            try:
                yield
            finally:
                may_raise = False

    @contextmanager
    def of_child(self, process: "subprocess.Popen[str]") -> Iterator[None]:
        """During the block, a request interrupts the child, and kills it if it outlasts the grace period.

        The child must lead a process group of its own, so that a terminal's Ctrl-C does not reach it twice.
        """

        def send(signal_number: int) -> None:
            if process.poll() is None:
                if sys.platform == "win32":
                    process.terminate()
                else:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal_number)

        killer = threading.Timer(GRACE_SECONDS, send, [getattr(signal, "SIGKILL", signal.SIGTERM)])
        killer.daemon = True

        def stop() -> None:
            send(signal.SIGINT)
            killer.start()

        def on_signal() -> None:
            self.is_from_outside = True
            self.request()

        try:
            with _on_stop_signals(on_signal), self._stopped_by(stop):
                yield
        finally:
            killer.cancel()

    @contextmanager
    def _stopped_by(self, stop: Callable[[], None]) -> Iterator[None]:
        try:
            with self._lock:
                self._stop = stop
                if self.is_requested:
                    stop()
            yield
        finally:
            with self._lock:
                self._stop = None


def _interrupt_main_thread() -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


@contextmanager
def _on_stop_signals(action: Callable[[], None]) -> Iterator[None]:
    """Calls `action` on SIGINT or SIGTERM during the block. Python allows that only in the main thread."""

    def handle(number: int, frame: FrameType | None) -> None:
        action()

    numbers = (signal.SIGINT, signal.SIGTERM) if is_main_thread() else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def inheritable() -> Iterator[None]:
    """Lets a child that is started in the block receive SIGINT.

    A shell's background job ignores SIGINT. A child inherits that, but it does not inherit a handler.
    """
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        with _on_stop_signals(lambda: None):
            yield
    else:
        yield
