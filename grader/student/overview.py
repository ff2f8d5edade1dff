"""How far a student is with each exercise, and which to do next."""

from typing import Any

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.submissions import answers
from grader.course.submissions.intake import from_path
from grader.points import rounded
from grader.results import Result
from grader.student import progress
from grader.student.own_work import answer_files
from grader.student.workspace import own_file

ExerciseStatus = dict[str, Any]
"""As `grade list --format json` has it."""
_WORDS = {"missing": "", "not_started": "not started", "started": "started"}


def describe(course: Course) -> list[ExerciseStatus]:
    return [_entry(Exercise.load(course.root, id), course) for id in course.ids]


def _entry(exercise: Exercise, course: Course) -> ExerciseStatus:
    spec = exercise.spec
    blank = Result(exercise.id, spec.title, "graded", spec.points, ())
    replies = answers.add_to(blank, exercise, answer_files(None, exercise, course)).questions
    has_checks = _has_checks(exercise)
    return {
        "exercise": exercise.id,
        "title": spec.title,
        "max_score": rounded(spec.max_score),
        "progress": _progress(exercise, course),
        "score": (known := progress.load(exercise)).score,
        "done": known.is_done and has_checks,
        "checked": has_checks,
        "questions": len(replies),
        "questions_right": sum(reply.outcome == "right" for reply in replies),
    }


def _has_checks(exercise: Exercise) -> bool:
    """A handout may have nothing to try a file on."""
    if not exercise.is_handed_out:
        return True
    return bool(exercise.handout.shares or exercise.handout.practice["cases"])


def status_text(entry: ExerciseStatus) -> str:
    if (score := entry["score"]) is None:
        return _WORDS[entry["progress"]]
    if score == entry["max_score"]:
        return "done"
    if not entry["checked"]:
        return "nothing was checked"
    return "passes here" if entry["done"] else f"{score:g} so far"


def to_do_next(entries: list[ExerciseStatus]) -> ExerciseStatus | None:
    """The last that was started and is not done, else the first that is not done."""
    waiting = [each for each in entries if each["progress"] != "missing" and not each["done"]]
    started = [each for each in waiting if each["progress"] == "started"]
    return started[-1] if started else next(iter(waiting), None)


def _progress(exercise: Exercise, course: Course) -> str:
    file = own_file(exercise)
    if file is None:
        return "missing"
    try:
        submission = from_path(file, exercise, course)
        return "not_started" if submission.looks_unstarted and not submission.broken else "started"
    except Rejected as rejected:
        return rejected.status if rejected.status in _WORDS else "started"
