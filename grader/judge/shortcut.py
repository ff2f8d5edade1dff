"""Finds the tests that can simply be called. pytest's protocol costs more than most tests do."""

import inspect
from collections.abc import Callable
from functools import partial

import pytest

# The judge has acted on these already, or they do nothing while a test runs.
_INERT_MARKS = {"weight", "hint", "fresh_host", "timeout", "parametrize"}


def direct(item: pytest.Item) -> Callable[[], object] | None:
    """None unless it is a plain function, with no fixture, class, plugin or other mark."""
    if type(item) is not pytest.Function or item.cls is not None:
        return None
    test = item.obj
    if inspect.iscoroutinefunction(test) or inspect.isasyncgenfunction(test):
        return None
    arguments = item.callspec.params if hasattr(item, "callspec") else {}
    marks = list(item.iter_markers())
    plugins = item.config.pluginmanager.get_plugins()
    if (
        set(item.fixturenames) != set(arguments)
        or set(arguments) != set(inspect.signature(test).parameters)
        or set(arguments) != set(_listed(marks))
        or any(mark.name not in _INERT_MARKS for mark in marks)
        or any(getattr(plugin, "__name__", "").endswith("conftest") for plugin in plugins)
        or {"pytest_plugins", "pytest_generate_tests"} & vars(item.module).keys()
    ):
        return None
    return partial(_call, test, arguments)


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
