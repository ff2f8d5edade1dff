"""Opens a gradebook, and recognises which LMS made it."""

from pathlib import Path

from grader.lms.gradebooks import Gradebook
from grader.lms.systems import FOR_GRADEBOOKS
from grader.lms.tables import Table

_HEADINGS = tuple(heading for system in FOR_GRADEBOOKS for heading in system.headings)


def read_gradebook(path: Path, data: bytes | None = None) -> Gradebook:
    """`data` stands in for the file's contents."""
    table = Table(path, data, _HEADINGS)
    if not table.header.raw:
        table.fail(None, "the file is empty. Export the gradebook again.")
    book = next(filter(None, (system.read_gradebook(table) for system in FOR_GRADEBOOKS)), None)
    if book is None:
        *others, last = (system.name for system in FOR_GRADEBOOKS[:-1])
        table.fail(
            table.header,
            f"this is not the header of a {', '.join(others)} or {last} gradebook, and it has no "
            '"ID", "Username" or "Name". Export it again, and leave its header as it is.',
        )
    if not book.rows:
        table.fail(None, "the gradebook lists no students. Export it again, with all users.")
    if not (book.columns or book.is_own_list):
        table.fail(
            table.header,
            f"this {book.system} gradebook has no column for points. "
            "Create the assignment there, with a grade in points, and export again.",
        )
    return book
