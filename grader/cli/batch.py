"""`grade batch [SOURCE] --out DIR`."""

import contextlib
import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from grader.classroom.concerns import TOPICS
from grader.classroom.marks import ClassMarks, Notice, Student
from grader.classroom.outputs import folder
from grader.classroom.planning import BatchRequest
from grader.classroom.run import BatchSummary, run_batch
from grader.classroom.statistics import by_exercise
from grader.cli import GRADER_FAILED, collect_garbage_from_now, console, courses
from grader.cli.progress_bar import progress_bar
from grader.errors import counted
from grader.judge.entry import processors, start_workers
from grader.lms import plain
from grader.reports.wording import points

_MOST_NOTICES = 5
_MOST_CHANGES = 20


def run(options: Namespace) -> int:
    collect_garbage_from_now()
    start_workers(jobs := options.jobs or processors())
    request = BatchRequest(
        options.source,
        options.out,
        courses.to_run(options.course) if options.course else None,
        partial(courses.to_read, None),
        courses.require_accepted,
        jobs,
        exercises=options.exercise,
        gradebook=options.gradebook,
        columns=options.column,
        forget=options.forget,
        seed=options.seed,
        regrade=options.regrade,
        with_lines=not options.no_lines,
        same_assignment=options.same_assignment,
        unconfined=options.unconfined,
        lost_edits=options.lost_edits,
    )
    with contextlib.ExitStack() as stack:
        summary = run_batch(
            request, lambda total: stack.enter_context(progress_bar("Grading", total))
        )
    if options.format == "json":
        print(json.dumps(_as_data(summary), indent=2))
    else:
        console.say_lines(_lines(summary, options.out))
    has_failed = any(m.score is None and not m.is_excused for m in summary.outcome.marks)
    return GRADER_FAILED if has_failed else 0


def _lines(summary: BatchSummary, out: Path) -> Iterator[str]:
    outcome = summary.outcome
    kind = "" if outcome.system == plain.FOLDER else f", from {outcome.system}"
    students = len(outcome.by_student())
    yield (
        f"{outcome.source}{kind}: {counted(students, 'student')}. "
        f"Programs run: {summary.graded}. Unchanged since the last run: {summary.reused}."
    )
    yield f"{f'Course: {outcome.course}. ' if outcome.course else ''}Seed: {outcome.seed}."
    for each in by_exercise(outcome):
        yield ""
        yield (
            f"{each.blank.exercise}: {each.handed_in} handed in, "
            f"mean {points(each.mean, each.out_of)}, {each.full_marks} with full marks"
        )
        yield from (f"  {len(marks):>4}  {found.mistake}" for found, marks in each.mistakes[:3])
    yield from _changes(outcome)
    for topic, notices in outcome.by_topic().items():
        yield from ("", f"{TOPICS[topic]} ({len(notices)})")
        yield from (f"  {_told(each, len(outcome.blanks))}" for each in notices[:_MOST_NOTICES])
        if len(notices) > _MOST_NOTICES:
            yield f"  and {len(notices) - _MOST_NOTICES} more, in {folder.PAGE}"
    files = {
        folder.PAGE: f"open this first, or mark by hand with `grade review {console.quoted(out)}`",
        folder.GRADES: f"every mark; {folder.WORKBOOK} has every check too",
        folder.REPORTS: "a page to send to each student",
    }
    files |= {name: f"upload this: {what}" for name, what in summary.uploads.items()}
    width = max(len(str(out / name)) for name in files)
    yield ""
    yield from (f"{out / name!s:<{width}}  {what}" for name, what in files.items())
    for advice in outcome.advice:
        yield from ("", advice)


def _changes(outcome: ClassMarks) -> Iterator[str]:
    names = {student.id: student for student in outcome.by_student()}
    if outcome.changes:
        yield from ("", f"Marks changed ({len(outcome.changes)})")
    for each in outcome.changes[:_MOST_CHANGES]:
        what = f"{each.before or 'none'} to {each.after or 'none'} ({each.cause})"
        student = names.get(each.student_id) or Student(each.student_id)
        yield f"  {_told(Notice('kept', what, student, each.exercise), len(outcome.blanks))}"
    if len(outcome.changes) > _MOST_CHANGES:
        yield f"  and {len(outcome.changes) - _MOST_CHANGES} more, in {folder.CHANGES}"


def _told(notice: Notice, exercises: int) -> str:
    if notice.student is None:
        return notice.text
    id, name = notice.student.id, notice.student.name
    who = id if name in ("", id) else f"{name} ({id})"
    where = f", {notice.exercise}" if notice.exercise and exercises > 1 else ""
    return f"{who}{where}: {notice.text}"


def _as_data(summary: BatchSummary) -> dict[str, Any]:
    outcome = summary.outcome
    return {
        "schema": 1,
        "exercises": list(outcome.blanks),
        "students": len(outcome.by_student()),
        "graded": summary.graded,
        "reused": summary.reused,
        "course": outcome.course or None,
        "seed": outcome.seed,
        "changes": list(map(asdict, outcome.changes)),
        "advice": outcome.advice,
        "attention": [
            {
                "topic": topic,
                "student_id": notice.student.id if notice.student else None,
                "exercise": notice.exercise or None,
                "message": notice.message,
                "held": notice.is_held,
            }
            for topic, notices in outcome.by_topic().items()
            for notice in notices
        ],
    }
