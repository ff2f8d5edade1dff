"""The code that a function can come to run, and what the names in it mean. From syntax alone."""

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
class Unit:
    """A function or a class, or a top-level statement, without the definitions inside it."""

    name: str
    source: Source
    scope: "Scope"
    """Where its names are looked up."""
    nodes: list[ast.AST] = field(default_factory=list)
    parts: list["Unit"] = field(default_factory=list)
    """What is reached along with it: its header, and a class's methods."""
    owner: "Unit | None" = None
    is_function: bool = False


@dataclass(eq=False)
class Scope:
    outer: "Scope | None"
    units: dict[str, list[Unit]] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)
    """A name, and the dotted name that it stands for."""
    variables: set[str] = field(default_factory=set)
    starred: list[str] = field(default_factory=list)

    def holder(self, name: str) -> "Scope | None":
        if name in self.units or name in self.imports or name in self.variables:
            return self
        return self.outer and self.outer.holder(name)


class Code:
    def __init__(
        self,
        sources: Mapping[str, Source],
        parts: Sequence[str],
        exits: Mapping[str, int],
        folder: str = "",
    ) -> None:
        """`parts` are the task's files. `exits` has the line at which a file exits.

        `folder` is where the paths start, from the top of what was handed in.
        """
        names_of = {path: _import_names(posixpath.join(folder, path)) for path in sources}
        self._modules: dict[str, Scope] = {}
        self.methods: dict[str, list[Unit]] = {}
        self._member_names: set[ast.Name] = set()
        """Names in a class's body that stand for its members, as in `@count.setter`."""
        pending, unread = list(parts), dict(sources)
        while pending:  # An old draft that nothing imports is no part of the program.
            if source := unread.pop(path := pending.pop(), None):
                scope, tree = Scope(None), parse_or_empty(source.text)
                for name in names_of[path]:
                    self._modules.setdefault(name, scope)
                with contextlib.suppress(RecursionError):
                    self._read_module(tree, source, scope, exits.get(path, math.inf))
                imported = Syntax.of([tree])
                named = imported.modules | imported.dotted
                named |= {name.partition(".")[0] for name in named}
                pending += [each for each in unread if named.intersection(names_of[each])]
        self.parts = [self._modules[names_of[name][0]] for name in parts if name in names_of]

    def _read_module(self, tree: ast.Module, source: Source, scope: Scope, exit: float) -> None:
        at_exit: set[str] = set()
        for statement in on_import(tree):
            if statement.lineno <= exit:
                at_exit |= bound_names(statement)
            elif bound_names(statement) and bound_names(statement) <= at_exit:
                continue  # After an exit, later code only adds the names that are missing.
            if isinstance(statement, _DEFINITIONS):
                scope.units.pop(statement.name, None)  # The last of a name counts.
            self._read(statement, unit := Unit("", source, scope), scope)
            loaded = {node.id for node in unit.nodes if _is_load(node)}  # type: ignore[attr-defined]
            for name in () if isinstance(statement, _DEFINITIONS) else bound_names(statement):
                if name in loaded and hasattr(builtins, name):  # As in `sorted = sorted`.
                    scope.imports[name] = f"builtins.{name}"
                elif name not in scope.imports:
                    scope.units.setdefault(name, []).append(unit)

    def _define(self, name: str, node: _Definition, outer: Unit, scope: Scope, owner: bool) -> None:
        """`owner` says whether `outer` is a class, and this one of its methods."""
        is_class = isinstance(node, ast.ClassDef)
        unit = Unit(name, outer.source, Scope(scope), [node], is_function=not is_class)
        if owner:
            unit.owner = outer
            outer.parts.append(unit)
        (self.methods if owner else scope.units).setdefault(name, []).append(unit)
        # Decorators, bases and default values are worked out where the definition stands.
        unit.parts.append(header := Unit("", outer.source, scope))
        outside = [*getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]
        if not isinstance(node, ast.ClassDef):
            outside += filter(None, [*node.args.defaults, *node.args.kw_defaults])
            unit.scope.variables |= {n.arg for n in ast.walk(node.args) if isinstance(n, ast.arg)}
        for child in outside:
            self._read(child, header, scope)
        if isinstance(node, ast.ClassDef):
            self._member_names.update(_member_names(node))
        for part in node.body if isinstance(node.body, list) else [node.body]:
            self._read(part, unit, scope if is_class else unit.scope, is_class)

    def _read(self, node: ast.AST, unit: Unit, scope: Scope, in_class: bool = False) -> None:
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

    def meanings(self, node: ast.AST, scope: Scope) -> list[str]:
        """The library names that an expression may stand for, such as `builtins.sorted`."""
        if isinstance(node, ast.Attribute):
            return [f"{owner}.{node.attr}" for owner in self.meanings(node.value, scope)]
        if not (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)):
            return []
        if node in self._member_names:
            return []
        if holder := scope.holder(node.id):
            return [holder.imports[node.id]] if node.id in holder.imports else []
        while scope.outer:
            scope = scope.outer
        return [f"{module}.{node.id}" for module in ("builtins", *scope.starred)]

    def named(self, node: ast.AST, scope: Scope) -> list[Unit]:
        """The student's own definitions that an expression may stand for."""
        found: list[Unit] = []
        if isinstance(node, ast.Name) and (holder := scope.holder(node.id)):
            found += holder.units.get(node.id, []) if isinstance(node.ctx, ast.Load) else []
        for meaning in self.meanings(node, scope):
            module, _, name = meaning.rpartition(".")
            found += self._modules[module].units.get(name, []) if module in self._modules else []
        if isinstance(node, ast.Attribute) and not found:
            found += self.methods.get(node.attr, [])
        return found

    def is_own(self, meaning: str) -> bool:
        return meaning in self._modules or meaning.rpartition(".")[0] in self._modules

    def is_inside_own(self, meaning: str) -> bool:
        """Whether it is a definition in one of the student's modules, or an attribute of one."""
        parts = meaning.split(".")
        return any(
            parts[end] in self._modules[module].units
            for end in range(1, len(parts))
            if (module := ".".join(parts[:end])) in self._modules
        )

    def used_by(self, unit: Unit) -> Iterator[Unit]:
        for node in unit.nodes:
            if isinstance(node, (ast.Name, ast.Attribute)):
                yield from self.named(node, unit.scope)

    def reached(self, names: Iterable[str]) -> list[Unit]:
        starts = (
            self.named(ast.Name(name, ast.Load()), part) for name in names for part in self.parts
        )
        pending = [unit for units in starts for unit in units]
        found: dict[Unit, None] = {}
        while pending:
            if (unit := pending.pop(0)) not in found:
                found[unit] = None
                pending += [*self.used_by(unit), *unit.parts]
        return list(found)

    def recursing(self, units: Iterable[Unit], surely: bool) -> Iterator[Unit]:
        """The functions that can come to call themselves.

        `self.left.insert(x)` may be the student's method or a list's. `surely` leaves it out.
        """
        calls = {unit: self._called(unit, surely) for unit in units}
        for start in calls:
            seen, pending = set(), list(calls[start])
            while pending and start not in seen:
                if (unit := pending.pop()) not in seen:
                    seen.add(unit)
                    pending += calls.get(unit, ())
            if start in seen and start.is_function:
                yield start

    def _called(self, unit: Unit, surely: bool) -> set[Unit]:
        """A function that is passed on, as in `map(f, ...)`, counts as called."""
        found: set[Unit] = set()
        for call in (node for node in unit.nodes if isinstance(node, ast.Call)):
            owner, _, name = ast.unparse(call.func).rpartition(".")
            is_doubtful = surely and owner not in ("", "self") and is_builtin_method(name)
            if not (owner == "super()" or is_doubtful):
                for node in (call.func, *call.args, *(each.value for each in call.keywords)):
                    found.update(self.named(node, unit.scope))
        return found


def _import_names(path: str) -> list[str]:
    """`lib/tools.py` is `lib.tools`, and it is `tools` once `lib` is on `sys.path`."""
    parts = posixpath.normpath(path).removesuffix(".py").removesuffix("/__init__").split("/")
    return [".".join(parts[start:]) for start in range(len(parts))]


def _member_names(definition: ast.ClassDef) -> Iterator[ast.Name]:
    """The names in a class's body that read a member which an earlier statement has defined."""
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
                pending += ast.iter_child_nodes(node)  # Those others do not see the class's names.
        if isinstance(statement, _DEFINITIONS):
            members.add(statement.name)
        elif isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            members.update(each.id for each in targets if isinstance(each, ast.Name))


def _is_load(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)


def is_builtin_method(name: str) -> bool:
    return any(hasattr(kind, name) for kind in (list, str, dict, set))


def is_construct(node: ast.AST, construct: str) -> bool:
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
