"""Parses Python code, with a timeout for text that would take the compiler too long."""

import ast
import sys
import warnings
from functools import lru_cache

_MAX_SAFE_LENGTH = 50_000
"""The number of characters up to which a text is compiled without a timeout.

Compiling takes quadratic time on some texts, which means minutes for a megabyte.
"""
_CPU_SECONDS = 4
_WALL_SECONDS = 60
_TRIAL_SCRIPT = f"""
import signal, sys
if hasattr(signal, "setitimer"):
    signal.setitimer(signal.ITIMER_PROF, {_CPU_SECONDS})
try:
    compile(sys.stdin.buffer.read().decode(), "", "exec")
except Exception:
    pass
"""


@lru_cache(maxsize=4)
def parse(text: str) -> ast.Module:
    """Return the syntax tree of some code. Raise SyntaxError if Python would not compile it.

    The tree is cached and shared, so the caller must not change it.
    """
    if len(text) > _MAX_SAFE_LENGTH and not _compiles_in_time(text):
        raise SyntaxError("the code takes too long to read")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            # Compile the text first: Python 3.10 checks the depth here, but not in ast.parse.
            compile(text, "<submission>", "exec", dont_inherit=True)
            return ast.parse(text, "<submission>")
        except (RecursionError, MemoryError):
            raise SyntaxError("the code is nested too deeply") from None
        except ValueError as error:
            raise SyntaxError(str(error)) from None


def parse_or_empty(text: str) -> ast.Module:
    """Return the syntax tree of some code, or an empty tree if the code has a syntax error."""
    try:
        return parse(text)
    except SyntaxError:
        return ast.Module([], [])


@lru_cache(maxsize=16)
def _compiles_in_time(text: str) -> bool:
    """Return whether compiling a text ends within the time limits, with or without an error.

    The text is compiled in a subprocess, because `compile` cannot be interrupted in this process.
    """
    import signal
    import subprocess

    command = [sys.executable, "-I", "-S", "-W", "ignore", "-c", _TRIAL_SCRIPT]
    try:
        status = subprocess.run(
            command, input=text.encode(errors="replace"), timeout=_WALL_SECONDS, check=False
        ).returncode
    except subprocess.TimeoutExpired:
        return False
    return -status != getattr(signal, "SIGPROF", None)
