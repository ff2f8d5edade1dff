"""Writes a folder of papers. It is a record: a later run adds students, and changes no paper."""

import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader import writing
from grader.classroom.marks import Student
from grader.classroom.papers import key, pages
from grader.classroom.papers.drawing import draw_papers
from grader.classroom.papers.record import PaperRecord
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.errors import UsageError, nearest
from grader.lms.gradebook_reading import read_gradebook
from grader.lms.names import plain_id, words
from grader.student.lessons.generated import QuestionGenerator

USUAL_QUESTIONS, MOST_QUESTIONS = 4, 50


@dataclass(frozen=True)
class PaperRequest:
    folder: Path
    roster: Path
    course: Course
    exercises: Sequence[str]
    questions: int | None
    seed: int | None
    """Where one of these three is not given, the folder's own is used."""


class Written(NamedTuple):
    students: int
    added: list[str]
    """The ids of those whom this run has added to an earlier one's."""
    seed: int
    set_aside: Mapping[str, Path]


def write_papers(request: PaperRequest) -> Written:
    folder = request.folder
    record = PaperRecord.read(folder) or PaperRecord(secrets.randbits(48))
    _take_options(request, record)
    exercises = [Exercise.load(request.course.root, id) for id in record.exercises]
    generators = {each.id: QuestionGenerator(each) for each in exercises}
    earlier = set(record.names)
    _add_students(request.roster, record.names)
    students = [Student(id, name) for id, name in record.names.items()]
    papers = draw_papers(students, generators, record.questions, record.seed, record.draws)

    table, made = key.as_table(papers), set(record.files)
    if not {*key.answers_in(folder / key.TABLE)} <= {*key.answers_in(folder / key.TABLE, table)}:
        # The old key may be in use. As a file that is not ours, it is set aside.
        made = {each for each in made if each[0] not in (key.TABLE, key.PAGE)}
    titles = {each.id: each.spec.title for each in exercises}
    files = [(key.TABLE, table), (key.PAGE, key.as_page(papers)), *pages.files(papers, titles)]
    done = writing.publish(folder, files, made, partial(record.save, folder))
    added = [id for id in record.names if earlier and id not in earlier]
    return Written(len(students), added, record.seed, done.set_aside)


def _take_options(request: PaperRequest, record: PaperRecord) -> None:
    ids = request.course.find_all(request.exercises)
    if not (ids or record.exercises):
        raise UsageError("Name an exercise to ask about, as in -e 1.")
    is_other = ids and record.exercises and set(ids) != set(record.exercises)
    if is_other or not set(record.exercises) <= set(request.course.ids):
        raise UsageError(
            f"{request.folder} holds the papers for {' and '.join(record.exercises)}. Nothing was "
            "changed. To add students, name just those exercises, in the same course. Give any "
            "other paper its own folder."
        )
    if request.questions and request.questions > MOST_QUESTIONS:
        raise UsageError(f"--questions may be {MOST_QUESTIONS} at most.")
    record.exercises = record.exercises or list(ids)
    record.questions = request.questions or record.questions or USUAL_QUESTIONS
    if request.seed not in (None, record.seed):
        record.seed, record.draws = request.seed or 0, {}


def _add_students(roster: Path, names: dict[str, str]) -> None:
    """A student keeps their id, and so their paper, even if a spreadsheet has respelled it."""
    book = read_gradebook(roster)
    counts = Counter(row.id for row in book.rows)
    for row in (row for row in reversed(book.rows) if counts[row.id] > 1):
        twice = f'"{row.id}" is listed twice. Remove a row, or give each an id of their own.'
        book.table.fail(row.line, twice)
    respelled = {plain_id(id): id for id in names if id not in counts}
    absent = {name: id for id, name in names.items() if id not in counts and name != id}
    renumbered = []
    for row in book.rows:
        id = row.id if row.id in names else respelled.pop(plain_id(row.id), row.id)
        if _is_someone_else(row.name, names.get(id, "")):
            book.table.fail(
                row.line,
                f'the paper for "{id}" is {names[id]}\'s. Give {row.name} an id of their own.',
            )
        if id not in names and row.name and row.name in absent:
            renumbered.append(row)
        names[id] = row.name or names.get(id, "")
    if len(renumbered) > 1:  # One could be a namesake.
        first = renumbered[0]
        book.table.fail(
            first.line,
            f'{first.name} already has a paper, under the id "{absent[first.name]}". Use the '
            "roster that these papers were made from, and add any late student to it.",
        )


def _is_someone_else(name: str, known: str) -> bool:
    """A name may be corrected, turned round or added to."""
    own, others = set(words(name)), set(words(known))
    return not (own <= others or others <= own or nearest(name, [known]))
