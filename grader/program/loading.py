"""Loads a submission into a new host, and starts over without any statement that hangs."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.causes import Cause, Stopped
from grader.course.exercise import Exercise
from grader.course.model import Limits
from grader.program.access import Access
from grader.program.known_classes import Provided
from grader.program.link import Link
from grader.program.raised import Raised
from grader.program.stuck import Stuck
from grader.remote.wire import WireError
from grader.sandbox.base import Sandbox, no_room
from grader.submissions.model import Submission

MAX_SKIPPED = 30
_MAX_PROBLEMS = 200
_HURRY = 10
"""Once half the submission's budget has gone on loading, a statement gets a tenth of the time."""


@dataclass(frozen=True)
class Problem:
    """A top-level statement that did not finish."""

    file: str
    line: int
    cause: Raised | Cause


class Given(NamedTuple):
    """What a script is run with. It then ends at its first exception, as it would in Python."""

    input: str
    args: tuple[str, ...]


@dataclass
class Recipe:
    """How a submission is loaded. It is filled in on the way, and can be used again."""

    is_patient: bool = False
    """Whether one top-level statement may take all the time that a submission has."""
    may_rest: bool = True
    """Whether containers that do not change may be left uncompared: see `upkeep.py`."""
    compiled: dict[str, Any] = field(default_factory=dict)
    skipped: dict[tuple[str, int], Problem] = field(default_factory=dict)
    """By file and number: the statements that have cost a host its life."""
    stuck: Stuck | None = None
    """Without it, every call has all its time, whatever the exercise says."""
    is_hopeless: bool = False
    """Whether no function has answered, and no statement that was skipped could change that."""
    opened: dict[str, bool] | None = None
    """If given: each of the exercise's `files` that is opened, and whether to write it anew."""

    @property
    def was_hurried(self) -> bool:
        """Whether a statement was skipped that might have earned points with patience."""
        causes = [each.cause for each in self.skipped.values() if isinstance(each.cause, Cause)]
        is_settled = self.is_patient or self.is_hopeless
        return not is_settled and any(cause.kind == "cpu" for cause in causes)


@dataclass(frozen=True)
class Arrangements:
    """What a suite has set up while it was imported, and so before the student's file is."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    tripwires: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Loaded:
    link: Link
    names: frozenset[str] = frozenset()
    problems: list[Problem] = field(default_factory=list)
    seconds: float = 0.0


class Loader:
    def __init__(
        self,
        submission: Submission,
        exercise: Exercise,
        sandbox: Sandbox,
        recipe: Recipe,
        arrangements: Arrangements,
        limits: Limits,
    ) -> None:
        """Raises Rejected if the submission does not compile."""
        language, terms = exercise.language, exercise.terms
        # A submission's own copy of a file that the exercise provides gives way.
        modules = {n: each for n, each in submission.modules.items() if n not in exercise.files}
        self.sources = {exercise.file: submission.main, **modules}
        self._exercise, self._sandbox, self._limits = exercise, sandbox, limits
        self._recipe, self._arrangements = recipe, arrangements
        self._access = Access(exercise, sandbox.judges_folder)
        self.folder = os.path.normpath(os.path.join(sandbox.scratch, submission.folder))
        self._at: tuple[str, int, int] | None = None
        texts = {
            name: source.text.encode(errors="replace") for name, source in self.sources.items()
        }
        self.files = {**submission.data, **(texts if language.has_top_level else {})}
        sandbox.provide(exercise.needs)
        recipe.compiled = recipe.compiled or language.compile(
            self.sources, self.folder, sandbox.compile
        )
        self._order = {
            **recipe.compiled,
            "main": exercise.file,
            "parts": exercise.parts,
            "imports": exercise.is_imported,
            "folder": self.folder,
            "sources": list(self.sources),
            "left-out": submission.left_out,
            "noted": [] if recipe.opened is None else list(exercise.files),
            "named": sorted(terms.classes),
            "attributes": sorted(terms.interface),
            "common": sorted(Provided(exercise.common_files).names),
            "watched": terms.provided_state,
            "output": self._limits.output_bytes,
            "arranged": list(arrangements.settings.items()),
        }

    def load(
        self, listen: Callable[[Link], None], script: bool = False, given: Given | None = None
    ) -> Loaded:
        """`listen` is given the link to each host that is tried, before any student code runs.

        Raises Stopped if skipping statements does not help.
        """
        # What stops only the script must not be left out when the file is imported.
        seconds, skipped = 0.0, dict(self._recipe.skipped) if script else self._recipe.skipped
        skipped = {} if given else skipped
        while True:
            link = self._start()
            listen(link)
            loaded = Loaded(link, problems=list(skipped.values()), seconds=seconds)
            try:
                self._follow(loaded, script, given, skipped)
                return loaded
            except Stopped as stopped:
                seconds = loaded.seconds + link.host.spent()
                if link.host.alive or self._at is None or self._at[:2] in skipped:
                    raise
                if len(skipped) >= MAX_SKIPPED or seconds > 2 * self._limits.total_seconds:
                    raise
                file, index, line = self._at
                skipped[file, index] = problem = Problem(file, line, stopped.cause)
                if (script or given) and _is_exit(problem):
                    loaded.problems.append(problem)  # What it printed until then is its output.
                    return loaded
                if given:
                    raise

    def _start(self) -> Link:
        host = self._sandbox.start(
            self._limits, self._exercise.language.host(self._limits.memory_mb)
        )
        try:
            host.give(self.folder, self.files | self._exercise.data)
        except OSError as error:
            raise no_room(error.strerror) from error
        link = Link(host, self._exercise, self.sources, self._access, self._recipe.may_rest)
        link.tripwires.update(self._arrangements.tripwires)
        link.on_open = None if self._recipe.opened is None else self._recipe.opened.setdefault
        return link

    def _follow(
        self,
        loaded: Loaded,
        script: bool,
        given: Given | None,
        skipped: Mapping[tuple[str, int], Problem],
    ) -> None:
        link, limits = loaded.link, self._limits
        self._at = None
        link.host.allow(limits.total_seconds, limits.wait_seconds)
        how = {"script": script, "given": given, "skip": to_skip(skipped)}
        link.send(["load", self._order | how | {"watch": bool(link.on_step)}])
        while True:
            match link.receive():
                case ["at", str(file), int(index), int(line)] if file in self.sources:
                    self._at = file, index, line
                    loaded.seconds += link.host.spent()
                    link.host.allow(*self._allowance(loaded.seconds, given))
                    if loaded.seconds > 2 * limits.total_seconds:
                        link.host.fail(Cause("slow-load"))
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

    def _allowance(self, spent: float, given: Given | None) -> tuple[float, float]:
        """The seconds of CPU and of waiting for the next statement."""
        limits = self._limits
        if spent > limits.total_seconds / 2:
            return limits.cpu_seconds / _HURRY, limits.wait_seconds / _HURRY
        patient = limits.total_seconds if self._recipe.is_patient and not given else 0
        return max(limits.cpu_seconds, patient), limits.wait_seconds


def to_skip(skipped: Mapping[tuple[str, int], Problem]) -> list[list[Any]]:
    """As a host takes them."""
    return [[*place, _is_exit(each)] for place, each in skipped.items()]


def _is_exit(problem: Problem) -> bool:
    return isinstance(problem.cause, Cause) and problem.cause.kind == "ended"
