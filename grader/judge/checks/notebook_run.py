"""Runs a student's notebook in a shared host, with the teacher's tests among its cells.

This is the judge's side, and `host/pytest_support/notebook_host.py` is the host's. As in Jupyter, a
cell that fails or is stopped costs only the rest of that cell. If it has killed the host, a new
host runs everything again up to the statement that did.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from grader.causes import Cause, Stopped
from grader.course.bundles import Bundle
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.languages.source import Source
from grader.course.notebooks.plan import NotebookTest, Plan, Snippet
from grader.host.protocol.wire import WireError
from grader.judge.checks.failures import lost_check
from grader.judge.checks.shared_tests import SharedTests, parse_share
from grader.results import Check
from grader.sandbox.host_process import Host
from grader.sandbox.program.loading import LoadProblem
from grader.sandbox.program.program import Program
from grader.sandbox.program.raised import Raised

_MAX_PROBLEMS = 200
_MAX_MISSED_IMPORTS = 200


class StudentCell(NamedTuple):
    """The first and last line of one of the student's cells, in the notebook's joined code."""

    first: int
    last: int


Step = StudentCell | Snippet | NotebookTest
"""Something to run: a student's cell, a teacher's cell that they may not change, or a test."""


def steps_of(source: Source, plan: Plan) -> list[Step]:
    """Return the student's cells and the teacher's code, in the order in which they run."""
    assert source.layout
    by_position: list[tuple[int, int, Step]] = []
    for number, cell in _student_cells(source):
        if any(map(str.strip, source.lines[cell.first - 1 : cell.last])):
            by_position.append((number, 0, cell))
    for index, position in source.layout.steps:
        place = plan.places[index]
        if place.code:
            by_position.append((position, 1, Snippet(place.code)))
        by_position += ((position, 1, test) for test in place.tests if not test.part_of)
    return [step for _, _, step in sorted(by_position, key=lambda each: each[:2])]


def _student_cells(source: Source) -> Iterator[tuple[int, StudentCell]]:
    """Yield each code cell with its number. In a script, each statement counts as a cell 0."""
    if source.cells:
        ends = [first - 1 for _, first in source.cells[1:]] + [len(source.lines)]
        for (number, first), last in zip(source.cells, ends, strict=True):
            yield number, StudentCell(first, last)
        return
    first = 1
    for last in sorted({each.end_lineno or 0 for each in parse_or_empty(source.text).body}):
        yield 0, StudentCell(first, last)
        first = last + 1


class NotebookRun(SharedTests):
    """One run of a notebook from its first cell to its last, in as many hosts as that takes."""

    def __init__(
        self,
        program: Program,
        plan: Plan,
        bundle: Bundle,
        seed: int,
        earlier: "NotebookRun | None" = None,
    ) -> None:
        """Prepare to run the tests of `plan`, in hosts that have the files of `bundle`.

        Whatever killed a host in the `earlier` run of the same notebook is not tried again.
        """
        super().__init__(program, bundle, seed)
        self.steps = steps_of(program.submission.main, plan)
        self.problems: list[LoadProblem] = []
        """The statements in the student's cells that failed."""
        self.missed_imports: set[str] = set()
        """The modules that failing statements and tests tried to import, and could not."""
        self._plan = plan
        self._fatal: dict[Step, tuple[int, Cause]] = dict(earlier._fatal) if earlier else {}
        """For each step that killed a host: the line of the statement that did, and the cause."""
        self._position = 0
        """The index of the step that the current host has to run next."""

    def run_all(self, planned: Mapping[str, Check]) -> dict[str, Check]:
        """Run all steps. Return each test's check from `planned` with its outcome, by its name."""
        done = {}
        for index, step in enumerate(self.steps):
            if isinstance(step, NotebookTest):
                check = planned[step.name]
                done[step.name] = self._program.out_of_time(check) or self._test(index, check)
            elif self._program.spent < self._program.limits.total_seconds:
                self._cell(index)
        return done

    def _cell(self, index: int) -> None:
        """Run a cell that is no test. If it is the student's, note its statements that fail."""
        step, file = self.steps[index], self._program.exercise.file
        host, reply = self._reply_to(index)
        if not isinstance(step, StudentCell):
            return
        if step in self._fatal:
            line, cause = self._fatal[step]
            # The line is the host's word, so it must not be free to carry a hidden value.
            self.problems.append(LoadProblem(file, min(max(line, step.first), step.last), cause))
        match reply:
            case ["ran", list(failures)] if host:
                try:
                    for line, data in failures[: max(_MAX_PROBLEMS - len(self.problems), 0)]:
                        raised = Raised.from_wire(data, self._program.sources)
                        self.problems.append(LoadProblem(file, int(line), raised))
                except (WireError, TypeError, ValueError, OverflowError):
                    host.stop()

    def _test(self, index: int, check: Check) -> Check:
        host, reply = self._reply_to(index)
        if fatal := self._fatal.get(self.steps[index]):
            return check.lost(fatal[1])
        try:
            match reply:
                case ["tested", None, None | str() as share]:
                    return check.passed().with_share(parse_share(share))
                case ["tested", dict(data), None] if host:
                    return lost_check(check, self._parse_failure(host, data), self._program)
        except Stopped as stopped:
            return check.lost(stopped.cause)
        return self._program.out_of_time(check) or check.lost(Cause("garbled"))

    def _reply_to(self, index: int) -> tuple[Host | None, list[Any]]:
        """Run the step with this index, after any earlier ones that the current host has not run.

        Return the host and its reply. The reply is empty if the step killed its host, or if the
        submission's time has run out.
        """
        program = self._program
        while program.spent < program.limits.total_seconds:
            host = self.live_host()
            position = self._position
            self._position += 1
            reply = self._run_step(host, self.steps[position])
            if position == index:
                return host, reply
        return None, []

    def passes_trial(self, name: str) -> bool:
        """Return whether the edited notebook in the current host passes the test with this name.

        The search for a suspect line uses this. Raise Stopped if the host is lost.
        """
        names = [step.name if isinstance(step, NotebookTest) else None for step in self.steps]
        host = self.live_host()
        host.send(["trial", list(map(_message_for, self.steps[: names.index(name) + 1]))])
        return self._receive(host) == ["tried", True]

    def live_host(self) -> Host:
        """Return the current host, or start a new one, in which nothing has run yet."""
        if not (self._host and self._host.alive):
            self._collect(should_list=False)
            self._position = 0
        assert self._host
        return self._host

    def _run_step(self, host: Host, step: Step) -> list[Any]:
        """Have the host run a step, and return its reply, or [] if the step kills the host."""
        limits = self._program.limits
        stop_line, earlier_cause = self._fatal.get(step, (None, None))
        line = step.first if isinstance(step, StudentCell) else 0
        host.set_time_limits(limits.cpu_seconds, limits.wait_seconds)
        try:
            host.send([*_message_for(step), stop_line])
            while True:
                match reply := self._receive(host):
                    case ["at", int(line)]:
                        pass
                    case ["missed", list(names)]:
                        if len(self.missed_imports) < _MAX_MISSED_IMPORTS:
                            self.missed_imports.update(map(str, names[:_MAX_MISSED_IMPORTS]))
                    case _:
                        return reply
        except Stopped as stopped:
            host.stop()
            # If the step kills a host even without its rest, none of it is run again.
            self._fatal[step] = (
                (line, stopped.cause) if earlier_cause is None else (0, earlier_cause)
            )
            return []
        finally:
            self._program.charge(host.usage())

    def _order(self) -> dict[str, Any]:
        return super()._order() | {
            "cells": self._program.exercise.file,
            "cell-seed": self._plan.seed,
        }


def _message_for(step: Step) -> list[Any]:
    """Return the start of the message that tells a host to run a step."""
    if isinstance(step, StudentCell):
        return ["cell", *step]
    if isinstance(step, Snippet):
        return ["test", [step], "0"]
    return ["test", step.snippets, str(step.points)]
