"""Values as tagged JSON. See "The wire" in docs/architecture.md.

None, booleans, text, lists, finite floats and 64-bit integers are plain JSON. Any other
value is an object with one key, its tag. Both sides number the mutable containers of a
call in the order met, so that aliases, cycles and changes in place all survive the trip.
"""

import json
import sys
from collections.abc import Callable, Iterable
from itertools import chain
from math import isfinite
from operator import is_not
from typing import Any

MAX_BYTES = 8 * 2**20
MAX_DEPTH = 400
MAX_ITEMS = 4_000_000
"""Counts an alias as a copy: a short message can describe a value too vast to compare."""

_LONG = 2**63
_MUTABLE = (list, dict, set, bytearray)
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_loads = json.JSONDecoder().decode


class WireError(Exception):
    """A message that breaks the format or its caps."""


class CannotCross(Exception):
    """A value that cannot be sent."""


def encode(message: list[Any]) -> bytes:
    return _dumps(message).encode("ascii") + b"\n"


def decode(line: bytes) -> list[Any]:
    try:
        message = _loads(line.decode("utf-8"))
    except (ValueError, RecursionError) as error:
        raise WireError("not JSON") from error
    if type(message) is not list or not message or type(message[0]) is not str:
        raise WireError("not a message")
    return message


def contents(container: Any) -> list[Any]:
    """A container's items, with a dictionary's keys and values taking turns."""
    if isinstance(container, dict):
        return list(chain.from_iterable(container.items()))
    return list(container)


class Packer:
    """Turns the values of one message into JSON data. `refer` packs what is not plain."""

    def __init__(self, refer: Callable[[Any], Any], known: Iterable[Any] = ()) -> None:
        self.containers = list(known)
        self._numbers = {id(container): n for n, container in enumerate(self.containers)}
        self._refer = refer

    def pack(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if kind is int:
            return value if -_LONG <= value < _LONG else {"int": hex(value)}
        if kind is str or kind is bool or value is None:
            return value
        if kind is float:
            return value if isfinite(value) else {"float": repr(value)}
        if depth > MAX_DEPTH:
            raise CannotCross("a value that is nested too deeply")
        if not issubclass(kind, _MUTABLE):
            return self._pack_immutable(value, kind, depth)
        number = self._numbers.setdefault(id(value), len(self.containers))
        if number < len(self.containers):
            return {"same": number}
        self.containers.append(value)
        if issubclass(kind, list):
            return self.pack_all(value, depth + 1)
        if issubclass(kind, bytearray):
            return {"bytearray": value.hex()}
        tag = "dict" if issubclass(kind, dict) else "set"
        return {tag: self.pack_all(contents(value), depth + 2)}

    def pack_all(self, values: Iterable[Any], depth: int = 0) -> list[Any]:
        packed = []
        for value in values:
            small = type(value) is int and -_LONG <= value < _LONG
            packed.append(value if small else self.pack(value, depth))
        return packed

    def _pack_immutable(self, value: Any, kind: type, depth: int) -> Any:
        if issubclass(kind, (tuple, frozenset)):
            tag = "tuple" if issubclass(kind, tuple) else "frozenset"
            return {tag: self.pack_all(value, depth + 2)}
        # A subclass travels as its plain value, read by the base class's own method.
        for base, plain in ((int, int.__index__), (float, float.__float__), (str, str.__str__)):
            if issubclass(kind, base):
                return self.pack(plain(value))
        if issubclass(kind, bytes):
            return {"bytes": bytes.hex(value)}
        if issubclass(kind, complex):
            return {"complex": self.pack_all((value.real, value.imag))}
        if kind is range:
            return {"range": self.pack_all((value.start, value.stop, value.step))}
        if _is_a(kind, "fractions", "Fraction"):
            return {"fraction": self.pack_all((value.numerator, value.denominator))}
        if _is_a(kind, "decimal", "Decimal"):
            return {"decimal": str(value)}
        return self._refer(value)


def _is_a(kind: type, module: str, name: str) -> bool:
    """Whether `kind` derives from a library class, without importing the library."""
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(kind, base)


class Unpacker:
    """Turns the JSON data of one message into values. `resolve` handles unknown tags."""

    def __init__(self, resolve: Callable[[str, Any], Any], known: Iterable[Any] = ()) -> None:
        self.containers = list(known)
        self._resolve = resolve
        self._items = 0
        self._sizes: dict[int, int] = {}

    def unpack(self, data: Any) -> Any:
        try:
            return self._unpack(data, 0)
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
            raise WireError("a malformed value") from error

    def apply(self, changes: Any) -> None:
        """Give known containers the contents that the other side left in them."""
        try:
            for number, data in changes:
                _refill(self.containers[number], self._unpack_all(data, 0))
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
            raise WireError("a malformed change") from error

    def _unpack(self, data: Any, depth: int) -> Any:
        if type(data) is list:
            number, before = len(self.containers), self._items
            self.containers.append(data)
            self._unpack_all(data, depth + 1)
            self._sizes[number] = self._items - before
            return data
        if type(data) is not dict:
            return data
        ((tag, body),) = data.items()
        if tag == "same":
            self._count(self._sizes.get(body, 1))
            return self.containers[body]
        if tag in ("dict", "set", "bytearray"):
            container = {"dict": dict, "set": set, "bytearray": bytearray}[tag]()
            number, before = len(self.containers), self._items
            self.containers.append(container)
            items = bytes.fromhex(body) if tag == "bytearray" else self._unpack_all(body, depth + 2)
            _refill(container, items)
            self._sizes[number] = self._items - before
            return container
        if tag in _FROM_ITEMS:
            return _FROM_ITEMS[tag](self._unpack_all(body, depth + 2))
        if tag in _FROM_TEXT and type(body) is str:
            return _FROM_TEXT[tag](body)
        return self._resolve(tag, body)

    def _unpack_all(self, items: Any, depth: int) -> list[Any]:
        if type(items) is not list or depth > MAX_DEPTH + 2:
            raise WireError("a value that is malformed or nested too deeply")
        self._count(len(items))
        for position, item in enumerate(items):
            if type(item) is list or type(item) is dict:
                items[position] = self._unpack(item, depth)
        return items

    def _count(self, items: int) -> None:
        self._items += items
        if self._items > MAX_ITEMS:
            raise WireError("a value that is too large")


def changed(containers: list[Any], before: list[list[Any]]) -> list[tuple[int, list[Any]]]:
    """The number and new contents of each container that no longer holds what it did."""
    changes = []
    for number, (container, old) in enumerate(zip(containers, before, strict=True)):
        new = container if type(container) is list else contents(container)
        if len(new) != len(old) or any(map(is_not, new, old)):
            changes.append((number, new))
    return changes


def _refill(container: Any, items: Any) -> None:
    if isinstance(container, (list, bytearray)):
        container[:] = items
        return
    container.clear()
    if isinstance(container, dict):
        container.update(dict(zip(_spread(items[0::2]), items[1::2], strict=True)))
    else:
        container.update(_spread(items))


def _spread(keys: list[Any]) -> list[Any]:
    """Refuse keys made to share a hash: storing them takes quadratic time."""
    if len(keys) > 1000 and len(keys) - len(set(map(hash, keys))) > 1000 + len(keys) // 100:
        raise WireError("too many keys with one hash")
    return keys


def _fraction(parts: list[Any]) -> Any:
    from fractions import Fraction

    if any(int.bit_length(part) > 100_000 for part in parts):
        raise WireError("a fraction that is too large")
    numerator, denominator = parts
    return Fraction(numerator, denominator)


def _decimal(text: str) -> Any:
    from decimal import Decimal

    number = Decimal(text)
    if len(text) > 100_000 or abs(number.adjusted()) > 100_000:
        raise WireError("a decimal that is too large")
    return number


_FROM_ITEMS: dict[str, Callable[[list[Any]], Any]] = {
    "tuple": tuple,
    "frozenset": lambda items: frozenset(_spread(items)),
    "complex": lambda parts: complex(*parts),
    "range": lambda parts: range(*parts),
    "fraction": _fraction,
}
_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "int": lambda text: int(text, 16),
    "float": float,
    "bytes": bytes.fromhex,
    "decimal": _decimal,
}
