"""Whether a file is in the right language, and whether it looks as if it has been started."""

from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected, Source
from grader.course.submissions.files import refuse
from grader.course.submissions.model import Submission
from grader.errors import nearest


def in_language(source: Source, exercise: Exercise) -> Source:
    if (language := source.language) not in exercise.forms:
        complaint = f"is {language.name}, and {exercise.id} takes only Python. Hand in a .py file"
        refuse(source.name, complaint, "wrong-format")
    return source


def is_blank_work(submission: Submission, exercise: Exercise) -> bool:
    """Whether no wanted function has a body yet, under its own name or a near one.

    This changes no score: such work is graded too, and is `not_started` only if no check passes.
    """
    own = submission.definitions
    if (written := exercise.language.names_given(submission.main.text, own)) is None:
        return True
    if not any(name in own and own[name].stub for name in exercise.wanted):
        return False
    return not any(
        name in written or nearest(name, written & own.keys()) for name in exercise.wanted
    )


def require_started(submission: Submission, exercise: Exercise) -> Submission:
    """For a command that calls the task's functions, and runs no checks. Raises Rejected."""
    if submission.is_blank:
        raise without_a_pass(submission, exercise)
    return submission


def without_a_pass(submission: Submission, exercise: Exercise) -> Rejected:
    """What to report if no check passes, for work that is unstarted or has a broken file."""
    if submission.broken:
        return next(iter(submission.broken.values()))
    main, found = submission.main, submission.definitions
    exercise = exercise.written_in(main.language)
    places = [
        wanted.signature + (f" at {main.place(found[name].line)}" if name in found else "")
        for name, wanted in exercise.wanted.items()
    ]
    where = f"write {' and '.join(places)}" if places else "write your answer"
    hint = f" To begin: {exercise.spec.hints[0]}" if exercise.spec.hints else ""
    files = ", ".join([main.name, *exercise.parts[1:]])
    if submission.shown_folder:
        files += f" in {submission.shown_folder}"
    return Rejected("not-started", f"Open {files} and {where}.{hint}", main.name, source=main)
