"""Applies operators to the student's objects, without letting them fake a test's result.

`result == 4`, `abs(result - 4) < 0.1` and `4 in result` would each ask the student's own code
whether the answer is right. So a student's object never equals a plain value. Its other operators
work only at a line of the suite where the reference is seen to return an object too. If the result
at that line comes from the contents of the reference's object, and not from its own operator
method, the student's operator is not called. The tests are then run again in a shared host, to see
whether that changed a verdict.
"""

import sys
from collections.abc import Sequence
from types import FrameType
from typing import Any, NamedTuple

from grader.host.protocol.proxies import (
    ARITHMETIC,
    GUARDED,
    IMMUTABLE,
    ORDERING,
    READABLE,
    SPECIAL,
    ProxyClass,
    ProxyConnection,
    dunders,
    is_container_proxy,
    is_proxy,
)
from grader.host.protocol.references import BY_CONTENTS
from grader.sandbox.program.access import Access
from grader.sandbox.program.raised import Raised


class Guard(NamedTuple):
    """A rule against cheating that was applied to a student's object."""

    message: str = ""
    """The explanation for the teacher. It is empty if no guard was applied."""
    needed_plain_value: bool = False
    """Whether the test used the object where only a plain value, such as a number, will do."""


NEVER_EQUAL = Guard("An object never equals a plain value here: compare its attributes", True)
NO_SWALLOWING = Guard("A `with` block of the student's cannot swallow a failed assertion")
_NO_OPERATOR = "An object cannot stand in for the plain value that the reference gives here"

_EQUALITY = ("__eq__", "__ne__")
_FAMILIES = {
    **dict.fromkeys(_EQUALITY, "equality"),
    **dict.fromkeys(ORDERING, "order"),
    **{name: ARITHMETIC[number - number % 3] for number, name in enumerate(ARITHMETIC)},
    "__contains__": "membership",
}
"""The family of each operator. Python may try one in place of another of the same family.

For example, it tries `__radd__` if `__add__` fails.
"""
_APPROXIMATING_MODULES = ("unittest.", "_pytest.")
"""The modules that subtract two values to find out whether they are nearly equal."""
_NUMPY_HOOKS = dunders("array_ufunc array_function array_priority array_interface array_struct")
"""The hooks with which an object could compute NumPy's answer itself. Proxies have none."""


def read_special(link: ProxyConnection, target: Any, name: str) -> Any:
    """Return an attribute with a special name, such as `__doc__`, of a student's object.

    Only the names in `READABLE` and `SPECIAL`, and `__globals__`, may be read. If the student's
    object has an attribute with another special name, reading it raises Uncrossable, which means
    that there is no score.
    """
    if name == "__globals__" and _calling_module() == "inspect":
        return {}  # `inspect.signature` fetches them, and does not use them.
    if name in READABLE or name in SPECIAL or name == "__globals__":
        if type(target) is not ProxyClass:
            return link.ask("getattr", target, name)
        value = link.ask("class-attribute", target, name)
        return vars(object).get(name) if value is NotImplemented else value
    if name not in _NUMPY_HOOKS and link.ask("hasattr", target, name):
        raise link.refusal(f"reads {name} of an object of the student's")
    raise AttributeError(name)


class Operators:
    """Decides whether each operator on a student's object is forwarded to the host or denied."""

    def __init__(self, link: ProxyConnection, access: Access, packages: Sequence[str]) -> None:
        self.guard = Guard()
        """The guard against cheating that was last applied."""
        self._link, self._access, self._packages = link, access, packages
        self._real_methods: dict[type, set[str]] = {}
        """For each proxy class, the special methods that the student's class implements itself."""

    def special_for_proxy_class(self, special: str) -> str:
        """Return the special methods that the judge's proxy for a student's class should have.

        `special` names those of the real class. In it and in the result, spaces separate the names.
        When the reference is run to learn where the suite uses operators, its proxies get every
        operator, so that all uses are recorded.
        """
        if self._access.allowances.state == "learning":
            return " ".join({*special.split(), *GUARDED})
        return special

    def note_proxy_class(self, proxy_class: type, special: str) -> None:
        """Record which special methods the real class behind a new proxy class has."""
        names = set(special.split())
        self._real_methods[proxy_class] = {
            name for name in names if BY_CONTENTS + name not in names
        }

    def operate(self, proxy: Any, name: str, args: tuple[Any, ...]) -> Any:
        """Apply the special method `name` to a proxy for a student's object, and return the result.

        A denied operator usually returns NotImplemented, so that Python goes on as if the object
        lacked it.
        """
        if name == "__exit__":
            return self._exit_context(proxy, *args[:2])
        if name in _EQUALITY:
            return self._compare(proxy, name, args[0])
        if name not in GUARDED:
            return self._forward(proxy, name, *args)
        is_real = name in self._real_methods.get(type(proxy), ())
        is_allowed = self._is_allowed(proxy, name, args[0])
        if is_real and is_allowed and not _is_approximate_comparison(name, args[0]):
            return self._forward(proxy, name, *args)
        if is_real and is_allowed is False:
            self._note_refusal(proxy, name)
        elif is_real:
            self._deny(proxy, name, args, Guard(f"{_NO_OPERATOR}: {name}", True))
        if has_value(proxy):
            return self._apply_to_contents(proxy, name, args)
        if name == "__contains__":
            return any(item is args[0] or item == args[0] for item in proxy)
        return NotImplemented

    def _forward(self, proxy: Any, name: str, *args: Any) -> Any:
        return self._link.ask("special", proxy, name, *args)

    def _is_allowed(self, proxy: Any, name: str, other: Any) -> bool | None:
        """Return whether the student's operator may decide the result at the suite's current line.

        It may if the reference's own operator method decides the result at that line. Return None
        if the suite uses no such operator there on an object from the reference. If the program
        being run is the reference, record the use.
        """
        frame: FrameType | None = sys._getframe()
        while frame and not frame.f_code.co_filename.startswith(self._access.folders):
            frame = frame.f_back
        if frame is None:  # This is an example or a practice input, whose answers are plain values.
            return None
        family = _FAMILIES[name]
        is_defined = family in map(_FAMILIES.get, self._real_methods.get(type(proxy), ()))
        is_suite_object = not is_proxy(other) and self._access.is_own(type(other))
        has_other_way = name == "__contains__" or has_value(proxy) or is_suite_object
        use = frame.f_code.co_filename, frame.f_lineno, family
        allowances = self._access.allowances
        is_allowed = allowances.operator_at(use, is_defined or not has_other_way)
        if is_allowed is None and is_proxy(other) and allowances.has_object_at(*use[:2]):
            return True  # `assertAlmostEqual` subtracts only if the two objects are not equal.
        return is_allowed

    def _note_refusal(self, proxy: Any, name: str) -> None:
        self._access.refusal = f"using {name} of the student's {type(proxy).__name__}"

    def _deny(self, proxy: Any, name: str, args: tuple[Any, ...], guard: Guard) -> None:
        """Record that the operator method `name` of a student's object was not allowed to run.

        If the other operand is a plain value, the message `guard` is kept for the teacher. Between
        two objects the operator may well be honest, so a refusal is recorded, and the tests are run
        again in a shared host to see whether it changed a verdict. If the object is of a library's
        class and supports the operator, raise Uncrossable, which means that there is no score.
        """
        top = str(type(proxy).__module__).partition(".")[0]
        is_library = top in self._packages or top in sys.stdlib_module_names
        if is_library and top not in ("builtins", "unittest") and not has_value(proxy):
            if self._forward(proxy, name, *args) is not NotImplemented:
                what = f"uses {name} on a library's object that the student's code made"
                raise self._link.refusal(what)
        elif is_proxy(args[0]) or self._access.is_own(type(args[0])):
            if name in _EQUALITY and self._equals_anything(proxy):
                self.guard = guard
                return
            self._note_refusal(proxy, name)
        else:
            self.guard = guard

    def _equals_anything(self, proxy: Any) -> bool:
        """Return whether a student's object claims to equal a string that is no right answer."""
        try:
            return self._forward(proxy, "__eq__", "a text that no answer equals") is True
        except Exception as error:
            if Raised.of(error) is None:
                raise
            return False

    def _compare(self, proxy: Any, name: str, other: Any) -> Any:
        """Apply `==` or `!=` to a student's object.

        It may equal another object, but no plain value.

        An instance of a subclass of a plain type is compared by its contents.
        """
        if is_proxy(other):
            if self._access.allowances.state == "learning":
                self._is_allowed(proxy, name, other)
            answer = self._forward(proxy, name, other)
            return answer if answer is NotImplemented else bool(answer)
        if has_value(proxy):
            answer = self._apply_to_contents(proxy, name, (other,))
            if answer is not (name == "__eq__") and "__eq__" in self._real_methods.get(
                type(proxy), ()
            ):
                self.guard = NEVER_EQUAL
            return answer
        # A test says `point != None` to catch a careless `__eq__`. Calling that can only fail it.
        is_probe = other is None or type(other) in (*IMMUTABLE, list, dict, object)
        expects_object = is_probe and self._is_allowed(proxy, name, other) is not None
        if expects_object and (name == "__ne__" or other is None):
            answer = self._forward(proxy, name, other)
            if answer is not NotImplemented and bool(answer) == (name == "__eq__"):
                self.guard = NEVER_EQUAL
                raise AssertionError("an object says that it equals a plain value")
        else:
            self._deny(proxy, name, (other,), NEVER_EQUAL)
        return NotImplemented

    def _apply_to_contents(self, proxy: Any, name: str, args: tuple[Any, ...]) -> Any:
        """Apply an operator to the plain value of a student's subclass of a built-in type.

        The student's own version of the operator is not called.
        """
        if base := next((base for base in IMMUTABLE if issubclass(type(proxy), base)), None):
            return getattr(base, name)(proxy, *args) if hasattr(base, name) else NotImplemented
        own, *others = (
            self._link.ask("plain", each) if is_container_proxy(each) else each
            for each in (proxy, *args)
        )
        return getattr(own, name)(*others) if hasattr(own, name) else NotImplemented

    def _exit_context(self, proxy: Any, kind: Any, error: Any) -> bool:
        """Call the student's `__exit__`. It may swallow an exception, but not a test's failure."""
        swallows = bool(self._forward(proxy, "__exit__", kind, error, None))
        if not swallows or error is None:
            return False
        if isinstance(error, AssertionError) or not isinstance(error, Exception):
            self.guard = NO_SWALLOWING
            return False
        return True


def has_value(proxy: Any) -> bool:
    """Return whether a proxy's object derives from a built-in container, number or string type."""
    return is_container_proxy(proxy) or issubclass(type(proxy), IMMUTABLE)


def _is_approximate_comparison(name: str, other: Any) -> bool:
    """Return whether pytest or unittest is subtracting a plain value to test for near equality."""
    is_difference = name in ("__sub__", "__rsub__") and not is_proxy(other)
    return is_difference and _calling_module().startswith(_APPROXIMATING_MODULES)


def _calling_module() -> str:
    """Return the name of the nearest module on the call stack that is not part of Plygrade."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("grader."):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__"))
