"""Tracks the private attributes that a program adds to the test's objects, like `node._seen`.

They are set on the real object, so a test sees them as it would under plain pytest. The program can
read back only the private attributes that it has set itself.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from types import CodeType
from typing import Any

from grader.host.protocol.proxies import is_dunder

_ABSENT = object()


class AddedAttributes:
    """Remembers which private attributes a student's program has set on the test's objects."""

    def __init__(self) -> None:
        self._values: dict[int, dict[str, Any]] = {}
        """The attributes that the program has set, by the `id` of the object."""
        self._objects: dict[int, Any] = {}
        """The objects themselves, kept alive so that no other object gets the same `id`."""

    def has(self, target: Any, name: str) -> bool:
        """Return whether the program set this attribute, and the suite has not replaced it."""
        own = self._values.get(id(target), {})
        return name in own and _attribute(target, name) is own[name]

    def may_add(self, target: Any, name: str) -> bool:
        """Return whether the student's program may set this private attribute of `target`.

        It may if it set the attribute before, or if neither the object nor its class uses the name.
        """
        if self.has(target, name):
            return True
        kind: type = type(target)
        is_free = _attribute(target, name) is _ABSENT and name not in _used_by(kind)
        return is_free and not is_dunder(name)

    def note(self, target: Any, name: str) -> None:
        """Record that the program has just set an attribute, if the name is a private one."""
        if name.startswith("_"):
            self._objects[id(target)] = target
            self._values.setdefault(id(target), {})[name] = _attribute(target, name)

    def follow_copies(self, copies: Mapping[int, Any]) -> None:
        """Let the program read the private attributes that it added on copies of objects too.

        `copies` maps the `id` of each original to its copy.
        """
        for original in self._values.keys() & copies.keys():
            for name in list(self._values[original]):
                is_new = name not in self._values.get(id(copies[original]), ())
                if is_new and self.has(self._objects[original], name):
                    self.note(copies[original], name)


def _attribute(target: Any, name: str) -> Any:
    return getattr(target, "__dict__", {}).get(name, _ABSENT)


@cache
def _used_by(kind: type) -> set[str]:
    """Return the names that a class has, and those that its methods may set on an object later."""
    names = set(dir(kind))
    members = (member for base in kind.__mro__ for member in vars(base).values())
    for member in members:
        for holder in ("__func__", "fget", "func", "__wrapped__"):
            if type(type(member)) is type:  # On a proxy, `getattr` would send a message.
                member = getattr(member, holder, member)
        if type(code := getattr(member, "__code__", None)) is CodeType:
            names.update(_names_in(code))
    return names


def _names_in(code: CodeType) -> Iterator[str]:
    """Yield the names and string constants in a code object and in the code nested in it."""
    yield from code.co_names
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _names_in(constant)
        elif type(constant) is str:
            yield constant
