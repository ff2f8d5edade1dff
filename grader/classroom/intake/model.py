"""The data types for which exercises `grade batch` grades, and each student's work for them."""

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
    """The exercises that `grade batch` grades. If `ids` is empty, it grades all handed in."""

    ids: tuple[str, ...] = ()
    assigned: frozenset[str] = frozenset()
    """The exercises that every student must do: the teacher named them, or most answered them."""
    is_named: bool = False
    """Whether the teacher named the exercises. Otherwise they were detected from the files."""

    @classmethod
    def named(cls, ids: Sequence[str]) -> "BatchScope":
        """Return a scope that grades just these exercises, which the teacher has named."""
        return cls(tuple(ids), frozenset(ids), is_named=True)


@dataclass(frozen=True)
class ExerciseWork:
    """Where to find one student's or team's answer to an exercise. It holds no file's contents."""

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
        """Return all files that were handed in with this attempt, with archives unpacked.

        Raise Rejected if nothing was handed in, or if the files cannot be read.
        """
        if self.delivery is None:
            raise Rejected("missing", f"Nothing was handed in for {self.exercise.id}.")
        return expand_archives(self.delivery.files(), course)

    def submission(self, files: Sequence[File], course: Course) -> Submission:
        """Build the submission to grade from the files that were handed in.

        Raise Rejected if they hold no usable answer, or if it is unclear which exercise it is for.
        """
        if self.why_ambiguous:
            raise Rejected("which-exercise", self.why_ambiguous, self.paths[0])
        return from_files(files, self.exercise, course, self.paths)


@dataclass(frozen=True)
class RoutedAttempt:
    """What a student or team handed in at one time, and the exercises that it seems to answer."""

    delivery: Delivery
    routing: Routing = Routing()  # noqa: RUF009  (it is frozen)
    titled: frozenset[str] = frozenset()
    """The exercises that the title of the LMS's assignment, or the delivery's folder, names."""
    code_paths: frozenset[str] = frozenset()
    """The paths of the delivery's source files and saved answers."""

    @property
    def routes(self) -> Sequence[Route]:
        return self.routing.routes
