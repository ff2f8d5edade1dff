"""A call written as Python, such as `negamax(4)`. It is parsed, never executed."""

import ast
import marshal
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grader.hosts.wire import Packer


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
        arguments: tuple[list[Any], dict[str, Any]] = marshal.loads(self._parsed)
        return arguments

    @cached_property
    def packed(self) -> Any:
        """The arguments as a host takes them."""
        return Packer(repr).pack_all(self.arguments())

    @cached_property
    def _parsed(self) -> bytes:
        node = _parse(self.text)
        if not (isinstance(node, ast.Call) and getattr(node.func, "id", None) == self.function):
            raise ValueError("not a call")
        if any(keyword.arg is None for keyword in node.keywords):
            raise ValueError("not a plain argument")
        named = {str(keyword.arg): _evaluate(keyword.value) for keyword in node.keywords}
        return marshal.dumps(([_evaluate(argument) for argument in node.args], named))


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
    try:
        return ast.literal_eval(node)
    except (TypeError, RecursionError) as error:
        raise ValueError("not a literal") from error
