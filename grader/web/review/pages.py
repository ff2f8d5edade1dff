"""The Flask routes of `grade review`: the class page, its JSON requests, and the downloads."""

import io
from pathlib import Path

import flask

from grader import writing
from grader.classroom.decisions.files import ADJUSTMENTS, POLICY_FILE, RUBRIC, RowConflict
from grader.classroom.marks import Mark
from grader.classroom.outputs import class_page, folder
from grader.classroom.similarity import page as similar_page
from grader.classroom.statistics import statistics_by_exercise
from grader.course.languages.source import Rejected
from grader.course.submissions.files import File
from grader.decoding import decode
from grader.errors import UsageError
from grader.reports.wording import safe
from grader.web.review import forms, item
from grader.web.review.state import Review, ShownClass
from grader.web.server import REQUESTS, Json, request_body, request_field

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = ("saving", "forms", "rubric", "lines", "moving", "typing", "keys", "overview", "review")
_MAX_TOKEN_LENGTH = 40
_HTTP_CONFLICT = 409


def pages(review: Review) -> flask.Blueprint:
    """Return the routes that show and change this review."""
    blueprint = flask.Blueprint("review", __name__)

    def versions() -> Json:
        """Return what tells the page whether anything has changed, or new work has come."""
        return {"version": review.version, "classWork": review.current().run.work_digest}

    @blueprint.get("/")
    def overview() -> str:
        """Return the main page, which lists the whole class."""
        version = review.version
        current = review.current()
        outcome, run = current.outcome, current.run
        book = run.roster.book
        data = {
            "version": version,
            "marker": review.marker,
            "rows": [item.table_row(mark, current) for mark in outcome.marks],
            "queues": _queues(current, bool(review.pack)),
            "people": [(safe(each.id), safe(each.name)) for each in book.rows] if book else [],
        }
        policy = current.policy.files.contents[POLICY_FILE] or b""
        downloads = [*run.summary.uploads, folder.GRADES, folder.WORKBOOK]
        return class_page.page(
            "review.html",
            outcome,
            data,
            REQUESTS,
            *(_TEMPLATES / f"{name}.js" for name in _SCRIPTS),
            is_live=True,
            pack=review.pack.contents if review.pack else None,
            pairs=review.pairs,
            downloads=[name for name in downloads if name in run.summary.files],
            queues=data["queues"],
            stored_note=run.summary.stored_note,
            changes=run.inputs.changes,
            policy=decode(policy).text,
            policy_digest=writing.digest(policy),
        )

    @blueprint.get("/item")
    def dialog() -> Json:
        """Return the feedback and forms for the dialog in which a teacher marks some work.

        If the request names a group of programs that fail in the same way, the forms are for that
        group. The files are included if the request asks for them.
        """
        version = review.version
        current, query = review.current(), flask.request.args
        mark = _requested_mark(current)
        alone = {"true": True, "false": False}.get(query.get("alone", ""))
        data = item.dialog_data(review, current, mark, query.get("group", ""), alone)
        if "files" in query:
            data["files"] = item.files_data(current, mark)
        return data | {"version": version, "classWork": current.run.work_digest}

    @blueprint.get("/blocks")
    def blocks() -> Json:
        """Return the contents of a file that the dialog did not show at first."""
        return {"blocks": item.file_blocks(_requested_file(review.current()))}

    @blueprint.get("/handed-in")
    def handed_in() -> flask.Response:
        """Send one of a student's files as a download. The browser is never asked to show it."""
        file = _requested_file(review.current())
        try:
            data = io.BytesIO(file.read(file.size))
        except Rejected as rejected:
            flask.abort(404, str(rejected))
        name = " ".join(safe(file.name).split())
        return flask.send_file(
            data, "application/octet-stream", as_attachment=True, download_name=name
        )

    @blueprint.post("/change")
    def change() -> Json:
        """Add, change or remove one row in one of the teacher's CSV files."""
        body = request_body()
        file = body.get("file")
        old = forms.parse_row(file, body.get("old"), is_typed=False)
        new = forms.parse_row(file, body.get("new"), is_typed=True)
        if old or new:
            review.change(str(file), old, new, _parse_tokens(body.get("work")))
        return {"row": new} | versions()

    @blueprint.post("/new-item")
    def new_item() -> Json:
        """Make an item of a remark that was just typed, and give it to a student or a group."""
        body = request_body()
        typed = forms.parse_row(RUBRIC, body.get("item"), is_typed=True)
        row = forms.parse_row(ADJUSTMENTS, body.get("row"), is_typed=True)
        if not (typed and row):
            raise UsageError("The request lacks a row. Reload the page.")
        saved, row, is_new = review.give_new_item(typed, row, _parse_tokens(body.get("work")))
        return {"item": saved, "row": row, "isNew": is_new} | versions()

    @blueprint.post("/policy")
    def policy() -> Json:
        review.change_policy(request_field("digest", str), request_field("text", str))
        return {}

    @blueprint.errorhandler(RowConflict)
    def explain_conflict(error: RowConflict) -> flask.Response:
        text = str(error).encode(errors="replace")
        return flask.Response(text, _HTTP_CONFLICT, mimetype="text/plain")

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


def _requested_mark(current: ShownClass) -> Mark:
    query = flask.request.args
    key = current.run.keys_by_shown_id.get((query["student"], query["exercise"]))
    mark = current.marks.mark(key) if key else None
    if mark is None:
        flask.abort(404, "This student is no longer in the class under that id.")
    return mark


def _requested_file(current: ShownClass) -> File:
    files = current.run.handed_in.files(_requested_mark(current)).all
    file = next((each for each in files if safe(each.path) == flask.request.args["name"]), None)
    if file is None:
        flask.abort(404, "This student's work no longer has that file.")
    return file


def _parse_tokens(given: object) -> tuple[str, ...] | None:
    """Return the ids of the work and the notices that the page showed when a change was made.

    `given` is the "work" field of the page's request. Return None if it is not a list.
    """
    if not isinstance(given, list):
        return None
    return tuple(str(each)[:_MAX_TOKEN_LENGTH] for each in given)


def _queues(current: ShownClass, is_pack: bool) -> dict[str, list[str]]:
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
    unmarked: dict[object, Mark] = {}  # A team is listed once, under its first member.
    for mark in (each for each in outcome.marks if _is_still_to_mark(each, current, is_pack)):
        unmarked.setdefault((mark.work_id, mark.exercise) if mark.student.team else mark.key, mark)
    return {
        "attention": list(dict.fromkeys(attention)),
        "groups": [f"#group={members[0].group}" for members in groups],
        "unmarked": list(map(class_page.address, unmarked.values())),
    }


def _is_still_to_mark(mark: Mark, current: ShownClass, is_pack: bool) -> bool:
    """Return whether a mark lacks points for a criterion or, in a pack, has not been looked at."""
    if is_pack:
        return not current.marks.applier.is_marked(mark)
    return any(each.kind == "to-be-marked" for each in mark.concerns)
