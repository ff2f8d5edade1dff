"""Decides who may have each file of a course. A file is private unless this module says otherwise.

Students get the files that go into a handout. A host that grades a submission also gets all those
under the `files` key of exercise.yaml. Only the judge and the teacher get the rest.
"""

import os
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

from grader import writing
from grader.course import handout, trust
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.exercise_files import plain_files
from grader.course.suite_files import suite_files
from grader.decoding import decode
from grader.errors import UsageError, unreadable_error

Audience = Literal["students", "hosts", "judge"]
"""Who may have a file. Hosts also have the students' files, and the judge has all files."""
ANSWERS = "my-answers.yaml"
"""The name of the file in which a student's answers to the questions are saved."""
_MARKS_DATABASE = "results.sqlite"
_MAX_FILES_CHECKED = 5000
_MAX_BYTES_CHECKED = 4 * 2**20


def for_students(exercise: Exercise) -> dict[str, bytes]:
    """Return the files of an exercise that go into a handout, by their paths in its folder.

    Raise UsageError if one of them, other than a starter, contains the reference's code.
    """
    starters = [form.public / name for form in exercise.forms.values() for name in form.parts]
    tests = exercise.visible_files | exercise.shown_files
    given = (as_handed_out(exercise).files | tests | exercise.extras).values()
    paths = [exercise.yaml_file, exercise.lesson, *starters, *given]
    files = _read_public_files(exercise, paths)
    for name, data in files.items():
        if name not in exercise.parts and holds_reference(exercise, data):
            raise UsageError(f"{exercise.public / name} holds the reference's code. Take it out.")
    if exercise.spec.is_notebook and exercise.reference.is_file():
        from grader.course.notebooks.master import secret_in

        for name, data in files.items():
            if name.endswith(".ipynb") and (secret := secret_in(data)):
                raise UsageError(
                    f"{exercise.public / name}, {secret}. Take that out. To get a new starter, "
                    "delete the old one and run `grade verify`."
                )
    return files


def for_workspace(exercise: Exercise) -> dict[str, bytes]:
    """Return the files that `grade init` copies: the starter and the public files beside it.

    Unlike for a handout, the files need not be listed in exercise.yaml and are not searched for the
    reference's code, because whoever makes a workspace has the course too.
    """
    other_starters = {form.file for form in exercise.forms.values()} - {exercise.file}
    left_out = ("exercise.yaml", "lesson.md", handout.NAME, ANSWERS, *other_starters)
    paths = [path for path in plain_files(exercise.public) if path.name not in left_out]
    return _read_public_files(exercise, paths)


def for_judge(exercise: Exercise, opened: Collection[str] = ()) -> dict[str, Path]:
    """Return every file that is needed to grade an exercise, by its path in the course's folder.

    `opened` are the files elsewhere in the course that the suite opened in an earlier run.
    """
    paths = [exercise.public / name for name in for_students(exercise)]
    paths += plain_files(exercise.private)
    own = {path.relative_to(exercise.root).as_posix(): path for path in paths}
    given = {f"solutions/{exercise.id}/{name}" for name in exercise.files}
    of_suite = {
        name: path
        for name, path in suite_files(exercise, opened).items()
        if not name.startswith("../") and name not in given
    }
    return of_suite | own


def as_handed_out(exercise: Exercise) -> Exercise:
    """Return a copy of the exercise that gives submissions no data file from `solutions/`.

    Such files are removed from the `files` key of its exercise.yaml. A host for the copy holds
    nothing private, so all its output may be shown to a student. If there are no such files, the
    same object is returned.
    """
    public = tuple(name for name in exercise.spec.files if (exercise.public / name).exists())
    if public == exercise.spec.files:
        return exercise
    return exercise.with_spec(files=public)


def is_reference_public(course: Course) -> bool:
    """Return whether anyone can read the course's solutions, as they can the built-in ones."""
    return trust.is_the_builtin(course)


def audience_of(
    name: str, opened: Collection[str], by_reference: Collection[str], by_suite: Collection[str]
) -> Audience:
    """Decide who may have one of the teacher's files that `grade new` copies into an exercise.

    `opened` are the files that the reference opened while the suite ran. `by_reference` and
    `by_suite` are the files whose names occur in the code of each. An opened file that only the
    suite names is a hidden input, which hosts get and students do not.
    """
    if name not in opened:
        return "judge"
    return "students" if name in by_reference or name not in by_suite else "hosts"


def holds_reference(exercise: Exercise, data: bytes) -> bool:
    """Return whether some data contains a whole file of the reference, ignoring whitespace."""
    return _holds_any(data, _reference_texts(exercise))


def check_folder(folder: Path, course: Course) -> list[str]:
    """Check that a folder for students holds nothing private, and return its files' paths.

    Raise UsageError if it holds marks, a reference or another private file of the course.
    """
    exercises = [Exercise.load(course.root, id) for id in course.ids] if folder.is_dir() else []
    references = [code for each in exercises for code in _reference_texts(each)]
    private = {writing.read(path) for each in exercises for path in plain_files(each.private)}
    private -= {writing.read(path) for each in exercises for path in plain_files(each.public)}
    names = []
    for path in islice(_files_in(folder), _MAX_FILES_CHECKED):
        data = (writing.read(path) or b"") if path.stat().st_size <= _MAX_BYTES_CHECKED else b""
        if path.name == _MARKS_DATABASE:
            what = "students' marks"
        elif path.suffix != ".html" and _holds_any(data, references):
            what = "the reference's code"
        elif len(data.split()) > 1 and data in private:
            what = "a private file of the course"
        else:
            names.append(path.relative_to(folder).as_posix())
            continue
        raise UsageError(
            f"{path} holds {what}. Remove it, or choose another folder. "
            "To bring a handout into a student's folder, run `grade update NEW` there."
        )
    return names


def _files_in(folder: Path) -> Iterator[Path]:
    for top, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__pycache__")
        paths = (Path(top, name) for name in sorted(names) if name[0] != ".")
        yield from filter(Path.is_file, paths)


def _reference_texts(exercise: Exercise) -> list[str]:
    """Return the text of each file of the reference, in each language, without whitespace."""
    names = (name for form in exercise.forms.values() for name in form.parts)
    found = (writing.read(exercise.private / name) or b"" for name in names)
    return list(filter(None, map(_without_whitespace, found)))


def _holds_any(data: bytes, references: Collection[str]) -> bool:
    text = _without_whitespace(data)
    return any(code in text for code in references)


def _without_whitespace(data: bytes) -> str:
    return "".join(decode(data).text.split())


def _read_public_files(exercise: Exercise, paths: list[Path]) -> dict[str, bytes]:
    """Read each of the paths that is a file. Raise UsageError if one links into `solutions/`."""
    files = {}
    for path in paths:
        if path.resolve().is_relative_to((exercise.root / "solutions").resolve()):
            raise UsageError(
                f"{path} is a link into solutions/. Replace it with a file of its own."
            )
        try:
            if path.is_file():
                files[path.relative_to(exercise.public).as_posix()] = path.read_bytes()
        except OSError as error:
            raise unreadable_error(path, error) from None
    return files
