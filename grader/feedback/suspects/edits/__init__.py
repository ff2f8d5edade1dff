"""Lists the small edits that fix learners' typical bugs. Start reading at `edits_of`.

Each module lists one family of edits, in its own `edits_of` function. The number beside each edit
is its cost, which says how unlikely it is to be the fix: about 1 for a common bug, and 4 or more
for a rare one. The search for the suspect line tries cheaper edits first. Of two edits with the
same total cost, it tries the one that is listed first.
"""

import ast
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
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

_STATEMENT_FAMILIES = (statements, insertions, shared_variables)
_EXPRESSION_FAMILIES = (operators, values, turns, names, arguments, conditions, wrappings)


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield every edit of a statement and of its expressions, but not of its nested statements."""
    for family in _STATEMENT_FAMILIES:
        yield from family.edits_of(code, statement)
    if _is_debugging_print(code, statement):
        return
    for node in code.expressions_of(statement):
        for family in _EXPRESSION_FAMILIES:
            yield from family.edits_of(code, node)


def _is_debugging_print(code: EditableFile, statement: ast.stmt) -> bool:
    """Return whether a statement is a `print` in a function that gives its answer by returning."""
    if not statements.is_print(statement):
        return False
    function = code.function_of(statement)
    return bool(function and code.kinds_of(f"{function.name}()") - {"none"})
