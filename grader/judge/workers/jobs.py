"""What a worker is started with, and the jobs that it can be given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.languages.base import Language
from grader.course.submissions.model import Submission
from grader.errors import LastingError
from grader.results import Check, Progress, Result
from grader.sandbox.base import Sandbox

if TYPE_CHECKING:
    from grader.course.practice import Practice
    from grader.judge.scoring import Try
    from grader.judge.steps import Steps

T = TypeVar("T")


@dataclass(frozen=True)
class Setup:
    exercise: Exercise
    seed: int
    for_author: bool
    """The author's own programs are graded. The reference may lose points, nothing is
    cross-checked, and any patch of a library is refused, not only one that a submission meets."""
    practice: "Practice | None"
    """Data for feedback, in place of what the exercise has stored."""
    leave_out: tuple[Path, ...]
    """Paths inside the course's folder that are no part of it, such as a class's download."""
    collects_once: bool
    opened: tuple[str, ...] | None = None
    """If given, the suite has only these of the files that it could reach outside its folder."""


class CollectEachTime(LastingError):
    """Importing the suite leaves open files or threads, which forked judges would share."""


class News(NamedTuple):
    """A worker sends this while a job is still running."""

    progress: Progress


class Job(Generic[T]):
    """The worker answers it with a `T`."""


@dataclass(frozen=True)
class SubmissionJob(Job[Result], ABC):
    """A job that takes one submission to its result. `feedback.grading.Grade` is one."""

    submission: Submission

    @abstractmethod
    def run(self, steps: "Steps", on_progress: Callable[[Progress], None]) -> Result:
        """Do the job. For a course, this runs in a worker."""


@dataclass(frozen=True)
class ListChecks(Job[Result]):
    """Every check with its name, weight and hint, and none of them run."""


@dataclass(frozen=True)
class ListSuiteCalls(Job[list[Call]]):
    """The calls with plain arguments that the hidden suite makes of the reference."""


@dataclass(frozen=True)
class ListFilesOpened(Job[dict[str, bool]]):
    """Those of the exercise's `files` that a submission opens, and whether to write each anew."""

    submission: Submission


class SuiteRun(NamedTuple):
    opened: tuple[str, ...]
    """The files outside its folder that the suite opened, from the course's folder."""
    outcomes: Sequence[tuple[str, str]]
    """The name and outcome of each check."""


@dataclass(frozen=True)
class WatchSuite(Job[SuiteRun]):
    """Run the suite on the reference."""


@dataclass(frozen=True)
class JudgeVisibleTests(Job[dict[str, Check]]):
    """The verdicts of those visible tests that the judge can run, by `Check.test`."""

    attempt: "Try"


@dataclass(frozen=True)
class Referee(Job[T]):
    """Run games in a new judge."""

    game: Callable[[Sequence[Sandbox], Callable[[], None]], T]
    """It gets a sandbox for each side, and a function to call before each move."""
    languages: Sequence[Language | None]
