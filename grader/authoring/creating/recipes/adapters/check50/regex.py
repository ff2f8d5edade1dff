"""Builds regular expressions for a program's output."""

import re


def decimal(number: float) -> str:
    """Return a pattern that finds this number, but not as a part of another number."""
    start = "" if number < 0 else r"(?<![-\d])"
    return start + re.escape(str(number)) + r"(?!\d|\.\d)"
