"""Renders all the lessons of a course as web pages, and writes them into a folder.

Each page ends with a signature: a comment with a digest of the rest of the page. A later run
replaces a file only if its signature still fits, so an edited page is never lost.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

from grader import writing
from grader.course.exercise import Exercise
from grader.course.questions import practice_keys
from grader.errors import UsageError
from grader.reports import page
from grader.sandbox.base import Sandbox
from grader.student.lessons.lesson import task_section
from grader.student.lessons.pages import SCRIPTS, TEMPLATES, render, run_lesson

INDEX = "index.html"
_SIGNATURE_START = "\n<!-- Written by `grade site`: "


def render_site(
    exercises: Sequence[Exercise], sandbox: Sandbox, with_solutions: bool
) -> Iterator[tuple[str, str]]:
    """Yield the file name and the HTML of the index page, and then of each exercise's lesson."""
    script = page.script(*SCRIPTS, TEMPLATES / "kept_answers.js")
    links = [(quote(_page_name(exercise)), exercise) for exercise in exercises]
    yield INDEX, render(TEMPLATES / "index.html", links=links)
    for number, exercise in enumerate(exercises):
        html = render(
            TEMPLATES / "lesson.html",
            exercise=exercise,
            parts=run_lesson(exercise, sandbox, with_solutions),
            task=task_section(exercise, in_java=None),
            keys=practice_keys(exercise),
            before=links[number - 1] if number > 0 else None,
            after=links[number + 1] if number + 1 < len(links) else None,
            script=script,
        )
        yield _page_name(exercise), html


def _page_name(exercise: Exercise) -> str:
    """Return the file name of an exercise's page. It is never the name of the index page."""
    if exercise.id.lower() == "index":
        return f"{exercise.id}-lesson.html"
    return f"{exercise.id}.html"


def write_site(folder: Path, pages: Iterable[tuple[str, str]]) -> int:
    """Write pages, given as file names and HTML, into a folder. Return the number of pages.

    If any page would replace a file that the user wrote or edited, raise UsageError and write none.
    """
    signed = {name: _add_signature(html).encode(errors="replace") for name, html in pages}
    existing = {name: writing.read(folder / name) or b"" for name in signed}
    made = {(name, writing.digest(data)) for name, data in existing.items() if _is_unedited(data)}

    def refuse(name: str) -> NoReturn:
        raise UsageError(
            f"{folder / name} exists. Either `grade site` did not write it, or it was edited. "
            "Move it, or choose another folder."
        )

    # Each page carries its own digest, so no list of the written files needs to be stored.
    return len(writing.publish(folder, signed.items(), made, lambda made: None, refuse).names)


def _add_signature(html: str) -> str:
    digest = writing.digest(html.encode(errors="replace"))
    return f"{html}{_SIGNATURE_START}{digest} -->\n"


def _is_unedited(data: bytes) -> bool:
    """Return whether a file is a page that `grade site` wrote, and that nobody has edited."""
    text = data.replace(b"\r\n", b"\n").decode(errors="replace")
    html, _, _ = text.rpartition(_SIGNATURE_START)
    return text == _add_signature(html)
