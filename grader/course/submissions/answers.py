"""Reads and writes `my-answers.yaml`, which holds a student's answers to a lesson's questions."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

from grader import writing
from grader.course import yamlfile
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.privacy import ANSWERS
from grader.course.questions import Answers, with_replies
from grader.course.submissions.files import File, open_binary, refuse
from grader.errors import UsageError
from grader.results import Result

FORMAT = 1
_FILE_NAME = re.compile(r"(?i).*my-answers.*\.ya?ml(\.txt)?")
_UNPRINTABLE = "[\x7f-\x9f\u2028\u2029\ufffe\uffff]"
"""Matches the characters that JSON allows in a string but that YAML needs to have escaped."""
_MAX_FILES = 100
_MAX_BYTES = 2**16


@dataclass(frozen=True)
class _SavedAnswer:
    id: str
    answer: tuple[str, ...] = ()


@dataclass(frozen=True)
class _AnswersFile:
    exercise: str
    answers: tuple[_SavedAnswer, ...] = ()
    saved: str = ""
    """When the file was saved, in UTC.

    A student may have several such files, because a browser renames each repeated download.
    """
    format: int = FORMAT


def read(files: Iterable[File], exercise: Exercise) -> Answers:
    """Return a student's answers to an exercise's questions, from the files they handed in.

    Raise UsageError if an answers file is invalid, or if two of them conflict.
    """
    answers = _read_with_empty_answers(files, exercise)
    return {id: answer for id, answer in answers.items() if any(answer)}


def _read_with_empty_answers(files: Iterable[File], exercise: Exercise) -> Answers:
    """Return a student's saved answers to a lesson's questions, including those they cleared.

    A cleared answer must be kept, or the answer from an older file would come back.
    """
    found: dict[str, tuple[int, _AnswersFile]] = {}
    room = _MAX_BYTES
    answer_files = [file for file in files if _FILE_NAME.fullmatch(file.name)]
    for file in answer_files[:_MAX_FILES]:
        try:
            data = file.read(_MAX_BYTES + 1)
            room -= len(data)
            if room < 0:
                complaint = (
                    "takes the saved answers over 64 KB. Delete it, and run `grade quiz` again"
                )
                refuse(file.path, complaint, "past-limit")
            saved = yamlfile.parse(data, file.path, _AnswersFile, FORMAT)
        except Rejected as refusal:
            raise UsageError(str(refusal)) from None
        except UsageError:
            place = "/".join(Path(file.path).parts[-2:])
            if re.search(r"exercise-\d", place) and exercise.id not in place:
                continue  # The invalid file seems to belong to another exercise.
            raise
        if saved.exercise == exercise.id:
            found[file.path] = file.order, saved
    last = max((order for order, _ in found.values()), default=0)
    return _merge({path: saved for path, (order, saved) in found.items() if order == last})


def _merge(files: dict[str, _AnswersFile]) -> Answers:
    """Merge several of a student's `my-answers.yaml` files into one set of answers.

    If they disagree, the file that was saved later wins. Raise UsageError if the files do not show
    which is later.
    """
    answers: dict[str, tuple[str, ...]] = {}
    times: dict[str, str] = {}
    for file in sorted(files.values(), key=lambda each: each.saved):
        by_id = {each.id: each.answer for each in file.answers}
        for id, answer in by_id.items():
            if answers.get(id, answer) != answer and times[id] in ("", file.saved):
                raise UsageError(f"{' and '.join(files)} hold different answers. Keep only one.")
            answers[id] = answer
            times[id] = file.saved
    return answers


def files_beside(file: Path) -> list[File]:
    """Return each `my-answers.yaml`, or renamed copy of one, in the same folder as `file`."""
    paths = sorted(each for each in file.parent.glob("*") if _FILE_NAME.fullmatch(each.name))
    return [File(str(path), 0, partial(open_binary, path)) for path in paths if path.is_file()]


def add_to(result: Result, exercise: Exercise, files: Iterable[File]) -> Result:
    """Mark the answers to the lesson's questions in a student's files, and add them to the result.

    If the answers cannot be read, the returned result has a warning, and only the questions' points
    are lost.
    """
    if not exercise.spec.questions:
        return result
    try:
        answers = read(files, exercise)
    except UsageError as fault:
        answers = {}
        result = replace(result, warnings=(*result.warnings, f"No answers were read: {fault}"))
    return with_replies(result, exercise, answers)


def save(file: Path, exercise: Exercise, id: str, answer: tuple[str, ...]) -> bool:
    """Save the answer to question `id` in `my-answers.yaml`, beside the student's code in `file`.

    Earlier answers to other questions are kept. Return False, and save nothing, if the folder is
    missing or its `my-answers.yaml` is for another exercise.
    """
    path = file.with_name(ANSWERS)
    before = _read_with_empty_answers(files_beside(file), exercise)
    old = writing.read(path)
    if not file.parent.is_dir():
        return False
    if old and yamlfile.parse(old, str(path), _AnswersFile, FORMAT).exercise != exercise.id:
        return False
    quoted = partial(json.dumps, ensure_ascii=False)
    answers = {**before, id: answer}
    lines = [
        "# Your answers to the questions. Hand this in beside your code.",
        f"format: {FORMAT}",
        f"exercise: {quoted(exercise.id)}",
        f"saved: {quoted(datetime.now(timezone.utc).isoformat(timespec='milliseconds'))}",
        "answers:",
        *(f"  - {{id: {quoted(id)}, answer: {quoted(parts)}}}" for id, parts in answers.items()),
    ]
    text = re.sub(_UNPRINTABLE, lambda found: f"\\u{ord(found[0]):04x}", "\n".join([*lines, ""]))
    writing.replace(path, text.encode(errors="replace"))
    return True
