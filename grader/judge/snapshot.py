"""Tells whether grading a submission left a suite exactly as it was.

A test that runs twice in one process carries its globals and parameters over, so a judge is
normally forked for each submission. That fork is a third of the cost of grading one. A judge
may go on to the next submission only if all that its suite can reach is known, and unchanged.
"""

import builtins
import dis
import sys
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise
from operator import is_
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    ModuleType,
)
from typing import Any

from grader.judge.authors import setting
from grader.judge.boundary.standin import StandIn, StandInModule
from grader.judge.suite import Suite
from grader.remote.containers import contents

_CONSTANTS = (type(None), bool, int, float, complex, str, bytes, range, Fraction)
# Libraries that keep nothing from call to call. `random` is seeded anew for each test.
_STATELESS_NAMES = """
    builtins __future__ bisect _bisect collections copy fractions functools _functools heapq
    _heapq itertools math operator _operator random string typing re json
    datetime unittest pytest _pytest grader
"""
_STATELESS = frozenset(_STATELESS_NAMES.split())
_ESCAPES = frozenset(
    {"__import__", "eval", "exec", "open", "setattr", "delattr", "mock", "importorskip"}
)


class _Opaque(Exception):
    """The suite holds something whose state cannot be watched."""


class Snapshot:
    def __init__(self, suite: Suite) -> None:
        self._private = str(suite.exercise.private)
        self._watched: list[tuple[Any, list[Any]]] | None
        self._references = dict(setting.loaded)
        tests = [step.direct for step in suite.steps if step.check.hidden]
        try:
            if None in tests:
                raise _Opaque  # Fixtures and plugins live in pytest's own objects.
            self._watched = list(self._walk([*tests, *self._references.values()]))
        except _Opaque:
            self._watched = None

    def holds(self) -> bool:
        if self._watched is None or setting.loaded != self._references:
            return False
        return all(
            len(now := _inside(holder)) == len(before) and all(map(is_, now, before))
            for holder, before in self._watched
        )

    def _walk(self, pending: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
        seen = {id(each): each for each in (vars(builtins), builtins)}
        while pending:
            value = pending.pop()
            if type(value) in _CONSTANTS or id(value) in seen:
                continue
            seen[id(value)] = value
            if type(value) in (list, dict, set, CellType) or self._is_own_class(value):
                yield value, _inside(value)
            pending += self._parts(value)

    def _is_own_class(self, value: Any) -> bool:
        """Its attributes can be watched. An object of it that outlasts a test cannot."""
        home = sys.modules.get(value.__module__) if type(value) is type else None
        return str(getattr(home, "__dict__", {}).get("__file__")).startswith(self._private)

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind is dict and value.get("__builtins__") is not None:  # A module's globals.
            return [each for name, each in value.items() if not name.startswith("__")]
        if kind in (list, dict, set, CellType, tuple, frozenset):
            return _inside(value)
        if self._is_own_class(value):
            members = [
                each for each in vars(value).values() if type(each) is not GetSetDescriptorType
            ]
            return [*members, *value.__bases__]
        if kind in (staticmethod, classmethod):
            return [value.__func__]
        if kind is partial:
            return [value.func, value.args, value.keywords]
        if kind is FunctionType and value.__code__.co_filename.startswith(self._private):
            _check_code(value.__code__)
            own = [vars(value), value.__defaults__, value.__kwdefaults__, value.__closure__]
            return [value.__globals__, *own]
        if kind is ModuleType and str(vars(value).get("__file__")).startswith(self._private):
            return [vars(value)]
        if kind in (StandIn, StandInModule) or _is_stateless(value):
            return []
        raise _Opaque


def _inside(holder: Any) -> list[Any]:
    if type(holder) is not CellType:
        return contents(dict(vars(holder)) if type(holder) is type else holder)
    try:
        return [holder.cell_contents]
    except ValueError:
        return []


def _is_stateless(value: Any) -> bool:
    kind = type(value)
    if kind is ModuleType:
        home = value.__name__
    elif kind is BuiltinFunctionType:
        home = value.__module__ if isinstance(value.__self__, ModuleType) else None
    elif kind is FunctionType:
        home = None if value.__closure__ else value.__module__
    elif isinstance(value, type):
        home = value.__module__
    else:  # Marks are read when the suite is collected, and type hints never change.
        return kind.__module__ in ("_pytest.mark.structures", "typing", "__future__")
    return str(home).partition(".")[0] in _STATELESS and home != "unittest.mock"


def _loads_self(step: dis.Instruction) -> bool:
    last = step.argval[-1] if type(step.argval) is tuple and step.argval else step.argval
    return step.opname.startswith("LOAD_FAST") and last == "self"


def _check_code(code: CodeType) -> None:
    """A function that imports, or sets an attribute, could change what is not watched.

    A method may set one on `self`: each test has a new object.
    """
    steps = pairwise(dis.get_instructions(code))
    is_method = code.co_varnames[:1] == ("self",) and code.co_argcount
    operations = {
        step.opname
        for before, step in steps
        if not (is_method and step.opname == "STORE_ATTR" and _loads_self(before))
    }
    if operations & {"IMPORT_NAME", "STORE_ATTR", "DELETE_ATTR"} or _ESCAPES & set(code.co_names):
        raise _Opaque
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            _check_code(constant)
