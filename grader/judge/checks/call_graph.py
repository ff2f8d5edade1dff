"""Finds which of the student's code a function can reach, and what the names in it refer to.

This works from the syntax alone, and runs nothing. `rules.py` uses it to check requirements such as
"must use recursion".
"""

import ast
import builtins
import contextlib
import math
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from grader.course.languages.python.outline import bound_names
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.languages.source import Source
from grader.course.syntax import Syntax
from grader.host.statements import on_import

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(eq=False)
class CodeUnit:
    """A piece of the student's code: a function, a class or a top-level statement.

    A definition that is nested inside it is a separate piece.
    """

    name: str
    source: Source
    scope: "NameScope"
    """The scope in which the unit's names are looked up."""
    nodes: list[ast.AST] = field(default_factory=list)
    parts: list["CodeUnit"] = field(default_factory=list)
    """The units that are reached along with this one: its decorators and defaults, and any
    methods.
    """
    owner: "CodeUnit | None" = None
    """For a method, the unit of its class."""
    is_function: bool = False


@dataclass(eq=False)
class NameScope:
    """The names that one module or function defines."""

    outer: "NameScope | None"
    units: dict[str, list[CodeUnit]] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)
    """The full dotted name for each imported name, such as "numpy" for `np`."""
    variables: set[str] = field(default_factory=set)
    starred: list[str] = field(default_factory=list)
    """The modules from which this scope imports `*`."""

    def scope_of(self, name: str) -> "NameScope | None":
        """Return the nearest scope that defines a name, or None if no scope does."""
        if name in self.units or name in self.imports or name in self.variables:
            return self
        return self.outer.scope_of(name) if self.outer else None


class CallGraph:
    """The definitions in a student's program, and the references between them."""

    def __init__(
        self,
        sources: Mapping[str, Source],
        parts: Sequence[str],
        exits: Mapping[str, int],
        folder: str = "",
    ) -> None:
        """Parse the files that the student must write, and those in `sources` that they import.

        `parts` are the paths of the files that the student must write. `exits` has the line at
        which a file calls `exit()`, for each file that does. All paths start from `folder`, which
        is relative to the top folder of the submission.
        """
        names_of = {path: _import_names(posixpath.join(folder, path)) for path in sources}
        self._modules: dict[str, NameScope] = {}
        self.methods: dict[str, list[CodeUnit]] = {}
        self._member_names: set[ast.Name] = set()
        """The names in class bodies that refer to a member of the class, as in `@count.setter`."""
        pending = list(parts)
        unread = dict(sources)
        while pending:  # Follow the imports, so that an old draft that nothing imports is ignored.
            path = pending.pop()
            if source := unread.pop(path, None):
                scope = NameScope(None)
                tree = parse_or_empty(source.text)
                for name in names_of[path]:
                    self._modules.setdefault(name, scope)
                with contextlib.suppress(RecursionError):
                    self._read_module(tree, source, scope, exits.get(path, math.inf))
                imported = Syntax.of([tree])
                named = imported.modules | imported.dotted
                named |= {name.partition(".")[0] for name in named}
                pending += [each for each in unread if named.intersection(names_of[each])]
        self.parts = [self._modules[names_of[name][0]] for name in parts if name in names_of]
        """The global scope of each of the task's files."""

    def _read_module(
        self, tree: ast.Module, source: Source, scope: NameScope, exit_line: float
    ) -> None:
        at_exit: set[str] = set()
        for statement in on_import(tree):
            if statement.lineno <= exit_line:
                at_exit |= bound_names(statement)
            elif bound_names(statement) and bound_names(statement) <= at_exit:
                continue  # After an exit, later code only adds the names that are missing.
            if isinstance(statement, _DEFINITIONS):
                scope.units.pop(statement.name, None)  # This replaces an earlier definition.
            unit = CodeUnit("", source, scope)
            self._read(statement, unit, scope)
            if isinstance(statement, _DEFINITIONS):
                continue
            loaded = {
                node.id
                for node in unit.nodes
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
            }
            for name in bound_names(statement):
                if name in loaded and hasattr(builtins, name):  # As in `sorted = sorted`.
                    scope.imports[name] = f"builtins.{name}"
                elif name not in scope.imports:
                    scope.units.setdefault(name, []).append(unit)

    def _define(
        self, name: str, node: _Definition, outer: CodeUnit, scope: NameScope, is_method: bool
    ) -> None:
        """Add to the graph a function, class or lambda that is defined inside the code `outer`."""
        is_class = isinstance(node, ast.ClassDef)
        unit = CodeUnit(name, outer.source, NameScope(scope), [node], is_function=not is_class)
        if is_method:
            unit.owner = outer
            outer.parts.append(unit)
            self.methods.setdefault(name, []).append(unit)
        else:
            scope.units.setdefault(name, []).append(unit)
        # Decorators, bases and default values are evaluated in the scope around the definition.
        header = CodeUnit("", outer.source, scope)
        unit.parts.append(header)
        outside = [*getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]
        if not isinstance(node, ast.ClassDef):
            outside += filter(None, [*node.args.defaults, *node.args.kw_defaults])
            unit.scope.variables |= {n.arg for n in ast.walk(node.args) if isinstance(n, ast.arg)}
        for child in outside:
            self._read(child, header, scope)
        if isinstance(node, ast.ClassDef):
            self._member_names.update(_member_names(node))
        body = node.body if isinstance(node.body, list) else [node.body]
        for part in body:
            self._read(part, unit, scope if is_class else unit.scope, is_class)

    def _read(
        self, node: ast.AST, unit: CodeUnit, scope: NameScope, in_class: bool = False
    ) -> None:
        """Record a syntax node and its children as part of `unit`, the code that contains them.

        The names that they bind are added to `scope`.
        """
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                return self._define(name, node, unit, scope, in_class)
            case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                return self._define(name, function, unit, scope, in_class)
        unit.nodes.append(node)
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                scope.imports[alias.asname or top] = alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if alias.name == "*":
                    scope.starred.append(node.module or "")
                prefix = f"{node.module}." if node.module else ""
                scope.imports[alias.asname or alias.name] = prefix + alias.name
        elif isinstance(node, ast.arg) and scope.outer:
            scope.variables.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and scope.outer:
            scope.variables.add(node.id)
        elif isinstance(node, ast.MatchAs) and node.name and scope.outer and not in_class:
            scope.variables.add(node.name)
        for child in ast.iter_child_nodes(node):
            if child is not getattr(node, "annotation", None):
                self._read(child, unit, scope, in_class)

    def library_names(self, node: ast.AST, scope: NameScope) -> list[str]:
        """Return the imported or built-in names that an expression may refer to.

        Each is a full dotted name, such as `builtins.sorted`.
        """
        if isinstance(node, ast.Attribute):
            return [f"{owner}.{node.attr}" for owner in self.library_names(node.value, scope)]
        if not (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)):
            return []
        if node in self._member_names:
            return []
        if holder := scope.scope_of(node.id):
            return [holder.imports[node.id]] if node.id in holder.imports else []
        while scope.outer:
            scope = scope.outer
        return [f"{module}.{node.id}" for module in ("builtins", *scope.starred)]

    def definitions_of(self, node: ast.AST, scope: NameScope) -> list[CodeUnit]:
        """Return the student's own definitions that an expression may refer to."""
        found: list[CodeUnit] = []
        if isinstance(node, ast.Name):
            holder = scope.scope_of(node.id)
            if holder and isinstance(node.ctx, ast.Load):
                found += holder.units.get(node.id, [])
        for dotted_name in self.library_names(node, scope):
            module, _, name = dotted_name.rpartition(".")
            if module in self._modules:
                found += self._modules[module].units.get(name, [])
        if isinstance(node, ast.Attribute) and not found:
            found += self.methods.get(node.attr, [])
        return found

    def is_own(self, dotted_name: str) -> bool:
        """Return whether a dotted name is one of the student's modules, or is directly in one."""
        return dotted_name in self._modules or dotted_name.rpartition(".")[0] in self._modules

    def is_inside_own(self, dotted_name: str) -> bool:
        """Return whether a dotted name is a definition of the student's, or an attribute of one."""
        parts = dotted_name.split(".")
        for end in range(1, len(parts)):
            module = self._modules.get(".".join(parts[:end]))
            if module and parts[end] in module.units:
                return True
        return False

    def used_by(self, unit: CodeUnit) -> Iterator[CodeUnit]:
        """Yield the student's definitions that a function, class or statement mentions."""
        for node in unit.nodes:
            if isinstance(node, (ast.Name, ast.Attribute)):
                yield from self.definitions_of(node, unit.scope)

    def reachable_from(self, names: Iterable[str]) -> list[CodeUnit]:
        """Return the student's global definitions with these names, and all code that they reach.

        One piece of code reaches another by mentioning it, directly or indirectly.
        """
        pending: list[CodeUnit] = []
        for name in names:
            for part in self.parts:
                pending += self.definitions_of(ast.Name(name, ast.Load()), part)
        found: dict[CodeUnit, None] = {}
        while pending:
            if (unit := pending.pop(0)) not in found:
                found[unit] = None
                pending += [*self.used_by(unit), *unit.parts]
        return list(found)

    def recursive_functions(
        self, units: Iterable[CodeUnit], only_certain: bool
    ) -> Iterator[CodeUnit]:
        """Yield the functions among `units` that can call themselves, directly or indirectly.

        A call such as `self.left.insert(x)` may be of the student's method, or of a list's. If
        `only_certain` is true, such calls are ignored.
        """
        calls = {unit: self._called(unit, only_certain) for unit in units}
        for start in calls:
            seen = set()
            pending = list(calls[start])
            while pending and start not in seen:
                if (unit := pending.pop()) not in seen:
                    seen.add(unit)
                    pending += calls.get(unit, ())
            if start in seen and start.is_function:
                yield start

    def _called(self, unit: CodeUnit, only_certain: bool) -> set[CodeUnit]:
        """Return the student's own definitions that a function, class or top-level statement calls.

        A function that is passed as an argument, as in `map(f, xs)`, counts. If `only_certain` is
        true, a call such as `x.insert(1)`, which may be of a built-in type's method, is ignored.
        """
        found: set[CodeUnit] = set()
        for call in (node for node in unit.nodes if isinstance(node, ast.Call)):
            owner, _, name = ast.unparse(call.func).rpartition(".")
            is_doubtful = only_certain and owner not in ("", "self") and _is_builtin_method(name)
            if not (owner == "super()" or is_doubtful):
                for node in (call.func, *call.args, *(each.value for each in call.keywords)):
                    found.update(self.definitions_of(node, unit.scope))
        return found


def _import_names(path: str) -> list[str]:
    """Return the names by which a file can be imported.

    For example, `lib/tools.py` is `lib.tools`, and is also `tools` if `lib` is on `sys.path`.
    """
    parts = posixpath.normpath(path).removesuffix(".py").removesuffix("/__init__").split("/")
    return [".".join(parts[start:]) for start in range(len(parts))]


def _member_names(definition: ast.ClassDef) -> Iterator[ast.Name]:
    """Yield the names in a class's body that read a member which an earlier statement defined."""
    members: set[str] = set()
    for statement in definition.body:
        pending: list[ast.AST] = list(getattr(statement, "decorator_list", [statement]))
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del):
                members.discard(node.id)
            elif isinstance(node, ast.Name) and node.id in members:
                yield node
            elif not isinstance(node, (*_DEFINITIONS, ast.Lambda, *_COMPREHENSIONS)):
                # The skipped kinds of node have their own scope, without the class's names.
                pending += ast.iter_child_nodes(node)
        if isinstance(statement, _DEFINITIONS):
            members.add(statement.name)
        elif isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            members.update(each.id for each in targets if isinstance(each, ast.Name))


def _is_builtin_method(name: str) -> bool:
    return any(hasattr(kind, name) for kind in (list, str, dict, set))


def is_construct(node: ast.AST, construct: str) -> bool:
    """Return whether a syntax node is the named language construct, such as "while" or "lambda"."""
    loops = {
        "for": (ast.For, ast.AsyncFor),
        "while": (ast.While,),
        "comprehension": _COMPREHENSIONS,
    }
    kinds: dict[str, tuple[type, ...]] = {
        **loops,
        "loop": sum(loops.values(), ()),
        "lambda": (ast.Lambda,),
        "global": (ast.Global,),
        "class": (ast.ClassDef,),
        "yield": (ast.Yield, ast.YieldFrom),
        "try": (ast.Try,),
        "slice": (ast.Slice,),
    }
    return isinstance(node, kinds.get(construct, ()))
