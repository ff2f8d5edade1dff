"""Holds one source file as text and as a syntax tree, and builds edits of its text.

The modules in `edits/` ask an `EditableFile` about the code, and use it to create their edits.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from grader.course.languages.python.parsing import parse
from grader.feedback.suspects.nodes import (
    ANY,
    ATOM,
    FunctionNode,
    LoopNode,
    own_expressions,
    precedence_needed,
    precedence_of,
)
from grader.feedback.suspects.topics import EditTopic

Replacement = tuple[int, int, str]
"""A start offset and an end offset in a text, and the new text that goes between them."""
_MAX_VARIABLES = 16
_MAX_CONSTANT_LENGTH = 15

# A "kind" is a rough type of a value. `host/step_counting.py` reports the same kinds at run time.
_KIND_OF_LITERAL: dict[type, str] = {
    **dict.fromkeys((ast.List, ast.Tuple, ast.ListComp, ast.GeneratorExp), "sequence"),
    **dict.fromkeys((ast.Dict, ast.Set, ast.DictComp, ast.SetComp), "table"),
    **{ast.Compare: "truth", ast.Lambda: "function", ast.JoinedStr: "text"},
    **{bool: "truth", int: "number", float: "number", str: "text", type(None): "none"},
}
_KIND_RETURNED_BY_BUILTIN = {
    **dict.fromkeys(("len", "int", "float", "abs", "sum", "round"), "number"),
    **dict.fromkeys(("list", "tuple", "sorted", "range", "reversed", "enumerate"), "sequence"),
    **dict.fromkeys(("any", "all", "isinstance", "bool"), "truth"),
    **{"set": "table", "dict": "table", "str": "text", "type": "function"},
}


class CodeEdit(NamedTuple):
    """One small change to a file of the student's program."""

    topic: EditTopic
    """The sort of bug that the edit would fix. It selects the question for the student."""
    cost: float
    """How unlikely the edit is. An edit that costs 1 more is needed about a third as often."""
    replacements: tuple[Replacement, ...]
    line: int
    """The line that the student is shown if this edit fixes the program."""
    statement: ast.stmt
    """The statement that must run for the edit to have any effect."""
    node: ast.AST
    """The code that the student is asked about."""
    place_count: int = 1
    """How many separate places in the program the edit counts as changing."""


class EditableFile:
    """A parsed source file that answers questions about its code and creates edits of it."""

    def __init__(self, text: str, kinds: Mapping[str, set[str]]) -> None:
        """Parse the text.

        `kinds` has the kinds of value (such as "number") that each variable held when the program
        ran. The key "f()" has the kinds of value that the function `f` returned.
        """
        self.text = text
        self.tree = parse(text)
        self.parent = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }
        """The parent of every node in the tree."""
        self.unset_names = {name for name, held in kinds.items() if "unset" in held}
        """The variables and attributes that some run used before they had a value."""
        self._kinds = {name: held - {"unset"} for name, held in kinds.items()}
        self._lines = text.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._spans: dict[ast.AST, tuple[int, int]] = {}
        self._expressions: dict[ast.stmt, list[ast.expr]] = {}
        self._functions_around: dict[ast.AST, FunctionNode | None] = {self.tree: None}
        self._kinds_by_node: dict[ast.AST | str, set[str]] = {}
        self._visible_variables: dict[ast.AST, list[str]] = {}

    # Positions in the text

    def span(self, node: Any) -> tuple[int, int]:
        """Return the offsets in the text at which a node starts and ends."""
        if node not in self._spans:
            start = self._offset(node.lineno, node.col_offset)
            self._spans[node] = start, self._offset(node.end_lineno, node.end_col_offset)
        return self._spans[node]

    def _offset(self, line: int, column: int) -> int:
        text = self._lines[line - 1]
        if not text.isascii():  # The syntax tree counts columns in bytes, not in characters.
            column = len(text.encode(errors="replace")[:column].decode(errors="ignore"))
        return self._line_starts[line - 1] + column

    def text_of(self, node: ast.AST, precedence: int = ANY) -> str:
        """Return a node's source text, in parentheses if its precedence is below `precedence`."""
        start, end = self.span(node)
        text = self.text[start:end]
        is_bare_tuple = precedence > ANY and isinstance(node, ast.Tuple) and text[0] != "("
        return f"({text})" if is_bare_tuple or precedence_of(node) < precedence else text

    def line_span(self, first: ast.stmt, last: ast.stmt | None = None) -> tuple[int, int]:
        """Return the start and end offsets of the whole lines from `first` to `last`.

        `last` defaults to `first`. The final newline is not included.
        """
        last_line = (last or first).end_lineno or 0
        return self._line_starts[first.lineno - 1], self._line_starts[last_line] - 1

    def line_start(self, line: int) -> int:
        return self._line_starts[line - 1]

    def indent_of(self, statement: ast.stmt) -> str | None:
        """Return a statement's indentation, or None if other code comes before it on its line."""
        before = self._lines[statement.lineno - 1][: statement.col_offset]
        return None if before.strip() else before

    def operator_span(self, left: ast.AST, right: ast.AST) -> tuple[int, int]:
        """Return the start and end offsets of the operator between two operands."""
        start, end = self.span(left)[1], self.span(right)[0]
        without_comments = re.sub(r"#.*", lambda found: " " * len(found[0]), self.text[start:end])
        found = re.search(r"[^\s()\\]+(\s+(in|not)\b)?", without_comments)
        return (start + found.start(), start + found.end()) if found else (start, end)

    # Creating edits

    def edit(
        self, topic: EditTopic, cost: float, node: Any, *replacements: Replacement
    ) -> CodeEdit:
        """Return an edit that makes these replacements, each (start offset, end offset, text).

        If the edit fixes the program, the line of `node` is the suspect line. `topic` is the sort
        of bug that it would fix, and `cost` says how unlikely it is to be the fix.
        """
        return CodeEdit(topic, cost, replacements, node.lineno, self.statement_of(node), node)

    def replace(
        self, topic: EditTopic, cost: float, node: Any, text: str, precedence: int = ATOM
    ) -> CodeEdit:
        """Return an edit that replaces a node with `text`.

        `precedence` is that of the new text. Parentheses are added if the position needs them.
        """
        if precedence < self._precedence_needed_at(node):
            text = f"({text})"
        return self.edit(topic, cost, node, (*self.span(node), text))

    def swap(self, topic: EditTopic, cost: float, one: ast.expr, other: ast.expr) -> CodeEdit:
        """Return an edit that puts each of two expressions in the other's place."""
        first = (*self.span(one), self.text_of(other, self._precedence_needed_at(one)))
        second = (*self.span(other), self.text_of(one, self._precedence_needed_at(other)))
        return self.edit(topic, cost, one, first, second)._replace(node=self.parent[one])

    def _precedence_needed_at(self, node: ast.AST) -> int:
        return precedence_needed(node, self.parent.get(node))

    # The surroundings of a node

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the nodes that contain a node, from its parent up to the module."""
        while node in self.parent:
            node = self.parent[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.stmt:
        """Return the innermost statement that contains a node, which may be the node itself."""
        while not isinstance(node, ast.stmt):
            node = self.parent[node]
        return node

    def function_of(self, node: ast.AST) -> FunctionNode | None:
        """Return the innermost function around a node, or None if it is in no function."""
        if node not in self._functions_around:
            functions = (each for each in self.ancestors(node) if isinstance(each, FunctionNode))
            self._functions_around[node] = next(functions, None)
        return self._functions_around[node]

    def is_in_loop(self, node: ast.AST) -> bool:
        return any(isinstance(each, LoopNode) for each in self.ancestors(node))

    def is_condition(self, node: ast.expr) -> bool:
        """Return whether an expression is tested for truth, as after `if` or beside `and`."""
        parent = self.parent[node]
        match self.parent.get(parent):
            case ast.Call(ast.Name("any" | "all")) if getattr(parent, "elt", None) is node:
                return True
        is_filter = node in getattr(parent, "ifs", ())
        return is_filter or getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp)

    def is_value(self, node: ast.expr) -> bool:
        """Return whether an expression computes a value that the code around it uses.

        Constants, assignment targets and the function in a call do not count.
        """
        parent = self.parent[node]
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        is_called = getattr(parent, "func", None) is node
        is_syntax = isinstance(node, (ast.Slice, ast.Starred)) or isinstance(parent, ast.Expr)
        return is_read and not (is_called or is_syntax or isinstance(node, ast.Constant))

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        """Return the list of statements that a statement belongs to, such as a loop's body."""
        fields = (value for _, value in ast.iter_fields(self.parent[statement]))
        return next(each for each in fields if type(each) is list and statement in each)

    def expressions_of(self, statement: ast.stmt) -> Sequence[ast.expr]:
        """Return a statement's expressions, outermost first.

        Nested statements, annotations and the insides of f-strings are skipped.
        """
        if statement not in self._expressions:
            self._expressions[statement] = list(own_expressions(statement))
        return self._expressions[statement]

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """All the file's statements, including nested ones, in source order."""
        found = (node for node in self.parent if isinstance(node, ast.stmt))
        return sorted(found, key=lambda each: (each.lineno, each.col_offset))

    @cached_property
    def functions(self) -> dict[str, FunctionNode]:
        """All the functions and methods that the file defines, by name."""
        return {each.name: each for each in self.statements if isinstance(each, FunctionNode)}

    # Variables and values

    def variables_at(self, node: ast.AST) -> list[str]:
        """Return up to 16 names of variables that are in scope at a node, innermost scope first."""
        scope = self.function_of(node) or self.tree
        if scope not in self._visible_variables:
            names = list(self._variables_by_scope[scope])
            for outer in self.ancestors(scope):
                if isinstance(outer, (FunctionNode, ast.Module)):
                    names += self._variables_by_scope[outer]
            distinct = [name for name in dict.fromkeys(names) if name != "_"]
            self._visible_variables[scope] = distinct[:_MAX_VARIABLES]
        return self._visible_variables[scope]

    @cached_property
    def _variables_by_scope(self) -> dict[ast.AST, list[str]]:
        """The parameters and then the assigned names of each function, and of the module."""
        found: dict[ast.AST, list[str]] = defaultdict(list)
        for node in self.parent:
            if isinstance(node, ast.arg):
                found[self.function_of(node) or self.tree].append(node.arg)
        for node in self.parent:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                found[self.function_of(node) or self.tree].append(node.id)
        return found

    def is_undefined(self, node: ast.Name) -> bool:
        """Return whether a name is not a variable in scope, a builtin, an import or a `def`."""
        scopes = (node, *self.ancestors(node))
        is_variable = any(node.id in self._variables_by_scope.get(each, ()) for each in scopes)
        return not (is_variable or hasattr(builtins, node.id) or self._is_declared(node.id))

    def _is_declared(self, name: str) -> bool:
        return name in self._declared_names or "*" in self._declared_names or name.startswith("__")

    @cached_property
    def _declared_names(self) -> set[str]:
        """The names that come from `import`, `def`, `class`, `except ... as` and `global`."""
        names = []
        for node in self.parent:
            names.append(getattr(node, "asname", None) or getattr(node, "name", None))
            if isinstance(node, ast.Global):
                names += node.names
        return {name.partition(".")[0] for name in names if type(name) is str}

    @cached_property
    def assigned_names(self) -> Mapping[str, list[ast.Name]]:
        """The places where each variable is assigned to, by its name. Any other name has none."""
        found = defaultdict(list)
        for node in self.parent:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                found[node.id].append(node)
        return found

    @cached_property
    def assigned_attributes(self) -> list[str]:
        """The name of each attribute that the file assigns to, as in `self.total = 0`."""
        names = (
            node.attr
            for node in self.parent
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        )
        return list(dict.fromkeys(names))

    @cached_property
    def constants(self) -> list[Any]:
        """The short constants that the file computes with. Docstrings and prints are skipped."""
        found = {}
        for node in self.parent:
            if isinstance(node, ast.Constant) and not isinstance(self.statement_of(node), ast.Expr):
                found[repr(node.value)] = node.value
        return [value for text, value in found.items() if len(text) <= _MAX_CONSTANT_LENGTH]

    @cached_property
    def empty_square_values(self) -> list[Any]:
        """The file's constants that could represent an empty square of a game board."""
        return [each for each in self.constants if each in (".", " ", "", 0, None)]

    def kinds_of(self, node: ast.AST | str) -> set[str]:
        """Return the kinds of value, such as "number", that a variable or an expression has.

        The set is empty if they are unknown.
        """
        if node not in self._kinds_by_node:
            self._kinds_by_node[node] = self._work_out_kinds(node)
        return self._kinds_by_node[node]

    def _work_out_kinds(self, node: ast.AST | str) -> set[str]:
        match node:
            case str(name) | ast.Name(name):
                return self._kinds.get(name, set())
            case ast.Constant(value):
                return {_KIND_OF_LITERAL.get(type(value), "object")}
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in self.functions:
                return self.kinds_of(f"{name}()")
            case ast.Call(ast.Name(name)) if name in _KIND_RETURNED_BY_BUILTIN:
                return {_KIND_RETURNED_BY_BUILTIN[name]}
            case ast.UnaryOp(operator):
                return {"truth" if isinstance(operator, ast.Not) else "number"}
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                return self.kinds_of(left) | self.kinds_of(right)
            case ast.BinOp():
                return {"number"}
            case ast.Subscript(value, ast.Slice()):
                return self.kinds_of(value)
        return {_KIND_OF_LITERAL[type(node)]} if type(node) in _KIND_OF_LITERAL else set()

    def may_be(self, node: ast.AST | str, *kinds: str) -> bool:
        """Return whether a variable or an expression may hold one of these kinds of value.

        A kind is a rough type, such as "number". The answer is also True if its kind is unknown.
        """
        known = self.kinds_of(node)
        return not known or not known.isdisjoint(kinds)

    def variables_holding_only(self, kind: str, node: ast.AST) -> list[str]:
        """Return the variables in scope at a node that held only one kind of value.

        A kind is a rough type, such as "number".
        """
        return [name for name in self.variables_at(node) if self.kinds_of(name) == {kind}]
