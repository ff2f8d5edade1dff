"""Runs code in a host, and records each step that it takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from grader.causes import Cause, Stopped
from grader.course.calls import Call
from grader.judge.checks.explaining import cause_of
from grader.sandbox.program.display import show
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession

MOST_STEPS = 2000
_MOST_PRINTED = 20_000
_ENDS = "return", "raise"


class Step(NamedTuple):
    event: str
    """`call`, `line`, `return` or `raise`."""
    file: str
    line: int
    function: str
    variables: list[tuple[str, str]]
    value: str
    printed: int
    """How much had been printed by then."""
    globals: list[tuple[str, str]] | None = None
    """None if they are as at the step before."""
    is_resumed: bool = False
    """Whether this is the rest of a line, after a call in it has ended."""

    @property
    def as_call(self) -> str:
        arguments = ", ".join(value for name, value in self.variables if name != "self")
        return f"{self.function}({arguments})"


@dataclass(eq=False)
class Called:
    """One call in a trace. `start` and `end` are numbers of steps."""

    start: int
    end: int | None = None
    inner: list["Called"] = field(default_factory=list)
    is_right: bool | None = None
    """None where that is not known, as for a helper of the student's own."""
    expected: str = ""

    def all(self) -> Iterator["Called"]:
        """It and those inside it, in the order in which they end."""
        waiting, found = [self], []
        while waiting:
            found.append(call := waiting.pop())
            waiting += call.inner
        return reversed(found)

    @property
    def first_wrong(self) -> "Called | None":
        return next((call for call in self.all() if call.is_right is False), None)


@dataclass
class Trace:
    sources: dict[str, str]
    steps: list[Step] = field(default_factory=list)
    printed: str = ""
    ending: str = ""
    is_whole: bool = True
    """Whether it ran to its end without a fault."""

    @cached_property
    def calls(self) -> Called:
        """The whole run, once it has ended, with the calls that it makes inside it."""
        stack = [Called(-1)]
        for number, step in enumerate(self.steps):
            if step.event == "call":
                stack[-1].inner.append(call := Called(number))
                stack.append(call)
            elif step.event != "line" and len(stack) > 1:
                stack.pop().end = number
        return stack[0]

    def note_print(self, stream: str, text: str) -> None:
        if stream == "out":
            if self.steps and self.steps[-1].event in _ENDS and (line := self._calling_line()):
                self.steps.append(
                    line._replace(printed=len(self.printed), globals=None, is_resumed=True)
                )
            self.printed = (self.printed + text)[:_MOST_PRINTED]

    def _calling_line(self) -> Step | None:
        """The step that made the call which has just ended."""
        depth = 0
        for step in reversed(self.steps):
            if not depth and step.event == "line":
                return step
            depth += (step.event in _ENDS) - (step.event == "call")
        return None

    def note_step(self, message: list[Any]) -> None:
        """Raises Stopped for a step too many, or one that makes no sense."""
        if len(self.steps) >= MOST_STEPS:
            raise Stopped(Cause("too-many-steps", limit=MOST_STEPS))
        match message:
            case [
                "step",
                "call" | "line" | "return" | "raise" as event,
                str(file),
                int(line),
                str(function),
                list(variables),
                str(value),
                list() | None as changed,
            ] if file in self.sources and all(map(_is_pair, [*variables, *(changed or ())])):
                shown = [(name[:60], text[:200]) for name, text in variables[:20]]
                step = Step(event, file, line, function[:60], shown, value[:200], len(self.printed))
                now = changed and [(name[:60], text[:600]) for name, text in changed[:20]]
                self.steps.append(step._replace(globals=now))
            case _:
                raise Stopped(Cause("garbled"))


def _is_pair(value: Any) -> bool:
    return type(value) is list and list(map(type, value)) == [str, str]


def trace_call(program: Program, call: Call, before: Sequence[Call] = ()) -> Trace:
    """`before` are made first, unseen, in the same host."""
    trace = Trace({name: source.text for name, source in program.sources.items()})
    session = PublicSession(program)
    for earlier in before:
        session.ask(earlier)
    session.watch(trace.note_step)
    session.on_print = trace.note_print
    answer = session.ask(call)
    session.restart()
    visited = {program.exercise.file, *(step.file for step in trace.steps)}
    trace.sources = {name: text for name, text in trace.sources.items() if name in visited}
    trace.is_whole = answer.returned
    if answer.returned:
        trace.ending = f"The call returned {show(answer.value)}."
    elif answer.raised and answer.raised.base == "RecursionError":
        # Its line and its words would be the tracer's own, which runs out of stack first.
        trace.ending = "The call raised RecursionError: it never reaches a base case."
    elif answer.raised:
        trace.ending = f"The call raised {answer.raised.summary}."
    else:
        trace.ending = str(cause_of(program, answer))
    return trace
