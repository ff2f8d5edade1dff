"""Runs `grade batch` from start to end: it grades a class and writes the marks folder.

The steps are listed in `grader/classroom/__init__.py`.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader import writing
from grader.classroom.decisions import edits
from grader.classroom.decisions.covered_work import SeenWork
from grader.classroom.decisions.files import POLICY_FILE, TeacherFiles, templates
from grader.classroom.decisions.resolving import DecisionContext
from grader.classroom.gradebook.cells import FilledGradebook, GradebookFiller
from grader.classroom.lost_work_check import require_no_lost_work
from grader.classroom.marks import ClassMarks, Mark, MarkKey, Notice
from grader.classroom.outputs import feedback, folder
from grader.classroom.planning import BatchPlan, BatchRequest, make_plan
from grader.classroom.record.history import History, open_marks_store
from grader.classroom.record.store import Store
from grader.classroom.scores.final_mark import MarkFinalizer, may_do_better
from grader.classroom.scores.graded_attempts import StudentAttempts, collect_attempts
from grader.classroom.scores.grading import Grader
from grader.course import trust
from grader.course.questions import with_replies
from grader.errors import UsageError, first_few
from grader.lms.gradebooks import Column
from grader.lms.system import AdviceContext
from grader.lms.systems import system_named
from grader.results import Result

StartProgress = Callable[[int], Callable[[], None]]
"""A function that takes the number of steps, and returns the function to call after each step."""


@dataclass(frozen=True)
class FinalMarkInputs:
    """The data with which `grade review` recomputes marks after an edit, without grading again."""

    attempts: list[StudentAttempts]
    context: DecisionContext
    columns: Mapping[str, Column]
    """The gradebook column for each exercise, by the exercise's id."""
    notices: list[Notice]
    """The notices that only a full run can find, such as those about the gradebook."""


@dataclass(frozen=True)
class BatchSummary:
    """The marks, counts and output files of a finished `grade batch`, for the command to print."""

    outcome: ClassMarks
    graded: int
    """How many students' latest work was graded in this run. `reused` counts the stored results."""
    reused: int
    filled: FilledGradebook | None
    files: list[str]
    """The paths of the output files, relative to the marks folder."""
    final_mark_inputs: FinalMarkInputs

    @property
    def uploads(self) -> dict[str, str]:
        """Return the files that the teacher should upload to the LMS, in order.

        The keys are paths in the marks folder. Each value says what the file contains.
        """
        found = {}
        if filled := self.filled:
            top = folder.UPLOAD_ONLY_OURS if filled.only_ours else folder.UPLOAD
            found[f"{top}/{filled.name}"] = "; ".join(filled.summary)
        for name in self.files:
            top, _, file = name.partition("/")
            if top == folder.UPLOAD and not (filled and file == filled.name):
                found[name] = "the reports"
        return found


def run_batch(request: BatchRequest, start_progress: StartProgress) -> BatchSummary:
    """Grade a class, and bring the marks folder's stored records and output files up to date.

    Raise UsageError if the teacher's input is wrong. No mark is changed then.
    """
    out = request.out
    folder.check(out, request.source, request.gradebook)
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(open_marks_store(out))
        history = History.read(store, out)
        plan = make_plan(request, _teacher_files(request), history, store)
        if store.is_in_memory:  # This is the first run, and its input is now known to be valid.
            folder.make(out)
            store = stack.enter_context(open_marks_store(out, must_be_new=True))
        store.commit()
        if not history.marks:
            _write_templates(out)
            store.save_records("assignment", [plan.assignment])
        return _run_plan(plan, request, history, store, start_progress)


def _run_plan(
    plan: BatchPlan,
    request: BatchRequest,
    history: History,
    store: Store,
    start_progress: StartProgress,
) -> BatchSummary:
    """Grade the planned work, apply the teacher's decisions, store the marks and write outputs."""
    out, policy, roster = request.out, plan.policy, plan.roster

    # Grade each attempt that has no stored result.
    grader = _make_grader(plan, request, history, store, start_progress)
    blanks, attempts = _grade(plan, grader, history.marks_by_sender())

    # Apply the teacher's decisions, to get each final mark.
    seen = SeenWork(history.marks, {a.key: a.marks for a in attempts}, history.last_run.unshown)
    applier = policy.points_applier(seen)
    columns = {id: column for column, ids in plan.targets.items() for id in ids}
    final_marks = map(MarkFinalizer(policy, applier, columns).mark, attempts)
    marks = sorted(filter(None, final_marks), key=lambda mark: mark.key)
    if not (request.named_course or history.assignment.places):
        _refuse_doubtful_course(plan, request, history, marks)

    # Fill the gradebook, and check that no student's work was left out.
    filled = _fill_gradebook(plan, marks, history)
    reports = feedback.address_reports(plan.download, roster, marks)
    run_notices = [
        *_batch_notices(plan, marks, blanks),
        *(filled.notices if filled else ()),
        *reports.notices,
    ]
    notices = [*roster.notices, *policy.notices_on(marks, applier), *run_notices]
    require_no_lost_work(plan.download, roster, attempts, marks, filled, notices)

    # Store the new history, in one transaction.
    _write_templates(out)
    history.assignment = plan.assignment
    history.notes = applier.notes.to_store()
    if filled:
        history.cells = filled.cells
    changes = history.record_run(marks, plan.run)
    if history.has_forgotten:
        store.keep_only(grader.used_results, {m.code for each in attempts for m in each.marks})
    history.save(store, roster.book.table.data if roster.book else None)
    if history.has_forgotten:
        store.erase_free_space()

    # Write the outputs. Their libraries are imported only now: each makes every fork slower.
    from grader.classroom.outputs.all_files import render_outputs

    outcome = ClassMarks(
        source=plan.download.name,
        system=plan.download.system,
        course=trust.name_of(plan.course),
        seed=grader.seed,
        blanks=blanks,
        marks=marks,
        notices=notices,
        changes=changes,
        advice=_upload_advice(plan),
        criteria=policy.criteria,
        revealed=policy.revealed,
    )
    outputs = render_outputs(outcome, history, filled, reports, store, out)
    files, file_notices = folder.publish(out, outputs, store)
    history.record_outputs_written(store)

    outcome = replace(outcome, notices=[*notices, *file_notices])
    context = replace(policy.context, notes=history.notes, last_marks=history.marks)
    lasting_notices = [*roster.notices, *run_notices, *file_notices]
    inputs = FinalMarkInputs(attempts, context, columns, lasting_notices)
    return BatchSummary(outcome, grader.graded, grader.reused, filled, files, inputs)


def _teacher_files(request: BatchRequest) -> TeacherFiles:
    """Read policy.yaml and the teacher's CSV files from the marks folder.

    If those files have lost edits that the review made, `--restore-edits` first makes the edits
    again, and `--drop-edits` gives them up.
    """
    files = TeacherFiles.read(request.out)
    if request.lost_edits is None:
        return files
    changed = (
        edits.with_lost_edits_restored(files)
        if request.lost_edits == "restore"
        else edits.with_lost_edits_dropped(files)
    )
    with folder.write_errors_as_grader_errors():
        changed.save_over(files)
    return changed


def _write_templates(out: Path) -> None:
    """Create an empty policy.yaml and empty CSV files for the teacher, unless they exist."""
    with folder.write_errors_as_grader_errors():
        for name, data in templates().items():
            writing.create(out / name, data)


def _make_grader(
    plan: BatchPlan,
    request: BatchRequest,
    history: History,
    store: Store,
    start_progress: StartProgress,
) -> Grader:
    book = plan.roster.book
    paths = [request.source, request.out, book.table.path if book else None]
    paths += {Path(attempt.source) for attempt in history.work.attempts}
    return Grader(
        plan.course,
        store,
        store.seed(request.seed),
        request.jobs,
        request.regrade,
        plan.run.with_lines,
        on_progress=start_progress(sum(map(len, plan.works.values()))),
        leave_out=[path.absolute() for path in paths if path],
    )


def _grade(
    plan: BatchPlan, grader: Grader, before: Mapping[MarkKey, Mark]
) -> tuple[dict[str, Result], list[StudentAttempts]]:
    """Grade all work, and return two things.

    The first has each exercise's title, points and checks, as a result without verdicts. The second
    has every student's graded attempts.
    """
    blanks: dict[str, Result] = {}
    attempts: list[StudentAttempts] = []
    exercises = grader.grade(plan.works, lambda mark: may_do_better(mark, plan.policy))
    for exercise, blank, graded in exercises:
        blanks[exercise.id] = with_replies(blank, exercise, {})
        attempts += collect_attempts(graded, blanks[exercise.id], plan, before)
    return blanks, attempts


def _refuse_doubtful_course(
    plan: BatchPlan, request: BatchRequest, history: History, marks: Sequence[Mark]
) -> None:
    """Raise UsageError if the course would change more than a third of the earlier marks.

    This is for a marks folder that has no record of its course, when `--course` does not name one
    either. The course that was found may then be the wrong one.
    """
    now = {m.key: None if m.held and m.held.kind == "which-work" else m.shown for m in marks}
    past = [each for each in history.marks_by_sender().values() if each.key in now]
    differing = [each for each in past if each.shown != now[each.key]]
    if differing and len(differing) * 3 > len(past) and not plan.course.is_builtin:
        raise UsageError(
            f"{request.out} does not know its course, and {plan.course.root} would change many of "
            "its marks. None was changed. Name the course with --course."
        )


def _batch_notices(
    plan: BatchPlan, marks: Sequence[Mark], blanks: dict[str, Result]
) -> Iterator[Notice]:
    """Yield the messages for the teacher that are about the whole run, and not one student."""
    earning = {mark.exercise for mark in marks if mark.result.score != 0}
    for id in sorted({mark.exercise for mark in marks} - earning):
        yield Notice("doubtful", f"Nobody earned a point for {id}. Is it the right exercise?")
    yield from plan.notices
    if ignored := plan.download.ignored:
        listed = first_few(ignored)
        yield Notice("files", f"These were taken to be nobody's work: {listed}.")
    if gaps := next(iter(blanks.values())).gaps:
        yield Notice("doubtful", f"Code ran without full confinement: {'; '.join(gaps)}.")


def _fill_gradebook(
    plan: BatchPlan, marks: Sequence[Mark], history: History
) -> FilledGradebook | None:
    """Return a copy of the gradebook with the marks in it, or None if there is no gradebook."""
    roster, rules = plan.roster, plan.policy.rules
    if roster.book is None:
        return None
    all_matched = roster.all_matched and not plan.policy.decisions.has_unmatched_extension
    extras = {each.id for each in plan.assignment.exercises if not each.is_assigned}
    wants_zeros = rules.missing == "zero"
    filler = GradebookFiller(
        roster.book, history.cells, extras, wants_zeros and all_matched, rules.awaiting
    )
    filled = filler.fill(plan.targets, roster, marks)
    if wants_zeros and not all_matched:
        held = f"{POLICY_FILE} asks for zeros for missing work. They wait until all is matched."
        filled.notices.append(Notice("gradebook", held))
    return filled


def _upload_advice(plan: BatchPlan) -> list[str]:
    """Return the advice on uploading, from each LMS that the work or the gradebook came from."""
    book, senders = plan.roster.book, plan.download.deliveries
    names = {sender.system for sender in senders} | ({book.system} if book else set())
    advice = []
    for name in sorted(names):
        situation = AdviceContext(
            [sender for sender in senders if sender.system == name],
            book if book and book.system == name else None,
            has_penalty=bool(plan.policy.rules.penalty_percent),
            has_teams=any(not team.is_listed for team in plan.roster.teams),
        )
        advice += system_named(name).advice(situation)
    return advice
