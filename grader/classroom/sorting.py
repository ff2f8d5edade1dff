"""Sorts a download into each sender's work for each exercise."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.submissions.files import File
from grader.course.submissions.intake import from_files, unzipped
from grader.course.submissions.model import Submission
from grader.course.submissions.routing import Route, Router, Routing
from grader.errors import UsageError
from grader.lms.downloads import Delivery, Download, Sender


@dataclass(frozen=True)
class Scope:
    """The exercises that a batch grades. With none, it grades those that were handed in."""

    ids: tuple[str, ...] = ()
    assigned: frozenset[str] = frozenset()
    """The exercises that everyone owes: those that the teacher named, or most answered."""
    is_told: bool = False

    @classmethod
    def named(cls, ids: Sequence[str]) -> "Scope":
        return cls(tuple(ids), frozenset(ids), is_told=True)


@dataclass(frozen=True)
class Work:
    """Where to find one sender's answer to an exercise. No file is held in memory."""

    exercise: Exercise
    delivery: Delivery | None = None
    paths: tuple[str, ...] = ()
    """The files that may be the answer. If there are none, any may be."""
    doubts: tuple[str, ...] = ()
    undecided: str = ""
    """Why it cannot be told whether the file is for this exercise."""
    earlier: "tuple[Work, ...]" = ()
    """The attempts before this one, the latest first."""

    def files(self, course: Course) -> list[File]:
        """Raises Rejected."""
        if self.delivery is None:
            raise Rejected("missing", f"Nothing was handed in for {self.exercise.id}.")
        return unzipped(self.delivery.files(), course)

    def submission(self, files: Sequence[File], course: Course) -> Submission:
        """Raises Rejected."""
        if self.undecided:
            raise Rejected("which-exercise", self.undecided, self.paths[0])
        return from_files(files, self.exercise, course, self.paths)


@dataclass(frozen=True)
class _Attempt:
    delivery: Delivery
    routing: Routing = Routing()  # noqa: RUF009  (it is frozen)
    titled: frozenset[str] = frozenset()
    """The exercises that the LMS's assignment is named for."""
    code: frozenset[str] = frozenset()
    """The paths of its source files and saved answers."""

    @property
    def routes(self) -> Sequence[Route]:
        return self.routing.routes


@dataclass(frozen=True)
class AnsweredExercises:
    """The exercises that one student's files are for."""

    by_file: dict[str, set[str]]
    begun: set[str]
    defines_anything: bool
    may_answer_any: bool
    """Whether a file could not be read, or an exercise asks for no name to know it by."""

    @property
    def ids(self) -> set[str]:
        return set().union(*self.by_file.values())

    def is_for_none_of(self, ids: set[str]) -> bool:
        return self.ids.isdisjoint(ids) and (bool(self.ids) or not self.may_answer_any)

    def beside(self, ids: set[str]) -> set[str]:
        """The other exercises that are answered in the same files as `ids`."""
        shared = {id for own in self.by_file.values() if own & ids for id in own}
        return (shared & self.begun) - ids


class Sorter:
    def __init__(self, course: Course, scope: Scope, titles: Sequence[str]) -> None:
        """`titles` are names that may say which exercise the download is for."""
        if not scope.ids and len(course.ids) == 1:
            scope = Scope.named(course.ids)
        self._course, self.scope, self._titles = course, scope, titles
        self.exercises = _load(course, scope.ids)

    @cached_property
    def _router(self) -> Router:
        return Router(self._course, list(self.exercises.values()))

    def sort(self, download: Download) -> tuple[Scope, dict[str, dict[Sender, Work]], Counter[str]]:
        """The exercises, and every sender's work for each. Also how many have handed in each
        other exercise, unless the teacher has said which to grade.
        """
        scope = self.scope
        is_plain = scope.is_told and len(scope.ids) == 1
        attempts = {
            sender: [_Attempt(own[0])]
            if is_plain and len(own) == 1 and not own[0].exercise
            else self._examine(own, download)
            for sender, own in download.deliveries.items()
        }
        if not scope.ids:
            found = _handed_in(list(attempts.values()), self._router, download, self._titles)
            ids = tuple(id for id in self.exercises if id in found)
            scope = Scope(ids, frozenset(_assigned(list(attempts.values()), found)))
        works = {
            id: {
                sender: self._with_earlier(Work(self.exercises[id]), own, scope, download)
                for sender, own in attempts.items()
            }
            for id in scope.ids
        }
        others = Counter(
            min(ids)
            for own in (() if scope.is_told else attempts.values())
            for ids in {route.exercises for route in _answers(own) if route.is_started}
            if ids.isdisjoint(scope.ids)
        )
        return scope, works, others

    def answers(self, deliveries: Sequence[Delivery], download: Download) -> AnsweredExercises:
        attempts = self._examine(deliveries, download)
        by_file: dict[str, set[str]] = {}
        for route in _answers(attempts):
            by_file.setdefault(route.path, set()).update(route.exercises)
        begun = [route for route in _answers(attempts) if route.is_started]
        return AnsweredExercises(
            by_file,
            {id for route in begun if len(route.exercises) == 1 for id in route.exercises},
            any(each.routing.defines_anything for each in attempts),
            any(each.routing.has_unread for each in attempts)
            or not all(self.exercises[id].wanted for id in self.scope.ids),
        )

    def is_adding(self, known: Sequence[str]) -> bool:
        return not set(self.scope.ids) <= set(known)

    def _with_earlier(
        self, blank: Work, attempts: Sequence[_Attempt], scope: Scope, download: Download
    ) -> Work:
        found = []
        while attempts and (work := _work(blank, attempts, scope)).delivery:
            found += [work, *reversed(self._replaced_in(work.delivery, blank, download))]
            lasts = [each.delivery.uploads[-1] for each in attempts]
            attempts = attempts[lasts.index(work.delivery.uploads[-1]) + 1 :]
        return replace(found[0], earlier=tuple(found[1:])) if found else blank

    def _replaced_in(self, delivery: Delivery, blank: Work, download: Download) -> list[Work]:
        """The earlier attempts within one delivery, the oldest first.

        Without times, all of a sender's files are one delivery. A new attempt then starts with a
        file that has the name of one before it, or that answers the exercise again.
        """
        if len({upload.order for upload in delivery.uploads}) < 2:
            return []
        (attempt,), exercise = self._examine([delivery], download), blank.exercise
        routes = (route for route in attempt.routes if exercise.id in route.exercises)
        answers = {route.path for route in routes if route.is_started and not route.is_helper}
        found, names, paths, has_answer = [], set[str](), list[str](), False
        with contextlib.suppress(Rejected):
            for order in sorted({upload.order for upload in delivery.uploads}):
                uploads = tuple(upload for upload in delivery.uploads if upload.order == order)
                files = Delivery(uploads).files()
                own_names = {file.original or file.name for file in files}
                own = [f.path for f in unzipped(files, self._course) if f.path in answers]
                if paths and (names & own_names or (own and has_answer and exercise.is_one_file)):
                    found.append(replace(blank, delivery=delivery.before(order), paths=(*paths,)))
                    names, has_answer = set(), False
                names, has_answer = names | own_names, has_answer or bool(own)
                paths += own
        return found

    def _examine(self, deliveries: Sequence[Delivery], download: Download) -> list[_Attempt]:
        attempts = []
        for delivery in deliveries:
            titled = {delivery.exercise} - {""} or self._router.titled([delivery.title])
            attempt = _Attempt(delivery, titled=frozenset(titled))
            # Whatever goes wrong here does so again in grading, and becomes the student's row.
            with contextlib.suppress(Exception):
                files = unzipped(delivery.files(), self._course)
                if not files:
                    continue  # An attempt with only a comment replaces nothing.
                titles = [delivery.title, download.name, *self._titles]
                routing = self._router.routes(files, titles, delivery.exercise)
                code = frozenset(
                    f.path for f in files if f.name.endswith((".py", ".java", ".yaml"))
                )
                attempt = replace(attempt, routing=routing, code=code)
            attempts.append(attempt)
        return attempts or [_Attempt(each) for each in deliveries[:1]]


def _load(course: Course, chosen: Sequence[str]) -> dict[str, Exercise]:
    exercises = {}
    for id in course.ids:
        if id in chosen or not chosen:
            exercises[id] = Exercise.load(course.root, id)
        else:  # It is needed only to recognise files that are not for the chosen ones.
            with contextlib.suppress(UsageError):
                exercises[id] = Exercise.load(course.root, id)
    return exercises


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
    certain |= {each.delivery.exercise for own in students for each in own if not each.routes} - {
        ""
    }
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
    """What most of the class answered, or has a folder. One old file sets nobody an exercise."""
    counts = Counter(
        id
        for attempts in students
        for id in {id for route in _answers(attempts) for id in route.exercises & ids}
    )
    filed = {each.delivery.exercise for attempts in students for each in attempts} & ids
    return filed | {id for id in counts if counts[id] * 2 > max(counts.values())} or ids


def _work(work: Work, attempts: Sequence[_Attempt], scope: Scope) -> Work:
    """The latest attempt counts, unless it is only for other exercises, or only adds to one."""
    id, fallback, is_alone = work.exercise.id, None, len(scope.ids) == 1
    for attempt, earlier in zip(attempts, [*attempts[1:], None], strict=True):
        own = replace(work, delivery=attempt.delivery)
        routes = [route for route in attempt.routes if id in route.exercises]
        answers = [route for route in routes if not route.is_helper]
        is_due = id in (attempt.titled or scope.assigned)
        if answers or (routes and is_due and is_alone):
            return _routed(own, answers or routes, scope)
        if routes and id in scope.assigned:
            # A function that serves another answers its own exercise if nothing else does.
            fallback = fallback or _routed(own, routes, scope)
        elif earlier and is_due and _adds_to(attempt, earlier):
            both = replace(
                attempt.delivery, uploads=earlier.delivery.uploads + attempt.delivery.uploads
            )
            rest = attempts[attempts.index(earlier) + 1 :]
            work = _work(work, [replace(earlier, delivery=both), *rest], scope)
            doubt = f"The latest upload, {min(attempt.code)}, was added to the one before it."
            return replace(work, doubts=(*work.doubts, doubt)) if work.delivery else work
        elif id in attempt.titled or (
            is_due and (attempt.routing.has_unread or not attempt.routes)
        ):
            return fallback or own
    # With one exercise, whatever was handed in is graded as it would be alone.
    unfiled = [each.delivery for each in attempts if each.delivery.exercise in ("", id)]
    return fallback or replace(work, delivery=unfiled[0] if is_alone and unfiled else None)


def _adds_to(later: _Attempt, earlier: _Attempt) -> bool:
    """Whether an upload is only more code, such as a helper, beside an earlier answer."""
    is_more = later.code and not later.code & earlier.code
    return bool(is_more and earlier.routes and not later.routes)


def _routed(work: Work, routes: Sequence[Route], scope: Scope) -> Work:
    id, graded = work.exercise.id, set(scope.ids)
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
    if not scope.is_told:
        doubts += (
            f"{route.path} could also be for {' or '.join(sorted(route.exercises - {id}))}. "
            f"It was graded as {id}, like the rest of the class."
            for route in certain
            if len(route.exercises) > 1
        )
    return replace(work, paths=tuple(route.path for route in certain), doubts=tuple(doubts))
