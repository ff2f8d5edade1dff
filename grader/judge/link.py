"""The judge's end of the channel. It believes nothing that a host says."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from grader.course.calls import Call
from grader.games import GAMES
from grader.hosts.peer import OPERATIONS, Handle, Peer, builtin_base
from grader.hosts.wire import Packer, Unpacker, WireError
from grader.judge.raised import Raised
from grader.judge.standin import StandIn
from grader.sandbox.host import Host, Stopped
from grader.submissions.model import Source

_MAX_NESTING = 50


class Link(Peer):
    def __init__(
        self, host: Host, sources: Mapping[str, Source], printed: Callable[[str, str], None]
    ) -> None:
        super().__init__()
        self.host = host
        self.stopped: Stopped | None = None
        """Kept, so that a test which swallows the exception still does not pass."""
        self.callbacks = 0
        self.on_step: Callable[[list[Any]], None] | None = None
        self._sources = sources
        self._printed = printed
        self._asking: list[str] = []

    def send(self, message: list[Any]) -> None:
        self.host.send(message)

    def receive(self) -> list[Any]:
        while True:
            match message := self.host.receive():
                case ["printed", "out" | "err" as stream, str(text)]:
                    self._printed(stream, text)
                case ["step", *_] if self.on_step:
                    self.on_step(message)
                case ["too-deep"]:
                    self.host.fail("error", "gave back a value that is nested too deeply")
                case _:
                    return message

    def ask(self, operation: str, *operands: Any) -> Any:
        self._asking.append(operation)
        try:
            if len(self._asking) > _MAX_NESTING:
                self.host.fail("error", "nested its callbacks too deeply")
            try:
                return super().ask(operation, *operands)
            except WireError:
                self.host.garbled()
        except BaseException as error:
            if isinstance(error, Stopped):
                self.stopped = self.stopped or error
            elif Raised.of(error) is None:
                self.host.stop()  # Interrupted in mid-conversation: the two are out of step.
            raise
        finally:
            self._asking.pop()

    def ask_each(self, calls: Sequence[Call]) -> list[tuple[Any, Raised | None, str]]:
        """For each call: its value, what it raised, and what it printed."""
        self.send(["each", [[call.function, call.packed] for call in calls]])
        match self.receive():
            case ["answers", list(rows)] if len(rows) == len(calls):
                with contextlib.suppress(WireError):
                    return list(map(self._read_answer, rows))
        self.host.garbled()

    def _read_answer(self, row: Any) -> tuple[Any, Raised | None, str]:
        match row:
            case [data, error, str(printed)]:
                raised = None if error is None else Raised.from_wire(error, self._sources)
                return Unpacker(self.resolve).unpack(data), raised, printed
        raise WireError("not an answer")

    def refer(self, value: Any) -> Any:
        if type(value) is Handle and value._peer is not self:
            raise Stopped("error", "was restarted, so the objects that it made are gone")
        if type(value) is StandIn:
            return {"global": value.__name__}
        if type(value) in GAMES.values():
            # With a packer of its own, no change that a host makes to the game comes back.
            return {"game": Packer(self.refer).pack([type(value).__name__, *value.arguments])}
        return super().refer(value)

    def perform(self, operation: str, operands: list[Any]) -> Any:
        """A host may call or iterate over what it was handed, and nothing more.

        Attributes are closed: from those of a function, a generator or a path, it is a
        few steps to the test's answers or to the file system.
        """
        self.callbacks += 1
        target = operands[0] if operands else None
        if id(target) not in self._lent_numbers:
            raise WireError("not something that was handed over")
        if operation == "call" or (operation == "next" and isinstance(target, Iterator)):
            return OPERATIONS[operation](*operands)
        if operation == "iter" and isinstance(target, Iterator):
            return target
        if operation == "bool":
            return True
        if operation == "hash":
            return self._lent_numbers[id(target)]
        if operation == "eq":
            return len(operands) == 2 and operands[1] is target
        if operation in ("str", "repr"):
            return "<an object of the test>"
        refusal = AttributeError if operation == "getattr" else TypeError
        raise refusal("an object that a test hands over can only be called or iterated over")

    def describe(self, error: BaseException) -> dict[str, Any]:
        # `pytest.fail` in a callback, a time-out and Ctrl-C are not the host's to catch.
        if isinstance(error, WireError) or not (isinstance(error, Exception) or Raised.of(error)):
            raise error
        return {"base": builtin_base(error)}

    def rebuild(self, description: Any, args: tuple[Any, ...]) -> BaseException:
        raised = Raised.from_wire(description, self._sources)
        return raised.to_exception(args, may_end_iteration=self._asking[-1] != "call-global")
