"""The names in the student's modules that tests use as code. A hint or a message never counts."""

import ast
from collections.abc import Collection, Iterator, Sequence

from grader.course.languages.python.outline import last_name
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.syntax import Syntax, nodes_of

_LOADERS = {
    *("import_module", "__import__", "importorskip", "reload"),
    *("run_module", "run_path", "spec_from_file_location", "exec"),
}
"""With these a test gets at a module, and no import statement shows it."""
_LOOKUPS = ("getattr", "hasattr")
_NAMESPACES = {"vars", "globals", "__dict__", "getmembers", "run_module", "run_path", "exec"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def used_as_code(
    trees: Sequence[ast.Module], modules: Collection[str], doctests: Sequence[ast.Module] = ()
) -> set[str]:
    """`modules` are the student's. The caller keeps only the names that the reference defines.

    A doctest needs no import, so each of its global names counts.
    """
    trees = [*trees, *doctests]
    nodes = [node for tree in trees for node in nodes_of(tree)]
    own = {part for module in modules for part in module.split(".")}
    names = {name for tree in doctests for name in _global_names(tree)}
    aliases, libraries = set[str](), set[str]()
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                bound = alias.asname or alias.name.rpartition(".")[2]
                is_own = alias.name.rpartition(".")[2] in own
                (aliases if is_own else libraries).add(bound)
        elif isinstance(node, ast.ImportFrom):
            aliases.update(each.asname or each.name for each in node.names if each.name in own)
            if (node.module or "").rpartition(".")[2] in own:
                names.update(alias.name for alias in node.names)
    if "*" in names:
        names.update(name for tree in trees for name in _global_names(tree))
    syntax = Syntax.of(trees)
    is_loaded = not _LOADERS.isdisjoint(syntax.names)
    owners = {_owner_of(node) for node in nodes} - {None, *libraries}
    if not (is_loaded or _is_passed_around(nodes, aliases)):
        owners &= aliases
    names.update(_attribute_of(node) for node in nodes if _owner_of(node) in owners)
    if aliases or is_loaded or "*" in names:
        names.update(_in_strings(nodes, syntax, own))
    return names - {"*", ""}


def _owner_of(node: ast.AST) -> str | None:
    """`a` for `a.b` and `getattr(a, "b")`. None for a node that reads no attribute."""
    match node:
        case ast.Attribute(owner):
            return last_name(owner)
        case ast.Call(ast.Name(function), [owner, ast.Constant(str()), *_]) if function in _LOOKUPS:
            return last_name(owner)
    return None


def _attribute_of(node: ast.AST) -> str:
    match node:
        case ast.Attribute(_, name) | ast.Call(_, [_, ast.Constant(str(name)), *_]):
            return name
    return ""


def _is_passed_around(nodes: Sequence[ast.AST], aliases: Collection[str]) -> bool:
    """Whether a module is stored or given to a function, so that any variable may hold it."""
    uses = sum(isinstance(node, ast.Name) and node.id in aliases for node in nodes)
    return uses > sum(_owner_of(node) in aliases for node in nodes)


def _in_strings(nodes: Sequence[ast.AST], syntax: Syntax, own: Collection[str]) -> Iterator[str]:
    """A string is code if it is evaluated, or if the tests look names up by their strings."""
    looks_up = not _NAMESPACES.isdisjoint(syntax.names)
    for node in nodes:
        match node:
            case ast.Call(ast.Name(function), [_, wanted, *_]) if function in _LOOKUPS:
                looks_up = looks_up or not isinstance(wanted, ast.Constant)
            case ast.Call(ast.Name("eval" | "exec"), [ast.Constant(str(code)), *_]):
                yield from _global_names(parse_or_empty(code.strip()))
            case ast.Call(ast.Name("eval"), _):
                for text in syntax.texts:
                    yield from _global_names(parse_or_empty(text.strip()))
    for text in syntax.texts:
        owner, _, name = text.rpartition(".")
        if owner.rpartition(".")[2] in own or (looks_up and not owner):
            yield name


def _global_names(tree: ast.Module) -> set[str]:
    """The names that some code reads, without each function's own variables."""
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
