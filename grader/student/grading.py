"""Grades one student's work, in a workspace or a handout, with their answers to the questions."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from grader import restart
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.submissions import answers
from grader.errors import UsageError, describe_failure
from grader.feedback.grading import Grade
from grader.results import Progress, Result
from grader.sandbox import standby
from grader.student import own_work, progress

if TYPE_CHECKING:
    from grader.judge.entry import Judge
    from grader.judge.handout_steps import HandoutJudge


def result_of(
    course: Course,
    id: str,
    file: Path | None,
    seed: int,
    with_advice: bool = True,
    with_lines: bool = True,
    has_others: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Without `file`, it grades the student's own, and notes the score in their folder.

    `has_others` says that `file` is a folder that answers other exercises too. `on_progress`
    gets the first time-out and, if points are lost, the result as soon as its score is known.
    """
    exercise = Exercise.load(course.root, id)
    before = None if file else progress.state(exercise)

    def with_answers(result: Result) -> Result:
        if not exercise.spec.questions:
            return result
        return answers.add_to(result, exercise, own_work.answer_files(file, exercise, course))

    def tell(news: Progress) -> None:
        if on_progress:
            on_progress(with_answers(news) if isinstance(news, Result) else news)

    try:
        with _judge_for(exercise, course, seed) as judge:
            try:
                fetch = own_work.fetch_among_others if has_others else own_work.fetch
                submission = fetch(file, exercise, course)
                result = judge.run(Grade(submission, with_advice, with_advice and with_lines), tell)
            except Rejected as rejected:
                result = rejected.result(judge.blank)
    except UsageError:
        raise
    except Exception as error:
        spec = exercise.spec
        return Result.of_failure(id, spec.title, spec.max_score, describe_failure(error))
    result = with_answers(result)
    if before:
        progress.record(exercise, result, before)
    return result


@contextlib.contextmanager
def _judge_for(exercise: Exercise, course: Course, seed: int) -> Iterator["Judge | HandoutJudge"]:
    if exercise.is_handed_out:
        if standby.dismiss():  # This process is the judge after all, so it needs the hash seed.
            restart.if_unfit()
        from grader.sandbox.choice import open_sandbox

        # It starts up during the import.
        with open_sandbox(course.private_folders, exercise.needs) as sandbox:
            from grader.judge.handout_steps import HandoutJudge

            yield HandoutJudge(exercise, sandbox)
    else:
        from grader.judge.entry import Judge

        with Judge(exercise, seed) as judge:
            yield judge
