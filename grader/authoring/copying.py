"""Copies a built-in exercise for a teacher, and says what must follow a change of its rules."""

import re
from collections.abc import Iterator
from pathlib import Path

from grader import writing
from grader.authoring.findings import Finding
from grader.authoring.new import YAML, Files
from grader.course.catalogue import builtin
from grader.course.exercise import Exercise, plain_files
from grader.course.privacy import ANSWERS


def copy_of(word: str, id: str) -> Files:
    """The files of a built-in exercise under a new id, which replaces the old in all texts."""
    origin = Exercise.load(builtin().root, builtin().find(word))
    files = {f"solutions/{name}": data for name, data in _files(origin.private).items()}
    for name, data in _files(origin.public).items():
        files[f"exercises/{name}"] = data.replace(origin.id.encode(), id.encode())
    files[YAML] = files[YAML].replace(b"\ntitle:", f"\nbased_on: {origin.id}\ntitle:".encode(), 1)
    return files


def _files(top: Path) -> dict[str, bytes]:
    paths = (path for path in plain_files(top) if path.name != ANSWERS)
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in paths}


def check_copy(exercise: Exercise) -> Iterator[Finding]:
    """Note what is unchanged in a copy's prose and programs, though its reference has changed."""
    if exercise.spec.based_on not in builtin().ids:
        return
    origin = Exercise.load(builtin().root, exercise.spec.based_on)

    def is_same(own: Path, theirs: Path) -> bool:
        text = (writing.read(theirs) or b"").replace(origin.id.encode(), exercise.id.encode())
        return bool(text) and _words(text) == _words(writing.read(own) or b"")

    if is_same(exercise.reference, origin.reference):
        return
    keys = [
        k
        for k in ("task", "hints", "questions")
        if getattr(origin.spec, k) == getattr(exercise.spec, k)
    ]
    unchanged = [(exercise.yaml_file, f'"{key}"') for key in keys]
    pairs = [(exercise.lesson, origin.lesson), (exercise.key_file, origin.key_file)]
    pairs += ((exercise.public / form.file, form.starter) for form in origin.forms.values())
    wrong = sorted((origin.private / "wrong").glob("*.*"))
    pairs += ((exercise.private / "wrong" / each.name, each) for each in wrong)
    unchanged += ((own, "this") for own, theirs in pairs if is_same(own, theirs))
    for file, what in unchanged:
        message = f"the reference has changed, and {what} is still as in {origin.id}. Is it true?"
        yield Finding("copied", file, message, is_fault=False)


def _words(text: bytes) -> list[bytes]:
    """A lesson's blocks are left out: those are run, and so have been mended by now."""
    return re.sub(rb"(?ms)^```.*?^```", b"", text).split()
