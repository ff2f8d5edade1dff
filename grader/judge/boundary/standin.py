"""What a suite gets when it imports the student's module: names that forward to the host.

The suite is collected once, before there is any submission. So a name is a stand-in at first,
and `binding.py` puts the student's class or constant in its place while the tests run.
"""

import operator
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any, NoReturn, Protocol

from grader.course.terms import Terms
from grader.judge.boundary import Unfit
from grader.remote.proxies import ARITHMETIC, ORDERING, READABLE, is_dunder

CONSOLE = ("input", "print")
"""What may be patched in the student's module: it stands for the built-in function."""


class Target(Protocol):
    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...
    def get(self, name: str) -> Any: ...
    def defines(self, name: str) -> bool: ...
    def offers(self, name: str) -> bool: ...
    def run(self, as_script: bool) -> None: ...


class TooEarly(Exception):
    """A suite used the student's code while it was being imported."""


class State:
    """Apart from the module, where every name is the student's."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.target: Target | None = None
        self.stand_ins: dict[str, StandIn] = {}
        self.made: dict[int, Any] = {}
        """What came of each object that the suite asked for while it was being imported."""

    def connected(self, name: str) -> Target:
        if self.target is None:
            raise TooEarly(
                f"{name} is the student's, and is used before any test runs. "
                "Move that into a test or a fixture"
            )
        return self.target


class StandInModule(ModuleType):
    def __init__(self, name: str, exported: Iterable[str], terms: Terms) -> None:
        super().__init__(name)
        self.__all__ = sorted({*exported, *(each for each in terms.names if each[0] != "_")})
        self.__state__ = State(terms)

    def __getattr__(self, name: str) -> Any:
        state, target = self.__state__, self.__state__.target
        if name == "__test__" and sys._getframe(1).f_globals.get("__name__") == "doctest":
            raise Unfit(
                "runs the doctests in the student's file, which cannot cross, and which the "
                "student could change. Write them as tests, or as `examples`"
            )
        if (is_dunder(name) and name not in READABLE) or (target and not target.defines(name)):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        if target and name not in state.terms.functions and target.offers(name):
            return target.get(name)
        if is_dunder(name) and name not in state.terms.names:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return state.stand_ins.setdefault(name, StandIn(state, name))

    def __setattr__(self, name: str, value: Any) -> None:
        if not (is_dunder(name) or name in CONSOLE):
            _refuse_patch(f"{self.__name__}.{name}")
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        if name not in vars(self):
            _refuse_patch(f"{self.__name__}.{name}")
        super().__delattr__(name)

    def __dir__(self) -> list[str]:
        target = self.__state__.target
        words = self.__state__.terms.words
        return sorted(filter(target.defines, words)) if target else list(self.__all__)


def _refuse_patch(name: str) -> NoReturn:
    raise Unfit(
        f"patches {name} in the student's module, which runs in another process, so that "
        "cannot cross. Pass the value or function as an argument, or use `files` or `rules`"
    )


Step = str | tuple[tuple[Any, ...], dict[str, Any]]
"""An attribute, or the arguments of a call."""


class StandIn:
    """A global of the student's, or an attribute or object of such a class."""

    __slots__ = ("__origin__",)
    __origin__: tuple[State, str, tuple[Step, ...]]

    def __init__(self, state: State, name: str, steps: tuple[Step, ...] = ()) -> None:
        object.__setattr__(self, "__origin__", (state, name, steps))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        state, name, steps = self.__origin__
        if state.target is None and name in state.terms.classes and not steps:
            return StandIn(state, name, ((args, kwargs),))
        if steps:
            return value_of(self)(*args, **kwargs)
        return state.connected(name).call(name, args, kwargs)

    def __getattribute__(self, name: str) -> Any:
        state, own, steps = object.__getattribute__(self, "__origin__")
        if name == "__name__" and not (state.target and steps):
            return own
        if name == "__origin__" or (is_dunder(name) and not state.target):
            return object.__getattribute__(self, name)
        if state.target is None:
            # Collection probes every global of a test file: `pytestmark`, `_mock_name`, ...
            if name[0] == "_" or name not in state.terms.words or name == "pytestmark":
                raise AttributeError(name)
            if own in state.terms.classes and not steps:
                return StandIn(state, own, (name,))
            state.connected(own)
        if name == "__class__" and not state.target.offers(own):
            return StandIn
        if is_dunder(name) and name not in READABLE and name != "__class__":
            return object.__getattribute__(self, name)
        return getattr(value_of(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(value_of(self), name, value)

    def __mro_entries__(self, bases: Any) -> NoReturn:
        raise Unfit(
            f"derives a class from the student's {self.__origin__[1]}, which is in another "
            "process, so that cannot cross. Move that class into the starter"
        )

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, value_of(self))

    def __subclasscheck__(self, kind: type) -> bool:
        return issubclass(kind, value_of(self))

    def __eq__(self, other: object) -> bool:
        return bool(value_of(self) == other) if self.__origin__[0].target else self is other

    def __hash__(self) -> int:
        return hash(value_of(self)) if self.__origin__[0].target else id(self)

    def __bool__(self) -> bool:
        return self.__origin__[0].target is None or bool(value_of(self))

    def __deepcopy__(self, memo: Any) -> Any:
        import copy

        return copy.deepcopy(value_of(self)) if self.__origin__[0].target else self

    def __repr__(self) -> str:
        return f"<the submission's {self.__origin__[1]}>"

    def __str__(self) -> str:
        return str(value_of(self)) if self.__origin__[0].target else repr(self)


def value_of(stand_in: StandIn) -> Any:
    state, name, steps = stand_in.__origin__
    target = state.connected(name)
    if id(stand_in) in state.made:
        return state.made[id(stand_in)]
    value = target.get(name)
    for step in steps:
        if isinstance(step, str):
            value = getattr(value, step)
        else:
            args, kwargs = replaced(step, value_of)
            value = state.made[id(stand_in)] = value(*args, **kwargs)
    return value


def replaced(value: Any, replace: Callable[[StandIn], Any]) -> Any:
    """The value itself if it holds no stand-in. Else a copy, with each of them replaced."""
    kind = type(value)
    if kind is StandIn:
        return replace(value)
    if kind not in (list, tuple, set, frozenset, dict):
        return value
    old = list(value.items() if kind is dict else value)
    new = [replaced(item, replace) for item in old]
    return value if all(map(operator.is_, old, new)) else kind(new)


def reference_to(stand_in: StandIn) -> tuple[str, Any]:
    """On the wire. It is in mid-message, so the host must work the value out."""
    _, name, steps = stand_in.__origin__
    return ("derived", [name, *steps]) if steps else ("global", name)


def _on_value(operation: Callable[..., Any], swap: bool = False) -> Callable[..., Any]:
    if swap:
        return lambda self, other: operation(other, value_of(self))
    return lambda self, *others: operation(value_of(self), *others)


for _name in (*ORDERING, *ARITHMETIC, "__getitem__", "__setitem__", "__delitem__", "__contains__"):
    if _operation := getattr(operator, _name, None):
        setattr(StandIn, _name, _on_value(_operation))
    elif _operation := getattr(operator, _name.replace("__r", "__", 1), None):
        setattr(StandIn, _name, _on_value(_operation, swap=True))
for _operation in (iter, len, reversed, int, float, abs, format, operator.index, operator.neg):
    setattr(StandIn, f"__{_operation.__name__}__", _on_value(_operation))
