"""The ways in which a command fails, and the help that their messages give."""

import os
import sys
from collections.abc import Iterable, Sequence

NEAR = 0.75


class UsageError(Exception):
    """A wrong call or an invalid course. The message names the cause and the fix."""


class GraderError(Exception):
    """The grader itself failed. This never becomes a score."""


class LastingError(GraderError):
    """Trying again does not help."""


class NoScore(LastingError):
    """Any score would be a guess. The message names the check, the cause and the fix."""


def describe_failure(error: Exception) -> str:
    """Our own fault in one line. The traceback is only for those who ask for it."""
    if os.environ.get("PLYGRADE_DEBUG"):
        import traceback

        traceback.print_exception(error, file=sys.__stderr__)
    if isinstance(error, GraderError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}{f': {error.filename}' if error.filename else ''}."
    return (
        f"Plygrade itself failed ({type(error).__name__}: {error}). "
        "Set PLYGRADE_DEBUG=1 and run it again for the details to report."
    )


def nearest(word: str, choices: Iterable[str], likeness: float = NEAR) -> str | None:
    """The choice that `word` is most likely a slip for, if there is one."""
    import difflib

    def fold(name: str) -> str:
        return name.lower().replace("_", "").replace("-", "")

    folded = {fold(choice): choice for choice in choices}
    matches = difflib.get_close_matches(fold(word), folded, n=3, cutoff=likeness)
    matches.sort(key=lambda match: sorted(match) != sorted(fold(word)))  # Swapped letters first.
    return folded[matches[0]] if matches else None


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that leads from a wrong word to the right one."""
    choices = list(choices)
    if match := nearest(word, choices):
        return f'Did you mean "{match}"?'
    return f"Choose from: {', '.join(choices)}."


def unreadable(path: object, error: OSError) -> UsageError:
    return UsageError(f"{path}: cannot be read ({error.strerror}).")


def first_few(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + ", ..." * (len(names) > most)
