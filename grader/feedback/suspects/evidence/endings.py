"""Finds functions that cannot be called, are unwritten, give back the wrong thing or never end."""

import ast
from collections.abc import Iterator

from grader.causes import CauseKind
from grader.course.calls import literal
from grader.course.languages.python.outline import is_stub
from grader.feedback.suspects.editable_file import EditableFile
from grader.feedback.suspects.evidence.model import Observation, Strength
from grader.feedback.suspects.localisation import FaultEvidence
from grader.feedback.suspects.nodes import FunctionNode
from grader.feedback.suspects.problem import RepairProblem
from grader.feedback.suspects.questions import question_about, quote
from grader.points import total

_UNWRITTEN = ("`{}` has no body yet.", "What should it do for the smallest input?")
_UNCALLABLE: dict[CauseKind, tuple[str, str]] = {
    "unwritten": _UNWRITTEN,
    "nested": (
        "`{}` is defined inside something else, so the checks cannot call it.",
        "How far should this line be indented?",
    ),
    "parameters": (
        "`{}` does not take the arguments that the checks give it.",
        "Which parameters does the task ask for?",
    ),
    "undefined": (
        "The checks call `{}`, and this definition has another name.",
        "How exactly does the task spell it?",
    ),
}
"""The fact and the question for each reason why a function could not be called."""
_TYPE_WORDS: dict[type, str] = {
    **{int: "a number", float: "a number"},
    **{bool: "True or False", str: "a text", list: "a list", tuple: "a tuple"},
    **{set: "a set", dict: "a dictionary"},
}


def observations(problem: RepairProblem, runs: FaultEvidence) -> Iterator[Observation]:
    """Yield an observation for each function that did not give an answer of the right kind."""
    yield from _uncallable_functions(problem)
    yield from _answer_of_wrong_type(problem, runs)
    if not runs.failing:
        return
    for file in problem.sources:
        code = problem.code_of(file)
        nones = {
            line for run in runs.failing for name, line in run.returned_none_at if name == file
        }
        yield from _unwritten_helpers(file, code, runs)
        if problem.checks_lost_to_none:
            yield from _returns_of_none(problem, file, nones)
        late = {line for name, line in runs.failing[0].late_lines if name == file}
        if problem.program_loops and (loop := _endless_loop(code, late)):
            fact = "This loop was still running when its time was up."
            question = question_about(code, loop, "endless")
            yield Observation(file, loop.lineno, Strength.IS_A_SYMPTOM, fact, question)


def _uncallable_functions(problem: RepairProblem) -> Iterator[Observation]:
    for cause in dict.fromkeys(check.cause for check in problem.result.failures):
        if cause and cause.kind in _UNCALLABLE and (location := problem.location_of(cause.place)):
            fact, question = _UNCALLABLE[cause.kind]
            yield Observation(*location, Strength.IS_UNWRITTEN, fact.format(cause.name), question)


def _unwritten_helpers(file: str, code: EditableFile, runs: FaultEvidence) -> Iterator[Observation]:
    """Yield the functions and methods without a body that a failing run called."""
    executed = {line for run in runs.failing for name, line in run.lines if name == file}
    for name, function in code.functions.items():
        has_run = (
            function.body[-1].lineno in executed and function.body[-1].lineno > function.lineno
        )
        if has_run and is_stub(function.body) and name != "__init__":
            fact, question = _UNWRITTEN
            yield Observation(
                file, function.lineno, Strength.IS_UNWRITTEN, fact.format(name), question
            )


def _returns_of_none(problem: RepairProblem, file: str, lines: set[int]) -> Iterator[Observation]:
    """Yield the functions that ended without a value at one of these lines, and should not have.

    Such a function is one whose value is used by the checks or by the student's own code.
    """
    code = problem.code_of(file)
    for name, function in code.functions.items():
        own = [each for each in code.statements if code.function_of(each) is function]
        ends = [each for each in own if each.lineno in lines]
        wanted = problem.exercise.wanted.get(name)
        if is_stub(function.body) or not ends:
            continue
        if not (_is_value_used(code, name) or (wanted and wanted.returns_value)):
            continue
        if not any(isinstance(each, ast.Return) and each.value for each in ends):
            last = own[-1].end_lineno or function.lineno
            fact = f"For some input, `{name}` reaches its end and returns None."
            question = "Which path through it has no `return` with a value?"
            lost = total(each.max_score for each in problem.checks_lost_to_none)
            yield Observation(file, last, Strength.IS_A_SYMPTOM, fact, question, lost)


def _is_value_used(code: EditableFile, function: str) -> bool:
    """Return whether the file computes with, or returns, what a call of this function gives."""
    users = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Assign, ast.GeneratorExp, ast.ListComp)
    return any(
        isinstance(node, ast.Call)
        and code.text_of(node.func).rpartition(".")[2] == function
        and isinstance(parent, users)
        for node, parent in code.parent.items()
    )


def _answer_of_wrong_type(problem: RepairProblem, runs: FaultEvidence) -> Iterator[Observation]:
    """Yield the `return` that gave the counterexample's answer, if that has the wrong type."""
    found, file = problem.result.counterexample, problem.exercise.file
    if not found or found.cause.kind != "wrong-answer" or not runs.failing:
        return
    expected, actual = map(_type_in_words, (found.attempt.expected, found.attempt.actual))
    code = problem.code_of(file)
    function = code.functions.get(found.attempt.function)
    if not (expected and actual and function) or expected == actual:
        return
    returns = [
        each
        for each in code.statements
        if isinstance(each, ast.Return)
        and code.function_of(each) is function
        and (file, each.lineno) in runs.failing[0].lines
    ]
    if len(returns) == 1 and (value := returns[0].value):
        fact = f"This line returns {actual}, and the task asks for {expected}."
        question = f"What is `{quote(code, value)}` here, and where does it come from?"
        yield Observation(file, returns[0].lineno, Strength.IS_A_SYMPTOM, fact, question)


def _type_in_words(shown: str) -> str:
    """Return the type of a value that a report shows, such as "a list", or "" if it is unclear."""
    try:
        value = literal(shown)
    except ValueError:
        return ""
    is_list_of_choices = type(value) is tuple and not shown.startswith("(")
    return "" if is_list_of_choices else _TYPE_WORDS.get(type(value), "")


def _endless_loop(code: EditableFile, late_lines: set[int]) -> ast.While | None:
    """Return the outermost `while` loop that was still going round late in a run that was stopped.

    A loop does not count if its function was still being called, as in a recursion that is slow.
    """
    for loop in code.statements:
        if isinstance(loop, ast.While) and loop.lineno in late_lines:
            function = code.function_of(loop)
            if isinstance(function, FunctionNode) and not _starts_in(function, loop, late_lines):
                return loop
    return None


def _starts_in(function: FunctionNode, loop: ast.While, lines: set[int]) -> bool:
    """Return whether a function's top-level statements before a loop ran one of these lines."""
    earlier = (each for each in function.body if (each.end_lineno or 0) < loop.lineno)
    return any(each.lineno in lines for each in earlier)
