"""Works out from syntax what kinds of value an expression of the student's program can have."""

import ast
import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from grader.languages.python.outline import last_name
from grader.program.call_graph import Code, Reached, Scope, Unit

_LITERALS = (
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.JoinedStr, ast.Constant),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)
CONTAINERS = {"list", "tuple", "str", "dict", "set", "range", "deque", "UserList", "UserString"}
_CLASS_MAKERS = {"namedtuple", "NamedTuple", "make_dataclass", "Enum", "IntEnum"}
_PLAIN_BASES = {"object", "ABC", "Exception", "Enum", "IntEnum", "Generic", "Protocol"}
_PLAIN_DECORATORS = {"staticmethod", "classmethod", "cache", "lru_cache", "dataclass"}
_PROPERTIES = {"property", "cached_property", "setter", "deleter"}
_REFLECTION = {"globals", "locals", "vars", "getattr", "setattr", "type", "_getframe"}
_REFLECTION |= {"currentframe", "methodcaller", "modules", "__dict__", "__class__"}


class ValueKind(Enum):
    FUNCTION = auto()
    """A function that the program defines."""
    LIBRARY = auto()
    """A module, or anything in one."""
    BUILTIN = auto()
    """A list, a string or the like."""
    SUITE = auto()
    """An argument that the suite passes. It may be an object that the program made earlier."""
    SUITE_DATA = auto()
    """An argument that the suite passes, and that is no object of the program's."""
    UNKNOWN = auto()


@dataclass(frozen=True)
class OwnObject:
    """One of the program's own classes, or an object of one."""

    members: frozenset[str]
    """The attributes that surely come from the program, and not from a library's base class."""
    is_class: bool
    is_container: bool = False


Origin = ValueKind | OwnObject


class Origins:
    """It ignores the order of statements: a variable has every value that is assigned to it."""

    def __init__(self, code: Code, reached: Reached) -> None:
        self._code, self._reached = code, reached
        self.unit_of = {node: unit for unit in reached.units for node in unit.nodes}
        self.parent_of = {
            child: node for node in self.unit_of for child in ast.iter_child_nodes(node)
        }
        self.fields: dict[str, list[ast.AST]] = defaultdict(list)
        """For each name of a field or property, the nodes that define or set it."""
        self._variables: dict[tuple[Scope | None, str], list[ast.AST]] = defaultdict(list)
        self._references: dict[Unit, list[ast.AST]] = defaultdict(list)
        self._shared_names: set[str] = set()
        self._known: dict[ast.AST, set[Origin]] = {}
        for node, unit in self.unit_of.items():
            self._index(node, unit)
        names = {self.library_name(node) or getattr(node, "attr", "") for node in self.unit_of}
        self.uses_reflection = not names.isdisjoint(_REFLECTION)
        """If it does, values can also move in ways that the syntax does not show."""
        self._gives_objects = True
        """Whether the suite can get objects of the program's, and so can pass them back in."""
        if len(reached.entries) == 1 and (entry := reached.entries[0]).is_function:
            returned = (each for each in _returned(entry) if isinstance(each, ast.AST))
            origins = (origin for each in returned for origin in self.of(each))
            self._gives_objects = any(isinstance(each, OwnObject) for each in origins)
            self._known.clear()

    def library_name(self, node: ast.AST) -> str:
        """`reduce` for `functools.reduce`, however it is imported. Empty for the student's own."""
        meanings = self._code.meanings(node, self.unit_of[node].scope)
        if not meanings or any(map(self._code.is_inside_own, meanings)):
            return ""
        return meanings[0].rpartition(".")[2]

    def _index(self, node: ast.AST, unit: Unit) -> None:
        for own in self._code.named(node, unit.scope):
            self._references[own].append(node)
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            self._shared_names.update(node.names)
        elif isinstance(node, ast.Name) and unit.is_class and isinstance(node.ctx, ast.Store):
            self.fields[node.id].append(node)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            self.fields[node.attr].append(node)
        elif isinstance(node, ast.Call):
            for name in _fields_made_by(node, self.library_name(node.func)):
                self.fields[name].append(node)
        elif unit.owner and node is unit.nodes[0] and not _is_plain(node):
            self.fields[unit.name].append(node)
        if variable := _variable_name(node):
            self._variables[unit.scope.holder(variable), variable].append(node)

    def uses_of(self, variable: ast.Name) -> list[ast.AST] | None:
        """Every place where a function's local variable is read. None for any other variable."""
        unit = self.unit_of[variable]
        if not unit.is_function or variable.id in self._shared_names or self.uses_reflection:
            return None
        nodes = self._variables[unit.scope.holder(variable.id), variable.id]
        return [node for node in nodes if _is_read(node)]

    def of(self, node: ast.AST) -> set[Origin]:
        if node not in self._known:
            self._known[node] = {ValueKind.UNKNOWN}  # In case the search leads back to this node.
            with contextlib.suppress(RecursionError):
                self._known[node] = set(self._trace(node, set()))
        return self._known[node]

    def _trace(self, node: ast.AST, seen: set[ast.AST]) -> Iterator[Origin]:
        if node not in self.unit_of:
            yield ValueKind.UNKNOWN
        elif node not in seen:
            seen.add(node)
            for step in self._steps_back(node, self.unit_of[node]):
                if isinstance(step, ast.AST):
                    yield from self._trace(step, seen)
                else:
                    yield step

    def _steps_back(self, node: ast.AST, unit: Unit) -> Iterator[Origin | ast.AST]:
        """The origins of a node's value, or the nodes that it gets its value from."""
        parent = self.parent_of.get(node)
        match node:
            case ast.Constant(None):
                return  # It has no attribute that matters, and cannot be called.
            case ast.Lambda():
                yield ValueKind.FUNCTION
            case ast.IfExp(_, first, second):
                yield from (first, second)
            case ast.BoolOp(_, values):
                yield from values
            case ast.Call():
                yield from self._results(node, unit)
            case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
                yield from self._definitions(node, unit)
            case _ if isinstance(parent, (ast.Assign, ast.AnnAssign)) and _is_target(node):
                # A dataclass's field is also set by its constructor.
                yield parent.value if parent.value and not unit.is_class else ValueKind.UNKNOWN
            case _ if isinstance(node, _LITERALS):
                yield ValueKind.BUILTIN
            case _:
                yield ValueKind.UNKNOWN

    def _definitions(
        self, node: ast.Name | ast.Attribute, unit: Unit
    ) -> Iterator[Origin | ast.AST]:
        named = self._code.named(node, unit.scope)
        for own in named:
            if own.is_class or own.is_function:
                if not _is_plain(own.nodes[0]):
                    yield ValueKind.UNKNOWN
                else:
                    yield self._object_of(own, True) if own.is_class else ValueKind.FUNCTION
            else:
                yield from (each for each in own.nodes if _is_target(each, last_name(node)))
        if meanings := self._code.meanings(node, unit.scope):
            if not (named or any(map(self._code.is_own, meanings))):
                yield ValueKind.LIBRARY
            elif not named:
                yield ValueKind.UNKNOWN
        elif isinstance(node, ast.Attribute):
            for place in self.fields.get(node.attr, ()):
                yield place if _is_target(place) else ValueKind.UNKNOWN
            is_of_self = unit.owner is not None and last_name(node.value) == _first_parameter(unit)
            if not (is_of_self and (named or node.attr in self.fields)):
                yield ValueKind.UNKNOWN
        if isinstance(node, ast.Name) and (holder := unit.scope.holder(node.id)):
            if node.id in self._shared_names:
                yield ValueKind.UNKNOWN
            yield from (each for each in self._variables[holder, node.id] if not _is_read(each))
            for function in self._reached.units:
                if function.scope is holder and function.is_function:
                    yield from self._arguments(function, node.id)

    def _arguments(self, function: Unit, name: str) -> Iterator[Origin | ast.AST]:
        """What is passed for the parameter of that name, if the function has one."""
        definition = function.nodes[0]
        assert isinstance(definition, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda))
        spec, owner = definition.args, function.owner
        names = [each.arg for each in (*spec.posonlyargs, *spec.args)]
        if name not in names:
            if any(getattr(each, "arg", None) == name for each in ast.walk(spec)):
                yield ValueKind.UNKNOWN
            return
        place, decorators = names.index(name), _decorators(definition)
        has_self = owner is not None and "staticmethod" not in decorators
        is_self = has_self and place == 0
        references = self._references[function]
        if owner and is_self:
            yield self._object_of(owner, "classmethod" in decorators)
        elif function.name == "__init__" and owner:
            references = [*references, *self._references[owner]]
            if owner in self._reached.entries:
                yield ValueKind.SUITE_DATA
        elif function.name.startswith("__") or not _is_plain(definition):
            yield ValueKind.UNKNOWN
        elif (owner or function) in self._reached.entries:
            yield ValueKind.SUITE if self._gives_objects else ValueKind.SUITE_DATA
        if (missing := len(names) - place) <= len(spec.defaults):
            yield spec.defaults[-missing]
        for reference in references:
            is_bound = has_self and ("classmethod" in decorators or not self._via_class(reference))
            if not (is_self and is_bound):
                yield from self._passed(reference, place - int(is_bound), name)

    def _passed(self, function: ast.AST, place: int, name: str) -> Iterator[Origin | ast.AST]:
        call = self.parent_of.get(function)
        if not (isinstance(call, ast.Call) and call.func is function):
            yield ValueKind.UNKNOWN
            return
        if any(isinstance(each, ast.Starred) for each in call.args):
            yield ValueKind.UNKNOWN
        yield from call.args[place : place + 1]
        for keyword in call.keywords:
            if keyword.arg in (name, None):
                yield keyword.value if keyword.arg else ValueKind.UNKNOWN

    def _via_class(self, node: ast.AST) -> bool:
        """Whether it is `Tally.add`, which takes `self` as an argument, and not `tally.add`."""
        if not isinstance(node, ast.Attribute):
            return False
        owners = self._code.named(node.value, self.unit_of[node].scope)
        return any(each.is_class for each in owners)

    def _results(self, call: ast.Call, unit: Unit) -> Iterator[Origin | ast.AST]:
        if name := self.library_name(call.func):
            if name in _CLASS_MAKERS or name == "SimpleNamespace":
                yield OwnObject(frozenset(_fields_made_by(call, name)), name in _CLASS_MAKERS)
            elif name == "super" and unit.owner:
                own = self._object_of(unit.owner, False)
                yield ValueKind.BUILTIN if own.is_container else own
            elif name in ("attrgetter", "itemgetter"):
                yield ValueKind.FUNCTION
            else:
                yield ValueKind.BUILTIN if name in {*CONTAINERS, "sorted"} else ValueKind.UNKNOWN
            return
        callees = self.of(call.func)
        functions = [each for each in self._code.named(call.func, unit.scope) if each.is_function]
        for callee in callees:
            if isinstance(callee, OwnObject) and callee.is_class:
                yield OwnObject(callee.members, False, callee.is_container)
            elif callee is ValueKind.FUNCTION and functions and isinstance(call.func, ast.Name):
                for function in functions:
                    yield from _returned(function)
            else:
                yield ValueKind.UNKNOWN

    def _object_of(self, own: Unit, is_class: bool) -> OwnObject:
        family, foreign = [own], set()
        for each in family:
            for base in getattr(each.nodes[0], "bases", ()):
                found = [b for b in self._code.named(base, each.scope) if b.is_class]
                family += [b for b in found if b not in family]
                if not found:
                    foreign.add(last_name(base.value if isinstance(base, ast.Subscript) else base))
        members = {part.name for each in family for part in each.parts}
        if members & {"__getattribute__", "__getattr__", "__new__"}:
            return OwnObject(frozenset(members), is_class)
        for statement in (s for each in family for s in getattr(each.nodes[0], "body", ())):
            if isinstance(statement, ast.Assign):
                members.update(map(last_name, statement.targets))
            elif isinstance(statement, ast.AnnAssign) and "NamedTuple" in foreign:
                members.add(last_name(statement.target))
        if foreign <= _PLAIN_BASES:
            members.update(self.fields)
        return OwnObject(frozenset(members), is_class, bool(foreign & {*CONTAINERS, "NamedTuple"}))


def _returned(function: Unit) -> Iterator[Origin | ast.AST]:
    for node in function.nodes:
        if isinstance(node, ast.Return) and node.value:
            yield node.value
        elif isinstance(node, (ast.Yield, ast.YieldFrom, ast.Lambda, ast.AsyncFunctionDef)):
            yield ValueKind.UNKNOWN


def _first_parameter(function: Unit) -> str | None:
    return next((n.arg for n in ast.walk(function.nodes[0]) if isinstance(n, ast.arg)), None)


def is_property(method: Unit) -> bool:
    return not _decorators(method.nodes[0]).isdisjoint(_PROPERTIES)


def _fields_made_by(call: ast.Call, name: str) -> list[str]:
    """Such as the x and y of `namedtuple("Point", "x y")`, where `name` is "namedtuple"."""
    if name == "SimpleNamespace":
        return [each.arg for each in call.keywords if each.arg]
    if name not in {*_CLASS_MAKERS, "setattr"}:
        return []
    constants = (n for each in call.args[1:2] for n in ast.walk(each) if type(n) is ast.Constant)
    return [word for each in constants for word in re.findall(r"\w+", str(each.value))]


def _decorators(definition: ast.AST) -> set[str]:
    decorators = getattr(definition, "decorator_list", ())
    return {last_name(each.func if isinstance(each, ast.Call) else each) for each in decorators}


def _is_plain(definition: ast.AST) -> bool:
    """Whether its name stands for the function or class itself, and not for a property or such."""
    return _decorators(definition) <= _PLAIN_DECORATORS


def _variable_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name) | ast.arg(name) | ast.MatchAs(_, name) | ast.MatchStar(name):
            return name
    return None


def _is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load)


def _is_target(node: ast.AST, name: str | None = None) -> bool:
    is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
    is_single = isinstance(node, (ast.Name, ast.Attribute))
    return is_stored and is_single and name in (None, last_name(node))
