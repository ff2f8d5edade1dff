"""Encodes the messages between judge and host, and the values in them. See docs/protocol.md.

None, booleans, strings, lists, finite floats and 64-bit integers are plain JSON. Any other value is
a JSON object with one key, its tag. Both processes number the mutable containers in the order in
which they meet them, so that aliases, cycles and in-place changes are all preserved.
"""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterable, Mapping
from math import isfinite, isnan, nan
from typing import Any, Literal, NoReturn

from grader.host.protocol import containers, values
from grader.host.protocol.containers import contents, refill

MAX_BYTES = 8 * 2**20
OUT_OF_MEMORY = 86
"""A host's exit status after a MemoryError, when there may be no memory to send a message."""
MAX_DEPTH = 400
MAX_ITEMS = 4_000_000
"""The most items in one value, where each alias counts as a full copy.

Without this limit, a short message could describe a value that is too large to compare.
"""

_MIN_INT = -(2**63)
_INT_LIMIT = 2**63
_COPIED_VIEW = "a copy of a dictionary's view"
"""The real view, such as `table.keys()`, would show later changes to the dictionary."""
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
"""The exceptions that unpacking invalid data can raise."""
_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "int": lambda text: int(text, 16),
    "float": lambda text: nan if text == "NaN" else float(text),  # `in` finds nan by identity.
    "bytes": a2b_base64,
}
# These are made once. `json.dumps` and `json.loads` spend half their time on setting them up.
_encoder: Any = vars(json.encoder)["c_make_encoder"](
    None, None, json.encoder.encode_basestring_ascii, None, ":", ",", False, False, True
)
_scanner: Any = vars(json.JSONDecoder())["scan_once"]


class WireError(Exception):
    """A message between judge and host is not in the right format, or exceeds a limit."""


class TooDeep(Exception):
    """A value is nested too deeply to be sent between judge and host."""


def encode(message: list[Any]) -> bytes:
    """Return a message as one line of JSON."""
    return "".join(_encoder(message, 0)).encode() + b"\n"


def decode(line: bytes) -> list[Any]:
    """Parse one line as a message: a JSON list that starts with a string. Else raise WireError."""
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
    """Return whether a value is a string, bool, None or 64-bit integer, and so is sent as is."""
    kind = type(value)
    return _MIN_INT <= value < _INT_LIMIT if kind is int else kind in _ATOMS


class ValueHandler:
    """Decides how values other than plain data are sent and received.

    This base class refuses them all. Subclasses pass them by reference.
    """

    references: Mapping[int, Any] = {}
    """The JSON data to send for each proxy, by the proxy's `id`."""

    def transfer_mode(self, kind: type) -> Literal["refer", "record"] | None:
        """Return how objects of a class are sent to the other process.

        "refer" means that the `refer` method encodes them, usually as a number for which that
        process makes a proxy. "record" means a copy of the object's attributes. None means that
        they are sent as plain data if their class or a base class allows it, and else through
        `refer`.
        """
        return None

    def note_inexact(self, what: str) -> None:
        """Take note that something was passed that may not act as in plain Python."""

    def refer(self, value: Any) -> tuple[str, Any]:
        """Return the tag and the body that stand for a value which is not plain data.

        The value is sent as the JSON `{tag: body}`. If the body is a list, the caller turns its
        items into JSON data.
        """
        raise TypeError(f"{type(value).__name__} is not plain")

    def resolve(self, tag: str, body: Any) -> Any:
        """Return the value that the JSON `{tag: body}` in a message means, or raise WireError."""
        raise WireError("an unknown tag")

    def new_record(self, kind: Any) -> Any:
        """Return an object of class `kind` with no attributes, to be filled in from a message.

        Raise WireError unless it is a class that both processes have, and whose objects are copied.
        """
        raise WireError("not a class that both sides have")


class Packer:
    """Turns the values of one message into JSON data."""

    def __init__(
        self,
        side: ValueHandler,
        known: list[Any] | None = None,
        numbers: dict[int, int] | None = None,
    ) -> None:
        """Make an encoder for one message. It appends each new mutable container to `known`.

        It also stores each container's index in `numbers`, under the container's `id`.
        """
        self.containers = [] if known is None else known
        self._numbers = {} if numbers is None else numbers
        self._side = side

    def pack(self, value: Any, depth: int = 0) -> Any:
        """Return one value as JSON data. Raise TooDeep if it is nested too deeply."""
        kind = type(value)
        if kind is int:
            return value if _MIN_INT <= value < _INT_LIMIT else {"int": hex(value)}
        if kind is str or kind is bool or value is None:
            return value
        if kind is float:
            return value if isfinite(value) else self._pack_special_float(value)
        if depth > MAX_DEPTH:
            raise TooDeep("a value that is nested too deeply")
        if kind is tuple:
            return {"tuple": self.pack_all(value, depth + 2)}
        header = None
        if kind is not list and kind is not dict:
            mode = self._side.transfer_mode(kind)
            if mode == "record":
                header = ["record", kind]
            elif mode or not (issubclass(kind, list) or (header := containers.header(value))):
                return self._pack_immutable(value, depth, is_by_reference=bool(mode))
        number = self._numbers.setdefault(id(value), len(self.containers))
        if number < len(self.containers):
            return {"same": number}
        self.containers.append(value)
        if header:
            header += containers.view_header(value, self._numbers)
            return {"box": [self.pack_all(header), self.pack_all(contents(value), depth + 2)]}
        if kind is dict:
            return {"dict": self.pack_all(contents(value), depth + 2)}
        return self.pack_all(value, depth + 1)

    def pack_all(self, values: Iterable[Any], depth: int = 0) -> list[Any]:
        """Return a list of JSON data, with one item for each value."""
        packed, numbers = [], self._numbers
        # Most of what is sent is nested lists of numbers, so those are inlined.
        for value in values:
            kind = type(value)
            if _MIN_INT <= value < _INT_LIMIT if kind is int else kind in _ATOMS:
                packed.append(value)
            elif kind is list and depth <= MAX_DEPTH and (key := id(value)) not in numbers:
                numbers[key] = len(self.containers)
                self.containers.append(value)
                packed.append(self.pack_all(value, depth + 1))
            else:
                packed.append(self._side.references.get(id(value)) or self.pack(value, depth))
        return packed

    def _pack_special_float(self, value: float) -> Any:
        if value is nan:
            return {"float": "NaN"}
        if isnan(value):  # In a container, a NaN equals only the very same object.
            self._side.note_inexact("a copy of a NaN")
        return {"float": repr(value)}

    def _pack_immutable(self, value: Any, depth: int, is_by_reference: bool) -> Any:
        is_plain = not (is_by_reference or values.is_numpy_scalar(value))
        if is_plain and (scalar := values.as_scalar(value)) is not None:
            if type(scalar) is bytes:
                return {"bytes": b2a_base64(scalar, newline=False).decode()}
            return self.pack(scalar)
        parts = None if is_by_reference else values.as_parts(value)
        tag, body = parts or self._side.refer(value)
        if tag in values.VIEW_TAGS:
            self._side.note_inexact(_COPIED_VIEW)
        return {tag: self.pack_all(body, depth + 2) if type(body) is list else body}


class Unpacker:
    """Turns the JSON data of one message into values."""

    def __init__(self, side: ValueHandler, known: list[Any] | None = None) -> None:
        """Make a decoder for one message. It appends each new mutable container to `known`."""
        self.containers = [] if known is None else known
        self._side = side
        self._items = 0
        self._sizes: dict[int, int] = {}
        """The total number of items in each container, by its number, for counting aliases."""

    def unpack(self, data: Any) -> Any:
        """Return the value for one piece of JSON data. Raise WireError if the data is invalid."""
        return self.unpack_all([data])[0] if type(data) in (list, dict) else data

    def unpack_all(self, items: Any) -> list[Any]:
        """Replace each item of a JSON list with its value, in place, and return that list."""
        try:
            return self._unpack_all(items, 0)
        except MALFORMED as error:
            _raise_malformed(error)

    def apply(self, changes: Any) -> None:
        """Make the changes to our containers that the other process has made to its copies."""
        try:
            for number, data, head, tail in changes:
                container, items = self._known(number), self._unpack_all(data, 0)
                if isinstance(container, list):
                    container[head : len(container) - tail] = items
                else:
                    refill(container, items)
        except MALFORMED as error:
            _raise_malformed(error)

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
            if tag in values.VIEW_TAGS:
                self._side.note_inexact(_COPIED_VIEW)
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


def _raise_malformed(error: Exception) -> NoReturn:
    raise WireError(f"a malformed value ({type(error).__name__})") from error
