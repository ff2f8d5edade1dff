"""What the review's server answers."""

from pathlib import Path
from typing import Any

import flask

from grader.classroom.concerns import TOPICS
from grader.classroom.decisions.files import Conflict
from grader.classroom.decisions.notes import token_of
from grader.classroom.marks import Mark
from grader.classroom.outputs import class_page, folder
from grader.classroom.similarity import page as similar_page
from grader.classroom.statistics import by_exercise
from grader.course.languages import lexing
from grader.reports.wording import safe
from grader.web.review import forms
from grader.web.review.state import CurrentMarks, Review
from grader.web.server import REQUESTS

_SCRIPT = Path(__file__).with_name("templates") / "review.js"


def pages(review: Review) -> flask.Blueprint:
    made = flask.Blueprint("review", __name__)

    @made.get("/")
    def overview() -> str:
        version, current = review.version, review.current()
        outcome, run = current.outcome, current.run
        book = run.roster.book
        data = {
            "version": version,
            "rows": [_row(mark, current) for mark in outcome.marks],
            "queues": _queues(current),
            "people": [(safe(each.id), safe(each.name)) for each in book.rows] if book else [],
        }
        downloads = [*run.summary.uploads, folder.GRADES, folder.WORKBOOK]
        values = {
            "is_live": True,
            "pairs": review.pairs,
            "downloads": downloads,
            "queues": data["queues"],
        }
        return class_page.page("review.html", outcome, data, REQUESTS, _SCRIPT, **values)

    @made.get("/item")
    def item() -> dict[str, Any]:
        version, current, given = review.version, review.current(), flask.request.args
        key = current.run.keys.get((given["student"], given["exercise"]))
        if not (mark := key and current.mark(key)):
            flask.abort(404, "This student is no longer in the class under that id.")
        return _item(review, current, mark, given.get("group", "")) | {"version": version}

    @made.post("/change")
    def change() -> dict[str, Any]:
        given = flask.request.get_json()
        if not isinstance(given, dict):
            flask.abort(400, "That is no change.")
        name = given.get("file")
        old, new = (forms.cells_from(name, given.get(key), key == "new") for key in ("old", "new"))
        try:
            if old or new:
                review.change(str(name), old, new, _tokens_in(given.get("work")))
        except Conflict as error:
            flask.abort(409, str(error))
        return {"row": new, "version": review.version}

    @made.get("/state")
    def state() -> dict[str, Any]:
        version = review.version
        return {
            "version": version,
            "fault": safe(review.fault),
            "lost": [safe(each.description) for each in review.current().policy.lost_edits],
            "isUpToDate": review.is_up_to_date,
        }

    @made.post("/restore-edits")
    def restore_edits() -> dict[str, Any]:
        review.restore_edits()
        return {}

    @made.post("/drop-edits")
    def drop_edits() -> dict[str, Any]:
        review.drop_edits()
        return {}

    @made.get("/similar/<int:number>")
    def similar(number: int) -> str:
        if not 1 <= number <= len(pairs := review.pairs or ()):
            flask.abort(404, "There is no such pair.")
        links = [("Back to the class", "../#similar")]
        links += [("Previous pair", str(number - 1))] * (number > 1)
        links += [("Next pair", str(number + 1))] * (number < len(pairs))
        return similar_page.render(
            [pairs[number - 1]], f"pair {number} of {len(pairs)}", links=links
        )

    @made.get("/<path:name>")
    def output(name: str) -> flask.Response:
        """Serve an output file, after a batch has applied every saved change."""
        review.bring_up_to_date()
        if name not in review.current().run.summary.files:
            flask.abort(404, "The batch has written no such file.")
        return flask.send_file(
            (review.out / name).absolute(), as_attachment=not name.endswith(".html")
        )

    return made


def _row(mark: Mark, current: CurrentMarks) -> dict[str, Any]:
    return class_page.row(mark, current.run.reports) | {"work": token_of(mark.work_id)}


def _tokens_in(given: object) -> tuple[str, ...] | None:
    return tuple(str(each)[:40] for each in given) if isinstance(given, list) else None


def _queues(current: CurrentMarks) -> dict[str, list[str]]:
    """The addresses to go through, in each way of marking."""
    outcome = current.outcome
    marks = outcome.by_key()
    topics = (own for topic, own in outcome.by_topic().items() if topic not in ("marking", "kept"))
    keys = ((each.student.id, each.exercise) for own in topics for each in own if each.student)
    unmarked = (m for m in outcome.marks if any(e.kind == "to-be-marked" for e in m.concerns))
    groups = (own for each in by_exercise(outcome) for own in each.groups)
    return {
        "attention": list(dict.fromkeys(class_page.address(marks[k]) for k in keys if k in marks)),
        "groups": [f"#group={own[0].group}" for own in groups],
        "unmarked": list(map(class_page.address, unmarked)),
    }


def _item(review: Review, current: CurrentMarks, mark: Mark, group: str) -> dict[str, Any]:
    """With `group`, the forms are for that group, which this student may since have left."""
    run, pairs = current.run, enumerate(review.pairs or (), start=1)
    found = [each for each in class_page.findings(mark) if each[0] != class_page.BY_HAND]
    others = run.summary.settling_inputs.notices
    found[:0] = (
        (TOPICS[each.topic], each.text, "") for each in others if each.student == mark.student
    )
    return {
        "row": _row(mark, current),
        "findings": [list(map(safe, each)) for each in found],
        "code": [
            (
                safe(each.name),
                [[(kind, safe(text)) for kind, text in line] for line in lexing.coloured(each)],
            )
            for each in run.sources(mark)
        ],
        "forms": list(
            forms.for_group(current, group, mark.exercise)
            if group
            else forms.for_student(current, mark)
        ),
        "inherited": forms.inherited(current, mark, bool(group)),
        "reuse": forms.to_reuse(current),
        "similar": [
            (number, safe(other.name or other.id), round(pair.similarity, 2))
            for number, pair in pairs
            for one, other in ((pair.a, pair.b), (pair.b, pair.a))
            if (one.id, pair.exercise) == (mark.student.id, mark.exercise)
        ][:10],
    }
