"""Works out what `grade batch` will grade, from its options and what the marks folder has stored.

Every error in the teacher's input is found here, before anything is graded or written.
"""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from grader import writing
from grader.classroom.decisions.files import MATCHES, TeacherFiles
from grader.classroom.decisions.policy import Policy
from grader.classroom.decisions.resolving import DecisionContext
from grader.classroom.gradebook import columns
from grader.classroom.gradebook.columns import ColumnTargets
from grader.classroom.intake import wrong_assignment
from grader.classroom.intake.model import BatchScope, ExerciseWork
from grader.classroom.intake.sorter import Sorter
from grader.classroom.marks import Notice
from grader.classroom.outputs import folder
from grader.classroom.record import teams
from grader.classroom.record.assignment import Assignment, KeptGradebook, KnownExercise
from grader.classroom.record.history import History, LastRun
from grader.classroom.record.store import Store
from grader.classroom.scores.grading import StudentWork
from grader.classroom.students.roster import Roster
from grader.classroom.students.roster_building import build_roster, teams_in
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.questions import read_keys
from grader.errors import UsageError, count_with_noun
from grader.lms import plain
from grader.lms.downloads import Download, Sender
from grader.lms.gradebooks import Column, Gradebook
from grader.lms.reading import read_download, read_gradebook
from grader.sandbox.choice import require_confinement


@dataclass(frozen=True)
class BatchRequest:
    """The options of one `grade batch` command."""

    source: Path | None
    """The path of the download, or None to use only the work that the marks folder has kept."""
    out: Path
    """The path of the marks folder."""
    named_course: Course | None
    """The course that `--course` names, if any."""
    find_default_course: Callable[[], Course]
    """A function that finds the default course. It is called only if no other is known."""
    require_accepted: Callable[[Course], None]
    """A function that raises UsageError unless the user has agreed to run a course's code."""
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
    """Whether to restore or drop the review's edits that are missing from the teacher's CSV files.
    """


@dataclass(frozen=True)
class BatchPlan:
    """Everything that `grade batch` has worked out before it starts to grade."""

    assignment: Assignment
    download: Download
    """The new download, together with the work that was kept from earlier runs."""
    works: dict[str, list[StudentWork]]
    """Every student's work, by the exercise's id."""
    targets: ColumnTargets
    policy: Policy
    notices: list[Notice]
    run: LastRun
    """The facts about this run that the marks folder will store."""

    @property
    def course(self) -> Course:
        return self.policy.context.course

    @property
    def roster(self) -> Roster:
        return self.policy.context.roster


def make_plan(
    request: BatchRequest, files: TeacherFiles, history: History, store: Store
) -> BatchPlan:
    """Work out what `grade batch` will grade, for whom, and into which gradebook columns.

    Raise UsageError for anything wrong in the teacher's input. This updates `history`, the records
    of earlier runs, in memory, but writes nothing.
    """
    out = request.out
    notices = list(history.forget(request.forget))

    # Find the course.
    known = _known_assignment(request, history)
    course = known.choose_course(out, request.named_course, request.find_default_course)
    if course != request.named_course:
        request.require_accepted(course)
    chosen = course.find_all(request.exercises)

    # Read the gradebook and the download.
    book = _read_gradebook(request, known, store, notices)
    matches = list(files.rows(MATCHES))
    download, run = _read_download(request, course, history, teams_in(matches, book))
    given = columns.find_columns(book, request.columns) if book else []

    # Sort the download by exercise.
    sorter = Sorter(course, known.scope_with(out, chosen), _only_column_title(given, known, book))
    if request.source and known.exercises and history.marks and not request.same_assignment:
        has_new_column = (
            book is not None
            and columns.are_new(book, given, known.columns)
            and not sorter.adds_exercises_to(known.ids)
        )
        signs = wrong_assignment.find_signs(download, history, sorter, has_new_column)
        if sign := next(signs, None):
            raise UsageError(
                f"{out} holds the marks for {' and '.join(known.ids)}, and the work in "
                f"{request.source} {sign}. Nothing was changed. Give each assignment its own --out "
                "folder. If this work does belong here, add --same-assignment."
            )
    download = _with_remembered_senders(download, history)
    scope, works, other_exercises = sorter.sort(download)
    for id, count in sorted(other_exercises.items()):
        message = (
            f"{count_with_noun(count, 'student')} also handed in {id}, which was not graded. "
            f"To add it to this folder, give -e {scope.ids[0]} -e {id}."
        )
        notices.append(Notice("files", message))
    exercises = {id: sorter.exercises[id] for id in scope.ids}
    for exercise in exercises.values():
        read_keys(exercise)  # An invalid answer key is refused now, and not during grading.

    # Choose the gradebook's columns.
    targets: ColumnTargets = {}
    if book:
        if book.is_own_list and not given:
            assigned = {id: each for id, each in exercises.items() if id in scope.assigned}
            book = columns.with_column_for_each(book, assigned, known.columns)
        targets = columns.choose_targets(
            book, given, chosen, known.columns, exercises, scope.assigned
        )

    # Build the roster.
    known_teams = teams.still_valid(history.teams, download)
    members = {each.sender_id: each.row_ids for each in known_teams}
    roster = build_roster(download.deliveries, book, matches, members)
    history.teams = teams.with_new_teams(known_teams, download, roster)
    history.rename(roster.new_ids(mark.student for mark in history.marks.values()))

    # Read the teacher's decisions.
    points = {id: each.spec.max_score for id, each in exercises.items()}
    context = DecisionContext(course, points, scope.assigned, roster, history.notes, history.marks)
    policy = Policy(files, context)

    if not run.unconfined:
        require_confinement(course)
    return BatchPlan(
        _assignment(exercises, scope, book, targets).with_course(course, out),
        download,
        {id: _student_works(own, exercises[id], roster, history) for id, own in works.items()},
        targets,
        policy,
        notices,
        replace(run, decisions=files.digest),
    )


def _only_column_title(
    given: Sequence[Column], known: Assignment, book: Gradebook | None
) -> list[str]:
    """Return a list with the title of the gradebook column for the marks, if there is just one.

    Such a title, like "Exercise 3", may say which exercise the download is for.
    """
    titles = (
        [each.title for each in given]
        or [each.title for each in known.columns]
        or [each.title for each in (book.columns if book else ())]
    )
    return titles if len(titles) == 1 else []


def _known_assignment(request: BatchRequest, history: History) -> Assignment:
    """Return the course, exercises and gradebook that earlier runs stored in the marks folder.

    If those runs stored no marks, their options are only defaults, which this command may replace.
    """
    known = history.assignment
    if history.marks:
        return known
    if request.named_course:
        return Assignment()
    return replace(known, exercises=() if request.exercises else known.exercises, columns=())


def _read_download(
    request: BatchRequest,
    course: Course,
    history: History,
    listed_teams: Collection[Collection[str]],
) -> tuple[Download, LastRun]:
    """Return the new download merged with earlier runs' work, and facts to store about this run."""
    source, last = request.source, history.last_run
    if source is None:
        if not history.marks:
            raise UsageError(f"{request.out} holds no marks yet. Name the students' work too.")
        name = last.download or str(request.out)
        empty = Download(name, last.system or plain.SYSTEM_NAME, {}, last.ignored)
        merged = history.work.merge(empty, "", listed_teams)
        return merged, replace(
            last,
            with_lines=last.with_lines and request.with_lines,
            unconfined=last.unconfined or request.unconfined,
        )
    _check_source(source, course, history)
    new = read_download(source, course, folder.output_folders_in(source, request.out))
    merged = history.work.merge(new, os.path.realpath(source), listed_teams)
    present = tuple(
        (sender.id, delivery.digest)
        for sender, deliveries in merged.deliveries.items()
        for delivery in deliveries
        if not delivery.kept_from
    )
    return merged, LastRun(
        download=new.name,
        system=new.system,
        ignored=new.ignored,
        present=present,
        with_lines=request.with_lines,
        unconfined=request.unconfined,
    )


def _with_remembered_senders(download: Download, history: History) -> Download:
    """Return the download plus the students and teams who have a stored mark, but no work."""
    present = {id for sender in download.deliveries for id in sender.ids}
    absent = [sender for sender in history.senders() if sender.id not in present]
    return replace(download, deliveries=download.deliveries | {sender: [] for sender in absent})


def _check_source(source: Path, course: Course, history: History) -> None:
    """Raise UsageError if the teacher has named their own course folder as the download."""
    real = Path(os.path.realpath(source))
    has_earlier = any(real in Path(each.source).parents for each in history.work.attempts)
    if real == course.root or (real in course.root.parents and has_earlier):
        raise UsageError(f"{source} holds the course. Name the students' work in its place.")


def _read_gradebook(
    request: BatchRequest, known: Assignment, store: Store, notices: list[Notice]
) -> Gradebook | None:
    """Read the file that `--gradebook` names, else the last run's file, else its stored copy.

    Return None if there is no gradebook. If the copy is used, a message for the teacher is added to
    `notices`.
    """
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


def _student_works(
    works: Mapping[Sender, ExerciseWork], exercise: Exercise, roster: Roster, history: History
) -> list[StudentWork]:
    """Return the work of every student in the roster for one exercise.

    That includes each member of a team, and students who handed in nothing. If the download has no
    time for some work, the gradebook's time is used.
    """
    found = []
    for id, student in roster.students.items():
        sender, row = roster.senders.get(id), roster.row_of_work(id)
        work = works[sender] if sender else ExerciseWork(exercise)
        if row and row.dates.submitted and work.delivery and not work.delivery.uploads[0].time:
            time = history.work.report_time(work.delivery, row.dates.submitted)
            work = replace(work, delivery=replace(work.delivery, reported=time))
        found.append(StudentWork(student, sender, work))
    return found


def _assignment(
    exercises: Mapping[str, Exercise],
    scope: BatchScope,
    book: Gradebook | None,
    targets: ColumnTargets,
) -> Assignment:
    """Return the description of this assignment that the marks folder will store."""
    known = tuple(KnownExercise.of(each, id in scope.assigned) for id, each in exercises.items())
    if book is None:
        return Assignment(known, scope.is_named)
    kept = KeptGradebook(os.path.abspath(book.table.path), writing.digest(book.table.data))
    return Assignment(known, scope.is_named, (), kept, columns.filled_columns(book, targets))
