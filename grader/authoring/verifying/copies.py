"""Points out the parts of a copied exercise that may be out of date.

`grade new --from` copies a built-in exercise. If the teacher then changes the reference, the task,
hints, lesson and wrong programs may no longer be true. No test can tell, so each part that is
still unedited gets a note.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from grader import writing
from grader.authoring.verifying.findings import Finding
from grader.course.catalogue import builtin
from grader.course.exercise import Exercise


def check_copy(exercise: Exercise) -> Iterator[Finding]:
    """Yield a note for each part of a copied built-in exercise that may be out of date.

    That is each part, such as the hints or the lesson, which is still the same as in the original
    although the reference has been changed.
    """
    if exercise.spec.based_on not in builtin().ids:
        return
    original = Exercise.load(builtin().root, exercise.spec.based_on)

    def is_unedited(file: Path, original_file: Path) -> bool:
        text = writing.read(original_file) or b""
        text = text.replace(original.id.encode(), exercise.id.encode())
        return bool(text) and _words(text) == _words(writing.read(file) or b"")

    def note(file: Path, subject: str) -> Finding:
        message = (
            f"the reference has changed, but {subject} is still the same as in {original.id}. "
            "Check that it is still true."
        )
        return Finding("copied", file, message, is_fault=False)

    if is_unedited(exercise.reference, original.reference):
        return
    for key in ("task", "hints", "questions"):
        if getattr(original.spec, key) == getattr(exercise.spec, key):
            yield note(exercise.yaml_file, f'"{key}"')
    pairs = [(exercise.lesson, original.lesson), (exercise.key_file, original.key_file)]
    for form in original.forms.values():
        pairs.append((exercise.public / form.file, form.starter))
    for program in sorted((original.private / "wrong").glob("*.*")):
        pairs.append((exercise.private / "wrong" / program.name, program))
    for file, original_file in pairs:
        if is_unedited(file, original_file):
            yield note(file, "this file")


def _words(text: bytes) -> list[bytes]:
    """Return the words of a text, without its fenced code blocks, to tell if its prose was edited.

    `grade verify` also runs a lesson's code blocks, so the teacher has had to correct those
    already. An edit there does not mean that the prose was read.
    """
    return re.sub(rb"(?ms)^```.*?^```", b"", text).split()
