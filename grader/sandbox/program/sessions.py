"""Calls a program, one check at a time, in a host that is replaced when it dies.

A host that has seen a hidden input could repeat it in anything that it says. So there are two
kinds of session. Only a `PublicSession` gives a `PublicAnswer`, and only that can be put into
words for a student. A host can pass from a public session to a hidden one, and never back.
"""

import contextlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.causes import Cause, Stopped
from grader.course.calls import Call
from grader.host.protocol.wire import WireError
from grader.sandbox.program import uncallable
from grader.sandbox.program.answers import Answer, LastCall, PublicAnswer, Trial
from grader.sandbox.program.link import Link
from grader.sandbox.program.loading import Given, Problem
from grader.sandbox.program.program import Program
from grader.sandbox.program.raised import Raised

_CALLBACK_SECONDS = 50e-6
"""What the judge's side of a callback is charged, so that a loop of them ends in time too."""
_QUICK = 40
"""Calls in bulk get this many times less than a check does."""


class Session:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.trial = Trial()
        """What the program has done in the present check."""
        self.on_print: Callable[[str, str], None] = lambda stream, text: None
        self._link: Link | None = None
        self._names = program.names
        self._serial = 0
        self._is_load_free = False

    @property
    def link(self) -> Link:
        """Raises Stopped if there is no host in this check."""
        if self._link is None:
            raise Stopped(self.trial.cause or Cause("restarted"))
        return self._link

    @property
    def is_alive(self) -> bool:
        return self._link is not None and self._link.host.alive

    def restart(self, for_suite: bool = False) -> None:
        """The next check gets a new host, with nothing left from this one.

        If only the suite makes that necessary, loading again is not charged to the submission.
        """
        self._is_load_free = for_suite and self.is_alive
        if self._link:
            self._link.host.stop()

    def begin(self, cpu: float | None = None, wait: float | None = None) -> None:
        """Start a check, with an allowance of seconds."""
        limits = self.program.limits
        try:
            if not self.is_alive:
                self._link, self._names = None, self.program.names
                is_free, self._is_load_free = self._is_load_free, False
                self._link = self.program.new_host(self._listen, is_free=is_free).link
        except Stopped as stopped:
            self.trial = Trial(cause=stopped.cause)
            return
        self.trial, self._serial = Trial(), self.link.serial
        self.link.begin_check()
        self.link.host.allow(cpu or limits.cpu_seconds, wait or limits.wait_seconds)

    def end(self) -> Trial:
        program, link, trial = self.program, self._link, self.trial
        if link:
            trial.is_used = trial.is_used or link.serial != self._serial
            link.end_check()
            seconds, strain = link.host.usage()
            program.charge(seconds + link.callbacks * _CALLBACK_SECONDS, strain)
            trial.cause = trial.cause or link.stopped
            trial.crossing = link.crossing
        self.trial = Trial()
        return trial

    def defines(self, name: str) -> bool:
        self.trial.is_used = True
        return name in self._names

    def offers(self, name: str) -> bool:
        """Whether it is defined, and written."""
        return name in self._names and not uncallable.unwritten(name, self.program)

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        last = self.trial.last = LastCall(name.rpartition(".")[2], args, kwargs)
        self.require(name)
        try:
            last.value = self.link.ask(
                "call-global", name, tuple(kwargs) or None, *kwargs.values(), *args
            )
        except TypeError as error:
            raised = Raised.of(error)
            if raised and not raised.frames and not kwargs:
                self._stop_for(uncallable.wrong_arity(name, len(args), self.program))
            raise
        last.returned = True
        return last.value

    def require(self, name: str) -> None:
        """Raises Stopped unless the function can be called."""
        if cause := self.trial.cause or self.link.stopped:
            self._stop_for(cause)
        if not self.defines(name):
            self._stop_for(uncallable.undefined(name, self.program))
        if cause := uncallable.unwritten(name, self.program):
            self._stop_for(cause)

    def _stop_for(self, cause: Cause | None) -> None:
        if cause:
            self.trial.cause = cause
            raise Stopped(cause)

    def _ask(
        self, call: Call, cpu: float | None, wait: float | None
    ) -> tuple[Trial, Raised | None]:
        """One call, as a check of its own."""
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

    def _listen(self, link: Link) -> None:
        link.on_print = self._note_print

    def _note_print(self, stream: str, text: str) -> None:
        self.on_print(stream, text)
        if stream == "out":
            self.trial.printed = (self.trial.printed + text)[-self.program.limits.output_bytes :]
            if self.trial.last:
                self.trial.last.printed = True


@dataclass
class ScriptRun:
    """What came of running the whole file."""

    wanted: Collection[str]
    """The lines to look out for, however much else is printed."""
    printed: str = ""
    problems: list[Problem] = field(default_factory=list)
    cause: Cause | None = None
    _has_wanted: bool = False

    def note_print(self, text: str, most: int) -> None:
        *lines, _ = (self.printed.rpartition("\n")[2] + text).split("\n")
        self._has_wanted = self._has_wanted or any(line.strip() in self.wanted for line in lines)
        self.printed = (self.printed + text)[-most:]

    @property
    def has_wanted_line(self) -> bool:
        return self._has_wanted or self.printed.rpartition("\n")[2].strip() in self.wanted


class PublicSession(Session):
    """Its hosts are started for it, and get only inputs that the student may see."""

    def ask(self, call: Call, cpu: float | None = None, wait: float | None = None) -> PublicAnswer:
        return PublicAnswer(*self._ask(call, cpu, wait))

    def ask_each(self, calls: Sequence[Call]) -> list[PublicAnswer]:
        """Many calls in one message. If that is slow or fails: no answers, and a new host."""
        if self.program.submission.compares_identity:
            return []
        limits = self.program.limits
        seconds = min(limits.cpu_seconds, limits.wait_seconds) / _QUICK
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

    def ask_of_each(
        self, name: str, arguments: Sequence[Any], cpu: float
    ) -> tuple[Sequence[Any], PublicAnswer | None]:
        """What a function gives for each argument, under one allowance. Or else how it failed."""
        self.begin(cpu)
        values, raised = None, None
        try:
            self.require(name)
            values = self.link.ask("map-global", name, tuple(arguments))
            if type(values) is not tuple or len(values) != len(arguments):
                self.link.host.garbled()
        except Stopped as stopped:
            values, self.trial.cause = None, stopped.cause
        except BaseException as error:
            if (raised := Raised.of(error)) is None:
                raise
        trial = self.end()
        return (values, None) if values is not None else ((), PublicAnswer(trial, raised))

    def run_statement(self, source: str, is_first: bool) -> tuple[str, str, Raised | None]:
        """What it printed, and its exception as Python words it and as a report does."""
        self.trial.printed = ""
        match self.link.ask("statement", source, is_first):
            case None:
                return self.trial.printed, "", None
            case [str(said), data]:
                with contextlib.suppress(WireError):
                    return self.trial.printed, said, Raised.from_wire(data, self.program.sources)
        self.link.host.garbled()

    def watch(self, on_step: Callable[[list[Any]], None]) -> None:
        """Have each step in this host reported. `on_step` may raise Stopped."""
        self.begin()
        if self.is_alive:
            self.link.on_step = on_step
            self.link.send(["watch"])

    def run_as_script(
        self,
        wanted: Collection[str] = (),
        on_step: Callable[[list[Any]], None] | None = None,
        given: Given | None = None,
    ) -> ScriptRun:
        """Run the whole file, in a host of its own."""
        run = ScriptRun(wanted)

        def note_print(stream: str, text: str) -> None:
            self.on_print(stream, text)
            if stream == "out":
                run.note_print(text, self.program.limits.output_bytes)

        def listen(link: Link) -> None:
            nonlocal run
            run, link.on_print, link.on_step = ScriptRun(wanted), note_print, on_step

        try:
            loaded = self.program.new_host(listen, True, given)
            run.problems = loaded.problems
            loaded.link.host.stop()
        except Stopped as stopped:
            run.cause = stopped.cause
        return run


class HiddenSession(Session):
    """What its hosts say is for the teacher alone."""

    def __init__(self, public: PublicSession) -> None:
        """It takes over the host, so the program's state lasts from the examples to the tests."""
        super().__init__(public.program)
        self._link, public._link = public._link, None
        if self._link:
            self._listen(self._link)
        self.witness: Callable[[str, tuple[Any, ...], dict[str, Any]], None] | None = None
        """Is told of each call before it is made."""

    def ask(self, call: Call, cpu: float | None = None, wait: float | None = None) -> Answer:
        return Answer(*self._ask(call, cpu, wait))

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.witness:
            self.witness(name.rpartition(".")[2], args, kwargs)
        return super().call(name, args, kwargs)

    def get(self, name: str, as_imported: bool = False) -> Any:
        """A global as it is now, or as `from solution import ...` would have found it."""
        self.require(name)
        return self.link.fetch(name, as_imported)

    def names(self) -> frozenset[str]:
        """The globals as they are now. A function may have added or deleted one."""
        if self.program.exercise.language.has_top_level and self.is_alive:
            names = self.link.ask("names")
            if type(names) is not list or any(type(name) is not str for name in names):
                self.link.host.garbled()
            self._names = frozenset(names)
        return self._names

    def run(self, as_script: bool, module: str) -> None:
        """The whole file once more, as a test asks for it: nothing in it is forgiven."""
        self.trial.last = None
        self.link.ask("run", as_script, module)
        self.names()

    def note_setup(self, is_used: bool) -> None:
        """What has been asked so far in this check was not the test's own doing."""
        self._serial, self.trial.is_used = self.link.serial, is_used
