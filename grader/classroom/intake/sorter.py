"""Sorts a download by exercise: finds the exercises in it, and each student's work for each."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from grader.classroom.intake.choosing import choose_work
from grader.classroom.intake.model import BatchScope, ExerciseWork, RoutedAttempt
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.submissions.intake import expand_archives
from grader.course.submissions.routing import Route, Router
from grader.errors import UsageError
from grader.lms.downloads import Delivery, Download, Sender

_CODE_SUFFIXES = (".py", ".java", ".yaml")


class SortedDownload(NamedTuple):
    """The exercises that `grade batch` will grade, and each student's or team's work for them."""

    scope: BatchScope
    works: dict[str, dict[Sender, ExerciseWork]]
    """Every sender's work, by exercise id."""
    other_exercises: Counter[str]
    """How many senders handed in each exercise that is not graded.

    This is empty if the teacher named the exercises.
    """


@dataclass(frozen=True)
class AnsweredExercises:
    """The exercises that one student's or team's files seem to answer."""

    by_file: dict[str, set[str]]
    """The ids of the exercises, by the path of the file."""
    started: set[str]
    """The exercises that are clearly answered with more than the starter."""
    defines_anything: bool
    may_answer_any: bool
    """Whether the files could be for any exercise.

    That is so if a file could not be read, or if an exercise asks for no name to recognise it by.
    """

    @property
    def ids(self) -> set[str]:
        return set().union(*self.by_file.values())

    def is_for_none_of(self, ids: set[str]) -> bool:
        """Return whether the files surely answer none of these exercises."""
        return self.ids.isdisjoint(ids) and (bool(self.ids) or not self.may_answer_any)

    def in_same_files_as(self, ids: set[str]) -> set[str]:
        """Return the other exercises that are answered in the same files as those in `ids`."""
        shared = {id for answered in self.by_file.values() if answered & ids for id in answered}
        return (shared & self.started) - ids


class Sorter:
    """Works out which of a course's exercises the files in a download answer."""

    def __init__(self, course: Course, scope: BatchScope, titles: Sequence[str]) -> None:
        """Load the course's exercises. `scope` says which to grade, if that is already known.

        `titles` are texts that may name the download's exercise, such as a gradebook column's
        title.
        """
        if not scope.ids and len(course.ids) == 1:
            scope = BatchScope.named(course.ids)
        self.scope = scope
        self.exercises = _load_exercises(course, scope.ids)
        self._course = course
        self._titles = titles

    @cached_property
    def _router(self) -> Router:
        return Router(self._course, list(self.exercises.values()))

    def sort(self, download: Download) -> SortedDownload:
        """Return the exercises to grade, and every student's or team's work for each of them."""
        attempts = {
            sender: self._route_if_needed(deliveries, download)
            for sender, deliveries in download.deliveries.items()
        }
        scope = self.scope
        if not scope.ids:
            by_sender = list(attempts.values())
            found = _detect_exercises(by_sender, self._router, download, self._titles)
            ids = tuple(id for id in self.exercises if id in found)
            scope = BatchScope(ids, frozenset(_assigned_exercises(by_sender, found)))
        works = {}
        for id in scope.ids:
            works[id] = {
                sender: self._work_with_earlier(self.exercises[id], own, scope, download)
                for sender, own in attempts.items()
            }
        others: Counter[str] = Counter()
        if not scope.is_named:
            for own in attempts.values():
                answered = {route.exercises for route in _answer_routes(own) if route.is_started}
                others.update(min(each) for each in answered if each.isdisjoint(scope.ids))
        return SortedDownload(scope, works, others)

    def answered_in(self, deliveries: Sequence[Delivery], download: Download) -> AnsweredExercises:
        """Return the exercises that the files of a student's or team's attempts seem to answer."""
        attempts = self._route(deliveries, download)
        by_file: dict[str, set[str]] = {}
        started: set[str] = set()
        for route in _answer_routes(attempts):
            by_file.setdefault(route.path, set()).update(route.exercises)
            if route.is_started and len(route.exercises) == 1:
                started.update(route.exercises)
        defines_anything = any(each.routing.defines_anything for each in attempts)
        has_unread = any(each.routing.has_unread for each in attempts)
        may_answer_any = has_unread or not all(self.exercises[id].wanted for id in self.scope.ids)
        return AnsweredExercises(by_file, started, defines_anything, may_answer_any)

    def adds_exercises_to(self, known: Sequence[str]) -> bool:
        """Return whether any of the exercises to grade has an id that is not among `known`."""
        return not set(self.scope.ids) <= set(known)

    def _work_with_earlier(
        self,
        exercise: Exercise,
        attempts: Sequence[RoutedAttempt],
        scope: BatchScope,
        download: Download,
    ) -> ExerciseWork:
        """Return a student's latest work for an exercise, with their earlier attempts attached."""
        found = []
        while attempts:
            work = choose_work(exercise, attempts, scope)
            if not work.delivery:
                break
            found += [work, *reversed(self._attempts_within(work.delivery, exercise, download))]
            last_uploads = [each.delivery.uploads[-1] for each in attempts]
            attempts = attempts[last_uploads.index(work.delivery.uploads[-1]) + 1 :]
        return replace(found[0], earlier=tuple(found[1:])) if found else ExerciseWork(exercise)

    def _attempts_within(
        self, delivery: Delivery, exercise: Exercise, download: Download
    ) -> list[ExerciseWork]:
        """Return the earlier attempts among files that seem to be handed in at once, oldest first.

        If a download has no times, all of a student's files are in one `Delivery`. A new attempt
        then starts at a file that has the name of an earlier file, or that answers the exercise
        again.
        """
        orders = sorted({upload.order for upload in delivery.uploads})
        if len(orders) < 2:
            return []
        (attempt,) = self._route([delivery], download)
        routes = (route for route in attempt.routes if exercise.id in route.exercises)
        answers = {route.path for route in routes if route.is_started and not route.is_helper}
        found = []
        paths: list[str] = []  # Of all the answers so far.
        names: set[str] = set()  # Of the files in the current attempt.
        has_answer = False
        with contextlib.suppress(Rejected):
            for order in orders:
                uploads = tuple(upload for upload in delivery.uploads if upload.order == order)
                files = Delivery(uploads).files()
                new_names = {file.original or file.name for file in files}
                new_paths = [
                    f.path for f in expand_archives(files, self._course) if f.path in answers
                ]
                answers_again = new_paths and has_answer and exercise.is_one_file
                if paths and (names & new_names or answers_again):
                    found.append(ExerciseWork(exercise, delivery.before(order), tuple(paths)))
                    names, has_answer = set(), False
                names |= new_names
                has_answer = has_answer or bool(new_paths)
                paths += new_paths
        return found

    def _route_if_needed(
        self, deliveries: Sequence[Delivery], download: Download
    ) -> list[RoutedAttempt]:
        """Return each of a student's attempts with the exercises that its files answer.

        No file is read if there is only one attempt, and the teacher has named only one exercise.
        """
        is_one_named_exercise = self.scope.is_named and len(self.scope.ids) == 1
        if is_one_named_exercise and len(deliveries) == 1 and not deliveries[0].exercise:
            return [RoutedAttempt(deliveries[0])]
        return self._route(deliveries, download)

    def _route(self, deliveries: Sequence[Delivery], download: Download) -> list[RoutedAttempt]:
        """Read the files of each of a student's attempts, to find which exercises they answer."""
        attempts = []
        for delivery in deliveries:
            if delivery.exercise:
                titled = {delivery.exercise}
            else:
                titled = self._router.titled([delivery.title])
            attempt = RoutedAttempt(delivery, titled=frozenset(titled))
            # Any error here happens again during grading, and is then shown in the student's row.
            with contextlib.suppress(Exception):
                files = expand_archives(delivery.files(), self._course)
                if not files:
                    continue  # An attempt with only a comment does not replace an earlier one.
                titles = [delivery.title, download.name, *self._titles]
                routing = self._router.routes(files, titles, delivery.exercise)
                code_paths = frozenset(f.path for f in files if f.name.endswith(_CODE_SUFFIXES))
                attempt = replace(attempt, routing=routing, code_paths=code_paths)
            attempts.append(attempt)
        return attempts or [RoutedAttempt(each) for each in deliveries[:1]]


def _load_exercises(course: Course, chosen: Sequence[str]) -> dict[str, Exercise]:
    """Load all of a course's exercises. One that is invalid is skipped if it is not graded."""
    exercises = {}
    for id in course.ids:
        if id in chosen or not chosen:
            exercises[id] = Exercise.load(course.root, id)
        else:  # It is needed only to recognise files that are not for the chosen ones.
            with contextlib.suppress(UsageError):
                exercises[id] = Exercise.load(course.root, id)
    return exercises


def _answer_routes(attempts: Sequence[RoutedAttempt]) -> Iterator[Route]:
    """Return those of a student's files that count as answers, each with its possible exercises.

    Code that is only a helper for another exercise never counts. An untouched starter counts only
    if the student's files are for no other exercise.
    """
    routes = [route for attempt in attempts for route in attempt.routes if not route.is_helper]
    is_only_exercise = len({route.exercises for route in routes}) == 1
    return (route for route in routes if route.is_started or is_only_exercise)


def _detect_exercises(
    by_sender: Sequence[Sequence[RoutedAttempt]],
    router: Router,
    download: Download,
    titles: Sequence[str],
) -> set[str]:
    """Return the ids of the exercises that a class handed in. Raise UsageError if it is unclear."""
    attempts = [attempt for own in by_sender for attempt in own]
    found = {route.exercises for own in by_sender for route in _answer_routes(own)}
    certain = {id for ids in found if len(ids) == 1 for id in ids}
    certain |= {a.delivery.exercise for a in attempts if a.delivery.exercise and not a.routes}
    if certain:
        return certain.union(*(ids for ids in found if not ids & certain))
    if found:
        ids = sorted(set().union(*found))
        raise UsageError(
            f"The files in {download.name} could be for {' or '.join(ids)}, which ask for "
            f"functions of the same name. Say which with -e, as in `-e {ids[0]}`."
        )
    # No file answers an exercise. So go by the titles, and then by helpers and starters.
    guessed = (
        {id for attempt in attempts for id in attempt.titled}
        or router.titled([download.name, *titles])
        or {id for attempt in attempts for route in attempt.routes for id in route.exercises}
    )
    if not guessed:
        raise UsageError(
            f"No file in {download.name} defines a function that this course asks for. "
            "Name the exercise with -e, or the course with --course."
        )
    return guessed


def _assigned_exercises(by_sender: Sequence[Sequence[RoutedAttempt]], ids: set[str]) -> set[str]:
    """Return the exercises among `ids` that every student must do.

    An exercise is assigned if the download has a folder for it, or if it has more than half as many
    answers as the most answered exercise. So one student's old file does not assign an exercise to
    the class.
    """
    counts: Counter[str] = Counter()
    for attempts in by_sender:
        counts.update({id for route in _answer_routes(attempts) for id in route.exercises & ids})
    with_folder = {each.delivery.exercise for attempts in by_sender for each in attempts} & ids
    common = {id for id in counts if counts[id] * 2 > max(counts.values())}
    return (with_folder | common) or ids
