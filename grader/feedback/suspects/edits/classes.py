"""Edits for the usual slips in a class: a missing `self`, and a misspelled `__init__`."""

import ast
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.nodes import FunctionNode, nodes_in, parameters_of


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield the edits of a class's methods. They may have an effect even if no method has run."""
    if not isinstance(statement, ast.ClassDef):
        return
    for method in statement.body:
        if isinstance(method, FunctionNode):
            edits = (*_mend_heading(code, method), *_store_in_object(code, method))
            yield from (edit._replace(statement=statement) for edit in edits)


def _mend_heading(code: EditableFile, method: FunctionNode) -> Iterator[CodeEdit]:
    start = code.text.index(method.name, code.span(method)[0] + len("def"))
    end = start + len(method.name)
    if method.name != "__init__" and method.name.strip("_").lower() in ("init", "int"):
        yield code.edit("constructor", 0.0, method, (start, end, "__init__"))
    if "self" not in parameters_of(method) and not method.decorator_list:
        opening = code.text.index("(", end) + 1
        yield code.edit("self", 0.0, method, (opening, opening, "self, "))


def _store_in_object(code: EditableFile, method: FunctionNode) -> Iterator[CodeEdit]:
    """Yield edits that put `self.` before a variable that is elsewhere used as an attribute."""
    for node in nodes_in(method):
        if isinstance(node, ast.Name) and f"self.{node.id}" in code.text:
            is_unset = code.is_undefined(node) or node.id in code.unset_names
            if isinstance(node.ctx, ast.Store) or is_unset:
                yield code.replace("attribute", 0.2 if is_unset else 1.5, node, f"self.{node.id}")
