"""The student's program as a check sees it: functions to call, within an allowance."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from grader.course.exercise import Exercise
from grader.judge import causes
from grader.languages.source import Submission
from grader.program.link import Link
from grader.program.loading import Loaded, Loader, Problem
from grader.program.raised import Raised
from grader.sandbox.base import Sandbox
from grader.sandbox.host import Stopped

_CALLBACK_SECONDS = 50e-6
"""What the judge's side of a callback is charged, so that a loop of them ends in time too."""


class Uncallable(Stopped):
    """The function is missing, unwritten or has the wrong parameters, whatever the input."""


@dataclass
class LastCall:
    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    value: Any = None
    returned: bool = False
    printed: bool = False


@dataclass
class Trial:
    """What the program did during one check."""

    last: LastCall | None = None
    used: bool = False
    stopped: Stopped | None = None
    printed: str = ""
    refused: str = ""
    """An operator that one of its objects was denied."""
    problems: list[Problem] = field(default_factory=list)


class Program:
    def __init__(self, submission: Submission, exercise: Exercise, sandbox: Sandbox) -> None:
        """Raises Rejected if it does not compile, and Stopped if it cannot be loaded."""
        self.submission = submission
        self.exercise = exercise = exercise.in_java if submission.main.is_java else exercise
        self.spent = 0.0
        """Seconds of the submission's total budget that are gone."""
        self.strain = 0.0
        """The largest share of a time limit that has been used."""
        self.witness: Callable[[str, tuple[Any, ...], dict[str, Any]], None] | None = None
        """Is told of each call before it is made."""
        self.heartbeat: Callable[[], None] = lambda: None
        self.echo: Callable[[str, str], None] = lambda stream, text: None
        self._limits = exercise.spec.limits
        self._listener: Callable[[str], None] = lambda text: None
        self._trial = Trial()
        self._serial = 0
        self._later_names: frozenset[str] = frozenset()
        self._loader = Loader(submission, exercise, sandbox)
        self.sources = self._loader.sources
        # Names and warnings come from this first load only: it has seen no hidden input.
        self._loaded = self._first = self._loader.load(self._on_print)

    @property
    def problems(self) -> list[Problem]:
        return self._first.problems

    @property
    def link(self) -> Link:
        return self._loaded.link

    @property
    def alive(self) -> bool:
        return self.link.host.alive

    @property
    def exhausted(self) -> bool:
        return self.spent >= self._limits.total_seconds

    def forget(self) -> None:
        """The next check gets a new host, with nothing left from this one."""
        self.link.host.stop()

    def begin(self, cpu: float | None = None, wait: float | None = None) -> None:
        stopped = None
        if self.link.is_script:
            self.forget()
        if not self.alive:
            try:
                self._loaded = self._reload(script=False)
            except Stopped as failure:
                stopped = failure
        self._trial = Trial(stopped=stopped)
        link = self._loaded.link
        link.begin()
        self._serial = link.serial
        if self.alive:
            link.host.heartbeat = self.heartbeat
            link.host.allow(cpu or self._limits.cpu_seconds, wait or self._limits.wait_seconds)

    def end(self) -> Trial:
        link, trial = self._loaded.link, self._trial
        self.spent += link.host.spent() + link.callbacks * _CALLBACK_SECONDS
        link.callbacks = 0
        total = self.spent / self._limits.total_seconds
        self.strain = max(self.strain, link.host.strain(), total)
        trial.stopped = trial.stopped or link.stopped
        trial.used = trial.used or link.serial != self._serial
        trial.refused = link.refused
        self._trial = Trial()
        return trial

    def watch(
        self, step: Callable[[list[Any]], None] | None, printed: Callable[[str], None]
    ) -> None:
        """Have each step and each print in this host reported. `step` may raise Stopped."""
        self.begin()
        self._listener = printed
        if step and self.alive:
            self._loaded.link.on_step = step
            self._loaded.link.send(["watch"])

    def rerun_as_script(self, seconds: float) -> Trial:
        """In the host at hand. Raises Stopped."""
        trial = self._trial = Trial()
        self._loader.load_again(self.link, True, seconds)
        return trial

    def load_again(self, seconds: float) -> None:
        """In the host at hand. Raises Stopped."""
        self._loaded = self._loader.load_again(self.link, False, seconds)
        self.link.is_script = False

    def run_as_script(self) -> Trial:
        """Run the whole file in a host of its own."""
        self.forget()
        trial = self._trial = Trial(used=True)
        try:
            self._loaded = self._reload(script=True)
            trial.problems = self._loaded.problems
            self.link.is_script = True
            if trial.problems:
                self.forget()
        except Stopped as stopped:
            trial.stopped = stopped
        return trial

    def _reload(self, script: bool) -> Loaded:
        try:
            loaded = self._loader.load(self._on_print, script)
        except Stopped:
            self.spent = self._limits.total_seconds  # Trying again would cost as much again.
            raise
        self.spent += loaded.seconds
        return loaded

    def defines(self, name: str) -> bool:
        self._trial.used = True
        return name in self._first.names or name in self._later_names

    def offers(self, name: str) -> bool:
        """Whether it is defined, and written."""
        is_defined = name in self._first.names or name in self._later_names
        return is_defined and not causes.unwritten(name, self.submission, self.exercise)

    def get(self, name: str) -> Any:
        self.require(name)
        return self.link.fetch(name)

    def run(self, as_script: bool) -> None:
        """The whole file once more, as a test asks for it: nothing in it is forgiven."""
        self._trial.last = None
        names = self.link.ask("run", as_script)
        if type(names) is list:
            self._later_names = frozenset(name for name in names if type(name) is str)

    def note_setup(self, is_used: bool) -> None:
        """What has been asked so far in this check was not the test's own doing."""
        self._serial, self._trial.used = self.link.serial, is_used

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        last = self._trial.last = LastCall(name, args, kwargs)
        self.require(name)
        if self.witness:
            self.witness(name, args, kwargs)
        try:
            link = self._loaded.link
            last.value = link.ask("call-global", name, tuple(kwargs), *kwargs.values(), *args)
        except TypeError as error:
            raised = Raised.of(error)
            if raised and not raised.frames and not kwargs:
                self._refuse(causes.wrong_arity(name, len(args), self.submission, self.exercise))
            raise
        last.returned = True
        return last.value

    def require(self, name: str) -> None:
        """Raises Stopped unless the function can be called."""
        if stopped := self._trial.stopped or self._loaded.link.stopped:
            raise stopped
        if not self.defines(name):
            self._refuse(causes.undefined(name, self.submission, self.exercise, self.problems))
        self._refuse(causes.unwritten(name, self.submission, self.exercise))

    def _refuse(self, cause: str | None) -> None:
        if cause:
            self._trial.stopped = Uncallable("error", cause)
            raise self._trial.stopped

    def _on_print(self, stream: str, text: str) -> None:
        self.echo(stream, text)
        if stream == "out":
            self._listener(text)
            trial, cap = self._trial, self._limits.output_kb * 1024 + 100
            trial.printed = (trial.printed + text)[-cap:]
            if trial.last:
                trial.last.printed = True
