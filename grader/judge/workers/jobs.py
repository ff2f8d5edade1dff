"""The settings of a worker, and the jobs that a worker can be given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.languages.base import Language
from grader.course.submissions.model import Submission
from grader.errors import PermanentError
from grader.results import Check, Progress, Result
from grader.sandbox.base import Sandbox

if TYPE_CHECKING:
    from grader.course.practice import Practice
    from grader.judge.scoring import Try
    from grader.judge.steps import Steps

T = TypeVar("T")


@dataclass(frozen=True)
class Setup:
    """The settings that a worker is started with."""

    exercise: Exercise
    seed: int
    for_author: bool = False
    """Whether the programs to grade are the author's own.

    If so, the reference may lose points, and no verdict is confirmed in a shared host. Also, every
    test that mocks a library is refused, even if the program never uses what is mocked.
    """
    practice: "Practice | None" = None
    """The practice data to use for feedback, instead of the data that the exercise has stored."""
    leave_out: tuple[Path, ...] = ()
    """Paths inside the course's folder that are not part of the course, such as an LMS download."""
    collects_once: bool = False
    """Whether the worker collects the suite for all its judges. Otherwise each judge collects
    it.
    """
    opened: tuple[str, ...] | None = None
    """The only files outside its own folder that the suite gets, or None for all that it can
    reach.
    """


class CollectEachTime(PermanentError):
    """Raised by a worker to ask for a new worker, in which each judge collects the suite itself.

    This happens if importing the suite writes files, or leaves files open or threads running.
    Forked judges would share those.
    """


class ProgressUpdate(NamedTuple):
    """A message that a worker sends while a job is still running."""

    progress: Progress


class Job(Generic[T]):
    """The base class of the jobs that a worker can do. `T` is the type of the worker's answer."""


@dataclass(frozen=True)
class SubmissionJob(Job[Result], ABC):
    """The base class of jobs that grade one submission, such as `feedback.grading.Grade`."""

    submission: Submission

    @abstractmethod
    def run(self, steps: "Steps", on_progress: Callable[[Progress], None]) -> Result:
        """Grade the submission, and return its result. For a course, this runs in a worker.

        `steps` has the operations that run code. `on_progress` gets news before the grading ends.
        """


@dataclass(frozen=True)
class ListChecks(Job[Result]):
    """A job that lists every check with its name, weight and hint, and runs none of them."""


@dataclass(frozen=True)
class ListSuiteCalls(Job[list[Call]]):
    """A job that runs the hidden tests on the reference, and lists the calls that they make to it.

    Only calls whose arguments can be written out as source text are included.
    """


@dataclass(frozen=True)
class ListFilesOpened(Job[dict[str, bool]]):
    """A job that lists which provided files a submission opens, and which of them it overwrites.

    The provided files are those listed under `files` in exercise.yaml.
    """

    submission: Submission


class SuiteRun(NamedTuple):
    """What was seen when a suite ran on the reference: the files it opened, and the outcomes."""

    opened: tuple[str, ...]
    """The files outside its own folder that the suite opened, relative to the course."""
    outcomes: Sequence[tuple[str, str]]
    """The name and outcome of each check."""


@dataclass(frozen=True)
class WatchSuite(Job[SuiteRun]):
    """A job that runs the suite on the reference, and records the files that the suite opens."""


@dataclass(frozen=True)
class JudgeVisibleTests(Job[dict[str, Check]]):
    """A job that runs the visible tests in a judge, and returns their checks by test id."""

    attempt: "Try"


@dataclass(frozen=True)
class Referee(Job[T]):
    """A job that plays games between two programs, in a new judge."""

    game: Callable[[Sequence[Sandbox], Callable[[], None]], T]
    """The function that plays the games.

    Its arguments are a sandbox for each side, and a heartbeat function to call before each move.
    """
    languages: Sequence[Language | None]
    """The language of each side's program, or None for a side that needs no compiler started."""
