"""Sorts a download into each student's work for each exercise."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.languages.source import Rejected
from grader.submissions.downloads.model import Delivery, Download, Student
from grader.submissions.files import File
from grader.submissions.intake import from_files, unzipped
from grader.submissions.model import Submission
from grader.submissions.routing import Route, Router


@dataclass(frozen=True)
class Work:
    """Where to find a student's answer to an exercise. No file is held in memory."""

    student: Student
    exercise: Exercise
    is_assigned: bool = True
    """False where only a few handed the exercise in, and the teacher did not name it."""
    delivery: Delivery | None = None
    paths: tuple[str, ...] = ()
    """The files that may be the answer. If there are none, any may be."""
    doubts: tuple[str, ...] = ()
    undecided: str = ""
    """Why it cannot be told whether the file is for this exercise."""
    has_earlier: bool = False

    def files(self, course: Course) -> list[File]:
        """Raises Rejected."""
        if self.delivery is None:
            raise Rejected("missing", f"Nothing was handed in for {self.exercise.id}.")
        return unzipped(self.delivery.files(), course)

    def submission(self, files: Sequence[File], course: Course) -> Submission:
        """Raises Rejected."""
        if self.undecided:
            raise Rejected("unreadable", self.undecided, self.paths[0])
        return from_files(files, self.exercise, course, self.paths)


@dataclass(frozen=True)
class _Attempt:
    delivery: Delivery
    routes: Sequence[Route] = ()
    titled: frozenset[str] = frozenset()
    """The exercises that the LMS's assignment is named for."""
    code: frozenset[str] = frozenset()
    """The paths of its source files and saved answers."""


def sort_work(
    download: Download, course: Course, chosen: Sequence[str], titles: Sequence[str]
) -> dict[str, list[Work]]:
    """Every student's work for the `chosen` exercises, or else for each that was handed in.

    `titles` are further names that may say which exercise the download is for.
    """
    chosen = chosen or (course.ids if len(course.ids) == 1 else ())
    exercises = _load(course, chosen)
    router = Router(course, list(exercises.values()))
    attempts = {
        student: [_Attempt(deliveries[0])]
        if len(chosen) == len(deliveries) == 1
        else _examine(deliveries, router, course, [download.name, *titles])
        for student, deliveries in download.deliveries.items()
    }
    ids = set(chosen) or _handed_in(list(attempts.values()), router, download, titles)
    assigned = ids if chosen else _assigned(list(attempts.values()), ids)
    return {
        id: [
            _work(Work(student, exercise, id in assigned), own, ids, bool(chosen))
            for student, own in attempts.items()
        ]
        for id, exercise in exercises.items()
        if id in ids
    }


def _load(course: Course, chosen: Sequence[str]) -> dict[str, Exercise]:
    exercises = {}
    for id in course.ids:
        if id in chosen or not chosen:
            exercises[id] = Exercise.load(course.root, id)
        else:  # It is needed only to recognise files that are not for the chosen ones.
            with contextlib.suppress(UsageError):
                exercises[id] = Exercise.load(course.root, id)
    return exercises


def _examine(
    deliveries: Sequence[Delivery], router: Router, course: Course, titles: Sequence[str]
) -> list[_Attempt]:
    attempts = []
    for delivery in deliveries:
        attempt = _Attempt(delivery, titled=frozenset(router.titled([delivery.title])))
        # Whatever goes wrong here does so again in grading, and becomes the student's row.
        with contextlib.suppress(Exception):
            files = unzipped(delivery.files(), course)
            if not files:
                continue  # An attempt with only a comment replaces nothing.
            routes = router.routes(files, [delivery.title, *titles])
            code = frozenset(
                file.path for file in files if file.name.endswith((".py", ".java", ".yaml"))
            )
            attempt = replace(attempt, routes=routes, code=code)
        attempts.append(attempt)
    return attempts or [_Attempt(deliveries[0])]


def _answers(attempts: Sequence[_Attempt]) -> Iterator[Route]:
    """A student's routes that show an exercise to have been handed in."""
    routes = [route for attempt in attempts for route in attempt.routes if not route.is_helper]
    is_alone = len({route.exercises for route in routes}) == 1
    return (route for route in routes if route.is_started or is_alone)


def _handed_in(
    students: Sequence[Sequence[_Attempt]],
    router: Router,
    download: Download,
    titles: Sequence[str],
) -> set[str]:
    found = {route.exercises for attempts in students for route in _answers(attempts)}
    certain = {id for ids in found if len(ids) == 1 for id in ids}
    if certain:
        return certain.union(*(ids for ids in found if not ids & certain))
    if found:
        ids = sorted(set().union(*found))
        raise UsageError(
            f"The files in {download.name} could be for {' or '.join(ids)}, which ask for "
            f"functions of the same name. Say which with -e, as in `-e {ids[0]}`."
        )
    routes = [route for attempts in students for each in attempts for route in each.routes]
    named = {id for attempts in students for each in attempts for id in each.titled}
    named = named or router.titled([download.name, *titles])
    if named := named or {id for route in routes for id in route.exercises}:
        return named
    raise UsageError(
        f"No file in {download.name} defines a function that this course asks for. "
        "Name the exercise with -e, or the course with --course."
    )


def _assigned(students: Sequence[Sequence[_Attempt]], ids: set[str]) -> set[str]:
    """What most of the class answered. One student's old file sets nobody an exercise."""
    counts = Counter(
        id
        for attempts in students
        for id in {id for route in _answers(attempts) for id in route.exercises & ids}
    )
    return {id for id in counts if counts[id] * 2 > max(counts.values())} or ids


def _work(work: Work, attempts: Sequence[_Attempt], graded: set[str], is_told: bool) -> Work:
    """The latest attempt counts, unless it is only for other exercises, or only adds to one."""
    id, fallback = work.exercise.id, None
    for attempt, earlier in zip(attempts, [*attempts[1:], None], strict=True):
        own = replace(work, delivery=attempt.delivery, has_earlier=earlier is not None)
        routes = [route for route in attempt.routes if id in route.exercises]
        answers = [route for route in routes if not route.is_helper]
        is_due = id in (attempt.titled or graded)
        if answers or (routes and is_due and len(graded) == 1):
            return _routed(own, answers or routes, graded, is_told)
        if routes and work.is_assigned:
            # A function that serves another answers its own exercise if nothing else does.
            fallback = fallback or _routed(own, routes, graded, is_told)
        elif earlier and is_due and _adds_to(attempt, earlier):
            both = Delivery(earlier.delivery.uploads + attempt.delivery.uploads)
            rest = attempts[attempts.index(earlier) + 1 :]
            work = _work(work, [replace(earlier, delivery=both), *rest], graded, is_told)
            doubt = (
                f"The latest upload, {min(attempt.code)}, holds no answer. An earlier one counts."
            )
            return replace(work, doubts=(*work.doubts, doubt)) if work.delivery else work
        elif id in attempt.titled or (not attempt.routes and is_due):
            return fallback or own
    # With one exercise, whatever was handed in is graded as it would be alone.
    return fallback or replace(work, delivery=attempts[0].delivery if len(graded) == 1 else None)


def _adds_to(later: _Attempt, earlier: _Attempt) -> bool:
    """Whether an upload is only more code, such as a helper, beside an earlier answer."""
    is_more = later.code and not later.code & earlier.code
    return bool(is_more and earlier.routes and not later.routes)


def _routed(work: Work, routes: Sequence[Route], graded: set[str], is_told: bool) -> Work:
    id = work.exercise.id
    certain = [route for route in routes if len(route.exercises & graded) == 1]
    if not any(route.is_started for route in certain):
        unsure = [route for route in routes if route not in certain and route.is_started]
        if unsure or not certain:
            route = (unsure or routes)[0]
            rivals = sorted(route.exercises & graded)
            message = (
                f"{route.path} could be for {' or '.join(rivals)}, so it was not graded. "
                f"Put it in a folder named after its exercise, such as {rivals[0]}."
            )
            return replace(work, paths=(route.path,), undecided=message)
    doubts = [route.doubt for route in certain if route.doubt]
    if not is_told:
        doubts += (
            f"{route.path} could also be for {' or '.join(sorted(route.exercises - {id}))}. "
            f"It was graded as {id}, like the rest of the class."
            for route in certain
            if len(route.exercises) > 1
        )
    return replace(work, paths=tuple(route.path for route in certain), doubts=tuple(doubts))
