"""A batch from start to end."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader import writing
from grader.classroom.decisions.applying import PolicyContext, digest_of_files, templates
from grader.classroom.decisions.rules import RULES
from grader.classroom.filling import Filled, Filler
from grader.classroom.grading import Grader
from grader.classroom.marks import ClassMarks, Mark, Notice
from grader.classroom.outputs import canvas_feedback, folder
from grader.classroom.planning import BatchPlan, BatchRequest, make_plan
from grader.classroom.record import store as database
from grader.classroom.record.history import History
from grader.classroom.record.marks import MarkKey, PastMark
from grader.classroom.record.store import Store, open_store
from grader.classroom.settling import Attempts, Settler, attempts_in, may_do_better
from grader.course import trust
from grader.course.questions import with_replies
from grader.errors import UsageError, first_few
from grader.lms import canvas, moodle
from grader.lms.gradebooks import Column, Gradebook
from grader.results import Result

Progress = Callable[[int], Callable[[], None]]
"""It is given the number of steps, and gives what to call after each."""


@dataclass(frozen=True)
class SettlingInputs:
    """What it takes to settle the marks again under other decisions, without a further run."""

    attempts: list[Attempts]
    setting: PolicyContext
    columns: Mapping[str, Column]
    book: Gradebook | None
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


def run_batch(request: BatchRequest, progress: Progress) -> BatchSummary:
    out = request.out
    folder.check(out, request.source, request.gradebook)
    with contextlib.ExitStack() as stack:
        has_store = os.path.exists(out / database.NAME)
        store = stack.enter_context(open_store(out if has_store else None))
        history = History.read(store, out)
        plan = make_plan(request, history, store)
        if not has_store:
            folder.make(out)
            store = stack.enter_context(open_store(out, must_be_new=True))
        store.prepare()
        if not history.marks:
            _write_templates(out)
            store.remember("assignment", [plan.assignment])
        return _carry_out(plan, request, history, store, progress)


def _write_templates(out: Path) -> None:
    with folder.writing_for_batch():
        for name, data in templates().items():
            writing.create(out / name, data)


def _carry_out(
    plan: BatchPlan, request: BatchRequest, history: History, store: Store, progress: Progress
) -> BatchSummary:
    out, seed, decisions = request.out, store.seed(request.seed), digest_of_files(request.out)
    own_files = [*filter(None, [request.source, out, plan.book.table.path if plan.book else None])]
    own_files += {Path(attempt.source) for attempt in history.work.attempts}
    columns = {id: column for column, ids in plan.targets.items() for id in ids}
    policy, before = plan.policy, history.with_work()
    settler = Settler(policy, plan.setting, columns)
    grader = Grader(
        plan.course,
        store,
        seed,
        request.jobs,
        request.regrade,
        plan.run.with_lines,
        progress(sum(map(len, plan.works.values()))),
        [path.absolute() for path in own_files],
    )
    blanks, marks, now, aliases, everyone = {}, [], {}, plan.roster.aliases, []
    graded_all = grader.grade(plan.works, lambda mark: may_do_better(mark, policy))
    for exercise, blank, suite, graded in graded_all:
        blanks[exercise.id] = blank = with_replies(blank, exercise, {})
        for attempts in attempts_in(graded, blank, suite, plan, before):
            everyone.append(attempts)
            if not (mark := settler.mark(attempts)):
                continue
            past = history.marks.get(attempts.key)
            graded_by = past.suite if mark.is_frozen and past and past.suite else suite
            now[attempts.key] = PastMark.of(
                mark, attempts.owner, graded_by, aliases.get(mark.student, ())
            )
            marks.append(mark)
    marks.sort(key=lambda mark: (mark.student.id, mark.exercise))
    if not (request.named_course or history.assignment.places):
        _refuse_doubtful_course(plan, request, history, now)
    _write_templates(out)
    filled = _fill(plan, marks, history)
    others = [*_notices(plan, marks, blanks), *(filled.notices if filled else ())]
    canvas_names = canvas_feedback.names(plan.download, plan.roster)
    others += canvas_feedback.notices(canvas_names, marks)
    notices = [*plan.roster.notices, *policy.notices_on(marks), *others]

    history.assignment, history.overrides = plan.assignment, [*plan.policy.overrides.known.values()]
    history.cells = filled.cells if filled else history.cells
    history.last_run = replace(plan.run, decisions=decisions)
    changes = history.advance(now)
    history.save(store, plan.book.table.data if plan.book else None)
    download, course = plan.download, trust.name_of(plan.course)
    outcome = ClassMarks(
        download.name, download.system, course, seed, blanks, marks, notices, changes
    )
    outcome = replace(
        outcome, advice=_advice(plan), criteria=policy.criteria, revealed=policy.revealed
    )
    # Only now: each library in this process makes every fork of it slower.
    from grader.classroom.outputs.listing import outputs

    listed = outputs(outcome, history.changes, filled, store, out, canvas_names)
    files, moved = folder.publish(out, listed, store)
    history.note_told(store)
    outcome = replace(outcome, notices=[*notices, *moved])
    setting = replace(plan.setting, overrides=history.overrides, past=history.marks)
    standing = [*plan.roster.notices, *others, *moved]
    settling_inputs = SettlingInputs(everyone, setting, columns, plan.book, standing)
    return BatchSummary(outcome, grader.graded, grader.reused, filled, files, settling_inputs)


def _refuse_doubtful_course(
    plan: BatchPlan, request: BatchRequest, history: History, now: Mapping[MarkKey, PastMark]
) -> None:
    """Refuse a course that was found, not named, if it changes over a third of the marks."""
    past = [each for each in history.with_work().values() if each.key in now]
    differing = [each for each in past if each.shown != now[each.key].shown]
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
    if plan.book is None:
        return None
    rules = plan.policy.rules
    all_matched = plan.roster.all_matched and not plan.policy.has_stray_extension
    extras = {each.id for each in plan.assignment.exercises if not each.is_assigned}
    wants_zeros = rules.missing == "zero"
    filler = Filler(plan.book, history.cells, extras, wants_zeros and all_matched, rules.awaiting)
    filled = filler.fill(plan.targets, plan.roster.people, marks)
    if wants_zeros and not all_matched:
        held = f"{RULES} asks for zeros for missing work. They wait until all is matched."
        filled.notices.append(Notice("gradebook", held))
    return filled


def _advice(plan: BatchPlan) -> list[str]:
    systems = {plan.download.system, plan.book.system if plan.book else ""}
    advice = []
    if plan.book and plan.book.system == canvas.SYSTEM:
        advice.append(
            "Canvas takes every cell of an upload as a change, in other columns too, so an old "
            "export can undo newer marks. Use a fresh export, or upload the file in "
            f"{folder.ONLY_OURS}, which holds only these marks."
        )
    if plan.download.system == canvas.SYSTEM:
        advice.append(
            f"Give {folder.CANVAS_FEEDBACK} to the assignment's Re-Upload Submissions only once: "
            "each upload adds a further comment."
        )
    if moodle.SYSTEM in systems:
        advice.append(
            "Moodle skips a row that was graded since the export, and a feedback file counts as "
            "grading. So upload the worksheet first, filled from a fresh export, and then the zip."
        )
    return advice
