"""Records which assignment a marks folder is for: its course, exercises and gradebook columns."""

import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from grader import writing
from grader.classroom.gradebook.columns import FilledColumn
from grader.classroom.intake.model import BatchScope
from grader.course import trust
from grader.course.catalogue import Course, builtin
from grader.course.exercise import Exercise
from grader.course.model import HandCriterion
from grader.errors import UsageError

_BUILTIN = "built-in"


class CourseNotFound(UsageError):
    """Raised if the course of a marks folder is not where it was, and no other is named."""


@dataclass(frozen=True)
class KnownExercise:
    """The stored facts by which an exercise is recognised after its course is moved or edited."""

    id: str
    title: str
    max_score: Fraction
    is_assigned: bool = True
    wanted: tuple[str, ...] = ()
    """The names of the functions and classes that the exercise asks for."""
    reference: str = ""
    """A digest of the reference solution."""
    suite: str = ""
    """A digest of the hidden test files."""
    by_hand: tuple[HandCriterion, ...] = ()
    """What exercise.yaml has marked by hand."""

    @classmethod
    def of(cls, exercise: Exercise, is_assigned: bool = True) -> "KnownExercise":
        return cls(
            exercise.id,
            exercise.spec.title,
            exercise.spec.max_score,
            is_assigned,
            wanted=tuple(sorted(exercise.wanted)),
            reference=_digest_of_files([exercise.reference]),
            suite=_digest_of_files(exercise.suite),
            by_hand=exercise.spec.by_hand,
        )


def _digest_of_files(paths: Iterable[Path]) -> str:
    return writing.digest(b"".join(writing.read(path) or b"" for path in paths))


@dataclass(frozen=True)
class KeptGradebook:
    """The gradebook that the last run filled."""

    path: str
    digest: str
    """The key of the store's copy of the gradebook, which is used if the file is gone."""


@dataclass(frozen=True)
class Assignment:
    """The course, exercises and gradebook that a marks folder is for."""

    exercises: tuple[KnownExercise, ...] = ()
    is_told: bool = False
    """Whether the teacher named the exercises. Otherwise they were detected from the files."""
    places: tuple[str, ...] = ()
    """The course's path relative to the marks folder, and its absolute path. Empty if unknown."""
    gradebook: KeptGradebook | None = None
    columns: tuple[FilledColumn, ...] = ()

    @property
    def ids(self) -> list[str]:
        return [each.id for each in self.exercises]

    def without(self, name: str) -> "Assignment":
        """Return a copy without the exercise or the gradebook column that has this name."""
        columns = (replace(c, ids=tuple(id for id in c.ids if id != name)) for c in self.columns)
        return replace(
            self,
            exercises=tuple(each for each in self.exercises if each.id != name),
            columns=tuple(c for c in columns if c.ids and name not in (c.heading, c.title)),
        )

    def choose_course(
        self, out: Path, named: Course | None, find_default: Callable[[], Course]
    ) -> Course:
        """Return the course to grade with: the named one, else the stored one, else the default.

        Raise UsageError if it is not the course of the marks in `out`, or lacks one of their
        exercises.
        """
        remembered = list(self._remembered_courses(out))
        if named or not self.exercises:
            course = named or next(iter(remembered), None) or find_default()
            if self.exercises and not self._is_same(course, remembered, is_named=True):
                raise UsageError(
                    f"{out} holds the marks for {self._description}, and {course.root} is another "
                    "course. Nothing was changed. Give each assignment its own --out folder. "
                    + self._how_to_forget
                )
            self._require_exercises(course, out)
            return course
        for course in remembered or [find_default()]:
            if self._is_same(course, remembered, is_named=False):
                self._require_exercises(course, out)
                return course
        for course in remembered:  # If an exercise has been removed, that is the better message.
            self._require_exercises(course, out)
        where = f"is no longer at {self.places[-1]}" if self.places else "is not the one here"
        raise CourseNotFound(
            f"{out} holds the marks for {self._description}, whose course {where}. "
            "Nothing was changed. Say where it is with --course."
        )

    def scope_with(self, out: Path, chosen: Sequence[str]) -> BatchScope:
        """Return the exercises to grade: the marks folder's, plus those `chosen` with `-e`.

        An exercise that `-e` leaves out is still graded. Raise UsageError if the folder has
        exercises, and `-e` names none of them.
        """
        if self.exercises and chosen and set(chosen).isdisjoint(self.ids):
            raise UsageError(
                f"{out} holds the marks for {self._description}, not {' or '.join(chosen)}. "
                "Nothing was changed. Give each assignment its own --out folder. To add an "
                f"exercise to this one, name both with -e. {self._how_to_forget}"
            )
        assigned = {*chosen, *(each.id for each in self.exercises if each.is_assigned)}
        is_told = self.is_told or (bool(chosen) and assigned >= set(self.ids))
        return BatchScope(tuple(dict.fromkeys([*self.ids, *chosen])), frozenset(assigned), is_told)

    def with_course(self, course: Course, out: Path) -> "Assignment":
        """Return a copy that records where the course is now."""
        if course.is_builtin:
            return replace(self, places=(_BUILTIN,))
        places = [str(course.root)]
        with contextlib.suppress(ValueError):  # On Windows, it may be on another drive.
            places.insert(0, os.path.join(".", os.path.relpath(course.root, out.resolve())))
        return replace(self, places=tuple(places))

    def has_lost_its_course(self, out: Path) -> bool:
        """Return whether there is no course at any path that the marks folder `out` has stored."""
        return bool(self.places) and not any(self._remembered_courses(out))

    @property
    def _description(self) -> str:
        return " and ".join(f'{e.id} ("{e.title}")' if e.title else e.id for e in self.exercises)

    @property
    def _how_to_forget(self) -> str:
        options = " ".join(f"--forget {id}" for id in self.ids)
        return f"If the marks there are worthless, {options} drops them."

    def _remembered_courses(self, out: Path) -> Iterable[Course]:
        """Return the courses that exist at the course paths that the marks folder has stored."""
        courses = (
            builtin() if place == _BUILTIN else Course((out.resolve() / place).resolve())
            for place in self.places
        )
        return dict.fromkeys(course for course in courses if course.ids)

    def _require_exercises(self, course: Course, out: Path) -> None:
        """Raise UsageError if the course lacks an exercise for which the folder has marks."""
        if lost := [id for id in self.ids if id not in course.ids]:
            raise UsageError(
                f"{out} holds marks for {lost[0]}, which {course.root} no longer has. "
                f"Put it back, or drop its marks with --forget {lost[0]}."
            )

    def _is_same(self, course: Course, remembered: Sequence[Course], is_named: bool) -> bool:
        """Return whether a course is the one that the folder's marks came from.

        The course may have been moved or edited since. It may differ more from the stored
        description if the teacher named it, or if it is still at its stored path.
        """
        if self.places == (_BUILTIN,) and trust.is_the_builtin(course):
            return True
        shared = [each for each in self.exercises if each.id in course.ids]
        pairs = [(old, KnownExercise.of(Exercise.load(course.root, old.id))) for old in shared]
        if not self.places:  # Only the outputs of the last run are known.
            return any(
                old.title in ("", new.title) and (is_named or old.max_score == new.max_score)
                for old, new in pairs
            )
        if not (is_named or remembered):  # A default course must have exactly the same files.
            return any(
                (old.reference, old.suite) == (new.reference, new.suite) for old, new in pairs
            )
        may_be_edited = course in remembered or not remembered
        return any(
            old.reference == new.reference
            or old.suite == new.suite
            or (may_be_edited and (old.title == new.title or old.wanted == new.wanted))
            for old, new in pairs
        )
