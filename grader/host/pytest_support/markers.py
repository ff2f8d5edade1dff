"""Reads each test's weight, hint and limits from pytest markers and gradescope-utils decorators."""

import inspect
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from numbers import Real
from typing import Any, get_args

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

from grader.errors import UsageError, nearest, suggest
from grader.host.listed_test import ListedTest, Visibility

MARKERS = {
    "weight": "weight(points): what this test is worth; its cases share that",
    "hint": "hint(text): what a student who fails this test is told",
    "fresh_host": "fresh_host: load the submission anew for this test",
    "timeout": "timeout(seconds): the submission's time in this test",
    "filterwarnings": "filterwarnings(filter): as in pytest",
}


def group_cases(items: Sequence[pytest.Item]) -> dict[str, list[pytest.Item]]:
    """Group pytest's items by test function, leaving out the tests that do not count.

    A parametrized test has one item for each of its cases. A test does not count if it is skipped,
    is expected to fail, or only feeds a Gradescope leaderboard.
    """
    tests: dict[str, list[pytest.Item]] = {}
    for item in items:
        if not _never_counts(item):
            name = getattr(item, "originalname", item.name)
            # The item's own id is not used, because a conftest.py may rewrite it.
            tests.setdefault(f"{item.parent and item.parent.nodeid}::{name}", []).append(item)
    return tests


def describe_tests(items: Sequence[pytest.Item]) -> list[tuple[ListedTest, pytest.Item]]:
    """Return a description of each test case that can earn points, with its pytest item.

    Raise UsageError if a marker is invalid.
    """
    found = [
        (_describe_test(item, test, number, len(cases)), item)
        for test, cases in group_cases(items).items()
        for number, item in enumerate(cases, start=1)
    ]
    if any(_gradescope_value(item, "weight") is not None for _, item in found):
        # On Gradescope, a test without a weight has no points.
        return [(replace(each, weight=each.weight or "0"), item) for each, item in found]
    return found


def take_share(item: pytest.Item) -> Fraction | None:
    """Return the fraction of its points that a test awarded as partial credit, or None.

    A test awards it with `set_score` from gradescope-utils. The score is then cleared, so that it
    does not carry over to the next run of the test.
    """
    function = getattr(item, "function", None)
    score = getattr(function, "__dict__", {}).pop("__score__", None)
    weight = _gradescope_value(item, "weight")
    if not (weight and isinstance(score, Real) and math.isfinite(score)):
        return None
    share = Fraction(float(score) / weight).limit_denominator(10**6)
    return min(max(share, Fraction(0)), Fraction(1))


def _place_of(item: pytest.Item) -> str:
    return f"{item.path}:{(item.location[1] or 0) + 1}"


def _describe_test(item: pytest.Item, test: str, number: int, cases: int) -> ListedTest:
    for marker in item.iter_markers():
        if marker.name not in MARKERS and (meant := nearest(marker.name, MARKERS)):
            raise UsageError(
                f'{_place_of(item)}: unknown marker "{marker.name}". Did you mean "{meant}"?'
            )
    hint = _marker_argument(item, "hint")
    if not isinstance(hint, (str, type(None))):
        raise UsageError(f'{_place_of(item)}: a hint is text, as in hint("Try an empty list.").')
    visibility = _gradescope_value(item, "visibility") or ""
    if visibility not in (choices := get_args(Visibility)):
        advice = suggest(str(visibility), choices[1:])
        raise UsageError(f'{_place_of(item)}: there is no visibility "{visibility}". {advice}')
    weight = _weight_of(item, cases)
    return ListedTest(
        test,
        number,
        _title_of(item, test.rpartition("::")[2]),
        None if weight is None else str(weight),
        hint or str(_gradescope_value(item, "hide_errors") or ""),
        _timeout_of(item),
        item.get_closest_marker("fresh_host") is not None,
        str(_gradescope_value(item, "number") or ""),
        visibility,  # type: ignore[arg-type]
        getattr(getattr(item, "callspec", None), "id", ""),
    )


def _gradescope_value(item: pytest.Item, name: str) -> Any:
    """Return the argument of the test's gradescope-utils decorator with this name, or None."""
    return getattr(getattr(item, "function", None), f"__{name}__", None)


def _timeout_of(item: pytest.Item) -> float | None:
    """Return the seconds in the test's `timeout` marker, or None if it sets no limit.

    We apply this limit to the student's code. pytest-timeout is used only to parse the marker.
    """
    if (marker := item.get_closest_marker("timeout")) is None:
        return None
    import pytest_timeout

    try:
        given = pytest_timeout._parse_marker(marker).timeout
        seconds = pytest_timeout._validate_timeout(given, "marker")
    except (TypeError, ValueError) as error:
        raise UsageError(f"{_place_of(item)}: {error}. Write it as in timeout(5).") from None
    return float(seconds) if seconds and seconds > 0 else None


def _weight_of(item: pytest.Item, cases: int) -> Fraction | None:
    """Return the weight of one case of a test, or None if the test has no weight.

    The cases share the test's weight equally, except for a case that has its own marker.
    """
    weight = _marker_argument(item, "weight")
    if weight is None:
        weight = _gradescope_value(item, "weight")
    if weight is None:
        return None
    if type(weight) not in (int, float, Fraction) or weight < 0 or not math.isfinite(weight):
        raise UsageError(f"{_place_of(item)}: a weight is a number from 0 up, as in weight(2).")
    case_markers = getattr(getattr(item, "callspec", None), "marks", ())
    for marker in case_markers:
        if marker.name == "weight":
            return Fraction(str(weight))
    return Fraction(str(weight)) / cases  # `str` makes 0.1 exactly one tenth.


def _marker_argument(item: pytest.Item, name: str) -> Any:
    """Return the first argument of the marker with this name, or None if there is no such marker.

    A marker on one case of a parametrized test overrides the marker on the whole test.
    """
    case_markers = getattr(getattr(item, "callspec", None), "marks", ())
    marker = next(
        (marker for marker in case_markers if marker.name == name), item.get_closest_marker(name)
    )
    if marker is None:
        return None
    arguments = [*marker.args, *marker.kwargs.values()]
    if not arguments:
        raise UsageError(f"{_place_of(item)}: the marker {name} needs a value, as in {name}(...).")
    return arguments[0]


def _never_counts(item: pytest.Item) -> bool:
    """Return whether a test is skipped, is expected to fail, or feeds a Gradescope leaderboard."""
    try:
        if evaluate_skip_marks(item) or evaluate_xfail_marks(item):
            return True
    except (TypeError, pytest.fail.Exception) as error:
        raise UsageError(f"{_place_of(item)}: {error}") from None
    owners = (getattr(item, "function", None), getattr(item, "cls", None))
    flags = ("__unittest_skip__", "__unittest_expecting_failure__", "__leaderboard_column__")
    return any(getattr(owner, flag, False) for owner in owners for flag in flags)


def _title_of(item: pytest.Item, function: str) -> str:
    """Return the first line of the test's docstring, or else a title made from its name."""
    docstring = inspect.cleandoc(getattr(getattr(item, "function", None), "__doc__", None) or "")
    first_line = docstring.partition("\n")[0].rstrip(".")
    return first_line or function.removeprefix("test").replace("_", " ").strip() or function
