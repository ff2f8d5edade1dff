"""What is not plain data stays where it is, and is lent by number."""

import builtins
from abc import ABC, abstractmethod
from collections import namedtuple
from enum import Enum
from typing import Any, Literal, NamedTuple

from grader.host.protocol import proxies
from grader.host.protocol.proxies import IMMUTABLE, Far, Mirror, Remote, remote_of
from grader.host.protocol.values import as_scalar
from grader.host.protocol.wire import Side, WireError

NAMED_TUPLE = "a named tuple"
"""In place of a class's module. Its fields then stand in place of its special methods."""
BY_CONTENTS = "by-contents:"
"""Among a class's special methods, this marks a comparison that is a plain container's own."""
OF_ENUM = "enum:"
"""In the same place, this marks a class of the module `enum` that it derives from."""


class Shape(NamedTuple):
    """A class as the other side is told of it."""

    name: str
    home: str
    special: str
    bases: tuple[Any, ...]


class ClassOf:
    """In a message: the class itself, whatever this side would make of it as a value."""

    def __init__(self, kind: type) -> None:
        self.kind = kind


class HandleTable(Side, Far, ABC):
    """What this side has lent to the other, and the handles for what the other has lent."""

    def __init__(self) -> None:
        self.common: frozenset[str] = frozenset()
        """The exercise's own modules. Each side has a copy, so their objects cross by value."""
        self._lent: list[Any] = []
        self._lent_numbers: dict[int, int] = {}
        self._classes: list[type] = []
        self._class_numbers: dict[int, int] = {}
        self._handles: dict[int, Any] = {}
        self.references: dict[int, Any] = {}
        self._mirrors: dict[int, type] = {}
        self._theirs: dict[int, int] = {}
        """By `id`: the other side's number for an exception or class that was made anew here."""

    @abstractmethod
    def shape_of(self, kind: type) -> Shape: ...

    @abstractmethod
    def find_class(self, home: str, name: str) -> type | None:
        """This side's own copy of a class, if it has one that it may use."""

    @abstractmethod
    def own_class(self, kind: type) -> type:
        """One of this side's classes, which the other has named. It may refuse."""

    @abstractmethod
    def parts_of(self, error: BaseException) -> list[Any]:
        """An exception's number if it is lent, class, text, arguments and cause."""

    def way_of(self, kind: type) -> Literal["refer", "record"] | None:
        if type(kind) is Mirror or kind is ClassOf or issubclass(kind, (type, BaseException)):
            return "refer"
        is_common = kind.__module__ in self.common
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return "refer"
        if is_common and issubclass(kind, Enum):
            return "refer"
        return "record" if is_common and not issubclass(kind, IMMUTABLE + proxies.MUTABLE) else None

    def new_record(self, kind: Any) -> Any:
        if type(kind) is Mirror or not isinstance(kind, type) or self.way_of(kind) != "record":
            raise WireError("not a class that both sides have")
        return object.__new__(kind)

    def lend(self, value: Any) -> int:
        number = self._lent_numbers.setdefault(id(value), len(self._lent))
        if number == len(self._lent):
            self._lent.append(value)
        return number

    def refer(self, value: Any) -> tuple[str, Any]:
        kind = type(value)
        if kind is ClassOf or issubclass(kind, type):
            return self._refer_to_class(value.kind if kind is ClassOf else value)
        remote = remote_of(value)
        if remote and remote is remote_of(kind):
            remote = self._adopt(value)
        if remote or id(value) in self._theirs:
            return "yours", remote.number if remote else self._theirs[id(value)]
        if issubclass(kind, BaseException):
            return "error", self.parts_of(value)
        if kind.__module__ in self.common and issubclass(kind, Enum):
            return "member", [ClassOf(kind), value.name]
        if issubclass(kind, tuple) and self.is_named_tuple(kind):
            return "named", [ClassOf(kind), *value]
        base = next((base for base in IMMUTABLE if issubclass(kind, base)), None)
        return "object", [self.lend(value), ClassOf(kind), *([plain(value)] if base else [])]

    def _adopt(self, handle: Any) -> Remote:
        """Has the real object made, for a handle that `object.__new__` has made of a mirror."""
        made = self.ask("new", type(handle))
        if type(made) is not type(handle) or not (remote := remote_of(made)):
            raise WireError("not a new object of that class")
        object.__setattr__(handle, "__remote__", remote)
        self._handles[remote.number] = handle
        self.references[id(handle)] = self.references.pop(id(made))
        return remote

    def is_named_tuple(self, kind: type) -> bool:
        """Whether its objects cross as their fields, and are not lent."""
        return id(kind) in self._theirs or kind.__module__ in self.common

    def _refer_to_class(self, kind: type) -> tuple[str, Any]:
        remote = remote_of(kind)
        if remote or id(kind) in self._theirs:
            return "your-class", remote.number if remote else self._theirs[id(kind)]
        number = self._class_numbers.setdefault(id(kind), len(self._classes))
        if number < len(self._classes):
            return "class", number
        self._classes.append(kind)
        *names, bases = self.shape_of(kind)
        return "new-class", [number, *names, *map(ClassOf, bases)]

    def resolve(self, tag: str, body: Any) -> Any:
        match tag, body:
            case "yours", int(number) if number >= 0:
                return self._lent[number]
            case "your-class", int(number) if number >= 0:
                return self.own_class(self._classes[number])
            case "class", int(number):
                return self._mirrors[number]
            case "new-class", [int(number), str(name), str(home), str(special), *bases]:
                made = self.find_class(home, name)
                made = made or self._mirror(number, name, home, special, bases)
                return self._mirrors.setdefault(number, made)
            case "object", [int(number), type() as kind, *value]:
                if number not in self._handles and not issubclass(kind, BaseException):
                    self._handles[number] = proxies.new_handle(kind, Remote(self, number), *value)
                    self.references[id(self._handles[number])] = {"yours": number}
                return self._handles[number]
            case "named", [type() as kind, *items] if type(kind) is not Mirror:
                if len(items) == len(kind._fields):  # type: ignore[attr-defined]
                    return tuple.__new__(kind, items)
            case "member", [type() as kind, str(name)] if issubclass(kind, Enum):
                return kind[name]
            case "error", [int() | None as number, type() as kind, str(text), tuple(args), cause]:
                if number in self._handles:
                    return self._handles[number]
                if issubclass(kind, BaseException):
                    return self._error(number, kind, text, args, cause)
        raise WireError("an unknown tag")

    def _mirror(self, number: int, name: str, home: str, special: str, bases: list[Any]) -> type:
        if not all(issubclass(type(base), type) for base in bases):
            raise WireError("not a class")
        return proxies.mirror(Remote(self, number), name, home, special.split(), bases)

    def adopt_named_tuple(self, number: int, name: str, fields: str) -> type:
        kind: type = namedtuple(name, fields, rename=True)  # type: ignore[misc]
        self._theirs[id(kind)] = number
        return kind

    def _error(
        self, number: int | None, kind: type[BaseException], text: str, args: Any, cause: Any
    ) -> BaseException:
        if type(kind) is Mirror:
            error: BaseException = proxies.new_handle(kind, Remote(self, int(number)))  # type: ignore[arg-type]
            object.__setattr__(error, "args", args)
            error.__text__ = text  # type: ignore[attr-defined]
        else:
            error = new_exception(kind, args, text)
        if issubclass(type(cause), BaseException):
            error.__cause__ = cause
        if number is not None:
            self._handles[number], self._theirs[id(error)] = error, number
        return error


def plain(value: Any) -> Any:
    """A subclass's value, read by its base's own methods."""
    for base in (tuple, frozenset, *proxies.MUTABLE):
        if issubclass(type(value), base):
            return base(dict.items(value) if base is dict else base.__iter__(value))
    return complex(value.real, value.imag) if issubclass(type(value), complex) else as_scalar(value)


def new_exception(kind: type[BaseException], args: tuple[Any, ...], text: str) -> BaseException:
    """It has the given text. Only if its arguments do not give that is it of a subclass."""
    error = None
    if kind.__module__ == "builtins":
        try:
            error = kind(*args)  # Which also sets `errno`, `value` or `code`.
        except (TypeError, ValueError):
            error = None
    if type(error) is not kind:
        error = _bare(kind, args)
    assert error is not None
    if all(type(arg) in (str, int, float) for arg in error.args) and text_of(error) != text:
        error = _bare(type(kind.__name__, (kind,), {"__str__": lambda _: text}), args)
    return error


def _bare(kind: type[BaseException], args: tuple[Any, ...]) -> BaseException:
    error = kind.__new__(kind)
    error.args = args
    return error


def text_of(error: BaseException) -> str:
    try:
        return str(error)[:100_000]
    except Exception:
        return ""


def builtin_base(error: BaseException) -> str:
    """The name of the nearest built-in class that an exception derives from."""
    bases = type(error).__mro__
    return str(next(b.__name__ for b in bases if getattr(builtins, b.__name__, None) is b))


def builtin_exception(name: Any) -> type[BaseException]:
    kind = getattr(builtins, name, None) if type(name) is str else None
    return kind if isinstance(kind, type) and issubclass(kind, BaseException) else Exception
