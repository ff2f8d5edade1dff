"""One end of the conversation between judge and host.

Either side may ask the other to do something, and while it waits for the reply it answers
requests in turn: that is how a callback works. See "The wire" in docs/architecture.md.
"""

from _thread import RLock  # type: ignore[attr-defined,unused-ignore]
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from grader.host.protocol.handles import HandleTable
from grader.host.protocol.shared_containers import SharedContainers
from grader.host.protocol.wire import MALFORMED, Packer, Unpacker, WireError, is_atom

REQUESTS = ("do", "aside")
"""An aside is made while another message is half packed or unpacked, as when a handle is put
into a set and must be hashed. It has containers of its own, so that it disturbs no numbering."""


def call(target: Any, names: Sequence[str] | None, *values: Any) -> Any:
    """The operation "call": the values of the named arguments come first."""
    if not names:
        return target(*values)
    return target(*values[len(names) :], **dict(zip(names, values, strict=False)))


def special(target: Any, name: str, *args: Any) -> Any:
    """The operation "special": a special method, looked up on the class as Python does."""
    if not any(vars(base).get(name) for base in type(target).__mro__):
        raise TypeError(f"{type(target).__name__!r} object has no {name}")
    owner = next(base for base in type(target).__mro__ if name in vars(base))
    method = vars(owner)[name]
    bind = getattr(type(method), "__get__", None)
    return (bind(method, target, type(target)) if bind else method)(*args)


class Peer(HandleTable):
    is_host = False
    """A host's requests are callbacks."""

    def __init__(self) -> None:
        super().__init__()
        self.serial = 0
        """How many requests this side has made."""
        self.shared = SharedContainers()
        self.packer: type[Packer] = Packer
        self._turn = RLock()
        self._asides = 0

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
    def rebuild(self, description: Any, error: Any) -> BaseException:
        """An exception to raise here for one that was raised on the other side."""

    def to_rest(self) -> list[int]:
        """The shared containers that both sides are to stop comparing. The judge decides."""
        return []

    def as_sent(self, operands: Sequence[Any]) -> Sequence[Any]:
        return operands

    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self.ask("call", target, tuple(kwargs) or None, *kwargs.values(), *args)

    def exchange(self, operation: str, operands: Sequence[Any]) -> Any:
        """Send a request, and give the value of its reply or raise its exception."""
        kind, shared = ("aside", SharedContainers()) if self._asides else ("do", self.shared)
        serial = self.serial = self.serial + 1
        known = len(shared.containers)
        splices, packed = self._pack(shared, self.as_sent(operands))
        news = self._news(shared, splices, known, self.is_host) if shared.containers else None
        self.send([kind, serial, operation, packed, news])
        while (message := self.receive())[0] in REQUESTS:
            self.answer(message)
        if len(message) != 5 or message[0] != "done" or message[1] != serial:
            raise WireError("not the reply that was due")
        _, _, data, error, news = message
        if news is None and is_atom(data):
            value = data
        elif type(data) is dict and "operand" in data:
            self._unpack(shared, news, [])
            value = _operand(operands, data["operand"])
        else:
            (value,) = self._unpack(shared, news, [data])
        if error is None:
            return value
        raise self.rebuild(error, value)

    def answer(self, message: list[Any]) -> None:
        """Carry out one of the other side's requests, and reply."""
        if len(message) != 5 or (type(message[2]), type(message[3])) != (str, list):
            raise WireError("not a request")
        is_aside = message[0] == "aside"
        shared = SharedContainers() if is_aside else self.shared
        self._asides += is_aside
        try:
            reply, splices = self._reply(message, shared)
        finally:
            self._asides -= is_aside
        message.clear()  # Its lists are the arguments, which would seem to be still in use.
        known = len(shared.containers)
        self.send([*reply, self._news(shared, splices, known, not self.is_host) if known else None])

    def _reply(self, message: list[Any], shared: SharedContainers) -> tuple[list[Any], list[Any]]:
        _, serial, operation, packed, news = message
        operands = self._unpack(shared, news, list(packed))
        error = None
        try:
            value = self.perform(operation, operands)
        except BaseException as raised:
            error, value = self.describe(raised), raised
        if not shared.containers and is_atom(value):
            return ["done", serial, value, error], []
        try:
            place = _place_of(value, operands, packed) if type(value) is tuple else None
            splices, (data,) = self._pack(shared, [None if place else value])
            return ["done", serial, {"operand": place} if place else data, error], splices
        finally:
            del value  # An exception's traceback leads back to this frame.

    def _pack(self, shared: SharedContainers, values: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        """The changes in the shared containers, and then the values, as JSON data."""
        packer = self.packer(self, shared.containers, shared.numbers)
        self._asides += 1
        try:
            splices: list[Any] = shared.splices() if shared.containers else []
            if splices:
                splices = [[number, packer.pack_all(new), *ends] for number, new, *ends in splices]
            packed = packer.pack_all(values)
            if shared.containers:
                shared.note()
            return splices, packed
        finally:
            self._asides -= 1

    def _news(
        self, shared: SharedContainers, splices: list[Any], below: int, is_callback: bool
    ) -> list[Any] | None:
        """The last part of a message: which containers are changed, released and put to rest."""
        # Callbacks come in thousands. They look again only once there are new containers.
        is_due = below > (shared.last_looked_below if is_callback else 0)
        released = shared.release_unused(below) if is_due else []
        if resting := self.to_rest() if shared is self.shared else []:
            shared.rest(resting)
        return [splices, released, resting] if splices or released or resting else None

    def _unpack(self, shared: SharedContainers, news: Any, packed: list[Any]) -> list[Any]:
        unpacker = Unpacker(self, shared.containers)
        self._asides += 1
        try:
            splices, released, resting = news or ((), (), ())
            if splices:
                unpacker.apply(splices)
            values = unpacker.unpack_all(packed)
            if released is True:
                shared.release_all()
            elif news or shared.containers:
                shared.note(splices)
                shared.release(released or ())
                shared.rest(resting)
            return values
        except MALFORMED as error:
            raise WireError("not containers that both sides hold") from error
        finally:
            self._asides -= 1


def _place_of(value: tuple[Any, ...], operands: list[Any], packed: list[Any]) -> list[int] | None:
    """Where a tuple stands among the arguments, so that `f(pairs) is pairs[0]` can hold."""
    for number, operand in enumerate(operands if value else ()):
        if type(packed[number]) is dict and packed[number].keys() - {"tuple", "same", "kept"}:
            continue  # On the other side it is something else, such as a stand-in.
        if operand is value:
            return [number]
        for position, item in enumerate(operand if type(operand) in (list, tuple) else ()):
            if item is value:
                return [number, position]
    return None


def _operand(operands: Sequence[Any], place: Any) -> Any:
    """The tuple that `_place_of` found on the other side."""
    found: Any = operands
    try:
        for step in place[:2]:
            found = found[step] if type(found) in (list, tuple) else None
    except (TypeError, LookupError):
        raise WireError("not an argument") from None
    if type(found) is not tuple or found is operands:
        raise WireError("not a tuple")
    return found
