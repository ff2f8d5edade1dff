"""Reads what a suite says about its tests: our marks, and the decorators of gradescope-utils."""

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


def cases_of(items: Sequence[pytest.Item]) -> dict[str, list[pytest.Item]]:
    """The items that count, by the test that they are cases of."""
    tests: dict[str, list[pytest.Item]] = {}
    for item in items:
        if not _never_counts(item):
            name = getattr(item, "originalname", item.name)
            # Not the item's own id, which a conftest.py may rewrite.
            tests.setdefault(f"{item.parent and item.parent.nodeid}::{name}", []).append(item)
    return tests


def listed(items: Sequence[pytest.Item]) -> list[tuple[ListedTest, pytest.Item]]:
    """Raises UsageError for a mark that cannot be right."""
    found = [
        (_listed(item, test, number, len(cases)), item)
        for test, cases in cases_of(items).items()
        for number, item in enumerate(cases, start=1)
    ]
    if any(_declared(item, "weight") is not None for _, item in found):
        # On Gradescope, a test without a weight has no points.
        return [(replace(each, weight=each.weight or "0"), item) for each, item in found]
    return found


def take_share(item: pytest.Item) -> Fraction | None:
    """The part of its points that a test has given with `set_score`, if it has."""
    function = getattr(item, "function", None)
    score = getattr(function, "__dict__", {}).pop("__score__", None)
    weight = _declared(item, "weight")
    if not (weight and isinstance(score, Real) and math.isfinite(score)):
        return None
    share = Fraction(float(score) / weight).limit_denominator(10**6)
    return min(max(share, Fraction(0)), Fraction(1))


def place_of(item: pytest.Item) -> str:
    return f"{item.path}:{(item.location[1] or 0) + 1}"


def _listed(item: pytest.Item, test: str, number: int, cases: int) -> ListedTest:
    for mark in item.iter_markers():
        if mark.name not in MARKERS and (meant := nearest(mark.name, MARKERS)):
            raise UsageError(
                f'{place_of(item)}: unknown mark "{mark.name}". Did you mean "{meant}"?'
            )
    hint = _argument(item, "hint")
    if not isinstance(hint, (str, type(None))):
        raise UsageError(f'{place_of(item)}: a hint is text, as in hint("Try an empty list.").')
    visibility = _declared(item, "visibility") or ""
    if visibility not in (choices := get_args(Visibility)):
        advice = suggest(str(visibility), choices[1:])
        raise UsageError(f'{place_of(item)}: there is no visibility "{visibility}". {advice}')
    weight = _weight(item, cases)
    return ListedTest(
        test,
        number,
        _title(item, test.rpartition("::")[2]),
        None if weight is None else str(weight),
        hint or str(_declared(item, "hide_errors") or ""),
        _seconds(item),
        item.get_closest_marker("fresh_host") is not None,
        str(_declared(item, "number") or ""),
        visibility,  # type: ignore[arg-type]
    )


def _declared(item: pytest.Item, name: str) -> Any:
    """What the decorator of that name in gradescope-utils was given."""
    return getattr(getattr(item, "function", None), f"__{name}__", None)


def _seconds(item: pytest.Item) -> float | None:
    """A suite's time-out is meant for the code under test. pytest-timeout reads its own mark."""
    if (mark := item.get_closest_marker("timeout")) is None:
        return None
    import pytest_timeout

    try:
        seconds = pytest_timeout._validate_timeout(
            pytest_timeout._parse_marker(mark).timeout, "mark"
        )
    except (TypeError, ValueError) as error:
        raise UsageError(f"{place_of(item)}: {error}. Write it as in timeout(5).") from None
    return float(seconds) if seconds and seconds > 0 else None


def _weight(item: pytest.Item, cases: int) -> Fraction | None:
    weight = _argument(item, "weight")
    if (weight := _declared(item, "weight") if weight is None else weight) is None:
        return None
    if type(weight) not in (int, float, Fraction) or weight < 0 or not math.isfinite(weight):
        raise UsageError(f"{place_of(item)}: a weight is a number from 0 up, as in weight(2).")
    own_marks = getattr(getattr(item, "callspec", None), "marks", ())
    for mark in own_marks:
        if mark.name == "weight":
            return Fraction(str(weight))
    return Fraction(str(weight)) / cases  # By way of text, so that 0.1 is a tenth.


def _argument(item: pytest.Item, name: str) -> Any:
    """A mark's argument. The mark on one case of a test comes before the test's own."""
    own_marks = getattr(getattr(item, "callspec", None), "marks", ())
    mark = next((mark for mark in own_marks if mark.name == name), item.get_closest_marker(name))
    if mark is None:
        return None
    arguments = [*mark.args, *mark.kwargs.values()]
    if not arguments:
        raise UsageError(f"{place_of(item)}: the mark {name} needs a value, as in {name}(...).")
    return arguments[0]


def _never_counts(item: pytest.Item) -> bool:
    """Whether the author has switched a test off, or it only feeds a leaderboard."""
    try:
        if evaluate_skip_marks(item) or evaluate_xfail_marks(item):
            return True
    except (TypeError, pytest.fail.Exception) as error:
        raise UsageError(f"{place_of(item)}: {error}") from None
    owners = (getattr(item, "function", None), getattr(item, "cls", None))
    flags = ("__unittest_skip__", "__unittest_expecting_failure__", "__leaderboard_column__")
    return any(getattr(owner, flag, False) for owner in owners for flag in flags)


def _title(item: pytest.Item, function: str) -> str:
    docstring = inspect.cleandoc(getattr(getattr(item, "function", None), "__doc__", None) or "")
    first_line = docstring.partition("\n")[0].rstrip(".")
    return first_line or function.removeprefix("test").replace("_", " ").strip() or function
