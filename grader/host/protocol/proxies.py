"""Proxies, with which the judge and a host use each other's objects and classes.

Each class from the other process gets a proxy class in this one, with the same name, bases and
special methods. So `isinstance`, `except` and every Python protocol behave as they would for the
real class. An instance of a proxy class is a proxy for one object. A special method or attribute
that is not on the lists in this module is refused: a proxy never makes an answer up.
"""

import sys
import types
from abc import ABCMeta
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, Protocol


def dunders(names: str) -> frozenset[str]:
    """Return the special names for a list of words: "len iter" gives `__len__` and `__iter__`."""
    return frozenset(f"__{name}__" for name in names.split())


ORDERING = ("__lt__", "__le__", "__gt__", "__ge__")
_BINARY = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
ARITHMETIC = tuple(f"__{way}{name}__" for name in _BINARY.split() for way in ("", "r", "i"))
GUARDED = frozenset({*ARITHMETIC, *ORDERING, "__contains__"})
"""The operators with which a student's object could agree with whatever a test expects."""
_OTHERS = """call eq ne hash bool str repr format bytes len iter next reversed contains getitem
    setitem delitem enter exit neg pos abs invert int float complex index round trunc floor ceil
    fspath sizeof"""
SPECIAL = dunders(_OTHERS).union(ORDERING, ARITHMETIC)
"""The special methods that a proxy forwards to the real object."""
UNSUPPORTED = dunders("await aiter anext aenter aexit buffer get set delete")
"""The special methods that cannot be forwarded. A proxy defines them only to refuse them."""
IMMUTABLE = (int, float, complex, str, bytes, tuple, frozenset)
MUTABLE = (list, dict, set, deque)

READABLE = dunders("""
    name qualname module doc dict slots weakref annotations annotate defaults kwdefaults code
    closure self func wrapped members abstractmethods isabstractmethod dataclass_fields
    dataclass_params match_args all version author init new del post_init replace getattr
    getattribute setattr delattr dir missing class_getitem init_subclass subclasses orig_bases
    parameters type_params origin args firstlineno static_attributes length_hint array
""")
"""The other special names that may be read through a proxy.

The list is closed, because libraries probe for further names and trust whatever they find.
"""
FIELD_DESCRIPTIONS = dunders("dataclass_fields match_args slots annotations members")
"""The attributes that describe a class's fields. A host may read them on the suite's classes."""
_copy_numbers = count()
_PICKLING = dunders("reduce reduce_ex getstate")
_INTERNAL = dunders("remote looks text real_bases class copy deepcopy subclasshook") | _PICKLING
_LOCAL_TO_A_PROXY = (
    _INTERNAL | SPECIAL | UNSUPPORTED | dunders("traceback cause context suppress_context notes")
)
_LOCAL_TO_A_PROXY_CLASS = (
    _INTERNAL | UNSUPPORTED | dunders("name qualname module mro base flags enter exit")
)
_IMITATED_BUILTINS = {
    kind.__name__: kind
    for kind in (
        *(types.GeneratorType, types.FunctionType, types.MethodType, types.ModuleType),
        *(types.CoroutineType, types.BuiltinFunctionType, map, filter, zip, enumerate, property),
    )
}
_LOCAL_TO_AN_EXCEPTION = ("args", "with_traceback", "add_note")


class ProxyConnection(Protocol):
    """The connection through which a proxy reaches its real object."""

    def ask(self, operation: str, *operands: Any) -> Any:
        """Have the other process perform an operation, and return the result."""

    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Call the real object behind the proxy `target`, and return the result."""

    def operate(self, proxy: Any, name: str, args: tuple[Any, ...]) -> Any:
        """Apply an operator or another special method to a proxy, and return the result."""

    def read_special(self, target: Any, name: str) -> Any:
        """Return an attribute with a special name, such as `__doc__`, of a proxy or proxy class."""

    def refusal(self, what: str) -> BaseException:
        """Return the exception to raise for an action that cannot be forwarded."""


class RemoteLocation(NamedTuple):
    """The location of a proxy's real object: the connection, and its number at the other end."""

    peer: ProxyConnection
    number: int


_namespace_of = vars(type)["__dict__"].__get__
"""Returns a class's own `__dict__`, without going through its metaclass."""


def is_proxy(value: Any) -> bool:
    """Return whether a value is a proxy for an object in the other process."""
    return type(type(value)) is ProxyClass


def remote_of(value: Any) -> RemoteLocation | None:
    """Return the location of the real object behind a proxy or proxy class, or else None."""
    remote: RemoteLocation | None = None
    if type(value) is ProxyClass:
        remote = _namespace_of(value)["__remote__"]
    elif is_proxy(value):
        remote = object.__getattribute__(value, "__remote__")
    return remote


def _peer_of(value: Any) -> ProxyConnection:
    kind = value if type(value) is ProxyClass else type(value)
    peer: ProxyConnection = _namespace_of(kind)["__remote__"].peer
    return peer


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _forwarding(operation: str, *first: Any) -> Callable[..., Any]:
    """Return a method for a proxy that has the other process do `operation` on the real object."""
    return lambda self, *args: _peer_of(self).ask(operation, self, *first, *args)


def _forwarding_operator(name: str) -> Callable[..., Any]:
    """Return a method for a proxy that applies the special method `name` to the real object."""
    return lambda self, *args: _peer_of(self).operate(self, name, args)


def _call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
    return _peer_of(self).call(self, args, kwargs)


def _refusing(what: str) -> Callable[..., Any]:
    """Return a method for a proxy that always raises, because the action cannot be forwarded.

    `what` names the action in the error message, as in "pickles".
    """

    def refuse(self: Any, *_: Any) -> Any:
        raise _peer_of(self).refusal(f"{what} an object of the student's")

    return refuse


def _deep_copy(self: Any, memo: dict[Any, Any]) -> Any:
    """Have the other process deep-copy a proxy's real object.

    The number in the request says which objects belong to the same call of `copy.deepcopy`.
    """
    return _peer_of(self).ask("deepcopy", self, memo.setdefault("number", next(_copy_numbers)))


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
    """Implement `__get__`, so that a proxy for a function becomes a method inside a class."""
    return self if instance is None else types.MethodType(self, instance)


class ProxyClass(type):
    """The metaclass of proxy classes. It forwards calls and attribute access to the real class."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> "ProxyClass":
        if "__remote__" not in namespace:
            base = next(base for base in bases if type(base) is ProxyClass)
            raise _peer_of(base).refusal("derives a class from one of the student's")
        return super().__new__(cls, name, bases, namespace)

    def __getattribute__(cls, name: str) -> Any:
        if name == "__bases__":
            return _namespace_of(cls)["__real_bases__"] or (object,)
        # `collections.abc` reads `__dict__` to find special methods. We have the real class's.
        caller = sys._getframe(1).f_globals.get("__name__") if name == "__dict__" else None
        if name in _LOCAL_TO_A_PROXY_CLASS or name == "mro" or caller == "collections.abc":
            return type.__getattribute__(cls, name)
        if is_dunder(name):
            return _peer_of(cls).read_special(cls, name)
        return _peer_of(cls).ask("getattr", cls, name)

    def __eq__(cls, other: object) -> bool:
        return cls is other or _namespace_of(cls).get("__looks__", cls) is other

    def __bool__(cls) -> bool:
        return True

    __hash__ = type.__hash__
    __call__ = _call
    __setattr__, __delattr__, __dir__ = (
        _forwarding("setattr"),
        _forwarding("delattr"),
        _forwarding("dir"),
    )
    __iter__, __len__ = _forwarding("special", "__iter__"), _forwarding("special", "__len__")
    __getitem__ = _forwarding("special", "__getitem__")


def _get_attribute(self: Any, name: str) -> Any:
    if name in _LOCAL_TO_A_PROXY or (
        name in _LOCAL_TO_AN_EXCEPTION and issubclass(type(self), BaseException)
    ):
        return object.__getattribute__(self, name)
    if is_dunder(name):
        return _peer_of(self).read_special(self, name)
    return _peer_of(self).ask("getattr", self, name)


def _set_attribute(self: Any, name: str, value: Any) -> None:
    if name in _LOCAL_TO_A_PROXY:  # Such as an exception's `__traceback__`.
        object.__setattr__(self, name, value)
    else:
        _peer_of(self).ask("setattr", self, name, value)


def make_proxy_class(
    remote: RemoteLocation,
    name: str,
    module_name: str,
    special: Iterable[str],
    bases: Sequence[type],
) -> type:
    """Build a proxy class with the given name, module and special methods.

    `bases` are other proxy classes, and classes that both processes have.
    """
    special = set(special)
    namespace: dict[str, Any] = {each: _forwarding_operator(each) for each in SPECIAL & special}
    namespace.update({each: _refusing(f"uses {each} of") for each in UNSUPPORTED & special})
    namespace.update(dict.fromkeys(_PICKLING, _refusing("pickles")))
    namespace.update(
        __remote__=remote,
        __real_bases__=tuple(bases),
        __module__=module_name,
        __getattribute__=_get_attribute,
        __setattr__=_set_attribute,
        __delattr__=_forwarding("delattr"),
        __dir__=_forwarding("dir"),
        __copy__=_forwarding("copy"),
        __deepcopy__=_deep_copy,
    )
    if "__call__" in special:
        namespace["__call__"] = _call
    inherited = tuple(base for base in bases if _can_inherit(base))
    if any(issubclass(base, IMMUTABLE) for base in inherited):
        plain = next(each for each in IMMUTABLE if any(issubclass(b, each) for b in inherited))
        namespace["__hash__"] = plain.__hash__
        if "__eq__" in special:
            namespace["__ne__"] = lambda self, other: not self == other  # noqa: SIM201
    else:
        namespace.update(
            __eq__=_forwarding_operator("__eq__"), __ne__=_forwarding_operator("__ne__")
        )
        namespace.setdefault("__hash__", None)
    if any(issubclass(base, BaseException) for base in inherited):
        namespace.update(__hash__=object.__hash__, __eq__=object.__eq__, __ne__=object.__ne__)
        namespace["__str__"] = lambda self: self.__text__
    if imitated := _imitated_class(name, module_name, bases):
        namespace.update(__looks__=imitated, __class__=property(lambda self: imitated))
    if imitated is types.FunctionType:
        namespace["__get__"] = _bind
    made: type = ProxyClass(name, inherited, namespace)
    all_bases: list[Any] = list(bases)
    if imitated is types.GeneratorType:
        all_bases.append(Generator)
    for base in all_bases:
        if isinstance(base, ABCMeta):
            base.register(made)
    return made


def _can_inherit(base: type) -> bool:
    """Return whether a proxy class may really derive from `base`.

    It may not derive from a mutable container, for example, because C code would read the proxy's
    stale contents directly instead of asking the other process.
    """
    if type(base) is ProxyClass:
        return True
    is_value = base.__module__ in ("datetime", "decimal") and not issubclass(base, BaseException)
    return type(base) is type and not (issubclass(base, MUTABLE) or is_value)


def _imitated_class(name: str, module_name: str, bases: Sequence[type]) -> type | None:
    """Return the class that a proxy should pretend to have, for `isinstance`, or None.

    It is a class that the proxy cannot derive from, such as `list` or the type of generators.
    """
    if module_name == "builtins":
        return _IMITATED_BUILTINS.get(name)
    return next((base for base in bases if issubclass(base, MUTABLE)), None)


def ancestry(kind: type) -> Iterator[type]:
    """Yield a proxy class and all the real class's bases, even those it cannot derive from."""
    yield kind
    for base in kind.__bases__:
        yield from ancestry(base)


def is_container_proxy(proxy: Any) -> bool:
    """Return whether a proxy stands for an instance of a subclass of a mutable container."""
    return issubclass(getattr(type(proxy), "__looks__", object), MUTABLE)


def make_proxy(kind: type, remote: RemoteLocation, *plain: Any) -> Any:
    """Return a new proxy of the proxy class `kind`, for the object at `remote`.

    `plain` is the object's value, if its class derives from an immutable type such as `int`.
    """
    base = next((base for base in IMMUTABLE if issubclass(kind, base)), None)
    if type(kind) is not ProxyClass or list(map(type, plain)) != ([base] if base else []):
        raise TypeError("not a proxy")
    native: Any = kind
    while type(native) is ProxyClass or native.__module__ != "builtins":
        native = native.__base__ or object  # Find the built-in class that sets its memory layout.
    proxy: Any = native.__new__(kind, *plain)
    object.__setattr__(proxy, "__remote__", remote)
    return proxy
