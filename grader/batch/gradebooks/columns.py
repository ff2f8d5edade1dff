"""Which column of a gradebook takes which exercises."""

from collections.abc import Mapping, Sequence
from typing import NoReturn

from grader.batch.gradebooks import plain
from grader.batch.gradebooks.model import Column, Gradebook
from grader.batch.names import words
from grader.batch.sorting import Work
from grader.course.catalogue import Course
from grader.errors import UsageError, nearest
from grader.submissions.candidates import exercises_named

Targets = dict[Column, list[str]]
"""A column with several exercises takes their total."""


def find_columns(book: Gradebook, names: Sequence[str]) -> list[Column]:
    """The columns that `--column` names, by heading, by title, or by part of one."""
    columns = []
    for name in names:
        wanted = words(name)
        headings = {each: words(book.table.header[each.index]) for each in book.columns}
        found = (
            [each for each in book.columns if headings[each] == wanted]
            or [each for each in book.columns if words(each.title) == wanted]
            or [each for each in book.columns if wanted and set(wanted) <= set(headings[each])]
        )
        if not found:
            meant = nearest(name, [each.title for each in book.columns])
            hint = f' Did you mean "{meant}"?' if meant else ""
            _ask(book, f'there is no column "{name}" that takes points.{hint}', book.columns)
        if len(found) > 1:
            _ask(book, f'"{name}" could be several columns.', found)
        columns += found
    if len(set(columns)) < len(columns):
        raise UsageError("--column names one column twice. Give it once, and it takes the total.")
    return columns


def choose_targets(
    book: Gradebook,
    given: Sequence[Column],
    chosen: Sequence[str],
    works: Mapping[str, Sequence[Work]],
    course: Course,
) -> Targets:
    """`given` and `chosen` are what `--column` and `-e` said, in order."""
    if len(given) > 1:
        if len(given) != len(chosen):
            raise UsageError("Give --column once, for the total, or once for each -e.")
        targets = {column: [id] for column, id in zip(given, chosen, strict=True)}
    elif given and chosen:
        targets = {given[0]: list(chosen)}
    else:
        columns = given or book.columns
        targets = _by_title(book, columns, works, course)
        if not targets:
            if len(columns) > 1:
                _ask(book, f"no column is named for {' or '.join(works)}.", columns)
            if not given and (other := exercises_named(_title(columns[0]), course)):
                mismatch = f"the column is named for {min(other)}, not {' or '.join(works)}."
                _ask(book, mismatch, columns)
            is_used = any(person.line[columns[0].index] for person in book.people)
            if not given and is_used and book.system == plain.SYSTEM:
                _ask(book, "its one other column is in use, and may not be for marks.", columns)
            targets = {columns[0]: [id for id, own in works.items() if own[0].is_assigned]}
    for column in targets:
        if column.refusal:
            book.table.fail(None, f'"{column.title}" {column.refusal}, and export again.')
    return targets


def _by_title(
    book: Gradebook, columns: Sequence[Column], works: Mapping[str, Sequence[Work]], course: Course
) -> Targets:
    targets: Targets = {}
    for id, (work, *_) in works.items():
        found = [each for each in columns if id in exercises_named(_title(each), course)]
        found = found or [e for e in columns if words(e.title) == words(work.exercise.spec.title)]
        if len(found) > 1:
            _ask(book, f"several columns are named for {id}.", found)
        for column in found:
            targets.setdefault(column, []).append(id)
    return targets


def _title(column: Column) -> str:
    return column.title.replace("/", " ")


def _ask(book: Gradebook, problem: str, columns: Sequence[Column]) -> NoReturn:
    headings = ", ".join(f'"{book.table.header[each.index]}"' for each in columns[:30])
    book.table.fail(None, f"{problem} Choose with --column from: {headings}.")
