"""A student's report, safe to send: no hidden input, seed, teacher's note or other student."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.classroom.marks import Mark
from grader.points import signed
from grader.reports import text
from grader.reports.page import environment
from grader.reports.wording import number, points, safe
from grader.results import Result

TEMPLATES = Path(__file__).with_name("templates")
_OUR_FAULT = "This is no fault of yours, and it is not a zero. Ask your teacher to grade it again."
_MOST_KEPT = 2000


class Pages:
    """The pages of one batch. Findings that several students share are rendered once."""

    def __init__(self, course: str, revealed: Collection[str]) -> None:
        """`course` is the name of its folder: the path to that is no business of a student's."""
        self._course, self._revealed = course, revealed
        self._template = environment(TEMPLATES).get_template("student.html")
        self._macros: Any = environment(TEMPLATES).get_template("result.html").module
        self._rendered: dict[object, tuple[Result, str]] = {}

    def render(self, name: str, marks: Sequence[Mark]) -> bytes:
        """`name` is the student's, or their team's."""
        values = {"findings": self._findings, "account": account, "change": change}
        return self._template.render(name=name, marks=marks, course=self._course, **values).encode()

    def as_text(self, marks: Sequence[Mark]) -> str:
        """The same report, without the student's name."""
        return safe("\n\n".join(block for mark in marks for block in self._blocks(mark) if block))

    def _blocks(self, mark: Mark) -> Iterator[str]:
        score = "none" if mark.held or mark.score is None else points(mark.score, mark.max_score)
        yield f"{mark.exercise}: {mark.result.title}\nScore: {score}"
        yield "\n".join(account(mark))
        for each in mark.hand.criteria:
            given = "to be marked" if each.points is None else points(each.points, each.out_of)
            yield "\n".join([f"{each.name}: {given}", *each.comments]) * (not mark.is_missing)
        for remark in mark.hand.remarks:
            yield "From your teacher: " + f"{change(remark.points)} {remark.comment}".strip()
        if mark.has_findings:
            yield (
                text.render(self._shown(mark.result), with_score=False)
                .partition("\n")[2]
                .strip("\n")
            )

    def _shown(self, result: Result) -> Result:
        shown = result.for_student(reveals=result.exercise in self._revealed)
        # The real message may name the teacher's files.
        if shown.status == "grader_error" and shown.obstacle != "isolations-differ":
            return replace(shown, message=_OUR_FAULT)
        return shown

    def _findings(self, result: Result) -> str:
        # Equal checks are one object, which the entry keeps alive. The file's name is not shown.
        key = (id(result.checks), replace(result, checks=(), file=""))
        if (found := self._rendered.get(key)) is None:
            found = result, self._macros.findings(self._shown(result))
            if len(self._rendered) < _MOST_KEPT:
                self._rendered[key] = found
        return found[1]


def change(by: Fraction | None) -> str:
    return f"{signed(by, places=2):+}" if by else ""


def account(mark: Mark) -> list[str]:
    """How the score came about, where it is not simply what the checks gave."""
    result, deadline = mark.result, mark.deadline
    if mark.is_excused:
        return ["Excused. This exercise does not count for you."]
    if mark.held:
        waits = "There is no mark yet, and that is not a zero. Your teacher will settle it."
        return [waits] * (mark.score is not None)
    said = []
    if result.score is not None and (mark.score, mark.max_score) != (
        result.score,
        result.max_score,
    ):
        said.append(f"The checks gave {points(result.score, result.max_score)}.")
    if mark.override is not None:
        return [*said, "Your teacher has set the score by hand."]
    if result.score is not None and mark.earned != result.score + mark.hand.points:
        said.append(f"A score stays between 0 and {number(mark.max_score)}.")
    if deadline.steps_late:
        cost = f", which cost {number(mark.penalty)}" if mark.penalty else ""
        said.append(f"The work was late{cost}.")
        said += [f"It was due on {_when(deadline.due)}."] if deadline.due else []
        said += (
            [f"Your extension ended on {_when(deadline.extended_to)}."]
            if deadline.extended_to
            else []
        )
        system = mark.sender.system if mark.sender else ""
        unknown = f"{system or 'The download'} marks it as late, and gives no time."
        said.append(f"It was handed in on {_when(mark.time)}." if mark.time else unknown)
    return said


def _when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}".strip()
