"""Gives the student's code the input, seed and settings that a test has put in place."""

import builtins
import io
import os
import random
import sys
from typing import Any

_INPUT, _PRINT = builtins.input, builtins.print


def no_input() -> Any:
    return io.TextIOWrapper(io.BytesIO())


def arrange(what: str, value: Any) -> None:
    """None puts back what was there."""
    if what == "stdin":
        sys.stdin = no_input() if value is None else value
    elif what == "input":
        builtins.input = _INPUT if value is None else value
    elif what == "print":
        builtins.print = _PRINT if value is None else value
    elif what == "random":
        random.setstate(value)
    elif what == "argv":
        sys.argv = value
    elif what == "depth":
        sys.setrecursionlimit(value + 20)  # For the host's own frames.
    elif what == "folder":
        os.chdir(value)
    elif what == "environment":
        os.environ.clear()
        os.environ.update(value or {})
