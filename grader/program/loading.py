"""Loads a submission into a new host, and starts over without any statement that hangs."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from grader.course.exercise import Exercise
from grader.course.model import Limits
from grader.errors import GraderError
from grader.hosts.statements import compiled
from grader.languages.source import Submission
from grader.program.known_classes import Provided
from grader.program.link import Link
from grader.program.raised import Raised
from grader.remote.wire import WireError
from grader.sandbox.base import Sandbox, no_room
from grader.sandbox.host import Stopped

MAX_SKIPPED = 30
_MAX_PROBLEMS = 200
_HURRY = 10
"""Once half the submission's budget has gone on loading, a statement gets a tenth of the time."""


@dataclass(frozen=True)
class Problem:
    """A top-level statement that did not finish."""

    file: str
    line: int
    cause: Raised | Stopped


@dataclass
class Loaded:
    link: Link
    names: frozenset[str] = frozenset()
    problems: list[Problem] = field(default_factory=list)
    seconds: float = 0.0


class Loader:
    def __init__(self, submission: Submission, exercise: Exercise, sandbox: Sandbox) -> None:
        # A submission's own copy of a file that the exercise provides gives way.
        helpers = {
            name: each for name, each in submission.helpers.items() if name not in exercise.files
        }
        self.sources = {exercise.file: submission.main, **helpers}
        self._exercise = exercise
        self._sandbox = sandbox
        self._limits = exercise.spec.limits
        self._skipped: dict[tuple[str, int], Problem] = {}
        self._at: tuple[str, int, int] | None = None
        self._order: dict[str, Any] = {
            "main": exercise.file,
            "sources": {path: source.text for path, source in self.sources.items()},
            "data": {
                path: data.hex() for path, data in {**submission.data, **exercise.data}.items()
            },
            "named": sorted(exercise.terms.classes),
            "attributes": sorted(exercise.terms.interface),
            "common": sorted(Provided(exercise.files).names),
            "output": self._limits.output_kb * 1024,
        }
        sandbox.provide(exercise.spec.packages)
        if exercise.is_java:
            from grader.languages.java.compiling import compile_java

            main = submission.definitions.get("main")
            self._order["classes"] = compile_java(self.sources, sandbox)
            self._order |= {"sources": {}, "main-line": main.line if main else 1}
        else:
            self._order["folder"] = sandbox.scratch
            self._order["code"] = {
                name: compiled(source.text, os.path.join(sandbox.scratch, *name.split("/")))
                for name, source in self.sources.items()
            }

    def load(self, printed: Callable[[str, str], None], script: bool = False) -> Loaded:
        """Raises Stopped if skipping statements does not help."""
        seconds = 0.0
        while True:
            host = self._sandbox.start(self._limits, self._exercise.is_java)
            link = Link(host, self._exercise, self.sources, printed)
            loaded = Loaded(link, problems=list(self._skipped.values()), seconds=seconds)
            try:
                self._follow(loaded, script, self._limits)
                return loaded
            except Stopped as stopped:
                seconds = loaded.seconds + link.host.spent()
                if self._at is None or self._at[:2] in self._skipped:
                    raise
                if len(self._skipped) >= MAX_SKIPPED or seconds > 2 * self._limits.total_seconds:
                    raise
                file, index, line = self._at
                self._skipped[file, index] = Problem(file, line, stopped)

    def load_again(self, link: Link, script: bool, seconds: float) -> Loaded:
        """In a host that has the file loaded already. Raises Stopped if it takes any longer."""
        hurried = replace(
            self._limits, cpu_seconds=seconds, wait_seconds=seconds, total_seconds=seconds
        )
        loaded = Loaded(link)
        try:
            self._follow(loaded, script, hurried)
        except GraderError:  # Student code has run in this host, so it could be lying.
            link.host.garbled()
        return loaded

    def _follow(self, loaded: Loaded, script: bool, limits: Limits) -> None:
        link = loaded.link
        self._at = None
        link.host.allow(limits.total_seconds, limits.wait_seconds)  # For parsing the file.
        order: dict[str, Any] = {**self._order, "script": script, "skip": list(self._skipped)}
        link.send(["load", order])
        match link.receive():  # In a new host no student code has run, so this can be believed.
            case ["no-room", cause]:
                raise no_room(cause)
        while True:
            match link.receive():
                case ["at", str(file), int(index), int(line)] if file in self.sources:
                    self._at = file, index, line
                    loaded.seconds += link.host.spent()
                    share = _HURRY if loaded.seconds > limits.total_seconds / 2 else 1
                    link.host.allow(limits.cpu_seconds / share, limits.wait_seconds / share)
                    if loaded.seconds > 2 * limits.total_seconds:
                        link.host.fail("timeout", "takes too long to load")
                case ["raised", str(file), int(line), data] if file in self.sources:
                    try:
                        problem = Problem(file, line, Raised.from_wire(data, self.sources))
                    except WireError:
                        link.host.garbled()
                    if len(loaded.problems) < _MAX_PROBLEMS:
                        loaded.problems.append(problem)
                case ["loaded", list(names)] if all(type(name) is str for name in names):
                    loaded.names = frozenset(names)
                    loaded.seconds += link.host.spent()
                    return
                case _:
                    link.host.garbled()
