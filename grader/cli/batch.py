"""`grade batch SOURCE --out DIR`."""

import contextlib
import gc
import json
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from grader.batch.model import TOPICS, Notice
from grader.batch.outputs import folder
from grader.batch.run import Request, Summary, run_batch
from grader.batch.statistics import by_exercise
from grader.cli import GRADER_FAILED, console
from grader.course.locating import locate
from grader.errors import counted
from grader.judge.entry import processors
from grader.reports.wording import points
from grader.submissions.downloads import plain

_MOST_NOTICES = 5
_REDRAW_SECONDS = 0.1


def run(options: Namespace) -> int:
    gc.freeze()
    gc.enable()
    course = locate(options.course)
    request = Request(
        options.source,
        options.out,
        course,
        list(dict.fromkeys(map(course.find, options.exercise))),
        options.gradebook,
        options.column,
        options.jobs or processors(),
        options.seed,
        options.regrade,
        options.unconfined,
    )
    with contextlib.ExitStack() as stack:
        summary = run_batch(request, lambda total: stack.enter_context(_progress_bar(total)))
    if options.format == "json":
        print(json.dumps(_as_data(summary), indent=2))
    else:
        console.say("\n".join(line.replace("\n", "\\n") for line in _lines(summary, options.out)))
    return GRADER_FAILED if any(mark.score is None for mark in summary.outcome.marks) else 0


@contextlib.contextmanager
def _progress_bar(total: int) -> Iterator[Callable[[], None]]:
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich import progress
    from rich.console import Console

    # No thread redraws it, because workers are forked from this process.
    with progress.Progress(
        "Grading",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task, drawn = bar.add_task("", total=total), 0.0

        def advance() -> None:
            nonlocal drawn
            bar.advance(task)
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                bar.refresh()
                drawn = time.monotonic()

        yield advance


def _lines(summary: Summary, out: Path) -> Iterator[str]:
    outcome = summary.outcome
    kind = "" if outcome.system == plain.SYSTEM else f", from {outcome.system}"
    students = len(outcome.by_student())
    yield (
        f"{outcome.source}{kind}: {counted(students, 'student')}. "
        f"Programs run: {summary.graded}. Unchanged since the last run: {summary.reused}."
    )
    for each in by_exercise(outcome):
        yield ""
        yield (
            f"{each.blank.exercise}: {len(each.marks)} handed in, "
            f"mean {points(each.mean, each.blank.max_score)}, {each.full_marks} with full marks"
        )
        yield from (f"  {len(marks):>4}  {found.mistake}" for found, marks in each.mistakes[:3])
    for topic, notices in outcome.by_topic().items():
        yield from ("", f"{TOPICS[topic]} ({len(notices)})")
        yield from (f"  {_told(each, len(outcome.blanks))}" for each in notices[:_MOST_NOTICES])
        if len(notices) > _MOST_NOTICES:
            yield f"  and {len(notices) - _MOST_NOTICES} more, in {folder.PAGE}"
    files = {
        folder.PAGE: "open this first",
        folder.GRADES: f"every mark; {folder.WORKBOOK} has every check too",
        folder.REPORTS: "a page to send to each student",
    }
    for name in summary.files:
        if summary.filled and name == f"{folder.UPLOAD}/{summary.filled.name}":
            files[name] = "; ".join(summary.filled.summary)
        elif name.startswith(f"{folder.UPLOAD}/"):
            files[name] = "the reports, for the LMS"
    width = max(len(str(out / name)) for name in files)
    yield ""
    yield from (f"{out / name!s:<{width}}  {what}" for name, what in files.items())


def _told(notice: Notice, exercises: int) -> str:
    if notice.student is None:
        return notice.message
    id, name = notice.student.id, notice.student.name
    who = id if name in ("", id) else f"{name} ({id})"
    where = f", {notice.exercise}" if notice.exercise and exercises > 1 else ""
    return f"{who}{where}: {notice.message}"


def _as_data(summary: Summary) -> dict[str, Any]:
    outcome = summary.outcome
    return {
        "schema": 1,
        "exercises": list(outcome.blanks),
        "students": len(outcome.by_student()),
        "graded": summary.graded,
        "reused": summary.reused,
        "attention": [
            {
                "topic": topic,
                "student_id": notice.student.id if notice.student else None,
                "exercise": notice.exercise or None,
                "message": notice.message,
            }
            for topic, notices in outcome.by_topic().items()
            for notice in notices
        ],
    }
