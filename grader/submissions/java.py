"""A Java file, and those beside it that it needs, as a submission."""

from collections.abc import Callable

from grader.course.exercise import Exercise
from grader.languages.java import outline as java
from grader.languages.source import Rejected, Source, Submission
from grader.submissions.companions import MAX_BYTES, MAX_FILES
from grader.submissions.files import File, refuse
from grader.submissions.sources import read_source


def assemble(
    source: Source, exercise: Exercise, find: Callable[[str], File | None] | None
) -> Submission:
    """`exercise` is in its Java form. `find` looks up a file by its name."""
    if not exercise.spec.java:
        refuse(source.name, f"is Java, and {exercise.id} takes only Python. Hand in a .py file")
    helpers: dict[str, Source] = {}
    known, pending, room = java.types_defined(source.text), [source], MAX_BYTES
    while pending and find:
        for name in java.types_named(pending.pop().text)[:1000]:
            file = None if name in known else find(f"{name}.java")
            known.add(name)
            if file is None or file.size > room or len(helpers) >= MAX_FILES:
                continue
            try:
                helper = read_source(file)
            except Rejected:
                continue  # The compiler says that the class is missing.
            if helper.text != source.text:
                room -= file.size
                known |= java.types_defined(helper.text)
                pending.append(helpers.setdefault(f"{name}$.java", helper))
    definitions = java.outline(source.text, exercise.wanted)
    warnings = tuple(warning for each in (source, *helpers.values()) for warning in each.warnings)
    unchanged = source.text.split() == exercise.starter_text.split()
    return Submission(source, definitions, helpers, {}, warnings, unchanged)
