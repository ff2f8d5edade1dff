"""Replaces the stand-ins in a suite's variables with the student's classes and constants.

A stand-in is the proxy that a suite gets when it imports a name from the student's module, which is
in another process. It can forward calls and operators. But `except`, `is` and `type()` cannot be
forwarded, so they need the student's own class or value.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from grader.host.protocol.proxies import ProxyClass, ancestry
from grader.judge.suites.boundary.standin import StandIn, StandInState, replace_stand_ins, value_of
from grader.sandbox.program.raised import Raised
from grader.sandbox.program.sessions import HiddenSession

_Slot = tuple[Any, str, Any]
"""A variable that holds a stand-in: its dict or class, its name, and its value after collection."""


class Binding:
    """Swaps the student's classes and constants into the suite's variables, and out again later.

    Until then, those variables hold proxies, because the suite is imported without a submission.
    """

    def __init__(self, state: StandInState, folder: Path, items: Sequence[pytest.Item]) -> None:
        self._state = state
        self._shared: list[_Slot] = []
        """The slots among the suite's globals and class attributes, which all tests share."""
        self._per_test: dict[pytest.Item, list[_Slot]] = {}
        """The slots among each test's `parametrize` arguments."""
        self._link: object = None
        self._values: dict[int, Any] = {}
        if state.facts.classes:
            for namespace in _suite_namespaces(folder):
                if type(namespace) is dict:
                    namespace.setdefault("issubclass", _is_subclass)
                    namespace.setdefault("isinstance", _is_instance)
        if state.stand_ins.keys() - state.facts.functions:
            for namespace in _suite_namespaces(folder):
                self._shared += _slots_in(namespace)
            for item in items:
                if params := getattr(getattr(item, "callspec", None), "params", None):
                    self._per_test[item] = list(_slots_in(params))

    def bind(self, session: HiddenSession, item: pytest.Item) -> None:
        """Replace the proxies in a test's variables with the student's classes and constants.

        The variables are the suite's globals and class attributes, and the `parametrize` arguments
        of the test `item`. The values stay in place until the host is replaced. Raise Stopped if
        the host gives no answer.
        """
        slots = self._per_test.get(item, [])
        if session.link is not self._link:
            self.release()
            self._link = session.link
            slots = [*self._shared, *slots]
        for owner, name, value in slots:
            _put(owner, name, replace_stand_ins(value, self._value))

    def is_used_by(self, item: pytest.Item) -> bool:
        """Return whether a test reads a variable that holds a class or constant of the student's.

        Such a test uses the student's code even though it may send no message to the host.
        """
        if not (self._shared or self._per_test):
            return False
        code = getattr(getattr(item, "function", None), "__code__", None)
        names = getattr(code, "co_names", ())
        return bool(self._per_test.get(item)) or any(name in names for _, name, _ in self._shared)

    def _value(self, stand_in: StandIn) -> Any:
        if id(stand_in) not in self._values:
            self._values[id(stand_in)] = self._fetch(stand_in)
        return self._values[id(stand_in)]

    def _fetch(self, stand_in: StandIn) -> Any:
        """Ask the host for the student's class or constant that the proxy `stand_in` represents.

        If there is no such value, return the proxy itself, so that only the tests that use it fail.
        """
        state, name, _ = stand_in.__origin__
        if name in state.facts.functions or not state.require_session(name).offers(name):
            return stand_in
        try:
            return value_of(stand_in)
        except BaseException as error:
            if Raised.of(error):
                return stand_in
            raise

    def release(self) -> None:
        """Put the proxies back into the suite's variables, in place of the student's values.

        The next test then fetches the values from the host again.
        """
        self._link = None
        self._values.clear()
        self._state.created.clear()
        for slots in (self._shared, *self._per_test.values()):
            for slot in slots:
                _put(*slot)


def _is_subclass(kind: Any, bases: Any) -> bool:
    """Replace `issubclass` in a suite, so that it sees every base of a student's class.

    The real class is in the host. The judge has only a proxy class for it, which cannot derive from
    every real base.
    """
    kinds = ancestry(kind) if type(kind) is ProxyClass else [kind]
    return any(issubclass(each, bases) for each in kinds)


def _is_instance(value: Any, kinds: Any) -> bool:
    """Replace `isinstance` in a suite, so that it sees every base of a student's class."""
    is_handle = type(type(value)) is ProxyClass
    return isinstance(value, kinds) or (is_handle and _is_subclass(type(value), kinds))


def _suite_namespaces(folder: Path) -> Iterator[Any]:
    """Yield the globals of each module inside `folder`, and each class that those modules
    define.
    """
    for module in list(sys.modules.values()):
        namespace = vars(module) if type(module) is ModuleType else {}
        if str(namespace.get("__file__")).startswith(str(folder)):
            yield namespace
            classes = (each for each in list(namespace.values()) if issubclass(type(each), type))
            yield from (each for each in classes if each.__module__ == namespace["__name__"])


def _slots_in(owner: Any) -> Iterator[_Slot]:
    """Yield each variable of a dict or class that holds a proxy for a student's class or constant.

    Each is yielded as `owner`, the variable's name, and its value.
    """
    variables = owner if type(owner) is dict else vars(owner)
    for name, value in list(variables.items()):
        if not name.startswith("__") and _needs_binding(value):
            yield owner, name, value


def _needs_binding(value: Any) -> bool:
    """Return whether a value is or contains a proxy for a student's class or constant.

    A proxy for a function does not count, because it never has to be replaced by the real value.
    """
    found: list[StandIn] = []

    def note(stand_in: StandIn) -> StandIn:
        state, name, _ = stand_in.__origin__
        if name not in state.facts.functions:
            found.append(stand_in)
        return stand_in

    try:
        replace_stand_ins(value, note)
    except RecursionError:  # The value contains itself.
        return False
    return bool(found)


def _put(owner: Any, name: str, value: Any) -> None:
    if type(owner) is dict:
        owner[name] = value
    else:
        setattr(owner, name, value)
