"""Tells a field such as `tally.count` from a method such as `items.count`, by syntax alone."""

import ast
from collections import Counter, deque
from collections.abc import Iterator
from functools import cached_property

from grader.languages.python.outline import last_name
from grader.program.call_graph import Code, Reached, is_builtin_method
from grader.program.origins import Origins, OwnObject, ValueKind, is_property

_READ_THEIR_ARGUMENTS = {"abs", "bool", "float", "int", "isinstance", "len", "print", "range"}
_READ_THEIR_ARGUMENTS |= {"repr", "round", "str"}
_RETURN_AN_ARGUMENT = {"max", "min", "sorted", "list", "tuple", "set"}
_CALL_THEIR_FIRST_ARGUMENT = {"map", "filter", "reduce", "defaultdict"}
_CALL_NO_ARGUMENT = {
    *_READ_THEIR_ARGUMENTS,
    *_RETURN_AN_ARGUMENT,
    *("all", "any", "dict", "divmod", "enumerate", "frozenset", "getattr", "hasattr", "hash"),
    *("next", "pow", "reversed", "sum", "super", "zip", "chain", "combinations", "product"),
    *("Counter", "deque", "namedtuple", "SimpleNamespace", "Enum", "dataclass", "field"),
    *("replace", "lru_cache", "attrgetter", "itemgetter"),
}
_MODULES_THAT_CALL_NO_ARGUMENT = {"bisect", "copy", "heapq", "math", "random", "statistics"}
_DECORATORS = {
    "property",
    "cached_property",
    "staticmethod",
    "classmethod",
    "cache",
    "total_ordering",
}
_CONTAINER_METHODS = {*dir(deque), *dir(Counter), "_make", "_replace"}
_FUNCTION_KEYWORDS = {"key", "default_factory"}
_FOREIGN = {ValueKind.BUILTIN, ValueKind.SUITE_DATA, ValueKind.LIBRARY}
_MAY_CALL_ANYTHING = {ValueKind.UNKNOWN, ValueKind.BUILTIN, ValueKind.LIBRARY}


class Attributes:
    def __init__(self, code: Code, reached: Reached) -> None:
        self._code, self._reached, self._units = code, reached, reached.units

    @cached_property
    def _origins(self) -> Origins:
        return Origins(self._code, self._reached)

    def is_called(self, node: ast.AST) -> bool:
        return getattr(self._origins.parent_of.get(node), "func", None) is node

    def is_field(self, name: str) -> bool:
        """Whether the program has a field or a property of that name."""
        return name in self._origins.fields

    def has_method(self, name: str) -> bool:
        """Whether a class that the program uses has a method of that name."""
        methods = self._code.methods.get(name, ())
        return any(each.owner in self._units and not is_property(each) for each in methods)

    def application(self, getter: ast.AST) -> tuple[ast.AST, ast.AST | None]:
        """For `attrgetter("count")(items)`, that call and `items`. Else the getter and None."""
        match self._origins.parent_of.get(getter):
            case ast.Call(function, [argument]) as call if function is getter:
                return call, argument
        return getter, None

    def library_name(self, node: ast.AST) -> str:
        return self._origins.library_name(node)

    def is_foreign(self, node: ast.AST) -> bool:
        """Whether it surely is a list or the like, a library, or data that the suite passes."""
        origins = self._origins.of(node)
        return bool(origins) and all(
            each.is_container if isinstance(each, OwnObject) else each in _FOREIGN
            for each in origins
        )

    def may_be_library_method(self, node: ast.AST, owner: ast.AST | None, name: str) -> bool:
        """Whether `node`, which gets the attribute `name` of `owner`, can lead to such a call.

        `owner` is None for `attrgetter("count")`, which can be given any object.
        """
        origins = self._origins.of(owner) if owner else {ValueKind.UNKNOWN}
        objects = [each for each in origins if isinstance(each, OwnObject)]
        if objects and len(objects) == len(origins):
            if all(name in each.members for each in objects) and not self._origins.uses_reflection:
                return False
            if getattr(owner, "id", "") == "self" and not any(e.is_container for e in objects):
                return False  # It comes from a base class that the exercise provides.
        is_foreign = owner is not None and self.is_foreign(owner)
        if self.has_method(name) and not is_foreign:
            return False
        if self.is_called(node):
            return True
        is_data = self._is_used_as_data(node, set()) if owner else self._is_sort_key(node)
        if is_data or (isinstance(node, ast.Attribute) and not is_builtin_method(name)):
            return False
        is_expected = (self.is_field(name) and not is_foreign) or self._is_collected(node)
        return (owner is not None and not is_expected) or self._calls_unknown_values

    def _is_collected(self, node: ast.AST) -> bool:
        """As in `[item.count for item in items]`, where the items may be objects of the suite."""
        parent = self._origins.parent_of.get(node)
        if isinstance(parent, ast.Call):
            return last_name(parent.func) in ("append", "add")
        return isinstance(parent, (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp))

    def _is_used_as_data(self, node: ast.AST, seen: set[ast.AST]) -> bool:
        """Whether its value is only used in ways that cannot call it, such as in a sum."""
        if node in seen:
            return True
        seen.add(node)
        parent = self._origins.parent_of.get(node)
        match parent:
            case ast.BinOp() | ast.Compare() | ast.AugAssign():
                return not self._has_operator_that_keeps_an_operand
            case ast.UnaryOp() | ast.FormattedValue() | ast.Slice() | ast.Expr():
                return True
            case ast.If() | ast.While() | ast.For() | ast.comprehension():
                return True
            case ast.IfExp(test) if test is node:
                return True
            case ast.Subscript(value):
                return value is node or not self._calls_unknown_values
            case ast.Attribute(_, name):
                return not name.startswith("__")
            case ast.Lambda():
                return self._is_sort_key(parent)
            case ast.IfExp() | ast.BoolOp():
                return self._is_used_as_data(parent, seen)
            case ast.GeneratorExp():
                call = self._origins.parent_of.get(parent)
                return isinstance(call, ast.Call) and self._is_used_as_data(parent, seen)
            case ast.Tuple():
                outer = self._origins.parent_of.get(parent)
                return isinstance(outer, ast.Lambda) and self._is_sort_key(outer)
            case ast.Assign([ast.Name() as variable]):
                uses = self._origins.uses_of(variable)
                return uses is not None and all(self._is_used_as_data(use, seen) for use in uses)
            case ast.Call(function) if function is not node:
                if self._has_operator_that_keeps_an_operand:
                    return False
                name = self.library_name(function)
                if name in ("max", "min"):
                    is_dropped = not parent.keywords and self._is_used_as_data(parent, seen)
                    return is_dropped or not self._calls_unknown_values
                return name in _READ_THEIR_ARGUMENTS or (name == "sum" and node is parent.args[0])
        return False

    def _is_sort_key(self, function: ast.AST) -> bool:
        keyword = self._origins.parent_of.get(function)
        call = self._origins.parent_of.get(keyword) if keyword else None
        if getattr(keyword, "arg", None) != "key" or not isinstance(call, ast.Call):
            return False
        if last_name(call.func) == "sort":
            return not self.has_method("sort")
        return self.library_name(call.func) in _RETURN_AN_ARGUMENT

    @cached_property
    def _has_operator_that_keeps_an_operand(self) -> bool:
        """With `def __add__(self, f): return f(1)`, even `a + items.count` is a call."""
        for unit in self._units:
            if unit.owner and unit.name.startswith("__") and unit.name != "__init__":
                operands = [n.arg for n in ast.walk(unit.nodes[0]) if isinstance(n, ast.arg)][1:]
                for node in unit.nodes:
                    if isinstance(node, ast.Name) and node.id in operands:
                        parent = self._origins.parent_of.get(node)
                        is_read = isinstance(parent, (ast.BinOp, ast.Compare, ast.Attribute))
                        if not is_read and self._calls_unknown_values:
                            return True
        return False

    @cached_property
    def _calls_unknown_values(self) -> bool:
        """If it does not, the program cannot call a method that it has stored or passed on."""
        for node in self._origins.unit_of:
            for callee in self._callees(node):
                if not self._is_known_function(callee):
                    return True
        return False

    def _callees(self, node: ast.AST) -> Iterator[ast.AST]:
        """What this node calls, or gives to a library that may call it."""
        yield from getattr(node, "decorator_list", ())
        if not isinstance(node, ast.Call):
            return
        name = self.library_name(node.func) or last_name(node.func)
        if self.library_name(node.func):
            is_harmless = self._calls_no_argument(node.func)
        else:
            yield node.func
            is_method = isinstance(node.func, ast.Attribute) and not self.has_method(name)
            is_of_container = name in _CONTAINER_METHODS
            is_harmless = not is_method or is_builtin_method(name) or is_of_container
        for keyword in node.keywords:
            if keyword.arg in {*_FUNCTION_KEYWORDS, None} or not is_harmless:
                yield keyword.value
        if not is_harmless:
            yield from node.args[:1] if name in _CALL_THEIR_FIRST_ARGUMENT else node.args

    def _calls_no_argument(self, function: ast.AST) -> bool:
        name = self.library_name(function)
        meanings = self._code.meanings(function, self._origins.unit_of[function].scope)
        modules = {each.partition(".")[0] for each in meanings}
        is_exception = name.endswith(("Error", "Exception"))
        return (
            name in _CALL_NO_ARGUMENT or is_exception or modules <= _MODULES_THAT_CALL_NO_ARGUMENT
        )

    def _is_known_function(self, node: ast.AST) -> bool:
        """Whether it surely is no method of a list or the like that the program has stored."""
        if isinstance(node, ast.Constant):
            return True
        if node not in self._origins.unit_of:
            return False
        if name := self.library_name(node):
            return self._calls_no_argument(node) or is_builtin_method(name) or name in _DECORATORS
        if isinstance(node, ast.Call) and (name := self.library_name(node.func)):
            return name in ("dataclass", "lru_cache", "attrgetter", "itemgetter")
        if isinstance(node, ast.Attribute) and not self.is_field(node.attr):
            return node.attr != "__call__"
        return self._origins.of(node).isdisjoint(_MAY_CALL_ANYTHING)
