"""Runs check50's checks under pytest. This is Plygrade's adapter, and not check50 itself.

It has the part of check50's API that checks of Python programs use.
"""

from . import py, regex
from .checks import check, hidden, run_check
from .failures import Failure, Mismatch, Missing
from .files import exists, hash, include
from .process import EOF
from .process import Process as run

__all__ = [
    "EOF", "Failure", "Mismatch", "Missing", "check", "data", "exists", "hash", "hidden",
    "include", "log", "py", "regex", "run", "run_check",
]  # fmt: skip


def log(line: str) -> None:
    """Print the line, so that the teacher sees it if the check fails."""
    print(line)


def data(**values: object) -> None:
    """Print the values, so that the teacher sees them if the check fails."""
    print(values)
