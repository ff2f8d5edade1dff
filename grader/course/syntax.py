"""The names and texts that some Python code holds, read from its syntax trees."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from grader.course.languages.python.outline import last_name
from grader.course.languages.python.parsing import parse_or_empty
from grader.decoding import decode

DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_SPEAKING = ("hint", "hide_errors", "print", "fail", "skip", "skipTest", "xfail", "AssertionError")
"""The strings that these are given are for people to read."""
_PATCHING = ("patch", "object", "setattr", "delattr")
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Syntax:
    """The names and texts in some syntax trees."""

    variables: set[str] = field(default_factory=set)
    """Variables, definitions, parameters and what is imported."""
    attributes: set[str] = field(default_factory=set)
    """What follows a dot, or is given to `getattr` and the like."""
    dotted: set[str] = field(default_factory=set)
    """`os.path` for that expression, or for `from os import path`."""
    modules: set[str] = field(default_factory=set)
    """Those that are imported, or imported from."""
    texts: set[str] = field(default_factory=set)
    """Strings, but not docstrings, hints or messages."""
    assigned: set[str] = field(default_factory=set)
    """The attributes that are set or deleted, on anything but `self`."""
    patched: set[str] = field(default_factory=set)
    """The names in the strings that say what a patch replaces."""

    @classmethod
    def of(cls, trees: Iterable[ast.Module]) -> "Syntax":
        found = cls()
        for tree in trees:
            nodes = nodes_of(tree)
            aliases = {n.asname: n.name for n in nodes if isinstance(n, ast.alias) and n.asname}
            prose = {id(text) for node in nodes for text in _prose_in(node)}
            for node in nodes:
                if id(node) not in prose:
                    found._add(node, aliases)
        return found

    @property
    def names(self) -> set[str]:
        return self.variables | self.attributes | self.modules

    @property
    def tops(self) -> set[str]:
        return {name.partition(".")[0] for name in self.modules}

    @property
    def names_in_texts(self) -> set[str]:
        """From the strings that could be a name, such as "random.choice". A sentence is none."""
        paths = (text.split(".") for text in self.texts if len(text) < _LONGEST_NAME)
        return {name for path in paths if all(map(str.isidentifier, path)) for name in path}

    def _add(self, node: ast.AST, aliases: Mapping[str, str]) -> None:
        if isinstance(node, ast.Call) and last_name(node.func) in _PATCHING:
            count = 1 if last_name(node.func) == "patch" else 2
            for target in node.args[:count]:
                if isinstance(target, ast.Constant):
                    self.patched.update(str(target.value).split("."))
        match node:
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                self.variables.add(name)
            case ast.Constant(str(text)):
                self.texts.add(text)
            case ast.Attribute(owner, name):
                self.attributes.add(name)
                last = last_name(owner)
                self.dotted.add(f"{aliases.get(last, last)}.{name}")
                if type(node.ctx) is not ast.Load and getattr(owner, "id", "") != "self":
                    self.assigned.add(name)
            case ast.Call(ast.Name("getattr" | "hasattr" | "setattr"), [_, ast.Constant(name), *_]):
                self.attributes.add(str(name))
            case ast.Import(imported):
                self.modules.update(alias.name for alias in imported)
            case ast.ImportFrom(module, imported):
                self.modules.update([module] if module else (alias.name for alias in imported))
                self.variables.update(alias.name for alias in imported)
                self.dotted.update(f"{module}.{alias.name}" for alias in imported)


def _prose_in(node: ast.AST) -> Iterator[ast.AST]:
    """The strings that a node has for people to read: its docstring, hint or message."""
    said: list[ast.AST] = []
    match node:
        case ast.Assert(_, ast.expr() as message) | ast.keyword("msg" | "reason", message):
            said = [message]
        case ast.Call(function, args, keywords) if last_name(function) in _SPEAKING:
            said = [*args, *(each.value for each in keywords)]
        case ast.Expr(ast.Constant() as docstring):
            said = [docstring]
    for each in said:
        parts = each.values if isinstance(each, ast.JoinedStr) else [each]
        yield from (part for part in parts if isinstance(part, ast.Constant))


def joined(trees: Iterable[ast.Module]) -> ast.Module:
    first, *others = list(trees) or [ast.Module([], [])]
    return ast.Module([s for tree in (first, *others) for s in tree.body], []) if others else first


def doctest_tree(text: str) -> ast.Module:
    """The statements in a doctest, as far as they can be read."""
    lines = re.findall(r"(?m)^\s*(?:>>>|\.\.\.) (.*)", text)
    return parse_or_empty("\n".join(lines))


@lru_cache(64)
def nodes_of(tree: ast.Module) -> list[ast.AST]:
    """The nodes of a tree, without lists, tuples and constants other than strings.

    Skipping those is quicker on a suite with much data.
    """
    found: list[ast.AST] = []
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, (ast.List, ast.Tuple)):
            pending += node.elts
        elif type(node) is not ast.Constant or type(node.value) is str:
            found.append(node)
            pending += ast.iter_child_nodes(node)
    return found


def tree_of(path: Path) -> ast.Module:
    return parse_or_empty(text_of(path))


def text_of(path: Path) -> str:
    try:
        return decode(path.read_bytes()).text
    except OSError:
        return ""
