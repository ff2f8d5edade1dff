"""Which marks a teacher should look at before giving them out."""

from collections.abc import Iterator

from grader.batch.model import Mark, Notice, Topic
from grader.batch.sorting import Work


def about(mark: Mark, work: Work, is_excused: bool) -> Iterator[Notice]:
    """An override means that the teacher has looked already."""
    if mark.override is None and not (is_excused and mark.is_missing):
        for topic, message in _reasons(mark, work):
            yield Notice(topic, message, mark.student, mark.exercise)


def _reasons(mark: Mark, work: Work) -> Iterator[tuple[Topic, str]]:
    result = mark.result
    match result.status:
        case "grader_error":
            yield "grader_error", f"{result.message} There is no score. Run the command again."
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
