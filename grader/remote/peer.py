"""One end of the conversation between judge and host.

Either side may ask the other to do something, and while it waits for the reply it
answers requests in turn: that is how a callback works.
"""

from _thread import RLock  # type: ignore[attr-defined,unused-ignore]
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from grader.remote.containers import changed, contents_of_each
from grader.remote.handles import Lender
from grader.remote.shared import Kept, survivors
from grader.remote.wire import Packer, Side, Unpacker, WireError

_SCALARS = (int, float, str, bool, type(None))
_PLAIN = Packer(Side())


def call(target: Any, names: Sequence[str], *values: Any) -> Any:
    """The operation "call": the values of the named arguments come first."""
    return target(*values[len(names) :], **dict(zip(names, values, strict=False)))


def special(target: Any, name: str, *args: Any) -> Any:
    """The operation "special": a special method, looked up on the class as Python does."""
    if not any(vars(base).get(name) for base in type(target).__mro__):
        raise TypeError(f"{type(target).__name__!r} object has no {name}")
    owner = next(base for base in type(target).__mro__ if name in vars(base))
    method = vars(owner)[name]
    bind = getattr(type(method), "__get__", None)
    return (bind(method, target, type(target)) if bind else method)(*args)


def _place_of(value: tuple[Any, ...], operands: list[Any], packed: list[Any]) -> list[int] | None:
    """For a tuple that is an argument, or an item of one. So `f(pairs) is pairs[0]` holds."""
    for number, operand in enumerate(operands if value else ()):
        if type(packed[number]) is dict and packed[number].keys() != {"tuple"}:
            continue  # On the other side it is something else, such as a stand-in.
        if operand is value:
            return [number]
        for position, item in enumerate(operand if type(operand) in (list, tuple) else ()):
            if item is value:
                return [number, position]
    return None


def _operand(operands: Sequence[Any], data: Any) -> Any:
    if type(data) is not dict or "operand" not in data:
        return None
    found: Any = operands
    try:
        for step in data["operand"][:2]:
            found = found[step] if type(found) in (list, tuple) else None
    except (TypeError, LookupError):
        raise WireError("not an argument") from None
    if type(found) is not tuple:
        raise WireError("not a tuple")
    return found


class Peer(Lender):
    keeps = False
    """Whether it holds on to containers between calls, when the other side leads."""

    def __init__(self) -> None:
        super().__init__()
        self.serial = 0
        self._turn = RLock()  # Threads on either side take turns.
        self._kept: list[Any] = []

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

    def as_sent(self, operands: Sequence[Any]) -> Sequence[Any]:
        return operands

    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self.ask("call", target, tuple(kwargs), *kwargs.values(), *args)

    def exchange(self, operation: str, operands: Sequence[Any], kept: list[Kept] | None) -> Any:
        """A request and its reply. `kept` holds the table of a request that leads."""
        packer = Packer(self, kept[0].containers if kept else ())
        changes = packer.pack_changes(kept[0].before) if kept and packer.containers else None
        serial = self.serial = self.serial + 1
        request = ["do", serial, operation, packer.pack_all(self.as_sent(operands))]
        self.send([*request, changes] if kept else request)
        while (message := self.receive())[0] == "do":
            self.answer(message)
        if len(message) != 6 or message[0] != "done" or message[1] != serial:
            raise WireError("not the reply that was due")
        _, _, changes, data, error, numbers = message
        if not (changes or error or numbers or type(data) in (list, dict)):
            if kept and kept[0].containers:
                kept[0] = Kept()
            return data
        unpacker = Unpacker(self, packer.containers)
        if changes:
            unpacker.apply(changes)
        value = _operand(operands, data) or unpacker.unpack(data)
        if kept and (numbers or kept[0].containers):
            try:
                kept[0] = Kept([unpacker.containers[number] for number in numbers])
            except (TypeError, IndexError):
                raise WireError("not containers of this call") from None
        if error is None:
            return value
        raise self.rebuild(error, value)

    def answer(self, message: list[Any]) -> None:
        leads = len(message) == 5 and self.keeps
        if len(message) != 4 + leads or (type(message[2]), type(message[3])) != (str, list):
            raise WireError("not a request")
        reply, containers = self._reply(message, leads)
        message.clear()  # Its lists are the arguments, and `survivors` counts who refers to them.
        numbers = survivors(containers) if leads else []
        if leads:
            self._kept = [containers[number] for number in numbers]
        self.send([*reply, numbers])

    def _reply(self, message: list[Any], leads: bool) -> tuple[list[Any], list[Any]]:
        unpacker = Unpacker(self, self._kept if leads and message[4] is not None else ())
        if leads:
            self._kept = []
            if message[4]:
                unpacker.apply(message[4])
        operands = unpacker.unpack_all(list(message[3]))
        before = contents_of_each(unpacker.containers)
        error = None
        try:
            value = self.perform(message[2], operands)
        except BaseException as raised:
            error, value = self.describe(raised), raised
        if type(value) in _SCALARS and not changed(unpacker.containers, before):
            return ["done", message[1], [], _PLAIN.pack(value), None], unpacker.containers
        packer = Packer(self, unpacker.containers)
        try:
            changes = packer.pack_changes(before)
            is_given = type(value) is tuple and self.keeps
            place = _place_of(value, operands, message[3]) if is_given else None
            data = {"operand": place} if place else packer.pack(value)
            return ["done", message[1], changes, data, error], packer.containers
        finally:
            del value  # An exception's traceback leads back to this frame.
