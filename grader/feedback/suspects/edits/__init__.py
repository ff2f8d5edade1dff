"""The small edits that learners' bugs need. Each module lists those of one kind."""

import ast
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import Edit, EditableFile
from grader.feedback.suspects.edits import (
    arguments,
    conditions,
    insertions,
    names,
    operators,
    shared_variables,
    statements,
    turns,
    values,
    wrappings,
)

_OF_STATEMENTS = (statements, insertions, shared_variables)
_OF_EXPRESSIONS = (operators, values, turns, names, arguments, conditions, wrappings)


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[Edit]:
    """Of the statement and its expressions, but not of the statements inside it."""
    for kind in _OF_STATEMENTS:
        yield from kind.edits_of(code, statement)
    for node in () if _is_remark(code, statement) else code.parts(statement):
        for kind in _OF_EXPRESSIONS:
            yield from kind.edits_of(code, node)


def _is_remark(code: EditableFile, statement: ast.stmt) -> bool:
    """What a function prints is only for the student's own eyes, if it returns values."""
    function = statements.is_print(statement) and code.function(statement)
    return bool(function and code.kinds(f"{function.name}()") - {"none"})
