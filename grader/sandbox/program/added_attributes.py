"""The `_names` that a program adds to the suite's objects, as in `node._visited = True`.

They are set on the real object, so a test sees them as it would under plain pytest. The program
can read back only what it has put there itself.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from types import CodeType
from typing import Any

from grader.host.protocol.proxies import is_dunder

_ABSENT = object()


class Annotations:
    def __init__(self) -> None:
        self._values: dict[int, dict[str, Any]] = {}
        """What the program has set, by the `id` of the object."""
        self._objects: dict[int, Any] = {}
        """This keeps them alive, so that no other object gets the same `id`."""

    def has(self, target: Any, name: str) -> bool:
        """False once the suite has put a value of its own under that name."""
        own = self._values.get(id(target), {})
        return name in own and _attribute(target, name) is own[name]

    def may_add(self, target: Any, name: str) -> bool:
        if self.has(target, name):
            return True
        kind: type = type(target)
        is_free = _attribute(target, name) is _ABSENT and name not in _used_by(kind)
        return is_free and not is_dunder(name)

    def note(self, target: Any, name: str) -> None:
        if name.startswith("_"):
            self._objects[id(target)] = target
            self._values.setdefault(id(target), {})[name] = _attribute(target, name)

    def follow_copies(self, copies: Mapping[int, Any]) -> None:
        """`copies` has each new object under the `id` of its original."""
        for original in self._values.keys() & copies.keys():
            for name in list(self._values[original]):
                is_new = name not in self._values.get(id(copies[original]), ())
                if is_new and self.has(self._objects[original], name):
                    self.note(copies[original], name)


def _attribute(target: Any, name: str) -> Any:
    return getattr(target, "__dict__", {}).get(name, _ABSENT)


@cache
def _used_by(kind: type) -> set[str]:
    """The names that a class has, and those that its methods may give to an object later."""
    names = set(dir(kind))
    for member in (member for base in kind.__mro__ for member in vars(base).values()):
        for holder in ("__func__", "fget", "func", "__wrapped__"):
            if type(type(member)) is type:  # Asking a handle would send a message.
                member = getattr(member, holder, member)
        if type(code := getattr(member, "__code__", None)) is CodeType:
            names.update(_names_in(code))
    return names


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _names_in(constant)
        elif type(constant) is str:
            yield constant
