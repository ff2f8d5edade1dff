"""A batch from start to end."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader import writing
from grader.classroom.attempts import Attempts, attempts_in
from grader.classroom.completeness import require_everyone
from grader.classroom.decisions import edits
from grader.classroom.decisions.files import RULES, TeacherFiles, templates
from grader.classroom.decisions.notes import SeenWork
from grader.classroom.decisions.resolving import Context
from grader.classroom.filling import Filled, Filler
from grader.classroom.grading import Grader
from grader.classroom.marks import ClassMarks, Mark, MarkKey, Notice
from grader.classroom.outputs import feedback, folder
from grader.classroom.planning import BatchPlan, BatchRequest, make_plan
from grader.classroom.record.history import History, open_marks_store
from grader.classroom.record.store import Store
from grader.classroom.settling import Settler, may_do_better
from grader.course import trust
from grader.course.questions import with_replies
from grader.errors import UsageError, first_few
from grader.lms.gradebooks import Column
from grader.lms.system import Situation
from grader.lms.systems import system_named
from grader.results import Result

Progress = Callable[[int], Callable[[], None]]
"""It is given the number of steps, and gives what to call after each."""


@dataclass(frozen=True)
class SettlingInputs:
    """What it takes to settle the marks again under other decisions, without a further run."""

    attempts: list[Attempts]
    context: Context
    columns: Mapping[str, Column]
    notices: list[Notice]
    """The notices that only a full run can find, such as those about the gradebook."""


@dataclass(frozen=True)
class BatchSummary:
    outcome: ClassMarks
    graded: int
    reused: int
    filled: Filled | None
    files: list[str]
    settling_inputs: SettlingInputs

    @property
    def uploads(self) -> dict[str, str]:
        """The files that the teacher is to give the LMS, in order, each with what it holds."""
        found = {}
        if filled := self.filled:
            top = folder.ONLY_OURS if filled.only_ours else folder.UPLOAD
            found[f"{top}/{filled.name}"] = "; ".join(filled.summary)
        for name in self.files:
            top, _, file = name.partition("/")
            if top == folder.UPLOAD and not (filled and file == filled.name):
                found[name] = "the reports"
        return found


def run_batch(request: BatchRequest, progress: Progress) -> BatchSummary:
    out = request.out
    folder.check(out, request.source, request.gradebook)
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(open_marks_store(out))
        history = History.read(store, out)
        plan = make_plan(request, _teacher_files(request), history, store)
        if store.is_in_memory:
            folder.make(out)
            store = stack.enter_context(open_marks_store(out, must_be_new=True))
        store.commit()
        if not history.marks:
            _write_templates(out)
            store.remember("assignment", [plan.assignment])
        return _carry_out(plan, request, history, store, progress)


def _carry_out(
    plan: BatchPlan, request: BatchRequest, history: History, store: Store, progress: Progress
) -> BatchSummary:
    out, policy, roster = request.out, plan.policy, plan.roster

    # Grade each attempt that has no stored result.
    grader = _grader(plan, request, history, store, progress)
    blanks, attempts = _grade(plan, grader, history.with_work())

    # Settle each mark.
    seen = SeenWork(history.marks, {a.key: a.marks for a in attempts}, history.last_run.unshown)
    marker = policy.marker(seen)
    columns = {id: column for column, ids in plan.targets.items() for id in ids}
    settled = map(Settler(policy, marker, columns).mark, attempts)
    marks = sorted(filter(None, settled), key=lambda mark: mark.key)
    if not (request.named_course or history.assignment.places):
        _refuse_doubtful_course(plan, request, history, marks)

    # Fill the gradebook, and check that nobody has dropped out of it.
    filled = _fill(plan, marks, history)
    reports = feedback.address_reports(plan.download, roster, marks)
    others = [*_notices(plan, marks, blanks), *(filled.notices if filled else ()), *reports.notices]
    notices = [*roster.notices, *policy.notices_on(marks, marker), *others]
    require_everyone(plan.download, roster, attempts, marks, filled, notices)

    # Store the new history, in one transaction.
    _write_templates(out)
    history.assignment, history.notes = plan.assignment, marker.notes.to_store()
    history.cells = filled.cells if filled else history.cells
    changes = history.advance(marks, plan.run)
    if history.has_forgotten:
        store.keep_only(grader.used_results, {m.code for each in attempts for m in each.marks})
    history.save(store, roster.book.table.data if roster.book else None)
    if history.has_forgotten:
        store.erase_free_space()

    # Write the outputs. Their libraries are imported only now: each makes every fork slower.
    from grader.classroom.outputs.listing import outputs

    source = plan.download.name, plan.download.system, trust.name_of(plan.course)
    outcome = ClassMarks(*source, grader.seed, blanks, marks, notices, changes, _advice(plan))
    outcome = replace(outcome, criteria=policy.criteria, revealed=policy.revealed)
    files, moved = folder.publish(
        out, outputs(outcome, history, filled, reports, store, out), store
    )
    history.note_outputs_written(store)

    outcome = replace(outcome, notices=[*notices, *moved])
    context = replace(policy.context, notes=history.notes, last_marks=history.marks)
    inputs = SettlingInputs(attempts, context, columns, [*roster.notices, *others, *moved])
    return BatchSummary(outcome, grader.graded, grader.reused, filled, files, inputs)


def _teacher_files(request: BatchRequest) -> TeacherFiles:
    """Read the teacher's files. If the command says so, first settle the edits that they lost."""
    files = TeacherFiles.read(request.out)
    if request.lost_edits is None:
        return files
    settled = edits.restored(files) if request.lost_edits == "restore" else edits.dropped(files)
    with folder.writing_for_batch():
        settled.save_over(files)
    return settled


def _write_templates(out: Path) -> None:
    with folder.writing_for_batch():
        for name, data in templates().items():
            writing.create(out / name, data)


def _grader(
    plan: BatchPlan, request: BatchRequest, history: History, store: Store, progress: Progress
) -> Grader:
    book = plan.roster.book
    own_files = [*filter(None, [request.source, request.out, book.table.path if book else None])]
    own_files += {Path(attempt.source) for attempt in history.work.attempts}
    return Grader(
        plan.course,
        store,
        store.seed(request.seed),
        request.jobs,
        request.regrade,
        plan.run.with_lines,
        progress(sum(map(len, plan.works.values()))),
        [path.absolute() for path in own_files],
    )


def _grade(
    plan: BatchPlan, grader: Grader, before: Mapping[MarkKey, Mark]
) -> tuple[dict[str, Result], list[Attempts]]:
    """Each exercise's result without verdicts, and what everyone's attempts have earned."""
    blanks, attempts = {}, list[Attempts]()
    for exercise, blank, graded in grader.grade(
        plan.works, lambda mark: may_do_better(mark, plan.policy)
    ):
        blanks[exercise.id] = with_replies(blank, exercise, {})
        attempts += attempts_in(graded, blanks[exercise.id], plan, before)
    return blanks, attempts


def _refuse_doubtful_course(
    plan: BatchPlan, request: BatchRequest, history: History, marks: Sequence[Mark]
) -> None:
    """Refuse a course that was found, not named, if it changes over a third of the marks."""
    now = {m.key: None if m.held and m.held.kind == "which-work" else m.shown for m in marks}
    past = [each for each in history.with_work().values() if each.key in now]
    differing = [each for each in past if each.shown != now[each.key]]
    if differing and len(differing) * 3 > len(past) and not plan.course.is_builtin:
        raise UsageError(
            f"{request.out} does not know its course, and {plan.course.root} would change many of "
            "its marks. None was changed. Name the course with --course."
        )


def _notices(plan: BatchPlan, marks: Sequence[Mark], blanks: dict[str, Result]) -> Iterator[Notice]:
    earning = {mark.exercise for mark in marks if mark.result.score != 0}
    for id in sorted({mark.exercise for mark in marks} - earning):
        yield Notice("doubtful", f"Nobody earned a point for {id}. Is it the right exercise?")
    yield from plan.notices
    if ignored := plan.download.ignored:
        listed = first_few(ignored)
        yield Notice("files", f"These were taken to be nobody's work: {listed}.")
    if gaps := next(iter(blanks.values())).gaps:
        yield Notice("doubtful", f"Code ran without full confinement: {'; '.join(gaps)}.")


def _fill(plan: BatchPlan, marks: Sequence[Mark], history: History) -> Filled | None:
    roster, rules = plan.roster, plan.policy.rules
    if roster.book is None:
        return None
    all_matched = roster.all_matched and not plan.policy.decisions.has_stray_extension
    extras = {each.id for each in plan.assignment.exercises if not each.is_assigned}
    wants_zeros = rules.missing == "zero"
    filler = Filler(roster.book, history.cells, extras, wants_zeros and all_matched, rules.awaiting)
    filled = filler.fill(plan.targets, roster, marks)
    if wants_zeros and not all_matched:
        held = f"{RULES} asks for zeros for missing work. They wait until all is matched."
        filled.notices.append(Notice("gradebook", held))
    return filled


def _advice(plan: BatchPlan) -> list[str]:
    book, senders = plan.roster.book, plan.download.deliveries
    names = {sender.system for sender in senders} | ({book.system} if book else set())
    advice = []
    for name in sorted(names):
        situation = Situation(
            [sender for sender in senders if sender.system == name],
            book if book and book.system == name else None,
            has_penalty=bool(plan.policy.rules.penalty_percent),
            has_teams=any(not team.is_listed for team in plan.roster.teams),
        )
        advice += system_named(name).advice(situation)
    return advice
