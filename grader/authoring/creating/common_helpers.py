"""Cuts a helper that hidden and visible tests both use down to what the visible ones need."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from grader.authoring.creating.teacher_files import TeacherFile, is_installed
from grader.course.languages.python.outline import bound_names
from grader.course.syntax import Syntax
from grader.host.statements import top_level


def trimmed(
    helpers: Mapping[str, TeacherFile], users: Sequence[TeacherFile]
) -> dict[str, TeacherFile]:
    """`users` are all the other code that is handed out with them."""
    # With an import for each name, so that one that is needed does not bring the others along.
    bodies = {name: [*_split(each.tree.body)] for name, each in helpers.items()}
    left = [statement for body in bodies.values() for statement in body]
    needed = _words([statement for each in users for statement in each.tree.body])
    while kept := [each for each in left if _is_needed(each, needed)]:
        needed |= _words(kept)
        left = [each for each in left if each not in kept]
    left = [each for each in left if not _is_library(each)]
    dropped = set().union(*map(bound_names, left))
    # A statement such as `sys.path.insert(...)` stays, unless it is about what has gone.
    loose = [each for each in left if not bound_names(each) and not _words([each]) & dropped]
    left = [each for each in left if each not in loose]
    return {name: _without(each, bodies[name], left) for name, each in helpers.items()}


def _split(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.ImportFrom):
            yield from (each for each, _ in top_level([statement]))
        else:
            yield statement


def _is_library(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ImportFrom):
        return not statement.level and is_installed(statement.module or "")
    return isinstance(statement, ast.Import) and all(is_installed(e.name) for e in statement.names)


def _words(statements: list[ast.stmt]) -> set[str]:
    syntax = Syntax.of([ast.Module(statements, [])])
    return syntax.names | set(re.findall(r"\w+", " ".join(syntax.texts)))


def _is_needed(statement: ast.stmt, needed: set[str]) -> bool:
    names = {name.partition(".")[0] for name in bound_names(statement)}
    decorators = " ".join(map(ast.unparse, getattr(statement, "decorator_list", ())))
    is_pytests = "autouse" in decorators or any(each.startswith("pytest") for each in names)
    is_renamed = any(f"name={each!r}" in decorators for each in needed)
    return bool(names & {*needed, "*", "annotations"}) or is_pytests or is_renamed


def _without(code: TeacherFile, whole: list[ast.stmt], dropped: Sequence[ast.stmt]) -> TeacherFile:
    """Without its comments too, which may speak of what has gone."""
    body = [each for each in whole if each not in dropped]
    if len(body) == len(whole):
        return code
    text = ast.unparse(tree := ast.Module(body, [])) + "\n"
    return replace(code, data=text.encode(), text=text, tree=tree)
