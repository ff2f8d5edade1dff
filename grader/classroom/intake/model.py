"""The data types that describe which exercises a batch grades, and each sender's work for them."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.submissions.files import File
from grader.course.submissions.intake import expand_archives, from_files
from grader.course.submissions.model import Submission
from grader.course.submissions.routing import Route, Routing
from grader.lms.downloads import Delivery


@dataclass(frozen=True)
class BatchScope:
    """The exercises that a batch grades. If `ids` is empty, it grades all that were handed in."""

    ids: tuple[str, ...] = ()
    assigned: frozenset[str] = frozenset()
    """The exercises that every student must do: the teacher named them, or most answered them."""
    is_named: bool = False
    """Whether the teacher named the exercises. Otherwise they were detected from the files."""

    @classmethod
    def named(cls, ids: Sequence[str]) -> "BatchScope":
        """Return the scope for exercises that the teacher has named."""
        return cls(tuple(ids), frozenset(ids), is_named=True)


@dataclass(frozen=True)
class ExerciseWork:
    """Where to find one sender's answer to an exercise. No file's contents are held in memory."""

    exercise: Exercise
    delivery: Delivery | None = None
    """The delivery that has the answer, or None if nothing was handed in."""
    paths: tuple[str, ...] = ()
    """The files that may be the answer. If this is empty, any file of the delivery may be."""
    doubts: tuple[str, ...] = ()
    """Warnings for the teacher about how these files were chosen."""
    why_ambiguous: str = ""
    """A message, if the file could just as well be for another exercise. It is then not graded."""
    earlier: "tuple[ExerciseWork, ...]" = ()
    """The sender's earlier attempts at this exercise, the latest first."""

    def files(self, course: Course) -> list[File]:
        """Return the delivery's files, with archives unpacked.

        Raise Rejected if nothing was handed in, or if the files cannot be read.
        """
        if self.delivery is None:
            raise Rejected("missing", f"Nothing was handed in for {self.exercise.id}.")
        return expand_archives(self.delivery.files(), course)

    def submission(self, files: Sequence[File], course: Course) -> Submission:
        """Build the submission from the result of `files`. Raise Rejected if there is none."""
        if self.why_ambiguous:
            raise Rejected("which-exercise", self.why_ambiguous, self.paths[0])
        return from_files(files, self.exercise, course, self.paths)


@dataclass(frozen=True)
class RoutedAttempt:
    """One delivery, together with the exercises that its files seem to answer."""

    delivery: Delivery
    routing: Routing = Routing()  # noqa: RUF009  (it is frozen)
    titled: frozenset[str] = frozenset()
    """The exercises that the title of the LMS's assignment, or the delivery's folder, names."""
    code_paths: frozenset[str] = frozenset()
    """The paths of the delivery's source files and saved answers."""

    @property
    def routes(self) -> Sequence[Route]:
        return self.routing.routes
