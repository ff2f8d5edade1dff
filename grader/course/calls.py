"""A call written as Python, such as `negamax(4)`. It is parsed, never executed.

An argument is a literal, a game such as `Nim(5)`, `RandomPlayout(Nim(5))`, or a dictionary's
`.get`, which is counted.
"""

import ast
import marshal
import math
import re
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grader.games import GAMES, RandomPlayout
from grader.games.counting import Counted
from grader.host.protocol.wire import Packer, Side

_NAME = re.compile(r"\w*", re.ASCII)
_MAKERS: dict[str, Any] = {**GAMES, "RandomPlayout": RandomPlayout}


@dataclass(frozen=True)
class Call:
    function: str
    text: str

    @classmethod
    def parse(cls, text: str) -> "Call":
        """Raises ValueError unless `text` is a name applied to literal arguments."""
        call = cls.named(text)
        call.arguments()
        return call

    @classmethod
    def named(cls, text: str) -> "Call":
        """A call that is known to be valid. Its arguments are parsed when first needed."""
        return cls(text.partition("(")[0].strip(), text.strip())

    @classmethod
    def of(cls, function: str, *args: Any, **kwargs: Any) -> "Call":
        """Raises ValueError unless the arguments can be written as literals."""
        written = [*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())]
        return cls.parse(f"{function}({', '.join(written)})")

    def arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """New objects each time, since a submission may change them."""
        args, kwargs = marshal.loads(self._parsed)
        return list(map(_build, args)), {name: _build(each) for name, each in kwargs.items()}

    @property
    def imports(self) -> tuple[str, ...]:
        """The statements that define the names in its arguments."""
        names = {getattr(node, "id", "") for node in ast.walk(ast.parse(self.text, mode="eval"))}
        games = ", ".join(sorted(names & _MAKERS.keys()))
        return (f"from grader.games import {games}",) * bool(games) + ("from math import inf",) * (
            "inf" in names
        )

    @cached_property
    def packed(self) -> Any:
        """The arguments as a host takes them. None unless they are all literals."""
        args, kwargs = marshal.loads(self._parsed)
        if any(maker for maker, _ in (*args, *kwargs.values())):
            return None
        return Packer(Side()).pack_all(self.arguments())

    @cached_property
    def _parsed(self) -> bytes:
        node = _parse(self.text)
        if not (isinstance(node, ast.Call) and getattr(node.func, "id", None) == self.function):
            raise ValueError("not a call")
        if any(keyword.arg is None for keyword in node.keywords):
            raise ValueError("not a plain argument")
        named = {str(keyword.arg): _recipe(keyword.value) for keyword in node.keywords}
        return marshal.dumps((list(map(_recipe, node.args)), named))


def _recipe(node: ast.expr) -> tuple[str, Any]:
    """What makes an argument, and from what. A literal needs no maker."""
    match node:
        case ast.Attribute(ast.Dict() as values, "get"):
            return "get", _evaluate(values)
        case ast.Call(ast.Name(name), args, []) if name in _MAKERS:
            return name, list(map(_recipe, args))
    return "", _evaluate(node)


def _build(recipe: tuple[str, Any]) -> Any:
    maker, data = recipe
    if not maker:
        return data
    try:
        return Counted(data) if maker == "get" else _MAKERS[maker](*map(_build, data))
    except TypeError as error:
        raise ValueError("not a game") from error


def literal(text: str) -> Any:
    """The value of a Python literal, in which `inf` may stand. Raises ValueError."""
    return _evaluate(_parse(text))


def _parse(text: str) -> ast.expr:
    try:
        node = ast.parse(text, mode="eval").body
        return _Infinity().visit(node) if "inf" in text else node
    except (SyntaxError, MemoryError, RecursionError) as error:
        raise ValueError("not Python") from error


class _Infinity(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(math.inf) if node.id == "inf" else node


def _evaluate(node: ast.expr) -> Any:
    for each in ast.walk(node):
        if (
            isinstance(each, ast.Constant)
            and type(each.value) is str
            and _NAME.fullmatch(each.value)
        ):
            each.value = sys.intern(each.value)  # As Python does, so that `is` acts as when pasted.
    try:
        return ast.literal_eval(node)
    except (TypeError, RecursionError) as error:
        raise ValueError("not a literal") from error
