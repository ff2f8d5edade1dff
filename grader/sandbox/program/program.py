"""A submission that has been compiled and loaded. Its functions are called in a session."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.model import Limits
from grader.course.submissions.model import Submission
from grader.errors import UsageError
from grader.results import Check
from grader.sandbox.base import Sandbox
from grader.sandbox.program.allowances import Allowances
from grader.sandbox.program.link import Link
from grader.sandbox.program.loading import (
    Arrangements,
    Given,
    Loaded,
    Loader,
    LoadSettings,
    Problem,
)


class Program:
    def __init__(
        self,
        submission: Submission,
        exercise: Exercise,
        sandbox: Sandbox,
        settings: LoadSettings | None = None,
        arrangements: Arrangements | None = None,
        limits: Limits | None = None,
        on_skip: Callable[[Problem], None] = lambda problem: None,
    ) -> None:
        """Raises Rejected if it does not compile, and Stopped if it cannot be loaded."""
        self.submission = submission
        self.exercise = exercise = exercise.written_in(submission.main.language)
        self.limits = limits or exercise.spec.limits
        self.spent = 0.0
        """The seconds of the submission's total budget that are gone."""
        self.strain = 0.0
        """The largest share of a time limit that has been used."""
        self.reaches: set[str] = set()
        """What it was seen to do to the tests in a shared host."""
        self.sandbox, self._settings = sandbox, settings or LoadSettings()
        arrangements = arrangements or Arrangements()
        self._loader = Loader(
            submission, exercise, sandbox, self._settings, arrangements, self.limits, on_skip
        )
        self.opened, self.seen_methods = self._loader.opened, self._loader.seen_methods
        self.files = self._loader.files
        """The student's own, as a host gets them."""
        self.sources, self.folder = self._loader.sources, self._loader.folder
        self._unused: Loaded | None = self._loader.load(lambda link: None)
        self.names, self.problems = self._unused.names, self._unused.problems
        """These come from a host that has had no call, so a student may be told of them."""

    @property
    def settings(self) -> LoadSettings:
        """With what loading has found out, so that another load need not find it out again."""
        found = {"compiled": self._loader.compiled, "skipped": self._loader.skipped}
        return replace(self._settings, **found)  # type: ignore[arg-type]

    def out_of_time(self, check: Check) -> Check | None:
        """The check as skipped, if the submission's budget is spent."""
        cause = Cause("out-of-time", limit=self.limits.total_seconds)
        return check.lost(cause) if self.spent >= self.limits.total_seconds else None

    def charge(self, seconds: float, strain: float) -> None:
        self.spent += seconds
        self.strain = max(self.strain, strain, self.spent / self.limits.total_seconds)

    def new_host(
        self,
        listen: Callable[[Link], None],
        script: bool = False,
        given: Given | None = None,
        is_free: bool = False,
    ) -> Loaded:
        """A host that has had no call. Any other is stopped. Raises Stopped.

        Loading is charged to the submission's total budget, unless it `is_free`.
        """
        loaded, self._unused = self._unused, None
        if loaded and loaded.link.host.alive and not script:
            listen(loaded.link)
            return loaded
        try:
            loaded = self._loader.load(listen, script, given)
        except Stopped:
            # Trying again would cost as much again, unless other input was the cause.
            self.spent += self.limits.cpu_seconds if given else self.limits.total_seconds
            raise
        self.spent += 0 if is_free else loaded.seconds
        return loaded

    def spell(self, code: str) -> str:
        """A call or a value, which is written in Python, in the submission's language."""
        return self.exercise.language.spell(code, self.exercise.wanted)


def load_own(
    path: Path, exercise: Exercise, sandbox: Sandbox, notes_opened: bool = False
) -> Program:
    """One of the author's own programs. Raises UsageError if it does not run."""
    from grader.course.submissions.intake import from_path

    try:
        submission = from_path(path, exercise, Course(exercise.root))
        settings = LoadSettings(True, allowances=Allowances("learning"), notes_opened=notes_opened)
        return Program(submission, exercise, sandbox, settings)
    except (Rejected, Stopped, Uncrossable) as failure:
        raise UsageError(f"{path}: this program does not run. {failure}") from None
