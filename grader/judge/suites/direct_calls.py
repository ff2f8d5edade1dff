"""Finds the tests that can be called as plain functions, which is much faster than via pytest."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import pytest

# The judge has already applied these markers, or they do nothing while a test runs.
_HARMLESS_MARKERS = {"weight", "hint", "fresh_host", "timeout", "parametrize"}
_PLUGIN_NAMES = {"pytest_plugins", "pytest_generate_tests"}
_UNITTEST_CLASS_FIXTURE = "_unittest_setUpClass_fixture"


class DirectCall(NamedTuple):
    """A test that can be run as `function(**arguments)`."""

    function: Callable[..., object]
    arguments: dict[str, Any]
    """The keyword arguments. This is pytest's own dict, so later changes to it apply here too.

    `Binding` replaces the proxies in it with the student's classes and constants.
    """


def direct_call_for(item: pytest.Item) -> DirectCall | None:
    """Return the way to call a test without pytest, or None if the test needs pytest.

    A plain function or unittest method qualifies if no fixture, plugin or special marker affects
    it.
    """
    if not isinstance(item, pytest.Function):
        return None
    markers = list(item.iter_markers())
    plugins = item.config.pluginmanager.get_plugins()
    if (
        inspect.iscoroutinefunction(item.obj)
        or inspect.isasyncgenfunction(item.obj)
        or any(marker.name not in _HARMLESS_MARKERS for marker in markers)
        or any(getattr(plugin, "__name__", "").endswith("conftest") for plugin in plugins)
        or _PLUGIN_NAMES & vars(item.module).keys()
    ):
        return None
    if type(item).__name__ == "TestCaseFunction":
        if not _is_plain_case(item):
            return None
        return DirectCall(_run_case, {"test_class": item.cls, "method": item.name})
    if type(item) is not pytest.Function or item.cls:
        return None
    arguments = item.callspec.params if hasattr(item, "callspec") else {}
    # The test must need nothing except the values that `parametrize` lists.
    parameters = inspect.signature(item.obj).parameters
    for names in (item.fixturenames, parameters, _parametrized_names(markers)):
        if set(names) != set(arguments):
            return None
    return DirectCall(item.obj, arguments)


def _parametrized_names(markers: list[pytest.Mark]) -> list[str]:
    """Return the names of the arguments that `parametrize` supplies without going through a
    fixture.
    """
    names: list[str] = []
    for marker in markers:
        is_direct = len(marker.args) == 2 and not marker.kwargs.get("indirect")
        if marker.name == "parametrize" and is_direct:
            given = marker.args[0]
            names += map(str.strip, given.split(",") if isinstance(given, str) else given)
    return names


def _is_plain_case(item: pytest.Function) -> bool:
    """Return whether a unittest method needs no set-up for its whole class or module."""
    *own, base, _ = item.cls.__mro__
    shared = ("setUpClass", "tearDownClass", "run", "__call__")
    return (
        (base.__module__, base.__name__) == ("unittest.case", "TestCase")
        and not any(name in vars(each) for each in own for name in shared)
        and not any(each.__module__.startswith("unittest") for each in own)
        and all(
            name == "request" or name.startswith(_UNITTEST_CLASS_FIXTURE)
            for name in item.fixturenames
        )
    )


def _run_case(test_class: Any, method: str) -> None:
    """Run one method of a unittest class, and raise its first error."""
    result = _UnittestResult()
    test_class(method).run(result)
    if result.errors:
        raise result.errors[0]


class _UnittestResult:
    """A minimal replacement for `unittest.TestResult`, which keeps exceptions and formats none."""

    failfast = False

    def __init__(self) -> None:
        self.errors: list[BaseException] = []

    def addError(self, test: object, error: Any) -> None:
        if error:
            self.errors.append(error[1])

    def addSubTest(self, test: object, part: object, error: Any) -> None:
        self.addError(test, error)

    def addSkip(self, test: object, reason: str) -> None:
        if type(test).__name__ != "_SubTest":  # Skipping a subtest does not skip the whole test.
            self.errors.append(pytest.skip.Exception(reason))

    def _ignore(self, *_: object) -> None:
        pass

    addFailure = addError
    startTest = stopTest = addSuccess = addDuration = _ignore
