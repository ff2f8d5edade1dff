"""Draws each student's questions, and writes the pages and the key."""

import json
import secrets
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grader import writing
from grader.classroom.file_names import file_stems
from grader.classroom.marks import Student
from grader.classroom.outputs.folder import PAPERS
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.lessons import pages
from grader.lessons.generated import GeneratedQuestion, QuestionGenerator
from grader.lms.csv_writing import Cell, as_csv
from grader.lms.gradebook_reading import read_gradebook

KEY, ALL, EACH = "key.csv", "print-all.html", "students"
FORMAT = 1
MOST_QUESTIONS = 50
_COLUMNS = "student_id", "exercise", "question", "call", "answer"
_TRIES = 200
_TEMPLATE = Path(__file__).with_name("templates") / "paper.html"

Paper = dict[str, list[GeneratedQuestion]]
"""By the exercise."""


class Written(NamedTuple):
    students: int
    seed: int
    set_aside: Mapping[str, Path]


def write_papers(
    folder: Path, roster: Path, exercises: Sequence[Exercise], count: int, seed: int | None
) -> Written:
    """A second run gives the same pages. A key that would change is kept: it may be in use."""
    if count > MOST_QUESTIONS:
        raise UsageError(f"--questions may be {MOST_QUESTIONS} at most.")
    generator = {each.id: QuestionGenerator(each) for each in exercises}
    students, (last_seed, made, draws) = _students(roster), _remembered(folder)
    seed = next(each for each in (seed, last_seed, secrets.randbits(48)) if each is not None)
    draws = draws if seed == last_seed else {}
    papers = dict(_papers(students, generator, count, seed, draws))
    key = as_csv(_COLUMNS, _key_rows(papers))
    if not {*(writing.read(folder / KEY) or b"").splitlines()} <= {*key.splitlines()}:
        made = {each for each in made if each[0] != KEY}

    def remember(now: writing.Made) -> None:
        note = {"format": FORMAT, "seed": seed, "draws": draws, "files": sorted(now)}
        writing.replace(folder / PAPERS, json.dumps(note).encode())

    def page(some: Sequence[Student]) -> bytes:
        titles = {each.id: each.spec.title for each in exercises}
        return pages.render(
            _TEMPLATE, papers=[(s, papers[s]) for s in some], titles=titles
        ).encode()

    stems = file_stems(each.id for each in students)
    files = [(KEY, key), (ALL, page(students))]
    files += ((f"{EACH}/{stems[each.id]}.html", page([each])) for each in students)
    done = writing.publish(folder, files, made, remember)
    return Written(len(students), seed, done.set_aside)


def _students(roster: Path) -> list[Student]:
    book = read_gradebook(roster)
    counts = Counter(each.id for each in book.rows)
    for person in (each for each in reversed(book.rows) if counts[each.id] > 1):
        twice = f'"{person.id}" is listed twice. Remove a row, or give each an id of their own.'
        book.table.fail(person.line, twice)
    return [Student(each.id, each.name, "") for each in book.rows]


def _remembered(folder: Path) -> tuple[int | None, writing.Made, dict[str, int]]:
    if (data := writing.read(folder / PAPERS)) is None:
        return None, set(), {}
    try:
        if (note := json.loads(data))["format"] > FORMAT:
            raise UsageError(f"{folder} was written by a newer Plygrade. Upgrade this one.")
        draws = {id: int(number) for id, number in dict(note["draws"]).items()}
        return int(note["seed"]), {(name, digest) for name, digest in note["files"]}, draws
    except (ValueError, LookupError, TypeError, RecursionError):
        raise UsageError(f"{folder / PAPERS} is damaged. Choose a new folder.") from None


def _papers(
    students: Sequence[Student],
    generator: Mapping[str, QuestionGenerator],
    count: int,
    seed: int,
    draws: dict[str, int],
) -> Iterator[tuple[Student, Paper]]:
    """No two students get the same questions in the same order.

    `draws` says which draw each student got, and is filled in. Who has one keeps it.
    """
    given = set()
    for student in sorted(students, key=lambda each: (each.id not in draws, each.id)):
        for attempt in range(draws.get(student.id, 0), _TRIES):
            paper_seed = f"{seed}/{student.id!a}/{attempt}"
            paper = {
                id: _questions(each, count, f"{paper_seed}/{id}") for id, each in generator.items()
            }
            if (calls := tuple(q.call for own in paper.values() for q in own)) not in given:
                break
        else:
            raise UsageError("There are too few different pages for this class. Raise --questions.")
        given.add(calls)
        draws[student.id] = attempt
        yield student, paper


def _questions(
    generator: QuestionGenerator, count: int, paper_seed: str
) -> list[GeneratedQuestion]:
    found: dict[str, GeneratedQuestion] = {}
    for attempt in range(count + _TRIES):
        made = generator.make(len(found), f"{paper_seed}/{attempt}")
        found.setdefault(made.call, made)
        if len(found) == count:
            return list(found.values())
    raise UsageError(f"There are not {count} different questions for one page. Lower --questions.")


def _key_rows(papers: Mapping[Student, Paper]) -> Iterator[list[Cell]]:
    for student, paper in sorted(papers.items(), key=lambda each: each[0].id):
        questions = ((id, each) for id, own in paper.items() for each in own)
        for number, (id, each) in enumerate(questions, start=1):
            answer = each.answer if type(each.answer) in (int, float) else each.key
            yield [student.id, id, number, each.call, answer]
