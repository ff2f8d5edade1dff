"""Lists the edits to try, each at a cost that says how little the evidence speaks for it."""

import ast
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.feedback.suspects.editable_file import Edit, EditableFile, Function
from grader.feedback.suspects.edits import edits_of, linked
from grader.feedback.suspects.runners import Survey

_MOST_STATEMENTS = 120
_UNRELATED = 2.0
"""What a line costs more if it runs on passing inputs just as much as on failing ones."""
_RAISES, _FEEDS_IT, _GIVES_NONE, _IN_WRONG_CALL = 1.3, 0.6, 1.0, 0.5
"""What a line costs less."""
_A_TWIN = 0.9
_NEED_NOT_RUN = ("placement", "order")


class Evidence(NamedTuple):
    failing: Sequence[Survey]
    """The first is the one that an edit must mend."""
    passing: Sequence[Survey]
    wrong_call: Collection[tuple[str, int]] = ()
    """The lines of the deepest call that is wrong while its own calls are right."""


class Proposal(NamedTuple):
    cost: float
    file: str
    edits: tuple[Edit, ...]
    """To be made at once. The first is the one with the best evidence."""


def proposals(texts: Mapping[str, str], evidence: Evidence) -> Iterator[Proposal]:
    kinds = defaultdict(set)
    for survey in (*evidence.failing, *evidence.passing):
        for name, kind in survey.kinds:
            kinds[name].add(kind)
    for file, text in texts.items():
        yield from _File(file, EditableFile(text, dict(kinds)), evidence).proposals()


class _File:
    def __init__(self, file: str, code: EditableFile, evidence: Evidence) -> None:
        def own(places: Collection[tuple[str, int]]) -> set[int]:
            return {line for name, line in places if name == file}

        self._file, self._code, target = file, code, evidence.failing[0]
        self._failing = [own(each.lines) for each in evidence.failing]
        self._passing = [own(each.lines) for each in evidence.passing]
        self._raised, self._nones = own(target.raised), own(target.nones)
        self._wrong_call = own(evidence.wrong_call)
        self._lines = {each: self._lines_of(each) for each in code.statements}
        scores = {each: self._score(lines) for each, lines in self._lines.items()}
        for choice in (each for each in code.statements[::-1] if isinstance(each, ast.If)):
            # A branch that only failing inputs take speaks against its condition too.
            scores[choice] = max(scores[e] for e in (choice, choice.body[0], *choice.orelse[:1]))
        best = max(scores.values(), default=0) or 1
        self._costs: dict[ast.AST, float] = {
            statement: _UNRELATED * (1 - score / best) - self._clues(statement)
            for statement, score in scores.items()
            if not self._lines[statement].isdisjoint(self._failing[0])
        }

    def _lines_of(self, statement: ast.stmt) -> set[int]:
        """It matters to a run in which one of these lines is reached."""
        code, last = self._code, statement.end_lineno or 0
        if isinstance(statement, Function):
            return set(range(statement.body[0].lineno, last + 1))
        if isinstance(statement, ast.Assign) and not code.function(statement):
            names = {getattr(n, "id", "") for each in statement.targets for n in ast.walk(each)}
            uses = (n for n in code.parent if isinstance(n, ast.Name) and n.id in names)
            if lines := {use.lineno for use in uses if code.function(use)}:
                return lines
        ends = (each.end_lineno or 0 for each in code.parts(statement))
        return set(range(statement.lineno, max(ends, default=statement.lineno) + 1))

    def _score(self, lines: set[int]) -> float:
        """Ochiai's measure: high for what runs on the failing inputs, and on few others."""
        failing, passing = (
            sum(not lines.isdisjoint(run) for run in runs)
            for runs in (self._failing, self._passing)
        )
        return failing / math.sqrt(len(self._failing) * (failing + passing)) if failing else 0.0

    def _clues(self, statement: ast.stmt) -> float:
        if isinstance(statement, Function):
            return 0.0
        lines, code = self._lines[statement], self._code
        weight = _IN_WRONG_CALL * (not lines.isdisjoint(self._wrong_call))
        if not lines.isdisjoint(self._raised):
            return weight + _RAISES
        sites = [e for e in code.statements if e.lineno in self._raised] if self._raised else []
        used = {getattr(node, "id", None) for site in sites for node in code.parts(site)} - {None}
        names = (node for node in code.parts(statement) if isinstance(node, ast.Name))
        return weight + _FEEDS_IT * any(type(n.ctx) is ast.Store and n.id in used for n in names)

    def _cost(self, edit: Edit) -> float | None:
        """None if the edit cannot change what happens on the failing input."""
        statement, code = edit.statement, self._code
        cost = self._costs.get(statement)
        if cost is None and edit.topic in _NEED_NOT_RUN:
            cost = self._costs.get(code.parent[statement])
        if cost is None:
            return None
        if edit.topic == "unreturned" and (function := code.function(statement)):
            if self._lines[function].isdisjoint(self._nones):
                return edit.cost + cost + 3
            cost -= _GIVES_NONE
        return edit.cost + cost

    def _edits(self) -> Iterator[Edit]:
        code, reached = self._code, set().union(*self._failing, *self._passing)
        near = [
            each
            for each in code.statements
            if not self._lines[code.function(each) or each].isdisjoint(reached)
        ]
        near.sort(key=lambda each: self._costs.get(each, math.inf))
        for statement in near[:_MOST_STATEMENTS]:
            yield from edits_of(code, statement)

    def proposals(self) -> Iterator[Proposal]:
        edits = list(self._edits())
        costs = {id(edit): cost for edit in edits if (cost := self._cost(edit)) is not None}
        yield from (Proposal(costs[id(e)], self._file, (e,)) for e in edits if id(e) in costs)
        for group in linked.joined(self._code, edits):
            ranked = sorted(group, key=lambda each: (costs.get(id(each), math.inf), each.line))
            if (cost := costs.get(id(ranked[0]))) is not None:
                spread = max(each.cost for each in group) - ranked[0].cost
                yield Proposal(cost + spread + _A_TWIN, self._file, tuple(ranked))
