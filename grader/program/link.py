"""The judge's end of the channel. It believes nothing that a host says."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.games import GAMES
from grader.judge.boundary import Unfit
from grader.judge.boundary.standin import StandIn, reference_to
from grader.languages.source import Source
from grader.program import operators
from grader.program.access import Handed
from grader.program.known_classes import Provided, library_class
from grader.program.raised import Raised
from grader.remote.handles import NAMED_TUPLE, ClassOf, Shape, builtin_base, new_exception, text_of
from grader.remote.peer import Peer
from grader.remote.proxies import remote_of
from grader.remote.shared import Kept
from grader.remote.wire import Packer, TooDeep, Unpacker, WireError
from grader.sandbox.host import Host, Stopped

_MAX_NESTING = 50
_NOTHING_KEPT = Kept()
_SIMPLE = (int, float, str, bool, bytes)


class _Constant(NamedTuple):
    name: str
    value: Any


class Link(Peer):
    def __init__(
        self,
        host: Host,
        exercise: Exercise,
        sources: Mapping[str, Source],
        printed: Callable[[str, str], None],
    ) -> None:
        super().__init__()
        self.host = host
        self.stopped: Stopped | None = None
        """Kept, so that a test which swallows the exception still does not pass."""
        self.callbacks = 0
        self.is_script = False
        """Whether the file was last loaded as a script."""
        self.is_unused = True
        """Whether it has had no call yet."""
        self.has_seen_hidden = False
        self.refused = ""
        """The operator that an object was last denied."""
        self.on_step: Callable[[list[Any]], None] | None = None
        self.around: Callable[[Link, str, tuple[Any, ...]], Any] | None = None
        """Makes each request that leads, in place of `request`."""
        self._exercise = exercise
        self._provided = Provided(exercise.files)
        self.looks_into_classes = not exercise.terms.words.isdisjoint(("vars", "__dict__"))
        self.common = self._provided.names
        self._handed = Handed(exercise)
        self._sources = sources
        self._printed = printed
        self._depth = 0
        self._table = [_NOTHING_KEPT]
        self._constants: dict[int, _Constant] = {}

    def begin(self) -> None:
        """A check shares no container with the one before it."""
        self.stopped, self.refused, self._table = None, "", [_NOTHING_KEPT]
        self.is_unused = False

    def send(self, message: list[Any]) -> None:
        self.host.send(message)

    def receive(self) -> list[Any]:
        while True:
            match message := self.host.receive():
                case ["done", *_]:
                    return message
                case ["printed", "out" | "err" as stream, str(text)]:
                    self._printed(stream, text)
                case ["step", *_] if self.on_step:
                    self.on_step(message)
                case ["too-deep"]:
                    self.host.fail("error", "gave back a value that is nested too deeply")
                case _:
                    return message

    def ask(self, operation: str, *operands: Any) -> Any:
        with self._turn:
            if self.around and not self._depth:
                return self.around(self, operation, operands)
            return self.request(operation, operands)

    def request(self, operation: str, operands: Sequence[Any]) -> Any:
        self._depth += 1
        try:
            if self._depth > _MAX_NESTING:
                self.host.fail("error", "nested its callbacks too deeply")
            try:
                return self.exchange(operation, operands, self._table if self._depth == 1 else None)
            except WireError:
                self.host.garbled()
            except TooDeep:
                self.host.fail("error", "was given a value that is nested too deeply to send")
        except BaseException as error:
            if isinstance(error, Stopped):
                self.stopped = self.stopped or error
            elif (raised := Raised.of(error)) is None:
                self.host.stop()  # Interrupted in mid-conversation: the two are out of step.
            elif isinstance(error, StopIteration) and not self._may_stop(operation, operands):
                raise raised.mark(RuntimeError(*error.args)) from None
            raise
        finally:
            self._depth -= 1

    def as_sent(self, operands: Sequence[Any]) -> Sequence[Any]:
        constants = self._constants
        return [constants.get(id(each), each) for each in operands] if constants else operands

    def _may_stop(self, operation: str, operands: Sequence[Any]) -> bool:
        """From anything else, StopIteration would quietly cut a test's `map` short."""
        is_next = operation == "special" and operands[1] == "__next__"
        return is_next or "StopIteration" in self._exercise.terms.words

    def fetch(self, name: str) -> Any:
        """A global. If it is handed back, the student's code gets the very object."""
        value = self.ask("global", name)
        if type(value) in (str, int, float, tuple, frozenset):
            others = {key: each for key, each in self._constants.items() if each.name != name}
            is_short = (
                type(value) is int or value in ("", ()) or (type(value) is str and not value[1:])
            )
            self._constants = others if is_short else {**others, id(value): _Constant(name, value)}
        return value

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
                return Unpacker(self).unpack(data), raised, printed
        raise WireError("not an answer")

    def operate(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
        serial = self.serial
        answer = operators.operate(self, self._exercise.terms, handle, name, args)
        if answer is NotImplemented and serial == self.serial:
            self.refused = name
        return answer

    def unfit(self, what: str) -> BaseException:
        return Unfit(f"{what}, which is in another process. Move that class into the starter")

    def refer(self, value: Any) -> tuple[str, Any]:
        kind = type(value)
        if remote := remote_of(value):
            if remote.peer is not self:
                raise Stopped("error", "was restarted, so the objects that it made are gone")
        elif kind is StandIn:
            return reference_to(value)
        elif kind is _Constant:
            return "constant-named", value.name
        elif kind in GAMES.values():
            # With a packer of its own, no change that a host makes to the game comes back.
            return "game", {"apart": Packer(self).pack([kind.__name__, *value.arguments])}
        elif issubclass(kind, type):
            self.lend(value)  # Unlike the class of an object that is handed over, it may be called.
        return super().refer(value)

    def is_named_tuple(self, kind: type) -> bool:
        return True

    def shape_of(self, kind: type) -> Shape:
        if self.find_class(kind.__module__, kind.__name__) is kind:
            return Shape(kind.__name__, kind.__module__, "", ())
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return Shape(kind.__name__, NAMED_TUPLE, " ".join(kind._fields), ())
        is_error = issubclass(kind, BaseException)
        shared = [
            base
            for base in kind.__mro__
            if (is_error or base.__module__ in self.common)
            and self.find_class(base.__module__, base.__name__) is base
        ]
        if is_error and self._handed.is_own(kind):
            self.lend(kind)
        special = self._handed.shown_special(kind)
        return Shape(kind.__name__, "the test", special, tuple(shared[:1]))

    def find_class(self, home: str, name: str) -> type | None:
        if home in self.common:
            return self._provided.find_class(home, name)
        return library_class(home, name, self._exercise.spec.packages)

    def own_class(self, kind: type) -> type:
        if id(kind) in self._lent_numbers or issubclass(kind, (tuple, BaseException)):
            return kind
        return object

    def parts_of(self, error: BaseException) -> list[Any]:
        args = tuple(arg if _is_simple(arg) else None for arg in error.args)
        return [self.lend(error), ClassOf(type(error)), text_of(error), args, None]

    def perform(self, operation: str, operands: list[Any]) -> Any:
        self.callbacks += 1
        number = self._lent_numbers.get(id(operands[0])) if operands else None
        if number is None:
            if operands and operands[0] is object:
                raise TypeError("the class of an object that a test hands over cannot be used")
            raise WireError("not something that was handed over")
        return self._handed.perform(operation, number, *operands)

    def describe(self, error: BaseException) -> dict[str, Any]:
        # `pytest.fail` in a callback, a time-out and Ctrl-C are not the host's to catch.
        if isinstance(error, WireError) or not (isinstance(error, Exception) or Raised.of(error)):
            raise error
        return {"base": builtin_base(error)}

    def rebuild(self, description: Any, error: Any) -> BaseException:
        raised = Raised.from_wire(description, self._sources)
        if not issubclass(type(error), BaseException):  # A Java host only describes it.
            kind: Any = library_class("builtins", raised.base, ()) or Exception
            error = new_exception(kind, (raised.text,), raised.text)
        return raised.mark(error)


def _is_simple(value: Any) -> bool:
    """Whether an exception's argument can cross without lending anything."""
    items = value if type(value) in (tuple, list) else [value]
    return all(type(item) in _SIMPLE for item in items)
