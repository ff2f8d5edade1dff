"""Chooses the gradebook column for each exercise. If that is unclear, it asks the teacher."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn

from grader.course.catalogue import Course, number_of
from grader.course.submissions.candidates import exercises_named
from grader.errors import UsageError, nearest
from grader.lms.gradebooks import Column, Gradebook
from grader.lms.names import words
from grader.lms.tables import parse_number

ColumnTargets = dict[Column, list[str]]
"""The ids of the exercises that go into each column. A column with several gets their total."""
_GENERIC_WORDS = """ex exercise exercises hw homework assignment lab week unit task problem set
    code coding program programming autograded autograder python java and"""
"""Words that the title of any exercise's column may have, without meaning some other work."""
_LETTERS = re.compile(r"[^\W\d_]+")
_MAX_LISTED_COLUMNS = 30


class TitledExercise(NamedTuple):
    """What is needed to recognise an exercise in a column's title, besides its id."""

    title: str
    course: Course


@dataclass(frozen=True)
class FilledColumn:
    """A gradebook column that an earlier run filled. The marks folder stores these."""

    heading: str
    title: str
    ids: tuple[str, ...]
    """The ids of the exercises whose total goes into the column."""


def filled_columns(book: Gradebook, targets: ColumnTargets) -> tuple[FilledColumn, ...]:
    """Return the gradebook columns that get marks, in the form that the marks folder stores."""
    return tuple(FilledColumn(book.heading(c), c.title, tuple(ids)) for c, ids in targets.items())


def with_columns(book: Gradebook, names: Sequence[str]) -> Gradebook:
    """Return the gradebook with a new column for each of these names that it lacks.

    Columns are added only to a teacher's own list of students, and never to an LMS's export.
    """
    if not book.is_own_list:
        return book
    for name in names:
        if words(name) and not _columns_named(book, name):
            index = max([len(book.table.header.raw), *(each.index + 1 for each in book.columns)])
            book = replace(book, columns=[*book.columns, Column(index, name, None)])
    return book


def with_column_for_each(
    book: Gradebook, exercises: Mapping[str, TitledExercise], known: Sequence[FilledColumn]
) -> Gradebook:
    """Return the gradebook with a new column for each exercise that has none.

    Columns are added only to a teacher's own list of students, and never to an LMS's export.
    Nothing is added if the list has an unused column that may be meant for the marks.
    """
    kept = _find_again(book, known, must_find=False)
    taken = kept | _by_title(book, [each for each in book.columns if each not in kept], exercises)
    if any(not each.is_descriptive and each not in taken for each in book.columns):
        return book
    placed = {id for ids in taken.values() for id in ids}
    return with_columns(book, [id for id in exercises if id not in placed])


def find_columns(book: Gradebook, names: Sequence[str]) -> list[Column]:
    """Return the columns that the `--column` options name. Raise UsageError if one is unclear."""
    columns = []
    for name in names:
        found = _columns_named(book, name)
        if not found:
            meant = nearest(name, [each.title for each in book.columns])
            hint = f' Did you mean "{meant}"?' if meant else ""
            _ask_teacher(
                book, f'there is no column "{name}" that takes points.{hint}', book.columns
            )
        if len(found) > 1:
            _ask_teacher(book, f'"{name}" could be several columns.', found)
        columns += found
    if len(set(columns)) < len(columns):
        raise UsageError("--column names one column twice. Give it once, and it takes the total.")
    return columns


def choose_targets(
    book: Gradebook,
    given: Sequence[Column],
    chosen: Sequence[str],
    known: Sequence[FilledColumn],
    exercises: Mapping[str, TitledExercise],
    assigned: Collection[str],
) -> ColumnTargets:
    """Return which exercises go into which columns. Raise UsageError if that is unclear.

    `given` has the columns from `--column`, and `chosen` has the exercises from `-e`, in order.
    `known` has the columns that earlier runs filled. Those stay in use unless the options say
    something different. Options that only repeat a part of the earlier choice change nothing.
    """
    kept = _find_again(book, known, must_find=not given)
    placed = {id for ids in kept.values() for id in ids}
    is_paired = len(given) == len(chosen) > 1
    says_nothing_new = not given or (kept.keys() >= set(given) and placed >= set(chosen))
    if kept and not is_paired and says_nothing_new:
        free = [column for column in book.columns if column not in kept]
        rest = {id: each for id, each in exercises.items() if id not in placed}
        targets = kept | _by_title(book, free, rest)
    else:
        new = _choose_from_options(book, given, chosen, exercises, assigned)
        targets = _combined(kept, new)
    for column in targets:
        if column.refusal:
            book.table.fail(None, f'"{column.title}" {column.refusal}, and export again.')
    return targets


def are_new(book: Gradebook, given: Sequence[Column], known: Sequence[FilledColumn]) -> bool:
    """Return whether `--column` is given, and names none of the columns that earlier runs filled.

    Return False if no earlier run filled a column.
    """
    if not (given and known):
        return False
    return _find_again(book, known, must_find=False).keys().isdisjoint(given)


def _columns_named(book: Gradebook, name: str) -> list[Column]:
    """Return the gradebook columns that the teacher could mean by `name`.

    These are the columns whose whole heading matches, else those whose title matches, else those
    whose heading has all words of `name`. A title is a heading without what the LMS adds to it.
    """
    wanted = words(name)
    headings = {each: words(book.heading(each)) for each in book.columns}
    return (
        [each for each in book.columns if headings[each] == wanted]
        or [each for each in book.columns if words(each.title) == wanted]
        or [each for each in book.columns if wanted and set(wanted) <= set(headings[each])]
    )


def _combined(kept: ColumnTargets, new: ColumnTargets) -> ColumnTargets:
    """Merge the gradebook columns that earlier runs filled with those that this command chooses.

    An exercise that the command does not mention stays in its column. Raise UsageError if the
    command would break up that column's total, or would add only unrelated exercises to it.
    """
    mentioned = {id for ids in new.values() for id in ids}
    targets: ColumnTargets = {}
    for column, ids in kept.items():
        unmentioned = [id for id in ids if id not in mentioned]
        added = new.get(column, [])
        staying = [id for id in ids if id in unmentioned or id in added]
        if unmentioned and (staying != ids or (added and set(added).isdisjoint(ids))):
            raise UsageError(
                f'"{column.title}" has the marks for {" + ".join(ids)}. Nothing was changed. '
                f"To change that, name {' and '.join(unmentioned)} with -e too, or add "
                f'--forget "{column.title}".'
            )
        if staying:
            targets[column] = staying
    for column, ids in new.items():
        targets[column] = list(dict.fromkeys([*targets.get(column, []), *ids]))
    return targets


def _find_again(book: Gradebook, known: Sequence[FilledColumn], must_find: bool) -> ColumnTargets:
    """Return the gradebook columns that earlier runs filled, each with its exercises.

    A column is recognised by its whole heading, else by the LMS's number for it, else by its title.
    With `must_find`, raise UsageError if one cannot be identified.
    """
    targets: ColumnTargets = {}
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
            _ask_teacher(book, problem, book.columns)
    return targets


def _choose_from_options(
    book: Gradebook,
    given: Sequence[Column],
    chosen: Sequence[str],
    exercises: Mapping[str, TitledExercise],
    assigned: Collection[str],
) -> ColumnTargets:
    """Choose the columns from `--column`, `-e` and the columns' titles, ignoring earlier runs."""
    if len(given) > 1:
        if len(given) != len(chosen):
            raise UsageError("Give --column once, for the total, or once for each -e.")
        return {column: [id] for column, id in zip(given, chosen, strict=True)}
    if given and chosen:
        return {given[0]: list(chosen)}
    if given:
        in_title = _exercises_in_title(given[0], exercises)
        if named := [id for id in exercises if id in in_title]:
            return {given[0]: named}
    if targets := _by_title(book, given or book.columns, exercises):
        return targets
    columns = given or [each for each in book.columns if not each.is_descriptive]
    if len(columns) != 1:
        _ask_teacher(book, f"no column is named just for {' or '.join(exercises)}.", book.columns)
    if not given:
        _check_only_column(book, columns[0], exercises)
    return {columns[0]: [id for id in exercises if id in assigned]}


def _check_only_column(
    book: Gradebook, column: Column, exercises: Mapping[str, TitledExercise]
) -> None:
    """Raise UsageError if the gradebook's only column for marks may be meant for other work."""
    named = _exercises_in_title(column, exercises)
    if named and named.isdisjoint(exercises):
        mismatch = f"the column is named for {min(named)}, not {' or '.join(exercises)}."
        _ask_teacher(book, mismatch, [column])
    cells = [row.line[column.index] for row in book.rows]
    marks = sum(parse_number(cell) is not None for cell in cells)
    if book.is_own_list and any(cells):
        _ask_teacher(book, "its one other column is in use, and may not be for marks.", [column])
    is_in_use = marks and (named or marks > max(len(cells) / 2, 2))
    if is_in_use and not book.is_for_one_assignment:
        _ask_teacher(
            book, "its one column has marks already, which may be for other work.", [column]
        )


def _by_title(
    book: Gradebook, columns: Sequence[Column], exercises: Mapping[str, TitledExercise]
) -> ColumnTargets:
    """Match each exercise to the column whose title names it. Raise UsageError if several do."""
    targets: ColumnTargets = {}
    for id, exercise in exercises.items():
        found = [
            column
            for column in columns
            if id in _exercises_in_title(column, exercises) and _names_no_more(column, exercises)
        ]
        if not found:
            found = [each for each in columns if words(each.title) == words(exercise.title)]
        if len(found) > 1:
            _ask_teacher(book, f"several columns are named for {id}.", found)
        for column in found:
            targets.setdefault(column, []).append(id)
    return targets


def _exercises_in_title(column: Column, exercises: Mapping[str, TitledExercise]) -> set[str]:
    """Return the ids of the exercises that a gradebook column's title names.

    These may be any exercises of the course that `exercises` belong to.
    """
    courses = {each.course for each in exercises.values()}
    title = column.title.replace("/", " ")
    return {id for course in courses for id in exercises_named(title, course)}


def _names_no_more(column: Column, exercises: Mapping[str, TitledExercise]) -> bool:
    """Return whether a column's title has only generic words and words from its exercises' names.

    For example, "Ex 3: Nim" means the exercise, but "Ex 3 written reflection" is other work.
    """
    allowed = set(_GENERIC_WORDS.split())
    for id in _exercises_in_title(column, exercises) & exercises.keys():
        allowed |= {*words(id), *words(exercises[id].title), str(number_of(id))}
    in_title = _LETTERS.findall(" ".join(words(column.title)))
    return set(in_title) <= {part for word in allowed for part in _LETTERS.findall(word)}


def _ask_teacher(book: Gradebook, problem: str, columns: Sequence[Column]) -> NoReturn:
    """Raise a UsageError that states the problem and asks the teacher to choose a column."""
    headings = ", ".join(f'"{book.heading(each)}"' for each in columns[:_MAX_LISTED_COLUMNS])
    other = " Any other name adds a column." if book.is_own_list else ""
    book.table.fail(None, f"{problem} Choose with --column from: {headings}.{other}")
