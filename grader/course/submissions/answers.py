"""`my-answers.yaml`: what a student said to an exercise's questions."""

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
_NAME = re.compile(r"(?i).*my-answers.*\.ya?ml(\.txt)?")
_UNPRINTABLE = "[\x7f-\x9f\u2028\u2029\ufffe\uffff]"
"""JSON lets these stand as they are, and YAML does not."""
_MOST_FILES = 100
_MAX_BYTES = 2**16


@dataclass(frozen=True)
class _Saved:
    id: str
    answer: tuple[str, ...] = ()


@dataclass(frozen=True)
class _File:
    exercise: str
    answers: tuple[_Saved, ...] = ()
    saved: str = ""
    """When, in UTC. A browser gives each further download another name."""
    format: int = FORMAT


def read(files: Iterable[File], exercise: Exercise) -> Answers:
    """The answers to `exercise` among a student's files. Raises UsageError if that is unclear."""
    return {id: answer for id, answer in _with_cleared(files, exercise).items() if any(answer)}


def _with_cleared(files: Iterable[File], exercise: Exercise) -> Answers:
    """An empty answer is kept, or that of an older file would come back."""
    found: dict[str, tuple[int, _File]] = {}
    room = _MAX_BYTES
    for file in [file for file in files if _NAME.fullmatch(file.name)][:_MOST_FILES]:
        try:
            if (room := room - len(data := file.read(_MAX_BYTES + 1))) < 0:
                refuse(
                    file.path,
                    "takes the saved answers over 64 KB. Run `grade quiz` anew",
                    "past-limit",
                )
            saved = yamlfile.parse(data, file.path, _File, FORMAT)
        except Rejected as refusal:
            raise UsageError(str(refusal)) from None
        except UsageError:
            place = "/".join(Path(file.path).parts[-2:])
            if re.search(r"exercise-\d", place) and exercise.id not in place:
                continue
            raise
        if saved.exercise == exercise.id:
            found[file.path] = file.order, saved
    last = max((order for order, _ in found.values()), default=0)
    return _merged({path: saved for path, (order, saved) in found.items() if order == last})


def _merged(files: dict[str, _File]) -> Answers:
    """Of two answers to one question, that of the file which says that it was saved later."""
    answers: dict[str, tuple[str, ...]] = {}
    times: dict[str, str] = {}
    for file in sorted(files.values(), key=lambda each: each.saved):
        for id, answer in {each.id: each.answer for each in file.answers}.items():
            if answers.get(id, answer) != answer and times[id] in ("", file.saved):
                raise UsageError(f"{' and '.join(files)} hold different answers. Keep only one.")
            answers[id], times[id] = answer, file.saved
    return answers


def beside(file: Path) -> list[File]:
    paths = sorted(each for each in file.parent.glob("*") if _NAME.fullmatch(each.name))
    return [File(str(path), 0, partial(open_binary, path)) for path in paths if path.is_file()]


def add_to(result: Result, exercise: Exercise, files: Iterable[File]) -> Result:
    """A fault in the student's answers costs only the questions."""
    if not exercise.spec.questions:
        return result
    try:
        answers = read(files, exercise)
    except UsageError as fault:
        answers = {}
        result = replace(result, warnings=(*result.warnings, f"No answers were read: {fault}"))
    return with_replies(result, exercise, answers)


def save(file: Path, exercise: Exercise, id: str, answer: tuple[str, ...]) -> bool:
    """Keep one answer beside the student's `file`, with those that are there by now.

    Gives False if there is no folder, or if that would replace the answers to another exercise.
    """
    path, before = file.with_name(ANSWERS), _with_cleared(beside(file), exercise)
    old = writing.read(path)
    if not file.parent.is_dir() or (
        old and yamlfile.parse(old, str(path), _File, FORMAT).exercise != exercise.id
    ):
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
