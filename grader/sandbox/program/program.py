"""Defines `Program`: a submission that is compiled and loaded. Call it through `sessions.py`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.languages.source import Rejected
from grader.course.model import Limits
from grader.course.submissions.model import Submission
from grader.errors import UsageError
from grader.results import Check, TimeUsed
from grader.sandbox.base import Sandbox
from grader.sandbox.host_process import Usage
from grader.sandbox.program.allowances import Allowances
from grader.sandbox.program.link import Link
from grader.sandbox.program.loading import (
    ImportTimeSetup,
    LoadedHost,
    Loader,
    LoadProblem,
    LoadSettings,
    ScriptInput,
)


class Program:
    """A submission that has been compiled and loaded, with the time that it has used so far."""

    def __init__(
        self,
        submission: Submission,
        exercise: Exercise,
        sandbox: Sandbox,
        settings: LoadSettings | None = None,
        arrangements: ImportTimeSetup | None = None,
        limits: Limits | None = None,
        on_skip: Callable[[LoadProblem], None] = lambda problem: None,
        is_for_checks: bool = False,
    ) -> None:
        """Compile the submission and load it into a first host.

        Raise Rejected if it does not compile, and Stopped if it cannot be loaded. `is_for_checks`
        says that only the exercise's checks will use it. A notebook is then not imported, unless an
        example calls it, because its tests run its cells themselves.
        """
        self.submission = submission
        self.exercise = exercise = exercise.written_in(language_of(submission.main))
        self.limits = limits or exercise.spec.limits
        self.spent = 0.0
        """The seconds used so far of the submission's total time budget."""
        self.strain = 0.0
        """The largest fraction of any time limit that the submission has used."""
        self._time_in_checks = TimeUsed()
        self.reaches: set[str] = set()
        """Descriptions of how the submission was seen to tamper with the tests in a shared host."""
        self.missed_imports: dict[str, bool] = {}
        """What a notebook's failing code could not import, and whether a student may be told."""
        self.sandbox = sandbox
        self._settings = settings or LoadSettings()
        arrangements = arrangements or ImportTimeSetup()
        must_import = (
            not (is_for_checks and exercise.spec.is_notebook) or exercise.is_called_directly
        )
        self._loader = Loader(
            submission,
            exercise,
            sandbox,
            self._settings,
            arrangements,
            self.limits,
            on_skip,
            must_import,
        )
        self.opened = self._loader.opened
        self.seen_methods = self._loader.seen_methods
        self.files = self._loader.files
        """The contents of the student's own files, by path, as they are written for a host."""
        self.sources = self._loader.sources
        self.folder = self._loader.folder
        self._unused_host: LoadedHost | None = self._loader.load(lambda link: None)
        # These come from a host that has had no call, so a student may be shown them.
        self.names = self._unused_host.names
        """The global names that the submission defines."""
        self.problems = self._unused_host.problems
        """The top-level statements that failed while the submission was loaded."""

    @property
    def settings(self) -> LoadSettings:
        """Return the settings for loading this submission again more quickly.

        They include its compiled code, and the top-level statements that had to be skipped because
        they hung or killed a host. Another load need not find those out again.
        """
        return replace(self._settings, compiled=self._loader.compiled, skipped=self._loader.skipped)

    def out_of_time(self, check: Check) -> Check | None:
        """Return a failed copy of the check if the submission's total time is used up, or None."""
        cause = Cause("out-of-time", limit=self.limits.total_seconds)
        return check.lost(cause) if self.spent >= self.limits.total_seconds else None

    def charge(self, usage: Usage, judges_seconds: float = 0.0) -> None:
        """Add a check's time to what the submission has used, with any time that it cost the judge.

        The largest fraction of a limit that it has used is kept in `self.strain`.
        """
        self.spent += usage.seconds + judges_seconds
        self.strain = max(self.strain, usage.strain, self.spent / self.limits.total_seconds)
        self._time_in_checks += usage.finished + TimeUsed(total=judges_seconds)

    @property
    def time_used(self) -> TimeUsed:
        """The time of all that has finished, in checks and while loading."""
        return self._time_in_checks + self._loader.time_used

    def new_host(
        self,
        on_link: Callable[[Link], None],
        script: bool = False,
        given: ScriptInput | None = None,
        is_free: bool = False,
    ) -> LoadedHost:
        """Return a host that has the submission loaded and has had no call. Stop any other host.

        The loading time counts against the submission's total, unless `is_free`. Raise Stopped if
        the submission cannot be loaded.
        """
        loaded, self._unused_host = self._unused_host, None
        if loaded and loaded.link.host.alive and not script:
            on_link(loaded.link)
            return loaded
        try:
            loaded = self._loader.load(on_link, script, given)
        except Stopped:
            # Another try would fail as slowly, so use up the budget, unless the script's input may
            # have been the cause.
            self.spent += self.limits.cpu_seconds if given else self.limits.total_seconds
            raise
        if not is_free:
            self.spent += loaded.seconds
        return loaded

    def spell(self, code: str) -> str:
        """Translate a call or a value from Python syntax into the submission's own language."""
        return self.exercise.language.spell(code, self.exercise.wanted)


def load_author_program(
    path: Path,
    exercise: Exercise,
    sandbox: Sandbox,
    records_opened_files: bool = False,
    is_for_checks: bool = False,
) -> Program:
    """Load one of the author's programs, such as the reference. Raise UsageError if it fails."""
    from grader.course.submissions.intake import from_path

    try:
        submission = from_path(path, exercise, Course(exercise.root))
        settings = LoadSettings(
            is_patient=True,
            allowances=Allowances("learning"),
            records_opened_files=records_opened_files,
        )
        return Program(submission, exercise, sandbox, settings, is_for_checks=is_for_checks)
    except (Rejected, Stopped, Uncrossable) as failure:
        raise UsageError(f"{path}: this program does not run. {failure}") from None
