"""Grades one student's code and their answers to the lesson's questions.

The work may be in a workspace or in a handout.
"""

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


def grade_work(
    course: Course,
    id: str,
    file: Path | None,
    seed: int,
    with_feedback: bool = True,
    with_lines: bool = True,
    has_other_exercises: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Grade a student's work on one exercise, and return the result.

    If `file` is None, grade the work in the workspace or handout that the current folder is in, and
    save the score there. `has_other_exercises` means that `file` is a folder that also holds work
    on other exercises. `on_progress` is called before grading ends: when a check first times out,
    and when a score below full marks is final.

    An invalid course raises UsageError. If the grader itself fails, the result has no score.
    """
    exercise = Exercise.load(course.root, id)
    checksums = None if file else progress.current_checksums(exercise)

    def add_answers(result: Result) -> Result:
        if not exercise.spec.questions:
            return result
        return answers.add_to(result, exercise, own_work.answer_files(file, exercise, course))

    def forward_progress(update: Progress) -> None:
        if on_progress:
            on_progress(add_answers(update) if isinstance(update, Result) else update)

    try:
        with _open_judge(exercise, course, seed) as judge:
            try:
                if file and has_other_exercises:
                    submission = own_work.read_from_mixed_folder(file, exercise, course)
                else:
                    submission = own_work.read_submission(file, exercise, course)
                job = Grade(submission, with_feedback, with_lines=with_feedback and with_lines)
                result = judge.run(job, forward_progress)
            except Rejected as rejected:
                result = rejected.result(judge.blank)
    except UsageError:
        raise
    except Exception as error:
        spec = exercise.spec
        return Result.of_failure(id, spec.title, spec.max_score, describe_failure(error))
    result = add_answers(result)
    if checksums:
        progress.save_score(exercise, result, checksums)
    return result


@contextlib.contextmanager
def _open_judge(exercise: Exercise, course: Course, seed: int) -> Iterator["Judge | HandoutJudge"]:
    """Open and yield the judge for an exercise.

    An exercise in a handout has no suite, so it gets a `HandoutJudge`, which works in this process.
    """
    if exercise.is_handed_out:
        # A handout is graded in this process. If `__main__.py` started a worker instead of
        # restarting, this process still lacks the fixed hash seed, and must restart now.
        if standby.dismiss():
            restart.if_needed()
        from grader.sandbox.choice import open_sandbox

        # The sandbox is opened first, so that it starts up while the slow import runs.
        with open_sandbox(course.private_folders, exercise.needs) as sandbox:
            from grader.judge.handout_steps import HandoutJudge

            yield HandoutJudge(exercise, sandbox)
    else:
        from grader.judge.entry import Judge

        with Judge(exercise, seed) as judge:
            yield judge
