"""Cuts down a helper module that both the hidden and the visible tests use.

Students get the visible tests and their helpers. Such a module, often conftest.py, may also hold
the hidden tests' inputs and answers. So the students' copy keeps only what the visible tests need.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from grader.authoring.creating.requirements import is_installed
from grader.authoring.creating.teacher_files import TeacherFile
from grader.course.languages.python.outline import bound_names
from grader.course.syntax import Syntax
from grader.host.statements import top_level


def trim_helpers(
    helpers: Mapping[str, TeacherFile], users: Sequence[TeacherFile]
) -> dict[str, TeacherFile]:
    """Return the helper modules without the top-level statements that `users` do not need.

    `users` is all the other code that is handed out together with the helpers.
    """
    bodies = {name: list(_split_imports(file.tree.body)) for name, file in helpers.items()}
    unused = [statement for body in bodies.values() for statement in body]
    needed_words = _words([statement for file in users for statement in file.tree.body])
    while needed := [statement for statement in unused if _is_needed(statement, needed_words)]:
        needed_words |= _words(needed)
        unused = [statement for statement in unused if statement not in needed]
    unused = [statement for statement in unused if not _imports_library(statement)]

    # A statement that defines nothing, such as `sys.path.insert(...)`, is kept unless it uses a
    # name that is being removed.
    removed_names = set().union(*map(bound_names, unused))
    removed = [each for each in unused if bound_names(each) or _words([each]) & removed_names]
    return {name: _without(file, bodies[name], removed) for name, file in helpers.items()}


def _split_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements, with `from m import a, b` split into one import for each name.

    The caller can then drop the import of `b` while it keeps that of `a`.
    """
    for statement in body:
        if isinstance(statement, ast.ImportFrom):
            yield from (single for single, _ in top_level([statement]))
        else:
            yield statement


def _imports_library(statement: ast.stmt) -> bool:
    """Return whether the statement imports only installed modules, which hold no secrets."""
    if isinstance(statement, ast.ImportFrom):
        return not statement.level and is_installed(statement.module or "")
    if isinstance(statement, ast.Import):
        return all(is_installed(alias.name) for alias in statement.names)
    return False


def _words(statements: list[ast.stmt]) -> set[str]:
    """Return the names that the statements use, and the words in their strings."""
    syntax = Syntax.of([ast.Module(statements, [])])
    return syntax.names | set(re.findall(r"\w+", " ".join(syntax.texts)))


def _is_needed(statement: ast.stmt, needed_words: set[str]) -> bool:
    """Return whether the statement defines a needed name, or something that pytest uses itself."""
    names = {name.partition(".")[0] for name in bound_names(statement)}
    decorators = " ".join(map(ast.unparse, getattr(statement, "decorator_list", ())))
    is_for_pytest = "autouse" in decorators or any(name.startswith("pytest") for name in names)
    is_renamed_fixture = any(f"name={word!r}" in decorators for word in needed_words)
    return bool(names & {*needed_words, "*", "annotations"}) or is_for_pytest or is_renamed_fixture


def _without(file: TeacherFile, body: list[ast.stmt], removed: Sequence[ast.stmt]) -> TeacherFile:
    """Return the file with only those statements of `body` that are not `removed`.

    If anything is removed, all comments go too, because they may describe the removed code.
    """
    kept = [statement for statement in body if statement not in removed]
    if len(kept) == len(body):
        return file
    tree = ast.Module(kept, [])
    text = ast.unparse(tree) + "\n"
    return replace(file, data=text.encode(), text=text, tree=tree)
