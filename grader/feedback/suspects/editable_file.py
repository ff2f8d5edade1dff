"""One file of a program, as text and as a syntax tree, and the edits that can be made to it."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from grader.course.languages.python.parsing import parse
from grader.feedback.suspects.questions import Topic

Splice = tuple[int, int, str]
"""From one offset in the text to another, and what is to stand there."""
Function = ast.FunctionDef | ast.AsyncFunctionDef
Loop = ast.For | ast.While

# How tightly an expression binds.
ANY, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
_BINDING: dict[type, int] = {
    **dict.fromkeys((ast.Add, ast.Sub), SUM),
    **dict.fromkeys((ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.MatMult), PRODUCT),
    **{ast.Or: OR, ast.And: AND, ast.Not: NOT, ast.USub: SIGN, ast.UAdd: SIGN, ast.Pow: POWER},
}
_MOST_NAMES = 16
_KIND_OF_LITERAL: dict[type, str] = {
    **dict.fromkeys((ast.List, ast.Tuple, ast.ListComp, ast.GeneratorExp), "sequence"),
    **dict.fromkeys((ast.Dict, ast.Set, ast.DictComp, ast.SetComp), "table"),
    **{ast.Compare: "truth", ast.Lambda: "function", ast.JoinedStr: "text"},
    **{bool: "truth", int: "number", float: "number", str: "text", type(None): "none"},
}
_KIND_OF_BUILTIN = {
    **dict.fromkeys(("len", "int", "float", "abs", "sum", "round"), "number"),
    **dict.fromkeys(("list", "tuple", "sorted", "range", "reversed", "enumerate"), "sequence"),
    **dict.fromkeys(("any", "all", "isinstance", "bool"), "truth"),
    **{"set": "table", "dict": "table", "str": "text", "type": "function"},
}


class Edit(NamedTuple):
    topic: Topic
    cost: float
    """How unlikely it is: an edit that costs one more is needed about a third as often."""
    splices: tuple[Splice, ...]
    line: int
    """The line that a student would be shown."""
    statement: ast.stmt
    """What must run for the edit to matter."""
    places: int = 1


class EditableFile:
    def __init__(self, text: str, kinds: Mapping[str, set[str]]) -> None:
        """`kinds` are those that each variable, and each `function()`, was seen to have."""
        self.text, self.tree, self._kinds = text, parse(text), kinds
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self.parent = {child: n for n in ast.walk(self.tree) for child in ast.iter_child_nodes(n)}
        self._scopes: dict[ast.AST, list[str]] = {}

    # Places in the text.

    def span(self, node: Any) -> tuple[int, int]:
        start = self._offset(node.lineno, node.col_offset)
        return start, self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, line: int, column: int) -> int:
        text = self._lines[line - 1]
        if not text.isascii():  # The tree counts bytes.
            column = len(text.encode(errors="replace")[:column].decode(errors="ignore"))
        return self._starts[line - 1] + column

    def of(self, node: ast.AST, binding: int = ANY) -> str:
        """Its text, in brackets if it binds less tightly than that."""
        start, end = self.span(node)
        text = self.text[start:end]
        is_bare = binding and isinstance(node, ast.Tuple) and text[0] != "("
        return f"({text})" if is_bare or binding_of(node) < binding else text

    def whole_lines(self, first: ast.stmt, last: ast.stmt | None = None) -> tuple[int, int]:
        """From the start of one statement's line to the end of another's, without the line feed."""
        return self._starts[first.lineno - 1], self._starts[(last or first).end_lineno or 0] - 1

    def indent(self, statement: ast.stmt) -> str | None:
        """None if something else stands before it on its line."""
        before = self._lines[statement.lineno - 1][: statement.col_offset]
        return None if before.strip() else before

    def between(self, left: ast.AST, right: ast.AST) -> tuple[int, int]:
        """The operator between two operands."""
        start, end = self.span(left)[1], self.span(right)[0]
        gap = re.sub(r"#.*", lambda comment: " " * len(comment[0]), self.text[start:end])
        found = re.search(r"[^\s()\\]+(\s+(in|not)\b)?", gap)
        return (start + found.start(), start + found.end()) if found else (start, end)

    # Edits.

    def edit(self, topic: Topic, cost: float, node: Any, *splices: Splice) -> Edit:
        return Edit(topic, cost, splices, node.lineno, self.statement(node))

    def swap(self, topic: Topic, cost: float, node: Any, text: str, binding: int = ATOM) -> Edit:
        """Another text for a node. It gets brackets if it binds too loosely for its place."""
        if binding < self._needs(node):
            text = f"({text})"
        return self.edit(topic, cost, node, (*self.span(node), text))

    def exchange(self, topic: Topic, cost: float, one: ast.expr, other: ast.expr) -> Edit:
        first = (*self.span(one), self.of(other, self._needs(one)))
        return self.edit(
            topic, cost, one, first, (*self.span(other), self.of(one, self._needs(other)))
        )

    def _needs(self, node: ast.AST) -> int:
        match parent := self.parent.get(node):
            case ast.Attribute() | ast.Starred() | ast.Await():
                return ATOM
            case ast.Subscript(value) | ast.Call(value):
                return ATOM if value is node else ANY
            case ast.BinOp(left):
                return binding_of(parent) + (left is not node)
            case ast.Compare():
                return SUM
            case ast.BoolOp() | ast.UnaryOp():
                return binding_of(parent)
        return OR if isinstance(parent, (ast.IfExp, ast.comprehension)) else ANY

    # What is around a node.

    def above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            yield (node := self.parent[node])

    def statement(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parent[node]
        return node

    def function(self, node: ast.AST) -> Function | None:
        return next((each for each in self.above(node) if isinstance(each, Function)), None)

    def is_test(self, node: ast.expr) -> bool:
        parent = self.parent[node]
        is_filter = node in getattr(parent, "ifs", ())
        return is_filter or getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp)

    def is_value(self, node: ast.expr) -> bool:
        parent = self.parent[node]
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        is_called = getattr(parent, "func", None) is node
        is_syntax = isinstance(node, (ast.Slice, ast.Starred)) or isinstance(parent, ast.Expr)
        return is_read and not (is_called or is_syntax or isinstance(node, ast.Constant))

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        """The statements that it is one of."""
        fields = (value for _, value in ast.iter_fields(self.parent[statement]))
        return next(each for each in fields if type(each) is list and statement in each)

    def parts(self, statement: ast.stmt) -> Iterator[ast.expr]:
        """Its expressions, without those of the statements inside it and without annotations."""
        waiting: list[ast.AST] = [statement]
        for node in waiting:
            if isinstance(node, ast.expr):
                yield node
            if not isinstance(node, ast.JoinedStr):
                skipped = getattr(node, "annotation", None), getattr(node, "returns", None)
                children = ast.iter_child_nodes(node)
                waiting += (e for e in children if not isinstance(e, ast.stmt) and e not in skipped)

    @cached_property
    def statements(self) -> list[ast.stmt]:
        found = (node for node in self.parent if isinstance(node, ast.stmt))
        return sorted(found, key=lambda each: (each.lineno, each.col_offset))

    @cached_property
    def functions(self) -> dict[str, Function]:
        return {each.name: each for each in self.statements if isinstance(each, Function)}

    def names(self, node: ast.AST) -> list[str]:
        """The variables that could stand at a node, the nearest first."""
        home = self.function(node) or self.tree
        if home not in self._scopes:
            outer = [each for each in self.above(home) if isinstance(each, (Function, ast.Module))]
            found = (name for each in (home, *outer) for name in self._variables[each])
            self._scopes[home] = [n for n in dict.fromkeys(found) if n != "_"][:_MOST_NAMES]
        return self._scopes[home]

    @cached_property
    def _variables(self) -> dict[ast.AST, list[str]]:
        found: dict[ast.AST, list[str]] = defaultdict(list)
        for node in self.parent:
            if isinstance(node, ast.arg):
                found[self.function(node) or self.tree].append(node.arg)
        for node in self.parent:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                found[self.function(node) or self.tree].append(node.id)
        return found

    def is_undefined(self, node: ast.Name) -> bool:
        homes = (node, *self.above(node))
        is_variable = any(node.id in self._variables.get(each, ()) for each in homes)
        return not (is_variable or hasattr(builtins, node.id) or self._is_declared(node.id))

    def _is_declared(self, name: str) -> bool:
        return name in self._declared or "*" in self._declared or name.startswith("__")

    @cached_property
    def _declared(self) -> set[str]:
        names = {
            getattr(each, "asname", None) or getattr(each, "name", None) for each in self.parent
        }
        names |= {name for each in self.parent if type(each) is ast.Global for name in each.names}
        return {name.partition(".")[0] for name in names if type(name) is str}

    @cached_property
    def constants(self) -> list[Any]:
        """Those that the file computes with, so not what it prints or says of itself."""
        found = {}
        for node in self.parent:
            if isinstance(node, ast.Constant) and not isinstance(self.statement(node), ast.Expr):
                found[repr(node.value)] = node.value
        return [value for text, value in found.items() if len(text) < 16]

    @cached_property
    def blanks(self) -> list[Any]:
        """The constants that could stand for an empty square."""
        return [each for each in self.constants if each in (".", " ", "", 0, None)]

    def kinds(self, node: ast.AST | str) -> set[str]:
        """What a name or an expression was seen to hold. It is empty where that is unknown."""
        match node:
            case str(name) | ast.Name(name):
                return self._kinds.get(name, set())
            case ast.Constant(value):
                return {_KIND_OF_LITERAL.get(type(value), "object")}
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in self.functions:
                return self.kinds(f"{name}()")
            case ast.Call(ast.Name(name)) if name in _KIND_OF_BUILTIN:
                return {_KIND_OF_BUILTIN[name]}
            case ast.UnaryOp(operator):
                return {"truth" if isinstance(operator, ast.Not) else "number"}
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                return self.kinds(left) | self.kinds(right)
            case ast.BinOp():
                return {"number"}
            case ast.Subscript(value, ast.Slice()):
                return self.kinds(value)
        return {_KIND_OF_LITERAL[type(node)]} if type(node) in _KIND_OF_LITERAL else set()

    def may_be(self, node: ast.AST | str, *kinds: str) -> bool:
        seen = self.kinds(node)
        return not seen or not seen.isdisjoint(kinds)


def binding_of(node: ast.AST) -> int:
    match node:
        case ast.BinOp(_, operator) | ast.BoolOp(operator) | ast.UnaryOp(operator):
            return _BINDING.get(type(operator), COMPARISON)
        case ast.Compare():
            return COMPARISON
    return ANY if isinstance(node, (ast.IfExp, ast.Lambda, ast.NamedExpr, ast.Yield)) else ATOM


def number_in(node: ast.AST) -> int | float | None:
    """The value of a number that is written out, with its sign."""
    match node:
        case ast.Constant(int(value) | float(value)) if type(value) is not bool:
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant() as operand):
            return (size := number_in(operand)) and -size
    return None


def spliced(text: str, splices: tuple[Splice, ...], start: int = 0) -> str:
    """`start` is the offset of `text` in the file."""
    for begin, end, new in sorted(splices, reverse=True):
        text = text[: begin - start] + new + text[end - start :]
    return text
