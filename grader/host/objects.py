"""The host's end of the conversation. The student's objects are open, and the test's are not."""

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
from grader.host.protocol.handles import (
    BY_CONTENTS,
    NAMED_TUPLE,
    OF_ENUM,
    ClassOf,
    Shape,
    plain,
    text_of,
)
from grader.host.protocol.identity import KeptValues
from grader.host.protocol.proxies import (
    DESCRIBING,
    GUARDED,
    IMMUTABLE,
    MUTABLE,
    ORDERING,
    SPECIAL,
    UNCARRIED,
    CopyMemo,
    Mirror,
    dunders,
)
from grader.host.protocol.values import loses_its_class
from grader.host.protocol.wire import Unpacker


def _class_attribute(kind: type, name: str) -> Any:
    """NotImplemented stands for the one that `object` has, which the judge has too."""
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
_OF_A_FUNCTION = dunders("name qualname doc defaults kwdefaults")


class _Attributes(dict[str, Any]):
    """`vars` of an object of the test's. A change to it is made to that object too."""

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
        """A copy is an ordinary dictionary."""
        return dict, (dict(self),)

    def pop(self, name: str, *default: Any) -> Any:
        if name in self:
            delattr(self._target, name)
        return super().pop(name, *default)

    setdefault = MutableMapping.setdefault
    update = MutableMapping.update


class HostSide(peer.Peer):
    is_host = True

    def __init__(self) -> None:
        super().__init__()
        self.named: frozenset[str] = frozenset()
        """The classes that the suite knows by name. Their objects are lent, whatever their base."""
        self.attributes: frozenset[str] = frozenset()
        """Those that the suite uses."""
        self.claims: dict[type, bool] = {}
        self._notes: dict[tuple[int, str], Any] = {}
        """What the student's code has set on a callback, such as `function.cache`."""
        self._games: dict[int, Any] = {}
        self._enums: dict[type, list[str]] = {}
        """For each mirror of an enum, the names of its bases in the module `enum`."""
        self._kept = KeptValues()
        self._copy_memo = CopyMemo()

    @abstractmethod
    def tell_inexact(self, why: Literal["subclass", "own-operators", "refusal"]) -> None:
        """Tell the judge of something that plain Python would have done in another way."""

    def deep_copy(self, target: Any, copy_number: int) -> Any:
        return copy.deepcopy(target, self._copy_memo.for_copy(copy_number))

    def ask(self, operation: str, *operands: Any) -> Any:
        if operation == "setattr" and type(operands[0]) is Mirror and operands[1] in SPECIAL:
            return type.__setattr__(*operands)  # As in `Node.__lt__ = ...`, for a heap.
        if operation in ("copy", "deepcopy") and callable(operands[0]):
            return operands[0]
        if operation == "setattr" and callable(operands[0]):
            self._notes[id(operands[0]), operands[1]] = operands[2]
            return None
        if operation == "getattr" and (id(operands[0]), operands[1]) in self._notes:
            return self._notes[id(operands[0]), operands[1]]
        with self._turn:
            return self.exchange(operation, operands)

    def read_special(self, target: Any, name: str) -> Any:
        """The judge decides whether a function's name, or a class's fields, may be read."""
        if name in DESCRIBING:
            return self.ask("getattr", target, name)
        if type(target) is Mirror and name == "__dict__":  # `typing.get_type_hints` looks there.
            hints = getattr(target, "__annotations__", {})
            return {**type.__getattribute__(target, name), "__annotations__": hints}
        if type(target) is Mirror:
            return type.__getattribute__(target, name)
        if name == "__dict__":
            return _Attributes(target, self.ask("getattr", target, name))
        if name in _OF_A_FUNCTION:
            return self.ask("getattr", target, name)
        if name in ("__signature__", "__code__", "__func__") and callable(target):
            return self._of_parameters(target, name)
        return object.__getattribute__(target, name)

    def _of_parameters(self, callback: Any, name: str) -> Any:
        """A callback's signature, code or function, from one that only has the same parameters."""
        import inspect

        is_method = isinstance(callback, MethodType)
        has_it = {"__code__": is_method or inspect.isfunction(callback), "__func__": is_method}
        parameters = self.ask("parameters", callback) if has_it.get(name, True) else None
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

    def operate(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
        if name == "__exit__":
            args = (*args[:2], None)
        return self.ask("special", handle, name, *args)

    def refusal(self, what: str) -> BaseException:
        self.tell_inexact("refusal")
        return TypeError("this cannot be done with an object or a class of the test")

    def way_of(self, kind: type) -> Literal["refer", "record"] | None:
        if kind not in self.claims:
            self.claims[kind] = self._is_more_than_a_value(kind)
        way = "refer" if self.claims[kind] else super().way_of(kind)
        if way is None and loses_its_class(kind):
            own = (vars(base) for base in kind.__mro__ if not self._is_library(base))
            has_operators = any({"__eq__", "__ne__", *GUARDED} & each.keys() for each in own)
            self.tell_inexact("own-operators" if has_operators else "subclass")
        return way

    def _is_library(self, kind: type) -> bool:
        top = str(kind.__module__).partition(".")[0]
        return top in sys.stdlib_module_names or top in self.common or top == "numpy"

    def _is_more_than_a_value(self, kind: type) -> bool:
        """Whether the suite may use what the student has added to a plain type."""
        if type(kind) is Mirror or self._is_library(kind):
            return False
        if kind.__name__ in self.named:
            return not any(base.__module__ in ("fractions", "decimal") for base in kind.__mro__)
        added = [b for b in kind.__mro__ if not self._is_library(b) or b.__module__ == "enum"]
        is_plain = issubclass(kind, IMMUTABLE + MUTABLE)
        return is_plain and any(self.attributes.intersection(vars(base)) for base in added)

    def shape_of(self, kind: type) -> Shape:
        methods: dict[str, Any] = {}
        for base in reversed(kind.__mro__):
            methods.update(() if base in IMMUTABLE else vars(base))
        is_value = issubclass(kind, IMMUTABLE)
        special = [
            name
            for name in (SPECIAL | UNCARRIED) & methods.keys()
            if methods[name] is not None
            and not ((is_value or name in ORDERING) and methods[name] is vars(object).get(name))
        ]
        for name in {"__contains__", *ORDERING}.intersection(special):
            if getattr(methods[name], "__objclass__", None) in (list, dict, set):
                special.append(BY_CONTENTS + name)
        bases = tuple(base for base in kind.__bases__ if base is not object)
        return Shape(kind.__name__, str(kind.__module__), " ".join(special), bases)

    def find_class(self, home: str, name: str) -> type | None:
        if home not in self.common and home.partition(".")[0] not in sys.stdlib_module_names:
            return None
        try:
            kind = getattr(import_module(home), name, None)
        except ImportError:
            return None
        return kind if isinstance(kind, type) else None

    def own_class(self, kind: type) -> type:
        return kind

    def parts_of(self, error: BaseException) -> list[Any]:
        kind, args, cause = type(error), error.args, error.__cause__
        is_builtin = kind.__module__ == "builtins" and issubclass(kind, Exception)
        if isinstance(error, OSError) and is_builtin and error.filename is not None:
            args = (*args, error.filename, None, error.filename2)
        if cause is not None and cause.__cause__ is not None:
            cause = type(cause).__new__(type(cause), *cause.args)  # A chain could be a ring.
        number = None if is_builtin and "Group" not in kind.__name__ else self.lend(error)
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
            kind = self._mirrors[body[0]] = self.adopt_named_tuple(body[0], body[1], body[3])
            return kind
        return super().resolve(tag, body)

    def _mirror(self, number: int, name: str, home: str, special: str, bases: list[Any]) -> type:
        made = super()._mirror(number, name, home, special, bases)
        if enums := [each[len(OF_ENUM) :] for each in special.split() if each.startswith(OF_ENUM)]:
            self._enums[made] = enums
            enum.EnumMeta.__instancecheck__ = lambda kind, value: self._is_member(value, kind)  # type: ignore[method-assign]
        return made

    def _is_member(self, value: Any, kind: type) -> bool:
        """A mirror cannot derive from `Enum`, so `isinstance` is taught to find that."""
        bases = self._enums.get(type(value), ())
        is_mirrored = kind.__module__ == "enum" and kind.__name__ in bases
        return is_mirrored or type.__instancecheck__(kind, value)

    def rebuild(self, description: Any, error: Any) -> BaseException:
        assert isinstance(error, BaseException)
        return error
