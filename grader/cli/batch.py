"""`grade batch [SOURCE] --out DIR` grades a whole class, and prints a summary."""

import json
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.cli import console, courses, enable_garbage_collection
from grader.cli.commands import GRADER_FAILED, INTERRUPTED
from grader.cli.parser import SOURCE_HELP, Parser, positive_int
from grader.errors import count_with_noun

if TYPE_CHECKING:
    from grader.classroom.marks import ClassMarks, Notice
    from grader.classroom.summary import BatchSummary

# How much the summary lists. The files in the marks folder have everything.
_MAX_MISTAKES = 3
_MAX_NOTICES = 5
_MAX_CHANGES = 20

_LONGER_FACTOR = 10
_MAX_LONGER_FACTOR = 1000


def make_parser() -> Parser:
    parser = Parser(
        "batch",
        "Grade a class. DIR holds the marks of one assignment. A later run with the same\n"
        "DIR remembers your options, keeps earlier work, and grades only what has changed.\n\n"
        "example: grade batch submissions.zip --out marks --gradebook export.csv",
        usage="grade batch [SOURCE] --out DIR [options]",
    )
    parser.add_argument(
        "source",
        nargs="?",
        type=Path,
        metavar="SOURCE",
        help=f"{SOURCE_HELP} (default: the work that is already in DIR)",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="the folder for marks and reports"
    )
    parser.add_exercises("an exercise to grade; repeat for more (default: all that were handed in)")
    parser.add_argument(
        "--gradebook",
        type=Path,
        metavar="FILE",
        help="a gradebook exported from your LMS; the marks go into a copy of it",
    )
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="NAME",
        help="the gradebook column to fill in: name one for the total, or one for each -e",
    )
    parser.add_argument(
        "--jobs",
        type=positive_int,
        metavar="N",
        help="how many submissions to grade at once (default: one per CPU core)",
    )
    parser.add_seed(None, "a seed to replace the private random one that is stored in DIR")
    parser.add_no_lines()
    parser.add_argument(
        "--regrade", action="store_true", help="grade all work again, even if it has not changed"
    )
    parser.add_argument(
        "--try-longer",
        nargs="?",
        const=_LONGER_FACTOR,
        type=_factor,
        metavar="N",
        help="show how near the time-outs came: grade that work again with time limits N times as "
        f"long (default: {_LONGER_FACTOR}), and change no mark",
    )
    parser.add_argument(
        "--forget",
        action="append",
        default=[],
        metavar="NAME",
        help="remove what DIR has stored about a student, a download, an exercise or a column",
    )
    parser.add_argument(
        "--restore-edits",
        action="store_const",
        const="restore",
        dest="lost_edits",
        help="put back your edits from `grade review` that a spreadsheet has overwritten",
    )
    parser.add_argument(
        "--drop-edits",
        action="store_const",
        const="drop",
        dest="lost_edits",
        help="discard those overwritten edits, and keep the files as they are",
    )
    parser.add_argument(
        "--same-assignment",
        action="store_true",
        help="accept a download even if it seems to belong to another assignment",
    )
    parser.add_argument(
        "--unconfined",
        action="store_true",
        help="grade even if this machine cannot fully sandbox the students' code",
    )
    parser.add_format("json")
    return parser


def _factor(text: str) -> int:
    """Parse the value of `--try-longer`."""
    if not (text.isdecimal() and 2 <= float(text) <= _MAX_LONGER_FACTOR):
        raise ArgumentTypeError(
            f'must be a whole number from 2 to {_MAX_LONGER_FACTOR}, not "{text}". '
            "If that is the students' work, name it before --try-longer"
        )
    return int(text)


def run(options: Namespace) -> int:
    from grader.classroom.planning import BatchRequest
    from grader.classroom.run import run_batch
    from grader.cli import time_outs
    from grader.judge.entry import count_cores, fork_workers

    enable_garbage_collection()
    jobs = options.jobs or count_cores()
    fork_workers(jobs)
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
        longer_factor=options.try_longer,
    )
    are_marks_ready = False

    def announce(lines_to_find: int) -> None:
        nonlocal are_marks_ready
        are_marks_ready = True
        _announce_marks(options, lines_to_find)

    try:
        summary = run_batch(request, console.progress_bar, on_marks_ready=announce)
    except KeyboardInterrupt:
        if not are_marks_ready:
            raise
        console.print_error(
            "Interrupted. The marks are saved, and so are the lines found so far. "
            "To get the reports, run this batch again."
        )
        return INTERRUPTED
    if options.format == "json":
        data = _as_json(summary)
        if options.try_longer:
            data["time_outs"] = time_outs.as_json(summary.longer_runs, options.try_longer)
        print(json.dumps(data, indent=2))
    else:
        console.print_lines(summary_lines(summary, options.out))
        if options.try_longer:
            console.print_lines(time_outs.lines(summary.longer_runs, options.try_longer))
    has_failed = any(mark.score is None and not mark.is_excused for mark in summary.outcome.marks)
    return GRADER_FAILED if has_failed else 0


def _announce_marks(options: Namespace, lines_to_find: int) -> None:
    """Say that the marks are written. With `--format json`, standard output is only for JSON."""
    from grader.classroom.outputs import folder
    from grader.reports.wording import safe

    lines = [f"The marks are ready: {options.out / folder.CLASS_PAGE}"]
    if lines_to_find:
        if (uploads := options.out / folder.UPLOAD).is_dir():
            lines.append(f"So is the gradebook to upload, in {uploads}")
        programs = count_with_noun(lines_to_find, "program")
        lines += [
            f"Next come the suspect lines of {programs}, and then the reports.",
            f"Meanwhile you can use `grade review {console.quoted(options.out)}`.",
            "Ctrl-C loses nothing. To go on afterwards, run this batch again.",
        ]
    if options.format == "json":
        print(*map(safe, lines), sep="\n", file=sys.stderr, flush=True)
    else:
        console.print_lines([*lines, ""])
        sys.stdout.flush()


def summary_lines(summary: "BatchSummary", out: Path) -> Iterator[str]:
    """Yield the lines that `grade batch` prints after grading. `out` is the marks folder."""
    yield from _heading_lines(summary)
    yield from _exercise_lines(summary.outcome)
    yield from _marker_lines(summary.outcome)
    yield from _change_lines(summary.outcome)
    yield from _notice_lines(summary.outcome)
    if summary.slow_count and not summary.longer_runs:
        yield ""
        yield (
            f"{count_with_noun(summary.slow_count, 'submission')} ran out of time. To see what "
            "more time would give, without changing a mark:"
        )
        yield f"  grade batch --out {console.quoted(out)} --try-longer"
    yield from _file_lines(summary, out)
    for advice in summary.outcome.advice:
        yield ""
        yield advice


def _heading_lines(summary: "BatchSummary") -> Iterator[str]:
    """Yield the lines that say what was graded, and with which course and seed."""
    from grader.lms import plain

    outcome = summary.outcome
    origin = "" if outcome.system == plain.SYSTEM_NAME else f", from {outcome.system}"
    students = len(outcome.by_student())
    yield (
        f"{outcome.source}{origin}: {count_with_noun(students, 'student')}. "
        f"Programs run: {summary.graded}. Unchanged since the last run: {summary.reused}."
    )
    course = f"Course: {outcome.course}. " if outcome.course else ""
    yield f"{course}Seed: {outcome.seed}."
    if summary.stored_note:
        yield summary.stored_note


def _exercise_lines(outcome: "ClassMarks") -> Iterator[str]:
    """Yield the lines with each exercise's statistics and its most common mistakes."""
    from grader.classroom.statistics import statistics_by_exercise
    from grader.reports.wording import points

    for each in statistics_by_exercise(outcome):
        yield ""
        yield (
            f"{each.blank.exercise}: {each.handed_in} handed in, "
            f"mean {points(each.mean, each.out_of)}, {each.full_marks} with full marks"
        )
        for found, marks in each.mistakes[:_MAX_MISTAKES]:
            yield f"  {len(marks):>4}  {found.mistake}"


def _marker_lines(outcome: "ClassMarks") -> Iterator[str]:
    """Yield the lines that say how far each marker is, if the class has been split."""
    if outcome.markers:
        yield ""
        yield "Markers"
    for each in outcome.markers:
        yield f"  {each.name}: {each.done} of {each.given} marked"


def _change_lines(outcome: "ClassMarks") -> Iterator[str]:
    """Yield the lines that list the marks that have changed since the last run."""
    from grader.classroom.marks import Notice, Student
    from grader.classroom.outputs import folder

    if not outcome.changes:
        return
    students = {student.id: student for student in outcome.by_student()}
    yield ""
    yield f"Marks changed ({len(outcome.changes)})"
    for each in outcome.changes[:_MAX_CHANGES]:
        what = f"{each.before or 'none'} to {each.after or 'none'} ({each.cause})"
        student = students.get(each.student_id) or Student(each.student_id)
        yield _notice_line(Notice("kept", what, student, each.exercise), len(outcome.blanks))
    if len(outcome.changes) > _MAX_CHANGES:
        yield f"  and {len(outcome.changes) - _MAX_CHANGES} more, in {folder.CHANGES}"


def _notice_lines(outcome: "ClassMarks") -> Iterator[str]:
    """Yield the lines that list what needs the teacher's attention, topic by topic."""
    from grader.classroom.needs_attention import TOPIC_HEADINGS
    from grader.classroom.outputs import folder

    for topic, notices in outcome.by_topic().items():
        yield ""
        yield f"{TOPIC_HEADINGS[topic]} ({len(notices)})"
        for notice in notices[:_MAX_NOTICES]:
            yield _notice_line(notice, len(outcome.blanks))
        if len(notices) > _MAX_NOTICES:
            yield f"  and {len(notices) - _MAX_NOTICES} more, in {folder.CLASS_PAGE}"


def _notice_line(notice: "Notice", exercise_count: int) -> str:
    """Format a note for the teacher as an indented line, with the student that it is about.

    The note's exercise is named only if several exercises were graded.
    """
    if notice.student is None:
        return f"  {notice.text}"
    where = f", {notice.exercise}" if notice.exercise and exercise_count > 1 else ""
    return f"  {notice.student.label}{where}: {notice.text}"


def _file_lines(summary: "BatchSummary", out: Path) -> Iterator[str]:
    """Yield the lines that list the main files in the marks folder, and what to do with each."""
    from grader.classroom.outputs import folder

    review = f"grade review {console.quoted(out)}"
    files = {
        folder.CLASS_PAGE: f"open this first, or mark by hand with `{review}`",
        folder.GRADES: f"every mark; {folder.WORKBOOK} has every check too",
    }
    if summary.has_reports:
        files[folder.REPORTS] = "a page to send to each student"
    files |= {name: f"upload this: {what}" for name, what in summary.uploads.items()}
    width = max(len(str(out / name)) for name in files)
    yield ""
    for name, purpose in files.items():
        yield f"{out / name!s:<{width}}  {purpose}"


def _as_json(summary: "BatchSummary") -> dict[str, Any]:
    """Return the summary of grading a class, as the object that `--format json` prints."""
    outcome = summary.outcome
    return {
        "schema": 1,
        "exercises": list(outcome.blanks),
        "students": len(outcome.by_student()),
        "graded": summary.graded,
        "reused": summary.reused,
        "from_store": bool(summary.stored_note),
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
