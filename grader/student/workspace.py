"""Makes a student's workspace, finds their work in it, and notices when they save.

A workspace is a folder with copies of the starters, and a file that names their course. The work
is found in the same way if the student works directly in a handout or in a clone of the course.
"""

import contextlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from grader import writing
from grader.course import privacy
from grader.course.catalogue import WORKSPACE_FILE, Course, cwd_and_parents
from grader.course.exercise import Exercise
from grader.course.languages.base import Language
from grader.course.languages.source import Rejected, Source
from grader.course.locating import BUILTIN, WORKSPACE_FORMAT, course_of_workspace
from grader.decoding import decode
from grader.errors import UsageError

NO_WORK_MESSAGE = "There is no work here. Run `grade init DIR`, and work in DIR."

POLL_SECONDS = 0.15
"""How often to look for saved files. Polling is cheap, and works on network drives and in WSL."""

Stamp = frozenset[tuple[str, int, int]]
"""The name, modification time and size of each of some files. It changes when one is saved."""


def create(course: Course, workspace: Path, language: Language) -> tuple[list[Path], list[Path]]:
    """Copy a course's starters into a workspace, without overwriting any file.

    Return the files that were written, and the files that were already there. An exercise that
    cannot be answered in `language` gets its Python starter.
    """
    exercises = [Exercise.load(course.root, id) for id in course.ids]
    if not any(language in exercise.forms for exercise in exercises):
        raise UsageError(f"No exercise of this course takes {language.name}. Leave out --language.")
    exercises = [exercise.forms.get(language, exercise) for exercise in exercises]
    for exercise in exercises:
        for name in exercise.parts:
            starter = exercise.public / name
            if not starter.is_file():
                raise UsageError(f"{starter}: the starter is missing. Add it to the course.")
    if os.path.isfile(workspace / WORKSPACE_FILE) and course_of_workspace(workspace) != course:
        raise UsageError(f"{workspace} is a workspace of another course. Choose another folder.")
    if workspace.resolve() == course.root:
        raise UsageError(f"{workspace} is the course itself. Choose a new folder: grade init work")

    files = {
        workspace / "exercises" / exercise.id / name: data
        for exercise in exercises
        for name, data in privacy.for_workspace(exercise).items()
    }
    location = BUILTIN if course.is_builtin else str(course.root)
    config = f"format: {WORKSPACE_FORMAT}\ncourse: {json.dumps(location, ensure_ascii=False)}\n"
    writing.create(workspace / WORKSPACE_FILE, config.encode(errors="replace"))
    written = []
    kept = []
    for path, data in files.items():
        if writing.create(path, data):
            written.append(path)
        else:
            kept.append(path)
    return written, kept


def own_file(exercise: Exercise) -> Path | None:
    """Return the path of the student's main file for an exercise. The file may not exist.

    The search starts in the current folder and goes up. Return None if it finds neither a
    workspace nor a folder `exercises/ID`.
    """
    for folder in cwd_and_parents():
        exercise_folder = folder / "exercises" / exercise.id
        if os.path.isdir(exercise_folder) or os.path.isfile(folder / WORKSPACE_FILE):
            return _choose_main_file(exercise, exercise_folder)
    return None


def works_in_java(exercise: Exercise) -> bool:
    """Return whether the student's own file for this exercise is a Java file."""
    file = own_file(exercise)
    return file is not None and file.suffix == ".java"


def _choose_main_file(exercise: Exercise, folder: Path) -> Path:
    """Return the file in an exercise's folder that the student is working on.

    If there are files in several languages, choose the one that the student has started. If they
    have started several, choose the one that was saved last.
    """
    forms = {folder / form.file: form for form in exercise.forms.values()}
    present = [file for file in forms if os.path.isfile(file)]
    if not present:
        return next(iter(forms))
    if len(present) > 1:
        with contextlib.suppress(OSError):
            started = [file for file in present if _is_started(file, forms[file])]
            return max(started, key=lambda file: file.stat().st_mtime_ns, default=present[0])
    return present[0]


def _is_started(file: Path, form: Exercise) -> bool:
    """Return False if everything that the exercise asks for is still a stub in this file."""
    try:
        source = Source(file.name, decode(file.read_bytes()).text)
        _, definitions = form.language.read(source, form.wanted)
    except Rejected:
        return True
    return not all(name in definitions and definitions[name].stub for name in form.wanted)


def stamp_of_work(exercise: Exercise) -> Stamp:
    """Return a value that changes whenever the student saves a file that the score depends on.

    The value is empty if no work on this exercise is found from the current folder.
    """
    file = own_file(exercise)
    if file is None:
        return frozenset()
    # Editors start their temporary files with . or #.
    patterns = ["[!.#]*.py", "[!.#]*.java", "[!.#]*.ipynb"]
    if exercise.spec.max_score > exercise.spec.points:  # The questions are worth points too.
        patterns.append("*my-answers*")
    paths: list[Path] = []
    for folder in {(exercise.top_of(file) / name).parent for name in exercise.parts}:
        for pattern in patterns:
            paths += folder.glob(pattern)
    return stamp_of_files(paths)


def stamp_of_files(paths: Iterable[Path]) -> Stamp:
    """Return a value that changes whenever one of these files is saved or removed."""
    entries = set()
    for path in paths:
        with contextlib.suppress(OSError):  # An editor may be replacing the file right now.
            status = path.stat()
            entries.add((path.name, status.st_mtime_ns, status.st_size))
    return frozenset(entries)
