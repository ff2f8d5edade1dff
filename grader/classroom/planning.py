"""Works out what a run is to grade, from the command and the folder's history.

Every fault in what the teacher gave is found here, before anything is graded or written.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader import writing
from grader.classroom import columns, wrong_assignment
from grader.classroom.columns import Targets
from grader.classroom.decisions import lists
from grader.classroom.decisions.applying import Policy, PolicyContext
from grader.classroom.gradebooks.reading import read_gradebook, with_columns
from grader.classroom.marks import Notice
from grader.classroom.outputs import folder
from grader.classroom.record import recovery as outputs
from grader.classroom.record.assignment import Assignment, KeptGradebook, KnownExercise
from grader.classroom.record.history import History, LastRun
from grader.classroom.record.store import Store
from grader.classroom.roster import Roster, take_roster
from grader.classroom.sorting import Scope, Sorter, Work
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.questions import read_keys
from grader.errors import UsageError, counted
from grader.lms import plain
from grader.lms.download_reading import read_download
from grader.lms.downloads import Delivery, Download, Student
from grader.lms.gradebooks import Gradebook
from grader.sandbox.choice import require_confinement


@dataclass(frozen=True)
class BatchRequest:
    source: Path | None
    """None goes on with the work that the folder has."""
    out: Path
    named_course: Course | None
    found_course: Callable[[], Course]
    require_accepted: Callable[[Course], None]
    jobs: int
    exercises: Sequence[str] = ()
    gradebook: Path | None = None
    columns: Sequence[str] = ()
    forget: Sequence[str] = ()
    seed: int | None = None
    regrade: bool = False
    with_lines: bool = True
    same_assignment: bool = False
    unconfined: bool = False


@dataclass(frozen=True)
class BatchPlan:
    assignment: Assignment
    course: Course
    download: Download
    works: dict[str, list[Work]]
    book: Gradebook | None
    targets: Targets
    setting: PolicyContext
    policy: Policy
    notices: list[Notice]
    run: LastRun
    """What the folder is to remember of this run."""

    @property
    def roster(self) -> Roster:
        return self.setting.roster


def make_plan(request: BatchRequest, history: History, store: Store) -> BatchPlan:
    out, notices = request.out, list(history.forget(request.forget))
    # What a run that gave no marks was told stands in for options, and binds nobody.
    known = history.assignment
    if not history.marks:
        known = replace(known, exercises=() if request.exercises else known.exercises, columns=())
        known = Assignment() if request.named_course else known
    course = known.course(out, request.named_course, request.found_course)
    if course != request.named_course:
        request.require_accepted(course)
    chosen = course.find_all(request.exercises)
    download, run = _download(request, course, history)
    book = _gradebook(request, known, store, notices)
    names = request.columns or [each.title for each in known.columns]
    given = columns.find_columns(book, request.columns) if book and book.columns else []
    titles = (
        [each.title for each in given] or names or [c.title for c in (book.columns if book else ())]
    )

    sorter = Sorter(course, known.scope(out, chosen), titles if len(titles) == 1 else [])
    if book and history.marks and not (known.places or known.columns):
        totals, history.cells = outputs.filled_in(out, known, list(history.marks.values()))
        known = replace(known, columns=tuple(e for e in totals if e.title in titles))
    if request.source and known.exercises and history.marks and not request.same_assignment:
        is_new = book is not None and columns.are_new(book, given, known.columns)
        is_new = is_new and not sorter.is_adding(known.ids)
        for sign in wrong_assignment.signs(download, history, sorter, is_new):
            raise UsageError(
                f"{out} holds the marks for {' and '.join(known.ids)}, and the work in "
                f"{request.source} {sign}. Nothing was changed. Give each assignment its own --out "
                "folder. If this work does belong here, add --same-assignment."
            )
    present = {student.id for student in download.deliveries}
    absent: dict[Student, list[Delivery]] = {
        student: [] for student in history.owners() if student.id not in present
    }
    download = replace(download, deliveries=download.deliveries | absent)
    scope, works, others = sorter.sort(download)
    notices += (
        Notice("files", f"{counted(count, 'student')} also handed in {id}, which was not graded. "
        f"To add it to this folder, give -e {scope.ids[0]} -e {id}.")
        for id, count in sorted(others.items())
    )  # fmt: skip
    exercises = {id: sorter.exercises[id] for id in scope.ids}
    for exercise in exercises.values():
        read_keys(exercise)

    targets: Targets = {}
    if book and not book.columns:
        book = with_columns(book, names or [id for id in scope.ids if id in scope.assigned])
        given = columns.find_columns(book, request.columns)
    if book:
        targets = columns.choose_targets(
            book, given, chosen, known.columns, exercises, scope.assigned
        )
    roster = take_roster(download.deliveries, book, out)
    works = {
        id: _whole_class(own, exercises[id], scope, roster, history) for id, own in works.items()
    }
    points = {id: each.spec.max_score for id, each in exercises.items()}
    setting = PolicyContext(
        course, points, scope.assigned, roster, history.overrides, history.marks
    )
    policy = Policy(lists.Lists(out), setting)
    if not run.unconfined:
        require_confinement(course)
    assignment = _assignment(exercises, scope, book, targets).placed(course, out)
    return BatchPlan(
        assignment, course, download, works, book, targets, setting, policy, notices, run
    )


def _download(request: BatchRequest, course: Course, history: History) -> tuple[Download, LastRun]:
    """The new work together with all that is kept."""
    source, last = request.source, history.last_run
    if source is None:
        if not history.marks:
            raise UsageError(f"{request.out} holds no marks yet. Name the students' work too.")
        with_lines, unconfined = (
            last.with_lines and request.with_lines,
            last.unconfined or request.unconfined,
        )
        kept = Download(
            last.download or str(request.out), last.system or plain.SYSTEM, {}, last.ignored
        )
        return history.work.merge(kept, "", {}), replace(
            last, with_lines=with_lines, unconfined=unconfined
        )
    _check_source(source, course, history)
    new = read_download(source, course, folder.all_in(source, request.out))
    members = {each.value: each.student for each in lists.matches(request.out)}
    whole = history.work.merge(new, os.path.realpath(source), members)
    present = tuple(
        (student.id, each.digest)
        for student, own in whole.deliveries.items()
        for each in own
        if not each.kept_from
    )
    how = request.with_lines, request.unconfined
    return whole, LastRun("", last.told, new.name, new.system, new.ignored, present, *how)


def _check_source(source: Path, course: Course, history: History) -> None:
    real = Path(os.path.realpath(source))
    has_earlier = any(real in Path(each.source).parents for each in history.work.attempts)
    if real == course.root or (real in course.root.parents and has_earlier):
        raise UsageError(f"{source} holds the course. Name the students' work in its place.")


def _gradebook(
    request: BatchRequest, known: Assignment, store: Store, notices: list[Notice]
) -> Gradebook | None:
    """The gradebook that --gradebook names, else the last run's file, else its stored copy."""
    if request.gradebook:
        return read_gradebook(request.gradebook)
    if (kept := known.gradebook) and (path := Path(kept.path)).is_file():
        return read_gradebook(path)
    if kept and (data := store.file(kept.digest)):
        message = (
            f"{path} is gone, so a copy of it was filled. Give a fresh export with --gradebook."
        )
        notices.append(Notice("gradebook", message))
        return read_gradebook(path, data)
    if request.columns:
        raise UsageError("--column names a column of a gradebook. Give --gradebook FILE too.")
    return None


def _whole_class(
    works: Sequence[Work], exercise: Exercise, scope: Scope, roster: Roster, history: History
) -> list[Work]:
    """The work of each student, with members of groups and those who handed in nothing.

    Where the download has no time, Moodle's worksheet gives it.
    """
    people = roster.persons
    found = [Work(each, each, exercise) for each in roster.absent]
    for work in works:
        for student in roster.shown[work.owner]:
            own, person = replace(work, student=student), people.get(student)
            if person and person.time and own.delivery and not own.delivery.uploads[0].time:
                time = history.work.report_time(own.owner.id, own.delivery, person.time)
                own = replace(own, delivery=replace(own.delivery, reported=time))
            found.append(own)
    return found


def _assignment(
    exercises: Mapping[str, Exercise], scope: Scope, book: Gradebook | None, targets: Targets
) -> Assignment:
    known = tuple(KnownExercise.of(each, id in scope.assigned) for id, each in exercises.items())
    if book is None:
        return Assignment(known, scope.is_told)
    kept = KeptGradebook(os.path.abspath(book.table.path), writing.digest(book.table.data))
    return Assignment(known, scope.is_told, (), kept, columns.placements(book, targets))
