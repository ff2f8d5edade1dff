"""Writes the question about a suspect line, with the student's own names and values in it.

Every word that is filled in comes from the student's source text, and never from a run. So a
question cannot reveal a hidden input.
"""

import ast
import re

from grader.course.languages.python.outline import last_name
from grader.feedback.suspects.editable_file import EditableFile
from grader.feedback.suspects.edits.guards import is_in_place_call
from grader.feedback.suspects.nodes import FunctionNode, LoopNode
from grader.feedback.suspects.topics import FALLBACK, QUESTIONS, EditTopic

_MAX_QUOTE_LENGTH = 60


def question_about(code: EditableFile, node: ast.AST, topic: EditTopic) -> str:
    """Return the question for a sort of bug, `topic`, in one piece of the student's code."""
    words = {name: text for name, text in _words(code, node).items() if text}
    fitting = (
        question
        for question in QUESTIONS[topic]
        if words.keys() >= set(re.findall(r"{(\w+)}", question))
    )
    return next(fitting, FALLBACK).format_map(words)


def quote(code: EditableFile, node: ast.AST | None) -> str:
    """Return a piece of code as one short line. Of a statement with a block, only its head."""
    if node is None:
        return ""
    if isinstance(node, (ast.If, ast.While)):
        text = f"{code.text_of(node).split()[0].partition('(')[0]} {code.text_of(node.test)}"
    elif isinstance(node, ast.For):
        text = f"for {code.text_of(node.target)} in {code.text_of(node.iter)}"
    elif isinstance(node, ast.stmt) and hasattr(node, "body"):
        text = code.text_of(node).partition("\n")[0].rpartition(":")[0] or "this block"
    else:
        text = code.text_of(node)
    text = " ".join(text.split())
    return text if len(text) <= _MAX_QUOTE_LENGTH else f"{text[: _MAX_QUOTE_LENGTH - 3]}..."


def _words(code: EditableFile, node: ast.AST) -> dict[str, str]:
    """Return the text for each word in braces that a question may have, or "" if there is none."""
    statement = code.statement_of(node)
    within = [node, *code.ancestors(node)]
    expressions = [each for each in within if isinstance(each, ast.expr)]
    function = next((each for each in within if isinstance(each, FunctionNode)), None)
    in_place = (each for each in ast.walk(statement) if is_in_place_call(each))
    method = next((last_name(each.func) for each in in_place if isinstance(each, ast.Call)), "")
    conditions = [each for each in expressions if code.is_condition(each)]
    is_ordering = isinstance(node, ast.Compare) and not isinstance(
        node.ops[0], (ast.In, ast.NotIn, ast.Is, ast.IsNot)
    )
    if isinstance(node, ast.Compare) and type(getattr(node.comparators[0], "value", 0)) is str:
        is_ordering = False
    variable = _variable_set_by(code, statement, node)
    return {
        "code": quote(code, node),
        "around": quote(code, expressions[1] if len(expressions) > 1 else statement),
        "left": quote(code, node.left) if isinstance(node, ast.Compare) and is_ordering else "",
        "condition": quote(code, conditions[-1] if conditions else getattr(node, "test", None)),
        "tested": quote(code, getattr(node, "operand", getattr(node, "left", node))),
        "subject": quote(code, _item_or_position(node)),
        "series": quote(code, _series(expressions) or node),
        "table": variable or quote(code, expressions[-1] if expressions else node),
        "called": _called(expressions),
        "method": method,
        "variable": variable,
        "function": function.name if function else "",
        "loop": quote(code, next((each for each in within if isinstance(each, LoopNode)), None)),
    }


def _variable_set_by(code: EditableFile, statement: ast.stmt, node: ast.AST) -> str:
    """Return what a statement assigns `node` to, or the parameter that has it as its default."""
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if node in values:
            return quote(code, targets[min(values.index(node), len(targets) - 1)])
        case ast.Assign([target, *_]) | ast.AugAssign(target) | ast.AnnAssign(target):
            return quote(code, target)
        case ast.FunctionDef(args=ast.arguments(args=parameters, defaults=defaults)):
            for parameter, default in zip(reversed(parameters), reversed(defaults), strict=False):
                if default is node:
                    return parameter.arg
    return ""


def _called(expressions: list[ast.expr]) -> str:
    """Return the name in the innermost call among some nested expressions, or ""."""
    for node in expressions[:3]:
        if isinstance(node, ast.Call):
            return last_name(node.func)
    return ""


def _series(expressions: list[ast.expr]) -> ast.expr | None:
    """Return the innermost range or slice among some nested expressions."""
    for node in expressions:
        match node:
            case ast.Call(ast.Name("range")) | ast.Subscript(_, ast.Slice()):
                return node
    return None


def _item_or_position(node: ast.AST) -> ast.AST:
    """Return `x` for `items.pop(x)` or `items.remove(x)`, and otherwise the node itself."""
    match node:
        case ast.Call(ast.Attribute(_, "pop" | "remove"), [argument]):
            return argument
    return node
