"""Renders a student's report, as HTML or as text.

A report is safe to send: it has no hidden input, no seed, no teacher's note, and nothing about
other students.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.classroom.by_hand import Remark
from grader.classroom.handed_in.line_comments import ExcerptLine, LineComment, PlacedComments
from grader.classroom.marks import Mark, MarkKey
from grader.points import rounded_signed
from grader.reports import text
from grader.reports.page import environment
from grader.reports.wording import number, points, safe
from grader.results import Result

TEMPLATES = Path(__file__).with_name("templates")
_GRADER_FAILED = (
    "This is no fault of yours, and it is not a zero. Ask your teacher to grade it again."
)
_MAX_CACHED_FINDINGS = 2000


class StudentPages:
    """Renders the students' reports of one run. A result that several share is rendered once."""

    def __init__(
        self, course: str, revealed: Collection[str], comments: Mapping[MarkKey, PlacedComments]
    ) -> None:
        """Load the templates. `revealed` has the exercises whose hidden checks are shown.

        `course` is only the name of the course's folder, because students should not see its path.
        """
        self._course = course
        self._comments = comments
        self._revealed = revealed
        self._template = environment(TEMPLATES).get_template("student.html")
        self._macros: Any = environment(TEMPLATES).get_template("result.html").module
        self._cache: dict[object, tuple[Result, str]] = {}

    def render(self, name: str, marks: Sequence[Mark]) -> bytes:
        """Return the report on these marks as HTML. `name` is the student's or the team's name."""
        return self._template.render(
            name=name,
            marks=marks,
            course=self._course,
            findings=self._findings,
            comments_on=self._comments_on,
            describe=describe_comment,
            explain_score=explain_score,
            signed_points=signed_points,
        ).encode()

    def as_text(self, marks: Sequence[Mark]) -> str:
        """Return the report on these marks as plain text, without the student's name."""
        paragraphs = (each for mark in marks for each in self._paragraphs(mark) if each)
        return safe("\n\n".join(paragraphs))

    def _paragraphs(self, mark: Mark) -> Iterator[str]:
        """Yield the paragraphs of the text report on one mark. Some may be empty."""
        score = "none" if mark.held or mark.score is None else points(mark.score, mark.max_score)
        yield f"{mark.exercise}: {mark.result.title}\nScore: {score}"
        yield "\n".join(explain_score(mark))
        comments = self._comments_on(mark)
        if not mark.is_missing:
            for each in mark.hand.criteria:
                given = "to be marked" if each.points is None else points(each.points, each.out_of)
                listed = (describe_remark(r) for r in each.remarks if r not in comments.placed)
                yield "\n".join([f"{each.name}: {given}", *listed])
        for remark in mark.hand.remarks:
            if remark not in comments.placed:
                yield f"From your teacher: {describe_remark(remark)}"
        for heading, lines in comments.excerpts:
            yield "\n".join([f"From your teacher, on {heading}:", *_excerpt_as_text(lines)])
        if mark.has_findings:
            report = text.render(self._for_student(mark.result), with_score=False)
            _title, _, body = report.partition("\n")
            yield body.strip("\n")

    def _comments_on(self, mark: Mark) -> PlacedComments:
        return self._comments.get(mark.key) or PlacedComments()

    def _for_student(self, result: Result) -> Result:
        """Return a result without anything that the student must not see."""
        shown = result.for_student(reveals=result.exercise in self._revealed)
        # The real message may name the teacher's files.
        if shown.status == "grader_error" and shown.obstacle != "isolations-differ":
            return replace(shown, message=_GRADER_FAILED)
        return shown

    def _findings(self, result: Result) -> str:
        """Return the HTML for what the checks found, from the cache if an equal result is there."""
        # `ResultCodec` returns one object for equal checks, so its `id` can be the key. The cache
        # keeps that object alive. The file's name is left out, because the HTML does not show it.
        key = (id(result.checks), replace(result, checks=(), file=""))
        if key in self._cache:
            return self._cache[key][1]
        html: str = self._macros.findings(self._for_student(result))
        if len(self._cache) < _MAX_CACHED_FINDINGS:
            self._cache[key] = result, html
        return html


def signed_points(amount: Fraction | None) -> str:
    """Return points with their sign, such as "+1.5", or an empty string for none."""
    return f"{rounded_signed(amount, places=2):+}" if amount else ""


def describe_remark(remark: Remark) -> str:
    """Return a remark as one text: its points, its comment, and the lines that it is about."""
    return f"{signed_points(remark.points)} {remark.comment_with_places}".strip()


def describe_comment(comment: LineComment) -> str:
    """Return what stands before the text of a comment on a line, such as "Style -0.5"."""
    if not (comment.shows_points and comment.remark.points):
        return ""
    return f"{comment.criterion} {signed_points(comment.remark.points)}".strip()


def _excerpt_as_text(lines: Sequence[ExcerptLine]) -> Iterator[str]:
    """Yield numbered lines of code, each followed by the teacher's comments on it."""
    for line in lines:
        yield f"{line.number:>4}  {line.text}".rstrip()
        for each in line.comments:
            text = f"{describe_comment(each)} {each.remark.comment}".strip()
            yield from (f"   >  {part}" for part in text.split("\n"))


def explain_score(mark: Mark) -> list[str]:
    """Return sentences that tell a student why their score differs from the checks' score."""
    result = mark.result
    if mark.is_excused:
        return ["Excused. This exercise does not count for you."]
    if mark.held:
        if mark.score is None:
            return []
        return ["There is no mark yet, and that is not a zero. Your teacher will settle it."]
    sentences = []
    differs = (mark.score, mark.max_score) != (result.score, result.max_score)
    if result.score is not None and differs:
        sentences.append(f"The checks gave {points(result.score, result.max_score)}.")
    if mark.override is not None:
        return [*sentences, "Your teacher has set the score by hand."]
    if result.score is not None and mark.earned != result.score + mark.hand.points:
        sentences.append(f"A score stays between 0 and {number(mark.max_score)}.")
    if mark.deadline.steps_late:
        sentences += _explain_lateness(mark)
    return sentences


def _explain_lateness(mark: Mark) -> Iterator[str]:
    """Yield sentences on what lateness cost, when the work was due, and when it came."""
    cost = f", which cost {number(mark.penalty)}" if mark.penalty else ""
    yield f"The work was late{cost}."
    if mark.deadline.due:
        yield f"It was due on {_format_time(mark.deadline.due)}."
    if mark.deadline.extended_to:
        yield f"Your extension ended on {_format_time(mark.deadline.extended_to)}."
    if mark.time:
        yield f"It was handed in on {_format_time(mark.time)}."
    else:
        system = mark.sender.system if mark.sender else ""
        yield f"{system or 'The download'} marks it as late, and gives no time."


def _format_time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}".strip()
