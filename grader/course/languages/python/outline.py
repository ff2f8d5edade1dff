"""What a Python file defines, read from its syntax tree without running it."""

import ast
import re
from collections.abc import Iterator

from grader.course.languages.base import Definition
from grader.course.languages.python.parsing import parse_or_empty

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SINGLETONS = (type(None), bool)
_RELATIVE_PATH = re.compile(r"(\w[\w -]*/)*\w[\w .-]*\.\w+")


def outline(tree: ast.Module) -> dict[str, Definition]:
    """The functions and classes at the top level. As when it runs, the last of a name counts.

    But a stub does not replace what was written before a statement that may end the program.
    """
    found: dict[str, Definition] = {}
    for statement in tree.body:
        if isinstance(statement, _DEFINITIONS):
            new, old = _define(statement), found.get(statement.name)
            if not (new.stub and old and not old.stub and _may_exit(tree, old.line, new.line)):
                found[statement.name] = new
        elif found and not isinstance(statement, ast.Expr):
            for name in bound_names(statement):
                if name == "*":
                    found = {name: each for name, each in found.items() if not each.stub}
                found.pop(name, None)
    return found


def _may_exit(tree: ast.Module, first: int, last: int) -> bool:
    between = (each for each in tree.body if first < each.lineno < last)
    return not all(
        isinstance(each, (*_DEFINITIONS, ast.Import, ast.ImportFrom)) for each in between
    )


def bound_names(statement: ast.AST) -> set[str]:
    """The global names that a top-level statement may set, with "*" for a star import."""
    names = set()
    pending = [statement]
    while pending:
        node = pending.pop()
        if isinstance(node, _DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.Expr):
            pending.extend(ast.iter_child_nodes(node))
    return names


def _define(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> Definition:
    stub = _is_stub(node.body)
    if isinstance(node, ast.ClassDef):
        # A class without methods, such as an exception, is complete as it stands.
        has_methods = any(isinstance(child, ast.FunctionDef) for child in node.body)
        return Definition(node.name, node.lineno, stub and has_methods, None)
    if not all("cache" in ast.dump(decorator) for decorator in node.decorator_list):
        # A decorator may give a body that looks empty its whole behaviour.
        return Definition(node.name, node.lineno, False, None)
    parameters = tuple(argument.arg for argument in (*node.args.posonlyargs, *node.args.args))
    required = len(parameters) - len(node.args.defaults)
    variadic = node.args.vararg is not None
    returns = _returns_value(node)
    return Definition(node.name, node.lineno, stub, parameters, required, variadic, returns)


def _returns_value(function: ast.AST) -> bool:
    pending = [function]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Return) and node.value:
            return True
        pending += (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.expr))
    return False


def _is_stub(body: list[ast.stmt]) -> bool:
    for statement in body:
        match statement:
            case ast.Raise(
                ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))
            ):
                return statement is body[-1]
            case ast.Pass() | ast.Expr(ast.Constant()):
                continue
            case ast.Return(None | ast.Constant(None)) if statement is body[-1]:
                continue
            case ast.FunctionDef() if _is_stub(statement.body):
                continue
            case _:
                return False
    return True


def paths_named(path: str, tree: ast.Module) -> Iterator[str]:
    """The modules that the file at `path` imports and the data files that it names, as paths."""
    package = path.split("/")[:-1]
    for node in ast.walk(tree):
        modules: list[list[str]] = []
        match node:
            case ast.Import(names):
                modules = [alias.name.split(".") for alias in names]
            case ast.ImportFrom(module, names, level):
                base = package[: len(package) + 1 - level] if level else []
                base += module.split(".") if module else []
                modules = [[*base, alias.name] for alias in names]
            case ast.Call(
                ast.Name("__import__" | "import_module") | ast.Attribute(_, "import_module"),
                [ast.Constant(str(name)), *_],
            ):
                modules = [name.split(".")]
            case ast.Constant(str(text)) if len(text) < 200:
                text = text.removeprefix("./")
                if _RELATIVE_PATH.fullmatch(text) and not text.endswith(".py"):
                    yield text
        for parts in modules:
            for length, part in enumerate(parts, start=1):
                if not part.isidentifier():
                    break
                yield "/".join(parts[:length]) + ".py"
                yield "/".join(parts[:length]) + "/__init__.py"


def compares_identity(text: str) -> bool:
    """Whether the code uses `is` on something other than None, True and False."""
    if not re.search(r"\bis\b", text):
        return False
    for node in ast.walk(parse_or_empty(text)):
        if isinstance(node, ast.Compare):
            for operator, right in zip(node.ops, node.comparators, strict=True):
                is_singleton = isinstance(right, ast.Constant) and type(right.value) in _SINGLETONS
                if isinstance(operator, (ast.Is, ast.IsNot)) and not is_singleton:
                    return True
    return False


def last_name(node: ast.AST) -> str:
    """`f` for both `f` and `a.b.f`. Empty for any other node."""
    return getattr(node, "id", None) or getattr(node, "attr", "")
