"""Opens a gradebook, and recognises which LMS made it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.classroom.gradebooks import blackboard, brightspace, canvas, moodle, plain
from grader.lms.gradebooks import Column, Gradebook
from grader.lms.tables import Table

_SYSTEMS = (blackboard, brightspace, canvas, moodle, plain)


def read_gradebook(
    path: Path, data: bytes | None = None, headings: Sequence[str] = ()
) -> Gradebook:
    table = Table(path, data, headings)
    if not table.header.raw:
        table.fail(None, "the file is empty. Export the gradebook again.")
    book: Gradebook | None = next(filter(None, (system.read(table) for system in _SYSTEMS)), None)
    if book is None:
        table.fail(
            table.header,
            "this is not the header of a Canvas, Moodle, Blackboard or Brightspace gradebook, and "
            'it has no "ID", "Username" or "Name". Export it again, and leave the first row as is.',
        )
    if not book.people:
        table.fail(None, "the gradebook lists no students. Export it again, with all users.")
    if not book.columns and book.system != plain.SYSTEM:
        table.fail(
            table.header,
            f"this {book.system} gradebook has no column for points. "
            "Create the assignment there, with a grade in points, and export again.",
        )
    return book


def with_columns(book: Gradebook, titles: Sequence[str]) -> Gradebook:
    """A list that has no column for marks, with these added."""
    first = len(book.table.header.raw)
    return replace(book, columns=[Column(n, title, None) for n, title in enumerate(titles, first)])
