"""Values and calls as Python text of bounded length, without asking the host anything."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from grader.hosts.peer import Handle

OBJECT = "<an object, not a plain value>"
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
    dict: ("{", "}"),
}


def show(value: Any, width: int = 300) -> str:
    text = ""
    for piece in _pieces(value, width):
        text += piece
        if len(text) > width:
            return text[:width] + "..."
    return text


def show_call(function: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    named = [f"{name}={show(value)}" for name, value in kwargs.items()]
    return f"{function}({', '.join([*map(show, args), *named])})"


def show_choices(answers: Sequence[Any]) -> str:
    *others, last = map(show, answers)
    return f"{', '.join(others)} or {last}" if others else last


def _pieces(value: Any, width: int) -> Iterator[str]:
    kind = type(value)
    if kind is Handle:
        yield OBJECT
    elif kind in _BRACKETS and value:
        opening, closing = _BRACKETS[kind]
        yield opening
        items: Iterable[Any] = value
        for position, item in enumerate(items):
            yield ", " if position else ""
            yield from _pieces(item, width)
            if kind is dict:
                yield ": "
                yield from _pieces(value[item], width)
        yield "," + closing if kind is tuple and len(value) == 1 else closing
    else:
        try:
            yield repr(value[: width + 1] if kind in (str, bytes, bytearray) else value)
        except ValueError:
            yield "<a number too long to print>"
