"""Works out what `grade batch` will grade, from its options and what the marks folder has stored.

Every error in the teacher's input is found here, before anything is graded or written.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from grader import writing
from grader.classroom.decisions.files import MATCHES, TeacherFiles
from grader.classroom.decisions.policy import Policy
from grader.classroom.decisions.resolving import DecisionContext
from grader.classroom.gradebook import columns
from grader.classroom.gradebook.columns import ColumnTargets, TitledExercise
from grader.classroom.intake import wrong_assignment
from grader.classroom.intake.model import BatchScope, ExerciseWork
from grader.classroom.intake.sorter import Sorter
from grader.classroom.marks import Notice, Student
from grader.classroom.outputs import folder
from grader.classroom.record import teams
from grader.classroom.record.assignment import (
    Assignment,
    CourseNotFound,
    KeptGradebook,
    KnownExercise,
)
from grader.classroom.record.gradings import LastGrading
from grader.classroom.record.history import History, LastRun
from grader.classroom.record.store import Store
from grader.classroom.reusing import Reuse, choose_reuse
from grader.classroom.scores.reading import StudentWork
from grader.classroom.students.roster import Roster
from grader.classroom.students.roster_building import build_roster, teams_in
from grader.course.catalogue import AbsentCourse, Course
from grader.course.exercise import Exercise
from grader.course.questions import read_keys
from grader.errors import UsageError, count_with_noun
from grader.lms import plain
from grader.lms.downloads import Delivery, Download, Sender
from grader.lms.gradebooks import Column, Gradebook
from grader.lms.reading import read_download, read_gradebook
from grader.reports.wording import base_name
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
    is_for_marking: bool = False
    """Whether to use the stored results even if the course has changed, as `grade review` does."""
    longer_factor: int | None = None
    """With `--try-longer`: how many times their usual time the time-outs get in a second run."""


@dataclass(frozen=True)
class BatchPlan:
    """Everything that `grade batch` has worked out before it starts to grade."""

    assignment: Assignment
    download: Download
    """The new download, together with the work that was kept from earlier runs."""
    works: dict[str, list[StudentWork]]
    """Every student's work to grade, by the exercise's id. Empty if `reuse` is set."""
    reuse: Reuse | None
    """The choice to use the stored results and grade nothing, or None."""
    targets: ColumnTargets
    policy: Policy
    notices: list[Notice]
    sorting_notices: Sequence[Notice]
    """The messages about work for exercises that are not graded."""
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

    # Find the course, and read the gradebook and the download.
    known = _known_assignment(request, history)
    course, why_absent = _find_course(request, known, history.grading)
    try:
        chosen = course.find_all(request.exercises)
    except UsageError as error:
        raise why_absent or error from None
    scope = known.scope_with(out, chosen)
    book = _read_gradebook(request, known, store, notices)
    matches = list(files.rows(MATCHES))
    download, run = _read_download(request, course, history, teams_in(matches, book))
    given = columns.find_columns(book, request.columns) if book else []
    everyone = _with_remembered_senders(download, history)

    # Build the roster.
    known_teams = teams.still_valid(history.teams, everyone)
    members = {each.sender_id: each.row_ids for each in known_teams}
    roster = build_roster(everyone.deliveries, book, matches, members)

    # Use the stored results, or else sort the work by exercise to grade it.
    @cache
    def require_safe_grading() -> None:
        if not run.unconfined:
            require_confinement(course)

    reuse = None
    if history.grading and _needs_no_grading(request, known, scope, history.grading):
        counting = {each: everyone.deliveries[each] for each in roster.senders.values()}
        if history.grading.covers(counting, store):
            is_for_marking = request.is_for_marking
            reuse = choose_reuse(history.grading, course, is_for_marking, require_safe_grading)
    works = {}
    if reuse and request.longer_factor:
        raise UsageError(
            "--try-longer has to run the students' code, and this batch would use only its stored "
            "results. Run it on the machine that graded the class, with its course, or add "
            "--regrade to grade the whole class here. Nothing was changed."
        )
    if reuse:
        assignment, sorting_notices = known, reuse.grading.facts.notices
        notices += reuse.notices
    elif why_absent:
        raise why_absent
    else:
        if course != request.named_course:
            request.require_accepted(course)
        sorter = Sorter(course, scope, _only_column_title(given, known, book))
        has_new_column = bool(book and columns.are_new(book, given, known.columns))
        _refuse_other_assignment(request, download, history, sorter, has_new_column)
        scope, by_sender, others = sorter.sort(everyone)
        for id, own in by_sender.items():
            works[id] = _student_works(sorter.exercises[id], own, roster, history)
        sorting_notices = tuple(_notices_on_other_exercises(others, scope))
        assignment = _assignment(sorter.exercises, scope).with_course(course, out)

    # Choose the gradebook's columns.
    assigned = frozenset(each.id for each in assignment.exercises if each.is_assigned)
    targets: ColumnTargets = {}
    if book:
        titled = {each.id: TitledExercise(each.title, course) for each in assignment.exercises}
        if book.is_own_list and not given:
            needing = {id: each for id, each in titled.items() if id in assigned}
            book = roster.book = columns.with_column_for_each(book, needing, known.columns)
        targets = columns.choose_targets(book, given, chosen, known.columns, titled, assigned)
        assignment = replace(
            assignment,
            gradebook=_kept_gradebook(book, request, known),
            columns=columns.filled_columns(book, targets),
        )

    # Read the teacher's decisions.
    history.teams = teams.with_new_teams(known_teams, everyone, roster)
    history.rename(roster.new_ids(mark.student for mark in history.marks.values()))
    points = {each.id: each.max_score for each in assignment.exercises}
    by_hand = {each.id: each.by_hand for each in assignment.exercises}
    context = DecisionContext(
        course, points, assigned, roster, history.notes, history.marks, history.times, by_hand
    )
    policy = Policy(files, context)

    if not reuse:
        require_safe_grading()
    return BatchPlan(
        assignment,
        everyone,
        works,
        reuse,
        targets,
        policy,
        notices,
        sorting_notices,
        replace(run, decisions=files.digest),
    )


def _find_course(
    request: BatchRequest, known: Assignment, grading: LastGrading | None
) -> tuple[Course, UsageError | None]:
    """Return the course, and None.

    If the course cannot be found but the folder has stored results, return an `AbsentCourse`, and
    the error to raise if the course turns out to be needed.
    """
    try:
        course = known.choose_course(request.out, request.named_course, request.find_default_course)
    except UsageError as error:
        can_do_without = isinstance(error, CourseNotFound) or request.is_for_marking
        if request.named_course or not (grading and known.places and can_do_without):
            raise
        return AbsentCourse(Path(known.places[-1]), grading.facts.course_ids), error
    return course, None


def _needs_no_grading(
    request: BatchRequest, known: Assignment, scope: BatchScope, grading: LastGrading
) -> bool:
    """Return whether the command's options ask for nothing that the last grading lacks."""
    assigned = {each.id for each in known.exercises if each.is_assigned}
    has_same_exercises = (
        bool(scope.ids)
        and set(scope.ids) <= grading.facts.exercises.keys()
        and scope.assigned == assigned
    )
    return has_same_exercises and request.seed in (None, grading.facts.seed) and not request.regrade


def _refuse_other_assignment(
    request: BatchRequest,
    download: Download,
    history: History,
    sorter: Sorter,
    has_new_column: bool,
) -> None:
    """Raise UsageError if the download seems to be for another assignment than the folder's."""
    known = history.assignment
    if request.same_assignment or not (request.source and known.exercises and history.marks):
        return
    has_new_column = has_new_column and not sorter.adds_exercises_to(known.ids)
    if sign := next(wrong_assignment.find_signs(download, history, sorter, has_new_column), None):
        raise UsageError(
            f"{request.out} holds the marks for {' and '.join(known.ids)}, and the work in "
            f"{request.source} {sign}. Nothing was changed. Give each assignment its own --out "
            "folder. If this work does belong here, add --same-assignment."
        )


def _notices_on_other_exercises(counts: Mapping[str, int], scope: BatchScope) -> Iterator[Notice]:
    """Yield a message for each exercise that some students handed in, but that is not graded."""
    for id, count in sorted(counts.items()):
        yield Notice(
            "files",
            f"{count_with_noun(count, 'student')} also handed in {id}, which was not graded. "
            f"To add it to this folder, give -e {scope.ids[0]} -e {id}.",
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
        book = read_gradebook(Path(base_name(kept.path)), data)
        gone = f"{kept.path} is gone, so a copy of it was filled."
        notices.append(Notice("gradebook", f"{gone} Give a fresh export with --gradebook."))
    elif request.columns:
        raise UsageError("--column names a column of a gradebook. Give --gradebook FILE too.")
    else:
        return None
    return columns.with_columns(book, [*(each.title for each in known.columns), *request.columns])


def _kept_gradebook(book: Gradebook, request: BatchRequest, known: Assignment) -> KeptGradebook:
    """Return what to store about the gradebook. Its path changes only if the command names one."""
    if known.gradebook and not request.gradebook:
        return KeptGradebook(known.gradebook.path, writing.digest(book.table.data))
    return KeptGradebook(os.path.abspath(book.table.path), writing.digest(book.table.data))


def _student_works(
    exercise: Exercise, works: Mapping[Sender, ExerciseWork], roster: Roster, history: History
) -> list[StudentWork]:
    """Return the work of every student in the roster for one exercise.

    That includes each member of a team, and students who handed in nothing.
    """
    found = []
    for id, student in roster.students.items():
        sender = roster.senders.get(id)
        work = works[sender] if sender else ExerciseWork(exercise)
        if work.delivery:
            delivery = with_reported_time(work.delivery, student, roster, history)
            work = work if delivery is work.delivery else replace(work, delivery=delivery)
        found.append(StudentWork(student, sender, work))
    return found


def with_reported_time(
    delivery: Delivery, student: Student, roster: Roster, history: History
) -> Delivery:
    """Return a student's delivery with the gradebook's time for it, if the download has none."""
    row = roster.row_of_work(student.id)
    if row and row.dates.submitted and not delivery.uploads[0].time:
        return replace(delivery, reported=history.work.report_time(delivery, row.dates.submitted))
    return delivery


def _assignment(exercises: Mapping[str, Exercise], scope: BatchScope) -> Assignment:
    """Return the description of the exercises to grade, which the marks folder will store."""
    for id in scope.ids:
        read_keys(exercises[id])  # An invalid answer key is refused now, and not during grading.
    known = tuple(KnownExercise.of(exercises[id], id in scope.assigned) for id in scope.ids)
    return Assignment(known, scope.is_named)
