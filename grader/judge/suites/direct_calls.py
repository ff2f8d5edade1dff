"""Finds the tests that can simply be called. pytest's protocol costs more than most tests do."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import pytest

# The judge has acted on these already, or they do nothing while a test runs.
_INERT_MARKS = {"weight", "hint", "fresh_host", "timeout", "parametrize"}
_PLUGIN_NAMES = {"pytest_plugins", "pytest_generate_tests"}
_OF_EVERY_CLASS = "_unittest_setUpClass_fixture"


def direct(item: pytest.Item) -> Callable[[], object] | None:
    """None unless it is a plain function or unittest method, with no fixture, plugin or mark."""
    if not isinstance(item, pytest.Function):
        return None
    marks = list(item.iter_markers())
    plugins = item.config.pluginmanager.get_plugins()
    if (
        inspect.iscoroutinefunction(item.obj)
        or inspect.isasyncgenfunction(item.obj)
        or any(mark.name not in _INERT_MARKS for mark in marks)
        or any(getattr(plugin, "__name__", "").endswith("conftest") for plugin in plugins)
        or _PLUGIN_NAMES & vars(item.module).keys()
    ):
        return None
    if type(item).__name__ == "TestCaseFunction":
        return partial(_run_case, item.cls, item.name) if _is_plain_case(item) else None
    arguments = item.callspec.params if hasattr(item, "callspec") else {}
    needs = (item.fixturenames, inspect.signature(item.obj).parameters, _listed(marks))
    if type(item) is not pytest.Function or item.cls or any({*n} != {*arguments} for n in needs):
        return None
    return partial(_call, item.obj, arguments)


def _call(test: Callable[..., object], arguments: dict[str, object]) -> object:
    """They are read only now, because a stand-in among them may have been replaced."""
    return test(**arguments)


def _listed(marks: list[pytest.Mark]) -> list[str]:
    """The arguments whose values `parametrize` gives as they are, and not through a fixture."""
    names: list[str] = []
    for mark in marks:
        if mark.name == "parametrize" and len(mark.args) == 2 and not mark.kwargs.get("indirect"):
            given = mark.args[0]
            names += map(str.strip, given.split(",") if isinstance(given, str) else given)
    return names


def _is_plain_case(item: pytest.Function) -> bool:
    """Whether nothing is set up for its class or module, and `setUp` is all that there is."""
    *own, base, _ = item.cls.__mro__
    shared = ("setUpClass", "tearDownClass", "run", "__call__")
    return (
        (base.__module__, base.__name__) == ("unittest.case", "TestCase")
        and not any(name in vars(each) for each in own for name in shared)
        and not any(each.__module__.startswith("unittest") for each in own)
        and all(name == "request" or name.startswith(_OF_EVERY_CLASS) for name in item.fixturenames)
    )


def _run_case(kind: Any, name: str) -> None:
    result = _Result()
    kind(name).run(result)
    if result.errors:
        raise result.errors[0]


class _Result:
    """What unittest reports to. It keeps the exceptions, and renders none."""

    failfast = False

    def __init__(self) -> None:
        self.errors: list[BaseException] = []

    def addError(self, test: object, error: Any) -> None:
        self.errors += [error[1]] if error else []

    def addSubTest(self, test: object, part: object, error: Any) -> None:
        self.addError(test, error)

    def addSkip(self, test: object, reason: str) -> None:
        if type(test).__name__ != "_SubTest":  # A subtest that skips leaves its test as it is.
            self.errors.append(pytest.skip.Exception(reason))

    def _ignore(self, *_: object) -> None:
        pass

    addFailure = addError
    startTest = stopTest = addSuccess = addDuration = _ignore
