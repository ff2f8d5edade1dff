"""Checks an exercise's rules, such as "must use recursion" or "may not call sorted".

Only code that can be reached from the functions that the student must write counts.
"""

import ast
import builtins
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath

from grader.causes import Cause
from grader.course.languages.python.outline import last_name
from grader.course.rules import CONSTRUCT_DESCRIPTIONS, Construct, Rule
from grader.host.methods import attribute_read
from grader.judge.checks.call_graph import CallGraph, CodeUnit, is_construct
from grader.results import Check
from grader.sandbox.program.program import Program

# These could hide a forbidden name, so a rule that forbids a call or an import forbids them too.
_DYNAMIC_CALLS = ("eval", "exec", "__import__", "__builtins__", "import_module")
# These are numbers and dates that only share their names with the functions `max` and `min`.
_NOT_FUNCTIONS = {
    f"{owner}.{name}"
    for owner in ("sys.float_info", "datetime.date", "datetime.datetime", "datetime.timedelta")
    for name in ("max", "min")
}
_Use = tuple[CodeUnit, ast.AST]
"""A place where the program uses something: a syntax node, and the unit that contains it."""
SeenMethods = Collection[tuple[str, int, str]]
"""The file, line and name of each attribute that the host saw to be a library's method."""


def judge_rules(program: Program, checks: Sequence[Check], has_run: bool) -> list[Check]:
    """Check the program against the `rules` in exercise.yaml, such as "may not call sort".

    `checks` has one check for each rule. Return them with their outcomes. Whether `x.sort` is a
    library's method may show only when the program runs. So while `has_run` is false, a rule that
    depends on such a question counts as kept.
    """
    exits = [each for each in program.problems if getattr(each.cause, "base", "") == "SystemExit"]
    exercise = program.exercise
    exit_lines = {each.file: each.line for each in reversed(exits)}
    code = CallGraph(program.sources, exercise.parts, exit_lines, program.submission.folder)
    seen = {
        (program.sources[file].name, line, name)
        for file, line, name in program.seen_methods
        if file in program.sources
    }
    task = [*exercise.wanted, *sorted(exercise.facts.names)]
    if not task:
        task = [name for part in code.parts for name in part.units]
    judged = []
    for rule, check in zip(exercise.spec.rules, checks, strict=True):
        units = code.reachable_from([rule.function] if rule.function else task)
        breach = next(breaches(rule, code, units, seen if has_run else None), None)
        if breach:
            cause = Cause("rule-broken", breach, subject=rule.function or "Your code")
            judged.append(check.lost(cause))
        else:
            judged.append(check.passed())
    return judged


def breaches(
    rule: Rule, code: CallGraph, units: list[CodeUnit], seen: SeenMethods | None
) -> Iterator[str]:
    """Yield each way in which the student's code breaks a rule, such as "does not call sorted".

    Each phrase can follow "Your code". `units` are the functions, classes and statements to look
    at. `seen` has the places where the running program used a library's method, or is None if the
    program has not run yet.
    """
    for construct in rule.must_use:
        if not any(_construct_uses(construct, code, units, only_certain=False)):
            yield f"does not use {CONSTRUCT_DESCRIPTIONS[construct]}"
    for construct in rule.may_not_use:
        for use in _construct_uses(construct, code, units):
            yield f"uses {CONSTRUCT_DESCRIPTIONS[construct]} {_location(*use)}"
    for name in rule.must_call:
        may_call = seen is None and any(_reads_attribute(name, node) for _, node in _nodes(units))
        if not (may_call or any(_function_uses(name, code, units, seen or (), include_own=True))):
            yield f"does not call {name}"
    forbidden = list(rule.may_not_call)
    if rule.may_not_call or rule.may_not_import:
        forbidden += _DYNAMIC_CALLS
    for name in forbidden:
        for use in _function_uses(name, code, units, seen or (), include_own=False):
            yield f"uses {name} {_location(*use)}"
    for module in rule.may_not_import:
        for use in _module_uses(module, code, units):
            yield f"uses {module} {_location(*use)}"


def _location(unit: CodeUnit, node: ast.AST) -> str:
    file = PurePath(unit.source.name).name
    return f"at {unit.source.place(getattr(node, 'lineno', 1))} of {file}"


def _nodes(units: list[CodeUnit]) -> Iterator[_Use]:
    return ((unit, node) for unit in units for node in unit.nodes)


def _construct_uses(
    construct: Construct, code: CallGraph, units: list[CodeUnit], only_certain: bool = True
) -> Iterator[_Use]:
    """Yield each place where the student's code in `units` uses a construct, such as a loop.

    For recursion, `only_certain` ignores a call that may be of a built-in type's method instead.
    """
    if construct == "recursion":
        for unit in code.recursive_functions(units, only_certain):
            yield unit, next(node for node in unit.nodes if isinstance(node, ast.Call))
    elif construct == "import":
        yield from _module_uses("", code, units)
    else:
        yield from (use for use in _nodes(units) if is_construct(use[1], construct))


def _module_uses(module: str, code: CallGraph, units: list[CodeUnit]) -> Iterator[_Use]:
    """Yield each place where the student's code in `units` uses a name from `module`.

    If `module` is "", a name from any library counts.
    """
    for unit, node in _nodes(units):
        names = code.library_names(node, unit.scope)
        if isinstance(node, ast.Name) and not unit.scope.scope_of(node.id):
            # An undefined name is built in, or else it comes from one of the `*` imports.
            names = [] if hasattr(builtins, node.id) else names[1:]
        for name in names:
            if module:
                is_match = f"{name}.".startswith(f"{module}.")
            else:
                is_match = not (code.is_own(name) or name.startswith("typing"))
            if is_match:
                yield unit, node


def _function_uses(
    name: str, code: CallGraph, units: list[CodeUnit], seen: SeenMethods, include_own: bool
) -> Iterator[_Use]:
    """Yield each place where the student's code in `units` uses the function with this name.

    Mentioning the function is enough, because `key=sorted` and `s = sorted` lead to a call too. The
    student's own function of that name counts only if `include_own` is true. `seen` has the places
    where the running program used a library's method.
    """
    last = name.rpartition(".")[2]
    for unit, node in _nodes(units):
        is_name = isinstance(node, ast.Name)
        own = []
        if is_name or isinstance(node, ast.Attribute):
            own = code.definitions_of(node, unit.scope)
        own = [each for each in own if each.owner is None or each.owner in units]
        names = code.library_names(node, unit.scope)
        place = unit.source.name, getattr(node, "lineno", 0), last
        if _reads_attribute(name, node) and place in seen:
            # The host saw that this attribute is a library's method.
            is_match = True
        elif own and (include_own or is_name or not _is_library_attribute(node, code, unit)):
            # This is the student's own definition.
            is_match = include_own and any(
                each.name == name and not _is_property(each) for each in own
            )
        elif names and not any(map(code.is_inside_own, names)):
            # This is an imported or built-in name.
            is_match = any(f".{each}".endswith(f".{name}") for each in set(names) - _NOT_FUNCTIONS)
        else:
            is_match = _calls_method(name, unit, node)
        if is_match:
            yield unit, node


def _is_property(unit: CodeUnit) -> bool:
    decorators = map(last_name, getattr(unit.nodes[0], "decorator_list", ()))
    return not {"property", "cached_property", "setter"}.isdisjoint(decorators)


def _is_library_attribute(node: ast.AST, code: CallGraph, unit: CodeUnit) -> bool:
    """Return whether an attribute comes from a library, and not from the student's code."""
    names = code.library_names(node, unit.scope)
    return any(not (code.is_own(each) or code.is_inside_own(each)) for each in names)


def _reads_attribute(name: str, node: ast.AST) -> bool:
    """Return whether a node reads an attribute that could be the method with this name.

    For example, `items.sort` matches the names `sort` and `list.sort`, but not `numpy.sort`.
    """
    owner, _, last = name.rpartition(".")
    return owner in ("", "list", "str", "dict", "set", "tuple") and attribute_read(node) == last


def _calls_method(name: str, unit: CodeUnit, node: ast.AST) -> bool:
    """Return whether a node is a call of the method with this name, on an unknown object.

    `self.max()` does not count as `max`, because it comes from a class that the exercise provides.
    """
    match node:
        case ast.Call(function, [ast.Constant(text), *_]) if last_name(function) == "methodcaller":
            return text == name.rpartition(".")[2]
        case ast.Attribute(ast.Name("self")):
            return False
    return _reads_attribute(name, node) and any(
        getattr(each, "func", None) is node for each in unit.nodes
    )
