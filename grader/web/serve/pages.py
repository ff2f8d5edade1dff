"""What the server of `grade serve` answers."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import flask

from grader.course import trust
from grader.course.exercise import Exercise
from grader.course.play import Play
from grader.course.questions import practice_keys
from grader.course.submissions import answers
from grader.errors import UsageError
from grader.reports import boards, page, wording
from grader.student import overview, progress, stepping
from grader.student.lessons import pages as lessons
from grader.student.lessons.task import task
from grader.student.workspace import own_file, works_in_java
from grader.web.serve import jobs
from grader.web.serve.live_workspace import Grading, LiveWorkspace
from grader.web.server import REQUESTS

_TEMPLATES = Path(__file__).with_name("templates")
_LONGEST_ANSWER, _LONGEST_CALL = 2000, 20_000
Json = dict[str, Any]


def pages(room: LiveWorkspace) -> flask.Blueprint:
    made, saving = flask.Blueprint("serve", __name__), threading.Lock()
    own_scripts = (
        _TEMPLATES / name for name in ("own_steps.js", "play.js", "drill.js", "exercise.js")
    )
    script = page.script(*lessons.SCRIPTS, page.BOARDS, REQUESTS, *own_scripts)

    def exercise_of(id: str) -> Exercise:
        if id not in room.course.ids:
            flask.abort(404, "The course has no such exercise.")
        return room.exercise(id)

    @made.get("/")
    def contents() -> str:
        own = page.script(REQUESTS, _TEMPLATES / "contents.js")
        values = {"listing": _listing(room), "course": trust.name_of(room.course)}
        return lessons.render(_TEMPLATES / "contents.html", script=own, is_live=True, **values)

    @made.get("/listing")
    def listing() -> Json:
        return {"html": _listing(room)}

    @made.get("/exercises/<id>/")
    def whole_exercise(id: str) -> str:
        exercise, ids = exercise_of(id), room.course.ids
        in_java, following = works_in_java(exercise), ids[ids.index(id) + 1 :]
        room.grading(id)
        try:
            parts = room.lesson(id)
        except UsageError as error:
            parts = [{"kind": "run", "text": str(error), "output": "", "is_about_java": False}]
        return lessons.render(
            _TEMPLATES / "exercise.html",
            exercise=exercise,
            parts=parts,
            in_java=in_java,
            task=task(exercise, in_java, is_live=True),
            keys=practice_keys(exercise),
            example=stepping.first_example(exercise),
            after=room.exercise(following[0]) if following else None,
            script=script,
            is_live=True,
        )

    @made.get("/exercises/<id>/state")
    def state(id: str) -> Json:
        """The report comes only if it is not the one that the page has."""
        exercise, grading = exercise_of(id), room.grading(id)
        version = f"{grading.number} {grading.is_current} {grading.is_running}"
        version += f" {bool(grading.time_out)}"
        told = {"version": version, "hints": _hints(exercise), **_answers(exercise)}
        is_known = flask.request.args.get("version") == version
        return told if is_known else told | {"report": _report(exercise, grading)}

    @made.post("/exercises/<id>/grade")
    def grade(id: str) -> Json:
        room.grade(exercise_of(id).id)
        return {}

    @made.post("/exercises/<id>/hint")
    def hint(id: str) -> Json:
        with saving:
            progress.take_hint(exercise := exercise_of(id))
        return {"hints": _hints(exercise)}

    @made.post("/exercises/<id>/answer")
    def answer(id: str) -> Json:
        exercise, question, parts = exercise_of(id), _given("id", str), _given("answer", list)
        is_text = all(type(each) is str for each in parts)
        if not is_text or question not in [each.id for each in exercise.spec.questions]:
            raise UsageError("That is no answer to a question of this exercise. Reload the page.")
        if len(parts) + sum(map(len, parts)) > _LONGEST_ANSWER:
            raise UsageError(f"An answer may have {_LONGEST_ANSWER} characters. Shorten it.")
        with saving:
            file = own_file(exercise)
            if not (file and answers.save(file, exercise, question, tuple(parts))):
                raise UsageError(
                    f"exercises/{id} is missing, or has the answers to another exercise. "
                    "Move those, or run `grade init .` to get it back."
                )
        return {}

    @made.post("/exercises/<id>/drill")
    def drill(id: str) -> Json:
        question = room.run(object(), jobs.drill, exercise_of(id).id, _given("number", int))
        return {"html": lessons.render(_TEMPLATES / "drill.html", question=question)}

    @made.post("/exercises/<id>/steps")
    def steps(id: str) -> Json:
        if len(call := _given("call", str)) > _LONGEST_CALL:
            raise UsageError(f"A call may have {_LONGEST_CALL} characters. Try a smaller input.")
        stepping.parse(call, exercise_of(id))
        return room.run("steps", jobs.steps, id, call)

    @made.post("/exercises/<id>/position")
    def position(id: str) -> Json:
        play, moves = _game(exercise_of(id))
        return boards.view(play.make_game(), play.after(moves))

    @made.post("/exercises/<id>/reply")
    def reply(id: str) -> Json:
        play, moves = _game(exercise_of(id))
        if not play.make_game().moves(play.after(moves)):
            raise UsageError("The game is over. Start a new one.")
        return room.run(object(), jobs.reply, id, _given("game", int), moves)

    return made


def _given(name: str, kind: type) -> Any:
    body = flask.request.get_json()
    if not (isinstance(body, dict) and type(body.get(name)) is kind):
        raise UsageError(f'The request lacks "{name}". Reload the page.')
    return body[name]


def _game(exercise: Exercise) -> tuple[Play, list[int]]:
    try:
        play, moves = exercise.spec.play[_given("game", int)], _given("moves", list)
        play.after(moves)
    except (IndexError, ValueError):
        raise UsageError("That is no game of this exercise. Start a new one.") from None
    return play, moves


def _listing(room: LiveWorkspace) -> str:
    entries = overview.describe(room.course)
    values = {"next": overview.to_do_next(entries), "status_text": overview.status_text}
    return lessons.render(_TEMPLATES / "listing.html", entries=entries, **values)


def _hints(exercise: Exercise) -> list[str]:
    inline: Any = lessons.environment(_TEMPLATES).globals["inline"]
    return [inline(each) for each in exercise.spec.hints[: progress.load(exercise).hints]]


def _answers(exercise: Exercise) -> Json:
    file = own_file(exercise)
    try:
        return {"answers": answers.read(answers.beside(file), exercise) if file else {}}
    except UsageError as error:
        return {"answers": None, "fault": wording.safe(str(error))}


def _report(exercise: Exercise, grading: Grading) -> Json:
    def can_follow(call: str) -> bool:
        try:
            return not works_in_java(exercise) and bool(stepping.parse(call, exercise))
        except UsageError:
            return False

    result = grading.result
    if result and exercise.spec.max_score == exercise.spec.points:
        result = replace(result, questions=())  # The page has their verdicts as they are now.
    values = {"result": result, "grading": grading, "can_follow": can_follow}
    suspect = result.suspect if result and grading.is_current else None
    score = result.score if result and result.status == "graded" else None
    return {
        "html": lessons.render(_TEMPLATES / "live_report.html", **values),
        "number": grading.number,
        "time": grading.time,
        "isCurrent": grading.is_current,
        "isRunning": grading.is_running,
        "timeOut": wording.time_out(grading.time_out) if grading.time_out else "",
        "isDone": bool(result and result.is_done),
        "score": wording.points(score, result.max_score) if result and score is not None else "",
        "suspect": suspect and (suspect.file, suspect.line),
    }
