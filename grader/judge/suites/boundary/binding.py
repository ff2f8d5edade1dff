"""Puts the student's classes and constants where a suite holds stand-ins for them.

`except`, `is` and `type()` cannot be forwarded: they need the real thing.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from grader.host.protocol.proxies import Mirror, ancestry
from grader.judge.suites.boundary.standin import StandIn, State, replaced, value_of
from grader.sandbox.program.raised import Raised
from grader.sandbox.program.sessions import HiddenSession

Place = tuple[Any, str, Any]
"""A dictionary or class, a name in it, and what the suite left there."""


class Binding:
    def __init__(self, state: State, folder: Path, items: Sequence[pytest.Item]) -> None:
        self._state = state
        self._shared: list[Place] = []
        self._own: dict[pytest.Item, list[Place]] = {}
        self._link: object = None
        self._values: dict[int, Any] = {}
        for space in _owners(folder) if state.terms.classes else ():
            if type(space) is dict:
                space.setdefault("issubclass", _is_subclass)
                space.setdefault("isinstance", _is_instance)
        if state.stand_ins.keys() - state.terms.functions:
            self._shared = [place for owner in _owners(folder) for place in _places(owner)]
            for item in items:
                if params := getattr(getattr(item, "callspec", None), "params", None):
                    self._own[item] = list(_places(params))

    def bind(self, session: HiddenSession, item: pytest.Item) -> None:
        """Raises Stopped. What a host gave stays in place for as long as that host lasts."""
        places = self._own.get(item, [])
        if session.link is not self._link:
            self.release()
            self._link, places = session.link, [*self._shared, *places]
        for owner, name, value in places:
            _put(owner, name, replaced(value, self._value))

    def is_named_by(self, item: pytest.Item) -> bool:
        """Whether a test reads what was bound. That takes no word with the host."""
        if not (self._shared or self._own):
            return False
        names = getattr(getattr(getattr(item, "function", None), "__code__", None), "co_names", ())
        return bool(self._own.get(item)) or any(name in names for _, name, _ in self._shared)

    def _value(self, stand_in: StandIn) -> Any:
        if id(stand_in) not in self._values:
            self._values[id(stand_in)] = self._fetch(stand_in)
        return self._values[id(stand_in)]

    def _fetch(self, stand_in: StandIn) -> Any:
        """One that has no value stays, and fails only the tests that use it."""
        state, name, _ = stand_in.__origin__
        if name in state.terms.functions or not state.connected(name).offers(name):
            return stand_in
        try:
            return value_of(stand_in)
        except BaseException as error:
            if Raised.of(error):
                return stand_in
            raise

    def release(self) -> None:
        """Put the stand-ins back. The next test is bound anew."""
        self._link = None
        self._values.clear()
        self._state.made.clear()
        for places in (self._shared, *self._own.values()):
            for place in places:
                _put(*place)


def _is_subclass(kind: Any, bases: Any) -> bool:
    """`issubclass` for a suite. A mirror cannot derive from every base of the real class."""
    kinds = ancestry(kind) if type(kind) is Mirror else [kind]
    return any(issubclass(each, bases) for each in kinds)


def _is_instance(value: Any, kinds: Any) -> bool:
    is_handle = type(type(value)) is Mirror
    return isinstance(value, kinds) or (is_handle and _is_subclass(type(value), kinds))


def _owners(folder: Path) -> Iterator[Any]:
    for module in list(sys.modules.values()):
        space = vars(module) if type(module) is ModuleType else {}
        if str(space.get("__file__")).startswith(str(folder)):
            yield space
            classes = (each for each in list(space.values()) if issubclass(type(each), type))
            yield from (each for each in classes if each.__module__ == space["__name__"])


def _places(owner: Any) -> Iterator[Place]:
    for name, value in list((owner if type(owner) is dict else vars(owner)).items()):
        found: list[StandIn] = []
        if not name.startswith("__"):
            try:
                replaced(value, partial(_note, found))
            except RecursionError:  # It holds itself.
                continue
        if found:
            yield owner, name, value


def _note(found: list[StandIn], stand_in: StandIn) -> StandIn:
    state, name, _ = stand_in.__origin__
    found += [stand_in] * (name not in state.terms.functions)
    return stand_in


def _put(owner: Any, name: str, value: Any) -> None:
    if type(owner) is dict:
        owner[name] = value
    else:
        setattr(owner, name, value)
