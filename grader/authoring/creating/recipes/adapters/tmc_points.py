"""Runs TestMyCode (TMC) tests under pytest. This is Plygrade's adapter, and no part of TMC."""

import importlib
import unittest
from typing import Any


class _Outcomes(unittest.TestResult):
    """Records each test that passes, and the exception of each that does not."""

    def __init__(self) -> None:
        super().__init__()
        self.buffer = True  # The tests read what was printed with `sys.stdout.getvalue()`.
        self.ended: list[tuple[str, BaseException | None]] = []

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.ended.append((test.id(), None))

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        # An error in a class's or a module's setup has an id such as "setUpClass (test.a.ATest)".
        name = test.id().rpartition("(")[2].rstrip(")")
        self.ended.append((name, err[1]))

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)


def require_passing(tests: list[str], modules: list[str]) -> None:
    """Run all the test `modules`, and fail unless `tests` pass. Each of those is a class or method.

    The other tests run too, as they do under TMC, because a test may depend on an earlier one.
    """
    loader = unittest.TestLoader()
    loaded = [importlib.import_module(name) for name in modules]
    outcomes = _Outcomes()
    unittest.TestSuite(map(loader.loadTestsFromModule, loaded)).run(outcomes)
    errors = [
        error
        for name, error in outcomes.ended
        if any(_is_within(name, each) or _is_within(each, name) for each in tests)
    ]
    assert errors, f"none of these tests ran: {', '.join(tests)}"
    for error in filter(None, errors):
        raise error


def _is_within(name: str, outer: str) -> bool:
    return f"{name}.".startswith(f"{outer}.")
