"""Finds the value that a failed `assert` expected, without calling test or student code again."""

import ast
import linecache
import marshal
import traceback
from typing import Any, NamedTuple

_PURE_FUNCTIONS = {
    function.__name__: function
    for function in (abs, len, list, max, min, round, set, sorted, sum, tuple)
}
_SAFE_NODES = (
    ast.Constant, ast.Name, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Subscript, ast.Slice,
    ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.IfExp, ast.Compare, ast.Call,
)  # fmt: skip
_PREFIXES = {
    ast.Eq: "",
    ast.Is: "",
    ast.In: "one of ",
    ast.NotEq: "anything but ",
    ast.Lt: "below ",
    ast.LtE: "at most ",
    ast.Gt: "above ",
    ast.GtE: "at least ",
}
_MAX_STATEMENT_LINES = 10
_MAX_VALUE_BYTES = 200_000


class Expectation(NamedTuple):
    """What a failed assertion expected, as parts of "expected SUBJECT to be PREFIX VALUE".

    For `assert size(x) <= 3`, the sentence is "expected size(x) to be at most 3".
    """

    subject: str
    """The source code of the expression that was tested."""
    prefix: str
    """The words that stand for the comparison, such as "one of " or "at most "."""
    value: Any


def expectation_in(error: BaseException) -> Expectation | None:
    """Return what a failed assertion such as `assert A == B` expected.

    Return None if the error has another source, or if B is not made of plain data.
    """
    steps = list(traceback.walk_tb(error.__traceback__))
    if type(error) is not AssertionError or not steps:
        return None
    frame, line = steps[-1]
    match _statement_at(frame.f_code.co_filename, line):
        case ast.Assert(ast.Compare(left, [operator], [right])) if type(operator) in _PREFIXES:
            pass
        case _:
            return None
    if isinstance(operator, ast.Eq) and _looks_expected(left) and not _looks_expected(right):
        left, right = right, left
    prefix = _PREFIXES[type(operator)]
    if isinstance(right, ast.Call) and ast.unparse(right.func).endswith("approx") and right.args:
        prefix += "about "
        right = right.args[0]
    try:
        value = _evaluate(right, frame.f_globals | frame.f_locals)
        return Expectation(ast.unparse(left), prefix, value)
    except Exception:
        return None


def _statement_at(file: str, line: int) -> ast.stmt | None:
    """Parse the statement that starts at a line of a file. Return None if that fails."""
    text = ""
    for number in range(line, line + _MAX_STATEMENT_LINES):
        text += linecache.getline(file, number)
        try:
            return ast.parse(text.strip()).body[0]
        except (SyntaxError, IndexError, ValueError):
            continue
    return None


def _looks_expected(node: ast.expr) -> bool:
    """Return whether an expression looks like the expected side of a comparison.

    Some authors put that side first, as in `assert 4 == double(2)`.
    """
    names = [each.id.lower() for each in ast.walk(node) if isinstance(each, ast.Name)]
    return all(name.startswith(("expect", "want")) for name in names)


def _evaluate(node: ast.expr, names: dict[str, Any]) -> Any:
    """Evaluate an expression on copies of the variables in `names`.

    Raise an exception unless the expression uses only plain data and pure built-in functions.
    """
    copies = {}
    for each in ast.walk(node):
        if isinstance(each, ast.expr) and not isinstance(each, _SAFE_NODES):
            raise ValueError("the expression could have side effects")
        if isinstance(each, ast.Name) and each.id in names:
            if len(data := marshal.dumps(names[each.id])) > _MAX_VALUE_BYTES:
                raise ValueError("the value is too large to show")
            copies[each.id] = marshal.loads(data)
    code = compile(ast.Expression(node), "<expected>", "eval")
    return eval(code, {"__builtins__": _PURE_FUNCTIONS}, copies)
