"""Formats values and calls as Python text of limited length, without sending a host any message."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from grader.host.protocol.proxies import IMMUTABLE, ProxyClass, is_proxy
from grader.host.protocol.references import plain
from grader.host.protocol.values import is_numpy_scalar

OBJECT = "<an object, not a plain value>"
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
    dict: ("{", "}"),
    deque: ("deque([", "])"),
}
_SAFE_REPR_MODULES = ("builtins", "datetime", "decimal", "fractions", "numpy", "pathlib", "uuid")
_DICT_VIEWS = ("dict_keys", "dict_values", "dict_items")


def show(value: Any, width: int = 300) -> str:
    """Return a value as Python text, cut off with "..." after `width` characters."""
    text = ""
    for piece in _pieces(value, width):
        text += piece
        if len(text) > width:
            return text[:width] + "..."
    return text


def show_call(
    function: str, args: Sequence[Any], kwargs: Mapping[str, Any], width: int = 300
) -> str:
    """Return a call as Python text, with each argument cut off after `width` characters."""
    named = [f"{name}={show(value, width)}" for name, value in kwargs.items()]
    return f"{function}({', '.join([*(show(each, width) for each in args), *named])})"


def show_choices(answers: Sequence[Any]) -> str:
    """Return values as a list in words, such as "1, 2 or 3"."""
    *others, last = map(show, answers)
    return f"{', '.join(others)} or {last}" if others else last


def as_plain(value: Any) -> Any:
    """Return a value as its built-in base type: a named tuple as a tuple, a Counter as a dict.

    A value that has no such base is returned unchanged.
    """
    kind = type(value)
    if is_numpy_scalar(value):
        return value.item()
    if kind.__module__ != "builtins" and issubclass(kind, (*IMMUTABLE, dict)):
        return plain(value)
    return value


def _pieces(value: Any, width: int) -> Iterator[str]:
    """Yield a value's text in small pieces, so that the caller can stop when it has enough."""
    value = as_plain(value)
    kind = type(value)
    if is_proxy(value) or kind is ProxyClass:
        yield OBJECT
    elif kind in _BRACKETS and value:
        opening, closing = _BRACKETS[kind]
        yield opening
        items: Iterable[Any] = value.items() if kind is dict else value
        for position, item in enumerate(items):
            if position:
                yield ", "
            yield from _pieces(item[0] if kind is dict else item, width)
            if kind is dict:
                yield ": "
                yield from _pieces(item[1], width)
        yield "," + closing if kind is tuple and len(value) == 1 else closing
    elif kind.__name__ in _DICT_VIEWS:
        yield f"{kind.__name__}("
        yield from _pieces(list(value), width)
        yield ")"
    else:
        yield _safe_repr(value, width)


def _safe_repr(value: Any, width: int) -> str:
    """Return a value's `repr` if that cannot run a student's code, and else its type's name."""
    kind = type(value)
    if issubclass(kind, BaseException) or kind is slice:  # These may contain a proxy.
        return f"{kind.__name__}(...)"
    is_ours = kind.__module__.startswith("grader.") or kind is deque
    if not is_ours and kind.__module__.partition(".")[0] not in _SAFE_REPR_MODULES:
        return f"<{kind.__name__}>"
    try:
        return repr(value[: width + 1] if kind in (str, bytes, bytearray) else value)
    except ValueError:
        return "<a number too long to print>"
