"""Calls a function in a new interpreter. A server has threads, so it must not fork a judge."""

import contextlib
import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

from grader import restart
from grader.causes import Uncrossable
from grader.errors import GraderError, UsageError, describe_failure

T = TypeVar("T")
_SECONDS_TO_END = 5


class Child(Generic[T]):
    """It is in a session of its own, so Ctrl+C in the terminal does not cut it short."""

    def __init__(self, function: Callable[..., T], *args: Any) -> None:
        command = restart.python_that_runs(f"from {__name__} import answer; answer()")
        self._order = pickle.dumps((function, args))
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )

    def outcome(self, on_news: Callable[[Any], None] = lambda news: None) -> T:
        """Waits for it. Raises UsageError or GraderError."""
        process, kind, value = self._process, "news", object()
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError), process:
            process.stdin.write(self._order)
            process.stdin.close()
            while kind == "news":
                kind, value = pickle.load(process.stdout)
                if kind == "news":
                    on_news(value)
        if kind == "news":
            raise GraderError("A process of Plygrade's was ended from outside. Try again.")
        if isinstance(value, Exception):
            raise value
        return cast(T, value)

    def stop(self) -> None:
        """From another thread than the one that waits. It ends its own hosts first."""
        self._process.terminate()
        try:
            self._process.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self._process.kill()


def tell(news: object) -> None:
    """In the child: pass something on before the outcome."""
    _send("news", news)


def answer() -> None:
    gc.disable()  # As in the command itself.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        function, args = pickle.load(sys.stdin.buffer)
        _send("outcome", function(*args))
    except (UsageError, GraderError) as error:
        _send("outcome", error)
    except Uncrossable as refusal:
        _send("outcome", UsageError(f"Running your file {refusal}."))
    except Exception as error:
        _send("outcome", GraderError(describe_failure(error)))
    finally:
        os._exit(0)


def _send(kind: str, value: object) -> None:
    with contextlib.suppress(OSError):  # The server may be gone by now.
        sys.stdout.buffer.write(pickle.dumps((kind, value)))
        sys.stdout.flush()
