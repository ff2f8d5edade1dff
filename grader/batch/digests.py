"""What a stored result depends on. If neither digest has changed, it need not be graded again."""

import ast
import hashlib
from dataclasses import replace

from grader import __version__
from grader.course.exercise import Exercise
from grader.decoding import decode
from grader.languages.python.parsing import parse
from grader.languages.source import Submission
from grader.results import Result


def of_submission(submission: Submission) -> str:
    sources = [submission.main, sorted(submission.helpers.items())]
    data = {name: hashlib.sha256(each).hexdigest() for name, each in submission.data.items()}
    return digest(sources, sorted(data.items()), submission.warnings, submission.copy_of_starter)


def of_suite(exercise: Exercise, blank: Result, seed: int) -> str:
    """It leaves out points, weights and hints, which are applied when a result is read."""
    spec = exercise.spec
    files = exercise.digests()
    for path in exercise.suite:
        tree = parse(decode(path.read_bytes()).text)
        files[path.name] = ast.dump(_WithoutWeights().visit(tree))
    examples = [replace(example, weight=None) for example in spec.examples]
    settings = (spec.file, examples, spec.drawings, spec.limits, spec.hints[:1])
    if spec.rules or spec.packages:
        rules = [(rule.text, rule.weight is None, bool(rule.weight)) for rule in spec.rules]
        files["exercise.yaml"] = ascii([rules, spec.packages])
    if spec.java:
        files["Main.java"] = ascii([spec.java, exercise.in_java.starter_text])
    checks = [(check.name, check.hidden) for check in blank.checks]
    return digest(
        __version__, seed, blank.confinement, exercise.starter_text, settings, checks, files
    )


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


class _WithoutWeights(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST | None:
        if ast.unparse(node.func).endswith(("mark.weight", "mark.hint")):
            return None
        return self.generic_visit(node)

    def visit_keyword(self, node: ast.keyword) -> ast.AST | None:
        self.generic_visit(node)
        return node if hasattr(node, "value") else None
