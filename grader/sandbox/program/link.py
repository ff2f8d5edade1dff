"""The judge's end of the connection to one host: it makes requests, and checks every message.

Nothing that the host says is trusted. `objects.py` decides how objects and classes are passed.
"""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.languages.source import Source
from grader.host.protocol import pickled
from grader.host.protocol.peer import REQUESTS
from grader.host.protocol.proxies import is_proxy
from grader.host.protocol.wire import MAX_DEPTH, TooDeep, Unpacker, WireError
from grader.results import Crossing
from grader.sandbox.host_process import Host
from grader.sandbox.program import operators
from grader.sandbox.program.access import Access
from grader.sandbox.program.container_checks import ChangedWhileSuspended, ComparisonBudget
from grader.sandbox.program.objects import PLAIN_SUBCLASS, JudgeSide
from grader.sandbox.program.raised import Raised

_MAX_NESTING = 50
"""How many requests may be in progress at once, when callbacks call the student's code again."""
_MANY_CALLBACKS = 5000
"""The number of callbacks that may explain a timeout, since each costs far more than a call."""
_CALL_MESSAGES = ("done", *REQUESTS)
_PROTOCOL_LIMITS = ("answer-too-large", "answer-too-deep", "callbacks-too-deep")
_NO_GUARD = operators.Guard()
_NO_STOPPING = operators.Guard("StopIteration from the student's code ends only its own iterator")
TRIPWIRE_REASONS = {
    "files": "leads the student's code to a file that is past the limits on a submission. "
    "Remove the files that the work does not need",
    "thread": "is called back by a thread of the student's after the call has returned, which "
    "cannot cross. Have the function wait for its threads",
}
"""Why there is no score, by the label in a host's "tripped" message. See `host/tripwires.py`."""


class GlobalReference:
    """A placeholder for one of the student's globals. The host replaces it with the real value."""

    __slots__ = ()

    def __reference__(self) -> list[Any]:
        """Return the list that tells the host how to find the value.

        It has the global's name, whether to use its value at import time, and then the attribute
        reads and calls to apply to it.
        """
        raise NotImplementedError


class RequestHooks(Protocol):
    """Hooks that run whenever the judge sends a host a request, to apply a test's setup.

    The setup is what the test has changed in its own process, such as mocks and redirected output.
    """

    def request(self, link: "Link", operation: str, operands: Sequence[Any]) -> Any:
        """Apply the test's setup to the host, then call `link.request` and return its result."""

    def call_back(self, callback: Callable[..., Any], *arguments: Any) -> Any:
        """Run a test's callback that the student's code has called, and return its result."""


class _Constant(NamedTuple):
    """An immutable global of the student's, which a test is passing back to the student's code.

    Only its name is sent, so that the code gets its original object and not a copy.
    """

    name: str
    value: Any


class Link(JudgeSide):
    """The judge's connection to one host that has a submission loaded."""

    def __init__(
        self,
        host: Host,
        exercise: Exercise,
        sources: Mapping[str, Source],
        access: Access,
        may_suspend: bool = True,
    ) -> None:
        super().__init__(exercise, sources, access)
        self.host = host
        self.stopped: Cause | None = None
        """Why the host gave no answer. It is kept so that a test that catches `Stopped` fails."""
        self.callbacks = 0
        """How many requests the host has made of the test's objects in the current check."""
        self.on_print: Callable[[str, str], None] = lambda stream, text: None
        self.on_step: Callable[[list[Any]], None] | None = None
        self.on_open: Callable[[str, bool], object] | None = None
        self.seen_methods: set[tuple[str, int, str]] = set()
        self.surroundings: RequestHooks | None = None
        self.tripwires: dict[str, str] = {}
        """Why there is no score if the student's code uses a name that the test has mocked.

        The keys are the labels that the host reports. See `host/tripwires.py`.
        """
        self.may_pickle = False
        """Whether to send plain arguments as a pickle, which only a Python host can read."""
        self._pickled_operands: Sequence[Any] = ()
        self._budget = ComparisonBudget(self.shared, may_suspend)
        self._pid = os.getpid()
        self._depth = 0
        """How many of our requests are in progress."""
        self._constants: dict[int, _Constant] = {}
        """The student's immutable globals that the test has fetched, by the `id` of our copy."""

    def begin_check(self) -> None:
        """Start a new check: clear the last one's failure, count of callbacks and refusals."""
        self.stopped = None
        self.callbacks = 0
        self._is_inexact_in_check = False
        self._access.refusal = ""
        self._operators.guard = _NO_GUARD
        self._budget.begin_check()

    @property
    def crossing(self) -> Crossing | None:
        """Return notes on why this check's verdict may differ from what plain pytest would give.

        It may differ because the test and the submission run in two processes: an object could not
        be passed exactly, an operation was refused, or a guard against cheating was applied. Return
        None if none of that happened.
        """
        refusal = self._access.refusal
        if self.stopped and self.stopped.kind in _PROTOCOL_LIMITS:
            refusal = f"an answer, because the student's code {self.stopped.phrase}"
        if self.stopped and self.stopped.outcome == "timeout" and self.callbacks >= _MANY_CALLBACKS:
            self.note_inexact("a great many calls of the test's functions")
        guard = self._operators.guard
        found = self.inexact, refusal, guard.message, guard.needed_plain_value
        return Crossing(*found) if any(found) else None

    def end_check(self) -> None:
        """Finish a check, after waiting for any call that a thread of the test is still making.

        Raise ChangedWhileSuspended if a container that judge and host both hold has changed after
        they stopped looking for changes in it to save time.
        """
        with self._request_lock, contextlib.suppress(Stopped):
            if self.shared.has_suspended and self.host.alive:
                has_changed = self.shared.resume()
                with self._budget.paused():
                    if self.request("wake", ()) or has_changed:
                        raise ChangedWhileSuspended

    # Requests to the host.

    def ask(self, operation: str, *operands: Any) -> Any:
        """Have the host perform an operation, and return the result.

        The test's setup, such as mocks and redirected output, is applied to the host first.
        """
        if self._pid != os.getpid() or not self._request_lock.acquire(blocking=False):
            raise self.refusal("uses the student's code from two threads or processes at once")
        try:
            if operation in ("call", "call-global") and not self._depth:
                # The test has gone on, so the last guard did not fail it.
                self._operators.guard = _NO_GUARD
            if self.surroundings and not self._depth:
                return self.surroundings.request(self, operation, operands)
            return self.request(operation, operands)
        finally:
            self._request_lock.release()

    def request(self, operation: str, operands: Sequence[Any]) -> Any:
        """Send one request to the host, and return the result.

        Unlike `ask`, this does not apply the test's setup, such as mocks, to the host first. An
        exception from the student's code is raised here. Any other exception also stops the host.
        """
        self._depth += 1
        try:
            if self._depth == 1:
                self._budget.begin_request()
            elif self._depth > _MAX_NESTING:
                self.host.fail(Cause("callbacks-too-deep"))
            try:
                return self.exchange(operation, operands)
            except WireError:
                self.host.fail_as_garbled()
            except TooDeep:
                raise self.refusal(f"passes a value of over {MAX_DEPTH} levels") from None
        except BaseException as error:
            if (raised := Raised.of(error)) is None:
                self.host.stop()  # The two sides may no longer agree on what comes next.
                if isinstance(error, Stopped) and not self.stopped:
                    self.stopped = error.cause
            elif isinstance(error, StopIteration) and not self._may_stop(operation, operands):
                self._operators.guard = _NO_STOPPING
                raise raised.mark(RuntimeError(*error.args)) from None
            raise
        finally:
            self._depth -= 1

    def _may_stop(self, operation: str, operands: Sequence[Any]) -> bool:
        """Return whether a StopIteration from this request may reach the test unchanged.

        It may if it comes from `__next__`, or if the suite mentions StopIteration. Otherwise it
        could silently end a test's `map` early, and so make the test pass.
        """
        is_next = operation == "special" and operands[1] == "__next__"
        return is_next or "StopIteration" in self._exercise.facts.suite.names

    def ask_each(self, calls: Sequence[Call]) -> list[tuple[Any, Raised | None, str]]:
        """Have the host make many calls of the student's functions, with a single message.

        Return each call's value, exception and printed text.
        """
        self.send(["each", [[call.function, call.packed] for call in calls]])
        match self.receive():
            case ["answers", list(rows)] if len(rows) == len(calls):
                with contextlib.suppress(WireError):
                    return list(map(self._read_answer, rows))
        self.host.fail_as_garbled()

    def _read_answer(self, row: Any) -> tuple[Any, Raised | None, str]:
        match row:
            case [data, error, str(printed)]:
                raised = None if error is None else Raised.from_wire(error, self._sources)
                return Unpacker(self).unpack(data), raised, printed
        raise WireError("not an answer")

    # The student's globals.

    def fetch(self, name: str, as_imported: bool) -> Any:
        """Return the value of one of the student's globals.

        With `as_imported`, return the value that it had right after loading. If the test passes the
        value back, the student's code gets the original object.
        """
        value = self.ask("global", name, as_imported)
        if type(value) in (str, int, float, tuple, frozenset):
            constants = {key: each for key, each in self._constants.items() if each.name != name}
            if not _may_be_cached(value):
                constants[id(value)] = _Constant(name, value)
            self._constants = constants
        return value

    def operands_to_send(self, operands: Sequence[Any]) -> Sequence[Any]:
        constants = self._constants
        return [constants.get(id(each), each) for each in operands] if constants else operands

    def pickle(self, operands: Sequence[Any]) -> str:
        text = pickled.dump(operands) if self.may_pickle else ""
        self._pickled_operands = operands if text else ()
        return text

    def refer(self, value: Any) -> tuple[str, Any]:
        kind = type(value)
        if issubclass(kind, GlobalReference) and not is_proxy(value):
            return "global", kind.__reference__(value)
        if kind is _Constant:
            return "constant-named", value.name
        return super().refer(value)

    # Messages.

    def send(self, message: list[Any]) -> None:
        if self.shared.work:
            self.host.exclude_cpu_time(self._budget.new_seconds())
        self.host.send(message)

    def receive(self) -> list[Any]:
        """Return the host's next message, after handling notices such as printed output."""
        while True:
            if (message := self.host.receive())[0] in _CALL_MESSAGES:
                return message
            match message:
                case ["printed", "out" | "err" as stream, str(text)]:
                    self.on_print(stream, text)
                case ["kept"] if self._pickled_operands and not self.shared.containers:
                    self._pack(self.shared, self._pickled_operands)  # This numbers them.
                    self._pickled_operands = ()
                    self.may_pickle = False  # It would probably be in vain next time too.
                case ["step", *_] if self.on_step:
                    self.on_step(message)
                case ["opened", str(name), bool(is_replaced)] if self.on_open:
                    self.on_open(name, is_replaced)
                case ["method", str(file), int(line), str(name)]:
                    self.seen_methods.add((file, line, name))
                case ["inexact", "subclass"]:
                    self.note_inexact(PLAIN_SUBCLASS)
                case ["inexact", "own-operators"]:
                    self.note_inexact(PLAIN_SUBCLASS)
                    self._operators.guard = operators.NEVER_EQUAL
                case ["inexact", "refusal"]:
                    self._access.refusal = "deriving from a class of the test's, or pickling"
                case ["too-deep"]:
                    self.host.fail(Cause("answer-too-deep"))
                case ["tripped", str(label)] if why := (TRIPWIRE_REASONS | self.tripwires).get(
                    label
                ):
                    raise Uncrossable(why)
                case _:
                    return message

    def containers_to_suspend(self) -> list[int]:
        return self._budget.containers_to_suspend()

    # Requests from the host.

    def perform(self, operation: str, operands: list[Any]) -> Any:
        """Do what the host asks with an object that the test passed to it, if that is allowed."""
        self.callbacks += 1
        number = self._registered_numbers.get(id(operands[0])) if operands else None
        if number is None:
            if operands and operands[0] is object:
                self._access.refusal = "using the class of one of the test's objects"
                raise TypeError("the class of an object that a test hands over cannot be used")
            raise WireError("not something that was handed over")
        if self.surroundings:
            return self.surroundings.call_back(self._access.perform, operation, number, *operands)
        return self._access.perform(operation, number, *operands)


def _may_be_cached(value: Any) -> bool:
    """Return whether Python may use this one object for every equal value.

    If so, the `id` of a test's argument does not show whether the test got that value from one of
    the student's globals.
    """
    return type(value) is int or value in ("", ()) or (type(value) is str and len(value) == 1)
