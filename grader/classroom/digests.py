"""Computes the digests (hashes) that are the cache key of a stored result.

The key has one digest of the submission and one of the suite. If neither has changed, the work need
not be graded again. The digests hash the `repr` of dataclasses, so renaming such a class or one of
its fields makes all stored results unusable.
"""

import ast
import hashlib
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader import __version__
from grader.course.exercise import Exercise
from grader.course.submissions.model import Submission
from grader.course.suite_files import digests_of, reachable_files, suite_files
from grader.course.syntax import Syntax, text_of, tree_of
from grader.judge.needed_files import files_needed
from grader.results import Result


def of_submission(submission: Submission) -> str:
    """Return a digest of a submission's code and data files."""
    data = {name: hashlib.sha256(each).hexdigest() for name, each in submission.data.items()}
    rest = replace(submission, definitions={}, modules={}, data={})
    layout = [submission.main.layout] if submission.main.layout else []
    return digest(rest, sorted(submission.modules.items()), sorted(data.items()), *layout)


def of_suite(exercise: Exercise, blank: Result, seed: int, leave_out: Sequence[Path]) -> str:
    """Return a digest of everything but the submission that an exercise's results depend on.

    Points, weights and hints are left out, because they are applied when a stored result is read.
    Whether a check is worth any points is included, because that decides whether the reference must
    pass it.

    `blank` is a result that lists the exercise's checks without verdicts.
    """
    spec, own = exercise.spec, f"solutions/{exercise.id}/"
    if (opened := files_needed(exercise, seed, leave_out)) is None:
        paths = reachable_files(exercise, leave_out)
    else:
        paths = suite_files(exercise, opened, leave_out)
    paths |= {f"exercises/{exercise.id}/{n}": path for n, path in exercise.visible_files.items()}
    files = digests_of(paths) | {own + name: each for name, each in exercise.digests().items()}
    tests = {*exercise.suite_code, *exercise.visible_files.values()}
    for name, path in paths.items():
        if path in tests and path.suffix == ".py":
            files[name] = _without_weights(path) or files[name]
    examples = [(replace(e, weight=None), e.doctest, e.input, e.args) for e in spec.examples]
    rules = [(rule.text, rule.weight is None) for rule in spec.rules]
    settings = (spec.file, spec.packages, spec.java, spec.drawings, spec.limits, spec.hints[:1])
    ladder = [(spec.play[0], rung.against, rung.lead, rung.games) for rung in spec.ladder]
    starters = [f.only(name).starter_text for f in exercise.forms.values() for name in f.parts]
    checks = [(check.name, check.hidden, bool(check.max_score)) for check in blank.checks]
    grader = __version__, sys.version_info[:2], blank.confinement, spec.isolation
    return digest(grader, seed, starters, settings, rules, examples, checks, files, ladder)


def digest(*parts: object) -> str:
    """Return the SHA-256 of the `repr` of these values, in hexadecimal."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _without_weights(path: Path) -> str:
    """Return a dump of a test file's syntax tree, without decorators that set weights or hints.

    Return an empty string if the file has a syntax error.
    """
    tree = tree_of(path)
    names = ["mark.weight", "mark.hint"]
    if "partial_credit" not in Syntax.of([tree]).names:  # With it, a weight affects the result.
        names += ["decorators.weight", *_imported_as("gradescope_utils", "weight", tree)]
    if not tree.body:
        return ""
    return ast.dump(_WithoutCalls(names).visit(ast.parse(text_of(path))))


def _imported_as(package: str, name: str, tree: ast.Module) -> list[str]:
    """Return the names under which a module imports `name` from `package`."""
    imports = (each for each in tree.body if isinstance(each, ast.ImportFrom))
    own = (each for each in imports if (each.module or "").startswith(package))
    return [a.asname or name for each in own for a in each.names if a.name in (name, "*")]


class _WithoutCalls(ast.NodeTransformer):
    """Removes all calls to the given functions from a syntax tree."""

    def __init__(self, functions: Sequence[str]) -> None:
        self._endings = tuple(f".{name}" for name in functions)

    def visit_Call(self, node: ast.Call) -> ast.AST | None:
        if f".{ast.unparse(node.func)}".endswith(self._endings):
            return None
        return self.generic_visit(node)

    def visit_keyword(self, node: ast.keyword) -> ast.AST | None:
        """Remove a keyword argument whose value is a call to one of the functions being removed."""
        self.generic_visit(node)
        return node if hasattr(node, "value") else None
