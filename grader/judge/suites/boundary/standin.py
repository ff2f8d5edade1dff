"""What a suite gets when it imports the student's module: names that forward to the host.

The suite is collected once, before there is any submission. So a name is a stand-in at first,
and `binding.py` puts the student's class or constant in its place while the tests run.
"""

import operator
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from grader.causes import Uncrossable
from grader.course.terms import Terms
from grader.host.protocol.proxies import ARITHMETIC, ORDERING, READABLE, is_dunder
from grader.judge.suites.boundary.importing import Importer
from grader.judge.suites.suite_copy import Stage
from grader.sandbox.program.link import Global
from grader.sandbox.program.sessions import HiddenSession

CONSOLE = ("input", "print")
"""What may be patched in the student's module: it stands for the built-in function."""


class State:
    """It is apart from the module, where every name is the student's."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.session: HiddenSession | None = None
        self.stand_ins: dict[str, StandIn] = {}
        self.console: dict[str, Any] = {}
        self.made: dict[int, Any] = {}
        """What came of each object that the suite asked for while it was being imported."""

    def connected(self, name: str) -> HiddenSession:
        if self.session is None:
            raise Uncrossable(
                f"uses the student's {name} before any test runs, when there is no submission "
                "yet. Move that into a test or a fixture"
            )
        return self.session


class StandInModule(ModuleType):
    def __init__(self, stage: Stage, module: str, state: State) -> None:
        """It takes its place among the imported modules."""
        exercise, own = stage.exercise, stage.exercise.only(f"{module}.py")
        super().__init__(module)
        self.__file__ = str(stage.folder / own.file)
        self.__all__ = sorted({*own.wanted, *(each for each in own.terms.names if each[0] != "_")})
        self.__state__, self.__prefix__ = state, exercise.key_of(module, "")
        importer = Importer(self, lambda as_script: state.connected("file").run(as_script, module))
        sys.meta_path.insert(0, importer)
        sys.modules[module] = self

    def __getattr__(self, name: str) -> Any:
        state, session = self.__state__, self.__state__.session
        if name == "__test__" and sys._getframe(1).f_globals.get("__name__") == "doctest":
            raise Uncrossable(
                "runs the doctests in the student's file, which cannot cross, and which the "
                "student could change. Write them as tests, or as `examples`"
            )
        if name in state.console:
            return state.console[name]
        is_known = (
            not is_dunder(name) or name in state.terms.names or (session and name in READABLE)
        )
        key = self.__prefix__ + name
        if not is_known or (session and not (session.defines(key) or key in session.names())):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        if session and name not in state.terms.functions and session.offers(key):
            return session.get(key)
        return state.stand_ins.setdefault(key, StandIn(state, key))

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        session, key = self.__state__.session, f"{self.__prefix__}__doc__"
        return session.get(key) if session and session.defines(key) else None

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """For `vars`. Libraries that look into every module are told of nothing."""
        asker = sys._getframe(1).f_globals
        if not (self.__state__.session or _is_suite(asker, self)):
            return {}
        if not (_is_suite(asker, self) or asker.get("__name__") in ("doctest", "inspect")):
            return dict(self.__state__.console)
        names = (name for name in dir(self) if not is_dunder(name))
        return _Globals({"__name__": self.__name__} | {name: getattr(self, name) for name in names})

    def __setattr__(self, name: str, value: Any) -> None:
        if name in CONSOLE:
            self.__state__.console[name] = value
        elif is_dunder(name):
            super().__setattr__(name, value)
        else:
            _refuse_patch(f"{self.__name__}.{name}")

    def __delattr__(self, name: str) -> None:
        if self.__state__.console.pop(name, None) is None:
            _refuse_patch(f"{self.__name__}.{name}")

    def __dir__(self) -> list[str]:
        keys, prefix = self.__state__.connected("list of names").names(), self.__prefix__
        names = [key.removeprefix(prefix) for key in keys if key.startswith(prefix)]
        return sorted(name for name in names if not is_dunder(name) or hasattr(self, name))


class _Globals(dict[str, Any]):
    """A copy of the student's globals, in which a change would be lost."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        _refuse_patch("a global")

    __setitem__ = __delitem__ = update = pop = clear = setdefault = _refuse


def _is_suite(space: dict[str, Any], module: StandInModule) -> bool:
    return str(space.get("__file__")).startswith(os.path.dirname(str(module.__file__)))


def _refuse_patch(name: str) -> NoReturn:
    raise Uncrossable(
        f"patches {name} in the student's module, which runs in another process, so that "
        "cannot cross. Pass the value or function as an argument, or use `files` or `rules`"
    )


Hop = str | tuple[tuple[Any, ...], dict[str, Any]]
"""An attribute, or the arguments of a call."""


class StandIn(Global):
    """A global of the student's, or an attribute or object of such a class."""

    __slots__ = ("__origin__",)
    __origin__: tuple[State, str, tuple[Hop, ...]]

    def __init__(self, state: State, name: str, steps: tuple[Hop, ...] = ()) -> None:
        object.__setattr__(self, "__origin__", (state, name, steps))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        state, name, steps = self.__origin__
        if state.session is None and name in state.terms.classes and not steps:
            return StandIn(state, name, ((args, kwargs),))
        if steps:
            return value_of(self)(*args, **kwargs)
        return state.connected(name).call(name, args, kwargs)

    def __getattribute__(self, name: str) -> Any:
        state, own, steps = object.__getattribute__(self, "__origin__")
        if name == "__name__" and not (state.session and steps):
            return own.rpartition(".")[2]
        if name == "__origin__" or (is_dunder(name) and not state.session):
            return object.__getattribute__(self, name)
        if state.session is None:
            # Collection probes every global of a test file: `pytestmark`, `_mock_name`, ...
            if name[0] == "_" or name not in state.terms.suite.attributes or name == "pytestmark":
                raise AttributeError(name)
            if own in state.terms.classes and not steps:
                return StandIn(state, own, (name,))
            state.connected(own)
        if name == "__class__" and not state.session.offers(own):
            return StandIn
        if name in ("__reference__", "__deepcopy__", "__mro_entries__", "__call__"):
            return object.__getattribute__(self, name)
        return getattr(value_of(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(value_of(self), name, value)

    def __mro_entries__(self, bases: Any) -> NoReturn:
        raise Uncrossable(
            f"derives a class from the student's {self.__origin__[1]}, which is in another "
            "process, so that cannot cross. Move that class into the starter"
        )

    def __reference__(self) -> list[Any]:
        state, name, steps = self.__origin__
        return [name, name not in state.terms.functions, *steps]

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, value_of(self))

    def __subclasscheck__(self, kind: type) -> bool:
        return issubclass(kind, value_of(self))

    def __eq__(self, other: object) -> bool:
        return bool(value_of(self) == other) if self.__origin__[0].session else self is other

    def __hash__(self) -> int:
        return hash(value_of(self)) if self.__origin__[0].session else id(self)

    def __bool__(self) -> bool:
        return self.__origin__[0].session is None or bool(value_of(self))

    def __deepcopy__(self, memo: Any) -> Any:
        import copy

        return copy.deepcopy(value_of(self)) if self.__origin__[0].session else self

    def __repr__(self) -> str:
        return f"<the submission's {self.__origin__[1]}>"

    def __str__(self) -> str:
        return str(value_of(self)) if self.__origin__[0].session else repr(self)


def value_of(stand_in: StandIn) -> Any:
    state, name, steps = stand_in.__origin__
    session = state.connected(name)
    if id(stand_in) in state.made:
        return state.made[id(stand_in)]
    value = session.get(name, as_imported=name not in state.terms.functions)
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
