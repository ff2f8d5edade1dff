"""Makes a submission for an exercise that has several files, or keeps its file in a folder."""

import contextlib
import os
import posixpath
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages import PYTHON
from grader.course.languages.base import Definitions
from grader.course.languages.python.outline import compares_identity
from grader.course.languages.source import Rejected, Source
from grader.course.submissions import companions, parts
from grader.course.submissions.files import File, in_folder, not_holding, on_disk
from grader.course.submissions.model import Submission
from grader.course.submissions.readiness import in_language, is_blank_work
from grader.course.submissions.sources import read_source


def from_one_part(file: File, exercise: Exercise, course: Course, with_folder: bool) -> Submission:
    """A submission from one named file, and the exercise's other files beside it.

    A file in the author's `right/` or `wrong/` takes the others from the reference.
    """
    path, source = Path(os.path.abspath(file.path)), read_source(file)
    part = parts.part_for(path.name, source.text, exercise)
    top = Path(parts.top_of(part, path.as_posix()))
    if top.parent.resolve() == exercise.private.resolve():
        top = exercise.private
    private = not_holding(top.resolve(), course.private_folders)

    def beside(name: str) -> File | None:
        return on_disk(top / name, name, top, private) if os.path.lexists(top / name) else None

    found = {name: beside(name) for name in exercise.parts} | {part: replace(file, path=part)}
    files = {name: each for name, each in found.items() if each}
    if with_folder:
        files = {each.path: each for each in in_folder(top, private)} | files
    for name, each in list(files.items()) if not with_folder else ():
        with contextlib.suppress(Rejected):
            named = companions.named_by(read_source(each), beside, False, name)
            files = {n: f for n in named.modules if (f := beside(n))} | files
    shown = parts.top_of(part, Path(file.path).as_posix())
    submission = from_parts(list(files.values()), exercise, course, shown)
    is_in_place = top.resolve() == exercise.public.resolve()  # As it is in a clone.
    return replace(submission, copy_of_starter=submission.copy_of_starter and not is_in_place)


def from_parts(
    files: Sequence[File], exercise: Exercise, course: Course, folder: str = ""
) -> Submission:
    """A file that is missing or broken costs only the checks that need it.

    `folder` is for messages.
    """
    chosen, broken = parts.choose_each(files, exercise, course)
    top = next(parts.top_of(part, each.candidate.file.path) for part, each in chosen.items())
    taken = [each.candidate.file for each in chosen.values()]
    rest = {
        posixpath.join(posixpath.dirname(file.path), file.original or file.name): file
        for file in sorted(files, key=lambda file: file.order)
        if file not in taken and file.path.startswith(top and f"{top}/")
    }
    sources = {name: Source(name, "") for name in exercise.parts}
    definitions: Definitions = {}
    begun, edited = False, False
    for part, choice in chosen.items():
        form = exercise.only(part)
        try:
            source = in_language(choice.candidate.source, form)
            sources[part], own = PYTHON.read(source, form.wanted)
        except Rejected as rejected:
            if rejected.obstacle not in parts.STUDENTS_FAULTS or len(exercise.parts) == 1:
                raise
            broken[part] = rejected
            continue
        definitions = own if part == exercise.file else definitions
        is_beside_the_task = bool(exercise.wanted) and not form.wanted  # Such as constants.
        is_blank = is_beside_the_task or is_blank_work(Submission(sources[part], own), form)
        is_starter = form.is_starter(source.text)
        begun = begun or not is_blank or (is_beside_the_task and not is_starter)
        edited = edited or not is_starter
    main = sources[exercise.file]
    others = companions.all_of(
        {n.removeprefix(top and f"{top}/"): f for n, f in rest.items()}, main
    )
    modules = others.modules | {name: each for name, each in sources.items() if each is not main}
    modules.pop(exercise.file, None)
    used = companions.imported(main, modules, sources)
    warnings = [each for choice in chosen.values() for each in choice.warnings]
    warnings += (
        *(each for source in sources.values() for each in source.warnings),
        *others.warnings,
    )
    warnings += map(str, broken.values())
    absent = (name for name in sources if name not in chosen and name not in broken)
    warnings += (f"{name} is missing or empty. Hand it in too." for name in absent)
    unread = [str(e) for each in chosen.values() for e in each.unread if len(chosen) < len(sources)]
    unread += (str(each) for each in others.unreadable if each.obstacle != "link")
    return Submission(
        main,
        definitions,
        modules,
        {name: data for name, data in others.data.items() if name not in sources},
        left_out=tuple(others.left_out),
        unread=tuple(unread[:3]),
        used=tuple(each.name for each in used),
        warnings=tuple(warnings),
        shown_folder=folder,
        copy_of_starter=not edited,
        is_blank=not begun,
        broken=broken,
        compares_identity=any(compares_identity(each.text) for each in (main, *used)),
    )
