"""What a Python file defines, read from its syntax tree without running it."""

import ast
from dataclasses import dataclass

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Definition:
    name: str
    line: int
    stub: bool
    """Whether the body has yet to be written."""
    parameters: tuple[str, ...] | None
    """The positional ones. None for a class or a decorated function: they may take anything."""
    required: int = 0
    variadic: bool = False
    returns_value: bool = False
    written: str = ""
    """Its signature, where that is not Python."""

    def accepts(self, count: int) -> bool:
        if self.parameters is None:
            return True
        return self.required <= count and (self.variadic or count <= len(self.parameters))

    @property
    def signature(self) -> str:
        if self.written or self.parameters is None:
            return self.written or self.name
        return f"{self.name}({', '.join(self.parameters)})"


def outline(tree: ast.Module) -> dict[str, Definition]:
    """The functions and classes at the top level. As when it runs, the last of a name counts."""
    found: dict[str, Definition] = {}
    for statement in tree.body:
        if isinstance(statement, _DEFINITIONS):
            found[statement.name] = _define(statement)
        elif found and not isinstance(statement, ast.Expr):
            for name in bound_names(statement):
                if name == "*":
                    found = {name: each for name, each in found.items() if not each.stub}
                found.pop(name, None)
    return found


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
