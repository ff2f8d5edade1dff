"""Finds each file of an exercise that has several, or that keeps its file in a folder."""

import posixpath
from collections.abc import Sequence

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages import PYTHON
from grader.course.languages.source import Rejected
from grader.course.submissions import candidates
from grader.course.submissions.candidates import ChosenFile
from grader.course.submissions.files import File

STUDENTS_FAULTS = ("syntax", "wrong-format")
"""A file with one of these is graded as if it were missing. Any other fault holds the mark."""


def choose_each(
    files: Sequence[File], exercise: Exercise, course: Course
) -> tuple[dict[str, ChosenFile], dict[str, Rejected]]:
    """The files by the exercise's name for each, and why any that is there is not Python.

    Raises Rejected if none is there, or one is in doubt.
    """
    broken: dict[str, Rejected] = {}
    named = {part: _named_like(files, part) for part in exercise.parts}
    rest = [file for file in files if not any(file in own for own in named.values())]
    found: dict[str, ChosenFile] = {}
    for part, own in named.items():
        if own:
            try:
                found[part] = candidates.choose(own, exercise.only(part), course)
            except Rejected as rejected:
                if rejected.obstacle in STUDENTS_FAULTS:
                    broken[part] = rejected
                elif rejected.obstacle != "empty":
                    raise
    for part in (part for part in exercise.parts if not named[part]):
        free = [f for f in rest if all(f is not each.candidate.file for each in found.values())]
        try:
            choice = candidates.choose(free, exercise.only(part), course)
        except Rejected as rejected:
            is_last_hope = not found and part == exercise.parts[-1]
            if is_last_hope or rejected.obstacle == "rival-files":
                raise
            continue
        if choice.candidate.answers or len(exercise.parts) == 1:
            found[part] = choice
    if broken and not found:
        raise next(iter(broken.values()))
    if not found:
        raise Rejected("no-answer", f"None of {', '.join(exercise.parts)} is there. Hand them in.")
    return {part: found[part] for part in exercise.parts if part in found}, broken


def top_of(part: str, path: str) -> str:
    """The folder from which the file at `path` has the name `part`, or else its own folder."""
    if f"/{path}".lower().endswith(f"/{part.lower()}"):
        return path[: -len(part)].rstrip("/")
    return posixpath.dirname(path)


def part_for(name: str, text: str, exercise: Exercise) -> str:
    """The file that a lone one stands for: by its name, or else by what it defines."""
    defined = PYTHON.names_defined(text)

    def fit(part: str) -> tuple[bool, int]:
        is_named = posixpath.basename(part).lower() == name.lower()
        return is_named, len(defined & {*exercise.only(part).wanted, *exercise.defined_in(part)})

    return max(exercise.parts, key=fit)


def _named_like(files: Sequence[File], part: str) -> list[File]:
    """Two of the exercise's files may differ only in their folders."""
    name = posixpath.basename(part).lower()
    alike = [file for file in files if name in (file.name.lower(), file.original.lower())]
    exact = [file for file in alike if f"/{file.path}".lower().endswith(f"/{part.lower()}")]
    return exact if exact and "/" in part else alike
