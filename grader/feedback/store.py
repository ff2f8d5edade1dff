"""Caches practice data in `solutions/ID/practice.json`, so that grading need not compute it.

Practice data is the practice inputs, their right answers, and the known mistakes' wrong answers.
The file holds a digest of its own contents and of everything that they were computed from. If the
digest does not match, the file is ignored and the data is computed again.
"""

import hashlib
import json
from typing import Any

from grader import writing
from grader.course.exercise import Exercise
from grader.course.practice import Practice, from_json_data, to_json_data
from grader.errors import UsageError
from grader.sandbox.base import Sandbox

FORMAT = 1
"""The version of the file's format. Increase it if a case or a behaviour is written differently."""
_BODY_KEYS = ("cases", "mistakes", "extra")
_NOTE = "Written by `grade verify`. Do not edit."


def public_practice(exercise: Exercise, sandbox: Sandbox) -> Practice:
    """Return the practice inputs, their answers and the known mistakes, without running the suite.

    They come from the handout, or else from the cache in `practice.json`, or else they are
    computed.
    """
    if exercise.is_handed_out:
        return from_json_data(exercise.handout.practice)
    if (practice := stored(exercise)) is not None:
        return practice
    from grader.feedback.building import build

    return build(exercise, sandbox, ())


def stored(exercise: Exercise) -> Practice | None:
    """Return the data in `practice.json`, or None if the file is missing, damaged or outdated."""
    try:
        data = json.loads(exercise.practice_data.read_bytes())
        body = {key: data[key] for key in _BODY_KEYS if key in data}
        if data["digest"] != _digest(exercise, body):
            return None
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return from_json_data(body)


def save(exercise: Exercise, practice: Practice) -> bool:
    """Write `practice.json` if its contents would change, and return whether it was written."""
    body = to_json_data(practice)
    head = {"note": _NOTE, "format": FORMAT, "digest": _digest(exercise, body)}
    fields = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in head.items()]
    for key, rows in body.items():  # One row on each line keeps a diff readable.
        fields.append(f'"{key}": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]")
    text = "{\n" + ",\n".join(fields) + "\n}\n"
    path = exercise.practice_data
    old = path.read_text(encoding="utf-8", errors="replace") if path.exists() else None
    if old == text:
        return False
    if old and _NOTE not in old:
        raise UsageError(
            f"{path}: `grade verify` needs this file name for its own data. Rename yours."
        )
    writing.replace(path, text.encode())
    return True


def _digest(exercise: Exercise, body: dict[str, Any]) -> str:
    """Return a digest of the data for `practice.json`, and of the settings and files behind it."""
    spec = exercise.spec
    settings = (FORMAT, spec.file[0], spec.examples, spec.drawings, spec.limits)
    sources = exercise.digests()
    return hashlib.sha256(json.dumps([repr(settings), sources, body]).encode()).hexdigest()
