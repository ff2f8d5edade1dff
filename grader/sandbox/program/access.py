"""What a host may do with an object that a test has handed it. It is the same in every exercise.

An object of the suite's own class is open: a program may read and set its public attributes, add
its own, copy it and make another. The object's own `_names` and its methods cannot be changed or
reached. A callback or an iterator is closed, because its attributes lead to the test's answers.
"""

import copy
import io
import random
import re
import sys
from collections.abc import Iterator
from enum import Enum, EnumMeta
from types import BuiltinFunctionType, FunctionType, MethodType, SimpleNamespace
from typing import Any

from grader.causes import Uncrossable
from grader.course.exercise import Exercise
from grader.games import Game
from grader.host.protocol import peer
from grader.host.protocol.handles import OF_ENUM
from grader.host.protocol.proxies import DESCRIBING, IMMUTABLE, SPECIAL, CopyMemo, is_dunder
from grader.sandbox.program.added_attributes import Annotations
from grader.sandbox.program.allowances import Allowances

ROUTINES = (FunctionType, MethodType, BuiltinFunctionType)
_DEFAULTS = ("__defaults__", "__kwdefaults__", "func", "args", "keywords")
"""An honest program may look at a function's default values, or at the parts of a `partial`."""
_OF_A_FILE = """read readline readlines write writelines flush close closed seek tell getvalue
    readable writable seekable isatty encoding errors newlines buffer name mode truncate"""
_OF_A_MOCK = {"__enter__", "__exit__", "__iter__", "__next__", "__len__", "__getitem__"}
_OF_A_NAMED_TUPLE = ("_fields", "_field_defaults", "_asdict", "_replace", "_make")
_OF_A_CLOSED_OBJECT = {"__call__", "__iter__", "__next__"}
_SAFE = (re.Pattern, re.Match, random.Random)
_OF_ANY = {"__eq__", "__hash__", "__repr__"}
_SECRET = ("method_calls", "getstate", "setstate", "seed")


class Access:
    def __init__(self, exercise: Exercise, judges_folder: str, allowances: Allowances) -> None:
        """The suite runs from a copy in `judges_folder`."""
        self.folders = judges_folder, str(exercise.private), str(exercise.public)
        self.allowances = allowances
        self.refusal = ""
        """What was last refused or withheld, that plain Python would have given."""
        self._annotations = Annotations()
        self._copy_memo = CopyMemo()

    def is_own(self, kind: type) -> bool:
        """Whether the suite defines it, or a module that the exercise provides."""
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        return kind in (Game, SimpleNamespace) or str(file).startswith(self.folders)

    def is_open(self, kind: type) -> bool:
        return self.is_own(kind) and not _is_closed(kind)

    def adds_to_a_value(self, kind: type) -> bool:
        """Whether it is the suite's enum, number, text or tuple, with more than its value."""
        if not (issubclass(kind, IMMUTABLE) and self.is_own(kind)):
            return False
        if issubclass(kind, Enum) or not hasattr(kind, "_fields"):
            return True
        members = (getattr(kind, name, None) for name in self._defined(kind))
        codes = (getattr(getattr(each, "fget", each), "__code__", None) for each in members)
        return any(code and code.co_filename.startswith(self.folders) for code in codes)

    def _defined(self, kind: type) -> set[str]:
        """What the suite has written in a class, and what `Mapping` and the like add to that."""
        bases = [base for base in kind.__mro__ if self.is_own(base)]
        if bases:
            bases += (base for base in kind.__mro__ if base.__module__ == "collections.abc")
        return {name for base in bases for name in vars(base)}

    def _is_foreign(self, kind: type) -> bool:
        """Whether it is a library's class that we do not know to be safe. Using it ends grading."""
        is_known = kind in _SAFE or _is_mock(kind) or issubclass(kind, (type, io.IOBase, Enum))
        return not (is_known or self.is_own(kind) or _is_closed(kind))

    def special(self, kind: type) -> set[str]:
        """The special methods that are really called."""
        allowed = {"__call__"} if _is_callable(kind) else set()
        if issubclass(kind, Iterator):
            allowed |= {"__iter__", "__next__"}
        if issubclass(kind, io.IOBase):
            allowed |= {"__enter__", "__exit__"}
        elif issubclass(kind, Enum):
            allowed |= {"__repr__", "__str__", "__format__"}
        elif issubclass(kind, EnumMeta):
            allowed |= {"__iter__", "__len__", "__getitem__"}
        elif _is_mock(kind):
            allowed |= _OF_A_MOCK & vars(kind).keys()
        own = {name for name in SPECIAL & self._defined(kind) if getattr(kind, name) is not None}
        if _is_closed(kind):
            own = self.allowances.among(own - allowed)
        if "__eq__" in own:
            own.add("__ne__")
        return allowed | own

    def shown_special(self, kind: type) -> str:
        """Those that the host's mirror of the class has."""
        shown = self.special(kind) | self._refused_special(kind)
        if not issubclass(kind, IMMUTABLE):
            shown |= _OF_ANY
        if vars(kind).get("__hash__", True) is None and self.is_open(kind):
            shown.discard("__hash__")
        enums = (base.__name__ for base in kind.__mro__ if base.__module__ == "enum")
        return " ".join(sorted({*shown, *(OF_ENUM + name for name in enums)}))

    def _refused_special(self, kind: type) -> set[str]:
        return set(SPECIAL & {*dir(kind)} - {*dir(object)}) if self._is_foreign(kind) else set()

    def perform(self, operation: str, number: int, target: Any, *operands: Any) -> Any:
        match operation, operands:
            case "call", _:
                return peer.call(target, *operands)
            case "special", (str(name), *args):
                return self._call_special(number, target, name, args)
            case "getattr", (str(name),):
                return self._read(target, name)
            case "setattr", (str(name), value):
                self._require_writable(target, name)
                setattr(target, name, value)
                return self._annotations.note(target, name)
            case "delattr", (str(name),):
                self._require_writable(target, name)
                return delattr(target, name)
            case "copy", ():
                return self._copy(target, None)
            case "deepcopy", (int(copy_number),):
                return self._copy(target, copy_number)
            case "new", () if isinstance(target, type) and self.is_open(target):
                return object.__new__(target)
            case "parameters", () if callable(target):
                return self._parameters(target)
            case "dir", ():
                return self._readable(target, dir(target))
        raise TypeError("this cannot be done with an object that a test hands over")

    def _parameters(self, callback: Any) -> str | None:
        """As they stand in a `def`. A default value may be an answer, so it is withheld."""
        from inspect import Signature, signature

        try:
            parameters = signature(callback).parameters.values()
        except (TypeError, ValueError):
            return None
        shown = [each.replace(annotation=each.empty) for each in parameters]
        for number, each in enumerate(shown):
            if each.default is not each.empty:
                self._refuse("reading a default value of", callback)
                shown[number] = each.replace(default=None)
        return str(Signature(shown))[1:-1]

    def _call_special(self, number: int, target: Any, name: str, args: list[Any]) -> Any:
        kind = type(target)
        if name in self.special(kind):
            if _is_closed(kind) and self.is_own(kind) and name not in _OF_A_CLOSED_OBJECT:
                self.allowances.has_attribute(name)  # This notes it, in the reference's run.
            return peer.special(target, name, *args)
        if name in ("__eq__", "__ne__"):
            return NotImplemented
        if name in _OF_ANY:
            return number if name == "__hash__" else "<an object of the test>"
        if name in self._refused_special(kind):
            raise _cannot_cross(target)
        self._refuse(f"using {name} of", target)
        raise TypeError("this cannot be done with an object that a test hands over")

    def _read(self, target: Any, name: str) -> Any:
        if self._may_read(target, name):
            return getattr(target, name)
        kind = _class_of(target)
        if name == "__dict__" and self.is_open(type(target)):
            return {each: vars(target)[each] for each in self._readable(target, [*vars(target)])}
        if name in DESCRIBING and self.is_open(kind):
            return self._public_part(target, getattr(target, name))
        if not name.startswith("_") and self._is_foreign(type(target)) and hasattr(target, name):
            raise _cannot_cross(target)
        is_secret = _is_guarded(kind, self.is_own(kind)) and name not in _DEFAULTS
        if not is_secret and _has(target, name):
            self._refuse(f"reading {name} of", target)
        raise AttributeError(f"{kind.__name__!r} object has no attribute {name!r}")

    def _may_read(self, target: Any, name: str) -> bool:
        kind = _class_of(target)
        if kind in ROUTINES and name in ("__name__", "__qualname__", "__doc__"):
            return True  # For `functools.wraps`.
        if name.startswith("_"):
            is_of_tuple = issubclass(kind, tuple) and name in _OF_A_NAMED_TUPLE
            return is_of_tuple or self._annotations.has(target, name)
        if kind is target and issubclass(kind, Enum) and name in kind.__members__:
            return True
        if kind is target:
            return self.is_open(kind) and name in self._defined(kind)
        if issubclass(kind, io.IOBase) and name in _OF_A_FILE.split():
            return True
        if _is_mock(kind):
            return not (hasattr(kind, name) or name in _SECRET)
        if kind in _SAFE:
            return name not in _SECRET
        if issubclass(kind, Enum) and name in ("name", "value"):
            return True
        if not self.is_own(kind):
            return False
        if _is_closed(kind) and not (_has(target, name) and self.allowances.has_attribute(name)):
            return False
        is_of_value = any(issubclass(kind, base) and hasattr(base, name) for base in IMMUTABLE)
        return is_of_value or name in self._defined(kind) or not hasattr(kind, name)

    def _readable(self, target: Any, names: list[str]) -> list[str]:
        if _is_closed(type(target)):
            return []
        readable = [name for name in names if self._may_read(target, name)]
        if withheld := [name for name in names if name not in readable and not is_dunder(name)]:
            self._refuse(f"listing {withheld[0]} of", target)
        return readable

    def _public_part(self, target: Any, described: Any) -> Any:
        """A class's fields or slots, without the private ones."""
        names = [described] if isinstance(described, str) else list(described)
        public = [name for name in names if not name.startswith("_")]
        if public != names:
            self._refuse("listing the private fields of", target)
        if isinstance(described, (str, tuple, list)):
            return tuple(public)
        return {name: described[name] for name in public}

    def _require_writable(self, target: Any, name: str) -> None:
        kind = type(target)
        if name.startswith("_"):
            is_writable = self.is_open(kind) and self._annotations.may_add(target, name)
        else:
            is_method = callable(getattr(kind, name, None))
            is_writable = not (_is_closed(kind) or is_method) and self._may_read(target, name)
        if not is_writable:
            self._refuse(f"changing {name} of", target)
            raise AttributeError(f"the attribute {name!r} of the test's object cannot be changed")

    def _copy(self, target: Any, copy_number: int | None) -> Any:
        """Objects of one `deepcopy` share a memo, so that their copies are linked as they are."""
        if not self.is_open(type(target)):
            if not isinstance(target, (Enum, re.Pattern, re.Match)):
                self._refuse("copying", target)
            return target
        if copy_number is None:
            made = copy.copy(target)
            self._annotations.follow_copies({id(target): made})
            return made
        memo = self._copy_memo.for_copy(copy_number)
        made = copy.deepcopy(target, memo)
        self._annotations.follow_copies(memo)
        return made

    def _refuse(self, what: str, target: Any) -> None:
        self.refusal = f"{what[:100]} the test's {_class_of(target).__name__}"


def _class_of(target: Any) -> type:
    return target if issubclass(type(target), type) else type(target)


def _has(target: Any, name: str) -> bool:
    """As `hasattr`, but it runs none of the object's code."""
    from inspect import getattr_static

    return getattr_static(target, name, _has) is not _has or hasattr(type(target), "__getattr__")


def _is_callable(kind: type) -> bool:
    return any("__call__" in vars(base) for base in kind.__mro__)


def _is_closed(kind: type) -> bool:
    """A callback or an iterator often counts its uses, and holds what it will give."""
    return issubclass(kind, Iterator) or _is_callable(kind)


def _is_guarded(kind: type, is_own: bool) -> bool:
    """Whether it is a function, a generator, a mock or `Counted`, whose insides are secret."""
    return _is_closed(kind) and not (is_own or issubclass(kind, io.IOBase))


def _is_mock(kind: type) -> bool:
    return issubclass(kind, getattr(sys.modules.get("unittest.mock"), "NonCallableMock", ()))


def _cannot_cross(target: Any) -> Uncrossable:
    kind = type(target)
    return Uncrossable(
        f"hands over an object of the class {kind.__module__}.{kind.__name__}, which cannot cross. "
        "Pass plain values, or an object of a class that the suite defines"
    )
