"""A shared host that runs a notebook cell by cell, as Jupyter does, and the teacher's tests too.

The judge asks for one cell or test at a time. Its side is `judge/checks/notebook_run.py`.
"""

import ast
import contextlib
import os
import random
import sys
import warnings
from collections.abc import Iterator
from fractions import Fraction
from types import CodeType, ModuleType
from typing import Any

from grader.host import jupyter, statements, tracebacks
from grader.host.cell_edits import CellEditRunner
from grader.host.loader import read_text
from grader.host.methods import WatchAttributes
from grader.host.packages import MissedImports
from grader.host.pytest_support import cell_tests
from grader.host.pytest_support.cell_tests import CellTests, Snippets
from grader.host.pytest_support.shared_host import SharedHost
from grader.host.step_counting import OutOfSteps
from grader.host.tracer import Tracer


class NotebookHost(SharedHost):
    """Runs the student's cells and the teacher's tests in one module, `__main__`."""

    def run(self) -> None:
        self._prepare()
        # Jupyter shows a warning on stderr, but which ones there are depends on the machine.
        warnings.showwarning = lambda *details, **more: None
        self._path = os.path.join(self._order["folder"], self._order["cells"])
        self._lines = read_text(self._path).split("\n")
        module = sys.modules["__main__"] = ModuleType("__main__")
        module.__file__ = self._path
        self._globals = vars(module)
        self._globals["get_ipython"] = jupyter.Inert()
        self._tests = CellTests(self._globals, self._captures[1], self._announce)
        self._missed = MissedImports()
        sys.meta_path.append(self._missed)
        self._imports.end_collection()
        self._send(["collected", [], [], ""])
        while True:
            match message := self._receive():
                case ["cell", first, last, stop_line]:
                    with self._watching():
                        failures = self._run_cell(first, last, stop_line)
                    self._send(["ran", failures])
                case ["test", snippets, points, stop_line]:
                    with self._watching():
                        outcome = self._test(snippets, Fraction(points), stop_line)
                    self._send(["tested", *outcome])
                case ["watch", "steps"]:
                    self._take_output()  # What earlier cells have printed is not part of the trace.
                    self._tracer = Tracer(self._imports.files, self._send_step)
                case ["trial", steps]:
                    self._send(["tried", self._passes_trial(steps)])
                case _:
                    self._edits().handle_message(message)

    def _announce(self, line: int) -> None:
        """Tell the judge which statement runs next, in case it never ends."""
        self._send(["at", line])
        self._missed.names.clear()
        jupyter.make_show_close_figures()

    def _report_missed_imports(self) -> None:
        """Tell the judge what the statement that has just failed could not import, at any depth.

        The error itself need not say. For example, pandas imports matplotlib in `df.plot()`, and
        raises an error of its own if it cannot.
        """
        if self._missed.names and not self._trials:
            self._send(["missed", sorted(self._missed.names)])

    def _start_cell(self) -> None:
        """Close the last cell's figures, and set any random seed that the master wants."""
        with contextlib.suppress(Exception):  # The student may have replaced parts of matplotlib.
            jupyter.close_figures()
        match self._order["cell-seed"]:
            case [value, ""]:
                random.seed(value)
                if "numpy" in sys.modules:
                    sys.modules["numpy"].random.seed(value)
            case [value, variable]:
                self._globals[variable] = value

    def _run_cell(self, first: int, last: int, stop_line: int | None) -> list[list[Any]]:
        """Run a student's cell, up to `stop_line` if that is given. Return the errors, with lines.

        An error ends the cell. The exception is an import of something that is not installed here,
        which the student may have had and not needed.
        """
        failures = []
        self._start_cell()
        body = list(self._statements(first, last))
        for statement in body:
            if stop_line is not None and statement.lineno >= stop_line:
                break
            self._announce(statement.lineno)
            try:
                value = eval(self._compile(statement), self._globals)
                if value is not None and statement is body[-1]:
                    self._globals["_"] = value
            except MemoryError:
                raise
            except BaseException as error:
                is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
                is_missing = is_import and isinstance(error, ImportError)
                if is_missing and (stand_ins := jupyter.stand_ins_for(statement)):
                    self._globals.update(stand_ins)
                    continue
                self._report_missed_imports()
                failures.append([statement.lineno, tracebacks.describe(error, self._imports.files)])
                if not is_missing:
                    break
        return failures

    def _statements(self, first: int, last: int) -> Iterator[ast.stmt]:
        """Yield the statements between these lines, with a separate import for each name."""
        text = "\n" * (first - 1) + "\n".join(self._lines[first - 1 : last])
        try:
            body = cell_tests.parse(text, self._path).body
        except SyntaxError:  # It parses only together with another cell, so Jupyter fails on it.
            return
        for statement in body:
            if isinstance(statement, (ast.Import, ast.ImportFrom)):
                yield from (each for each, _ in statements.top_level([statement]))
            else:
                yield statement

    def _compile(self, statement: ast.stmt) -> CodeType:
        statements.forgive_annotations(statement)
        if self._order["methods"]:
            WatchAttributes(self._order["methods"]).visit(statement)
        if isinstance(statement, ast.Expr):
            return cell_tests.compile_tree(ast.Expression(statement.value), self._path)
        return cell_tests.compile_tree(ast.Module([statement], []), self._path)

    def _test(
        self, snippets: Snippets, points: Fraction, stop_line: int | None
    ) -> tuple[dict[str, Any] | None, str | None]:
        """Run a test. Return the description of its failure if any, and any partial credit."""
        self._take_output()
        self._start_cell()
        try:
            share = self._tests.run(snippets, points, stop_line)
        except BaseException as error:
            self._report_missed_imports()
            return self._describe(error), None
        return None, None if share is None else str(share)

    def _failure_text(self, error: BaseException, item: object) -> str:
        return "" if self._trials else cell_tests.describe_failure(error)

    def _edits(self) -> CellEditRunner:
        """Return the object that tries edits of the notebook, in the search for a suspect line."""
        if not isinstance(self._trials, CellEditRunner):
            self._trials = CellEditRunner(self._imports.files, self._send, self._take_output)
            self._trials.watch_for_processes()
            self._tests.is_trial = True
        return self._trials

    def _passes_trial(self, steps: list[list[Any]]) -> bool:
        """Run the edited notebook up to a test, the last of `steps`. Return whether it passes."""
        *earlier, (_, snippets, points) = steps
        with contextlib.suppress(OutOfSteps):
            for kind, *details in earlier:
                self._start_cell()
                if kind == "cell":
                    self._edits().run_cell(*details)
                else:
                    self._tests.run_without_assertions(details[0])
            return self._test(snippets, Fraction(points), None) == (None, None)
        return False
