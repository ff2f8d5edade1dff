"""Fault localisation: ranks the possible edits by how suspicious their lines are.

A line is suspicious if it runs on failing inputs more than on passing ones, or if it is involved in
an exception, an unexpected None or a call that returns a wrong answer. Each edit gets a cost, and
the cheapest is tried first. It is the sum of a cost for how rare that kind of fix is, and a cost
for how unsuspicious its line is.
"""

import ast
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile, Replacement
from grader.feedback.suspects.edits import edits_of, linked
from grader.feedback.suspects.nodes import FunctionNode, names_in
from grader.feedback.suspects.runners import Coverage

_MAX_STATEMENTS = 120
"""Only this many statements of a file are edited, the most suspicious first."""

_UNSUSPICIOUS_LINE_COST = 2.0
"""The cost of a line with a suspiciousness of 0. The file's most suspicious line costs 0."""
_LINKED_EDITS_COST = 0.9
"""The extra cost of making several linked edits together."""
_NEEDLESS_RETURN_COST = 3
"""The extra cost of adding a `return` to a function that was not seen to return None."""

# A line costs this much less if the failing run gives a clue that points to it.
_DISCOUNT_IF_RAISES = 1.3
_DISCOUNT_IF_ASSIGNS_FOR_RAISING_LINE = 0.6
_DISCOUNT_IF_RETURNS_NONE = 1.0
_DISCOUNT_IF_IN_WRONG_CALL = 0.5
_DISCOUNT_IF_STATE_IS_KEPT = 1.2

_TOPICS_OF_KEPT_STATE = ("memory", "default", "class-attribute", "key", "scope")
_TOPICS_THAT_MOVE_CODE = ("placement", "order")
"""An edit with one of these topics can have an effect even if its statement did not run."""


class FaultEvidence(NamedTuple):
    """What the program did on the test cases, which is used to locate its fault."""

    failing: Sequence[Coverage] = ()
    """The coverage of each failing run. The first is the run that an edit must fix."""
    passing: Sequence[Coverage] = ()
    wrong_call_lines: Collection[tuple[str, int]] = ()
    """The lines run by the first call that is wrong although its own calls are right."""
    needs_earlier_calls: bool = False
    """Whether the program's smallest failure shows only after other calls."""


class CandidateEdit(NamedTuple):
    """An edit to try on a student's program, or several that fix one bug in several places."""

    cost: float
    file: str
    code: EditableFile
    edits: tuple[CodeEdit, ...]
    """The edits to make together. The first is the one with the lowest cost."""

    @property
    def replacements(self) -> tuple[Replacement, ...]:
        return tuple(each for edit in self.edits for each in edit.replacements)


def candidates(texts: Mapping[str, str], evidence: FaultEvidence) -> Iterator[CandidateEdit]:
    """Yield the edits to try on all of a program's files, each with a cost, in no sorted order.

    A lower cost means a likelier fix. `texts` has the text of each file, by its name.
    """
    kinds = defaultdict(set)
    for coverage in (*evidence.failing, *evidence.passing):
        for name, kind in coverage.kinds:
            kinds[name].add(kind)
    for file, text in texts.items():
        yield from _FileRanking(file, EditableFile(text, dict(kinds)), evidence).candidates()


class _FileRanking:
    """Ranks the possible edits of one file, by giving each statement and then each edit a cost.

    A lower cost means that the statement is likelier to hold the bug, or the edit to fix it.
    """

    def __init__(self, file: str, code: EditableFile, evidence: FaultEvidence) -> None:
        def lines_in_file(locations: Collection[tuple[str, int]]) -> set[int]:
            return {line for name, line in locations if name == file}

        self._file = file
        self._code = code
        self._failing_runs = [lines_in_file(each.lines) for each in evidence.failing]
        self._passing_runs = [lines_in_file(each.lines) for each in evidence.passing]
        self._raising_lines = lines_in_file(evidence.failing[0].raised_at)
        self._none_lines = lines_in_file(evidence.failing[0].returned_none_at)
        self._wrong_call_lines = lines_in_file(evidence.wrong_call_lines)
        self._needs_earlier_calls = evidence.needs_earlier_calls
        self._lines = {each: self._affected_lines(each) for each in code.statements}
        self._costs = self._statement_costs()

    def candidates(self) -> Iterator[CandidateEdit]:
        """Yield each edit that could fix the first failing test case, and then sets of edits.

        The edits of a set are made together, to fix one bug that is in several places.
        """
        edits = list(self._edits())
        costs = {id(edit): cost for edit in edits if (cost := self._cost_of(edit)) is not None}
        for edit in edits:
            if id(edit) in costs:
                yield CandidateEdit(costs[id(edit)], self._file, self._code, (edit,))
        for group in linked.linked_edits(self._code, edits):
            ranked = sorted(group, key=lambda each: (costs.get(id(each), math.inf), each.line))
            if (cost := costs.get(id(ranked[0]))) is not None:
                spread = max(each.cost for each in group) - ranked[0].cost
                cost += spread + _LINKED_EDITS_COST
                yield CandidateEdit(cost, self._file, self._code, tuple(ranked))

    def _edits(self) -> Iterator[CodeEdit]:
        """Yield the edits of the most suspicious statements, skipping functions that never ran."""
        code = self._code
        executed = set().union(*self._failing_runs, *self._passing_runs)
        statements = [
            each
            for each in code.statements
            if isinstance(each, ast.ClassDef)
            or not self._lines[code.function_of(each) or each].isdisjoint(executed)
        ]
        statements.sort(key=lambda each: self._costs.get(each, math.inf))
        for statement in statements[:_MAX_STATEMENTS]:
            yield from edits_of(code, statement)

    def _cost_of(self, edit: CodeEdit) -> float | None:
        """Return how unlikely an edit is to be the fix, from both its kind and its statement.

        Return None if it cannot change how the program runs on the first failing test case.
        """
        statement, code = edit.statement, self._code
        if isinstance(statement, ast.ClassDef):
            return edit.cost
        cost = self._costs.get(statement)
        if cost is None and edit.topic in _TOPICS_THAT_MOVE_CODE:
            cost = self._costs.get(code.parent[statement])
        if cost is None:
            return None
        if self._needs_earlier_calls and edit.topic in _TOPICS_OF_KEPT_STATE:
            return edit.cost - _DISCOUNT_IF_STATE_IS_KEPT
        if edit.topic == "unreturned" and (function := code.function_of(statement)):
            if self._lines[function].isdisjoint(self._none_lines):
                return edit.cost + cost + _NEEDLESS_RETURN_COST
            cost -= _DISCOUNT_IF_RETURNS_NONE
        return edit.cost + cost

    def _affected_lines(self, statement: ast.stmt) -> set[int]:
        """Return the lines that show that a statement mattered to a run, if any of them ran.

        For a `def`, these are the lines of its body. For an assignment outside any function, they
        are the lines in functions that use the variable. Otherwise they are its own lines.
        """
        code = self._code
        if isinstance(statement, FunctionNode):
            return set(range(statement.body[0].lineno, (statement.end_lineno or 0) + 1))
        if isinstance(statement, ast.Assign) and not code.function_of(statement):
            assigned = set().union(*map(names_in, statement.targets))
            lines = {
                node.lineno
                for node in code.parent
                if isinstance(node, ast.Name) and node.id in assigned and code.function_of(node)
            }
            if lines:
                return lines
        last_lines = (each.end_lineno or 0 for each in code.expressions_of(statement))
        return set(range(statement.lineno, max(last_lines, default=statement.lineno) + 1))

    def _statement_costs(self) -> dict[ast.AST, float]:
        """Return a cost for each statement that matters to the first failing test case.

        A lower cost means that the statement is likelier to hold the bug.
        """
        scores = {each: self._suspiciousness(lines) for each, lines in self._lines.items()}
        for statement in reversed(self._code.statements):
            if isinstance(statement, ast.If):
                # A branch that only failing inputs take makes its condition suspicious too.
                branches = (statement.body[0], *statement.orelse[:1])
                scores[statement] = max(scores[each] for each in (statement, *branches))
        highest = max(scores.values(), default=0) or 1
        return {
            statement: _UNSUSPICIOUS_LINE_COST * (1 - score / highest) - self._discount(statement)
            for statement, score in scores.items()
            if not self._lines[statement].isdisjoint(self._failing_runs[0])
        }

    def _suspiciousness(self, lines: set[int]) -> float:
        """Return the Ochiai score of some lines: 1 if they run on all failing inputs and no others.

        The score is 0 if they run on no failing input.
        """
        failing = sum(not lines.isdisjoint(run) for run in self._failing_runs)
        passing = sum(not lines.isdisjoint(run) for run in self._passing_runs)
        if not failing:
            return 0.0
        return failing / math.sqrt(len(self._failing_runs) * (failing + passing))

    def _discount(self, statement: ast.stmt) -> float:
        """Return how much to lower a statement's cost, so that its edits are tried sooner.

        This applies if it raised an exception, assigned a variable for the line that did, or ran in
        the first call that returned a wrong answer.
        """
        if isinstance(statement, FunctionNode):
            return 0.0
        lines = self._lines[statement]
        discount = 0.0 if lines.isdisjoint(self._wrong_call_lines) else _DISCOUNT_IF_IN_WRONG_CALL
        if not lines.isdisjoint(self._raising_lines):
            return discount + _DISCOUNT_IF_RAISES
        if self._raising_lines and self._assigns_for_raising_line(statement):
            return discount + _DISCOUNT_IF_ASSIGNS_FOR_RAISING_LINE
        return discount

    def _assigns_for_raising_line(self, statement: ast.stmt) -> bool:
        """Return whether a statement assigns a variable that the line with the exception uses."""
        code = self._code
        used: set[str] = set()
        for raising in code.statements:
            if raising.lineno in self._raising_lines:
                expressions = code.expressions_of(raising)
                used.update(node.id for node in expressions if isinstance(node, ast.Name))
        return any(
            isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id in used
            for node in code.expressions_of(statement)
        )
