"""Finds the names in the student's modules that tests use as code.

A name that occurs only in a hint, a message or test data does not count.
"""

import ast
from collections.abc import Collection, Iterator, Sequence

from grader.course.languages.python.outline import last_name
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.syntax import Syntax, nodes_of

_LOADERS = {
    *("import_module", "__import__", "importorskip", "reload"),
    *("run_module", "run_path", "spec_from_file_location", "exec"),
}
"""The functions with which a test can load a module without an import statement."""
_NAMESPACES = {"vars", "globals", "__dict__", "getmembers", "run_module", "run_path", "exec"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def used_as_code(
    trees: Sequence[ast.Module], modules: Collection[str], doctests: Sequence[ast.Module] = ()
) -> set[str]:
    """Return the names that some tests may use from the student's `modules`.

    The result can include other names, so the caller keeps only those that the reference defines.
    Every global name in one of the `doctests` counts, because a doctest needs no import.
    """
    trees = [*trees, *doctests]
    nodes = [node for tree in trees for node in nodes_of(tree)]
    module_names = {part for module in modules for part in module.split(".")}
    names = {name for tree in doctests for name in _global_names(tree)}
    aliases: set[str] = set()  # The variables that an import binds to a module of the student's.
    libraries: set[str] = set()  # The variables that an import binds to any other module.
    accesses: list[tuple[str, str]] = []  # ("a", "b") for each `a.b`.
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                module = alias.name.rpartition(".")[2]
                if module in module_names:
                    aliases.add(alias.asname or module)
                else:
                    libraries.add(alias.asname or module)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if alias.name in module_names:
                    aliases.add(alias.asname or alias.name)
            if (node.module or "").rpartition(".")[2] in module_names:
                names.update(alias.name for alias in node.names)
        elif isinstance(node, (ast.Attribute, ast.Call)) and (access := _attribute_access(node)):
            accesses.append(access)
    if "*" in names:
        names.update(name for tree in trees for name in _global_names(tree))

    syntax = Syntax.of(trees)
    uses_loader = not _LOADERS.isdisjoint(syntax.names)
    owners = {owner for owner, _ in accesses} - libraries
    if not (uses_loader or _is_passed_around(aliases, nodes, accesses)):
        owners &= aliases
    names.update(attribute for owner, attribute in accesses if owner in owners)
    if aliases or uses_loader or "*" in names:
        names.update(_names_in_strings(nodes, syntax, module_names))
    return names - {"*", ""}


def _attribute_access(node: ast.AST) -> tuple[str, str] | None:
    """Return ("a", "b") for `a.b` or `getattr(a, "b")`, and None for any other node."""
    match node:
        case ast.Attribute(owner, name):
            return last_name(owner), name
        case ast.Call(ast.Name("getattr" | "hasattr"), [owner, ast.Constant(str(name)), *_]):
            return last_name(owner), name
    return None


def _is_passed_around(
    aliases: Collection[str], nodes: Sequence[ast.AST], accesses: Sequence[tuple[str, str]]
) -> bool:
    """Return whether the tests store a student's module or pass it on, as in `f(solution)`.

    If they do, any variable may hold it. `aliases` are the names under which it is imported, and
    `accesses` has ("a", "b") for each `a.b` in the tests' `nodes`.
    """
    uses = sum(isinstance(node, ast.Name) and node.id in aliases for node in nodes)
    return uses > sum(owner in aliases for owner, _ in accesses)


def _names_in_strings(
    nodes: Sequence[ast.AST], syntax: Syntax, module_names: Collection[str]
) -> Iterator[str]:
    """Yield the names that tests use through strings, as with `eval` or `patch("solution.f")`."""
    looks_up_by_string = not _NAMESPACES.isdisjoint(syntax.names)
    for node in nodes:
        match node:
            case ast.Call(ast.Name("getattr" | "hasattr"), [_, attribute, *_]):
                if not isinstance(attribute, ast.Constant):
                    looks_up_by_string = True
            case ast.Call(ast.Name("eval" | "exec"), [ast.Constant(str(code)), *_]):
                yield from _global_names(parse_or_empty(code.strip()))
            case ast.Call(ast.Name("eval"), _):
                for text in syntax.texts:
                    yield from _global_names(parse_or_empty(text.strip()))
    for text in syntax.texts:
        owner, _, name = text.rpartition(".")
        if owner.rpartition(".")[2] in module_names or (looks_up_by_string and not owner):
            yield name


def _global_names(tree: ast.Module) -> set[str]:
    """Return the names that some code reads, except each function's local variables."""
    found = set()
    for statement in tree.body:
        parts = statement.body if isinstance(statement, ast.ClassDef) else [statement]
        for part in (*parts, *getattr(statement, "bases", ())):
            nodes = list(ast.walk(part))
            variables = [node for node in nodes if isinstance(node, ast.Name)]
            read = {node.id for node in variables if isinstance(node.ctx, ast.Load)}
            if isinstance(part, _FUNCTIONS):
                read -= {node.id for node in variables if isinstance(node.ctx, ast.Store)}
                read -= {node.arg for node in nodes if isinstance(node, ast.arg)}
            found |= read
    return found
