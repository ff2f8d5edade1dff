"""The host's end of the conversation. The student's objects are open, and the test's are not."""

import copy
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal

from grader.games import GAMES
from grader.remote import peer
from grader.remote.handles import NAMED_TUPLE, ClassOf, Shape, plain, text_of
from grader.remote.proxies import IMMUTABLE, MUTABLE, ORDERING, SPECIAL, UNCARRIED, Mirror, dunders
from grader.remote.wire import Unpacker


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
    "deepcopy": copy.deepcopy,
    "plain": plain,
}
_NAMING = dunders("name qualname doc")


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

    def ask(self, operation: str, *operands: Any) -> Any:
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
        """Of the test's functions only the name and docstring are open, for `functools.wraps`."""
        if type(target) is Mirror:
            return type.__getattribute__(target, name)
        if name in _NAMING or name == "__dict__":
            return self.ask("getattr", target, name)
        return object.__getattribute__(target, name)

    def operate(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
        if name == "__exit__":
            args = (*args[:2], None)
        return self.ask("special", handle, name, *args)

    def refusal(self, what: str) -> BaseException:
        return TypeError("this cannot be done with an object or a class of the test")

    def way_of(self, kind: type) -> Literal["refer", "record"] | None:
        if kind not in self.claims:
            self.claims[kind] = self._is_more_than_a_value(kind)
        return "refer" if self.claims[kind] else super().way_of(kind)

    def _is_more_than_a_value(self, kind: type) -> bool:
        """Whether the suite may use what the student has added to a plain type."""
        libraries = {*sys.stdlib_module_names, *self.common, "numpy"}
        if type(kind) is Mirror or str(kind.__module__).partition(".")[0] in libraries:
            return False
        if kind.__name__ in self.named:
            return not any(base.__module__ in ("fractions", "decimal") for base in kind.__mro__)
        added = [b for b in kind.__mro__ if b.__module__ not in libraries or b.__module__ == "enum"]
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
            return GAMES[name](*arguments)
        if tag == "new-class" and body[2] == NAMED_TUPLE:
            kind = self._mirrors[body[0]] = self.adopt_named_tuple(body[0], body[1], body[3])
            return kind
        return super().resolve(tag, body)

    def rebuild(self, description: Any, error: Any) -> BaseException:
        assert isinstance(error, BaseException)
        return error
