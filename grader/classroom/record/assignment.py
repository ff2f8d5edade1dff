"""What a marks folder is for: its course, exercises and gradebook columns."""

import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from grader import writing
from grader.classroom.columns import Placement
from grader.classroom.sorting import Scope
from grader.course import trust
from grader.course.catalogue import Course, builtin
from grader.course.exercise import Exercise
from grader.errors import UsageError

_BUILTIN = "built-in"


@dataclass(frozen=True)
class KnownExercise:
    """Enough to know an exercise again after its course has been moved or edited."""

    id: str
    title: str
    max_score: Fraction
    is_assigned: bool = True
    wanted: tuple[str, ...] = ()
    reference: str = ""
    suite: str = ""

    @classmethod
    def of(cls, exercise: Exercise, is_assigned: bool = True) -> "KnownExercise":
        reference, suite = (
            writing.digest(b"".join(writing.read(path) or b"" for path in paths))
            for paths in ([exercise.reference], exercise.suite)
        )
        spec, wanted = exercise.spec, tuple(sorted(exercise.wanted))
        return cls(exercise.id, spec.title, spec.max_score, is_assigned, wanted, reference, suite)


@dataclass(frozen=True)
class KeptGradebook:
    path: str
    digest: str
    """The store has a copy, for when the file is gone."""


@dataclass(frozen=True)
class Assignment:
    exercises: tuple[KnownExercise, ...] = ()
    is_told: bool = False
    """Whether the teacher named the exercises."""
    places: tuple[str, ...] = ()
    """The course's path from the marks folder, and its whole path. Empty if that is unknown."""
    gradebook: KeptGradebook | None = None
    columns: tuple[Placement, ...] = ()

    @property
    def ids(self) -> list[str]:
        return [each.id for each in self.exercises]

    def without(self, name: str) -> "Assignment":
        """With the exercise or the column of this name forgotten."""
        columns = (replace(c, ids=tuple(id for id in c.ids if id != name)) for c in self.columns)
        return replace(
            self,
            exercises=tuple(each for each in self.exercises if each.id != name),
            columns=tuple(c for c in columns if c.ids and name not in (c.heading, c.title)),
        )

    def course(self, out: Path, named: Course | None, found: Callable[[], Course]) -> Course:
        """The one that is named, else the one that is remembered, else the one that is found."""
        remembered = list(self._remembered(out))
        if named or not self.exercises:
            course = named or next(iter(remembered), None) or found()
            if self.exercises and not self._is_same(course, remembered, is_named=True):
                raise UsageError(
                    f"{out} holds the marks for {self._described}, and {course.root} is another "
                    "course. Nothing was changed. Give each assignment its own --out folder. "
                    + self._if_wrong
                )
            return self._complete(course, out)
        for course in remembered or [found()]:
            if self._is_same(course, remembered, is_named=False):
                return self._complete(course, out)
        for course in remembered:
            self._complete(course, out)
        where = f"is no longer at {self.places[-1]}" if self.places else "is not the one here"
        raise UsageError(
            f"{out} holds the marks for {self._described}, whose course {where}. "
            "Nothing was changed. Say where it is with --course."
        )

    def scope(self, out: Path, chosen: Sequence[str]) -> Scope:
        """`-e` may add exercises, and leaving one out drops nothing."""
        if self.exercises and chosen and set(chosen).isdisjoint(self.ids):
            raise UsageError(
                f"{out} holds the marks for {self._described}, not {' or '.join(chosen)}. Nothing "
                "was changed. Give each assignment its own --out folder. To add an exercise to "
                f"this one, name both with -e. {self._if_wrong}"
            )
        assigned = {*chosen, *(each.id for each in self.exercises if each.is_assigned)}
        is_told = self.is_told or (bool(chosen) and assigned >= set(self.ids))
        return Scope(tuple(dict.fromkeys([*self.ids, *chosen])), frozenset(assigned), is_told)

    def placed(self, course: Course, out: Path) -> "Assignment":
        """With the course where it is now."""
        if course.is_builtin:
            return replace(self, places=(_BUILTIN,))
        places = [str(course.root)]
        with contextlib.suppress(ValueError):  # On Windows, it may be on another drive.
            places.insert(0, os.path.join(".", os.path.relpath(course.root, out.resolve())))
        return replace(self, places=tuple(places))

    @property
    def _described(self) -> str:
        return " and ".join(f'{e.id} ("{e.title}")' if e.title else e.id for e in self.exercises)

    @property
    def _if_wrong(self) -> str:
        options = " ".join(f"--forget {id}" for id in self.ids)
        return f"If the marks there are worthless, {options} drops them."

    def _remembered(self, out: Path) -> Iterable[Course]:
        courses = (
            builtin() if place == _BUILTIN else Course((out.resolve() / place).resolve())
            for place in self.places
        )
        return dict.fromkeys(course for course in courses if course.ids)

    def _complete(self, course: Course, out: Path) -> Course:
        if lost := [id for id in self.ids if id not in course.ids]:
            raise UsageError(
                f"{out} holds marks for {lost[0]}, which {course.root} no longer has. "
                f"Put it back, or drop its marks with --forget {lost[0]}."
            )
        return course

    def _is_same(self, course: Course, remembered: Sequence[Course], is_named: bool) -> bool:
        if self.places == (_BUILTIN,) and trust.is_the_builtin(course):
            return True
        shared = [each for each in self.exercises if each.id in course.ids]
        pairs = [(old, KnownExercise.of(Exercise.load(course.root, old.id))) for old in shared]
        if not self.places:  # Only the outputs of the last run are known.
            return any(
                old.title in ("", new.title) and (is_named or old.max_score == new.max_score)
                for old, new in pairs
            )
        if not (is_named or remembered):  # A course that merely lies here must be the very same.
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
