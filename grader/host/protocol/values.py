"""Converts immutable values that JSON lacks, such as tuples and dates, to and from simple parts.

Judge and host send such a value as a tag that names its type, and a list of parts. A library is
imported only when one of its values arrives.
"""

import sys
from collections import ChainMap, UserDict, UserList, deque
from collections.abc import Callable
from importlib import import_module
from types import MappingProxyType
from typing import Any

from grader.host.protocol.containers import check_hash_spread
from grader.host.protocol.set_order import set_source

_SCALARS: dict[type, Callable[[Any], Any]] = {
    int: int.__index__,
    float: float.__float__,
    str: str.__str__,
    bytes: lambda value: bytes(memoryview(value)),
}
_VIEWS = {type({}.keys()): "keys", type({}.values()): "values", type({}.items()): "items"}
VIEW_TAGS = frozenset(_VIEWS.values())
_CONSTANTS = {
    "NotImplemented": ("builtins", "NotImplemented"),
    "Ellipsis": ("builtins", "Ellipsis"),
    # `dataclasses` tells its fields apart by comparing with these.
    **{name: ("dataclasses", name) for name in ("MISSING", "_FIELD")},
    **{name: ("dataclasses", name) for name in ("_FIELD_CLASSVAR", "_FIELD_INITVAR")},
}
_EXACT_LIBRARIES = {
    *("builtins", "collections", "datetime", "decimal", "fractions"),
    *("numpy", "pathlib", "uuid", "zoneinfo"),
}
_PLAIN_BASES = (
    *(*_SCALARS, complex, tuple, frozenset, list, dict, set, bytearray),
    *(deque, UserDict, UserList, ChainMap),
)
_DAY = ("year", "month", "day")
_TIME = ("hour", "minute", "second", "microsecond")
_MAX_NUMBER_SIZE = 100_000
"""The limit on a fraction's bits, and on a decimal's length and exponent."""


def as_scalar(value: Any) -> Any:
    """Return a value as an exact int, float, str, bytes or bool, or None if it is not a scalar.

    A subclass's value is read with the base class's own method, so none of the student's code runs.
    """
    kind = type(value)
    for base, plain in _SCALARS.items():
        if issubclass(kind, base):
            return plain(value)
    return value.item() if is_numpy_scalar(value) else None


def is_numpy_scalar(value: Any) -> bool:
    """Return whether a value is one of NumPy's own numbers or booleans, of at most 64 bits."""
    kind = type(value)
    is_numpys = kind.__module__ == "numpy" and _is_a(kind, "numpy", "generic")
    return is_numpys and value.dtype.kind in "biuf" and value.itemsize <= 8


def loses_its_class(kind: type) -> bool:
    """Return whether a class's objects reach the other process as a plainer class.

    An object of a subclass of `list`, for example, arrives as a list.
    """
    if kind in (UserDict, UserList, ChainMap, MappingProxyType):
        return True
    if str(kind.__module__).partition(".")[0] in _EXACT_LIBRARIES:
        return False
    libraries = {str(base.__module__).partition(".")[0] for base in kind.__mro__}
    is_derived = not libraries.isdisjoint(_EXACT_LIBRARIES - {"builtins", "collections"})
    return is_derived or issubclass(kind, _PLAIN_BASES)


def as_parts(value: Any) -> tuple[str, list[Any]] | None:
    """Split an immutable value for sending: `range(3)` gives `("range", [0, 3, 1])`.

    Return None if values of its type are not sent in this way.
    """
    kind = type(value)
    if issubclass(kind, (tuple, frozenset)):
        return "tuple" if issubclass(kind, tuple) else "frozenset", list(value)
    if issubclass(kind, (UserDict, ChainMap, MappingProxyType)):
        return "mapping", list(value.items())
    if issubclass(kind, UserList):
        return "sequence", list(value)
    if issubclass(kind, complex):
        return "complex", [value.real, value.imag]
    if kind in (range, slice):
        return kind.__name__, [value.start, value.stop, value.step]
    if is_numpy_scalar(value):
        return "numpy", [value.dtype.str, value.item()]
    for name, (module, attribute) in _CONSTANTS.items():
        if value is getattr(sys.modules.get(module), attribute, None):
            return "constant", [name]
    if view := next((tag for base, tag in _VIEWS.items() if issubclass(kind, base)), None):
        return view, list(value)
    for module, name, parts in _LIBRARY_TYPES:
        if _is_a(kind, module, name):
            return name.lower(), parts(value)
    return None


def _is_a(kind: type, module: str, name: str) -> bool:
    """Return whether `kind` derives from a library's class, without importing the library."""
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(kind, base)


def _attributes(*names: str) -> Callable[[Any], list[Any]]:
    return lambda value: [getattr(value, name) for name in names]


def _with_zone(*names: str) -> Callable[[Any], list[Any]]:
    """Return a function that splits a time into the named fields, its time zone and its fold.

    A custom `tzinfo` is replaced by its fixed offset.
    """

    def parts(value: Any) -> list[Any]:
        zone, offset = value.tzinfo, value.utcoffset()
        if not (_is_a(type(zone), "datetime", "timezone") or _is_named_zone(zone)):
            zone = None if offset is None else sys.modules["datetime"].timezone(offset)
        return [*_attributes(*names)(value), zone, value.fold]

    return parts


def _slots_of(field: Any) -> list[Any]:
    return [getattr(field, name) for name in sys.modules["dataclasses"].Field.__slots__]


def _is_named_zone(zone: Any) -> bool:
    return _is_a(type(zone), "zoneinfo", "ZoneInfo") and bool(zone.key)


_LIBRARY_TYPES: tuple[tuple[str, str, Callable[[Any], list[Any]]], ...] = (
    ("fractions", "Fraction", _attributes("numerator", "denominator")),
    ("decimal", "Decimal", lambda value: [str(value)]),
    ("datetime", "datetime", _with_zone(*_DAY, *_TIME)),
    ("datetime", "date", _attributes(*_DAY)),
    ("datetime", "time", _with_zone(*_TIME)),
    ("datetime", "timedelta", _attributes("days", "seconds", "microseconds")),
    ("datetime", "timezone", lambda value: list(value.__getinitargs__())),
    ("zoneinfo", "ZoneInfo", _attributes("key")),
    ("dataclasses", "Field", _slots_of),
    ("uuid", "UUID", _attributes("hex")),
    ("pathlib", "Path", lambda value: [str(value)]),
    ("pathlib", "PurePosixPath", lambda value: [str(value)]),
    ("pathlib", "PureWindowsPath", lambda value: [str(value)]),
)


def _build_fraction(parts: list[Any]) -> Any:
    if any(int.bit_length(part) > _MAX_NUMBER_SIZE for part in parts):
        raise ValueError("a fraction that is too large")
    numerator, denominator = parts
    return import_module("fractions").Fraction(numerator, denominator)


def _build_decimal(parts: list[Any]) -> Any:
    (text,) = parts
    number = import_module("decimal").Decimal(str.strip(text))
    if len(text) > _MAX_NUMBER_SIZE or abs(number.adjusted()) > _MAX_NUMBER_SIZE:
        raise ValueError("a decimal that is too large")
    return number


def _build_field(parts: list[Any]) -> Any:
    field = import_module("dataclasses").field()
    for name, part in zip(field.__slots__, parts, strict=True):
        setattr(field, name, MappingProxyType(part) if name == "metadata" else part)
    return field


def _build_numpy_scalar(parts: list[Any]) -> Any:
    kind, number = parts
    if "numpy" not in sys.modules:  # The exercise does not allow it, and only the suite uses it.
        return number
    dtype = sys.modules["numpy"].dtype(str(kind))
    if dtype.kind not in "biuf" or type(number) not in (bool, int, float):
        raise ValueError("not a number")
    return dtype.type(number)


def _build_constant(parts: list[Any]) -> Any:
    module, name = _CONSTANTS[parts[0]]
    return getattr(import_module(module), name)


def _builder(module: str, name: str) -> Callable[[list[Any]], Any]:
    """Return a function that builds a library class's value from the parts that were sent."""

    def make(parts: list[Any]) -> Any:
        if any(type(part) in (bytes, list, dict) for part in parts):
            raise ValueError("not the parts of such a value")  # Bytes would be pickled state.
        named = {"fold": parts.pop()} if name in ("datetime", "time") else {}
        return getattr(import_module(module), name)(*parts, **named)

    return make


def _build_mapping(pairs: list[Any]) -> Any:
    check_hash_spread([key for key, _ in pairs])
    return dict(pairs)


MAKERS: dict[str, Callable[[list[Any]], Any]] = {
    **{name.lower(): _builder(module, name) for module, name, _ in _LIBRARY_TYPES},
    "tuple": tuple,
    "frozenset": lambda items: frozenset(set_source(check_hash_spread(items))),
    "complex": lambda parts: complex(*parts),
    "range": lambda parts: range(*parts),
    "slice": lambda parts: slice(*parts),
    "constant": _build_constant,
    "field": _build_field,
    "numpy": _build_numpy_scalar,
    "keys": lambda items: dict.fromkeys(check_hash_spread(items)).keys(),
    "values": lambda items: dict(enumerate(items)).values(),
    "items": lambda pairs: _build_mapping(pairs).items(),
    "mapping": _build_mapping,
    "sequence": list,
    "fraction": _build_fraction,
    "decimal": _build_decimal,
}
"""For each tag, the function that builds the value from its parts."""
