"""Answers `grade submit`, and words like it. Plygrade sends no work, so this says what to do."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.course.catalogue import Course, short_path
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.submissions import answers
from grader.errors import UsageError, nearest
from grader.student.overview import exercise_statuses
from grader.student.own_work import read_submission
from grader.student.workspace import own_file

_WORDS = ("submit", "submission", "handin", "turnin", "upload", "send", "deliver")
_FIRST_WORDS = ("hand", "turn")
"""The words that mean handing in when "in" follows them."""
_MIN_SIMILARITY = 0.8


def means_handing_in(word: str) -> bool:
    """Return whether a word that is no command and no exercise asks to hand work in."""
    letters = re.sub("[-_ ]", "", word.lower())
    return letters in _FIRST_WORDS or nearest(letters, _WORDS, _MIN_SIMILARITY) is not None


def how_to_hand_in(course: Course, words: Sequence[str]) -> str:
    """Return the message. `words` are the command's other words, which may name the work."""
    ids = [id for word in words if (id := _exercise_named(word, course))]
    named_files = [word for word in words if os.path.isfile(word)]
    here = Path.cwd()
    if not ids and here.name in course.ids:
        ids = [here.name]
    if not (ids or named_files):
        statuses = exercise_statuses(course)
        ids = [each["exercise"] for each in statuses if each["progress"] == "started"]
        if not ids and len(course.ids) == 1:
            ids = course.ids
    lines = [
        "Plygrade does not send your work anywhere, so nothing was handed in.",
        "Upload it where your teacher collects it, such as your course's website.",
    ]
    if named_files:
        lines.append(f"Hand in {' and '.join(named_files)}.")
    else:
        lines += (_what_to_hand_in(Exercise.load(course.root, id)) for id in ids)
    if not (ids or named_files):
        lines.append("Hand in the files that you wrote in exercises/ID, or a zip of that folder.")
    lines.append(f"To check your work first, run `grade {ids[0] if len(ids) == 1 else 'ID'}`.")
    return "\n".join(lines)


def _exercise_named(word: str, course: Course) -> str:
    try:
        return course.find(word)
    except UsageError:
        return ""


def _what_to_hand_in(exercise: Exercise) -> str:
    present = filter(os.path.isfile, dict.fromkeys(_own_files(exercise)))
    paths = [str(short_path(path)) for path in present]
    return f"For {exercise.id}, hand in {' and '.join(paths or exercise.parts)}."


def _own_files(exercise: Exercise) -> Iterator[Path]:
    """Yield the paths where the student's code, its modules, and their answers would be."""
    if main := own_file(exercise):
        yield main
        yield from (exercise.top_of(main) / name for name in exercise.parts[1:])
        with contextlib.suppress(Rejected):
            used = read_submission(None, exercise, Course(exercise.root)).used
            yield from (main.parent / name for name in used if name not in exercise.files)
        yield from (Path(each.path) for each in answers.files_beside(main))
