"""What a suite gets when it imports the student's module: names that forward to the host.

The suite is collected once, before there is any submission, so a name cannot know yet
whether it is a function or a constant. It finds out when it is used.
"""

import operator
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any, Protocol


class Target(Protocol):
    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...
    def get(self, name: str) -> Any: ...
    def defines(self, name: str) -> bool: ...


class TooEarly(Exception):
    """A suite used the student's code while it was being imported."""


class StandInModule(ModuleType):
    def __init__(self, name: str, exported: Iterable[str]) -> None:
        super().__init__(name)
        self.__all__ = list(exported)
        self._target: Target | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or (self._target and not self._target.defines(name)):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return StandIn(self, name)


def connect(module: StandInModule, target: Target | None) -> None:
    module._target = target


def _on_value(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *others: operation(self._value(), *others)


class StandIn:
    def __init__(self, module: StandInModule, name: str) -> None:
        self.__name__ = name
        self._module = module

    def _target(self) -> Target:
        if self._module._target is None:
            raise TooEarly(
                f"{self.__name__} is the student's, and is used before any test runs. "
                "Move that into a test or a fixture"
            )
        return self._module._target

    def _value(self) -> Any:
        return self._target().get(self.__name__)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._target().call(self.__name__, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        # Collection probes every global of a test file: `__test__`, `pytestmark`, ...
        if name.startswith("_") or self._module._target is None:
            raise AttributeError(name)
        return getattr(self._value(), name)

    def __eq__(self, other: object) -> bool:
        return self is other if self._module._target is None else bool(self._value() == other)

    def __hash__(self) -> int:
        return id(self) if self._module._target is None else hash(self._value())

    def __bool__(self) -> bool:
        return self._module._target is None or bool(self._value())

    def __repr__(self) -> str:
        return f"<the submission's {self.__name__}>"

    __lt__, __le__ = _on_value(operator.lt), _on_value(operator.le)
    __gt__, __ge__ = _on_value(operator.gt), _on_value(operator.ge)
    __getitem__, __contains__ = _on_value(operator.getitem), _on_value(operator.contains)
    __iter__, __len__, __index__ = _on_value(iter), _on_value(len), _on_value(operator.index)
