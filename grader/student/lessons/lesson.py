"""A `lesson.md` as its parts: prose, code that is run, and demos. See docs/lessons.md."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from markdown_it import MarkdownIt

from grader.course.exercise import Exercise
from grader.decoding import decode
from grader.errors import UsageError, suggest, unreadable
from grader.reports.wording import safe
from grader.student.lessons import demos

Kind = Literal["prose", "run", "steps", "java", "java-note", "demo"]
_FENCES: dict[str, Kind] = {
    "python run": "run",
    "python steps": "steps",
    "java run": "java",
    "java note": "java-note",
    **{f"demo {name}": "demo" for name in demos.NAMES},
}


@dataclass(frozen=True)
class Part:
    kind: Kind
    text: str
    line: int = 1
    output: str | None = None
    """What the lesson says that the code prints."""
    demo: str = ""

    @property
    def is_about_java(self) -> bool:
        return self.kind in ("java", "java-note")


def markdown() -> MarkdownIt:
    """Raw HTML stays text, and there are no pictures, which would need the network."""
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def read_lesson(exercise: Exercise) -> list[Part]:
    """Empty if the exercise has no lesson."""
    path = exercise.lesson
    try:
        text = safe(decode(path.read_bytes()).text)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise unreadable(path, error) from None
    lines, done = text.split("\n"), 0
    parts: list[Part] = []
    for token in markdown().parse(text):
        info = " ".join(token.info.split())
        if (
            token.type != "fence"
            or not token.map
            or not re.match("python .|java (run|note)$|demo|output$", info)
        ):
            continue
        first, end = token.map
        if prose := "\n".join(lines[done:first]).strip("\n "):
            parts.append(Part("prose", prose, done + 1))
        done = end
        if info != "output":
            parts.append(_fence(path, first + 1, info, token.content))
        elif (code := _last_code(parts)) is not None:
            parts[code] = replace(parts[code], output=token.content)
        else:
            raise UsageError(
                f"{path}:{first + 1}: put this output right after the code that prints it."
            )
    if prose := "\n".join(lines[done:]).strip("\n "):
        parts.append(Part("prose", prose, done + 1))
    return parts


def _last_code(parts: list[Part]) -> int | None:
    is_due = parts and parts[-1].kind in ("run", "steps", "java") and parts[-1].output is None
    return len(parts) - 1 if is_due else None


def _fence(path: Path, line: int, info: str, text: str) -> Part:
    if info not in _FENCES:
        raise UsageError(f'{path}:{line}: there is no block "{info}". {suggest(info, _FENCES)}')
    demo = info.removeprefix("demo ") if _FENCES[info] == "demo" else ""
    if demo and (fault := demos.fault_in(demo, text)):
        raise UsageError(f"{path}:{line}: {fault}")
    return Part(_FENCES[info], text, line, demo=demo)
