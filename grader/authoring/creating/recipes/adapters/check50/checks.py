"""Declares checks, and runs one after the checks that it depends on."""

import inspect
from collections.abc import Callable
from typing import Any

Check = Callable[..., Any]


def check(
    dependency: Check | None = None, timeout: float = 60, max_log_lines: int = 100
) -> Callable[[Check], Check]:
    """Return a decorator that declares a check. Its time limit is the one in exercise.yaml."""

    def declare(function: Check) -> Check:
        vars(function)["dependency"] = dependency
        return function

    return declare


def hidden(failure_rationale: str) -> Callable[[Check], Check]:
    """Return a decorator that changes nothing, since students never see a hidden test's text."""
    return lambda function: function


def run_check(function: Check) -> Any:
    """Run the checks that this one depends on, and then this one. Return what it returns.

    They all run in the current folder, so a check finds the files that its dependency left. A check
    that has a parameter gets the value that its dependency returned.
    """
    dependency = vars(function)["dependency"]
    state = run_check(dependency) if dependency else None
    return function(state) if inspect.getfullargspec(function).args else function()
