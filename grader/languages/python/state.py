"""Whether a file's top-level statements could change what its functions do.

The answer is no only for a file that is made wholly of what is listed here.
"""

import ast
import builtins
import symtable
from collections import Counter
from collections.abc import Collection, Iterator

from grader.languages.python.parsing import parse

_BUILTINS = """
    abs all any bool dict divmod enumerate filter float frozenset int isinstance iter len list map
    max min next pow print range reversed round set sorted str sum tuple type zip
    Exception NotImplementedError TypeError ValueError __name__
"""
_PURE_MODULES = ("math", "itertools")
_MODULES = (*_PURE_MODULES, "__future__", "collections.abc", "typing", "grader.games")
_GAME_CONSTANTS = ("MAX", "MIN", "WIN")


def is_stateless(text: str, asked: Collection[str]) -> bool:
    """Whether the functions, and the names in `asked`, reach nothing that can be changed."""
    tree = parse(text)
    if not all(map(_is_harmless, ast.walk(tree))):
        return False
    module = symtable.symtable(text, "<submission>", "exec")
    inner = [symbol for table in _tables_in(module) for symbol in table.get_symbols()]
    every = [each for each in (*module.get_symbols(), *inner) if each.is_global()]
    bound = {each.get_name() for each in every if each.is_assigned() or each.is_imported()}
    from_builtins = {each.get_name() for each in every} & (vars(builtins).keys() - bound)
    functions = {each.lineno for each in tree.body if isinstance(each, ast.FunctionDef)}
    reached = {
        symbol.get_name()
        for function in module.get_children()
        if function.get_lineno() in functions
        for table in (function, *_tables_in(function))
        for symbol in table.get_symbols()
        if symbol.is_global()
    }
    changeable = bound - _fixed_names(tree)
    return from_builtins <= set(_BUILTINS.split()) and changeable.isdisjoint({*reached, *asked})


def _tables_in(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    for child in table.get_children():
        yield child
        yield from _tables_in(child)


def _is_harmless(node: ast.AST) -> bool:
    """Whether this leaves modules, classes and functions as they are."""
    match node:
        case ast.Attribute(attr=name, ctx=use):
            return isinstance(use, ast.Load) and not name.startswith("_")
        case ast.Import(names):
            return all(each.name in _MODULES for each in names)
        case ast.ImportFrom(module, names):
            return module in _MODULES and names[0].name != "*"
    return not isinstance(node, (ast.Global, ast.Match, ast.ClassDef, ast.AsyncFunctionDef))


def _fixed_names(tree: ast.Module) -> set[str]:
    """Those that the file binds only once, to a value that cannot change."""
    bindings = Counter(name for node in ast.walk(tree) if (name := _name_bound_by(node)))
    fixed: list[str] = []
    for statement in tree.body:
        match statement:
            case ast.FunctionDef(name, parameters, decorator_list=[]):
                if all(map(_is_constant, [*parameters.defaults, *parameters.kw_defaults])):
                    fixed.append(name)
            case ast.Assign([ast.Name(name)], value) if _is_constant(value):
                fixed.append(name)
            case ast.Import(names):
                fixed += [each.asname or each.name for each in names if each.name in _PURE_MODULES]
            case ast.ImportFrom(module, names):
                pure = (e for e in names if module in _PURE_MODULES or e.name in _GAME_CONSTANTS)
                fixed += [each.asname or each.name for each in pure]
    return {name for name in fixed if bindings[name] == 1}


def _name_bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()):
            return name
        case ast.FunctionDef() | ast.ExceptHandler():
            return node.name
        case ast.alias(name, other):
            return other or name
    return None


def _is_constant(node: ast.expr | None) -> bool:
    match node:
        case ast.UnaryOp(_, operand):
            return _is_constant(operand)
        case ast.Tuple(items):
            return all(map(_is_constant, items))
        case ast.Call(ast.Name("float"), [ast.Constant()]) | ast.Attribute(ast.Name("math")):
            return True
    return node is None or isinstance(node, ast.Constant)
