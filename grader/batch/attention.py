"""Which marks a teacher should look at before giving them out."""

from collections.abc import Iterator, Sequence

from grader.batch.model import Mark, Notice, Topic
from grader.batch.sorting import Work


def about(mark: Mark, work: Work, is_excused: bool) -> Iterator[Notice]:
    """An override means that the teacher has looked already."""
    if mark.override is not None or (mark.is_missing and (is_excused or not work.is_assigned)):
        return
    for topic, message in _reasons(mark, work):
        yield Notice(topic, message, mark.student, mark.exercise)


def about_class(marks: Sequence[Mark]) -> Iterator[Notice]:
    earning = {mark.exercise for mark in marks if mark.result.score != 0}
    for id in sorted({mark.exercise for mark in marks} - earning):
        yield Notice("doubtful", f"Nobody earned a point for {id}. Is it the right exercise?")


def _reasons(mark: Mark, work: Work) -> Iterator[tuple[Topic, str]]:
    result = mark.result
    match result.status:
        case "grader_error":
            yield "grader_error", result.message
        case "unreadable" if mark.is_undecided:
            yield "unreadable", f"{result.message} Or grade it with -e. It is not in the gradebook."
        case "unreadable" | "missing":
            yield result.status, result.message
    if late := [check for check in result.checks if check.outcome == "timeout"]:
        yield "timeout", f"{len(late)} of {len(result.checks)} checks. {late[0].cause}"
    for doubt in work.doubts:
        yield "doubtful", doubt
    if work.has_earlier and result.status not in ("graded", "grader_error"):
        yield "doubtful", "The latest attempt counts, and earns nothing. There is an earlier one."
