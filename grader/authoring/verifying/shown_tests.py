"""Checks the copies that students get of the hidden tests under `shown_tests` in exercise.yaml."""

import ast
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.verifying.findings import Finding, describe_lost_check
from grader.course.bundles import visible_bundle
from grader.course.exercise import Exercise
from grader.course.privacy import as_handed_out
from grader.course.syntax import tree_of
from grader.errors import first_few
from grader.judge.checks.plan import visible_checks
from grader.judge.checks.shared_tests import SharedTests
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import load_author_program


def check_shown_tests(exercise: Exercise, sandbox: Sandbox) -> Iterator[Finding]:
    """Yield a fault unless the copies are those of the shown tests, and the reference passes them.

    They are run with only the files that a handout has.
    """
    if not exercise.spec.shown_tests:
        return
    public = as_handed_out(exercise.with_shown_copies())
    reference = load_author_program(exercise.reference, public, sandbox)
    runner = SharedTests(reference, visible_bundle(public), seed=0)
    copies = [test for test in runner.describe_tests() if test.file in exercise.shown_files]
    checks = list(runner.run(copies, visible_checks(public.visible_part(), copies)))
    sandbox.stop()

    counts = Counter(test.test for test in copies)
    whole = {id for id in exercise.spec.shown_tests if not id.endswith("]")}
    cases = Counter(id.rpartition("[")[0] for id in exercise.spec.shown_tests if id not in whole)
    if unlisted := [id for id in counts if id not in whole and counts[id] > cases[id]]:
        message = f"students would also get {first_few(unlisted)}, which is not to be shown."
        yield Finding("shown", exercise.public / unlisted[0].partition("::")[0], message)
    if missing := sorted(id for id in (*whole, *cases) if counts[id] < max(cases[id], 1)):
        message = f'the "shown_files" lack {first_few(missing)}. Copy that test into them.'
        yield Finding("shown", exercise.yaml_file, message)
    for test, check in zip(copies, checks, strict=True):
        if check.outcome != "passed":
            message = "with only what students get, the reference fails the shown test"
            yield Finding(
                "shown", exercise.public / test.file, f"{message} {describe_lost_check(check)}"
            )
            break
    for id in counts:
        file, *_, name = id.split("::")
        if not _bodies(exercise.public / file, name) <= _bodies(exercise.private / file, name):
            message = f"{name} differs from the hidden test that it is a copy of. Copy it again."
            yield Finding("shown", exercise.public / file, message)


def _bodies(path: Path, name: str) -> set[str]:
    """Return the code of each function with this name in a file, without docstring or layout."""
    found = set()
    for node in ast.walk(tree_of(path)):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name == name:
            body = node.body[1:] if ast.get_docstring(node) else node.body
            found.add(ast.dump(ast.Module(body, [])))
    return found
