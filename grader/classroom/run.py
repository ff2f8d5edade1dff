"""Runs `grade batch` from start to end: it grades a class and writes the marks folder.

The steps are listed in `grader/classroom/__init__.py`.
"""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader import writing
from grader.classroom.decisions import edits
from grader.classroom.decisions.covered_work import SeenWork
from grader.classroom.decisions.files import POLICY_FILE, Cells, TeacherFiles, templates
from grader.classroom.decisions.policy import Policy
from grader.classroom.decisions.resolving import DecisionContext
from grader.classroom.gradebook.cells import FilledGradebook, GradebookFiller
from grader.classroom.handed_in import line_comments
from grader.classroom.handed_in.files import HandedIn
from grader.classroom.lost_work_check import require_no_lost_work
from grader.classroom.marks import Change, ClassMarks, Mark, MarkKey, Notice, WorkId
from grader.classroom.outputs import feedback, folder
from grader.classroom.planning import BatchPlan, BatchRequest, make_plan
from grader.classroom.record.gradings import LastGrading
from grader.classroom.record.history import History, open_marks_store
from grader.classroom.record.store import Store
from grader.classroom.record.work import KeptFile
from grader.classroom.scores import stored
from grader.classroom.scores.current import CurrentMarks, GradedClass
from grader.classroom.scores.final_mark import may_do_better
from grader.classroom.scores.graded_attempts import StudentAttempts, collect_attempts
from grader.classroom.scores.grading import ExerciseResults, Grader
from grader.classroom.time_outs import LongerGrader, LongerRun, SlowWork, find_slow_work
from grader.errors import UsageError, first_few
from grader.lms.system import AdviceContext
from grader.lms.systems import system_named
from grader.results import Result

StartProgress = Callable[[int], Callable[[], None]]
"""A function that takes the number of steps, and returns the function to call after each step."""


ChangeFiles = Callable[[TeacherFiles, History], TeacherFiles]
"""A function that returns the teacher's files with some changes, and may change the history too."""


@dataclass(frozen=True)
class FinalMarkInputs:
    """The data with which marks can be worked out again after an edit, without grading again."""

    graded: GradedClass
    context: DecisionContext
    notices: list[Notice]
    """The notices that only a full run can find, such as those about the gradebook."""
    files: Mapping[str, Sequence[KeptFile]]
    """The files of each delivery, by the delivery's digest."""
    starters: Mapping[str, Sequence[tuple[str, str]]]
    """The name and the text of each file that students were given, by the exercise's id."""
    changes: Sequence[Change] = ()
    """The changes of marks in all runs so far, the oldest first."""
    fixed_rows: Sequence[Cells] = ()
    """In a pack: the rows of adjustments.csv that its marker cannot change."""

    def current_marks(self, files: TeacherFiles) -> CurrentMarks:
        """Return the marks that follow from these files. Raise UsageError if one is invalid."""
        return CurrentMarks(self.graded, Policy(files, self.context))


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
    stored_note: str = ""
    """A sentence that says so if the stored results were used, and nothing was graded."""
    stored_warnings: Sequence[Notice] = ()
    """The notices that say why those results may be out of date."""
    slow_count: int = 0
    """How many attempts ran out of time, and could be tried with longer limits."""
    longer_runs: Sequence[LongerRun] = ()
    """With `--try-longer`: what those attempts did then."""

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


def run_batch(
    request: BatchRequest,
    start_progress: StartProgress = lambda total: lambda: None,
    change_files: ChangeFiles | None = None,
) -> BatchSummary:
    """Grade a class, and bring the marks folder's stored records and output files up to date.

    `change_files` may first change the teacher's files, as `grade merge` does. Raise UsageError if
    the teacher's input is wrong. No mark and no file is changed then.
    """
    out = request.out
    folder.check(out, request.source, request.gradebook)
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(open_marks_store(out))
        history = History.read(store, out)
        as_read = _teacher_files(request)
        files = change_files(as_read, history) if change_files else as_read
        plan = make_plan(request, files, history, store)
        if store.is_in_memory:  # This is the first run, and its input is now known to be valid.
            folder.make(out)
            store = stack.enter_context(open_marks_store(out, must_be_new=True))
        if files is not as_read:
            _save_changed_files(files, as_read, history, store)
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

    # Grade each attempt that has no stored result, or read all results from the store.
    results, grading, counts = _get_results(plan, request, history, store, start_progress)
    blanks = {id: each.blank for id, each in results.items()}
    before = history.marks_by_sender()
    attempts = {
        each.key: each
        for blank, _, works in results.values()
        for each in collect_attempts(works, blank, plan, before)
    }

    # Apply the teacher's decisions, to get each final mark.
    columns = {id: column for column, ids in plan.targets.items() for id in ids}
    seen = _seen_work(attempts, history, history.last_run.unshown)
    current = CurrentMarks(GradedClass(attempts, seen, columns, history.packs), policy)
    marks = current.marks
    if not (request.named_course or history.assignment.places):
        _refuse_doubtful_course(plan, request, history, marks)

    # Fill the gradebook, and check that no student's work was left out.
    filled = _fill_gradebook(plan, marks, history)
    reports = feedback.address_reports(plan.download, roster, marks)
    notices = [
        *roster.notices,
        *_batch_notices(plan, marks, blanks),
        *(filled.notices if filled else ()),
        *reports.notices,
    ]
    listed = [*notices, *current.notices]
    require_no_lost_work(plan.download, roster, attempts.values(), marks, filled, listed)
    facts, advice = grading.facts, _upload_advice(plan)
    source, system = plan.download.name, plan.download.system
    empty = ClassMarks(source, system, facts.course, facts.seed, blanks, [], [], [], advice)
    outcome = current.outcome(empty, notices)

    # Store the new history, in one transaction.
    _write_templates(out)
    history.assignment, history.grading = plan.assignment, grading
    history.notes = current.applier.notes.to_store()
    history.times = policy.submitted.to_store(each.all_marks for each in attempts.values())
    if filled:
        history.cells = filled.cells
    outcome = replace(outcome, changes=history.record_run(marks, plan.run))
    if history.has_forgotten:
        kept = [mark for each in attempts.values() for mark in each.all_marks]
        store.keep_only({(m.suite, m.submission) for m in kept}, {m.code for m in kept})
    history.save(store, roster.book.table.data if roster.book else None)
    if history.has_forgotten:
        store.erase_free_space()

    # Write the outputs. Their libraries are imported only now: each makes every fork slower.
    from grader.classroom.outputs.all_files import render_outputs

    kept_files = history.work.files_by_attempt()
    handed_in = HandedIn(plan.course, store.code, kept_files, store.file)
    comments = line_comments.place_comments(marks, handed_in)
    on_places = list(line_comments.notices_on_places(marks, comments))
    outcome = replace(outcome, notices=[*outcome.notices, *on_places])
    outputs = render_outputs(outcome, history, filled, reports, handed_in, comments, out)
    files, on_files = folder.publish(out, outputs, store)
    history.record_outputs_written(store, [*outcome.notices, *outcome.seen])

    inputs = FinalMarkInputs(
        replace(current.graded, seen=_seen_work(attempts, history)),
        replace(policy.context, notes=history.notes, last_marks=history.marks, times=history.times),
        [*notices, *on_places, *on_files],
        kept_files,
        {id: each.starters for id, each in facts.exercises.items()},
        history.changes,
    )
    outcome = replace(outcome, notices=[*outcome.notices, *on_files])
    note, warnings = (plan.reuse.message, plan.reuse.notices) if plan.reuse else ("", [])
    slow = find_slow_work(plan, results)
    longer = _try_longer(slow, plan, request, history, facts.seed, start_progress)
    return BatchSummary(outcome, *counts, filled, files, inputs, note, warnings, len(slow), longer)


def _try_longer(
    slow: Sequence[SlowWork],
    plan: BatchPlan,
    request: BatchRequest,
    history: History,
    seed: int,
    start_progress: StartProgress,
) -> list[LongerRun]:
    """Grade the work that ran out of time again with longer limits, if the teacher has asked."""
    if not (request.longer_factor and slow):
        return []
    leave_out, on_progress = _own_paths(plan, request, history), start_progress(len(slow))
    grader = LongerGrader(
        plan.course, seed, request.jobs, leave_out, request.longer_factor, on_progress
    )
    return list(grader.grade(slow))


def _own_paths(plan: BatchPlan, request: BatchRequest, history: History) -> list[Path]:
    """Return the paths of the batch's own files, which are no part of the course."""
    book = plan.roster.book
    paths = [request.source, request.out, book.table.path if book else None]
    paths += {Path(attempt.source) for attempt in history.work.attempts}
    return [path.absolute() for path in paths if path]


def _seen_work(
    attempts: Mapping[MarkKey, StudentAttempts], history: History, unshown: Collection[WorkId] = ()
) -> SeenWork:
    marks = {key: each.marks for key, each in attempts.items()}
    return SeenWork(history.marks, marks, unshown, history.shown_notices)


def _save_changed_files(
    files: TeacherFiles, as_read: TeacherFiles, history: History, store: Store
) -> None:
    """Write the teacher's files after a merge, in an order that is safe if the run is killed.

    The notes on which work the new rows cover are stored first. That the packs have been merged is
    stored only later, so that merging them again finishes the job.
    """
    store.save_records("notes", history.notes)
    store.commit()
    with folder.write_errors_as_grader_errors():
        files.save_over(as_read)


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


def _get_results(
    plan: BatchPlan,
    request: BatchRequest,
    history: History,
    store: Store,
    start_progress: StartProgress,
) -> tuple[dict[str, ExerciseResults], LastGrading, tuple[int, int]]:
    """Return the class's results by exercise, the record to store about them, and two counts.

    The counts say how many students' work was graded now, and how many had a stored result.
    """
    if plan.reuse:
        grading = plan.reuse.grading.limited_to(plan.download.deliveries, plan.assignment.ids)
        results = stored.read_results(grading, plan, history, store)
        reused = sum(bool(w.latest.submission) for each in results.values() for w in each.works)
        return results, grading, (0, reused)
    grader = Grader(
        plan.course,
        store,
        store.seed(request.seed),
        request.jobs,
        request.regrade,
        plan.run.with_lines,
        on_progress=start_progress(sum(map(len, plan.works.values()))),
        leave_out=_own_paths(plan, request, history),
    )
    results = grader.grade(plan.works, lambda mark: may_do_better(mark, plan.policy))
    return results, stored.record_of(results, plan, grader.seed), (grader.graded, grader.reused)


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
    for id in sorted({mark.exercise for mark in marks if mark.result.max_score} - earning):
        yield Notice("doubtful", f"Nobody earned a point for {id}. Is it the right exercise?")
    yield from plan.notices
    yield from plan.sorting_notices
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
