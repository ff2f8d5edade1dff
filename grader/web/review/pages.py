"""The Flask routes of `grade review`: the class page, its JSON requests, and the downloads."""

from collections.abc import Sequence
from pathlib import Path

import flask

from grader.classroom.decisions.covered_work import work_token
from grader.classroom.decisions.files import RowConflict
from grader.classroom.marks import Mark
from grader.classroom.needs_attention import TOPIC_HEADINGS
from grader.classroom.outputs import class_page, folder
from grader.classroom.similarity import page as similar_page
from grader.classroom.similarity.pairs import Pair
from grader.classroom.statistics import statistics_by_exercise
from grader.course.languages import lexing
from grader.course.languages.source import Source
from grader.reports.wording import safe
from grader.web.review import forms
from grader.web.review.state import CurrentMarks, Review
from grader.web.server import REQUESTS, Json, request_body

_SCRIPT = Path(__file__).with_name("templates") / "review.js"
_MAX_TOKEN_LENGTH = 40
_MAX_SIMILAR_SHOWN = 10


def pages(review: Review) -> flask.Blueprint:
    """Return the routes that show and change this review."""
    blueprint = flask.Blueprint("review", __name__)

    @blueprint.get("/")
    def overview() -> str:
        """Return the main page, which lists the whole class."""
        version = review.version
        current = review.current()
        outcome, run = current.outcome, current.run
        book = run.roster.book
        data = {
            "version": version,
            "rows": [_table_row(mark, current) for mark in outcome.marks],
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

    @blueprint.get("/item")
    def item() -> Json:
        """Return the code, feedback and forms for the dialog in which a teacher marks some work.

        If the request names a group of programs that fail in the same way, the forms are for that
        group.
        """
        version = review.version
        current = review.current()
        query = flask.request.args
        key = current.run.keys_by_shown_id.get((query["student"], query["exercise"]))
        mark = current.mark(key) if key else None
        if mark is None:
            flask.abort(404, "This student is no longer in the class under that id.")
        return _item(review, current, mark, query.get("group", "")) | {"version": version}

    @blueprint.post("/change")
    def change() -> Json:
        """Add, change or remove one row in one of the teacher's CSV files."""
        body = request_body()
        file = body.get("file")
        old = forms.parse_row(file, body.get("old"), is_typed=False)
        new = forms.parse_row(file, body.get("new"), is_typed=True)
        try:
            if old or new:
                review.change(str(file), old, new, _parse_tokens(body.get("work")))
        except RowConflict as error:
            flask.abort(409, str(error))
        return {"row": new, "version": review.version}

    @blueprint.get("/state")
    def state() -> Json:
        """Return what the page polls for, to find out whether it must be drawn again.

        `version` changes whenever the page's contents do. `error` says why the teacher's files
        cannot be used, `lost` lists the edits that a spreadsheet has overwritten, and `isUpToDate`
        says whether the output files include the latest edits.
        """
        version = review.version
        return {
            "version": version,
            "error": safe(review.error),
            "lost": [safe(each.description) for each in review.current().policy.lost_edits],
            "isUpToDate": review.is_up_to_date,
        }

    @blueprint.post("/restore-edits")
    def restore_edits() -> Json:
        review.restore_edits()
        return {}

    @blueprint.post("/drop-edits")
    def drop_edits() -> Json:
        review.drop_edits()
        return {}

    @blueprint.get("/similar/<int:number>")
    def similar(number: int) -> str:
        """Return a page with one pair of similar programs side by side. Pairs count from 1."""
        pairs = review.pairs or []
        if not 1 <= number <= len(pairs):
            flask.abort(404, "There is no such pair.")
        links = [("Back to the class", "../#similar")]
        if number > 1:
            links.append(("Previous pair", str(number - 1)))
        if number < len(pairs):
            links.append(("Next pair", str(number + 1)))
        return similar_page.render(
            [pairs[number - 1]], f"pair {number} of {len(pairs)}", links=links
        )

    @blueprint.get("/<path:name>")
    def output(name: str) -> flask.Response:
        """Serve a file of the marks folder, such as a report, once it has every saved change."""
        review.bring_up_to_date()
        if name not in review.current().run.summary.files:
            flask.abort(404, "The batch has written no such file.")
        return flask.send_file(
            (review.out / name).absolute(), as_attachment=not name.endswith(".html")
        )

    return blueprint


def _table_row(mark: Mark, current: CurrentMarks) -> Json:
    """Return a mark's row for the table of students, with a short id of the work that it is for.

    The page sends that id back with a change, to say which work the teacher was looking at.
    """
    return class_page.row(mark, current.run.reports) | {"work": work_token(mark.work_id)}


def _parse_tokens(given: object) -> tuple[str, ...] | None:
    """Return the ids of the submissions that the page was showing when the teacher made a change.

    `given` is the "work" field of the page's request. Return None if it is not a list.
    """
    if not isinstance(given, list):
        return None
    return tuple(str(each)[:_MAX_TOKEN_LENGTH] for each in given)


def _queues(current: CurrentMarks) -> dict[str, list[str]]:
    """Return the lists that a teacher can step through while marking.

    They are the marks that need attention, the groups of programs that fail in the same way, and
    the work that is still to be marked by hand. Each item is a URL fragment, such as `#group=ID`,
    that opens the dialog for it.
    """
    outcome = current.outcome
    marks = outcome.by_key()
    needing_attention = [
        (notice.student.id, notice.exercise)
        for topic, notices in outcome.by_topic().items()
        if topic not in ("marking", "kept")
        for notice in notices
        if notice.student
    ]
    attention = [class_page.address(marks[key]) for key in needing_attention if key in marks]
    groups = [members for each in statistics_by_exercise(outcome) for members in each.groups]
    unmarked = [
        mark for mark in outcome.marks if any(each.kind == "to-be-marked" for each in mark.concerns)
    ]
    return {
        "attention": list(dict.fromkeys(attention)),
        "groups": [f"#group={members[0].group}" for members in groups],
        "unmarked": list(map(class_page.address, unmarked)),
    }


def _item(review: Review, current: CurrentMarks, mark: Mark, group: str) -> Json:
    """Return the code, feedback and forms for the dialog in which a teacher edits one mark.

    `group` may be the id of a group of programs that fail in the same way. The forms are then for
    that group, even if this student has since left it.
    """
    notices = current.run.summary.final_mark_inputs.notices
    findings = [
        (TOPIC_HEADINGS[each.topic], each.text, "")
        for each in notices
        if each.student == mark.student
    ]
    findings += [each for each in class_page.findings(mark) if each[0] != class_page.BY_HAND]
    if group:
        item_forms = forms.for_group(current, group, mark.exercise)
    else:
        item_forms = forms.for_student(current, mark)
    return {
        "row": _table_row(mark, current),
        "findings": [list(map(safe, each)) for each in findings],
        "code": [(safe(each.name), _highlight(each)) for each in current.run.sources(mark)],
        "forms": list(item_forms),
        "inherited": forms.describe_inherited(current, mark, bool(group)),
        "reuse": forms.reusable_comments(current),
        "similar": _similar_work(review.pairs or [], mark),
    }


def _highlight(source: Source) -> list[list[tuple[str, str]]]:
    """Return each line of a file as pieces of text, each with its CSS class."""
    return [[(kind, safe(text)) for kind, text in line] for line in lexing.coloured(source)]


def _similar_work(pairs: Sequence[Pair], mark: Mark) -> list[tuple[int, str, float]]:
    """Return the first few pairs of similar programs that include the work behind a mark.

    Each is the pair's position in `pairs` from 1, the other author's name, and the similarity.
    """
    found = []
    for number, pair in enumerate(pairs, start=1):
        for one, other in ((pair.a, pair.b), (pair.b, pair.a)):
            if (one.id, pair.exercise) == (mark.student.id, mark.exercise):
                found.append((number, safe(other.name or other.id), round(pair.similarity, 2)))
    return found[:_MAX_SIMILAR_SHOWN]
