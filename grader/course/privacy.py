"""Who may have which of a course's files. Each is private until something here says otherwise.

Students have `for_students`. A host that marks also has `Exercise.files`, and only the judge and
the teacher have the rest.
"""

import os
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

from grader import writing
from grader.course import handout, trust
from grader.course.catalogue import Course
from grader.course.exercise import Exercise, plain_files
from grader.course.suite_files import suite_files
from grader.decoding import decode
from grader.errors import UsageError, unreadable

Audience = Literal["students", "hosts", "judge"]
"""Who may have a file. Hosts also have the students' files, and the judge has all."""
ANSWERS = "my-answers.yaml"
_MARKS = "results.sqlite"
_MOST_FILES, _MOST_BYTES = 5000, 2**22


def for_students(exercise: Exercise) -> dict[str, bytes]:
    """What a handout holds, by the path from the exercise's folder."""
    starters = [form.public / name for form in exercise.forms.values() for name in form.parts]
    given = (as_handed_out(exercise).files | exercise.visible_files | exercise.extras).values()
    paths = [exercise.yaml_file, exercise.lesson, *starters, *given]
    files = _public(exercise, paths)
    for name, data in files.items():
        if name not in exercise.parts and holds_reference(exercise, data):
            raise UsageError(f"{exercise.public / name} holds the reference's code. Take it out.")
    return files


def for_workspace(exercise: Exercise) -> dict[str, bytes]:
    """The starter and all that lies beside it. Whoever makes a workspace has the course too."""
    other_starters = {form.file for form in exercise.forms.values()} - {exercise.file}
    left_out = ("exercise.yaml", "lesson.md", handout.NAME, ANSWERS, *other_starters)
    return _public(exercise, [p for p in plain_files(exercise.public) if p.name not in left_out])


def for_judge(exercise: Exercise, opened: Collection[str] = ()) -> dict[str, Path]:
    """All that grading needs, by the path from the course's folder.

    `opened` are the files elsewhere that the suite was seen to open.
    """
    paths = [exercise.public / name for name in for_students(exercise)]
    paths += plain_files(exercise.private)
    own = {path.relative_to(exercise.root).as_posix(): path for path in paths}
    given = {f"solutions/{exercise.id}/{name}" for name in exercise.files}
    reached = suite_files(exercise, opened).items()
    return {n: path for n, path in reached if not (n.startswith("../") or n in given)} | own


def as_handed_out(exercise: Exercise) -> Exercise:
    """The exercise without those of its `files` that are in solutions/. Itself if it has none.

    A host of this one holds nothing private, so all that it says may be shown to a student.
    """
    public = tuple(name for name in exercise.spec.files if (exercise.public / name).exists())
    if public == exercise.spec.files:
        return exercise
    return exercise.with_spec(files=public)


def is_reference_public(course: Course) -> bool:
    """Every installed Plygrade holds the built-in solutions."""
    return trust.is_the_builtin(course)


def audience_of(
    name: str, opened: Collection[str], by_reference: Collection[str], by_suite: Collection[str]
) -> Audience:
    """Decides who may have a file of a teacher's that `grade new` takes in.

    `opened` are those that the reference opened under the suite. The other two are those that
    each one's code names. A file that only the suite points to is a hidden input.
    """
    if name not in opened:
        return "judge"
    return "students" if name in by_reference or name not in by_suite else "hosts"


def holds_reference(exercise: Exercise, data: bytes) -> bool:
    return _holds_any(data, _references(exercise))


def check_folder(folder: Path, course: Course) -> list[str]:
    """A folder that is to be given out must hold nothing private. Gives the files that it has."""
    exercises = [Exercise.load(course.root, id) for id in course.ids] if folder.is_dir() else []
    codes = [code for each in exercises for code in _references(each)]
    private = {writing.read(path) for each in exercises for path in plain_files(each.private)}
    private -= {writing.read(path) for each in exercises for path in plain_files(each.public)}
    names = []
    for path in islice(_files_in(folder), _MOST_FILES):
        data = (writing.read(path) or b"") if path.stat().st_size <= _MOST_BYTES else b""
        if path.name == _MARKS:
            what = "students' marks"
        elif path.suffix != ".html" and _holds_any(data, codes):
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


def _references(exercise: Exercise) -> list[str]:
    names = (name for form in exercise.forms.values() for name in form.parts)
    found = (writing.read(exercise.private / name) or b"" for name in names)
    return list(filter(None, map(_squeezed, found)))


def _holds_any(data: bytes, codes: Collection[str]) -> bool:
    text = _squeezed(data)
    return any(code in text for code in codes)


def _squeezed(data: bytes) -> str:
    return "".join(decode(data).text.split())


def _public(exercise: Exercise, paths: list[Path]) -> dict[str, bytes]:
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
            raise unreadable(path, error) from None
    return files
