"""Why a function cannot be called, from the source alone: safe to say about a hidden check.

Each answer completes the sentence "Your code ...".
"""

import ast
from collections.abc import Sequence

from grader.course.exercise import Exercise
from grader.errors import counted, nearest
from grader.languages.source import Submission
from grader.program.loading import Problem


def undefined(
    name: str, submission: Submission, exercise: Exercise, problems: Sequence[Problem]
) -> str:
    main = submission.main
    if near := _near_name(name, submission, exercise):
        return f"does not define {_spelled(name, exercise)}. {near}"
    for statement in () if main.is_java else submission.tree.body:
        for node in ast.walk(statement):
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name == name:
                place = main.place(node.lineno)
                if node is not statement:
                    return f"defines {name} inside something else, at {place}. Unindent it"
                if any(problem.line == node.lineno for problem in problems):
                    return f"could not define {name} at {place}. The warning says why"
    wanted = exercise.wanted.get(name)
    return f"does not define {_spelled(name, exercise)}. Add {wanted.signature if wanted else 'it'}"


def unwritten(name: str, submission: Submission, exercise: Exercise) -> str | None:
    own, wanted = submission.definitions.get(name), exercise.wanted.get(name)
    if not (own and own.stub and wanted and not wanted.stub):
        return None
    fix = _near_name(name, submission, exercise) or "Write it"
    return f"has no body yet for {own.name}, at {submission.main.place(own.line)}. {fix}"


def wrong_arity(name: str, given: int, submission: Submission, exercise: Exercise) -> str | None:
    own, wanted = submission.definitions.get(name), exercise.wanted.get(name)
    if exercise.is_java and wanted:  # The types may be what is wrong.
        place = f" {own.signature} at {submission.main.place(own.line)}" if own else " it"
        return f"defines{place}, which cannot be called as {wanted.signature}. Declare it so"
    # If the reference would refuse the call too, the test is looking for that TypeError.
    if own is None or own.accepts(given) or (wanted and not wanted.accepts(given)):
        return None
    place = submission.main.place(own.line)
    arguments = counted(given, "argument")
    fix = f"Give it the parameters {wanted.signature}" if wanted else "Change its parameters"
    return f"defines {own.signature} at {place}, but it is called with {arguments}. {fix}"


def _near_name(name: str, submission: Submission, exercise: Exercise) -> str | None:
    others = {
        other: each
        for other, each in submission.definitions.items()
        if other not in exercise.wanted and other != name and not each.stub
    }
    if near := nearest(name, others):
        place = submission.main.place(others[near].line)
        return f"There is a {others[near].name} at {place}: rename it to {_spelled(name, exercise)}"
    return None


def _spelled(name: str, exercise: Exercise) -> str:
    return exercise.wanted[name].name if name in exercise.wanted else name
