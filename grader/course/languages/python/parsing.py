"""Python text to its syntax tree, in a time that the text cannot stretch."""

import ast
import sys
import warnings
from functools import lru_cache

_ALWAYS_QUICK = 50_000
"""Characters. Compiling takes quadratic time on some texts, and minutes at a megabyte."""
_CPU_SECONDS, _WALL_SECONDS = 4, 60
_TRIAL = f"""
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
    """Raises SyntaxError for anything that Python would not compile. Do not change the tree."""
    if len(text) > _ALWAYS_QUICK and not _compiling_ends(text):
        raise SyntaxError("the code takes too long to read")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            # Compiled from text: Python 3.10 checks the depth here, and not in ast.parse.
            compile(text, "<submission>", "exec", dont_inherit=True)
            return ast.parse(text, "<submission>")
        except (RecursionError, MemoryError):
            raise SyntaxError("the code is nested too deeply") from None
        except ValueError as error:
            raise SyntaxError(str(error)) from None


def parse_or_empty(text: str) -> ast.Module:
    """For where a syntax error is reported by someone else."""
    try:
        return parse(text)
    except SyntaxError:
        return ast.Module([], [])


@lru_cache(maxsize=16)
def _compiling_ends(text: str) -> bool:
    """Tried in another process, because nothing can interrupt it in this one."""
    import signal
    import subprocess

    command = [sys.executable, "-I", "-S", "-W", "ignore", "-c", _TRIAL]
    try:
        status = subprocess.run(
            command, input=text.encode(errors="replace"), timeout=_WALL_SECONDS, check=False
        ).returncode
    except subprocess.TimeoutExpired:
        return False
    return -status != getattr(signal, "SIGPROF", None)
