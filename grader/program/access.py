"""What a host may do with an object that a test has handed it.

From the attributes of a function or a generator it is a few steps to the test's answers, so
those are closed. An object of the suite's own class shows what is public in it.
"""

import copy
import io
import random
import re
import sys
from collections.abc import Iterator
from enum import Enum
from types import FunctionType, SimpleNamespace
from typing import Any

from grader.causes import Uncrossable
from grader.course.exercise import Exercise
from grader.games import Game
from grader.games.counting import Counted
from grader.remote import peer
from grader.remote.containers import contents, refill
from grader.remote.proxies import MUTABLE, SPECIAL, is_handle
from grader.remote.wire import MAX_DEPTH, TooDeep

_OF_A_FILE = """read readline readlines write writelines flush close closed seek tell getvalue
    readable writable seekable isatty encoding buffer name"""
_OF_A_MOCK = {"__enter__", "__exit__", "__iter__", "__next__", "__len__", "__getitem__"}
_OPEN = (SimpleNamespace, re.Pattern, re.Match, random.Random)
_OF_ANY = {"__eq__", "__hash__", "__repr__"}
_SECRET = ("method_calls", "getstate", "setstate", "seed")


class Access:
    def __init__(self, exercise: Exercise, judges_folder: str) -> None:
        """The suite runs from a copy in `judges_folder`."""
        self._terms = exercise.terms
        self._folders = judges_folder, str(exercise.private), str(exercise.public)

    def is_own(self, kind: type) -> bool:
        """Whether the suite defines it, or a module that the exercise provides."""
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        return kind is Game or str(file).startswith(self._folders)

    def _defined(self, kind: type) -> set[str]:
        own = (vars(base).items() for base in kind.__mro__ if self.is_own(base))
        return {name for items in own for name, member in items if member is not None}

    def _is_closed(self, kind: type) -> bool:
        """A callback or an iterator often counts its uses, and holds what it will give."""
        return issubclass(kind, Iterator) or any("__call__" in vars(base) for base in kind.__mro__)

    def _is_foreign(self, kind: type) -> bool:
        """Whether it is a library's class that we do not know to be safe. Using it ends grading."""
        is_known = kind in _OPEN or _is_mock(kind) or issubclass(kind, (type, io.IOBase, Enum))
        return not (is_known or self.is_own(kind) or self._is_closed(kind))

    def special(self, kind: type) -> set[str]:
        """The special methods that are really called."""
        allowed = {"__call__"} if any("__call__" in vars(base) for base in kind.__mro__) else set()
        if issubclass(kind, Iterator):
            allowed |= {"__iter__", "__next__"}
        if issubclass(kind, io.IOBase):
            allowed |= {"__enter__", "__exit__"}
        elif issubclass(kind, Enum):
            allowed |= {"__repr__", "__str__"}
        elif _is_mock(kind):
            allowed |= _OF_A_MOCK & vars(kind).keys()
        own = SPECIAL & self._defined(kind)
        return allowed | (own & self._terms.operators if self._is_closed(kind) else own)

    def shown_special(self, kind: type) -> str:
        return " ".join(sorted(self.special(kind) | _OF_ANY | self._refused_special(kind)))

    def _refused_special(self, kind: type) -> set[str]:
        return set(SPECIAL & {*dir(kind)} - {*dir(object)}) if self._is_foreign(kind) else set()

    def _may_read(self, target: Any, name: Any) -> bool:
        kind = type(target)
        if kind is FunctionType and name in ("__name__", "__qualname__", "__doc__"):
            return True  # For `functools.wraps`.
        if type(name) is not str or name.startswith("_") or issubclass(kind, Counted):
            return False
        if issubclass(kind, type):
            return issubclass(target, Enum) and name in target.__members__
        if issubclass(kind, io.IOBase) and name in _OF_A_FILE.split():
            return True
        if _is_mock(kind):
            return not (hasattr(kind, name) or name in _SECRET)
        if kind in _OPEN:
            return name not in _SECRET
        if not self.is_own(kind) or (self._is_closed(kind) and name not in self._terms.attributes):
            return False
        if issubclass(kind, Enum) and name in ("name", "value"):
            return True
        return name in self._defined(kind) or not hasattr(kind, name)

    def _may_set(self, target: Any, name: Any) -> bool:
        """What is there already may change only in an exercise that is about that."""
        if self._is_closed(type(target)) or not self._may_read(target, name):
            return False
        return self._terms.changes_objects or not hasattr(target, name)

    def perform(self, operation: str, number: int, target: Any, *operands: Any) -> Any:
        match operation, operands:
            case "call", _:
                return peer.call(target, *operands)
            case "special", (str(name), *args):
                if name in self.special(type(target)):
                    return peer.special(target, name, *args)
                if name in ("__eq__", "__ne__"):
                    return NotImplemented
                if name in _OF_ANY:
                    return number if name == "__hash__" else "<an object of the test>"
                if name in self._refused_special(type(target)):
                    raise _refusal(target)
            case "getattr", (name,):
                if self._may_read(target, name):
                    is_open = name in self._terms.attributes or self._terms.changes_objects
                    return getattr(target, name) if is_open else _detached(getattr(target, name))
                is_public = type(name) is str and not name.startswith("_")
                if is_public and self._is_foreign(type(target)) and hasattr(target, name):
                    raise _refusal(target)
                raise AttributeError(f"the test's object has no attribute {name!r} to use")
            case "setattr", (name, value):
                if self._may_set(target, name):
                    return setattr(target, name, value)
                raise AttributeError(f"the attribute {name!r} of the test's object cannot be set")
            case (("copy" | "deepcopy"), ()) if self.is_own(type(target)):
                if not self._is_closed(type(target)):
                    return getattr(copy, operation)(target)
            case "dir", ():
                return [name for name in dir(target) if self._may_read(target, name)]
        if operation in ("copy", "deepcopy"):
            return target
        raise TypeError("this cannot be done with an object that a test hands over")


def _refusal(target: Any) -> Uncrossable:
    kind = type(target)
    return Uncrossable(
        f"hands over an object of the class {kind.__module__}.{kind.__name__}, which cannot cross. "
        "Pass plain values, or an object of a class that the suite defines"
    )


def _detached(value: Any, depth: int = MAX_DEPTH) -> Any:
    """A copy of the containers in a value, so that no change to them reaches the test's own."""
    kind = type(value)
    if not depth:
        raise TooDeep
    if is_handle(value) or not (kind is tuple or issubclass(kind, (*MUTABLE, bytearray))):
        return value
    items = [_detached(item, depth - 1) for item in contents(value)]
    if kind is tuple:
        return tuple(items)
    refill(made := copy.copy(value), items)
    return made


def _is_mock(kind: type) -> bool:
    return issubclass(kind, getattr(sys.modules.get("unittest.mock"), "NonCallableMock", ()))
