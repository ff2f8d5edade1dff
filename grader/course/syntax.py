"""Collects the names and strings that Python code contains, from its syntax trees."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from grader.course.languages.python.outline import last_name
from grader.course.languages.python.parsing import parse_or_empty
from grader.decoding import decode

NODES_WITH_DOCSTRING = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
"""The types of node that can have a docstring."""
_TAKE_MESSAGES = (
    "hint",
    "hide_errors",
    "print",
    "fail",
    "skip",
    "skipTest",
    "xfail",
    "AssertionError",
)
"""The functions whose string arguments are messages for people, and never names or data."""
_MAY_HOLD_PROSE = (ast.Assert, ast.keyword, ast.Call, ast.Expr)
_PATCHING_FUNCTIONS = ("patch", "object", "setattr", "delattr")
_MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Syntax:
    """The names and strings that occur in some Python code."""

    variables: set[str] = field(default_factory=set)
    """The names of variables, functions, classes, parameters and `from` imports."""
    attributes: set[str] = field(default_factory=set)
    """The names that follow a dot, or are passed to `getattr`, `hasattr` or `setattr`."""
    dotted: set[str] = field(default_factory=set)
    """Pairs of names, such as "os.path" for `os.path` or for `from os import path`."""
    modules: set[str] = field(default_factory=set)
    """The modules that are imported, or imported from."""
    texts: set[str] = field(default_factory=set)
    """The string literals, except docstrings, hints and messages."""
    assigned: set[str] = field(default_factory=set)
    """The attributes that are set or deleted on any object other than `self`."""
    patched: set[str] = field(default_factory=set)
    """The names in the strings that say what `patch`, `setattr` or a similar call replaces."""

    @classmethod
    def of(cls, trees: Iterable[ast.Module]) -> "Syntax":
        """Collect the names and strings of all these trees."""
        found = cls()
        for each in map(_syntax_of, trees):
            for name, values in vars(each).items():
                getattr(found, name).update(values)
        return found

    @property
    def names(self) -> set[str]:
        """The names of all variables, attributes and imported modules in the code."""
        return self.variables | self.attributes | self.modules

    @property
    def tops(self) -> set[str]:
        """The top-level package of each imported module, such as "os" for `import os.path`."""
        return {name.partition(".")[0] for name in self.modules}

    @property
    def names_in_texts(self) -> set[str]:
        """The names in strings that look like a dotted name, such as "random.choice"."""
        names = set()
        for text in self.texts:
            if len(text) < _MAX_NAME_LENGTH and all(map(str.isidentifier, text.split("."))):
                names.update(text.split("."))
        return names

    def _add(self, node: ast.AST, aliases: Mapping[str, str]) -> None:
        """Record the names in one node. `aliases` maps each `as` name to the real name."""
        if isinstance(node, ast.Call) and last_name(node.func) in _PATCHING_FUNCTIONS:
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
                if module:
                    self.modules.add(module)
                else:  # As in `from . import helper`.
                    self.modules.update(alias.name for alias in imported)
                self.variables.update(alias.name for alias in imported)
                self.dotted.update(f"{module}.{alias.name}" for alias in imported)


@lru_cache(64)
def _syntax_of(tree: ast.Module) -> Syntax:
    """Collect the names and strings of one tree. The result is cached, so do not change it."""
    nodes = nodes_of(tree)
    aliases = {
        node.asname: node.name for node in nodes if isinstance(node, ast.alias) and node.asname
    }
    prose = {
        id(text) for node in nodes if isinstance(node, _MAY_HOLD_PROSE) for text in _prose_in(node)
    }
    found = Syntax()
    for node in nodes:
        if id(node) not in prose:
            found._add(node, aliases)
    return found


def _prose_in(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the strings in a node that are meant for people: a docstring, a hint or a message."""
    messages: list[ast.AST] = []
    match node:
        case ast.Assert(_, ast.expr() as message) | ast.keyword("msg" | "reason", message):
            messages = [message]
        case ast.Call(function, args, keywords) if last_name(function) in _TAKE_MESSAGES:
            messages = [*args, *(each.value for each in keywords)]
        case ast.Expr(ast.Constant() as docstring):
            messages = [docstring]
    for each in messages:
        parts = each.values if isinstance(each, ast.JoinedStr) else [each]
        yield from (part for part in parts if isinstance(part, ast.Constant))


def joined(trees: Iterable[ast.Module]) -> ast.Module:
    """Return one module that has the statements of all these modules, in order."""
    trees = list(trees)
    if len(trees) == 1:
        return trees[0]
    return ast.Module([statement for tree in trees for statement in tree.body], [])


def doctest_tree(text: str) -> ast.Module:
    """Parse the statements of a doctest. The tree is empty if they have a syntax error."""
    lines = re.findall(r"(?m)^\s*(?:>>>|\.\.\.) (.*)", text)
    return parse_or_empty("\n".join(lines))


@lru_cache(64)
def nodes_of(tree: ast.Module) -> list[ast.AST]:
    """Return the nodes of a tree that can hold names or strings. The list is cached.

    Lists, tuples, constants other than strings, and `Load` and `Store` nodes are left out, which
    saves time on a suite with a lot of data. The items of lists and tuples are still searched.
    """
    found: list[ast.AST] = []
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name):
            found.append(node)
        elif isinstance(node, ast.Constant):
            if isinstance(node.value, str):
                found.append(node)
        elif isinstance(node, (ast.List, ast.Tuple)):
            pending += node.elts
        elif not isinstance(node, ast.expr_context):
            found.append(node)
            pending += ast.iter_child_nodes(node)
    return found


def tree_of(path: Path) -> ast.Module:
    """Parse a Python file. The tree is empty if the file is unreadable or has a syntax error."""
    return parse_or_empty(text_of(path))


def text_of(path: Path) -> str:
    """Return the decoded text of a file, or the code of a notebook. Return "" if that fails."""
    try:
        text = decode(path.read_bytes()).text
        return _code_of_notebook(text) if path.suffix == ".ipynb" else text
    except OSError:
        return ""


@lru_cache(maxsize=8)
def _code_of_notebook(text: str) -> str:
    """Return a notebook's code, without tests and cells that do not parse. "" if it is damaged."""
    from grader.course.languages.python.syntax import parse_source
    from grader.course.languages.source import Rejected
    from grader.course.notebooks import nbgrader
    from grader.course.notebooks.cells import DamagedNotebook, parse_notebook
    from grader.course.notebooks.code import source_of

    try:
        cells = nbgrader.without_tests(parse_notebook(text)[1])
        return parse_source(source_of("", cells), ())[0].text
    except (DamagedNotebook, Rejected):
        return ""
