"""Judges an exercise's rules. Only code that the task's functions can reach counts."""

import ast
import builtins
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from grader.causes import Cause
from grader.course.rules import WORDS, Construct, Rule
from grader.languages.python.outline import last_name
from grader.program.attributes import Attributes
from grader.program.call_graph import Code, Reached, Unit, is_builtin_method, is_construct
from grader.program.origins import CONTAINERS
from grader.program.program import Program
from grader.results import Check

# Behind any of these a name could hide.
_DISGUISES = ("eval", "exec", "__import__", "__builtins__", "import_module")
# These are numbers and dates, and only have the names of functions.
_CONSTANTS = {
    f"{owner}.{name}"
    for owner in ("sys.float_info", "datetime.date", "datetime.datetime", "datetime.timedelta")
    for name in ("max", "min")
}
Place = tuple[Unit, ast.AST]


def judge_rules(program: Program, checks: Sequence[Check]) -> list[Check]:
    """`checks` are those of the exercise's rules, in their order."""
    exits = [each for each in program.problems if getattr(each.cause, "base", "") == "SystemExit"]
    exercise = program.exercise
    code = Code(program.sources, exercise.parts, {each.file: each.line for each in reversed(exits)})
    task = [*exercise.wanted, *sorted(exercise.terms.names)]
    task = task or [name for part in code.parts for name in part.units]
    judged = []
    for rule, check in zip(exercise.spec.rules, checks, strict=True):
        names = [rule.function] if rule.function else task
        breach = next(breaches(rule, code, code.reached(names)), None)
        cause = Cause("rule-broken", breach or "", subject=rule.function or "Your code")
        judged.append(check.lost(cause) if breach else check.passed())
    return judged


def breaches(rule: Rule, code: Code, reached: Reached) -> Iterator[str]:
    """Each completes the sentence "Your code ..."."""
    units, attributes = reached.units, Attributes(code, reached)
    for construct in rule.must_use:
        if not any(_uses(construct, code, units, surely=False)):
            yield f"does not use {WORDS[construct]}"
    for construct in rule.may_not_use:
        yield from (
            f"uses {WORDS[construct]} {_at(*each)}" for each in _uses(construct, code, units)
        )
    for name in rule.must_call:
        if not any(_calls(name, code, units, attributes, own_too=True)):
            yield f"does not call {name}"
    for name in (
        *rule.may_not_call,
        *(_DISGUISES if rule.may_not_call + rule.may_not_import else ()),
    ):
        for place in _calls(name, code, units, attributes, own_too=False):
            yield f"uses {name} {_at(*place)}"
    for module in rule.may_not_import:
        yield from (f"uses {module} {_at(*each)}" for each in _imported(module, code, units))


def _at(unit: Unit, node: ast.AST) -> str:
    file = PurePath(unit.source.name).name
    return f"at {unit.source.place(getattr(node, 'lineno', 1))} of {file}"


def _nodes(units: list[Unit]) -> Iterator[Place]:
    return ((unit, node) for unit in units for node in unit.nodes)


def _uses(
    construct: Construct, code: Code, units: list[Unit], surely: bool = True
) -> Iterator[Place]:
    if construct == "recursion":
        for unit in code.recursing(units, surely):
            yield unit, next(node for node in unit.nodes if isinstance(node, ast.Call))
    elif construct == "import":
        yield from _imported("", code, units)
    else:
        yield from (place for place in _nodes(units) if is_construct(place[1], construct))


def _imported(module: str, code: Code, units: list[Unit]) -> Iterator[Place]:
    """Where a name from that module is used. Without a module: from any library."""
    for unit, node in _nodes(units):
        meanings = code.meanings(node, unit.scope)
        if isinstance(node, ast.Name) and not unit.scope.holder(node.id):
            meanings = [] if hasattr(builtins, node.id) else meanings[1:]
        for meaning in meanings:
            is_library = not (code.is_own(meaning) or meaning.startswith("typing"))
            if f"{meaning}.".startswith(f"{module}.") if module else is_library:
                yield unit, node


def _calls(
    name: str, code: Code, units: list[Unit], attributes: Attributes, own_too: bool
) -> Iterator[Place]:
    """Naming a function is enough: `key=sorted` and `s = sorted` lead to a call too."""
    for unit, node in _nodes(units):
        own = code.named(node, unit.scope) if isinstance(node, (ast.Name, ast.Attribute)) else []
        own = [each for each in own if each.owner is None or each.owner in units]
        meanings = code.meanings(node, unit.scope)
        if own_too and any(each.name == name for each in own):
            is_it = isinstance(node, ast.Name) or not _is_field(node, name, attributes)
        elif own and (isinstance(node, ast.Name) or not any(each.owner for each in own)):
            is_it = False
        elif meanings and not any(map(code.is_inside_own, meanings)):
            is_it = any(f".{each}".endswith(f".{name}") for each in set(meanings) - _CONSTANTS)
        else:
            is_it = _is_method(name, node, attributes)
        if is_it:
            yield unit, node


def _is_field(node: ast.AST, name: str, attributes: Attributes) -> bool:
    return attributes.is_field(name) and not attributes.is_called(node)


def _is_method(name: str, node: ast.AST, attributes: Attributes) -> bool:
    """`items.sort` is `sort` and `list.sort`. But the field `tally.count` is no use of `count`."""
    kind, _, last = name.rpartition(".")
    is_method = kind in ("", "list", "str", "dict", "set", "tuple")
    match node:
        case ast.Attribute(owner, attribute, ast.Load()) if attribute == last:
            return is_method and attributes.may_be_library_method(node, owner, last)
        case ast.Call(ast.Name("getattr"), [owner, ast.Constant(text), *_]) if text == last:
            if is_builtin_method(last) or attributes.is_field(last):
                return attributes.may_be_library_method(node, owner, last)
            return not attributes.has_method(last) or attributes.is_foreign(owner)
        case ast.Call(function, arguments) if last in map(_constant, arguments):
            lookup = attributes.library_name(function) or last_name(function)
            whole, target = attributes.application(node)
            if lookup == "attrgetter":
                return is_method and attributes.may_be_library_method(whole, target, last)
            if lookup in ("methodcaller", "__getattribute__") and is_method:
                is_foreign = target is not None and attributes.is_foreign(target)
                return is_foreign or not attributes.has_method(last)
        case ast.Subscript(
            ast.Attribute(owner, "__dict__") | ast.Call(ast.Name("vars"), [owner]), key
        ):
            return is_method and _constant(key) == last and last_name(owner) in CONTAINERS
        case ast.MatchClass(owner, _, names):
            return is_method and last in names and last_name(owner) in {*CONTAINERS, "object"}
    return False


def _constant(node: ast.AST) -> object:
    return node.value if isinstance(node, ast.Constant) else None
