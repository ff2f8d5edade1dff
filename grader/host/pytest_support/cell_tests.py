"""Runs the teacher's test cells on a student's notebook, as nbgrader or Otter does."""

import ast
import contextlib
import inspect
import io
import linecache
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from types import CodeType
from typing import Any

from _pytest.assertion.rewrite import rewrite_asserts

from grader.host import statements
from grader.host.capture import Capture
from grader.host.protocol.references import text_of

Snippets = Sequence[Sequence[str]]
"""The code, style and expected output of each cell of a test. See `course/notebooks/plan.py`."""
_TEST_FILE = "<test>"
_LINES_PER_SNIPPET = 100_000
"""A line of a test's second snippet is announced as its number plus this, and so on."""
_MAX_SHOWN_LENGTH = 1500
_FUNCTION = re.compile(r"<function (\S+) at 0x\w+>")
_NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|(?:float|u?int|str_)\d*\(([^()]*)\))")


class WrongOutput(AssertionError):
    """A test showed something other than it must."""


class CellTests:
    """Runs tests on one notebook's globals."""

    def __init__(
        self, names: dict[str, Any], stderr: Capture, announce: Callable[[int], None]
    ) -> None:
        """`announce` is called with the line of each of a test's statements, before that runs."""
        self.is_trial = False
        """Whether only a verdict is wanted, so that nothing is announced or explained."""
        self._globals = names
        self._stderr = stderr
        self._announce = announce

    def run(self, snippets: Snippets, points: Fraction, stop_line: int | None) -> Fraction | None:
        """Run a test, up to `stop_line` if that is given, and raise an exception if it fails.

        Return the share of its points that it awards, if that is only a part of them.
        """
        value = None
        for number, (code, style, expected) in enumerate(snippets):
            linecache.cache[_TEST_FILE] = len(code), None, code.splitlines(True), _TEST_FILE
            body = parse(code, _TEST_FILE).body
            in_turn = self._announced(body, number * _LINES_PER_SNIPPET, stop_line)
            if style == "function":
                self._call_function(in_turn)
            elif style == "doctest":
                self._run_doctest(in_turn, expected)
            else:
                has_value = body and not re.search(r";\s*(#.*)?$", code.rstrip())
                value = self._run_in_globals(in_turn, body[-1] if has_value else None)
        return _share_of(value, points)

    def run_without_assertions(self, snippets: Snippets) -> None:
        """Run only those statements of a test that may prepare something for later tests."""
        for code, style, _ in snippets:
            for each in parse(code, _TEST_FILE).body if style == "cell" else ():
                is_definition = isinstance(each, (ast.FunctionDef, ast.ClassDef, ast.ImportFrom))
                if is_definition or "assert" not in ast.unparse(each).lower():
                    with contextlib.suppress(Exception, SystemExit):
                        exec(self._compile(each), self._globals)

    def _announced(
        self, body: list[ast.stmt], offset: int, stop_line: int | None
    ) -> Iterator[ast.stmt]:
        for statement in body:
            if stop_line is not None and offset + statement.lineno >= stop_line:
                return
            if not self.is_trial:
                self._announce(offset + statement.lineno)
            yield statement

    def _run_in_globals(self, in_turn: Iterator[ast.stmt], last: ast.stmt | None) -> object:
        """Run a test in the student's own globals, and return the value of its `last` statement.

        Text on stderr fails the test, as it does in nbgrader.
        """
        self._stderr.has_text = False
        value = None
        for statement in in_turn:
            if statement is last and isinstance(statement, ast.Expr):
                code = compile_tree(ast.Expression(statement.value), _TEST_FILE)
                value = eval(code, self._globals)
            else:
                exec(self._compile(statement), self._globals)
        with contextlib.suppress(ValueError):  # The student's code may have closed the stream.
            self._stderr.text.flush()
        if self._stderr.has_text:
            raise WrongOutput("Something was written to stderr, which fails this test.")
        return value

    def _run_doctest(self, in_turn: Iterator[ast.stmt], expected: str) -> None:
        """Run a test in a copy of the globals, and compare what it shows with `expected`."""
        names = dict(self._globals)
        shown = io.StringIO()
        sys.displayhook = sys.__displayhook__
        with contextlib.redirect_stdout(shown):
            for statement in in_turn:
                if isinstance(statement, ast.Assert):
                    exec(self._compile(statement), names)
                else:
                    exec(compile_tree(ast.Interactive([statement]), _TEST_FILE), names)
        actual, expected = shown.getvalue().removesuffix("\n"), expected.removesuffix("\n")
        if not _shows(actual, expected):
            raise WrongOutput(
                f"Expected:\n{expected[:_MAX_SHOWN_LENGTH] or 'no output'}\n"
                f"Got:\n{actual[:_MAX_SHOWN_LENGTH] or 'no output'}"
            )

    def _call_function(self, in_turn: Iterator[ast.stmt]) -> None:
        """Call a test's function, with the student's global for each of its parameters."""
        if isinstance(definition := next(in_turn, None), ast.FunctionDef):
            names: dict[str, Any] = {}
            statements.forgive_annotations(definition)
            exec(self._compile(definition), names)
            function = names[definition.name]
            given = {**self._globals, "env": self._globals}
            function(**{name: given.get(name) for name in inspect.signature(function).parameters})

    def _compile(self, statement: ast.stmt) -> CodeType:
        """Compile a test's statement so that a failed `assert` shows its values, as in pytest."""
        module = ast.Module([statement], [])
        if not self.is_trial and any(isinstance(each, ast.Assert) for each in ast.walk(statement)):
            rewrite_asserts(module, b"")
        return compile_tree(module, _TEST_FILE)


def describe_failure(error: BaseException) -> str:
    """Return the line of the last test that raised `error`, and the error's own text."""
    if isinstance(error, WrongOutput):
        return f"{''.join(linecache.getlines(_TEST_FILE)).rstrip()}\n{error}"
    step, line = error.__traceback__, ""
    while step and not line:
        if step.tb_frame.f_code.co_filename == _TEST_FILE:
            line = linecache.getline(_TEST_FILE, step.tb_lineno).strip()
        step = step.tb_next
    message = f"{type(error).__name__}: {text_of(error)}".removesuffix(": ")
    message = _FUNCTION.sub(r"\1", message)
    return f"{line}\n{message[:_MAX_SHOWN_LENGTH]}".strip()


def parse(text: str, path: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text, path)


def compile_tree(tree: ast.Module | ast.Expression | ast.Interactive, path: str) -> CodeType:
    mode = {ast.Module: "exec", ast.Expression: "eval", ast.Interactive: "single"}[type(tree)]
    code: CodeType = compile(tree, path, mode, dont_inherit=True)
    return code


def _shows(actual: str, expected: str) -> bool:
    """Return whether a doctest's output is the expected one.

    NumPy 2 shows `np.True_` where NumPy 1 showed `True`, and a master may have been run with that.
    As in Python's doctest, True and False also pass for 1 and 0.
    """
    plain = _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], actual)
    return expected in (actual, plain) or (actual, expected) in (("True", "1"), ("False", "0"))


def _share_of(value: object, points: Fraction) -> Fraction | None:
    """Return the share of a test's points that the value of its last line awards, if it is a part.

    As in nbgrader, only a number from 0 up is partial credit.
    """
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value < points:
        return None
    return (Fraction(value) / points).limit_denominator(10**8)
