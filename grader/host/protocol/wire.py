"""Values as tagged JSON. See "The wire" in docs/architecture.md.

None, booleans, text, lists, finite floats and 64-bit integers are plain JSON. Any other
value is an object with one key, its tag. Both sides number the mutable containers in the
order met, so that aliases, cycles and changes in place all survive the trip.
"""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterable, Mapping
from math import isfinite, nan
from typing import Any, Literal, NoReturn

from grader.host.protocol import containers, values
from grader.host.protocol.containers import contents, refill

MAX_BYTES = 8 * 2**20
MAX_DEPTH = 400
MAX_ITEMS = 4_000_000
"""Counts an alias as a copy: a short message can describe a value too vast to compare."""

_LOWEST, _LONG = -(2**63), 2**63
_ATOMS = {str, bool, type(None)}
MALFORMED = (
    ValueError,
    TypeError,
    LookupError,
    ArithmeticError,
    AttributeError,
    ImportError,
    OSError,
    RecursionError,
)
_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "int": lambda text: int(text, 16),
    "float": lambda text: nan if text == "NaN" else float(text),  # A list finds it by identity.
    "bytes": a2b_base64,
}
# `json.dumps` and `json.loads` would take as long to set these up as to run them.
_encoder: Any = vars(json.encoder)["c_make_encoder"](
    None, None, json.encoder.encode_basestring_ascii, None, ":", ",", False, False, True
)
_scanner: Any = vars(json.JSONDecoder())["scan_once"]


class WireError(Exception):
    """A message that breaks the format or its caps."""


class TooDeep(Exception):
    """A value that cannot be sent."""


def encode(message: list[Any]) -> bytes:
    return "".join(_encoder(message, 0)).encode() + b"\n"


def decode(line: bytes) -> list[Any]:
    try:
        message, end = _scanner(text := line.decode(), 0)
    except (ValueError, RecursionError, StopIteration) as error:
        raise WireError("not JSON") from error
    if (
        type(message) is not list
        or not message
        or type(message[0]) is not str
        or text[end:].strip()
    ):
        raise WireError("not a message")
    return message


def is_atom(value: Any) -> bool:
    """Whether it is sent as it is, and holds nothing."""
    kind = type(value)
    return _LOWEST <= value < _LONG if kind is int else kind in _ATOMS


class Side:
    """What one end does with values that are not plain. This one has no use for them."""

    references: Mapping[int, Any] = {}
    """By `id`: what is sent for each handle."""

    def way_of(self, kind: type) -> Literal["refer", "record"] | None:
        """For a class whose objects do not cross as their base class would."""
        return None

    def refer(self, value: Any) -> tuple[str, Any]:
        """A tag and its body. If the body is a list, its items are packed."""
        raise TypeError(f"{type(value).__name__} is not plain")

    def resolve(self, tag: str, body: Any) -> Any:
        raise WireError("an unknown tag")

    def new_record(self, kind: Any) -> Any:
        raise WireError("not a class that both sides have")


class Packer:
    """Turns the values of one message into JSON data."""

    def __init__(
        self, side: Side, known: list[Any] | None = None, numbers: dict[int, int] | None = None
    ) -> None:
        """The containers that it meets are added to `known`, and by their `id` to `numbers`."""
        self.containers = [] if known is None else known
        self._numbers = {} if numbers is None else numbers
        self._side = side

    def pack(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if kind is int:
            return value if _LOWEST <= value < _LONG else {"int": hex(value)}
        if kind is str or kind is bool or value is None:
            return value
        if kind is float:
            return value if isfinite(value) else {"float": "NaN" if value is nan else repr(value)}
        if depth > MAX_DEPTH:
            raise TooDeep("a value that is nested too deeply")
        if kind is tuple:
            return {"tuple": self.pack_all(value, depth + 2)}
        header = None
        if kind is not list and kind is not dict:
            way = self._side.way_of(kind)
            if way == "record":
                header = ["record", kind]
            elif way or not (issubclass(kind, list) or (header := containers.header(value))):
                return self._pack_immutable(value, depth, is_referred=bool(way))
        number = self._numbers.setdefault(id(value), len(self.containers))
        if number < len(self.containers):
            return {"same": number}
        self.containers.append(value)
        if header:
            header += containers.as_view(value, self._numbers)
            return {"box": [self.pack_all(header), self.pack_all(contents(value), depth + 2)]}
        if kind is dict:
            return {"dict": self.pack_all(contents(value), depth + 2)}
        return self.pack_all(value, depth + 1)

    def pack_all(self, values: Iterable[Any], depth: int = 0) -> list[Any]:
        packed, numbers = [], self._numbers
        for value in values:  # Trees of lists and numbers are most of what crosses.
            kind = type(value)
            if _LOWEST <= value < _LONG if kind is int else kind in _ATOMS:
                packed.append(value)
            elif kind is list and depth <= MAX_DEPTH and (key := id(value)) not in numbers:
                numbers[key] = len(self.containers)
                self.containers.append(value)
                packed.append(self.pack_all(value, depth + 1))
            else:
                packed.append(self._side.references.get(id(value)) or self.pack(value, depth))
        return packed

    def _pack_immutable(self, value: Any, depth: int, is_referred: bool) -> Any:
        is_plain = not (is_referred or values.is_numpy_scalar(value))
        if is_plain and (scalar := values.as_scalar(value)) is not None:
            if type(scalar) is bytes:
                return {"bytes": b2a_base64(scalar, newline=False).decode()}
            return self.pack(scalar)
        tag, body = (not is_referred and values.as_parts(value)) or self._side.refer(value)
        return {tag: self.pack_all(body, depth + 2) if type(body) is list else body}


class Unpacker:
    """Turns the JSON data of one message into values."""

    def __init__(self, side: Side, known: list[Any] | None = None) -> None:
        """The containers that it meets are added to `known`."""
        self.containers = [] if known is None else known
        self._side = side
        self._items = 0
        self._sizes: dict[int, int] = {}

    def unpack(self, data: Any) -> Any:
        return self.unpack_all([data])[0] if type(data) in (list, dict) else data

    def unpack_all(self, items: Any) -> list[Any]:
        try:
            return self._unpack_all(items, 0)
        except MALFORMED as error:
            _refuse(error)

    def apply(self, splices: Any) -> None:
        """Make the changes in known containers that the other side has made in its own."""
        try:
            for number, data, head, tail in splices:
                container, items = self._known(number), self._unpack_all(data, 0)
                if isinstance(container, list):
                    container[head : len(container) - tail] = items
                else:
                    refill(container, items)
        except MALFORMED as error:
            _refuse(error)

    def _known(self, number: Any) -> Any:
        if number < 0 or self.containers[number] is None:
            raise WireError("not a container that both sides hold")
        return self.containers[number]

    def _unpack(self, data: dict[str, Any], depth: int) -> Any:
        ((tag, body),) = data.items()
        if tag == "same":
            self._count(self._sizes.get(body, 1))
            return self._known(body)
        if tag in ("dict", "box"):
            number, before = len(self.containers), self._items
            self.containers.append(container := {})
            if tag == "box":
                header, body = body
                name, *details = self._unpack_all(header, depth + 2)
                container = self.containers[number] = (
                    self._side.new_record(*details)
                    if name == "record"
                    else containers.empty(name, *details)
                )
            refill(container, self._unpack_all(body, depth + 2))
            self._sizes[number] = self._items - before
            return container
        if type(body) is list:
            self._unpack_all(body, depth + 2)
            if tag in values.MAKERS:
                return values.MAKERS[tag](body)
        elif tag in _FROM_TEXT and type(body) is str:
            return _FROM_TEXT[tag](body)
        return self._side.resolve(tag, body)

    def _unpack_all(self, items: Any, depth: int) -> list[Any]:
        if type(items) is not list or depth > MAX_DEPTH + 2:
            raise WireError("a value that is malformed or nested too deeply")
        self._items += len(items)  # A message's own length bounds this. Only aliases go further.
        position = -1
        for item in items:
            position += 1
            if (kind := type(item)) is list:
                number, before = len(self.containers), self._items
                self.containers.append(item)
                self._unpack_all(item, depth + 1)
                self._sizes[number] = self._items - before
            elif kind is dict:
                items[position] = self._unpack(item, depth)
        return items

    def _count(self, items: int) -> None:
        self._items += items
        if self._items > MAX_ITEMS:
            raise WireError("a value that is too large")


def _refuse(error: Exception) -> NoReturn:
    raise WireError(f"a malformed value ({type(error).__name__})") from error
