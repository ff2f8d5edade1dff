"""All that runs anyone's code for the pages. Each function here runs in a process of its own."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from grader.course import privacy, trust
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.results import Progress, Result
from grader.web.children import tell

if TYPE_CHECKING:
    from grader.student.lessons.generated import GeneratedQuestion

# What only some of them need is imported there: a page waits for each start.


def grade(course: Course, id: str) -> Result:
    """It tells of the first time-out, and of a lost score before it looks for the line."""
    from grader.student.grading import result_of

    def shown(result: Result) -> Result:
        return replace(result, course=trust.name_of(course)).for_student()

    def pass_on(news: Progress) -> None:
        tell(shown(news) if isinstance(news, Result) else news)

    return shown(result_of(course, id, None, 0, on_progress=pass_on))


def lesson(course: Course, id: str) -> list[dict[str, object]]:
    from grader.sandbox.choice import open_sandbox
    from grader.student.lessons.pages import run_lesson

    exercise = Exercise.load(course.root, id)
    with open_sandbox(course.private_folders, exercise.needs) as sandbox:
        return run_lesson(exercise, sandbox, privacy.is_reference_public(course))


def drill(course: Course, id: str, number: int) -> "GeneratedQuestion":
    from grader.student.lessons.generated import QuestionGenerator

    return QuestionGenerator(Exercise.load(course.root, id)).make(number, secrets.token_hex())


def steps(course: Course, id: str, call: str) -> dict[str, object]:
    from grader.student.lessons.pages import as_data
    from grader.student.stepping import follow

    title, trace, files = follow(course, Exercise.load(course.root, id), None, call)
    return {"call": title, "trace": as_data(trace), "files": files}


def reply(course: Course, id: str, game: int, moves: Sequence[int]) -> dict[str, object]:
    """The program's move, or what it did instead."""
    from grader.judge.checks.player import Forfeit, Player
    from grader.reports.wording import safe
    from grader.sandbox.choice import open_sandbox
    from grader.sandbox.program.sessions import PublicSession
    from grader.student import own_work

    exercise = Exercise.load(course.root, id)
    with open_sandbox(course.private_folders, exercise.needs) as sandbox:
        session = PublicSession(own_work.load(None, exercise, course, sandbox))
        try:
            choice = Player(session, exercise.spec.play[game]).explain(moves)
        except Forfeit as lost:
            return {
                "forfeit": lost.heading,
                "message": safe(lost.message),
                "call": lost.attempt.call,
            }
    values = [(each.move, safe(each.shown), each.call) for each in choice.values]
    whose = "you" if exercise.spec.play[game].gives == "value" else "MAX, who starts"
    return {"move": choice.move, "call": choice.call, "values": values, "whose": whose}
