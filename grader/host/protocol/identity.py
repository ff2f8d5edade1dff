"""Keeps the identity of strings, numbers and tuples, for a program that compares them with `is`.

In plain Python, `kind is "max"` is true if the test wrote that literal too, and `item is wanted` is
true if the test passed one object twice. Such a program gets the same results in a host.
"""

import sys
from collections.abc import Iterable
from typing import Any

from grader.host.protocol.wire import Packer

_TRACKED_TYPES = (str, int, float, bytes, tuple)
_CACHED_INTS = range(-5, 257)
"""The integers for which CPython always uses the same object."""
_MAX_INTERNED_LENGTH = 4096


class IdentityPacker(Packer):
    """Turns values into JSON data so that one which appears twice arrives as one object.

    This applies to the strings, numbers and tuples in one message from the judge to a host.
    """

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._kept: dict[int, tuple[int, Any]] = {}
        """The number of each value packed so far, by its `id`.

        The value is stored too, to keep it alive so that no other object can get the same `id`.
        """

    def pack_all(self, values: Iterable[Any], depth: int = 0) -> list[Any]:
        return [self._pack_one(value, depth) for value in values]

    def _pack_one(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind not in _TRACKED_TYPES or (kind is int and value in _CACHED_INTS):
            return self._side.references.get(id(value)) or self.pack(value, depth)
        if kind is str and _is_interned(value):
            return {"interned": value}
        if id(value) in self._kept:
            return {"kept": [self._kept[id(value)][0]]}
        packed = self.pack(value, depth)
        self._kept[id(value)] = len(self._kept), value
        return {"kept": [len(self._kept) - 1, packed]}


class KeptValues:
    """A host's table of the strings, numbers and tuples that the judge has sent with a number.

    A value that appears twice in a message has the same number, and so arrives as one object.
    """

    def __init__(self) -> None:
        self._values: dict[int, Any] = {}

    def resolve(self, number: int, *first_time: Any) -> Any:
        """Return the value to which the judge gave this number.

        The first time that a number appears in a message, the value comes with it in `first_time`,
        and is stored.
        """
        if first_time:
            self._values[number] = first_time[0]
        return self._values[number]


def _is_interned(text: str) -> bool:
    """Return whether a string is the interned object for its text.

    A copy is interned to find out, because calling `sys.intern` on the string itself would intern
    it.
    """
    if len(text) > _MAX_INTERNED_LENGTH:
        return False
    return sys.intern(text.encode(errors="surrogatepass").decode(errors="surrogatepass")) is text
