"""A pytest plugin that keeps each failure of a test, and renders none."""

from typing import Any

import pytest

from grader.host.pytest_support.markers import MARKERS

Failure = tuple[str, BaseException]
"""The phase of the test, and its exception."""


def asserts(error: BaseException) -> bool:
    return isinstance(error, (AssertionError, pytest.fail.Exception))


def skips(error: BaseException) -> bool:
    return isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception))


class Outcomes:
    def __init__(self) -> None:
        self.failures: list[Failure] = []

    @property
    def counted(self) -> list[Failure]:
        """A fault while tearing down says nothing about the answers."""
        return [each for each in self.failures if each[0] != "teardown" or asserts(each[1])]

    def pytest_configure(self, config: pytest.Config) -> None:
        for description in MARKERS.values():
            config.addinivalue_line("markers", description)
        # Options of the terminal plugin, which pytest reads when it describes a failure.
        options = {"verbose": 0, "tbstyle": "line", "showlocals": False, "fulltrace": False}
        vars(config.option).update(options | vars(config.option))

    @pytest.hookimpl
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        if call.excinfo is not None:
            self.failures.append((call.when, call.excinfo.value))
        outcome: Any = "passed" if call.excinfo is None else "failed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """A subtest that skips leaves its test as it is."""
        is_part = isinstance(report, pytest.SubtestReport)
        if is_part and report.failed and skips(self.failures[-1][1]):
            self.failures.pop()
