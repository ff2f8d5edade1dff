"""Calls a student's program, one check at a time, in a host that is replaced when it dies.

A host that has seen a hidden input could repeat it in anything that it sends. So there are two
kinds of session. Only a `PublicSession` returns a `PublicAnswer`, and only that may be shown to a
student. A host can pass from a public session to a hidden one, but never back.
"""

import contextlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.causes import Cause, Stopped
from grader.course.calls import Call
from grader.host.doctest_output import Shown
from grader.host.protocol.wire import WireError
from grader.host.surroundings import READ_MARK
from grader.sandbox.program import uncallable
from grader.sandbox.program.answers import Answer, LastCall, PublicAnswer, Trial
from grader.sandbox.program.link import Link
from grader.sandbox.program.loading import LoadProblem, ScriptInput
from grader.sandbox.program.program import Program
from grader.sandbox.program.raised import Raised
from grader.sandbox.program.script_output import OutputSearch

_CALLBACK_SECONDS = 50e-6
"""The time charged for the judge's side of each callback, so that a loop of them is limited too."""
_BULK_TIME_DIVISOR = 40
"""A batch of calls in one message gets a check's time limit divided by this."""


class Session:
    """Makes calls of one program, and records what it does in each check."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.trial = Trial()
        """The record of what the program has done in the current check."""
        self.on_print: Callable[[str, str], None] = lambda stream, text: None
        self._link: Link | None = None
        self._names = program.names
        self._serial_at_start = 0
        self._is_load_free = False

    @property
    def link(self) -> Link:
        """Return the connection to the current host. Raise Stopped if this check has no host."""
        if self._link is None:
            raise Stopped(self.trial.cause or Cause("restarted"))
        return self._link

    @property
    def is_alive(self) -> bool:
        return self._link is not None and self._link.host.alive

    def restart(self, for_suite: bool = False) -> None:
        """Stop the host, so that the next check gets a new one with no state left over.

        Pass `for_suite` if the restart is needed because of the suite, and not because of anything
        that the submission did. The time to load again is then not charged to the submission.
        """
        self._is_load_free = for_suite and self.is_alive
        if self._link:
            self._link.host.stop()

    def begin(self, cpu: float | None = None, wait: float | None = None) -> None:
        """Start a check, with a new host if there is none alive.

        `cpu` and `wait` are its time limits in seconds. They default to the exercise's limits.
        """
        limits = self.program.limits
        try:
            if not self.is_alive:
                self._link = None
                self._names = self.program.names
                is_free, self._is_load_free = self._is_load_free, False
                self._link = self.program.new_host(self._attach, is_free=is_free).link
        except Stopped as stopped:
            self.trial = Trial(cause=stopped.cause)
            return
        self.trial = Trial()
        self._serial_at_start = self.link.serial
        self.link.begin_check()
        self.link.host.set_time_limits(cpu or limits.cpu_seconds, wait or limits.wait_seconds)

    def end(self) -> Trial:
        """End the current check, and return the record of what the program did in it.

        The check's time is added to the time that the submission has used.
        """
        program, link, trial = self.program, self._link, self.trial
        if link:
            trial.is_used = trial.is_used or link.serial != self._serial_at_start
            link.end_check()
            program.charge(link.host.usage(), link.callbacks * _CALLBACK_SECONDS)
            trial.cause = trial.cause or link.stopped
            trial.crossing = link.crossing
        self.trial = Trial()
        return trial

    def defines(self, name: str) -> bool:
        """Return whether the program has this global.

        The current check is then recorded as having used the student's code.
        """
        self.trial.is_used = True
        return name in self._names

    def offers(self, name: str) -> bool:
        """Return whether the program defines this name as more than an unwritten stub."""
        return name in self._names and not uncallable.unwritten(name, self.program)

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Call one of the student's functions in the current check, and return its value.

        Raise whatever the function raises, or Stopped if it cannot be called or gives no answer.
        """
        last = self.trial.last = LastCall(name.rpartition(".")[2], args, kwargs)
        self.require(name)
        try:
            last.value = self.link.ask(
                "call-global", name, tuple(kwargs) or None, *kwargs.values(), *args
            )
        except TypeError as error:
            raised = Raised.of(error)
            if raised and not raised.frames and not kwargs:
                self._stop_if(uncallable.wrong_arity(name, len(args), self.program))
            raise
        last.returned = True
        return last.value

    def require(self, name: str) -> None:
        """Raise Stopped if the student's function `name` is missing or is still a stub.

        Also raise it if the current check has already been stopped, for example by a timeout.
        """
        if cause := self.trial.cause or self.link.stopped:
            self._stop_if(cause)
        if not self.defines(name):
            self._stop_if(uncallable.undefined(name, self.program))
        if cause := uncallable.unwritten(name, self.program):
            self._stop_if(cause)

    def _stop_if(self, cause: Cause | None) -> None:
        if cause:
            self.trial.cause = cause
            raise Stopped(cause)

    def _ask(
        self, call: Call, cpu: float | None, wait: float | None
    ) -> tuple[Trial, Raised | None]:
        """Call a student's function once, under time limits that start anew for this call.

        `cpu` and `wait` are the seconds of CPU time and of waiting, or None for the usual limits.
        Return the record of what the program did, and the exception that it raised or None.
        """
        args, kwargs = call.arguments()
        self.begin(cpu, wait)
        raised = None
        try:
            self.call(call.function, tuple(args), kwargs)
        except Stopped:
            pass
        except BaseException as error:
            if (raised := Raised.of(error)) is None:
                raise
        return self.end(), raised

    def _attach(self, link: Link) -> None:
        link.on_print = self._note_print

    def _note_print(self, stream: str, text: str) -> None:
        self.on_print(stream, text)
        if stream == "out":
            self.trial.printed = (self.trial.printed + text)[-self.program.limits.output_bytes :]
            if self.trial.last:
                self.trial.last.printed = True


@dataclass
class ScriptRun:
    """The outcome of running a student's whole file as a script."""

    search: OutputSearch
    """The search for the expected lines. It finds them even if `printed` is cut short."""
    printed: str = ""
    problems: list[LoadProblem] = field(default_factory=list)
    cause: Cause | None = None

    def note_print(self, text: str, max_length: int) -> None:
        """Search `text`, add it to the output, and keep only the last `max_length` characters."""
        self.search.feed(text)
        self.printed = (self.printed + text.replace(READ_MARK, ""))[-max_length:]


class StatementRun(NamedTuple):
    """The outcome of running one statement of a doctest."""

    printed: str
    """All of its output."""
    shown: Shown = Shown("", [])
    error_text: str = ""
    """The last line of its exception as Python prints it, or "" if it raised none."""
    raised: Raised | None = None


class PublicSession(Session):
    """Calls a student's program only with inputs that the student may see.

    So whatever its hosts send may be shown to the student.
    """

    def ask(self, call: Call, cpu: float | None = None, wait: float | None = None) -> PublicAnswer:
        """Call a student's function as a check of its own, and return the outcome."""
        return PublicAnswer(*self._ask(call, cpu, wait))

    def ask_each(self, calls: Sequence[Call]) -> list[PublicAnswer]:
        """Have the host make many quick calls with one message, and return their outcomes.

        Return an empty list if the calls are slow, if one cannot be made, or if the program
        compares values with `is`, since identity is lost in such a message. The caller should then
        make the calls one by one.
        """
        if self.program.submission.compares_identity:
            return []
        limits = self.program.limits
        seconds = min(limits.cpu_seconds, limits.wait_seconds) / _BULK_TIME_DIVISOR
        self.begin(seconds, seconds)
        try:
            for name in {call.function for call in calls}:
                self.require(name)
            rows = self.link.ask_each(calls)
        except Stopped:
            rows = []
        if not rows or any(raised and not raised.frames for _, raised, _ in rows):
            self.restart()
            return []
        answers = []
        for call, (value, raised, printed) in zip(calls, rows, strict=True):
            last = LastCall(call.function, (), {}, value, raised is None, bool(printed))
            answers.append(PublicAnswer(Trial(last, is_used=True, printed=printed), raised))
        return answers

    def map_over(
        self, name: str, arguments: Sequence[Any], cpu: float
    ) -> tuple[Sequence[Any], PublicAnswer | None]:
        """Call the student's function `name` on each argument, all under one CPU limit.

        Return the values and None, or else no values and the outcome that describes the failure.
        """
        self.begin(cpu)
        values, raised = None, None
        try:
            self.require(name)
            values = self.link.ask("map-global", name, tuple(arguments))
            if type(values) is not tuple or len(values) != len(arguments):
                self.link.host.fail_as_garbled()
        except Stopped as stopped:
            values = None
            self.trial.cause = stopped.cause
        except BaseException as error:
            if (raised := Raised.of(error)) is None:
                raise
        trial = self.end()
        if values is None:
            return (), PublicAnswer(trial, raised)
        return values, None

    def run_statement(self, source: str, is_first: bool) -> StatementRun:
        """Run one statement of a doctest in the host. `is_first` starts with fresh globals."""
        self.trial.printed = ""
        match self.link.ask("statement", source, is_first):
            case ["shown", str(text), list(names)] if all(type(each) is str for each in names):
                return StatementRun(self.trial.printed, Shown(text, names))
            case ["raised", str(message), data]:
                with contextlib.suppress(WireError):
                    raised = Raised.from_wire(data, self.program.sources)
                    return StatementRun(self.trial.printed, error_text=message, raised=raised)
        self.link.host.fail_as_garbled()

    def watch(self, on_step: Callable[[list[Any]], None]) -> None:
        """Start a check in which `on_step` is called for each step that the student's code takes.

        A step is a call, a line or a return, and `on_step` gets the host's message about it. It may
        raise Stopped to end the run.
        """
        self.begin()
        if self.is_alive:
            self.link.on_step = on_step
            self.link.send(["watch"])

    def run_as_script(
        self,
        wanted: Collection[str] = (),
        on_step: Callable[[list[Any]], None] | None = None,
        given: ScriptInput | None = None,
    ) -> ScriptRun:
        """Run the student's whole file as a script in a new host, and return the outcome.

        `wanted` has the lines or blocks of lines to search the output for.
        """
        max_length = self.program.limits.output_bytes
        run = ScriptRun(OutputSearch(wanted, max_length))

        def note_print(stream: str, text: str) -> None:
            self.on_print(stream, text.replace(READ_MARK, ""))
            if stream == "out":
                run.note_print(text, max_length)

        def attach(link: Link) -> None:
            nonlocal run
            # Each host that is tried starts with no output.
            run = ScriptRun(OutputSearch(wanted, max_length))
            link.on_print = note_print
            link.on_step = on_step

        try:
            loaded = self.program.new_host(attach, script=True, given=given)
            run.problems = loaded.problems
            loaded.link.host.stop()
        except Stopped as stopped:
            run.cause = stopped.cause
        return run


class HiddenSession(Session):
    """Calls a student's program with hidden inputs, so only the teacher may see the answers."""

    def __init__(self, public: PublicSession) -> None:
        """Take over the host of `public`, the session that has run the visible examples.

        So the program keeps the state that those examples left.
        """
        super().__init__(public.program)
        self._link, public._link = public._link, None
        if self._link:
            self._attach(self._link)
        self.on_call: Callable[[str, tuple[Any, ...], dict[str, Any]], None] | None = None
        """A callback that gets the name and the arguments of each call, before it is made."""

    def ask(self, call: Call, cpu: float | None = None, wait: float | None = None) -> Answer:
        """Call a student's function as a check of its own, and return the outcome."""
        return Answer(*self._ask(call, cpu, wait))

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.on_call:
            self.on_call(name.rpartition(".")[2], args, kwargs)
        return super().call(name, args, kwargs)

    def get(self, name: str, as_imported: bool = False) -> Any:
        """Return one of the student's globals.

        With `as_imported`, return the value that `from solution import ...` would have found.
        """
        self.require(name)
        return self.link.fetch(name, as_imported)

    def names(self) -> frozenset[str]:
        """Return the program's current global names. A function may have added or deleted some."""
        if self.program.exercise.language.has_top_level and self.is_alive:
            names = self.link.ask("names")
            if type(names) is not list or any(type(name) is not str for name in names):
                self.link.host.fail_as_garbled()
            self._names = frozenset(names)
        return self._names

    def run(self, as_script: bool, module: str) -> None:
        """Run one of the student's files again for a test. No failing statement is skipped."""
        self.trial.last = None
        self.link.ask("run", as_script, module)
        self.names()

    def note_setup(self, is_used: bool) -> None:
        """Stop counting the requests sent to the host so far as use of the student's code.

        Each check records whether it used that code, and requests that only set up the host must
        not count. `is_used` says whether the check has used the code in some other way.
        """
        self._serial_at_start = self.link.serial
        self.trial.is_used = is_used
