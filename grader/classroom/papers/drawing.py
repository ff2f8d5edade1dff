"""Draws each student's questions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.classroom.marks import Student
from grader.errors import UsageError
from grader.student.lessons.generated import GeneratedQuestion, QuestionGenerator

_TRIES = 200


class Numbered(NamedTuple):
    number: int
    exercise: str
    question: GeneratedQuestion


Papers = Mapping[Student, Sequence[Numbered]]


def draw_papers(
    students: Sequence[Student],
    generators: Mapping[str, QuestionGenerator],
    count: int,
    seed: int,
    draws: dict[str, int],
) -> Papers:
    """No two students get the same questions in the same order.

    `draws` says which draw each student got, and is filled in. A student who has one keeps it.
    """
    papers, given = {}, set()
    for student in sorted(students, key=lambda each: (each.id not in draws, each.id)):
        for attempt in range(draws.get(student.id, 0), _TRIES):
            paper = list(_paper(generators, count, f"{seed}/{student.id!a}/{attempt}"))
            if (calls := tuple(each.question.call for each in paper)) not in given:
                break
        else:
            raise UsageError("There are too few different pages for this class. Raise --questions.")
        given.add(calls)
        papers[student], draws[student.id] = paper, attempt
    return {student: papers[student] for student in students}


def _paper(
    generators: Mapping[str, QuestionGenerator], count: int, seed: str
) -> Iterator[Numbered]:
    for place, (id, generator) in enumerate(generators.items()):
        questions = _questions(generator, count, f"{seed}/{id}")
        for number, question in enumerate(questions, start=place * count + 1):
            yield Numbered(number, id, question)


def _questions(generator: QuestionGenerator, count: int, seed: str) -> list[GeneratedQuestion]:
    found: dict[str, GeneratedQuestion] = {}
    for attempt in range(count + _TRIES):
        made = generator.make(len(found), f"{seed}/{attempt}")
        found.setdefault(made.call, made)
        if len(found) == count:
            return list(found.values())
    raise UsageError(f"There are not {count} different questions for one page. Lower --questions.")
