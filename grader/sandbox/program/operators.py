"""Operators and special names on the student's objects. None may tell a test what it wants to hear.

`result == 4`, `abs(result - 4) < 0.1` and `4 in result` would each ask the student's own code
whether the answer is right. So an object never equals a plain value. It has another operator only
at a line of the suite where the reference is seen to give an object too. If the answer there comes
from that object's contents, the student's operator is withheld, and the cross-check decides.
"""

import sys
from collections.abc import Sequence
from types import FrameType
from typing import Any

from grader.host.protocol.handles import BY_CONTENTS
from grader.host.protocol.proxies import (
    ARITHMETIC,
    GUARDED,
    IMMUTABLE,
    ORDERING,
    READABLE,
    SPECIAL,
    Far,
    Mirror,
    dunders,
    holds_contents,
    is_handle,
)
from grader.sandbox.program.access import Access
from grader.sandbox.program.raised import Raised

NEVER_EQUAL = "An object never equals a plain value here: compare its attributes"
NO_OPERATOR = "An object cannot stand in for the plain value that the reference gives here"
NO_SWALLOWING = "A `with` block of the student's cannot swallow a failed assertion"

_EQUALITY = ("__eq__", "__ne__")
_FAMILIES = {
    **dict.fromkeys(_EQUALITY, "equality"),
    **dict.fromkeys(ORDERING, "order"),
    **{name: ARITHMETIC[number - number % 3] for number, name in enumerate(ARITHMETIC)},
    "__contains__": "membership",
}
"""Python may try any operator of a family in place of another, as `__radd__` for `__add__`."""
_MEASURING = ("unittest.", "_pytest.")
"""These subtract to find out whether two numbers are nearly equal."""
_OF_NUMPY = dunders("array_ufunc array_function array_priority array_interface array_struct")
"""With these an object would work out NumPy's answer itself, so it is taken to have none."""


def read_special(link: Far, target: Any, name: str) -> Any:
    """A name such as `__doc__`. If it is on no list and the real one has it, there is no score."""
    if name == "__globals__" and _asker() == "inspect":
        return {}  # `inspect.signature` fetches them, and does not use them.
    if name in READABLE or name in SPECIAL or name == "__globals__":
        if type(target) is not Mirror:
            return link.ask("getattr", target, name)
        value = link.ask("class-attribute", target, name)
        return vars(object).get(name) if value is NotImplemented else value
    if name not in _OF_NUMPY and link.ask("hasattr", target, name):
        raise link.refusal(f"reads {name} of an object of the student's")
    raise AttributeError(name)


class Operators:
    def __init__(self, link: Far, access: Access, packages: Sequence[str]) -> None:
        self.guard = ""
        """The guard that was last applied, in words for the teacher."""
        self._link, self._access, self._packages = link, access, packages
        self._real: dict[type, set[str]] = {}
        """For each mirror, the special methods that the student's class has."""

    def for_mirror(self, special: str) -> str:
        """While the reference is observed, its objects have every operator, to note its uses."""
        if self._access.allowances.state == "learning":
            return " ".join({*special.split(), *GUARDED})
        return special

    def note_mirror(self, mirror: type, special: str) -> None:
        names = set(special.split())
        self._real[mirror] = {name for name in names if BY_CONTENTS + name not in names}

    def operate(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
        """NotImplemented where it is denied, so that Python goes on as for any other object."""
        if name == "__exit__":
            return self._leave(handle, *args[:2])
        if name in _EQUALITY:
            return self._compare(handle, name, args[0])
        if name not in GUARDED:
            return self._ask(handle, name, *args)
        is_real = name in self._real.get(type(handle), ())
        is_allowed = self._is_allowed(handle, name, args[0])
        if is_real and is_allowed and not _measures(name, args[0]):
            return self._ask(handle, name, *args)
        if is_real and is_allowed is False:
            self._refuse(handle, name)
        elif is_real:
            self._deny(handle, name, args, f"{NO_OPERATOR}: {name}")
        if has_value(handle):
            return self._on_contents(handle, name, args)
        if name == "__contains__":
            return any(item is args[0] or item == args[0] for item in handle)
        return NotImplemented

    def _ask(self, handle: Any, name: str, *args: Any) -> Any:
        return self._link.ask("special", handle, name, *args)

    def _is_allowed(self, handle: Any, name: str, other: Any) -> bool | None:
        """None if the reference gives no object at this line. In its own run, this is noted."""
        frame: FrameType | None = sys._getframe()
        while frame and not frame.f_code.co_filename.startswith(self._access.folders):
            frame = frame.f_back
        if frame is None:  # An example or a practice input, whose answers are plain values.
            return None
        family = _FAMILIES[name]
        is_defined = family in map(_FAMILIES.get, self._real.get(type(handle), ()))
        is_suites = not is_handle(other) and self._access.is_own(type(other))
        has_other_way = name == "__contains__" or has_value(handle) or is_suites
        use = frame.f_code.co_filename, frame.f_lineno, family
        allowances = self._access.allowances
        is_allowed = allowances.operator_at(use, is_defined or not has_other_way)
        if is_allowed is None and is_handle(other) and allowances.has_object_at(*use[:2]):
            return True  # `assertAlmostEqual` subtracts only if the two objects are not equal.
        return is_allowed

    def _refuse(self, handle: Any, name: str) -> None:
        self._access.refusal = f"using {name} of the student's {type(handle).__name__}"

    def _deny(self, handle: Any, name: str, args: tuple[Any, ...], guard: str) -> None:
        """Between two objects the operator may well be honest, so the cross-check decides."""
        top = str(type(handle).__module__).partition(".")[0]
        is_library = top in self._packages or top in sys.stdlib_module_names
        if is_library and top not in ("builtins", "unittest") and not has_value(handle):
            if self._ask(handle, name, *args) is not NotImplemented:
                what = f"uses {name} on a library's object that the student's code made"
                raise self._link.refusal(what)
        elif is_handle(args[0]) or self._access.is_own(type(args[0])):
            if name in _EQUALITY and self._equals_anything(handle):
                self.guard = guard
                return
            self._refuse(handle, name)
        else:
            self.guard = guard

    def _equals_anything(self, handle: Any) -> bool:
        try:
            return self._ask(handle, "__eq__", "a text that no answer equals") is True
        except Exception as error:
            if Raised.of(error) is None:
                raise
            return False

    def _compare(self, handle: Any, name: str, other: Any) -> Any:
        if is_handle(other):
            if self._access.allowances.state == "learning":
                self._is_allowed(handle, name, other)
            answer = self._ask(handle, name, other)
            return answer if answer is NotImplemented else bool(answer)
        if has_value(handle):
            answer = self._on_contents(handle, name, (other,))
            if answer is not (name == "__eq__") and "__eq__" in self._real.get(type(handle), ()):
                self.guard = NEVER_EQUAL
            return answer
        # `point != None` is there to catch a careless `__eq__`. It can only fail a test.
        is_probe = other is None or type(other) in (*IMMUTABLE, list, dict, object)
        expects_object = is_probe and self._is_allowed(handle, name, other) is not None
        if expects_object and (name == "__ne__" or other is None):
            answer = self._ask(handle, name, other)
            if answer is not NotImplemented and bool(answer) == (name == "__eq__"):
                self.guard = NEVER_EQUAL
                raise AssertionError("an object says that it equals a plain value")
        else:
            self._deny(handle, name, (other,), NEVER_EQUAL)
        return NotImplemented

    def _on_contents(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
        if base := next((base for base in IMMUTABLE if issubclass(type(handle), base)), None):
            return getattr(base, name)(handle, *args) if hasattr(base, name) else NotImplemented
        own, *others = (
            self._link.ask("plain", each) if holds_contents(each) else each
            for each in (handle, *args)
        )
        return getattr(own, name)(*others) if hasattr(own, name) else NotImplemented

    def _leave(self, handle: Any, kind: Any, error: Any) -> bool:
        """A `with` block of the student's may swallow an exception, but not the test's verdict."""
        swallows = bool(self._ask(handle, "__exit__", kind, error, None))
        if not swallows or error is None:
            return False
        if isinstance(error, AssertionError) or not isinstance(error, Exception):
            self.guard = NO_SWALLOWING
            return False
        return True


def has_value(handle: Any) -> bool:
    return holds_contents(handle) or issubclass(type(handle), IMMUTABLE)


def _measures(name: str, other: Any) -> bool:
    is_difference = name in ("__sub__", "__rsub__") and not is_handle(other)
    return is_difference and _asker().startswith(_MEASURING)


def _asker() -> str:
    """The name of the module, outside the grader, whose code has led here."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("grader."):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__"))
