"""Gives the student's code the input, seeds and settings that a test has put in place."""

import builtins
import io
import os
import random
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Any

_INPUT, _PRINT = builtins.input, builtins.print
_OWN_FRAMES = 20
_TYPED = ".stdin"
_SET_STATE, _SEED = random.setstate, random.seed


def arrange(what: str, value: Any) -> None:
    """None puts back what was there."""
    if what == "stdin":
        sys.stdin = io.TextIOWrapper(io.BytesIO()) if value is None else value
    elif what == "input":
        builtins.input = _INPUT if value is None else value
    elif what == "print":
        builtins.print = _PRINT if value is None else value
    elif what == "random":
        (_SEED if type(value) is int else _SET_STATE)(value)
    elif what == "numpy.random":
        if generator := sys.modules.get("numpy.random"):
            (generator.seed if type(value) is int else generator.set_state)(value)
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
    """Make this the standard input, also for code that opens descriptor 0 by itself."""
    with open(_TYPED, "w+b") as file:
        file.write(text.encode(errors="replace"))
        file.seek(0)
        os.dup2(file.fileno(), 0)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115


def silent_input(prompt: object = "", /) -> str:
    """`input` for a file that is run as a script. Its prompt is no line of output."""
    return _INPUT()


def random_state(generator: str) -> Any:
    """The state of the global generator of `random` or `numpy.random`, as plain data."""
    if generator == "random":
        return random.getstate()
    if generator not in sys.modules:
        return None
    name, keys, *rest = sys.modules[generator].get_state()
    return name, tuple(keys.tolist()), *rest


def module_state(paths: Iterable[str], module: str | None = None) -> dict[str, str]:
    """The text of each value such as "given.Node.made", to tell later whether it has changed."""
    state = {}
    for path in paths:
        top, *names = path.split(".")
        if top in sys.modules and module in (None, top):
            value: Any = sys.modules[top]
            for name in names:
                value = getattr(value, name, None)
            state[path] = repr((value, getattr(value, "__dict__", None)))
    return state
