"""The timer behind pytest-timeout. It guards against a hung test, not a slow submission.

pytest-timeout's own timer would count the time spent waiting for a host on a busy
machine, and without SIGALRM it ends the whole process.
"""

import signal
import threading
from collections.abc import Callable
from time import monotonic
from typing import Any

import pytest


class Hung(BaseException):
    """Raised into a test that has had no word with the host for too long."""


class Guard:
    def __init__(self) -> None:
        self._cancel: Callable[[], object] | None = None
        self._seconds = self._armed = 0.0

    @pytest.hookimpl(optionalhook=True)
    def pytest_timeout_set_timer(self, item: pytest.Item, settings: Any) -> bool:
        self.start(settings.timeout)
        return True

    @pytest.hookimpl(optionalhook=True)
    def pytest_timeout_cancel_timer(self, item: pytest.Item) -> bool:
        return True  # It asks after any failure, and tearing down could still hang.

    def start(self, seconds: float) -> None:
        self._seconds = seconds
        self._arm()

    def heartbeat(self) -> None:
        if self._cancel and monotonic() - self._armed > self._seconds / 10:
            self._arm()

    def disarm(self) -> None:
        if self._cancel:
            self._cancel()
            self._cancel = None

    def _arm(self) -> None:
        self.disarm()
        self._armed = monotonic()
        if hasattr(signal, "SIGALRM"):
            signal.signal(signal.SIGALRM, _raise_hung)
            signal.setitimer(signal.ITIMER_REAL, self._seconds)
            self._cancel = lambda: signal.setitimer(signal.ITIMER_REAL, 0)
        else:
            import ctypes

            target = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(Hung)
            timer = threading.Timer(
                self._seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, target
            )
            timer.daemon = True
            timer.start()
            self._cancel = timer.cancel


def _raise_hung(*_: object) -> None:
    raise Hung
