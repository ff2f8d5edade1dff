"""Runs the tests of a notebook exercise, and gives each of its checks an outcome.

One run of the whole notebook, with all the tests, decides the outcomes. That host has seen hidden
tests, so a student is shown none of its text. If anything went wrong there, the notebook is run
again with only the visible tests, and the text for the student comes from that run.
"""

import ast
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec

from grader.course.bundles import hidden_bundle, visible_bundle
from grader.course.exercise import Exercise
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.syntax import Syntax
from grader.host.listed_test import ListedTest
from grader.judge.checks.notebook_run import NotebookRun
from grader.results import Check, Result
from grader.sandbox.program.program import Program
from grader.sandbox.program.raised import Raised


def listed_tests(exercise: Exercise, are_hidden: bool) -> list[ListedTest]:
    """Describe each of a notebook exercise's hidden tests, or each of its visible ones."""
    return [
        ListedTest(each.name, 1, each.name, str(each.points), each.hint)
        for each in exercise.plan.tests
        if each.is_hidden == are_hidden
    ]


def run_notebook_tests(program: Program, checks: Sequence[Check], seed: int) -> list[Check]:
    """Return the checks for a notebook's visible and hidden tests, each with its outcome.

    `checks` starts with those checks, the visible ones first. The cells that failed are added to
    the program's `problems`.
    """
    exercise, plan = program.exercise, program.exercise.plan
    tests = sorted(plan.tests, key=lambda each: each.is_hidden)
    planned = {test.name: check for test, check in zip(tests, checks, strict=False)}
    if exercise.is_handed_out:
        public = NotebookRun(program, plan, visible_bundle(exercise), seed=0)
        done = public.run_all(planned)
        program.problems[:] = public.problems
        return [done[test.name] for test in tests]

    whole = NotebookRun(program, plan, hidden_bundle(exercise), seed)
    done = whole.run_all(planned)
    parts = {each.name: each.part_of for each in tests if each.part_of}
    done |= {name: planned[name].passed() for name in parts}
    unexplained = [
        each.name for each in tests if not each.is_hidden and done[each.part_of or each.name].cause
    ]
    if unexplained or whole.problems:
        program.spent = 0  # This run earns no points, so it has a budget of its own.
        public = NotebookRun(program, plan.public_part(), visible_bundle(exercise), 0, whole)
        shown = public.run_all(planned)
        program.problems[:] = public.problems
        for name in unexplained:
            if name in parts:
                done[name] = shown[name]
            else:
                done[name] = replace(done[name], assertion=shown[name].assertion)
    return [done[test.name] for test in tests]


def with_unlisted_packages(result: Result, program: Program) -> Result:
    """Return the result with the installed packages that its notebook was not allowed to import."""
    lines = {
        each.line
        for each in program.problems
        if isinstance(each.cause, Raised) and each.cause.base == "ModuleNotFoundError"
    }
    failed = [
        each for each in parse_or_empty(program.submission.main.text).body if each.lineno in lines
    ]
    names = Syntax.of([ast.Module(failed, [])]).tops - {"", *sys.stdlib_module_names}
    names -= set(program.exercise.spec.packages)
    if not (installed := tuple(sorted(filter(find_spec, names)))):
        return result
    warning = (
        f"This exercise does not allow {', '.join(installed)}. Ask your teacher, or do without."
    )
    return replace(result, unlisted_packages=installed, warnings=(*result.warnings, warning))
