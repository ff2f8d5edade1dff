"""Loads a submission into a new host, and starts over without any statement that hangs."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.causes import Cause, Stopped
from grader.course.exercise import Exercise
from grader.course.model import Limits
from grader.course.rules import methods_named
from grader.course.submissions.model import Submission
from grader.host.protocol.identity import IdentityPacker
from grader.host.protocol.wire import WireError
from grader.sandbox.base import Sandbox, no_room
from grader.sandbox.program.access import Access
from grader.sandbox.program.allowances import Allowances
from grader.sandbox.program.known_classes import Provided
from grader.sandbox.program.link import Link
from grader.sandbox.program.raised import Raised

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


@dataclass(frozen=True)
class LoadSettings:
    """How a submission is loaded and talked to."""

    is_patient: bool = False
    """Whether one top-level statement may take all the time that a submission has."""
    may_rest: bool = True
    """Whether containers that do not change may be left uncompared: see `upkeep.py`."""
    allowances: Allowances = field(default_factory=Allowances)
    notes_opened: bool = False
    """Whether to note which of the exercise's `files` it opens."""
    compiled: Mapping[str, Any] = field(default_factory=dict)
    """From an earlier load in the same sandbox."""
    skipped: Mapping[tuple[str, int], Problem] = field(default_factory=dict)
    """By file and number: the statements that have cost an earlier host its life."""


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
        settings: LoadSettings,
        arrangements: Arrangements,
        limits: Limits,
        on_skip: Callable[[Problem], None],
    ) -> None:
        """Raises Rejected if the submission does not compile.

        `on_skip` is told of each statement that has to be skipped when the file is imported.
        """
        language, terms = exercise.language, exercise.terms
        # A submission's own copy of a file that the exercise provides gives way.
        modules = {n: each for n, each in submission.modules.items() if n not in exercise.files}
        self.sources = {exercise.file: submission.main, **modules}
        self._exercise, self._sandbox, self._limits = exercise, sandbox, limits
        self._settings, self._arrangements, self._on_skip = settings, arrangements, on_skip
        self._compares_identity = submission.compares_identity
        self._access = Access(exercise, sandbox.judges_folder, settings.allowances)
        self.skipped = dict(settings.skipped)
        self.opened: dict[str, bool] = {}
        """Each file that was seen to be opened, and whether that was to write it anew."""
        self.seen_methods: set[tuple[str, int, str]] = set()
        """By file, line and name: the attributes that rules name, if a library's methods."""
        self.folder = os.path.normpath(os.path.join(sandbox.scratch, submission.folder))
        self._at: tuple[str, int, int] | None = None
        texts = {
            name: source.text.encode(errors="replace") for name, source in self.sources.items()
        }
        self.files = {**submission.data, **(texts if language.has_top_level else {})}
        sandbox.provide(exercise.needs)
        methods = methods_named(exercise.spec.rules)
        self.compiled = settings.compiled or language.compile(
            self.sources, self.folder, sandbox.compile, methods
        )
        self._order = {
            **self.compiled,
            "main": exercise.file,
            "parts": exercise.parts,
            "imports": exercise.is_imported,
            "folder": self.folder,
            "sources": list(self.sources),
            "left-out": submission.left_out,
            "noted": list(exercise.files) if settings.notes_opened else [],
            "methods": methods,
            "top": sandbox.scratch,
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
        seconds, skipped = 0.0, dict(self.skipped) if script else self.skipped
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
                if not script:
                    self._on_skip(problem)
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
        link = Link(host, self._exercise, self.sources, self._access, self._settings.may_rest)
        link.tripwires.update(self._arrangements.tripwires)
        link.seen_methods = self.seen_methods
        link.on_open = self.opened.setdefault if self._settings.notes_opened else None
        if self._compares_identity:
            link.packer = IdentityPacker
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
        patient = limits.total_seconds if self._settings.is_patient and not given else 0
        return max(limits.cpu_seconds, patient), limits.wait_seconds


def to_skip(skipped: Mapping[tuple[str, int], Problem]) -> list[list[Any]]:
    """As a host takes them."""
    return [[*place, _is_exit(each)] for place, each in skipped.items()]


def _is_exit(problem: Problem) -> bool:
    return isinstance(problem.cause, Cause) and problem.cause.kind == "ended"
