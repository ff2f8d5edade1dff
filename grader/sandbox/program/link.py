"""The judge's end of the channel to one host. It believes nothing that the host says."""

import contextlib
import io
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, Protocol

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.languages.source import Source
from grader.games import GAMES, RandomPlayout
from grader.games.counting import Counted
from grader.host.protocol.handles import (
    NAMED_TUPLE,
    ClassOf,
    Shape,
    builtin_base,
    new_exception,
    text_of,
)
from grader.host.protocol.peer import REQUESTS, Peer
from grader.host.protocol.proxies import IMMUTABLE, remote_of
from grader.host.protocol.values import loses_its_class
from grader.host.protocol.wire import MAX_DEPTH, Packer, TooDeep, Unpacker, WireError
from grader.results import Crossing
from grader.sandbox.host_process import Host
from grader.sandbox.program import operators
from grader.sandbox.program.access import ROUTINES, Access
from grader.sandbox.program.container_checks import ChangedAtRest, Upkeep
from grader.sandbox.program.known_classes import Provided, library_class
from grader.sandbox.program.raised import Raised

_MAX_NESTING = 50
_MANY_CALLBACKS = 5000
"""Each costs far more than a plain call. So this many may be what made a check run out of time."""
_OF_CALLS = ("done", *REQUESTS)
_SIMPLE = (int, float, str, bool, bytes)
_CALLBACKS = (*ROUTINES, partial, Counted, RandomPlayout)
_LIMITS_OF_THE_WIRE = ("answer-too-large", "answer-too-deep", "callbacks-too-deep")
_KINDS_OF_FILE = (io.TextIOBase, io.BufferedIOBase, io.RawIOBase)
_SUBCLASS = "a subclass of a plain type"
_NO_STOPPING = "StopIteration from the student's code ends only its own iterator"
TRIPPED = {
    "files": "leads the student's code to a file that is past the limits on a submission. "
    "Remove the files that the work does not need",
    "thread": "is called back by a thread of the student's after the call has returned, which "
    "cannot cross. Have the function wait for its threads",
}


class Global:
    """Stands for a global of the student's. In a message, the host puts the real one there."""

    __slots__ = ()

    def __reference__(self) -> list[Any]:
        """Its name, whether it is meant as it was imported, and the steps from there."""
        raise NotImplementedError


class Surroundings(Protocol):
    """What a test has set up around its calls."""

    def request(self, link: "Link", operation: str, operands: Sequence[Any]) -> Any:
        """Prepare the host, and make the request with `link.request`."""

    def call_back(self, callback: Callable[[], Any]) -> Any:
        """Run the test's own code for the host, in the middle of a request."""


class _Constant(NamedTuple):
    name: str
    value: Any


class Link(Peer):
    def __init__(
        self,
        host: Host,
        exercise: Exercise,
        sources: Mapping[str, Source],
        access: Access,
        may_rest: bool = True,
    ) -> None:
        super().__init__()
        self.host = host
        self.stopped: Cause | None = None
        """Why the host gave no answer. So a test that swallows `Stopped` still does not pass."""
        self.callbacks = 0
        self.inexact = ""
        """The first thing to cross that was neither a plain value nor a callback."""
        self.on_print: Callable[[str, str], None] = lambda stream, text: None
        self.on_step: Callable[[list[Any]], None] | None = None
        self.on_open: Callable[[str, bool], object] | None = None
        self.seen_methods: set[tuple[str, int, str]] = set()
        self.surroundings: Surroundings | None = None
        self.tripwires: dict[str, str] = {}
        """For each tripwire that the host has been given, why there is no score if it trips."""
        self._exercise, self._sources, self._access = exercise, sources, access
        self._provided = Provided(exercise.common_files)
        self.common = self._provided.names
        self._upkeep = Upkeep(self.shared, may_rest)
        self._operators = operators.Operators(self, access, exercise.spec.packages)
        self._process = os.getpid()
        self._depth = 0
        self._games: dict[object, int] = {}
        self._constants: dict[int, _Constant] = {}

    def begin_check(self) -> None:
        self.stopped, self.callbacks = None, 0
        self._access.refusal = self._operators.guard = ""
        self._upkeep.begin_check()

    @property
    def crossing(self) -> Crossing | None:
        """For the present check. None if all has been exact so far."""
        refusal = self._access.refusal
        if self.stopped and self.stopped.kind in _LIMITS_OF_THE_WIRE:
            refusal = f"an answer, because the student's code {self.stopped.phrase}"
        if self.stopped and self.stopped.outcome == "timeout" and self.callbacks >= _MANY_CALLBACKS:
            self.note_inexact("a great many calls of the test's functions")
        found = self.inexact, refusal, self._operators.guard
        return Crossing(*found) if any(found) else None

    def note_inexact(self, what: str) -> None:
        self.inexact = self.inexact or what

    def end_check(self) -> None:
        """Waits for a call that a thread of the test is still making. Raises Uncrossable."""
        with self._turn, contextlib.suppress(Stopped):
            if self.shared.has_resting and self.host.alive:
                has_changed = self.shared.wake()
                with self._upkeep.paused():
                    if self.request("wake", ()) or has_changed:
                        raise ChangedAtRest

    # Requests to the host.

    def ask(self, operation: str, *operands: Any) -> Any:
        if self._process != os.getpid() or not self._turn.acquire(blocking=False):
            raise self.refusal("uses the student's code from two threads or processes at once")
        try:
            if operation in ("call", "call-global") and not self._depth:
                self._operators.guard = ""  # The test has gone on, so that guard did not fail it.
            if self.surroundings and not self._depth:
                return self.surroundings.request(self, operation, operands)
            return self.request(operation, operands)
        finally:
            self._turn.release()

    def request(self, operation: str, operands: Sequence[Any]) -> Any:
        self._depth += 1
        try:
            if self._depth == 1:
                self._upkeep.begin_request()
            elif self._depth > _MAX_NESTING:
                self.host.fail(Cause("callbacks-too-deep"))
            try:
                return self.exchange(operation, operands)
            except WireError:
                self.host.garbled()
            except TooDeep:
                raise self.refusal(f"passes a value of over {MAX_DEPTH} levels") from None
        except BaseException as error:
            if (raised := Raised.of(error)) is None:
                self.host.stop()  # The two sides may be out of step.
                self.stopped = self.stopped or (error.cause if isinstance(error, Stopped) else None)
            elif isinstance(error, StopIteration) and not self._may_stop(operation, operands):
                self._operators.guard = _NO_STOPPING
                raise raised.mark(RuntimeError(*error.args)) from None
            raise
        finally:
            self._depth -= 1

    def _may_stop(self, operation: str, operands: Sequence[Any]) -> bool:
        """From anything else, StopIteration would quietly cut a test's `map` short."""
        is_next = operation == "special" and operands[1] == "__next__"
        return is_next or "StopIteration" in self._exercise.terms.suite.names

    def fetch(self, name: str, as_imported: bool) -> Any:
        """A global. If it is handed back, the student's code gets the very object."""
        value = self.ask("global", name, as_imported)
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
        return self._operators.operate(handle, name, args)

    def read_special(self, target: Any, name: str) -> Any:
        return operators.read_special(self, target, name)

    def refusal(self, what: str) -> BaseException:
        return Uncrossable(
            f"{what}, which cannot cross to the student's process. "
            "Test it through plain calls and values"
        )

    # Messages.

    def send(self, message: list[Any]) -> None:
        if self.shared.work:
            self.host.excuse(self._upkeep.new_seconds())
        self.host.send(message)

    def receive(self) -> list[Any]:
        while True:
            if (message := self.host.receive())[0] in _OF_CALLS:
                return message
            match message:
                case ["printed", "out" | "err" as stream, str(text)]:
                    self.on_print(stream, text)
                case ["step", *_] if self.on_step:
                    self.on_step(message)
                case ["opened", str(name), bool(is_replaced)] if self.on_open:
                    self.on_open(name, is_replaced)
                case ["method", str(file), int(line), str(name)]:
                    self.seen_methods.add((file, line, name))
                case ["inexact", "subclass"]:
                    self.note_inexact(_SUBCLASS)
                case ["inexact", "own-operators"]:
                    self.note_inexact(_SUBCLASS)
                    self._operators.guard = operators.NEVER_EQUAL
                case ["inexact", "refusal"]:
                    self._access.refusal = "deriving from a class of the test's, or pickling"
                case ["too-deep"]:
                    self.host.fail(Cause("answer-too-deep"))
                case ["tripped", str(label)] if why := (TRIPPED | self.tripwires).get(label):
                    raise Uncrossable(why)
                case _:
                    return message

    def to_rest(self) -> list[int]:
        return self._upkeep.to_rest()

    def as_sent(self, operands: Sequence[Any]) -> Sequence[Any]:
        constants = self._constants
        return [constants.get(id(each), each) for each in operands] if constants else operands

    def refer(self, value: Any) -> tuple[str, Any]:
        kind = type(value)
        if remote := remote_of(value):
            if remote.peer is not self:
                raise Stopped(Cause("restarted"))
        elif issubclass(kind, Global):
            return "global", kind.__reference__(value)
        elif kind is _Constant:
            return "constant-named", value.name
        elif kind in GAMES.values():
            # With a packer of its own, no change that a host makes to the game comes back.
            packed = Packer(self).pack([kind.__name__, *value.arguments])
            return "game", {
                "number": self._games.setdefault(value, len(self._games)),
                "apart": packed,
            }
        elif issubclass(kind, type):
            self.lend(value)  # Unlike the class of an object that is handed over, it may be called.
        return super().refer(value)

    def way_of(self, kind: type) -> Literal["refer", "record"] | None:
        if kind.__module__ not in self.common and self._access.adds_to_a_value(kind):
            return "refer"
        way = super().way_of(kind)
        if way is None and loses_its_class(kind):
            self.note_inexact(_SUBCLASS)
        return way

    def is_named_tuple(self, kind: type) -> bool:
        return kind.__module__ in self.common or not self._access.adds_to_a_value(kind)

    def shape_of(self, kind: type) -> Shape:
        is_known = self.find_class(kind.__module__, kind.__name__) is kind
        if not (is_known or issubclass(kind, _CALLBACKS)):
            self.note_inexact(f"the test's {kind.__name__}")
        if is_known or kind in _KINDS_OF_FILE:
            return Shape(kind.__name__, kind.__module__, "", ())
        if issubclass(kind, tuple) and hasattr(kind, "_fields") and self.is_named_tuple(kind):
            return Shape(kind.__name__, NAMED_TUPLE, " ".join(kind._fields), ())
        if issubclass(kind, BaseException) and self._access.is_own(kind):
            self.lend(kind)
        home = "builtins" if kind in ROUTINES else "the test"  # So that `isinstance` finds it.
        return Shape(kind.__name__, home, self._access.shown_special(kind), self._bases(kind))

    def _bases(self, kind: type) -> tuple[type, ...]:
        """What the host's mirror of one of the suite's classes derives from."""
        is_error = issubclass(kind, BaseException)
        for base in kind.__mro__:
            may_be_common = is_error or base.__module__ in self.common
            if may_be_common and self.find_class(base.__module__, base.__name__) is base:
                return (base,)
        if self._access.adds_to_a_value(kind):
            return tuple(base for base in IMMUTABLE if issubclass(kind, base))
        abstract: list[type] = [base for base in _KINDS_OF_FILE if issubclass(kind, base)]
        if not self._access.is_open(kind):
            return tuple(abstract)
        abstract += (base for base in kind.__mro__ if base.__module__ == "collections.abc")
        return (*[*filter(self._access.is_open, kind.__bases__)][:1], *abstract)

    def _mirror(self, number: int, name: str, home: str, special: str, bases: list[Any]) -> type:
        if (home, name) != ("builtins", "function"):
            self.note_inexact(f"the student's {name[:80]}")
        made = super()._mirror(number, name, home, self._operators.for_mirror(special), bases)
        self._operators.note_mirror(made, special)
        return made

    def find_class(self, home: str, name: str) -> type | None:
        if home in self.common:
            self.note_inexact(f"an object of {home}.py")
            return self._provided.find_class(home, name)
        return library_class(home, name, self._exercise.spec.packages)

    def own_class(self, kind: type) -> type:
        if self._access.is_open(kind):
            self.lend(kind)
        if id(kind) in self._lent_numbers or issubclass(kind, (tuple, BaseException)):
            return kind
        return object

    def parts_of(self, error: BaseException) -> list[Any]:
        args = tuple(arg if _is_simple(arg) else None for arg in error.args)
        return [self.lend(error), ClassOf(type(error)), text_of(error), args, None]

    def rebuild(self, description: Any, error: Any) -> BaseException:
        raised = Raised.from_wire(description, self._sources)
        if not issubclass(type(error), BaseException):  # A Java host only describes it.
            kind: Any = library_class("builtins", raised.base, ()) or Exception
            error = new_exception(kind, (raised.text,), raised.text)
        return raised.mark(error)

    # Requests from the host.

    def perform(self, operation: str, operands: list[Any]) -> Any:
        self.callbacks += 1
        number = self._lent_numbers.get(id(operands[0])) if operands else None
        if number is None:
            if operands and operands[0] is object:
                self._access.refusal = "using the class of one of the test's objects"
                raise TypeError("the class of an object that a test hands over cannot be used")
            raise WireError("not something that was handed over")
        if self.surroundings:
            return self.surroundings.call_back(
                lambda: self._access.perform(operation, number, *operands)
            )
        return self._access.perform(operation, number, *operands)

    def describe(self, error: BaseException) -> dict[str, Any]:
        # `pytest.fail` in a callback, a time-out and Ctrl-C are not the host's to catch.
        if isinstance(error, WireError) or not (isinstance(error, Exception) or Raised.of(error)):
            raise error
        return {"base": builtin_base(error)}


def _is_simple(value: Any) -> bool:
    """Whether an exception's argument can cross without lending anything."""
    items = value if type(value) in (tuple, list) else [value]
    return all(type(item) in _SIMPLE for item in items)
