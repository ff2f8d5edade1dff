"""One end of the conversation between judge and host.

Either side may ask the other to do something, and while it waits for the reply it
answers requests in turn: that is how a callback works. What is not plain data stays
where it is and is lent by number.
"""

import builtins
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from grader.hosts.wire import Packer, Unpacker, WireError, changed, contents

OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": lambda target, names, *values: target(
        *values[len(names) :], **dict(zip(names, values, strict=False))
    ),
    "getattr": getattr,
    "setattr": setattr,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    "eq": lambda one, other: bool(one == other),
    "hash": hash,
    "iter": iter,
    "next": next,
    "len": len,
    "bool": bool,
    "str": str,
    "repr": repr,
}


class Peer(ABC):
    def __init__(self) -> None:
        self._lent: list[Any] = []
        self._lent_numbers: dict[int, int] = {}
        self._handles: dict[int, Handle] = {}
        self._serial = 0

    @abstractmethod
    def send(self, message: list[Any]) -> None: ...

    @abstractmethod
    def receive(self) -> list[Any]: ...

    @abstractmethod
    def perform(self, operation: str, operands: list[Any]) -> Any:
        """Do what the other side asked."""

    @abstractmethod
    def describe(self, error: BaseException) -> dict[str, Any]:
        """What to tell the other side about an exception. Raises it if it is fatal."""

    @abstractmethod
    def rebuild(self, description: Any, args: tuple[Any, ...]) -> BaseException:
        """An exception to raise here for one that was raised on the other side."""

    def ask(self, operation: str, *operands: Any) -> Any:
        packer = Packer(self.refer)
        request = packer.pack_all(operands)
        serial = self._serial = self._serial + 1
        self.send(["do", serial, operation, request])
        while (message := self.receive())[0] == "do":
            self.answer(message)
        if len(message) != 5 or message[:2] != ["done", serial]:
            raise WireError("not the reply that was due")
        _, _, changes, data, error = message
        unpacker = Unpacker(self.resolve, packer.containers)
        unpacker.apply(changes)
        value = unpacker.unpack(data)
        if error is None:
            return value
        raise self.rebuild(error, value if type(value) is tuple else ())

    def answer(self, message: list[Any]) -> None:
        if len(message) != 4 or type(message[2]) is not str or type(message[3]) is not list:
            raise WireError("not a request")
        _, serial, operation, request = message
        unpacker = Unpacker(self.resolve)
        operands = [unpacker.unpack(data) for data in request]
        before = [contents(container) for container in unpacker.containers]
        error = None
        try:
            value = self.perform(operation, operands)
        except BaseException as raised:
            error = self.describe(raised)
            value = tuple(arg if _is_simple(arg) else None for arg in raised.args)
        packer = Packer(self.refer, unpacker.containers)
        changes = [[n, packer.pack_all(new)] for n, new in changed(unpacker.containers, before)]
        self.send(["done", serial, changes, packer.pack(value), error])

    def refer(self, value: Any) -> Any:
        if type(value) is Handle and value._peer is self:
            return {"yours": value._number}
        number = self._lent_numbers.setdefault(id(value), len(self._lent))
        if number == len(self._lent):
            self._lent.append(value)
        return {"mine": number}

    def resolve(self, tag: str, number: Any) -> Any:
        if type(number) is int and number >= 0:
            if tag == "yours":
                return self._lent[number]
            if tag == "mine":
                return self._handles.setdefault(number, Handle(self, number))
        raise WireError("an unknown tag")


def _is_simple(value: Any) -> bool:
    """Whether an exception's argument can cross without lending anything."""
    if type(value) in (tuple, list):
        return all(type(item) in (int, float, str, bool) for item in value)
    return type(value) in (int, float, str, bool, bytes)


def builtin_base(error: BaseException) -> str:
    """The name of the nearest built-in class that an exception derives from."""
    return next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")


def builtin_exception(name: Any) -> type[BaseException]:
    kind = getattr(builtins, name, None) if type(name) is str else None
    return kind if isinstance(kind, type) and issubclass(kind, BaseException) else Exception


def _forward(operation: str) -> Callable[..., Any]:
    return lambda handle, *operands: handle._peer.ask(operation, handle, *operands)


class Handle:
    """An object that lives on the other side. It never equals a plain value."""

    __slots__ = ("_number", "_peer")
    _number: int
    _peer: Peer

    def __init__(self, peer: Peer, number: int) -> None:
        object.__setattr__(self, "_peer", peer)
        object.__setattr__(self, "_number", number)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._peer.ask("call", self, tuple(kwargs), *kwargs.values(), *args)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in self.__slots__:
            raise AttributeError(name)
        return self._peer.ask("getattr", self, name)

    def __eq__(self, other: object) -> bool:
        return type(other) is Handle and self._peer.ask("eq", self, other) is True

    def __deepcopy__(self, memo: Any) -> "Handle":
        return self

    __setattr__ = _forward("setattr")
    __getitem__ = _forward("getitem")
    __setitem__ = _forward("setitem")
    __hash__ = _forward("hash")
    __iter__ = _forward("iter")
    __next__ = _forward("next")
    __len__ = _forward("len")
    __bool__ = _forward("bool")
    __str__ = _forward("str")
    __repr__ = _forward("repr")
