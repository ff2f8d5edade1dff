"""Records how each test ends. The judge and a shared host both build on the plugin here."""

from collections.abc import Generator
from typing import Any, Literal, NamedTuple

import pytest

from grader.host.pytest_support.markers import MARKERS
from grader.host.pytest_support.randomness import Randomness

Ending = Literal["skips", "asserts", "raises"]
"""How a test that does not pass ends: it skips itself, fails an assertion, or raises an error."""


class RecordedError(NamedTuple):
    """An exception that a test raised."""

    phase: str
    """Pytest's name for the phase of the test: "setup", "call" or "teardown"."""
    error: BaseException


def ending_of(error: BaseException) -> Ending:
    """Return whether an exception is a skip, a failed assertion, or any other error."""
    if isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception)):
        return "skips"
    return "asserts" if _is_assertion(error) else "raises"


def _is_assertion(error: BaseException) -> bool:
    return isinstance(error, (AssertionError, pytest.fail.Exception))


class BasePlugin:
    """A pytest plugin that records each test's exceptions, without spending time to format them."""

    def __init__(self) -> None:
        self.errors: list[RecordedError] = []
        """The exceptions of the current test. A subclass clears the list before each test."""
        self.randomness: Randomness | None = None
        """The object that seeds the random generators for each test, if a subclass uses one."""

    def first_failure(self) -> RecordedError | None:
        """Return the exception that failed the current test, or None if the test passed.

        An error in teardown says nothing about the student's answers, so only an assertion counts
        in that phase.
        """
        for recorded in self.errors:
            if recorded.phase != "teardown" or _is_assertion(recorded.error):
                return recorded
        return None

    def pytest_configure(self, config: pytest.Config) -> None:
        for description in MARKERS.values():
            config.addinivalue_line("markers", description)
        # Pytest reads these options to describe a failure, even if its terminal plugin is off.
        options = {"verbose": 0, "tbstyle": "line", "showlocals": False, "fulltrace": False}
        vars(config.option).update(options | vars(config.option))

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, object]:
        """Keep a random seed that is set by a fixture which several tests share."""
        if not self.randomness:
            return (yield)
        with self.randomness.keeping_seeds(fixturedef.scope != "function"):
            return (yield)

    @pytest.hookimpl
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        if call.excinfo is not None:
            self.errors.append(RecordedError(call.when, call.excinfo.value))
        outcome: Any = "passed" if call.excinfo is None else "failed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Forget the skip of a subtest, because that does not skip the whole test."""
        is_subtest = isinstance(report, pytest.SubtestReport)
        if is_subtest and report.failed and ending_of(self.errors[-1].error) == "skips":
            self.errors.pop()
