"""Loads a submission into a new host.

If a top-level statement hangs, loading starts over in another host and skips that statement.
"""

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
from grader.results import TimeUsed
from grader.sandbox.base import Sandbox, no_space_error
from grader.sandbox.program.access import Access
from grader.sandbox.program.allowances import Allowances
from grader.sandbox.program.known_classes import ProvidedModules
from grader.sandbox.program.link import Link
from grader.sandbox.program.raised import Raised

MAX_SKIPPED = 30
_MAX_PROBLEMS = 200
_LATE_TIME_DIVISOR = 10
"""Once loading has used half of the submission's total time, limits are divided by this."""


@dataclass(frozen=True)
class LoadProblem:
    """A top-level statement of the student's that raised an exception or did not finish."""

    file: str
    line: int
    cause: Raised | Cause


class ScriptInput(NamedTuple):
    """The standard input and the arguments that a script is run with.

    A script that is run with these ends at its first exception, as it would in plain Python.
    """

    input: str
    args: tuple[str, ...]


@dataclass(frozen=True)
class LoadSettings:
    """The options for loading a submission and talking to its host."""

    is_patient: bool = False
    """Whether one top-level statement may use the submission's whole time budget."""
    may_suspend: bool = True
    """Whether the judge may stop looking for changes in idle containers: `container_checks.py`."""
    allowances: Allowances = field(default_factory=Allowances)
    records_opened_files: bool = False
    """Whether to record which of the files that the exercise provides the submission opens."""
    compiled: Mapping[str, Any] = field(default_factory=dict)
    """The compiled submission from an earlier load in the same sandbox, to save compiling again."""
    skipped: Mapping[tuple[str, int], LoadProblem] = field(default_factory=dict)
    """The statements to skip, by file and index, because they hung or killed an earlier host."""


@dataclass(frozen=True)
class ImportTimeSetup:
    """What a suite changed in its process while it was imported, such as mocks or `sys.argv`.

    The changes are passed on to a host before the submission loads.
    """

    settings: Mapping[str, Any] = field(default_factory=dict)
    """The values to apply in the host, by name: see `host/surroundings.py`."""
    tripwires: Mapping[str, str] = field(default_factory=dict)
    """Why there is no score if the student's code uses a mocked name, by that dotted name."""


@dataclass
class LoadedHost:
    """A host that has just loaded a submission, with its global names and failed statements."""

    link: Link
    names: frozenset[str] = frozenset()
    problems: list[LoadProblem] = field(default_factory=list)
    seconds: float = 0.0


class Loader:
    """Compiles one submission, and loads it into as many new hosts as are needed."""

    def __init__(
        self,
        submission: Submission,
        exercise: Exercise,
        sandbox: Sandbox,
        settings: LoadSettings,
        arrangements: ImportTimeSetup,
        limits: Limits,
        on_skip: Callable[[LoadProblem], None],
        must_import: bool,
    ) -> None:
        """Compile the submission. Raise Rejected if it does not compile.

        `on_skip` is called for each statement that has to be skipped when the file is imported.
        Unless `must_import`, a host runs none of the submission's code when it loads it.
        """
        language, facts = exercise.language, exercise.facts
        # If the submission has its own copy of a file that the exercise provides, it is ignored.
        modules = {n: each for n, each in submission.modules.items() if n not in exercise.files}
        self.sources = {exercise.file: submission.main, **modules}
        self._exercise = exercise
        self._sandbox = sandbox
        self._limits = limits
        self._settings = settings
        self._arrangements = arrangements
        self._on_skip = on_skip
        self._compares_identity = submission.compares_identity
        self._access = Access(exercise, sandbox.judges_folder, settings.allowances)
        self.skipped = dict(settings.skipped)
        self.time_used = TimeUsed()
        self.opened: dict[str, bool] = {}
        """Each file that the submission was seen to open, and whether it did so to overwrite it."""
        self.seen_methods: set[tuple[str, int, str]] = set()
        """The file, line and name of each use of a library method named in the exercise's rules."""
        self.folder = os.path.normpath(os.path.join(sandbox.scratch, submission.folder))
        self._current_statement: tuple[str, int, int] | None = None
        """The file, index and line of the last top-level statement that the host announced."""
        texts = {
            name: source.text.encode(errors="replace") for name, source in self.sources.items()
        }
        self.files = {**submission.data, **(texts if language.has_top_level else {})}
        sandbox.provide(exercise.needs)
        methods = methods_named(exercise.spec.rules)
        self.compiled = (
            settings.compiled
            or submission.compiled
            or language.compile(self.sources, self.folder, sandbox.compile, methods)
        )
        self._order = {
            **self.compiled,
            "main": exercise.file,
            "parts": exercise.parts,
            "modules": exercise.modules,
            "imports": must_import and exercise.is_imported,
            "folder": self.folder,
            "sources": list(self.sources),
            "left-out": submission.left_out,
            "noted": list(exercise.files) if settings.records_opened_files else [],
            "methods": methods,
            "top": sandbox.scratch,
            "named": sorted(facts.classes),
            "attributes": sorted(facts.interface),
            "common": sorted(ProvidedModules(exercise.common_files).names),
            "watched": facts.provided_state,
            "output": self._limits.output_bytes,
            "arranged": list(arrangements.settings.items()),
        }

    def load(
        self,
        on_link: Callable[[Link], None],
        script: bool = False,
        given: ScriptInput | None = None,
    ) -> LoadedHost:
        """Load the submission into a new host, and retry without any statement that kills the host.

        `on_link` is called with the connection to each host that is tried, before any student code
        runs. Raise Stopped if skipping statements does not help.
        """
        seconds = 0.0
        if given:
            skipped = {}
        elif script:
            # Use a copy: a statement that stops only the script must still run on import.
            skipped = dict(self.skipped)
        else:
            skipped = self.skipped
        while True:
            link = self._start_host()
            on_link(link)
            loaded = LoadedHost(link, problems=list(skipped.values()), seconds=seconds)
            try:
                self._load_into(loaded, script, given, skipped)
                return loaded
            except Stopped as stopped:
                seconds = loaded.seconds + link.host.spent()
                if (
                    link.host.alive
                    or self._current_statement is None
                    or self._current_statement[:2] in skipped
                ):
                    raise
                if len(skipped) >= MAX_SKIPPED or seconds > 2 * self._limits.total_seconds:
                    raise
                file, index, line = self._current_statement
                skipped[file, index] = problem = LoadProblem(file, line, stopped.cause)
                if not script:
                    self._on_skip(problem)
                if (script or given) and _is_exit(problem):
                    loaded.problems.append(problem)  # Its output so far still counts.
                    return loaded
                if given:
                    raise

    def _start_host(self) -> Link:
        host = self._sandbox.start(
            self._limits, self._exercise.language.host(self._limits.memory_mb)
        )
        try:
            host.give(self.folder, self.files | self._exercise.data)
        except OSError as error:
            raise no_space_error(error.strerror) from error
        link = Link(host, self._exercise, self.sources, self._access, self._settings.may_suspend)
        link.tripwires.update(self._arrangements.tripwires)
        link.seen_methods = self.seen_methods
        link.on_open = self.opened.setdefault if self._settings.records_opened_files else None
        if self._compares_identity:
            link.packer = IdentityPacker
        else:
            link.may_pickle = self._exercise.language.has_top_level
        return link

    def _load_into(
        self,
        loaded: LoadedHost,
        script: bool,
        given: ScriptInput | None,
        skipped: Mapping[tuple[str, int], LoadProblem],
    ) -> None:
        """Have the host in `loaded` load the submission, and wait until it has finished.

        The global names, the failed statements and the time taken are recorded in `loaded`. The
        top-level statements in `skipped` are not run.
        """
        link, limits = loaded.link, self._limits
        self._current_statement = None
        link.host.set_time_limits(limits.total_seconds, limits.wait_seconds)
        options = {"script": script, "given": given, "skip": pack_skipped(skipped)}
        link.send(["load", self._order | options | {"watch": bool(link.on_step)}])
        while True:
            match link.receive():
                case ["at", str(file), int(index), int(line)] if file in self.sources:
                    self._current_statement = file, index, line
                    self._count_time(loaded)
                    link.host.set_time_limits(*self._statement_limits(loaded.seconds, given))
                    if loaded.seconds > 2 * limits.total_seconds:
                        link.host.fail(Cause("slow-load"))
                case ["raised", str(file), int(line), data] if file in self.sources:
                    try:
                        problem = LoadProblem(file, line, Raised.from_wire(data, self.sources))
                    except WireError:
                        link.host.fail_as_garbled()
                    if len(loaded.problems) < _MAX_PROBLEMS:
                        loaded.problems.append(problem)
                case ["loaded", list(names)] if all(type(name) is str for name in names):
                    loaded.names = frozenset(names)
                    self._count_time(loaded)
                    return
                case _:
                    link.host.fail_as_garbled()

    def _count_time(self, loaded: LoadedHost) -> None:
        """Record the time of the top-level statements that have just finished."""
        usage = loaded.link.host.usage()
        loaded.seconds += usage.seconds
        self.time_used += usage.finished

    def _statement_limits(self, spent: float, given: ScriptInput | None) -> tuple[float, float]:
        """Return the seconds of CPU and of waiting that the next top-level statement gets."""
        limits = self._limits
        if spent > limits.total_seconds / 2:
            return limits.cpu_seconds / _LATE_TIME_DIVISOR, limits.wait_seconds / _LATE_TIME_DIVISOR
        if self._settings.is_patient and not given:
            return max(limits.cpu_seconds, limits.total_seconds), limits.wait_seconds
        return limits.cpu_seconds, limits.wait_seconds


def pack_skipped(skipped: Mapping[tuple[str, int], LoadProblem]) -> list[list[Any]]:
    """Return the top-level statements that a host should skip, as rows for its "load" message.

    A row has the file, the statement's index, and whether it ended an earlier host's process.
    """
    return [[*place, _is_exit(each)] for place, each in skipped.items()]


def _is_exit(problem: LoadProblem) -> bool:
    return isinstance(problem.cause, Cause) and problem.cause.kind == "ended"
