"""Applies a table of rewrite rules, such as the ones in `table.py`, to a student's code.

A rule's `old` and `new` texts are Python. In both, the names `A` to `D` stand for any expression:
the rule `EditRule("A == B or C", "condition", {"A in (B, C)": 1.5})` turns `x == 1 or 2` into
`x in (1, 2)`. A new text may also have one of the names in `blanks.BLANKS`, such as `NUMBER`. There
is then one edit for each way to fill that blank.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.edits.blanks import BLANKS
from grader.feedback.suspects.nodes import ATOM, precedence_needed, precedence_of
from grader.feedback.suspects.topics import EditTopic

_PLACEHOLDERS = frozenset("ABCD")
_LOAD = ast.Load()
_UNKNOWN_KIND_COST = 0.9


class PatternMatch(NamedTuple):
    """A piece of the student's code that has the form of a rule's `old` text."""

    code: EditableFile
    node: ast.AST
    parent: ast.AST
    parts: Mapping[str, ast.expr]
    """The expression that each of the names `A` to `D` stands for."""


Guard = Callable[[PatternMatch], bool]


class EditRule(NamedTuple):
    """One row of a table of edits: a form of code, and what the student may have meant by it."""

    old: str | tuple[str, ...]
    """The form, or several forms. A lone `A` matches every value that is computed and used."""
    topic: EditTopic
    new: Mapping[str, float]
    """Each text to try in its place, with the cost of that edit."""
    when: tuple[Guard, ...] = ()
    """The rule applies only where all of these hold."""
    kinds: tuple[str, ...] = ()
    """If given, `A` must have held one of these kinds of value, such as "number". If its kind is
    not known, the edits are still made, at a higher cost."""


class RuleTable:
    """A table of rules for expressions, or one for statements."""

    def __init__(self, rules: Sequence[EditRule], for_statements: bool = False) -> None:
        self._by_node_type: dict[type, list[tuple[ast.AST, EditRule]]] = defaultdict(list)
        self._for_any_value: list[EditRule] = []
        # These are parsed now, so that each judge inherits them from its worker.
        self._templates = {new: _template(new) for rule in rules for new in rule.new}
        for rule in rules:
            for old in (rule.old,) if isinstance(rule.old, str) else rule.old:
                statement = ast.parse(old).body[0]
                pattern = statement if for_statements else _value_of(statement)
                if isinstance(pattern, ast.Name) and pattern.id == "A":
                    self._for_any_value.append(rule)
                else:
                    self._by_node_type[type(pattern)].append((pattern, rule))

    def edits_of(self, code: EditableFile, node: ast.AST) -> Iterator[CodeEdit]:
        """Yield the table's edits of one node. Of two with the same text, the cheaper is kept."""
        cheapest: dict[str, tuple[float, EditTopic, int]] = {}
        for rule, match in self._matches(code, node):
            if rule.kinds and not code.may_be(match.parts["A"], *rule.kinds):
                continue
            is_unsure = rule.kinds and not code.kinds_of(match.parts["A"])
            for new, cost in rule.new.items():
                for text, precedence, blank_cost in _filled_in(self._templates[new], match):
                    total = cost + blank_cost + (_UNKNOWN_KIND_COST if is_unsure else 0)
                    if text not in cheapest or total < cheapest[text][0]:
                        cheapest[text] = total, rule.topic, precedence
        for text, (cost, topic, precedence) in cheapest.items():
            yield code.replace(topic, cost, node, text, precedence)

    def _matches(
        self, code: EditableFile, node: ast.AST
    ) -> Iterator[tuple[EditRule, PatternMatch]]:
        """Yield each rule whose form a node has and whose guards hold, with the match."""
        if not isinstance(getattr(node, "ctx", _LOAD), ast.Load):
            return
        parent = code.parent[node]
        for pattern, rule in self._by_node_type.get(type(node), ()):
            parts: dict[str, ast.expr] = {}
            if _has_form(node, pattern, parts):
                match = PatternMatch(code, node, parent, parts)
                if all(guard(match) for guard in rule.when):
                    yield rule, match
        if self._for_any_value and isinstance(node, ast.expr) and code.is_value(node):
            match = PatternMatch(code, node, parent, {"A": node})
            verdicts = _Verdicts(match)
            for rule in self._for_any_value:
                if all(map(verdicts.__getitem__, rule.when)):
                    yield rule, match


class _Verdicts(dict[Guard, bool]):
    """Whether each guard holds for one match. Many rules share a guard, and it is called once."""

    def __init__(self, match: PatternMatch) -> None:
        self._match = match

    def __missing__(self, guard: Guard) -> bool:
        return self.setdefault(guard, guard(self._match))


def _value_of(statement: ast.stmt) -> ast.AST:
    return statement.value if isinstance(statement, ast.Expr) else statement


def _has_form(node: object, pattern: object, parts: dict[str, ast.expr]) -> bool:
    """Return whether a node or one of its fields matches a pattern, and add to `parts` how."""
    if isinstance(pattern, ast.Name) and pattern.id in _PLACEHOLDERS:
        if not isinstance(node, ast.expr) or isinstance(node, (ast.Slice, ast.Starred)):
            return False
        earlier = parts.setdefault(pattern.id, node)
        return earlier is node or ast.unparse(earlier) == ast.unparse(node)
    if type(node) is not type(pattern):
        return False
    if isinstance(pattern, ast.AST):
        for field in pattern._fields:
            if field != "ctx" and not _has_form(
                getattr(node, field), getattr(pattern, field), parts
            ):
                return False
        return True
    if isinstance(pattern, list) and isinstance(node, list):
        return len(node) == len(pattern) and all(map(_has_form, node, pattern, repeat(parts)))
    return node == pattern


class _Template(NamedTuple):
    """A rule's new text, ready to be filled in."""

    format: str
    """The text with `{}` in place of each placeholder and blank."""
    holes: tuple[tuple[str, int], ...]
    """The name of each of those, and the lowest precedence that needs no parentheses there."""
    blank: str | None
    precedence: int


def _template(text: str) -> _Template:
    tree = ast.parse(text)
    root = _value_of(tree.body[0])
    names = [
        (child, parent)
        for parent in ast.walk(tree)
        for child in ast.iter_child_nodes(parent)
        if isinstance(child, ast.Name) and (child.id in _PLACEHOLDERS or child.id in BLANKS)
    ]
    names.sort(key=lambda pair: pair[0].col_offset)
    for name, _ in reversed(names):
        text = text[: name.col_offset] + "{}" + text[name.end_col_offset :]
    holes = tuple((name.id, precedence_needed(name, parent)) for name, parent in names)
    blank = next((name for name, _ in holes if name in BLANKS), None)
    return _Template(text, holes, blank, precedence_of(root) if len(tree.body) == 1 else ATOM)


def _filled_in(template: _Template, match: PatternMatch) -> Iterator[tuple[str, int, float]]:
    """Yield each text that a rule's new text stands for, with its precedence and its extra cost."""
    code, node, _, parts = match
    text, holes, blank, precedence = template
    if text == "{}" and not blank:
        precedence = precedence_of(parts[holes[0][0]])
    for filling, cost in BLANKS[blank](code, node) if blank else [("", 0.0)]:
        texts = [
            filling if name == blank else code.text_of(parts[name], needed)
            for name, needed in holes
        ]
        yield text.format(*texts), precedence, cost
