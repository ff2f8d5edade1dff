"""Copies of a reference with one small change each, to find what a suite does not notice."""

import ast
import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.course.languages.python.parsing import parse
from grader.course.submissions.model import Submission, with_texts

MAX_MUTANTS = 200

_OPERATORS: dict[type[ast.AST], tuple[type[ast.AST], ...]] = {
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
_NAMES = {"min": "max", "max": "min", "any": "all", "all": "any"}


@dataclass(frozen=True)
class Mutant:
    line: int
    before: str
    after: str
    source: str


def mutants_of(
    reference: Submission, parts: Sequence[str], most: int = MAX_MUTANTS
) -> Iterator[tuple[str, Mutant, Submission]]:
    """Each with the file that was changed, and the whole program."""
    for part in parts:
        source = reference.modules.get(part, reference.main)
        for mutant in mutants(parse(source.text), max(most // len(parts), 1)):
            if program := with_texts(reference, {part: mutant.source}, parts[0]):
                yield part, mutant, program


def mutants(tree: ast.Module, most: int = MAX_MUTANTS) -> list[Mutant]:
    """At most that many, spread evenly over the file."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, (ast.expr, ast.stmt))]
    changes = [(node, changed) for node in nodes for changed in _changes(node)]
    changes.sort(key=lambda change: (change[0].lineno, change[0].col_offset))
    step = max(len(changes) / most, 1)
    chosen = [changes[int(n * step)] for n in range(min(len(changes), most))]
    return [
        # Copying with the change already in its memo puts the change in the node's place.
        Mutant(
            node.lineno,
            _brief(node),
            _brief(new),
            ast.unparse(copy.deepcopy(tree, {id(node): new})),
        )
        for node, new in chosen
    ]


def _brief(node: ast.AST) -> str:
    return ast.unparse(node)[:60]


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            for operator in _OPERATORS.get(type(node.op), ()):
                yield _with(node, op=operator())
        case ast.Compare(ops=operators):
            for place, old in enumerate(operators):
                for operator in _OPERATORS.get(type(old), ()):
                    yield _with(node, ops=[*operators[:place], operator(), *operators[place + 1 :]])
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Name(name, ast.Load()) if name in _NAMES:
            yield _with(node, id=_NAMES[name])


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
