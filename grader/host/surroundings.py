"""Applies a test's setup inside a host: standard input, random seeds, arguments and the like."""

import builtins
import contextlib
import io
import os
import random
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from grader.host.capture import Capture

READ_MARK = "\0\5\0"
"""What a host puts in a script's output at each place where the script reads its input."""
_INPUT, _PRINT = builtins.input, builtins.print
_OWN_FRAMES = 20
"""The frames added to a test's recursion limit, to leave room for the host's own code."""
_STDIN_FILE = ".stdin"
_SET_STATE, _SEED = random.setstate, random.seed


def arrange(what: str, value: Any) -> None:
    """Apply one piece of a test's setup to this host. `what` names it, such as "argv".

    For "stdin", "input", "print" and "environment", the value None restores the host's default.
    """
    if what == "stdin":
        sys.stdin = io.TextIOWrapper(io.BytesIO()) if value is None else value
    elif what == "input":
        builtins.input = _INPUT if value is None else value
    elif what == "print":
        builtins.print = _PRINT if value is None else value
    elif what == "random":
        if type(value) is int:
            _SEED(value)
        else:
            _SET_STATE(value)
    elif what == "numpy.random":
        generator = sys.modules.get("numpy.random")
        if generator and type(value) is int:
            generator.seed(value)
        elif generator:
            generator.set_state(value)
    elif what == "decimal":
        context = import_module("decimal").getcontext()
        context.prec, context.rounding = value
    elif what == "numpy.errors":
        if "numpy" in sys.modules:
            sys.modules["numpy"].seterr(**value)
    elif what == "argv":
        sys.argv = list(value)
    elif what == "depth":
        sys.setrecursionlimit(value + _OWN_FRAMES)
    elif what == "folder":
        os.chdir(value)
    elif what == "environment":
        os.environ.clear()
        os.environ.update(value or {})


def type_in(text: str) -> None:
    """Make `text` the standard input, also for code that opens file descriptor 0 itself."""
    with open(_STDIN_FILE, "w+b") as file:
        file.write(text.encode(errors="replace"))
        file.seek(0)
        os.dup2(file.fileno(), 0)
    sys.stdin = ScriptStdin(open(0, "rb", closefd=False), "utf-8")  # noqa: SIM115


class ScriptStdin(io.TextIOWrapper):
    """A script's standard input. It marks each read in the output, to show where a prompt ends."""

    def read(self, size: int | None = -1, /) -> str:
        _mark_read()
        return super().read(size)

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        _mark_read()
        return super().readline(size)


def _mark_read() -> None:
    with contextlib.suppress(Exception):  # The student may have replaced or closed the stream.
        if isinstance(sys.stdout.buffer, Capture):
            sys.stdout.write(READ_MARK)


def silent_input(prompt: object = "", /) -> str:
    """Read a line as `input` does, but print no prompt, so that it is not taken for output."""
    return _INPUT()


def random_state(generator: str) -> Any:
    """Return the state of the global generator of `random` or `numpy.random`, as plain data."""
    if generator == "random":
        return random.getstate()
    if generator not in sys.modules:
        return None
    name, keys, *rest = sys.modules[generator].get_state()
    return name, tuple(keys.tolist()), *rest


def module_state(paths: Iterable[str], module: str | None = None) -> dict[str, str]:
    """Return a snapshot of values named by dotted paths such as "given.Node.made".

    Comparing two snapshots shows whether a value has changed. With `module`, only that module's
    paths are read.
    """
    state = {}
    for path in paths:
        top, *names = path.split(".")
        if top in sys.modules and module in (None, top):
            value: Any = sys.modules[top]
            for name in names:
                value = getattr(value, name, None)
            state[path] = repr((value, getattr(value, "__dict__", None)))
    return state
