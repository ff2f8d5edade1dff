"""Operators and special names on the student's objects. None may tell a test what it wants to hear.

`result == 4`, `abs(result - 4) < 0.1` and `4 in result` would each ask the student's own code
whether the answer is right. So an object never equals a plain value, and has another operator
only in an exercise whose reference has it too.
"""

import sys
from typing import Any

from grader.course.exercise import Exercise
from grader.course.terms import Terms
from grader.remote.proxies import (
    ARITHMETIC,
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

_GUARDED = frozenset({*ARITHMETIC, *ORDERING, "__contains__"})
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


def operate(link: Far, exercise: Exercise, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
    """NotImplemented where it is denied, so that Python goes on as for any other object.

    A library's object is no trick of the student's, so denying it an operator ends grading.
    """
    answer = _operate(link, exercise.terms, handle, name, args)
    if answer is NotImplemented and not _has_value(handle):
        top = str(type(handle).__module__).partition(".")[0]
        is_library = top in exercise.spec.packages or top in sys.stdlib_module_names
        is_honest = is_library and top not in ("builtins", "unittest")
        if is_honest and link.ask("special", handle, name, *args) is not NotImplemented:
            raise link.refusal(f"uses {name} on a library's object that the student's code made")
    return answer


def _operate(link: Far, terms: Terms, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
    if name in ("__eq__", "__ne__"):
        return _compare(link, terms, handle, name, args[0])
    if name == "__exit__":
        return _leave(link, handle, *args[:2])
    if name not in _GUARDED or (name in terms.operators and not _measures(name, args[0])):
        return link.ask("special", handle, name, *args)
    if _has_value(handle):
        return _on_contents(link, handle, name, args)
    if name == "__contains__":
        return any(item is args[0] or item == args[0] for item in handle)
    return NotImplemented


def _has_value(handle: Any) -> bool:
    return holds_contents(handle) or issubclass(type(handle), IMMUTABLE)


def _compare(link: Far, terms: Terms, handle: Any, name: str, other: Any) -> Any:
    if is_handle(other):
        answer = link.ask("special", handle, name, other)
        return answer if answer is NotImplemented else bool(answer)
    if _has_value(handle):
        return _on_contents(link, handle, name, (other,))
    # `point != None` is there to catch a careless `__eq__`. Its answer can fail a test, no more.
    is_probe = "__eq__" in terms.operators and (name == "__ne__" or other is None)
    if is_probe and (other is None or type(other) in (*IMMUTABLE, list, dict, object)):
        answer = link.ask("special", handle, name, other)
        if answer is not NotImplemented and bool(answer) == (name == "__eq__"):
            raise AssertionError("an object says that it equals a plain value")
    return NotImplemented


def _on_contents(link: Far, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
    if base := next((base for base in IMMUTABLE if issubclass(type(handle), base)), None):
        return getattr(base, name)(handle, *args) if hasattr(base, name) else NotImplemented
    own, *others = (
        link.ask("plain", each) if holds_contents(each) else each for each in (handle, *args)
    )
    return getattr(own, name)(*others) if hasattr(own, name) else NotImplemented


def _measures(name: str, other: Any) -> bool:
    is_difference = name in ("__sub__", "__rsub__") and not is_handle(other)
    return is_difference and _asker().startswith(_MEASURING)


def _asker() -> str:
    """The name of the module, outside the grader, whose code has led here."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("grader."):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__"))


def _leave(link: Far, handle: Any, kind: Any, error: Any) -> bool:
    """A `with` block of the student's may swallow an exception, but not the test's verdict."""
    swallows = bool(link.ask("special", handle, "__exit__", kind, error, None))
    return swallows and isinstance(error, Exception) and not isinstance(error, AssertionError)
