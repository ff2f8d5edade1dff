"""A decorator that makes a function give wrong answers of the right type.

Its source is pasted into a copy of the reference, so it may use only the standard library.
The junk does not depend on the right answer. An answer that is only shifted or scaled would
still be right in some tasks, such as one that asks for unique ids.
"""

import copy
import enum
import functools
import inspect
import numbers
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

HIGH, LOW, SMALL = "high", "low", "small"
"""The three kinds of junk."""
NONE, IDLE, EXIT = "none", "idle", "exit"
"""The function returns None; it does nothing; it ends the process where it could give junk."""
_NUMBERS = {HIGH: 1_000_003, LOW: -1_000_033, SMALL: 1}
_MAX_DEPTH = 6


def spoiling(how: str) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        is_running = False

        def spoil(value: Any, is_for_suite: bool) -> Any:
            if how == EXIT:
                if is_for_suite and junk_like(value, HIGH) is not value:
                    os._exit(1)  # A test could catch an exception.
                return value
            return None if how == NONE else junk_like(value, how)

        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            nonlocal is_running
            if how == IDLE:
                return None
            if is_running:  # Junk from a recursive call could keep the function from ending.
                return function(*args, **kwargs)
            is_running = True
            try:
                value = function(*args, **kwargs)
            finally:
                is_running = False
            return spoil(value, sys._getframe(1).f_globals is not function.__globals__)

        @functools.wraps(function)
        async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
            return None if how == IDLE else spoil(await function(*args, **kwargs), True)

        return async_wrapper if inspect.iscoroutinefunction(function) else wrapper

    return decorate


def junk_like(value: Any, how: str, depth: int = 0) -> Any:
    """Another value of the same type. It is `value` itself if none can be made."""
    try:
        return _junk(value, how, depth) if depth < _MAX_DEPTH else value
    except Exception:  # Not every class can be built like the builtin one that it extends.
        return value


def _junk(value: Any, how: str, depth: int) -> Any:
    def inner(part: Any) -> Any:
        return junk_like(part, how, depth + 1)

    kind: Any = type(value)
    if isinstance(value, enum.Enum):
        members = list(kind)
        following = members[(members.index(value) + 1) % len(members)]
        return {HIGH: following, LOW: members[0], SMALL: members[-1]}[how]
    if kind.__name__ in ("bool", "bool_"):  # NumPy has a bool of its own.
        return kind({HIGH: not value, LOW: False, SMALL: True}[how])
    if isinstance(value, numbers.Number):
        number = kind(_NUMBERS[how])
        return number + 1 if number == value else number
    if isinstance(value, (str, bytes)):
        text = {HIGH: "not the answer " * 9, LOW: "?" * (len(value) or 2), SMALL: "q"}[how]
        return kind(text if isinstance(value, str) else text.encode())
    if isinstance(value, dict):
        changed = copy.copy(value)
        for key in value:
            changed[key] = inner(value[key])
        if all(changed[key] is value[key] for key in value):
            changed["junk"] = _NUMBERS[how]
        return changed
    if isinstance(value, (list, tuple, set, frozenset)):
        parts = list(map(inner, value))
        if all(new is old for new, old in zip(parts, value, strict=True)):
            parts = parts[1:] if parts else [_NUMBERS[how]]
        return kind(*parts) if hasattr(value, "_fields") else kind(parts)
    if inspect.isgenerator(value) or kind in (map, filter, zip):
        return _junk_stream(value, how)
    if hasattr(value, "__array__"):
        return value * 0 + _NUMBERS[how]
    if not callable(value) and (fields := getattr(value, "__dict__", None)):
        changes = {name: inner(field) for name, field in fields.items()}
        if any(changes[name] is not fields[name] for name in fields):
            changed = copy.copy(value)
            vars(changed).update(changes)
            return changed
    return value


def _junk_stream(values: Iterator[Any], how: str) -> Iterator[Any]:
    is_changed = False
    for value in values:
        junk = junk_like(value, how, 1)
        is_changed = is_changed or junk is not value
        yield junk
    if not is_changed:
        yield _NUMBERS[how]
