"""Finds the functions and methods whose return values the suite does not check.

For each one, it grades copies of the reference in which that function returns fake answers
(`fake_answers.py`). If such copies get full marks, the suite is too weak.
"""

import ast
import copy
import inspect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from grader.authoring.own_programs import ProgramGrader
from grader.authoring.verifying import fake_answers
from grader.authoring.verifying.fake_answers import EXIT, HIGH, LOW, NONE, SKIP, SMALL
from grader.authoring.verifying.findings import Finding
from grader.course.exercise import Exercise
from grader.course.languages.python.outline import last_name
from grader.course.languages.python.parsing import parse
from grader.course.submissions.model import Submission, with_texts
from grader.course.syntax import tree_of

_SECONDS_PER_ROUND = 20
"""The time for one round of fake answers. A fake answer can make a test wait for its timeout."""
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_OPERATOR_METHODS = {"__call__", "__contains__", "__getitem__", "__iter__", "__next__"}
_OPERATOR_METHODS |= {"__add__", "__sub__", "__mul__", "__truediv__", "__neg__"}
_CALLS_WITHOUT_EFFECT = {"abs", "all", "any", "bool", "float", "int", "isinstance", "len", "list"}
_CALLS_WITHOUT_EFFECT |= {"max", "min", "range", "round", "sorted", "sqrt", "str", "sum", "zip"}


@dataclass(frozen=True)
class _Target:
    """A function or a method of the reference that the suite may call."""

    part: str
    """The name of the reference's file that defines it."""
    name: str
    definition: _Function
    tree: ast.Module
    """The syntax tree of that whole file."""


_FakedTarget = tuple[_Target, str]
"""A target, and the mode in which `fake_answers.faking` changes it."""


def find_unchecked_answers(
    exercise: Exercise, reference: Submission, grader: ProgramGrader
) -> list[Finding]:
    """Return a fault for each function or method that can return wrong values and get full marks.

    This grades copies of the reference in which one function returns made-up values. One such value
    could be right by chance, as in the task "return any upper bound". So a fault needs two
    different kinds of made-up value that pass.
    """
    passes: dict[_FakedTarget, bool] = {}

    def grade(targets: Iterable[_Target], modes: Sequence[str]) -> None:
        programs = {}
        for target in targets:
            for mode in modes:
                if program := _with_fake_answers(reference, exercise, target, mode):
                    programs[target, mode] = program
        passes.update(grader.full_marks(programs, _SECONDS_PER_ROUND))

    def count_passing_fakes(target: _Target) -> int:
        return sum(passes.get((target, mode), False) for mode in (HIGH, LOW, SMALL))

    targets = list(_targets(exercise, reference))
    grade(targets, [HIGH, LOW])
    targets = [target for target in targets if count_passing_fakes(target)]
    # If a program that exits passes too, the suite never got an answer that could be faked.
    grade(targets, [EXIT])
    targets = [target for target in targets if passes.get((target, EXIT)) is False]
    grade(targets, [SMALL, NONE, SKIP])

    findings = []
    for target in targets:
        if count_passing_fakes(target) < 2:
            continue
        is_answer_used = passes.get((target, NONE)) is False
        # A function that is tested by what it prints or changes need not return anything.
        has_no_tested_effect = passes.get((target, SKIP)) or _has_no_side_effect(target.definition)
        if is_answer_used or (has_no_tested_effect and _computes_a_value(target.definition)):
            message = (
                f"a program whose `{target.name}` returns wrong answers of the right type gets "
                "full marks. Assert that it returns the right answer."
            )
            file = exercise.private / target.part
            findings.append(Finding("weak-suite", file, message, target.definition.lineno))
    return findings


def _targets(exercise: Exercise, reference: Submission) -> Iterator[_Target]:
    """Yield the reference's functions and methods whose return values the suite should check.

    They are the functions that students must write, and the methods that the tests may call. A
    method that the starter already contains is skipped, because students do not write it.
    """
    names = set[str]()
    for syntax in (exercise.facts.suite, exercise.visible_syntax):
        names |= syntax.names | syntax.names_in_texts
    names |= _OPERATOR_METHODS | {f"__{name}__" for name in names & {"len", "str", "repr"}}
    for part in exercise.parts:
        tree = parse(reference.modules.get(part, reference.main).text)
        starter = tree_of(exercise.public / part)
        in_starter = {ast.dump(method) for _, method in _methods_with_results(starter)}
        for node in tree.body:
            if isinstance(node, _FUNCTIONS) and node.name in exercise.only(part).wanted:
                yield _Target(part, node.name, node, tree)
        for class_name, method in _methods_with_results(tree):
            if method.name in names and ast.dump(method) not in in_starter:
                yield _Target(part, f"{class_name}.{method.name}", method, tree)


def _methods_with_results(tree: ast.Module) -> Iterator[tuple[str, _Function]]:
    """Yield the class name and the definition of each method that returns or yields a value."""
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            for member in node.body:
                if isinstance(member, _FUNCTIONS) and any(_result_expressions(member)):
                    yield node.name, member


def _result_expressions(function: _Function) -> Iterator[ast.expr]:
    """Yield each expression that the function returns or yields."""
    for node in ast.walk(function):
        if isinstance(node, (ast.Return, ast.Yield, ast.YieldFrom)) and node.value:
            yield node.value


def _computes_a_value(function: _Function) -> bool:
    """Return whether the function can return something besides an argument or one fixed constant.

    A plain `return True` or `return self` is often not part of the task, so tests may ignore it.
    """
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    results = list(_result_expressions(function))
    constants = {ast.dump(each) for each in results if isinstance(each, ast.Constant)}
    others = [each for each in results if not isinstance(each, ast.Constant)]
    return len(constants) > 1 or any(getattr(each, "id", "") not in parameters for each in others)


def _has_no_side_effect(function: _Function) -> bool:
    """Return whether the function's code shows that it only returns a value or raises."""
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


def _with_fake_answers(
    reference: Submission, exercise: Exercise, target: _Target, mode: str
) -> Submission | None:
    """Return a copy of the reference in which the function `target` returns wrong values.

    `mode` chooses the kind of wrong value, as listed in `fake_answers.py`. Return None if the copy
    does not compile.
    """
    definition = copy.copy(target.definition)
    decorator = ast.parse(f"_fakes['faking']({mode!r})", mode="eval").body
    definition.decorator_list = [*definition.decorator_list, decorator]
    # `deepcopy` finds the new definition in its memo, and so puts it in place of the old one.
    tree = copy.deepcopy(target.tree, {id(target.definition): definition})
    setup = ast.parse(f"_fakes = {{}}\nexec({inspect.getsource(fake_answers)!r}, _fakes)").body
    position = next(n for n, node in enumerate(tree.body) if not _must_come_first(node))
    tree.body[position:position] = setup
    return with_texts(reference, {target.part: ast.unparse(tree)}, exercise.file)


def _must_come_first(statement: ast.stmt) -> bool:
    """Return whether the statement is a docstring or an import from `__future__`."""
    match statement:
        case ast.Expr(ast.Constant()) | ast.ImportFrom("__future__"):
            return True
    return False
