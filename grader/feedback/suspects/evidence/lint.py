"""Finds lines that look wrong by themselves, and keeps those that the failing runs bear out.

The warnings come from pyflakes, from Python's compiler, and from a few patterns of our own.
"""

import ast
import warnings
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import EditableFile
from grader.feedback.suspects.edits.guards import is_in_place_call
from grader.feedback.suspects.evidence.model import Observation, Strength
from grader.feedback.suspects.nodes import FunctionNode
from grader.feedback.suspects.patches import SearchState
from grader.feedback.suspects.problem import RepairProblem
from grader.feedback.suspects.questions import question_about, quote

_Warning = tuple[int, Strength, str, str]
"""The line, strength, fact and question of an observation."""

_PURE_FUNCTIONS = {
    "sorted", "reversed", "max", "min", "abs", "sum", "len", "int", "str", "list", "tuple", "round",
}  # fmt: skip
_PURE_METHODS = {"replace", "strip", "lower", "upper", "split", "join", "copy", "count", "union"}
_HARMLESS_WARNINGS = ("escape sequence", "assertion is always true")
"""The compiler's warnings about things that cannot make an answer wrong."""
_PYFLAKES_WARNINGS = {
    "UndefinedName": (
        Strength.IS_A_BUG,
        "`{}` is not defined anywhere that this line can see.",
        "Where should it get its value from? Is it spelled the same way there?",
    ),
    "UnusedVariable": (
        Strength.IS_ODD,
        "This line sets `{}`, and nothing ever reads it.",
        "Which variable did you mean to set, or where did you mean to use this one?",
    ),
    "RedefinedWhileUnused": (
        Strength.IS_A_BUG,
        "This is a second definition of `{}`, and it replaces the first.",
        "Which of the two do you want?",
    ),
    "MultiValueRepeatedKeyLiteral": (
        Strength.IS_ODD,
        "This dictionary has the same key twice, and keeps only the last value.",
        "Which keys did you mean?",
    ),
}
"""What to say for each of the warnings of pyflakes that is used, by the name of its class."""


def observations(problem: RepairProblem, search: SearchState) -> Iterator[Observation]:
    """Yield an observation for each warning that the failing runs bear out.

    A failing run must have executed the line. A line that passing runs execute too may be harmless,
    so an edit there must also have fixed a test case.
    """
    runs = search.original_runs
    in_failing_runs = frozenset().union(*(each.lines for each in runs.failing))
    in_passing_runs = frozenset().union(*(each.lines for each in runs.passing))
    raised_at = frozenset().union(*(each.raised_at for each in runs.failing))
    telling = (in_failing_runs - in_passing_runs) | raised_at | search.helpful_lines
    for file in sorted({file for file, _ in in_failing_runs} & problem.sources.keys()):
        code = problem.code_of(file)
        for kind, warning in (*_from_pyflakes(code), *_from_compiler(code), *_from_patterns(code)):
            # A run may not have got as far as an undefined name, even if it was on that line.
            needed = raised_at if kind == "UndefinedName" else telling
            places = {(file, line) for line in _lines(code, warning[0])}
            if places.isdisjoint(needed):
                continue
            seen = Observation(file, *warning)
            # The compiler also warns of code that works, such as `n is 0`.
            is_unconfirmed = places.isdisjoint(raised_at | search.helpful_lines)
            if kind == "SyntaxWarning" and raised_at and is_unconfirmed:
                seen = seen._replace(strength=Strength.IS_ODD)
            yield seen


def _lines(code: EditableFile, line: int) -> range:
    """Return the lines of the function's body if a line starts a function, or else that line."""
    for each in code.statements:
        if isinstance(each, FunctionNode) and each.lineno == line:
            return range(each.body[0].lineno, (each.end_lineno or 0) + 1)
    return range(line, line + 1)


def _from_pyflakes(code: EditableFile) -> Iterator[tuple[str, _Warning]]:
    from pyflakes.checker import Checker

    # pyflakes adds attributes to the nodes, so it does not get the tree that others share.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        messages = Checker(ast.parse(code.text)).messages
    for message in messages:
        if (kind := type(message).__name__) in _PYFLAKES_WARNINGS:
            strength, fact, question = _PYFLAKES_WARNINGS[kind]
            yield kind, (message.lineno, strength, fact.format(*message.message_args), question)


def _from_compiler(code: EditableFile) -> Iterator[tuple[str, _Warning]]:
    """Yield Python's own warnings, such as the one for `is` with a literal."""
    for line, text in compiler_warnings(code.text).items():
        yield "SyntaxWarning", (line, Strength.IS_A_BUG, text, "What did you mean this line to do?")


def compiler_warnings(text: str) -> dict[int, str]:
    """Return a sentence for each line of some code that Python's compiler warns of."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", SyntaxWarning)
        compile(text, "<submission>", "exec", dont_inherit=True)
    sentences = {}
    for each in caught:
        message = str(each.message)
        if not any(each in message for each in _HARMLESS_WARNINGS):
            ending = "" if message.endswith(("?", ".")) else "."
            sentences[each.lineno] = f"Python warns: {message}{ending}"
    return sentences


def _from_patterns(code: EditableFile) -> Iterator[tuple[str, _Warning]]:
    for node, parent in code.parent.items():
        if not isinstance(node, ast.expr) or not code.function_of(node):
            continue
        if isinstance(parent, ast.Expr):
            if not _has_no_effect(node):
                continue
            fact = f"`{quote(code, node)}` has no effect."
            question = "What should be different after this line? Where does its result go?"
        elif is_in_place_call(node) and not _is_own_method(code, node):
            fact = f"`{quote(code, node)}` gives None, and this line uses that."
            question = "What does that method change, and what did you want from this call?"
        elif _is_tested_function(code, node, parent):
            fact = f"This line tests the function `{quote(code, node)}` itself."
            question = "Did you mean to test what it returns?"
        elif _has_constant_side(code, node):
            fact = f"One side of `{quote(code, node)}` is always true."
            question = question_about(code, node, "each-side")
        else:
            continue
        yield "pattern", (node.lineno, Strength.IS_A_BUG, fact, question)


def _has_no_effect(node: ast.expr) -> bool:
    """Return whether an expression that is a whole statement computes a value and drops it."""
    match node:
        case ast.Call(ast.Name(name), arguments):
            has_only_values = not any(isinstance(each, ast.Call) for each in arguments)
            return name in _PURE_FUNCTIONS and has_only_values
        case ast.Call(ast.Attribute(ast.Name(), name)):
            return name in _PURE_METHODS
    return isinstance(node, (ast.Compare, ast.BinOp, ast.UnaryOp, ast.Attribute))


def _is_own_method(code: EditableFile, call: ast.expr) -> bool:
    return isinstance(call, ast.Call) and getattr(call.func, "attr", "") in code.functions


def _is_tested_function(code: EditableFile, node: ast.expr, parent: ast.AST) -> bool:
    """Return whether a node is the name of one of the student's functions, used as a condition."""
    if not isinstance(node, ast.Name) or node.id not in code.functions:
        return False
    is_tested = code.is_condition(node) or isinstance(parent, (ast.Compare, ast.UnaryOp))
    return is_tested and node.id not in code.variables_at(node)


def _has_constant_side(code: EditableFile, node: ast.expr) -> bool:
    """Return whether a node is a condition such as `x == 1 or 2`."""
    match node:
        case ast.BoolOp(ast.Or(), [ast.Compare(), *_, ast.Constant(value)]):
            return bool(value) and code.is_condition(node)
    return False
