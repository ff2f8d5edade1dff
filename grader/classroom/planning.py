"""Works out what a run is to grade, from the command and the folder's history.

Every fault in what the teacher gave is found here, before anything is graded or written.
"""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from grader import writing
from grader.classroom import columns, wrong_assignment
from grader.classroom.columns import Targets
from grader.classroom.decisions.files import MATCHES, TeacherFiles
from grader.classroom.decisions.policy import Policy
from grader.classroom.decisions.resolving import Context
from grader.classroom.grading import StudentWork
from grader.classroom.marks import Notice
from grader.classroom.outputs import folder
from grader.classroom.record import teams
from grader.classroom.record.assignment import Assignment, KeptGradebook, KnownExercise
from grader.classroom.record.history import History, LastRun
from grader.classroom.record.store import Store
from grader.classroom.roster import Roster
from grader.classroom.roster_building import take_roster, teams_in
from grader.classroom.sorting import Scope, Sorter, Work
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.questions import read_keys
from grader.errors import UsageError, counted
from grader.lms import plain
from grader.lms.download_reading import read_download
from grader.lms.downloads import Download, Sender
from grader.lms.gradebook_reading import read_gradebook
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
    lost_edits: Literal["restore", "drop"] | None = None
    """What to do with the edits of the review that the lists have lost."""


@dataclass(frozen=True)
class BatchPlan:
    assignment: Assignment
    download: Download
    works: dict[str, list[StudentWork]]
    """Everyone's, by the exercise."""
    targets: Targets
    policy: Policy
    notices: list[Notice]
    run: LastRun
    """What the folder is to remember of this run."""

    @property
    def course(self) -> Course:
        return self.policy.context.course

    @property
    def roster(self) -> Roster:
        return self.policy.context.roster


def make_plan(
    request: BatchRequest, files: TeacherFiles, history: History, store: Store
) -> BatchPlan:
    out, notices = request.out, list(history.forget(request.forget))
    known = _known_assignment(request, history)
    course = known.course(out, request.named_course, request.found_course)
    if course != request.named_course:
        request.require_accepted(course)
    chosen = course.find_all(request.exercises)
    book, matches = _gradebook(request, known, store, notices), list(files.rows(MATCHES))
    download, run = _download(request, course, history, teams_in(matches, book))
    given = columns.find_columns(book, request.columns) if book else []
    titles = [each.title for each in given] or [each.title for each in known.columns]
    titles = titles or [each.title for each in (book.columns if book else ())]

    sorter = Sorter(course, known.scope(out, chosen), titles if len(titles) == 1 else [])
    if request.source and known.exercises and history.marks and not request.same_assignment:
        is_new = book is not None and columns.are_new(book, given, known.columns)
        is_new = is_new and not sorter.is_adding(known.ids)
        for sign in wrong_assignment.signs(download, history, sorter, is_new):
            raise UsageError(
                f"{out} holds the marks for {' and '.join(known.ids)}, and the work in "
                f"{request.source} {sign}. Nothing was changed. Give each assignment its own --out "
                "folder. If this work does belong here, add --same-assignment."
            )
    download = _with_remembered_senders(download, history)
    scope, works, others = sorter.sort(download)
    for id, count in sorted(others.items()):
        message = (
            f"{counted(count, 'student')} also handed in {id}, which was not graded. "
            f"To add it to this folder, give -e {scope.ids[0]} -e {id}."
        )
        notices.append(Notice("files", message))
    exercises = {id: sorter.exercises[id] for id in scope.ids}
    for exercise in exercises.values():
        read_keys(exercise)

    targets: Targets = {}
    if book:
        if book.is_own_list and not given:
            assigned = {id: each for id, each in exercises.items() if id in scope.assigned}
            book = columns.with_column_for_each(book, assigned, known.columns)
        targets = columns.choose_targets(
            book, given, chosen, known.columns, exercises, scope.assigned
        )
    known_teams = teams.still_valid(history.teams, download)
    members = {each.sender_id: each.row_ids for each in known_teams}
    roster = take_roster(download.deliveries, book, matches, members)
    history.teams = teams.with_new_teams(known_teams, download, roster)
    history.rename(roster.new_ids(mark.student for mark in history.marks.values()))
    points = {id: each.spec.max_score for id, each in exercises.items()}
    context = Context(course, points, scope.assigned, roster, history.notes, history.marks)
    policy = Policy(files, context)
    if not run.unconfined:
        require_confinement(course)
    return BatchPlan(
        _assignment(exercises, scope, book, targets).placed(course, out),
        download,
        {id: _everyones(own, exercises[id], roster, history) for id, own in works.items()},
        targets,
        policy,
        notices,
        replace(run, decisions=files.digest),
    )


def _known_assignment(request: BatchRequest, history: History) -> Assignment:
    """If the last run stored no marks, its options are only defaults."""
    known = history.assignment
    if history.marks:
        return known
    if request.named_course:
        return Assignment()
    return replace(known, exercises=() if request.exercises else known.exercises, columns=())


def _download(
    request: BatchRequest, course: Course, history: History, listed: Collection[Collection[str]]
) -> tuple[Download, LastRun]:
    """The new work together with all that is kept."""
    source, last = request.source, history.last_run
    if source is None:
        if not history.marks:
            raise UsageError(f"{request.out} holds no marks yet. Name the students' work too.")
        name, system = last.download or str(request.out), last.system or plain.FOLDER
        whole = history.work.merge(Download(name, system, {}, last.ignored), "", listed)
        return whole, replace(
            last,
            with_lines=last.with_lines and request.with_lines,
            unconfined=last.unconfined or request.unconfined,
        )
    _check_source(source, course, history)
    new = read_download(source, course, folder.all_in(source, request.out))
    whole = history.work.merge(new, os.path.realpath(source), listed)
    present = tuple(
        (sender.id, delivery.digest)
        for sender, deliveries in whole.deliveries.items()
        for delivery in deliveries
        if not delivery.kept_from
    )
    return whole, LastRun(
        download=new.name,
        system=new.system,
        ignored=new.ignored,
        present=present,
        with_lines=request.with_lines,
        unconfined=request.unconfined,
    )


def _with_remembered_senders(download: Download, history: History) -> Download:
    """Add those of whom the folder has a mark, and no work."""
    present = {id for sender in download.deliveries for id in sender.ids}
    absent = [sender for sender in history.senders() if sender.id not in present]
    return replace(download, deliveries=download.deliveries | {sender: [] for sender in absent})


def _check_source(source: Path, course: Course, history: History) -> None:
    real = Path(os.path.realpath(source))
    has_earlier = any(real in Path(each.source).parents for each in history.work.attempts)
    if real == course.root or (real in course.root.parents and has_earlier):
        raise UsageError(f"{source} holds the course. Name the students' work in its place.")


def _gradebook(
    request: BatchRequest, known: Assignment, store: Store, notices: list[Notice]
) -> Gradebook | None:
    """The gradebook that --gradebook names, else the last run's file, else its stored copy."""
    kept = known.gradebook
    if request.gradebook:
        book = read_gradebook(request.gradebook)
    elif kept and Path(kept.path).is_file():
        book = read_gradebook(Path(kept.path))
    elif kept and (data := store.file(kept.digest)):
        book = read_gradebook(Path(kept.path), data)
        gone = f"{kept.path} is gone, so a copy of it was filled."
        notices.append(Notice("gradebook", f"{gone} Give a fresh export with --gradebook."))
    elif request.columns:
        raise UsageError("--column names a column of a gradebook. Give --gradebook FILE too.")
    else:
        return None
    return columns.with_columns(book, [*(each.title for each in known.columns), *request.columns])


def _everyones(
    works: Mapping[Sender, Work], exercise: Exercise, roster: Roster, history: History
) -> list[StudentWork]:
    """The work of each student, with the members of teams and those who handed in nothing.

    Where the download has no time, the gradebook may give it.
    """
    found = []
    for id, student in roster.students.items():
        sender, row = roster.senders.get(id), roster.row_of_work(id)
        work = works[sender] if sender else Work(exercise)
        if row and row.dates.submitted and work.delivery and not work.delivery.uploads[0].time:
            time = history.work.report_time(work.delivery, row.dates.submitted)
            work = replace(work, delivery=replace(work.delivery, reported=time))
        found.append(StudentWork(student, sender, work))
    return found


def _assignment(
    exercises: Mapping[str, Exercise], scope: Scope, book: Gradebook | None, targets: Targets
) -> Assignment:
    known = tuple(KnownExercise.of(each, id in scope.assigned) for id, each in exercises.items())
    if book is None:
        return Assignment(known, scope.is_told)
    kept = KeptGradebook(os.path.abspath(book.table.path), writing.digest(book.table.data))
    return Assignment(known, scope.is_told, (), kept, columns.placements(book, targets))
