"""Parses the student's version of each file that an exercise asks for, and builds the `Submission`.

Each file that an exercise asks for is called a part.

Stored results are looked up by a digest of the whole `Submission`. So any change to a value here,
even to a warning, makes `grade batch` grade that work again. That is why a few details still differ
between an exercise with one file and one with several.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.languages.base import Definitions
from grader.course.languages.python.outline import compares_identity
from grader.course.languages.source import Rejected, Source
from grader.course.submissions import companions
from grader.course.submissions.companions import Companions
from grader.course.submissions.files import refuse
from grader.course.submissions.model import Submission
from grader.course.submissions.parts import STUDENTS_FAULTS
from grader.course.submissions.readiness import is_blank_work, with_doubts_about_stubs

_MAX_UNREAD_SHOWN = 3


@dataclass(frozen=True)
class ParsedPart:
    """The student's version of one file that an exercise asks for, after parsing.

    The defaults describe a missing file.
    """

    source: Source
    """The source as it will be loaded, after any repairs."""
    definitions: Definitions = field(default_factory=dict)
    is_missing: bool = True
    is_started: bool = False
    is_edited: bool = False
    """Whether the file differs from the starter."""


@dataclass(frozen=True)
class ParsedParts:
    """The student's versions of all the files that an exercise asks for, after parsing."""

    parts: dict[str, ParsedPart]
    """Every part, by its name, starting with the main file. A missing or broken one is empty."""
    broken: dict[str, Rejected]
    """The error for each part whose file could not be parsed, by the part's name."""

    @property
    def main(self) -> Source:
        return next(iter(self.parts.values())).source


def read_parts(
    sources: Mapping[str, Source],
    exercise: Exercise,
    broken: Mapping[str, Rejected] | None = None,
    unread: Sequence[Rejected] = (),
) -> ParsedParts:
    """Parse the student's version of each file that the exercise asks for.

    `sources` has those that were found, and `broken` has the error for each that is there but is
    not code. Both are keyed by the exercise's name for the file. `unread` has the errors of files
    that could not be opened and might be the real answer.

    If an exercise asks for several files, a missing or broken one costs only the checks that need
    it. If it asks for one, and that is broken, raise Rejected.
    """
    parts = {name: ParsedPart(Source(name, "")) for name in exercise.parts}
    errors = dict(broken or {})
    for name, source in sources.items():
        try:
            parts[name] = _read_part(name, source, exercise)
        except Rejected as rejected:
            if len(parts) == 1 and unread:  # The real answer may be in the file that is unread.
                raise unread[0] from None
            if len(parts) == 1 or rejected.obstacle not in STUDENTS_FAULTS:
                raise
            errors[name] = rejected
    return ParsedParts(parts, errors)


def _read_part(name: str, source: Source, exercise: Exercise) -> ParsedPart:
    language = language_of(source)
    form = exercise.only(name).forms.get(language)
    if form is None:
        complaint = f"is {language.name}, and {exercise.id} takes only Python. Hand in a .py file"
        refuse(source.name, complaint, "wrong-format")
    if exercise.spec.is_notebook:
        return _read_notebook(source, exercise)
    repaired, definitions = language.read(replace(source, signs=()), form.wanted)
    repaired = with_doubts_about_stubs(repaired, definitions, form)
    is_edited = not form.is_starter(repaired.text if exercise.is_one_file else source.text)
    if len(exercise.parts) > 1 and exercise.wanted and not form.wanted:
        is_started = is_edited  # This file has no function to write. It may hold constants.
    else:
        is_started = bool(repaired.doubts) or not is_blank_work(repaired, definitions, form)
    return ParsedPart(
        repaired, definitions, is_missing=False, is_started=is_started, is_edited=is_edited
    )


def _read_notebook(source: Source, exercise: Exercise) -> ParsedPart:
    """Parse a student's work on a notebook exercise. A syntax error costs only its own cell."""
    from grader.course.notebooks.layout import laid_out

    source, definitions = exercise.language.read(laid_out(source, exercise.plan), {})
    assert source.layout
    is_started = source.layout.is_started
    source = with_doubts_about_stubs(replace(source, signs=()), definitions, exercise)
    return ParsedPart(source, definitions, False, is_started, is_edited=is_started)


def assemble(
    parsed: ParsedParts,
    others: Companions,
    exercise: Exercise,
    warnings: Sequence[str] = (),
    unread: Sequence[Rejected] = (),
) -> Submission:
    """Build a submission from the files that the exercise asks for, and the student's other files.

    `warnings` came up while the former were chosen from all that was handed in. `unread` has the
    errors of files that could not be opened then.
    """
    main = parsed.main
    is_python = language_of(main).has_top_level
    modules = dict(others.modules)
    for name in exercise.parts[1:]:
        modules[name] = parsed.parts[name].source
    if is_python:
        modules.pop(exercise.spec.file[0], None)  # The main file is loaded under this name.
    used = companions.imported(main, modules, exercise.parts)

    unread_parts = list(map(str, unread))
    unread_others = [str(each) for each in others.unreadable if each.obstacle != "link"]
    if exercise.is_one_file:
        data = others.data
        warned_about = [main, *used]
        shown_unread = unread_parts[:_MAX_UNREAD_SHOWN] + unread_others[:_MAX_UNREAD_SHOWN]
    else:
        data = {name: each for name, each in others.data.items() if name not in parsed.parts}
        warned_about = [part.source for part in parsed.parts.values()]
        shown_unread = (unread_parts + unread_others)[:_MAX_UNREAD_SHOWN]

    all_warnings = list(warnings)
    for source in warned_about:
        all_warnings += source.warnings
    all_warnings += others.warnings
    all_warnings += map(str, parsed.broken.values())
    for name, part in parsed.parts.items():
        if part.is_missing and name not in parsed.broken:
            all_warnings.append(f"{name} is missing or empty. Hand it in too.")

    return Submission(
        main,
        parsed.parts[exercise.file].definitions,
        modules,
        data,
        left_out=tuple(others.left_out),
        unread=tuple(shown_unread),
        used=tuple(each.name for each in used),
        warnings=tuple(all_warnings),
        copy_of_starter=not any(part.is_edited for part in parsed.parts.values()),
        is_blank=not any(part.is_started for part in parsed.parts.values()),
        broken=parsed.broken,
        compares_identity=is_python and any(compares_identity(each.text) for each in (main, *used)),
    )
