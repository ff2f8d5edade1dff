"""`class.html`: the teacher's one page. It shows everything, so it is not for students.

Its table and each student's details are drawn by a script from data in the page, so that
a class of thousands opens as quickly as a small one.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from markupsafe import Markup

from grader.classroom.by_hand import ByHand
from grader.classroom.concerns import TOPICS
from grader.classroom.marks import ClassMarks, Mark, Student
from grader.classroom.outputs.student_page import TEMPLATES, change
from grader.classroom.record.store import Store
from grader.classroom.statistics import by_exercise
from grader.points import rounded
from grader.reports import wording
from grader.reports.page import environment, script
from grader.results import Attempt

BY_HAND = "By hand"
_MOST_CODE = 30 * 2**20
"""How many characters of code the page holds. In a huge class, each student gets a share."""


def render(outcome: ClassMarks, reports: Mapping[Student, str], store: Store) -> bytes:
    data = _data(outcome, reports, store)
    return page("class.html", outcome, data, TEMPLATES / "class.js").encode()


def page(template: str, outcome: ClassMarks, data: object, *code: Path, **values: object) -> str:
    """`code` are the scripts that show a student. A further template may lie beside the last."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    marks = outcome.by_key()
    return (
        environment(code[-1].parent, TEMPLATES)
        .get_template(template)
        .render(
            outcome=outcome,
            students=len(outcome.by_student()),
            statistics=by_exercise(outcome),
            topics=TOPICS,
            marks=marks,
            address=address,
            symptom=symptom,
            data=Markup(text.replace("<", "\\u003c")),  # So that no text can end the element.
            script=script(TEMPLATES / "table.js", TEMPLATES / "details.js", *code),
            **values,
        )
    )


def address(mark: Mark) -> str:
    """It names the student, so it still leads to them once the class has changed."""
    return "#" + urlencode({"student": wording.safe(mark.student.id), "exercise": mark.exercise})


def symptom(mark: Mark) -> str:
    """How the programs of a group go wrong, in a line."""
    result = mark.result
    if result.status != "graded":
        return wording.status_words(result)
    if not (failures := result.failures):
        return ""
    first = result.counterexample.attempt if result.counterexample else failures[0].attempt
    if not first:
        return f"{failures[0].name}: {failures[0].cause}"[:200]
    return f"{first.call[:100]}: {first.actual[:60]}" + f", not {first.expected[:40]}" * bool(
        first.expected
    )


def _data(outcome: ClassMarks, reports: Mapping[Student, str], store: Store) -> dict[str, Any]:
    texts: dict[str, int] = {}

    def text(value: str) -> int:
        """Most failures are the same for many students, so each text is stored once."""
        return texts.setdefault(value, len(texts))

    room = _MOST_CODE // max(len(outcome.marks), 1)
    rows = [
        {
            **row(mark, reports),
            "findings": [list(map(text, each)) for each in findings(mark)],
            "code": [
                [text(name), text(code if len(code) <= room else code[:room] + "\n[...]")]
                for name, code in store.code(mark.code).items()
            ],
        }
        for mark in outcome.marks
    ]
    return {"rows": rows, "texts": list(map(wording.safe, texts))}


def row(mark: Mark, reports: Mapping[Student, str]) -> dict[str, Any]:
    result = mark.result
    score = None if mark.score is None else rounded(mark.score, mark.max_score, places=2)
    raw = None if result.score is None else rounded(result.score, result.max_score, places=2)
    words = {
        "id": mark.student.id,
        "name": mark.student.name,
        "exercise": mark.exercise,
        "status": _status(mark),
        "mistake": result.mistakes,
        "late": mark.lateness,
        "time": f"{mark.time:%Y-%m-%d %H:%M %Z}".strip() if mark.time else "",
        "note": mark.note,
        "group": mark.group,
        "address": address(mark),
        "report": quote(reports[mark.student]),
    }
    numbers = {"score": score, "raw": raw, "max": rounded(mark.max_score, places=2)}
    suspect = result.suspect and (wording.safe(result.suspect.file), result.suspect.line)
    return (
        {key: wording.safe(value) for key, value in words.items()} | numbers | {"suspect": suspect}
    )


def _status(mark: Mark) -> str:
    words = "Excused" if mark.is_excused else wording.status_words(mark.result)
    return f"{words}, held back" if mark.held and mark.score is not None else words


def findings(mark: Mark) -> Iterator[tuple[str, str, str]]:
    """A heading, a sentence, and lines to show as they are."""
    result = mark.result
    if mark.is_excused:
        yield "Excused", "The gradebook says so.", ""
    for each in mark.concerns:
        if each.kind != result.obstacle:
            yield "Held back" if each.holds_back else TOPICS[each.topic], each.message, ""
    if given := list(_by_hand(mark.hand)):
        yield BY_HAND, "", "\n".join(given)
    if not mark.has_findings:
        return
    if result.status != "graded":
        lines = wording.caret_line(result.location) if result.location else ()
        yield wording.status_words(result), result.message, "\n".join(lines)
    if result.differences:
        yield "The two isolations differ", wording.both_scores(result), ""
    for difference in result.differences:
        yield "Two verdicts", wording.difference(difference), ""
    if suspect := result.suspect:
        yield wording.suspect_heading(suspect), wording.suspect_message(result), suspect.diff
    for diagnosis in result.diagnoses:
        yield f"Behaves like: {diagnosis.mistake}", diagnosis.hint, ""
    if found := result.counterexample:
        yield "Smallest failing input", str(found.cause), _lines(found.attempt, found.call)
    for reply in result.questions:
        if reply.outcome == "wrong":
            yield f"Wrong answer: {reply.id}", "", "\n".join(reply.answer)[:500]
    for warning in result.warnings:
        yield "Warning", warning, ""
    for check in result.failures if result.status == "graded" else ():
        shown = _lines(check.attempt, check.attempt.call) if check.attempt else ""
        heading = f"{wording.OUTCOME_WORDS[check.outcome]}: {check.name}"
        yield heading, str(check.cause or ""), f"{shown}\n{check.assertion}".strip()


def _by_hand(hand: ByHand) -> Iterator[str]:
    for each in hand.criteria:
        if each.points is not None:
            yield " ".join(
                [f"{each.name}: {wording.points(each.points, each.out_of)}", *each.comments]
            )
    yield from (f"{change(each.points)} {each.comment}".strip() for each in hand.remarks)


def _lines(attempt: Attempt, call: str) -> str:
    lines = [f"call      {call}"]
    if attempt.expected:
        lines.append(f"expected  {attempt.expected}")
    lines.append(f"actual    {attempt.actual}")
    lines += (f"{each.file}, {each.place}: {each.source[:300]}" for each in attempt.traceback)
    if printed := attempt.printed.strip():
        lines.append(f"printed   {printed[-500:]}")
    return "\n".join(lines)
