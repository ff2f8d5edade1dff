"""Which column of a gradebook takes which exercises. Where that is in doubt, the teacher says."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

from grader.course.catalogue import Course, number_of
from grader.course.exercise import Exercise
from grader.course.submissions.candidates import exercises_named
from grader.errors import UsageError, nearest
from grader.lms.gradebooks import Column, Gradebook
from grader.lms.names import words
from grader.lms.tables import parse_number

Targets = dict[Column, list[str]]
"""A column with several exercises takes their total."""
_OF_ANY_PROGRAM = """ex exercise exercises hw homework assignment lab week unit task problem set
    code coding program programming autograded autograder python java and"""
"""Words in a column's title that do not make it another piece of work."""


@dataclass(frozen=True)
class Placement:
    """A column that a marks folder has filled."""

    heading: str
    title: str
    ids: tuple[str, ...]


def placements(book: Gradebook, targets: Targets) -> tuple[Placement, ...]:
    return tuple(Placement(book.heading(c), c.title, tuple(ids)) for c, ids in targets.items())


def with_columns(book: Gradebook, names: Sequence[str]) -> Gradebook:
    """A teacher's own list with a new column for each of these names that it lacks."""
    for name in names if book.is_own_list else ():
        if words(name) and not _columns_named(book, name):
            index = max([len(book.table.header.raw), *(each.index + 1 for each in book.columns)])
            book = replace(book, columns=[*book.columns, Column(index, name, None)])
    return book


def with_column_for_each(
    book: Gradebook, exercises: Mapping[str, Exercise], known: Sequence[Placement]
) -> Gradebook:
    """A roster with a new column for each exercise, unless one of its own may be meant."""
    kept = _find_again(book, known, must_find=False)
    taken = kept | _by_title(book, [each for each in book.columns if each not in kept], exercises)
    if any(not each.is_descriptive and each not in taken for each in book.columns):
        return book
    placed = {id for ids in taken.values() for id in ids}
    return with_columns(book, [id for id in exercises if id not in placed])


def find_columns(book: Gradebook, names: Sequence[str]) -> list[Column]:
    """The columns that `--column` names."""
    columns = []
    for name in names:
        found = _columns_named(book, name)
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
    known: Sequence[Placement],
    exercises: Mapping[str, Exercise],
    assigned: Collection[str],
) -> Targets:
    """`given` and `chosen` are what `--column` and `-e` said, in order.

    What is `known` from earlier runs stands, unless they say something else. To say only a part
    of it again is not to say something else.
    """
    kept = _find_again(book, known, must_find=not given)
    placed = {id for ids in kept.values() for id in ids}
    is_paired = len(given) == len(chosen) > 1
    if kept and not is_paired and (not given or (kept.keys() >= {*given} and placed >= {*chosen})):
        free = [column for column in book.columns if column not in kept]
        rest = {id: each for id, each in exercises.items() if id not in placed}
        targets = kept | _by_title(book, free, rest)
    else:
        new = _choose_anew(book, given, chosen, exercises, assigned)
        targets = _combined(kept, new)
    for column in targets:
        if column.refusal:
            book.table.fail(None, f'"{column.title}" {column.refusal}, and export again.')
    return targets


def are_new(book: Gradebook, given: Sequence[Column], known: Sequence[Placement]) -> bool:
    """Whether `--column` names none of the columns that the folder has filled."""
    return bool(given and known) and _find_again(book, known, False).keys().isdisjoint(given)


def _columns_named(book: Gradebook, name: str) -> list[Column]:
    """By heading, else by title, else by part of a heading."""
    wanted, headings = words(name), {each: words(book.heading(each)) for each in book.columns}
    return (
        [each for each in book.columns if headings[each] == wanted]
        or [each for each in book.columns if words(each.title) == wanted]
        or [each for each in book.columns if wanted and set(wanted) <= set(headings[each])]
    )


def _combined(kept: Targets, new: Targets) -> Targets:
    """A column's total loses no exercise that the command leaves out."""
    moved = {id for ids in new.values() for id in ids}
    targets: Targets = {}
    for column, ids in kept.items():
        left, added = [id for id in ids if id not in moved], new.get(column, [])
        stays = [id for id in ids if id in left or id in added]
        if left and (stays != ids or (added and set(added).isdisjoint(ids))):
            raise UsageError(
                f'"{column.title}" has the marks for {" + ".join(ids)}. Nothing was changed. '
                f"To change that, name {' and '.join(left)} with -e too, or add "
                f'--forget "{column.title}".'
            )
        if stays:
            targets[column] = stays
    for column, ids in new.items():
        targets[column] = list(dict.fromkeys([*targets.get(column, []), *ids]))
    return targets


def _find_again(book: Gradebook, known: Sequence[Placement], must_find: bool) -> Targets:
    """Find the columns that earlier runs filled: by heading, then LMS number, then title."""
    targets: Targets = {}
    for each in known:
        found = (
            [c for c in book.columns if book.heading(c) == each.heading]
            or [c for c in book.columns if c.number and each.heading.endswith(c.number)]
            or [c for c in book.columns if c.title == each.title or book.is_for_one_assignment]
        )
        if len(found) == 1:
            targets.setdefault(found[0], []).extend(each.ids)
        elif must_find:
            problem = f'it lacks the column "{each.title}", which has had these marks so far.'
            _ask(book, problem, book.columns)
    return targets


def _choose_anew(
    book: Gradebook,
    given: Sequence[Column],
    chosen: Sequence[str],
    exercises: Mapping[str, Exercise],
    assigned: Collection[str],
) -> Targets:
    if len(given) > 1:
        if len(given) != len(chosen):
            raise UsageError("Give --column once, for the total, or once for each -e.")
        return {column: [id] for column, id in zip(given, chosen, strict=True)}
    if given and chosen:
        return {given[0]: list(chosen)}
    columns = given or book.columns
    named = [id for id in exercises if given and id in _named(given[0], exercises)]
    if targets := {given[0]: named} if named else _by_title(book, columns, exercises):
        return targets
    columns = given or [each for each in columns if not each.is_descriptive]
    if len(columns) != 1:
        _ask(book, f"no column is named just for {' or '.join(exercises)}.", book.columns)
    if not given:
        _check_only_column(book, columns[0], exercises)
    return {columns[0]: [id for id in exercises if id in assigned]}


def _check_only_column(book: Gradebook, column: Column, exercises: Mapping[str, Exercise]) -> None:
    named = _named(column, exercises)
    if named and named.isdisjoint(exercises):
        mismatch = f"the column is named for {min(named)}, not {' or '.join(exercises)}."
        _ask(book, mismatch, [column])
    cells = [row.line[column.index] for row in book.rows]
    marks = sum(parse_number(cell) is not None for cell in cells)
    if book.is_own_list and any(cells):
        _ask(book, "its one other column is in use, and may not be for marks.", [column])
    is_in_use = marks and (named or marks > max(len(cells) / 2, 2))
    if is_in_use and not book.is_for_one_assignment:
        _ask(book, "its one column has marks already, which may be for other work.", [column])


def _by_title(
    book: Gradebook, columns: Sequence[Column], exercises: Mapping[str, Exercise]
) -> Targets:
    targets: Targets = {}
    for id, exercise in exercises.items():
        found = [c for c in columns if id in _named(c, exercises) and _says_no_more(c, exercises)]
        found = found or [c for c in columns if words(c.title) == words(exercise.spec.title)]
        if len(found) > 1:
            _ask(book, f"several columns are named for {id}.", found)
        for column in found:
            targets.setdefault(column, []).append(id)
    return targets


def _named(column: Column, exercises: Mapping[str, Exercise]) -> set[str]:
    courses = {Course(each.root) for each in exercises.values()}
    return {id for each in courses for id in exercises_named(column.title.replace("/", " "), each)}


def _says_no_more(column: Column, exercises: Mapping[str, Exercise]) -> bool:
    """ "Ex 3: Nim" is the exercise. "Ex 3 written reflection" is something else."""
    own = set(_OF_ANY_PROGRAM.split())
    for id in _named(column, exercises) & exercises.keys():
        own |= {*words(id), *words(exercises[id].spec.title), str(number_of(id))}
    parts = re.findall(r"[^\W\d_]+", " ".join(words(column.title)))
    return set(parts) <= {part for word in own for part in re.findall(r"[^\W\d_]+", word)}


def _ask(book: Gradebook, problem: str, columns: Sequence[Column]) -> NoReturn:
    headings = ", ".join(f'"{book.heading(each)}"' for each in columns[:30])
    other = " Any other name adds a column." if book.is_own_list else ""
    book.table.fail(None, f"{problem} Choose with --column from: {headings}.{other}")
