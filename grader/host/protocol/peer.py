"""One end of the connection between a judge and a host: it makes requests and answers them.

Either end may ask the other to do something. While it waits for the reply it answers any requests
that arrive, which is how a callback works. See docs/protocol.md.
"""

from _thread import RLock  # type: ignore[attr-defined,unused-ignore]
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from grader.host.protocol.pickled import PickledOperands
from grader.host.protocol.references import ReferenceTable
from grader.host.protocol.shared_containers import SharedContainers
from grader.host.protocol.wire import MALFORMED, Packer, Unpacker, WireError, is_atom

REQUESTS = ("do", "aside")
"""The tags of the two kinds of request.

"do" is an ordinary request. "aside" is a nested one, made while another message is half packed or
unpacked, as when a proxy is put into a set and must be hashed. A nested request has its own table
of containers, so that it does not disturb their numbering.
"""


def call(target: Any, names: Sequence[str] | None, *values: Any) -> Any:
    """Call `target` with `values` as its arguments, and return the result.

    The first `len(names)` values are passed as keyword arguments with those names. The rest are
    positional.
    """
    if not names:
        return target(*values)
    return target(*values[len(names) :], **dict(zip(names, values, strict=False)))


def special(target: Any, name: str, *args: Any) -> Any:
    """Call a special method such as `__len__`, looking it up on the class as Python does."""
    if not any(vars(base).get(name) for base in type(target).__mro__):
        raise TypeError(f"{type(target).__name__!r} object has no {name}")
    owner = next(base for base in type(target).__mro__ if name in vars(base))
    method = vars(owner)[name]
    bind = getattr(type(method), "__get__", None)
    return (bind(method, target, type(target)) if bind else method)(*args)


class Peer(ReferenceTable):
    """The base class of the judge's and the host's ends of their connection."""

    is_host = False
    """Whether this is the host's end, whose requests are callbacks to the test."""

    def __init__(self) -> None:
        super().__init__()
        self.serial = 0
        """How many requests this end has made."""
        self.shared = SharedContainers()
        self.packer: type[Packer] = Packer
        self._pickled: PickledOperands | None = None
        """In a host: the current request's operands, if their containers have no numbers yet."""
        self._request_lock = RLock()
        self._nesting = 0
        """Above 0 while a message is packed or unpacked, or a nested request is answered.

        Any request that is made then is a nested one.
        """

    @abstractmethod
    def send(self, message: list[Any]) -> None: ...

    @abstractmethod
    def receive(self) -> list[Any]: ...

    @abstractmethod
    def perform(self, operation: str, operands: list[Any]) -> Any:
        """Perform an operation that the other process has requested, and return its result."""

    @abstractmethod
    def describe(self, error: BaseException) -> dict[str, Any]:
        """Return the data that tells the other process about an exception that was raised here.

        If the other process must not be able to catch the exception, raise it again instead.
        """

    @abstractmethod
    def rebuild(self, description: Any, error: Any) -> BaseException:
        """Return the exception to raise here for one that was raised in the other process."""

    def notify(self, message: list[Any]) -> None:
        """Send a message that needs no reply, ahead of any output that is waiting."""
        self.send(message)

    def containers_to_suspend(self) -> list[int]:
        """Return the numbers of the containers in which to stop looking for changes.

        Judge and host each have a copy of these containers, and comparing them for every message
        can get too slow. Only the judge ever returns any.
        """
        return []

    def operands_to_send(self, operands: Sequence[Any]) -> Sequence[Any]:
        """Return the arguments to send in a request to the other process.

        They are unchanged here, but a subclass may replace some of them.
        """
        return operands

    def pickle(self, operands: Sequence[Any]) -> str:
        """Return the operands as a pickle, or "" to send them as JSON. See `pickled.py`."""
        return ""

    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Call the real object behind the proxy `target`, and return the result."""
        return self.ask("call", target, tuple(kwargs) or None, *kwargs.values(), *args)

    def exchange(self, operation: str, operands: Sequence[Any]) -> Any:
        """Send a request and wait for the reply. Return its value, or raise its exception."""
        kind, shared = ("aside", SharedContainers()) if self._nesting else ("do", self.shared)
        serial = self.serial = self.serial + 1
        if self._pickled:
            self.share_pickled_operands()
        known, sent = len(shared.containers), self.operands_to_send(operands)
        packed: str | list[Any] = "" if known or self._nesting else self.pickle(sent)
        update = None
        if not packed:
            changes, packed = self._pack(shared, sent)
            if known:
                update = self._container_update(shared, changes, known, self.is_host)
        self.send([kind, serial, operation, packed, update])
        while (message := self.receive())[0] in REQUESTS:
            self.answer(message)
        if len(message) != 5 or message[0] != "done" or message[1] != serial:
            raise WireError("not the reply that was due")
        _, _, data, error, update = message
        if update is None and is_atom(data):
            value = data
        elif type(data) is dict and "operand" in data:
            self._unpack(shared, update, [])
            value = _operand_at(operands, data["operand"])
        else:
            (value,) = self._unpack(shared, update, [data])
        if error is None:
            return value
        raise self.rebuild(error, value)

    def answer(self, message: list[Any]) -> None:
        """Carry out a request from the other process, and send the reply."""
        if len(message) != 5 or type(message[2]) is not str:
            raise WireError("not a request")
        if type(message[3]) is not list and not self.is_host:  # A host's pickle could run any code.
            raise WireError("not a list of operands")
        is_nested = message[0] == "aside"
        shared = SharedContainers() if is_nested else self.shared
        step = 1 if is_nested else 0
        self._nesting += step
        try:
            reply, changes = self._reply(message, shared)
        finally:
            self._nesting -= step
        message.clear()  # Otherwise the arguments in it would seem to be still in use.
        known = len(shared.containers)
        update = self._container_update(shared, changes, known, not self.is_host) if known else None
        self.send([*reply, update])

    def _reply(self, message: list[Any], shared: SharedContainers) -> tuple[list[Any], list[Any]]:
        """Carry out the other process's request, and return two parts of the reply.

        The first is the reply message without its last field. The second lists the changes to the
        containers that both processes hold, from which that field is made.
        """
        _, serial, operation, packed, update = message
        if type(packed) is list:
            operands = self._unpack(shared, update, list(packed))
        else:
            self._pickled = PickledOperands(packed)
            operands = self._pickled.values
            packed = [None] * len(operands)  # None of them stands for another value.
        error = None
        try:
            value = self.perform(operation, operands)
        except BaseException as raised:
            error, value = self.describe(raised), raised
        if self._pickled and not self._pickled.are_untouched():
            self.share_pickled_operands()
        self._pickled = None
        if not shared.containers and is_atom(value):
            return ["done", serial, value, error], []
        try:
            place = _find_among_operands(value, operands, packed) if type(value) is tuple else None
            changes, (data,) = self._pack(shared, [None if place else value])
            return ["done", serial, {"operand": place} if place else data, error], changes
        finally:
            del value  # Avoid a cycle: an exception's traceback refers to this frame.

    def share_pickled_operands(self) -> None:
        """Have both ends number the containers that came as a pickle, if there are any."""
        operands, self._pickled = self._pickled, None
        if operands and operands.watched.containers:
            self.shared.adopt(operands.watched)
            self.notify(["kept"])

    def _pack(self, shared: SharedContainers, values: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        """Return JSON data for the changes to containers that both ends hold, and for `values`."""
        packer = self.packer(self, shared.containers, shared.numbers)
        count = len(shared.containers)
        self._nesting += 1
        try:
            changes: list[Any] = shared.find_changes() if shared.containers else []
            if changes:
                changes = [[number, packer.pack_all(new), *ends] for number, new, *ends in changes]
            packed = packer.pack_all(values)
            if len(shared.containers) > count:
                shared.note()
            return changes, packed
        finally:
            self._nesting -= 1

    def _container_update(
        self, shared: SharedContainers, changes: list[Any], below: int, is_callback: bool
    ) -> list[Any] | None:
        """Return a message's last field, which is about the containers that both ends hold.

        The field says which of them have changed, which this process no longer uses, and which are
        no longer to be searched for changes. Return None if there is nothing to say.
        """
        # There can be thousands of callbacks, so they look for unused containers only when there
        # are new ones.
        is_due = below > (shared.last_release_limit if is_callback else 0)
        released = shared.release_unused(below) if is_due else []
        suspended = self.containers_to_suspend() if shared is self.shared else []
        if suspended:
            shared.suspend(suspended)
        return [changes, released, suspended] if changes or released or suspended else None

    def _unpack(self, shared: SharedContainers, update: Any, packed: list[Any]) -> list[Any]:
        """Return the values for the JSON data `packed`, from a message that has arrived.

        Also apply `update`, the message's news about the containers that both ends hold.
        """
        unpacker = Unpacker(self, shared.containers)
        count = len(shared.containers)
        self._nesting += 1
        try:
            changes, released, suspended = update or ((), (), ())
            if changes:
                unpacker.apply(changes)
            values = unpacker.unpack_all(packed)
            if released is True:
                shared.release_all()
            elif update or len(shared.containers) > count:
                shared.note(changes)
                shared.release(released or ())
                shared.suspend(suspended)
            return values
        except MALFORMED as error:
            raise WireError("not containers that both sides hold") from error
        finally:
            self._nesting -= 1


def _find_among_operands(
    value: tuple[Any, ...], operands: list[Any], packed: list[Any]
) -> list[int] | None:
    """Return the indexes at which the returned tuple `value` is found in a call's arguments.

    Return None if it is not there. Otherwise the reply can refer to the caller's own tuple, so that
    `f(pairs) is pairs[0]` can be true.
    """
    if not value:
        return None
    for number, operand in enumerate(operands):
        if type(packed[number]) is dict and packed[number].keys() - {"tuple", "same", "kept"}:
            continue  # The caller's operand was not this value, but a reference to it.
        if operand is value:
            return [number]
        if type(operand) in (list, tuple):
            for position, item in enumerate(operand):
                if item is value:
                    return [number, position]
    return None


def _operand_at(operands: Sequence[Any], place: Any) -> Any:
    """Return the tuple at the indexes `place` in the arguments of a request that we sent.

    The other process replies with such indexes if a call returns a tuple that it was given. Raise
    WireError if they lead to no tuple.
    """
    found: Any = operands
    try:
        for step in place[:2]:
            found = found[step] if type(found) in (list, tuple) else None
    except (TypeError, LookupError):
        raise WireError("not an argument") from None
    if type(found) is not tuple or found is operands:
        raise WireError("not a tuple")
    return found
