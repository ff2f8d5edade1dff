"""Decides how objects, classes and exceptions pass between a host and the judge, at the host's end.

The judge may do anything with the student's objects. What the student's code may do with the test's
objects is decided by the judge, in `sandbox/program/access.py`.
"""

import copy
import enum
import sys
from abc import abstractmethod
from collections.abc import Callable, MutableMapping
from importlib import import_module
from types import MethodType
from typing import Any, Literal

from grader.games import GAMES
from grader.host.protocol import peer
from grader.host.protocol.identity import KeptValues
from grader.host.protocol.proxies import (
    FIELD_DESCRIPTIONS,
    GUARDED,
    IMMUTABLE,
    MUTABLE,
    ORDERING,
    SPECIAL,
    UNSUPPORTED,
    CopyMemo,
    ProxyClass,
    dunders,
)
from grader.host.protocol.references import (
    BY_CONTENTS,
    NAMED_TUPLE,
    OF_ENUM,
    ClassDescription,
    ClassOf,
    plain,
    text_of,
)
from grader.host.protocol.values import loses_its_class
from grader.host.protocol.wire import Unpacker


def _class_attribute(kind: type, name: str) -> Any:
    """Return a class's attribute, or NotImplemented if it is just the one from `object`.

    The judge then uses its own copy of that.
    """
    value = getattr(kind, name)
    return NotImplemented if value is vars(object).get(name, NotImplemented) else value


OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": peer.call,
    "special": peer.special,
    "getattr": getattr,
    "class-attribute": _class_attribute,
    "hasattr": hasattr,
    "setattr": setattr,
    "delattr": delattr,
    "dir": dir,
    "copy": copy.copy,
    "plain": plain,
    "new": object.__new__,
}
"""The function for each operation that the judge may request on one of the student's objects."""
_FUNCTION_ATTRIBUTES = dunders("name qualname doc defaults kwdefaults")


class _Attributes(dict[str, Any]):
    """The result of `vars()` on a test's object. Changing it changes that object too."""

    def __init__(self, target: Any, attributes: dict[str, Any]) -> None:
        super().__init__(attributes)
        self._target = target

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self._target, name, value)
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        delattr(self._target, name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Arrange that copying or pickling this object produces an ordinary dictionary."""
        return dict, (dict(self),)

    def pop(self, name: str, *default: Any) -> Any:
        if name in self:
            delattr(self._target, name)
        return super().pop(name, *default)

    setdefault = MutableMapping.setdefault
    update = MutableMapping.update


class HostSide(peer.Peer):
    """The part of a host's connection to the judge that deals with objects and classes."""

    is_host = True

    def __init__(self) -> None:
        super().__init__()
        self.named: frozenset[str] = frozenset()
        """The classes that the suite uses by name. Their objects are passed by reference."""
        self.attributes: frozenset[str] = frozenset()
        """The attribute names that the suite uses."""
        self._by_reference: dict[type, bool] = {}
        """For each class seen so far, whether its objects must be passed by reference."""
        self._callback_attributes: dict[tuple[int, str], Any] = {}
        """The attributes that the student's code has set on a callback, such as `function.cache`.
        """
        self._games: dict[int, Any] = {}
        self._enums: dict[type, list[str]] = {}
        """For each proxy class of an enum, the names of its base classes from the module `enum`."""
        self._kept = KeptValues()
        self._copy_memo = CopyMemo()

    @abstractmethod
    def report_inexact(self, why: Literal["subclass", "own-operators", "refusal"]) -> None:
        """Tell the judge that the student's code may not behave as under plain pytest.

        "subclass" means that an object was sent as its plain base type, and "own-operators" that
        its class also defines operators. "refusal" means that an action on a test's object or class
        was refused.
        """

    def deep_copy(self, target: Any, copy_number: int) -> Any:
        return copy.deepcopy(target, self._copy_memo.for_copy(copy_number))

    def ask(self, operation: str, *operands: Any) -> Any:
        if operation == "setattr" and type(operands[0]) is ProxyClass and operands[1] in SPECIAL:
            return type.__setattr__(*operands)  # As in `Node.__lt__ = ...`, for a heap.
        if operation in ("copy", "deepcopy") and callable(operands[0]):
            return operands[0]
        if operation == "setattr" and callable(operands[0]):
            self._callback_attributes[id(operands[0]), operands[1]] = operands[2]
            return None
        if operation == "getattr" and (id(operands[0]), operands[1]) in self._callback_attributes:
            return self._callback_attributes[id(operands[0]), operands[1]]
        with self._request_lock:
            return self.exchange(operation, operands)

    def read_special(self, target: Any, name: str) -> Any:
        """Return a special attribute, such as `__name__`, of a test's object or class.

        The judge decides whether a function's name or a class's fields may be read.
        """
        if name in FIELD_DESCRIPTIONS:
            return self.ask("getattr", target, name)
        if (
            type(target) is ProxyClass and name == "__dict__"
        ):  # `typing.get_type_hints` looks there.
            hints = getattr(target, "__annotations__", {})
            return {**type.__getattribute__(target, name), "__annotations__": hints}
        if type(target) is ProxyClass:
            return type.__getattribute__(target, name)
        if name == "__dict__":
            return _Attributes(target, self.ask("getattr", target, name))
        if name in _FUNCTION_ATTRIBUTES:
            return self.ask("getattr", target, name)
        if name in ("__signature__", "__code__", "__func__") and callable(target):
            return self._callback_introspection(target, name)
        return object.__getattribute__(target, name)

    def _callback_introspection(self, callback: Any, name: str) -> Any:
        """Return `__signature__`, `__code__` or `__func__` for one of the test's callbacks.

        The value comes from a dummy function with the same parameters, so it reveals nothing else.
        """
        import inspect

        is_method = isinstance(callback, MethodType)
        has_attribute = {
            "__code__": is_method or inspect.isfunction(callback),
            "__func__": is_method,
        }
        parameters = self.ask("parameters", callback) if has_attribute.get(name, True) else None
        if parameters is None:
            raise AttributeError(f"{type(callback).__name__!r} object has no attribute {name!r}")
        if is_method and name != "__signature__":
            parameters = f"self, {parameters}"
        function = eval(f"lambda {parameters}: refuse()", {"refuse": self._refuse_call})
        if name == "__signature__":
            return inspect.signature(function)
        function.__name__ = callback.__name__
        return function if name == "__func__" else function.__code__

    def _refuse_call(self) -> None:
        raise self.refusal("calls the function of a method")

    def operate(self, proxy: Any, name: str, args: tuple[Any, ...]) -> Any:
        if name == "__exit__":
            args = (*args[:2], None)
        return self.ask("special", proxy, name, *args)

    def refusal(self, what: str) -> BaseException:
        self.report_inexact("refusal")
        return TypeError("this cannot be done with an object or a class of the test")

    def transfer_mode(self, kind: type) -> Literal["refer", "record"] | None:
        if kind not in self._by_reference:
            self._by_reference[kind] = self._is_more_than_a_value(kind)
        mode = "refer" if self._by_reference[kind] else super().transfer_mode(kind)
        if mode is None and loses_its_class(kind):
            own = (vars(base) for base in kind.__mro__ if not self._is_library(base))
            has_operators = any({"__eq__", "__ne__", *GUARDED} & each.keys() for each in own)
            self.report_inexact("own-operators" if has_operators else "subclass")
        return mode

    def _is_library(self, kind: type) -> bool:
        top = str(kind.__module__).partition(".")[0]
        return top in sys.stdlib_module_names or top in self.provided_modules or top == "numpy"

    def _is_more_than_a_value(self, kind: type) -> bool:
        """Return whether the suite may use more of a student's class than its plain value.

        It may if it names the class, or an attribute that the class adds. Objects of such a class
        must stay in the host and be used through proxies, even if it derives from `list` or `int`.
        """
        if type(kind) is ProxyClass or self._is_library(kind):
            return False
        if kind.__name__ in self.named:
            return not any(base.__module__ in ("fractions", "decimal") for base in kind.__mro__)
        added = [b for b in kind.__mro__ if not self._is_library(b) or b.__module__ == "enum"]
        is_plain = issubclass(kind, IMMUTABLE + MUTABLE)
        return is_plain and any(self.attributes.intersection(vars(base)) for base in added)

    def describe_class(self, kind: type) -> ClassDescription:
        methods: dict[str, Any] = {}
        for base in reversed(kind.__mro__):
            if base not in IMMUTABLE:
                methods.update(vars(base))
        is_value = issubclass(kind, IMMUTABLE)
        special = [
            name
            for name in (SPECIAL | UNSUPPORTED) & methods.keys()
            if methods[name] is not None
            and not ((is_value or name in ORDERING) and methods[name] is vars(object).get(name))
        ]
        for name in {"__contains__", *ORDERING}.intersection(special):
            if getattr(methods[name], "__objclass__", None) in (list, dict, set):
                special.append(BY_CONTENTS + name)
        bases = tuple(base for base in kind.__bases__ if base is not object)
        return ClassDescription(kind.__name__, str(kind.__module__), " ".join(special), bases)

    def find_class(self, module_name: str, name: str) -> type | None:
        if (
            module_name not in self.provided_modules
            and module_name.partition(".")[0] not in sys.stdlib_module_names
        ):
            return None
        try:
            kind = getattr(import_module(module_name), name, None)
        except ImportError:
            return None
        return kind if isinstance(kind, type) else None

    def resolve_own_class(self, kind: type) -> type:
        return kind

    def exception_parts(self, error: BaseException) -> list[Any]:
        kind, args, cause = type(error), error.args, error.__cause__
        is_builtin = kind.__module__ == "builtins" and issubclass(kind, Exception)
        if isinstance(error, OSError) and is_builtin and error.filename is not None:
            args = (*args, error.filename, None, error.filename2)
        if cause is not None and cause.__cause__ is not None:
            cause = type(cause).__new__(type(cause), *cause.args)  # The chain could be a cycle.
        number = (
            None if is_builtin and "Group" not in kind.__name__ else self.register_object(error)
        )
        return [number, ClassOf(kind), text_of(error), tuple(args), cause]

    def resolve(self, tag: str, body: Any) -> Any:
        if tag == "game":
            name, *arguments = Unpacker(self).unpack(body["apart"])
            made = GAMES[name](*arguments)
            game = self._games.setdefault(body["number"], made)  # One game stays one object.
            vars(game).update(vars(made))
            return game
        if tag == "interned":
            return sys.intern(body)
        if tag == "kept":
            return self._kept.resolve(*body)
        if tag == "new-class" and body[2] == NAMED_TUPLE:
            kind = self._remote_classes[body[0]] = self.make_named_tuple_class(
                body[0], body[1], body[3]
            )
            return kind
        return super().resolve(tag, body)

    def _make_proxy_class(
        self, number: int, name: str, module_name: str, special: str, bases: list[Any]
    ) -> type:
        made = super()._make_proxy_class(number, name, module_name, special, bases)
        if enums := [each[len(OF_ENUM) :] for each in special.split() if each.startswith(OF_ENUM)]:
            self._enums[made] = enums
            enum.EnumMeta.__instancecheck__ = lambda kind, value: self._is_member(value, kind)  # type: ignore[method-assign]
        return made

    def _is_member(self, value: Any, kind: type) -> bool:
        """Implement `isinstance(value, kind)` for enums, so that it also accepts proxies.

        A test's enum member arrives in the host as a proxy, and a proxy's class cannot derive from
        `Enum`.
        """
        bases = self._enums.get(type(value), ())
        is_proxy_member = kind.__module__ == "enum" and kind.__name__ in bases
        return is_proxy_member or type.__instancecheck__(kind, value)

    def rebuild(self, description: Any, error: Any) -> BaseException:
        assert isinstance(error, BaseException)
        return error
