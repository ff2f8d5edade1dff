"""Classes and objects that stand for those on the other side.

Each class over there gets a *mirror* here, with its name, its bases and its special methods.
So `isinstance`, `except` and every protocol answer as they would for the real one. An object
of a mirror is a *handle*. What is on none of the lists here is refused, and never made up.
"""

import sys
import types
from abc import ABCMeta
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, Protocol


def dunders(names: str) -> frozenset[str]:
    return frozenset(f"__{name}__" for name in names.split())


ORDERING = ("__lt__", "__le__", "__gt__", "__ge__")
_BINARY = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
ARITHMETIC = tuple(f"__{way}{name}__" for name in _BINARY.split() for way in ("", "r", "i"))
GUARDED = frozenset({*ARITHMETIC, *ORDERING, "__contains__"})
"""With these operators an object could agree with whatever a test expects."""
_OTHERS = """call eq ne hash bool str repr format bytes len iter next reversed contains getitem
    setitem delitem enter exit neg pos abs invert int float complex index round trunc floor ceil
    fspath sizeof"""
SPECIAL = dunders(_OTHERS).union(ORDERING, ARITHMETIC)
"""The special methods that a handle passes on."""
UNCARRIED = dunders("await aiter anext aenter aexit buffer get set delete")
"""The special methods that a handle has only in order to refuse them."""
IMMUTABLE = (int, float, complex, str, bytes, tuple, frozenset)
MUTABLE = (list, dict, set, deque)

READABLE = dunders("""
    name qualname module doc dict slots weakref annotations annotate defaults kwdefaults code
    closure self func wrapped members abstractmethods isabstractmethod dataclass_fields
    dataclass_params match_args all version author init new del post_init replace getattr
    getattribute setattr delattr dir missing class_getitem init_subclass subclasses orig_bases
    parameters type_params origin args firstlineno static_attributes length_hint array
""")
"""Other special names that may be read. Libraries probe for more, and trust what they find."""
DESCRIBING = dunders("dataclass_fields match_args slots annotations members")
"""What a host may read about the fields of one of the suite's classes."""
_copies = count()
_PICKLING = dunders("reduce reduce_ex getstate")
_OURS = dunders("remote looks text real_bases class copy deepcopy subclasshook") | _PICKLING
_OF_A_HANDLE = (
    _OURS | SPECIAL | UNCARRIED | dunders("traceback cause context suppress_context notes")
)
_OF_A_MIRROR = _OURS | UNCARRIED | dunders("name qualname module mro base flags enter exit")
_LOOKS = {
    kind.__name__: kind
    for kind in (
        *(types.GeneratorType, types.FunctionType, types.MethodType, types.ModuleType),
        *(types.CoroutineType, types.BuiltinFunctionType, map, filter, zip, enumerate, property),
    )
}
_OF_AN_EXCEPTION = ("args", "with_traceback", "add_note")


class Far(Protocol):
    """The peer that a mirror talks through."""

    def ask(self, operation: str, *operands: Any) -> Any: ...
    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...
    def operate(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any: ...
    def read_special(self, target: Any, name: str) -> Any: ...
    def refusal(self, what: str) -> BaseException: ...


class Remote(NamedTuple):
    peer: Far
    number: int


_own = vars(type)["__dict__"].__get__
"""A mirror's own namespace."""


def is_handle(value: Any) -> bool:
    return type(type(value)) is Mirror


def remote_of(value: Any) -> Remote | None:
    """For a handle or a mirror: where the real one is."""
    remote: Remote | None = None
    if type(value) is Mirror:
        remote = _own(value)["__remote__"]
    elif is_handle(value):
        remote = object.__getattribute__(value, "__remote__")
    return remote


def _peer(value: Any) -> Far:
    kind = value if type(value) is Mirror else type(value)
    peer: Far = _own(kind)["__remote__"].peer
    return peer


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _asking(operation: str, *first: Any) -> Callable[..., Any]:
    return lambda self, *args: _peer(self).ask(operation, self, *first, *args)


def _operating(name: str) -> Callable[..., Any]:
    return lambda self, *args: _peer(self).operate(self, name, args)


def _call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
    return _peer(self).call(self, args, kwargs)


def _refusing(what: str) -> Callable[..., Any]:
    def refuse(self: Any, *_: Any) -> Any:
        raise _peer(self).refusal(f"{what} an object of the student's")

    return refuse


def _deep_copy(self: Any, memo: dict[Any, Any]) -> Any:
    """The number tells the other side which objects are copied together."""
    return _peer(self).ask("deepcopy", self, memo.setdefault("number", next(_copies)))


class CopyMemo:
    """Keeps the memo of a `copy.deepcopy` that the other process has asked for.

    One deep copy there sends a request for each proxy that it meets. Those requests must share a
    memo, so that the copies refer to each other as the originals do.
    """

    def __init__(self) -> None:
        self._number: int | None = None
        self._memo: dict[int, Any] = {}

    def for_copy(self, number: int) -> dict[int, Any]:
        """Return the memo for the deep copy with this number. A new number gets an empty memo."""
        if number != self._number:
            self._number = number
            self._memo = {}
        return self._memo


def _bind(self: Any, instance: Any, owner: Any = None) -> Any:
    return self if instance is None else types.MethodType(self, instance)


class Mirror(type):
    def __new__(cls, name: str, bases: tuple[type, ...], space: dict[str, Any]) -> "Mirror":
        if "__remote__" not in space:
            base = next(base for base in bases if type(base) is Mirror)
            raise _peer(base).refusal("derives a class from one of the student's")
        return super().__new__(cls, name, bases, space)

    def __getattribute__(cls, name: str) -> Any:
        if name == "__bases__":
            return _own(cls)["__real_bases__"] or (object,)
        # The abstract classes ask which special methods it has, and a mirror has the same ones.
        asker = sys._getframe(1).f_globals.get("__name__") if name == "__dict__" else None
        if name in _OF_A_MIRROR or name == "mro" or asker == "collections.abc":
            return type.__getattribute__(cls, name)
        if is_dunder(name):
            return _peer(cls).read_special(cls, name)
        return _peer(cls).ask("getattr", cls, name)

    def __eq__(cls, other: object) -> bool:
        return cls is other or _own(cls).get("__looks__", cls) is other

    def __bool__(cls) -> bool:
        return True

    __hash__ = type.__hash__
    __call__ = _call
    __setattr__, __delattr__, __dir__ = _asking("setattr"), _asking("delattr"), _asking("dir")
    __iter__, __len__ = _asking("special", "__iter__"), _asking("special", "__len__")
    __getitem__ = _asking("special", "__getitem__")


def _read(self: Any, name: str) -> Any:
    if name in _OF_A_HANDLE or (name in _OF_AN_EXCEPTION and issubclass(type(self), BaseException)):
        return object.__getattribute__(self, name)
    if is_dunder(name):
        return _peer(self).read_special(self, name)
    return _peer(self).ask("getattr", self, name)


def _write(self: Any, name: str, value: Any) -> None:
    if name in _OF_A_HANDLE:  # Such as an exception's `__traceback__`.
        object.__setattr__(self, name, value)
    else:
        _peer(self).ask("setattr", self, name, value)


def mirror(
    remote: Remote, name: str, home: str, special: Iterable[str], bases: Sequence[type]
) -> type:
    """`bases` are mirrors, and classes that both sides have."""
    special = set(special)
    space: dict[str, Any] = {each: _operating(each) for each in SPECIAL & special}
    space.update({each: _refusing(f"uses {each} of") for each in UNCARRIED & special})
    space.update(dict.fromkeys(_PICKLING, _refusing("pickles")))
    space.update(
        __remote__=remote,
        __real_bases__=tuple(bases),
        __module__=home,
        __getattribute__=_read,
        __setattr__=_write,
        __delattr__=_asking("delattr"),
        __dir__=_asking("dir"),
        __copy__=_asking("copy"),
        __deepcopy__=_deep_copy,
    )
    if "__call__" in special:
        space["__call__"] = _call
    inherited = tuple(base for base in bases if _can_inherit(base))
    if any(issubclass(base, IMMUTABLE) for base in inherited):
        plain = next(each for each in IMMUTABLE if any(issubclass(b, each) for b in inherited))
        space["__hash__"] = plain.__hash__
        if "__eq__" in special:
            space["__ne__"] = lambda self, other: not self == other  # noqa: SIM201
    else:
        space.update(__eq__=_operating("__eq__"), __ne__=_operating("__ne__"))
        space.setdefault("__hash__", None)
    if any(issubclass(base, BaseException) for base in inherited):
        space.update(__hash__=object.__hash__, __eq__=object.__eq__, __ne__=object.__ne__)
        space["__str__"] = lambda self: self.__text__
    if looks := _looks_like(name, home, bases):
        space.update(__looks__=looks, __class__=property(lambda self: looks))
    if looks is types.FunctionType:
        space["__get__"] = _bind
    made: type = Mirror(name, inherited, space)
    for base in (*bases, *([Generator] if looks is types.GeneratorType else [])):
        if isinstance(base, ABCMeta):
            base.register(made)
    return made


def _can_inherit(base: type) -> bool:
    """Not from a mutable container: C code would read its stale contents, and not ask."""
    if type(base) is Mirror:
        return True
    is_value = base.__module__ in ("datetime", "decimal") and not issubclass(base, BaseException)
    return type(base) is type and not (issubclass(base, MUTABLE) or is_value)


def _looks_like(name: str, home: str, bases: Sequence[type]) -> type | None:
    """The class that `isinstance` is to find, where a mirror cannot derive from it."""
    if home == "builtins":
        return _LOOKS.get(name)
    return next((base for base in bases if issubclass(base, MUTABLE)), None)


def ancestry(kind: type) -> Iterator[type]:
    """A mirror and all the real class's bases, including those that it cannot derive from."""
    yield kind
    for base in kind.__bases__:
        yield from ancestry(base)


def holds_contents(handle: Any) -> bool:
    """Whether it stands for a subclass of a mutable container."""
    return issubclass(getattr(type(handle), "__looks__", object), MUTABLE)


def new_handle(kind: type, remote: Remote, *plain: Any) -> Any:
    """`plain` is its value, if its class derives from an immutable one."""
    base = next((base for base in IMMUTABLE if issubclass(kind, base)), None)
    if type(kind) is not Mirror or list(map(type, plain)) != ([base] if base else []):
        raise TypeError("not a handle")
    native: Any = kind
    while type(native) is Mirror or native.__module__ != "builtins":
        native = native.__base__ or object  # The one whose layout it has.
    handle: Any = native.__new__(kind, *plain)
    object.__setattr__(handle, "__remote__", remote)
    return handle
