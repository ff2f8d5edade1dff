"""Finds the value that a failed `assert` expected, without running any code of anyone's again."""

import ast
import linecache
import marshal
import traceback
from typing import Any, NamedTuple

_PURE = {f.__name__: f for f in (abs, len, list, max, min, round, set, sorted, sum, tuple)}
_INERT = (
    *(ast.Constant, ast.Name, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Subscript, ast.Slice),
    *(ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.IfExp, ast.Compare, ast.Call),
)
_WORDS = {
    **{ast.Eq: "", ast.Is: "", ast.In: "one of ", ast.NotEq: "anything but "},
    **{ast.Lt: "below ", ast.LtE: "at most ", ast.Gt: "above ", ast.GtE: "at least "},
}
_MOST_LINES, _MOST_BYTES = 10, 200_000


class Expectation(NamedTuple):
    subject: str
    """The code whose value was tested."""
    words: str
    """What comes before the value, such as "one of "."""
    value: Any


def expectation_in(error: BaseException) -> Expectation | None:
    """For `assert A == B` and the like, where B is made of plain data."""
    steps = list(traceback.walk_tb(error.__traceback__))
    if type(error) is not AssertionError or not steps:
        return None
    frame, line = steps[-1]
    match _statement(frame.f_code.co_filename, line):
        case ast.Assert(ast.Compare(left, [operator], [right])) if type(operator) in _WORDS:
            pass
        case _:
            return None
    if isinstance(operator, ast.Eq) and _is_expectation(left) and not _is_expectation(right):
        left, right = right, left
    words = _WORDS[type(operator)]
    if isinstance(right, ast.Call) and ast.unparse(right.func).endswith("approx") and right.args:
        words, right = f"{words}about ", right.args[0]
    try:
        return Expectation(
            ast.unparse(left), words, _value(right, frame.f_globals | frame.f_locals)
        )
    except Exception:
        return None


def _statement(file: str, line: int) -> ast.stmt | None:
    text = ""
    for number in range(line, line + _MOST_LINES):
        text += linecache.getline(file, number)
        try:
            return ast.parse(text.strip()).body[0]
        except (SyntaxError, IndexError, ValueError):
            continue
    return None


def _is_expectation(node: ast.expr) -> bool:
    """Some write `assert 4 == double(2)`."""
    names = [each.id.lower() for each in ast.walk(node) if isinstance(each, ast.Name)]
    return all(name.startswith(("expect", "want")) for name in names)


def _value(node: ast.expr, names: dict[str, Any]) -> Any:
    """Raises ValueError unless it only calls pure functions, on copies of plain data."""
    copies = {}
    for each in (each for each in ast.walk(node) if isinstance(each, ast.expr)):
        if not isinstance(each, _INERT):
            raise ValueError("it could do anything")
        if isinstance(each, ast.Name) and each.id in names:
            if len(data := marshal.dumps(names[each.id])) > _MOST_BYTES:
                raise ValueError("it is too large to show")
            copies[each.id] = marshal.loads(data)
    code = compile(ast.Expression(node), "<expected>", "eval")
    return eval(code, {"__builtins__": _PURE}, copies)
