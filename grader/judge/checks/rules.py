"""Judges an exercise's rules. Only code that the task's functions can reach counts."""

import ast
import builtins
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath

from grader.causes import Cause
from grader.course.languages.python.outline import last_name
from grader.course.rules import WORDS, Construct, Rule
from grader.host.methods import attribute_read
from grader.judge.checks.call_graph import Code, Unit, is_construct
from grader.results import Check
from grader.sandbox.program.program import Program

# Behind any of these a name could hide.
_DISGUISES = ("eval", "exec", "__import__", "__builtins__", "import_module")
# These are numbers and dates, and only have the names of functions.
_CONSTANTS = {
    f"{owner}.{name}"
    for owner in ("sys.float_info", "datetime.date", "datetime.datetime", "datetime.timedelta")
    for name in ("max", "min")
}
Place = tuple[Unit, ast.AST]
SeenMethods = Collection[tuple[str, int, str]]
"""By file, line and name: where an attribute was seen to be a library's method."""


def judge_rules(program: Program, checks: Sequence[Check], has_run: bool) -> list[Check]:
    """`checks` are those of the exercise's rules, in their order.

    Until the program has run, a rule counts as kept if that depends on what an attribute is.
    """
    exits = [each for each in program.problems if getattr(each.cause, "base", "") == "SystemExit"]
    exercise = program.exercise
    exit_lines = {each.file: each.line for each in reversed(exits)}
    code = Code(program.sources, exercise.parts, exit_lines, program.submission.folder)
    seen = {
        (program.sources[file].name, line, name)
        for file, line, name in program.seen_methods
        if file in program.sources
    }
    task = [*exercise.wanted, *sorted(exercise.terms.names)]
    task = task or [name for part in code.parts for name in part.units]
    judged = []
    for rule, check in zip(exercise.spec.rules, checks, strict=True):
        units = code.reached([rule.function] if rule.function else task)
        breach = next(breaches(rule, code, units, seen if has_run else None), None)
        cause = Cause("rule-broken", breach or "", subject=rule.function or "Your code")
        judged.append(check.lost(cause) if breach else check.passed())
    return judged


def breaches(rule: Rule, code: Code, units: list[Unit], seen: SeenMethods | None) -> Iterator[str]:
    """Each completes the sentence "Your code ...". `seen` is None before the program has run."""
    for construct in rule.must_use:
        if not any(_uses(construct, code, units, surely=False)):
            yield f"does not use {WORDS[construct]}"
    for construct in rule.may_not_use:
        yield from (
            f"uses {WORDS[construct]} {_at(*each)}" for each in _uses(construct, code, units)
        )
    for name in rule.must_call:
        may_call = seen is None and any(_reads(name, node) for _, node in _nodes(units))
        if not (may_call or any(_calls(name, code, units, seen or (), own_too=True))):
            yield f"does not call {name}"
    for name in (
        *rule.may_not_call,
        *(_DISGUISES if rule.may_not_call + rule.may_not_import else ()),
    ):
        for place in _calls(name, code, units, seen or (), own_too=False):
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
    name: str, code: Code, units: list[Unit], seen: SeenMethods, own_too: bool
) -> Iterator[Place]:
    """Naming a function is enough: `key=sorted` and `s = sorted` lead to a call too."""
    last = name.rpartition(".")[2]
    for unit, node in _nodes(units):
        own = code.named(node, unit.scope) if isinstance(node, (ast.Name, ast.Attribute)) else []
        own = [each for each in own if each.owner is None or each.owner in units]
        meanings = code.meanings(node, unit.scope)
        if _reads(name, node) and (unit.source.name, getattr(node, "lineno", 0), last) in seen:
            is_it = True
        elif own and (own_too or isinstance(node, ast.Name) or not _is_foreign(node, code, unit)):
            is_it = own_too and any(each.name == name and not _is_property(each) for each in own)
        elif meanings and not any(map(code.is_inside_own, meanings)):
            is_it = any(f".{each}".endswith(f".{name}") for each in set(meanings) - _CONSTANTS)
        else:
            is_it = _calls_method(name, unit, node)
        if is_it:
            yield unit, node


def _is_property(unit: Unit) -> bool:
    decorators = map(last_name, getattr(unit.nodes[0], "decorator_list", ()))
    return not {"property", "cached_property", "setter"}.isdisjoint(decorators)


def _is_foreign(node: ast.AST, code: Code, unit: Unit) -> bool:
    """Whether an attribute is a library's, although the student has a method of that name."""
    meanings = code.meanings(node, unit.scope)
    return any(not (code.is_own(each) or code.is_inside_own(each)) for each in meanings)


def _reads(name: str, node: ast.AST) -> bool:
    """`items.sort` may be `sort` and `list.sort`, but not `numpy.sort`."""
    owner, _, last = name.rpartition(".")
    return owner in ("", "list", "str", "dict", "set", "tuple") and attribute_read(node) == last


def _calls_method(name: str, unit: Unit, node: ast.AST) -> bool:
    """`self.max()` is no use of `max`: it comes from a class that the exercise provides."""
    match node:
        case ast.Call(function, [ast.Constant(text), *_]) if last_name(function) == "methodcaller":
            return text == name.rpartition(".")[2]
        case ast.Attribute(ast.Name("self")):
            return False
    return _reads(name, node) and any(getattr(each, "func", None) is node for each in unit.nodes)
