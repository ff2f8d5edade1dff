"""The exceptions with which a command fails, and helpers for writing their messages."""

import os
import sys
from collections.abc import Iterable, Sequence

MIN_SIMILARITY = 0.75
"""How alike two words must be, from 0 to 1, for one to count as a misspelling of the other."""


class UsageError(Exception):
    """The command was used wrongly, or the course is invalid. The message has cause and fix."""


class GraderError(Exception):
    """The grader itself failed. Such a failure is never turned into a score."""


class PermanentError(GraderError):
    """A failure of the grader that a retry would not fix."""


class NoScore(PermanentError):
    """The submission cannot be scored reliably. The message names the check, cause and fix."""


class InvalidValue(Exception):
    """A value in a YAML file has the right type, but is not allowed.

    A dataclass raises this from `__post_init__`, with the key at fault. The YAML reader turns it
    into a UsageError that names the file and line.
    """

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def describe_failure(error: Exception) -> str:
    """Return a one-line message for a failure of the grader itself.

    If PLYGRADE_DEBUG is set, also print the traceback.
    """
    if os.environ.get("PLYGRADE_DEBUG"):
        import traceback

        traceback.print_exception(error, file=sys.__stderr__)
    if isinstance(error, GraderError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
    return (
        f"Plygrade itself failed ({type(error).__name__}: {error}). "
        "Set PLYGRADE_DEBUG=1 and run it again for the details to report."
    )


def nearest(
    word: str, choices: Iterable[str], min_similarity: float = MIN_SIMILARITY
) -> str | None:
    """Return the choice that `word` is most likely a misspelling of, or None if none is close.

    Case, underscores and hyphens are ignored.
    """
    import difflib

    def fold(name: str) -> str:
        return name.lower().replace("_", "").replace("-", "")

    folded = {fold(choice): choice for choice in choices}
    matches = difflib.get_close_matches(fold(word), folded, n=3, cutoff=min_similarity)
    # Prefer a choice that has the same letters in another order.
    matches.sort(key=lambda match: sorted(match) != sorted(fold(word)))
    return folded[matches[0]] if matches else None


def count_with_noun(number: int, thing: str) -> str:
    """Return a number with its noun in the singular or plural, such as "1 file" or "3 files"."""
    return f"{number} {thing}" if number == 1 else f"{number} {thing}s"


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the closest choice to a wrong word, or lists all choices."""
    choices = list(choices)
    if match := nearest(word, choices):
        return f'Did you mean "{match}"?'
    return f"Choose from: {', '.join(choices)}."


def unreadable_error(path: object, error: OSError) -> UsageError:
    """Return the error to raise for a file that the operating system could not read."""
    return UsageError(f"{path}: cannot be read ({error.strerror}).")


def first_few(names: Sequence[str], limit: int = 10) -> str:
    """Join the first `limit` names with commas, and add "..." if there are more."""
    shown = ", ".join(names[:limit])
    return f"{shown}, ..." if len(names) > limit else shown
