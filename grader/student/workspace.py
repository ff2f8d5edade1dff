"""A workspace: a student's copies of the starters, and a note of the course they came from."""

import contextlib
import json
import os
from pathlib import Path

from grader import writing
from grader.course import privacy
from grader.course.catalogue import WORKSPACE_FILE, Course, here_and_above
from grader.course.exercise import Exercise
from grader.course.languages.base import Language
from grader.course.languages.source import Rejected, Source
from grader.course.locating import BUILTIN, WORKSPACE_FORMAT, course_of_workspace
from grader.decoding import decode
from grader.errors import UsageError


def own_file(exercise: Exercise) -> Path | None:
    """Where the student's work on an exercise belongs, seen from the current folder."""
    for folder in here_and_above():
        place = folder / "exercises" / exercise.id
        if os.path.isdir(place) or os.path.isfile(folder / WORKSPACE_FILE):
            return _in_progress(exercise, place)
    return None


def works_in_java(exercise: Exercise) -> bool:
    return (file := own_file(exercise)) is not None and file.suffix == ".java"


def _in_progress(exercise: Exercise, place: Path) -> Path:
    """Where several languages' files are there: the one that was started, or saved later."""
    files = {place / form.file: form for form in exercise.forms.values()}
    present = [file for file in files if os.path.isfile(file)] or list(files)[:1]
    if len(present) > 1:
        with contextlib.suppress(OSError):
            started = [file for file in present if _is_started(file, files[file])]
            return max(started, key=lambda file: file.stat().st_mtime_ns, default=present[0])
    return present[0]


def _is_started(file: Path, form: Exercise) -> bool:
    try:
        source = Source(file.name, decode(file.read_bytes()).text)
        _, written = form.language.read(source, form.wanted)
    except Rejected:
        return True
    return not all(name in written and written[name].stub for name in form.wanted)


def create(course: Course, workspace: Path, language: Language) -> tuple[list[Path], list[Path]]:
    """Copy the starters. Gives the files that were written, and those that were already there."""
    exercises = [Exercise.load(course.root, id) for id in course.ids]
    if not any(language in exercise.forms for exercise in exercises):
        raise UsageError(f"No exercise of this course takes {language.name}. Leave out --language.")
    exercises = [each.forms.get(language, each) for each in exercises]
    for starter in (each.public / name for each in exercises for name in each.parts):
        if not starter.is_file():
            raise UsageError(f"{starter}: the starter is missing. Add it to the course.")
    if os.path.isfile(workspace / WORKSPACE_FILE) and course_of_workspace(workspace) != course:
        raise UsageError(f"{workspace} is a workspace of another course. Choose another folder.")
    if workspace.resolve() == course.root:
        raise UsageError(f"{workspace} is the course itself. Choose a new folder: grade init work")
    written: list[Path] = []
    kept: list[Path] = []
    where = BUILTIN if course.is_builtin else str(course.root)
    note = f"format: {WORKSPACE_FORMAT}\ncourse: {json.dumps(where, ensure_ascii=False)}\n"
    files = {
        workspace / "exercises" / exercise.id / name: data
        for exercise in exercises
        for name, data in privacy.for_workspace(exercise).items()
    }
    writing.create(workspace / WORKSPACE_FILE, note.encode(errors="replace"))
    for target, data in files.items():
        (written if writing.create(target, data) else kept).append(target)
    return written, kept
