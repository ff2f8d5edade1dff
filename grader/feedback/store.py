"""Keeps practice data in `solutions/ID/practice.json`, so that grading need not work it out.

The file holds a digest of its own contents and of everything that they came from. If the
digest does not match, the file is not used: the data is worked out again.
"""

import hashlib
import json
from typing import Any

from grader import writing
from grader.course.exercise import Exercise
from grader.course.practice import Practice, from_body, to_body
from grader.errors import UsageError
from grader.sandbox.base import Sandbox

FORMAT = 1
"""Raise it whenever a case or a behaviour would be written differently."""
_LISTS = ("cases", "mistakes", "extra")
_NOTE = "Written by `grade verify`. Do not edit."


def public_practice(exercise: Exercise, sandbox: Sandbox) -> Practice:
    """The data that can be had without running the suite."""
    if exercise.is_handed_out:
        return from_body(exercise.handout.practice)
    if (practice := stored(exercise)) is not None:
        return practice
    from grader.feedback.building import build

    return build(exercise, sandbox, ())


def stored(exercise: Exercise) -> Practice | None:
    """The stored data, if it is up to date."""
    try:
        data = json.loads(exercise.practice_data.read_bytes())
        body = {key: data[key] for key in _LISTS if key in data}
        if data["digest"] != _digest(exercise, body):
            return None
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return from_body(body)


def save(exercise: Exercise, practice: Practice) -> bool:
    """Write the data if it differs from what is stored. Gives whether it did."""
    body = to_body(practice)
    head = {"note": _NOTE, "format": FORMAT, "digest": _digest(exercise, body)}
    fields = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in head.items()]
    for key, rows in body.items():  # A row a line, so that a change reads well in a diff.
        fields.append(f'"{key}": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]")
    text = "{\n" + ",\n".join(fields) + "\n}\n"
    path = exercise.practice_data
    old = path.read_text(encoding="utf-8", errors="replace") if path.exists() else None
    if old == text:
        return False
    if old and _NOTE not in old:
        raise UsageError(
            f"{path}: `grade verify` keeps its own data under this name. Rename yours."
        )
    writing.replace(path, text.encode())
    return True


def _digest(exercise: Exercise, body: dict[str, Any]) -> str:
    spec = exercise.spec
    settings = (FORMAT, spec.file[0], spec.examples, spec.drawings, spec.limits)
    sources = exercise.digests()
    return hashlib.sha256(json.dumps([repr(settings), sources, body]).encode()).hexdigest()
