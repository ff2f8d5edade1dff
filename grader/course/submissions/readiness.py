"""Recognises work that has not been started, and tells the student how to begin."""

import ast
from dataclasses import replace

from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.languages.base import Definitions
from grader.course.languages.python.outline import outline
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.languages.source import Rejected, Source
from grader.course.submissions.model import Submission
from grader.errors import nearest


def is_blank_work(source: Source, definitions: Definitions, exercise: Exercise) -> bool:
    """Return whether a file has no code, or has stubs and finishes no function that is asked for.

    A function with a misspelt name counts as finished. This never changes a score: blank work is
    graded too, and is reported as not started only if no check passes.
    """
    written = exercise.language.names_written(source.text, definitions)
    if written is None:
        return True
    if not any(name in definitions and definitions[name].stub for name in exercise.wanted):
        return False
    return not any(
        name in written or nearest(name, written & definitions.keys()) for name in exercise.wanted
    )


def with_doubts_about_stubs(source: Source, definitions: Definitions, exercise: Exercise) -> Source:
    """Return the source with a warning for each answer that a stub further down replaces."""
    stubs = [name for name in exercise.wanted if name in definitions and definitions[name].stub]
    if not (stubs and language_of(source).has_top_level):
        return source
    doubts = []
    for statement in parse_or_empty(source.text).body:
        for name, own in outline(ast.Module([statement], [])).items():
            if name in stubs and not own.stub:
                doubts.append(
                    f"{source.name}: {name} is written at {source.place(own.line)}, but the "
                    f"unwritten {name} at {source.place(definitions[name].line)} replaces it, and "
                    "is the one that is graded. Delete the unwritten one."
                )
    return replace(source, warnings=(*source.warnings, *doubts), doubts=(*source.doubts, *doubts))


def require_started(submission: Submission, exercise: Exercise) -> Submission:
    """Return the submission, or raise Rejected if the student has not started writing it.

    This is for commands that call the student's functions without running any checks.
    """
    if submission.is_blank:
        raise rejection_if_nothing_passes(submission, exercise)
    return submission


def rejection_if_nothing_passes(submission: Submission, exercise: Exercise) -> Rejected:
    """Return the error that explains why a submission passes no check.

    This is for work in which one of several files cannot be parsed, or which has not been started.
    In the second case, the message tells the student how to begin.
    """
    if submission.broken:
        return next(iter(submission.broken.values()))
    main = submission.main
    exercise = exercise.written_in(language_of(main))
    places = []
    for name, wanted in exercise.wanted.items():
        if stub := submission.definitions.get(name):
            places.append(f"{wanted.signature} at {main.place(stub.line)}")
        else:
            places.append(wanted.signature)
    where = f"write {' and '.join(places)}" if places else "write your answer"
    if exercise.spec.is_notebook:
        where = "answer its questions in Jupyter. Save it before you grade it"
    hint = f" To begin: {exercise.spec.hints[0]}" if exercise.spec.hints else ""
    files = ", ".join([main.name, *exercise.parts[1:]])
    if submission.shown_folder:
        files += f" in {submission.shown_folder}"
    return Rejected("not-started", f"Open {files} and {where}.{hint}", main.name, source=main)
