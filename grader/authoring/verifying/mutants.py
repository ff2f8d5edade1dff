"""Makes mutants: copies of the reference that each have one small change, such as `<=` for `<`.

A mutant that still gets full marks may show something that the suite does not test.
"""

import ast
import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.course.languages.python.parsing import parse
from grader.course.submissions.model import Submission, with_texts

MAX_MUTANTS = 200
_MAX_QUOTED_LENGTH = 60

_OPERATOR_REPLACEMENTS: dict[type[ast.AST], tuple[type[ast.AST], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add, ast.FloorDiv),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Mult, ast.Div),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_NAME_REPLACEMENTS = {"min": "max", "max": "min", "any": "all", "all": "any"}


@dataclass(frozen=True)
class Mutant:
    """One source file with one small change."""

    line: int
    before: str
    """The start of the original code that was changed, for use in messages."""
    after: str
    """The start of the code that replaces it."""
    source: str
    """The whole text of the changed file."""


def mutated_programs(
    reference: Submission, parts: Sequence[str], max_count: int = MAX_MUTANTS
) -> Iterator[tuple[str, Mutant, Submission]]:
    """Yield mutants of the reference, each as the file's name, the mutant and the whole program.

    `parts` are the names of the reference's files. They share `max_count` equally.
    """
    max_per_file = max(max_count // len(parts), 1)
    for part in parts:
        source = reference.modules.get(part, reference.main)
        for mutant in make_mutants(parse(source.text), max_per_file):
            if program := with_texts(reference, {part: mutant.source}, parts[0]):
                yield part, mutant, program


def make_mutants(tree: ast.Module, max_count: int = MAX_MUTANTS) -> list[Mutant]:
    """Return up to `max_count` mutants of a module, with the changes spread evenly over it."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, (ast.expr, ast.stmt))]
    changes = [(node, changed) for node in nodes for changed in _changed_copies(node)]
    changes.sort(key=lambda change: (change[0].lineno, change[0].col_offset))
    step = max(len(changes) / max_count, 1)
    found = []
    for number in range(min(len(changes), max_count)):
        node, changed = changes[int(number * step)]
        # `deepcopy` finds the changed node in its memo, and so puts it in place of the original.
        source = ast.unparse(copy.deepcopy(tree, {id(node): changed}))
        found.append(Mutant(node.lineno, _quote(node), _quote(changed), source))
    return found


def _quote(node: ast.AST) -> str:
    return ast.unparse(node)[:_MAX_QUOTED_LENGTH]


def _changed_copies(node: ast.AST) -> Iterator[ast.AST]:
    """Yield each node that could replace this one in a mutant."""
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            for operator in _OPERATOR_REPLACEMENTS.get(type(node.op), ()):
                yield _copy_with(node, op=operator())
        case ast.Compare(ops=operators):
            for position, old in enumerate(operators):
                for operator in _OPERATOR_REPLACEMENTS.get(type(old), ()):
                    changed = [*operators[:position], operator(), *operators[position + 1 :]]
                    yield _copy_with(node, ops=changed)
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Name(name, ast.Load()) if name in _NAME_REPLACEMENTS:
            yield _copy_with(node, id=_NAME_REPLACEMENTS[name])


def _copy_with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
