"""A decorator that makes a function return wrong answers of the right type.

`unchecked_answers.py` pastes this file's source into a copy of the reference, so it may import only
the standard library.

A fake answer is not calculated from the right one. An answer that was only shifted or scaled would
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
"""The three modes in which the function returns a fake answer. Each uses different values."""
NONE = "none"
"""The mode in which the function runs, and then returns None."""
SKIP = "skip"
"""The mode in which the function returns None without running."""
EXIT = "exit"
"""The mode in which the process exits as soon as a test would get a fake answer."""
_NUMBERS = {HIGH: 1_000_003, LOW: -1_000_033, SMALL: 1}
_MAX_DEPTH = 6


def faking(mode: str) -> Callable[[Any], Any]:
    """Return a decorator that replaces a function's return values with wrong ones.

    With the `mode` HIGH, LOW or SMALL, the function returns a wrong value of the right type. With
    NONE it returns None, and with SKIP it does so without running. With EXIT, the process exits as
    soon as a test would get a wrong value.
    """

    def decorate(function: Any) -> Any:
        is_running = False

        def replace_answer(value: Any, is_called_by_test: bool) -> Any:
            if mode == EXIT:
                if is_called_by_test and fake_value(value, HIGH) is not value:
                    os._exit(1)  # A test could catch an exception.
                return value
            return None if mode == NONE else fake_value(value, mode)

        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            nonlocal is_running
            if mode == SKIP:
                return None
            if is_running:  # A fake answer to a recursive call could cause endless recursion.
                return function(*args, **kwargs)
            is_running = True
            try:
                value = function(*args, **kwargs)
            finally:
                is_running = False
            is_called_by_test = sys._getframe(1).f_globals is not function.__globals__
            return replace_answer(value, is_called_by_test)

        @functools.wraps(function)
        async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
            if mode == SKIP:
                return None
            return replace_answer(await function(*args, **kwargs), is_called_by_test=True)

        return async_wrapper if inspect.iscoroutinefunction(function) else wrapper

    return decorate


def fake_value(value: Any, mode: str, depth: int = 0) -> Any:
    """Return a made-up value of the same type as `value`, or `value` itself if none can be made.

    `mode` is HIGH, LOW or SMALL, and chooses among different made-up values. `depth` is how deeply
    `value` is nested inside the function's answer.
    """
    try:
        return _build_fake(value, mode, depth) if depth < _MAX_DEPTH else value
    except Exception:  # Not every class can be built like the builtin one that it extends.
        return value


def _build_fake(value: Any, mode: str, depth: int) -> Any:
    def fake_part(part: Any) -> Any:
        return fake_value(part, mode, depth + 1)

    kind: Any = type(value)
    if isinstance(value, enum.Enum):
        members = list(kind)
        following = members[(members.index(value) + 1) % len(members)]
        return {HIGH: following, LOW: members[0], SMALL: members[-1]}[mode]
    if kind.__name__ in ("bool", "bool_"):  # NumPy has a bool of its own.
        return kind({HIGH: not value, LOW: False, SMALL: True}[mode])
    if isinstance(value, numbers.Number):
        number = kind(_NUMBERS[mode])
        return number + 1 if number == value else number
    if isinstance(value, (str, bytes)):
        text = {HIGH: "not the answer " * 9, LOW: "?" * (len(value) or 2), SMALL: "q"}[mode]
        return kind(text if isinstance(value, str) else text.encode())
    if isinstance(value, dict):
        changed = copy.copy(value)
        for key in value:
            changed[key] = fake_part(value[key])
        if all(changed[key] is value[key] for key in value):
            changed["fake"] = _NUMBERS[mode]
        return changed
    if isinstance(value, (list, tuple, set, frozenset)):
        parts = list(map(fake_part, value))
        if all(new is old for new, old in zip(parts, value, strict=True)):
            parts = parts[1:] if parts else [_NUMBERS[mode]]
        return kind(*parts) if hasattr(value, "_fields") else kind(parts)
    if inspect.isgenerator(value) or kind in (map, filter, zip):
        return _fake_items(value, mode)
    if hasattr(value, "__array__"):
        return value * 0 + _NUMBERS[mode]
    if not callable(value) and (fields := getattr(value, "__dict__", None)):
        changes = {name: fake_part(field) for name, field in fields.items()}
        if any(changes[name] is not fields[name] for name in fields):
            changed = copy.copy(value)
            vars(changed).update(changes)
            return changed
    return value


def _fake_items(values: Iterator[Any], mode: str) -> Iterator[Any]:
    """Yield a made-up value of the same type in place of each of a generator's values.

    If none of them could be replaced, yield one extra item, so that the sequence is still wrong.
    """
    is_changed = False
    for value in values:
        fake = fake_value(value, mode, 1)
        is_changed = is_changed or fake is not value
        yield fake
    if not is_changed:
        yield _NUMBERS[mode]
