"""Picks each student's quiz questions at random. The same seed gives the same questions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.classroom.marks import Student
from grader.errors import UsageError
from grader.student.lessons.generated import GeneratedQuestion, QuestionGenerator

_MAX_TRIES = 200


class NumberedQuestion(NamedTuple):
    """A question, with its number on the student's printed quiz and the id of its exercise."""

    number: int
    exercise: str
    question: GeneratedQuestion


Papers = Mapping[Student, Sequence[NumberedQuestion]]


def draw_papers(
    students: Sequence[Student],
    generators: Mapping[str, QuestionGenerator],
    count: int,
    seed: int,
    earlier_draws: Mapping[str, int],
) -> tuple[Papers, dict[str, int]]:
    """Pick a different quiz (*paper*) for each student, with `count` questions per exercise.

    `generators` has each exercise's question generator. If a paper is the same as another
    student's, it is drawn again. Return the papers, and how many redraws each student id needed.
    Pass those numbers as `earlier_draws` in a later run, and these students keep their papers even
    if other students are added.
    """
    papers = {}
    draws = dict(earlier_draws)
    taken = set()
    for student in sorted(students, key=lambda each: (each.id not in earlier_draws, each.id)):
        for draw in range(draws.get(student.id, 0), _MAX_TRIES):
            paper = list(_draw_paper(generators, count, f"{seed}/{student.id!a}/{draw}"))
            calls = tuple(each.question.call for each in paper)
            if calls not in taken:
                break
        else:
            raise UsageError("There are too few different pages for this class. Raise --questions.")
        taken.add(calls)
        papers[student] = paper
        draws[student.id] = draw
    return {student: papers[student] for student in students}, draws


def _draw_paper(
    generators: Mapping[str, QuestionGenerator], count: int, seed: str
) -> Iterator[NumberedQuestion]:
    for index, (id, generator) in enumerate(generators.items()):
        questions = _draw_distinct_questions(generator, count, f"{seed}/{id}")
        for number, question in enumerate(questions, start=index * count + 1):
            yield NumberedQuestion(number, id, question)


def _draw_distinct_questions(
    generator: QuestionGenerator, count: int, seed: str
) -> list[GeneratedQuestion]:
    by_call: dict[str, GeneratedQuestion] = {}
    for attempt in range(count + _MAX_TRIES):
        question = generator.make(len(by_call), f"{seed}/{attempt}")
        by_call.setdefault(question.call, question)
        if len(by_call) == count:
            return list(by_call.values())
    raise UsageError(f"There are not {count} different questions for one page. Lower --questions.")
