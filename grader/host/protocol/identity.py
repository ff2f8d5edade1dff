"""Keeps the identity of texts, numbers and tuples, for a program that compares them with `is`.

Under plain Python, `kind is "max"` holds if the test wrote that literal too, and `item is wanted`
holds if the test passed one object twice. Such a program gets the same answers here.
"""

import sys
from collections.abc import Iterable
from typing import Any

from grader.host.protocol.wire import Packer

_NUMBERED = (str, int, float, bytes, tuple)
_ALWAYS_THE_SAME = range(-5, 257)
"""Python has one object for each of these."""
_LONGEST_INTERNED = 4096


class IdentityPacker(Packer):
    """It sends an object that stands twice in a message as one object."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._kept: dict[int, tuple[int, Any]] = {}
        """By `id`: its number, and the object, so that no other gets that `id`."""

    def pack_all(self, values: Iterable[Any], depth: int = 0) -> list[Any]:
        return [self._pack_one(value, depth) for value in values]

    def _pack_one(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind not in _NUMBERED or (kind is int and value in _ALWAYS_THE_SAME):
            return self._side.references.get(id(value)) or self.pack(value, depth)
        if kind is str and _is_interned(value):
            return {"interned": value}
        if id(value) in self._kept:
            return {"kept": [self._kept[id(value)][0]]}
        packed = self.pack(value, depth)
        self._kept[id(value)] = len(self._kept), value
        return {"kept": [len(self._kept) - 1, packed]}


class KeptValues:
    """The host's side of it."""

    def __init__(self) -> None:
        self._values: dict[int, Any] = {}

    def resolve(self, number: int, *first_time: Any) -> Any:
        if first_time:
            self._values[number] = first_time[0]
        return self._values[number]


def _is_interned(text: str) -> bool:
    """It asks with a copy, since asking with the text itself would intern that."""
    if len(text) > _LONGEST_INTERNED:
        return False
    return sys.intern(text.encode(errors="surrogatepass").decode(errors="surrogatepass")) is text
