"""Finds the functions and methods whose answers a suite does not check, by making them wrong."""

import ast
import copy
import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from grader.authoring.findings import Finding
from grader.authoring.verifying import fake_answers
from grader.course.exercise import Exercise
from grader.course.languages.python.outline import last_name
from grader.course.languages.python.parsing import parse
from grader.course.submissions.model import Submission, with_texts
from grader.course.syntax import tree_of

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_OPERATOR_METHODS = {"__call__", "__contains__", "__getitem__", "__iter__", "__next__"}
_OPERATOR_METHODS |= {"__add__", "__sub__", "__mul__", "__truediv__", "__neg__"}
_CALLS_WITHOUT_EFFECT = {"abs", "all", "any", "bool", "float", "int", "isinstance", "len", "list"}
_CALLS_WITHOUT_EFFECT |= {"max", "min", "range", "round", "sorted", "sqrt", "str", "sum", "zip"}


@dataclass(frozen=True)
class Target:
    """A function or a method of the reference that the suite may call."""

    part: str
    name: str
    definition: _Function
    tree: ast.Module


Attempt = tuple[Target, str]
"""A target, and one of the ways in which `junk.spoiling` makes it wrong."""
Passing = Callable[[Iterable[tuple[Attempt, Submission]]], dict[Attempt, bool]]
"""Grades programs, and says of each whether it gets full marks. It may run out of time."""


def unchecked_answers(exercise: Exercise, reference: Submission, passing: Passing) -> list[Finding]:
    """One kind of junk can be a right answer, as in "return any upper bound". Two prove a fault."""
    passes: dict[Attempt, bool] = {}

    def attempt(targets: Iterable[Target], *ways: str) -> None:
        programs = (
            ((t, how), _spoilt(reference, exercise, t, how)) for t in targets for how in ways
        )
        passes.update(passing((key, program) for key, program in programs if program))

    def junk_passes(target: Target) -> int:
        return sum(
            passes.get((target, how), False)
            for how in (fake_answers.HIGH, fake_answers.LOW, fake_answers.SMALL)
        )

    targets = list(_targets(exercise, reference))
    attempt(targets, fake_answers.HIGH, fake_answers.LOW)
    targets = [each for each in targets if junk_passes(each)]
    # If this one passes too, the suite never gets an answer that could be spoilt.
    attempt(targets, fake_answers.EXIT)
    targets = [each for each in targets if passes.get((each, fake_answers.EXIT)) is False]
    attempt(targets, fake_answers.SMALL, fake_answers.NONE, fake_answers.IDLE)
    findings = []
    for target in (each for each in targets if junk_passes(each) >= 2):
        is_used = passes.get((target, fake_answers.NONE)) is False
        # A function that is tested by what it prints or changes need not return anything.
        has_no_tested_effect = passes.get((target, fake_answers.IDLE)) or _has_no_effect(
            target.definition
        )
        if is_used or (has_no_tested_effect and _computes_a_value(target.definition)):
            message = (
                f"a program whose `{target.name}` returns wrong answers of the right type gets "
                "full marks. Assert that it returns the right answer."
            )
            file = exercise.private / target.part
            findings.append(Finding("weak-suite", file, message, target.definition.lineno))
    return findings


def _targets(exercise: Exercise, reference: Submission) -> Iterator[Target]:
    suites = (exercise.terms.suite, exercise.visible_syntax)
    names = {name for suite in suites for name in suite.names | suite.names_in_texts}
    names |= _OPERATOR_METHODS | {f"__{name}__" for name in names & {"len", "str", "repr"}}
    for part in exercise.parts:
        tree = parse(reference.modules.get(part, reference.main).text)
        given = {ast.dump(method) for _, method in _methods(tree_of(exercise.public / part))}
        for node in tree.body:
            if isinstance(node, _FUNCTIONS) and node.name in exercise.only(part).wanted:
                yield Target(part, node.name, node, tree)
        for owner, method in _methods(tree):
            if method.name in names and ast.dump(method) not in given:
                yield Target(part, f"{owner}.{method.name}", method, tree)


def _methods(tree: ast.Module) -> Iterator[tuple[str, _Function]]:
    """The methods that return or yield something, each with the name of its class."""
    for owner in (node for node in tree.body if isinstance(node, ast.ClassDef)):
        for method in (node for node in owner.body if isinstance(node, _FUNCTIONS)):
            if any(_results(method)):
                yield owner.name, method


def _results(function: _Function) -> Iterator[ast.expr]:
    for node in ast.walk(function):
        if isinstance(node, (ast.Return, ast.Yield, ast.YieldFrom)) and node.value:
            yield node.value


def _computes_a_value(function: _Function) -> bool:
    """`return True`, `return self` and the return of an argument are often no part of a task."""
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    results = list(_results(function))
    constants = {ast.dump(each) for each in results if isinstance(each, ast.Constant)}
    others = [each for each in results if not isinstance(each, ast.Constant)]
    return len(constants) > 1 or any(getattr(each, "id", "") not in parameters for each in others)


def _has_no_effect(function: _Function) -> bool:
    """Whether it plainly does nothing but return a value or raise an exception."""
    for node in ast.walk(function):
        match node:
            case ast.Global() | ast.Nonlocal() | ast.Await():
                return False
            case ast.Attribute(ctx=ctx) | ast.Subscript(ctx=ctx) if not isinstance(ctx, ast.Load):
                return False
            case ast.AugAssign():  # `items += more` changes the caller's list.
                return False
            case ast.Call(callee):
                name = last_name(callee)
                if not (name in _CALLS_WITHOUT_EFFECT or name.endswith(("Error", "Exception"))):
                    return False
    return True


def _spoilt(
    reference: Submission, exercise: Exercise, target: Target, how: str
) -> Submission | None:
    definition = copy.copy(target.definition)
    decorator = ast.parse(f"_junk['spoiling']({how!r})", mode="eval").body
    definition.decorator_list = [*definition.decorator_list, decorator]
    # Copying with the change already in its memo puts the change in the node's place.
    tree = copy.deepcopy(target.tree, {id(target.definition): definition})
    setup = ast.parse(f"_junk = {{}}\nexec({inspect.getsource(fake_answers)!r}, _junk)").body
    first = next(n for n, node in enumerate(tree.body) if not _must_come_first(node))
    tree.body[first:first] = setup
    return with_texts(reference, {target.part: ast.unparse(tree)}, exercise.file)


def _must_come_first(statement: ast.stmt) -> bool:
    """Whether it is a docstring, or an import from `__future__`."""
    match statement:
        case ast.Expr(ast.Constant()) | ast.ImportFrom("__future__"):
            return True
    return False
