"""Names an exercise's checks and shares its points among them."""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

from grader.course.exercise import Exercise
from grader.errors import UsageError, nearest
from grader.judge.direct_calls import direct
from grader.judge.stage import Stage
from grader.program.checks import visible_checks
from grader.results import Check

MARKERS = {
    "weight": "weight(points): what this test is worth; its cases share that",
    "hint": "hint(text): what a student who fails this test is told",
    "fresh_host": "fresh_host: load the submission anew for this test",
    "timeout": "timeout(seconds): the submission's time in this test",
    "filterwarnings": "filterwarnings(filter): as in pytest",
}


@dataclass(frozen=True)
class HiddenTest:
    check: Check
    item: pytest.Item
    seconds: float | None
    """The time that its own mark allows."""
    fresh_host: bool
    direct: Callable[[], object] | None
    """The test itself, where it needs nothing of pytest but to be called."""


@dataclass(frozen=True)
class Plan:
    checks: list[Check]
    """The rules, the examples and the hidden tests, in the order in which a report lists them."""
    tests: list[HiddenTest]


def plan(stage: Stage, items: Sequence[pytest.Item]) -> Plan:
    try:
        return _plan(stage.exercise, items)
    except UsageError as error:
        raise UsageError(stage.real(str(error))) from None


def _plan(exercise: Exercise, items: Sequence[pytest.Item]) -> Plan:
    visible, hidden = visible_checks(exercise), []
    weights: list[Fraction | None] = [rule.weight or Fraction(0) for rule in exercise.spec.rules]
    weights += [example.weight for example in exercise.spec.examples]
    tests: dict[tuple[Any, str], list[pytest.Item]] = {}
    for item in items:
        if not _never_counts(item):
            tests.setdefault((item.parent, getattr(item, "originalname", item.name)), []).append(
                item
            )
    if not tests:
        raise UsageError(
            f"{exercise.private}: there is no test to run. Add a function test_* to the suite."
        )
    titles: Counter[str] = Counter()
    for (_, function), cases in tests.items():
        title = _title(cases[0], function)
        titles[title] += 1
        group = title if titles[title] == 1 else f"{title} #{titles[title]}"
        for number, item in enumerate(cases, start=1):
            # Not pytest's own id for a case: that is made of its inputs.
            name = group if len(cases) == 1 else f"{group} (case {number})"
            hidden.append(_hidden_test(item, name, group))
            weights.append(_weight(item, len(cases)))
    shares = zip(
        [*visible, *(test.check for test in hidden)], _share(exercise, weights), strict=True
    )
    checks = [replace(check, max_score=share) for check, share in shares]
    own = zip(hidden, checks[len(visible) :], strict=True)
    return Plan(checks, [replace(test, check=check) for test, check in own])


def _share(exercise: Exercise, weights: Sequence[Fraction | None]) -> list[Fraction]:
    """A weight is a number of points, and checks without one share what is left.

    If every check has a weight, the weights are scaled to the exercise's points.
    """
    points = exercise.spec.points
    claimed = sum((weight for weight in weights if weight), Fraction(0))
    unweighted = weights.count(None)
    if unweighted and claimed < points:
        return [(points - claimed) / unweighted if each is None else each for each in weights]
    if claimed and not unweighted:
        return [(weight or 0) * points / claimed for weight in weights]
    raise UsageError(
        f"{exercise.private}: weights add up to {float(claimed):g} of {float(points):g} points, "
        + (
            "which leaves nothing for the checks without one. Weight them all, or add points."
            if unweighted
            else "so nothing can be earned. Give a check a weight above 0."
        )
    )


def _hidden_test(item: pytest.Item, name: str, group: str) -> HiddenTest:
    for mark in item.iter_markers():
        if mark.name not in MARKERS and (meant := nearest(mark.name, MARKERS)):
            raise UsageError(
                f'{place_of(item)}: unknown mark "{mark.name}". Did you mean "{meant}"?'
            )
    hint = _argument(item, "hint")
    if not isinstance(hint, (str, type(None))):
        raise UsageError(f'{place_of(item)}: a hint is text, as in hint("Try an empty list.").')
    check = Check(name, group, True, Fraction(0), hint=hint or "")
    is_fresh = item.get_closest_marker("fresh_host") is not None
    return HiddenTest(check, item, _seconds(item), is_fresh, direct(item))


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
    if weight is None:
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
    """Whether the author has switched a test off. Nobody could earn its points."""
    try:
        if evaluate_skip_marks(item) or evaluate_xfail_marks(item):
            return True
    except (TypeError, pytest.fail.Exception) as error:
        raise UsageError(f"{place_of(item)}: {error}") from None
    owners = (getattr(item, "function", None), getattr(item, "cls", None))
    flags = ("__unittest_skip__", "__unittest_expecting_failure__")
    return any(getattr(owner, flag, False) for owner in owners for flag in flags)


def _title(item: pytest.Item, function: str) -> str:
    docstring = inspect.cleandoc(getattr(getattr(item, "function", None), "__doc__", None) or "")
    first_line = docstring.partition("\n")[0].rstrip(".")
    return first_line or function.removeprefix("test").replace("_", " ").strip() or function


def place_of(item: pytest.Item) -> str:
    return f"{item.path}:{(item.location[1] or 0) + 1}"
