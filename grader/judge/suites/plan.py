"""A collected suite's tests, each with its check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pytest

from grader.errors import UsageError
from grader.host.listed_test import ListedTest
from grader.host.pytest_support import markers
from grader.judge.checks import plan as planning
from grader.judge.suites.direct_calls import direct
from grader.judge.suites.suite_copy import Stage
from grader.results import Check


@dataclass(frozen=True)
class HiddenTest:
    check: Check
    item: pytest.Item
    listed: ListedTest
    direct: Callable[[], object] | None
    """The test itself, where it needs nothing of pytest but to be called."""


@dataclass(frozen=True)
class Plan:
    checks: list[Check]
    visible: Sequence[ListedTest]
    tests: list[HiddenTest]


def plan(stage: Stage, visible: Sequence[ListedTest], items: Sequence[pytest.Item]) -> Plan:
    try:
        hidden = markers.listed(items)
        checks = planning.plan(stage.exercise, visible, [each for each, _ in hidden])
    except UsageError as error:
        raise UsageError(stage.real(str(error))) from None
    own = zip(hidden, checks[len(checks) - len(hidden) :], strict=True)
    return Plan(
        checks, visible, [HiddenTest(c, item, each, direct(item)) for (each, item), c in own]
    )
