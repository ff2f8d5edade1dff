"""Chooses the student's version of each file that an exercise asks for.

Each file that is asked for is called a part. `candidates.py` makes each single choice. This module
also works out the paths at which a host gets the student's other files.
"""

import posixpath
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages import PYTHON, language_of
from grader.course.languages.source import Rejected, Source
from grader.course.submissions import candidates
from grader.course.submissions.candidates import Candidate, ChosenFile
from grader.course.submissions.files import File

STUDENTS_FAULTS = ("syntax", "wrong-format")
"""The reasons for rejecting a file that make it count as missing, if an exercise has several files.

Any other reason rejects the whole submission.
"""


@dataclass(frozen=True)
class ChosenParts:
    """The student's files that were chosen as the ones that an exercise asks for (its parts)."""

    found: dict[str, ChosenFile]
    """The file for each part that has one, by the part's name, in the exercise's order."""
    broken: dict[str, Rejected]
    """The error for each part whose file is there but is not code, by the part's name."""
    unread: list[Rejected]
    """The errors of files that could not be opened, and that might be the answer."""

    @property
    def sources(self) -> dict[str, Source]:
        return {part: each.candidate.source for part, each in self.found.items()}

    @property
    def warnings(self) -> list[str]:
        return [warning for each in self.found.values() for warning in each.warnings]


def choose_parts(
    files: Sequence[File], exercise: Exercise, course: Course, among: Collection[str] = ()
) -> ChosenParts:
    """Choose the student's version of each file that the exercise asks for.

    Raise Rejected if none is found, or if a choice is unclear.

    If the exercise asks for one file, it is chosen by what it defines, from the paths in `among` if
    there are any. If it asks for several, only their names can tell them apart, so a file's name
    counts first.
    """
    if exercise.is_one_file:
        eligible = [file for file in files if not among or file.path in among]
        choice = candidates.choose(eligible, exercise, course)
        return ChosenParts({exercise.file: choice}, {}, choice.unread)
    return _choose_by_name_first(files, exercise, course)


def _choose_by_name_first(files: Sequence[File], exercise: Exercise, course: Course) -> ChosenParts:
    found: dict[str, ChosenFile] = {}
    broken: dict[str, Rejected] = {}
    named = {part: _named_like(files, part) for part in exercise.parts}
    for part in exercise.parts:
        if not named[part]:
            continue
        try:
            found[part] = candidates.choose(named[part], exercise.only(part), course)
        except Rejected as rejected:
            if rejected.obstacle in STUDENTS_FAULTS:
                broken[part] = rejected
            elif rejected.obstacle != "empty":
                raise

    # For a part whose name no file has, look at what the remaining files define.
    remaining = [file for file in files if not any(file in each for each in named.values())]
    for part in exercise.parts:
        if named[part]:
            continue
        try:
            choice = candidates.choose(remaining, exercise.only(part), course)
        except Rejected as rejected:
            is_last_chance = not found and part == exercise.parts[-1]
            if is_last_chance or rejected.obstacle == "rival-files":
                raise
            continue
        if choice.candidate.is_answer or len(exercise.parts) == 1:
            found[part] = choice
            remaining = [file for file in remaining if file is not choice.candidate.file]

    if broken and not found:
        raise next(iter(broken.values()))
    if not found:
        raise Rejected("no-answer", f"None of {', '.join(exercise.parts)} is there. Hand them in.")
    found = {part: found[part] for part in exercise.parts if part in found}
    unread = []
    if len(found) < len(exercise.parts):
        unread = [error for each in found.values() for error in each.unread]
    return ChosenParts(found, broken, unread)


def _named_like(files: Sequence[File], part: str) -> list[File]:
    """Return the files with the same name as `part`, a file that the exercise asks for.

    Case is ignored. Files that are also in the right subfolder are preferred, because two files of
    an exercise may differ only in their folders.
    """
    name = posixpath.basename(part).lower()
    alike = [file for file in files if name in (file.name.lower(), file.original.lower())]
    exact = [file for file in alike if _ends_with_part(file.path, part)]
    return exact if exact and "/" in part else alike


def _ends_with_part(path: str, part: str) -> bool:
    return f"/{path}".lower().endswith(f"/{part.lower()}")


def part_for(name: str, text: str, exercise: Exercise) -> str:
    """Return which of the files that the exercise asks for a student's file is meant to be.

    This goes by the file's name, or else by what its text defines.
    """
    defined = PYTHON.names_defined(text)

    def fit(part: str) -> tuple[bool, int]:
        is_named = posixpath.basename(part).lower() == name.lower()
        return is_named, len(defined & {*exercise.only(part).wanted, *exercise.defined_in(part)})

    return max(exercise.parts, key=fit)


def top_of(part: str, path: str) -> str:
    """Return the student's folder, given the `path` of their version of the exercise's file `part`.

    For "pkg/a.py" at "work/pkg/a.py", that is "work". If the path does not end with `part`, it is
    the folder that the file is in.
    """
    if _ends_with_part(path, part):
        return path[: -len(part)].rstrip("/")
    return posixpath.dirname(path)


def lay_out(
    files: Sequence[File], chosen: ChosenParts, exercise: Exercise
) -> tuple[str, dict[str, File]]:
    """Work out where a host should put a student's files.

    Return the path of the main file's folder, and the other files by their paths relative to that
    folder. If two files get the same path, the one that the LMS received later is used.
    """
    in_order = sorted(files, key=lambda file: file.order)
    if exercise.is_one_file:
        return _around_main_file(in_order, chosen.found[exercise.file].candidate)
    return "", _below_top_folder(in_order, chosen)


def _around_main_file(files: Sequence[File], main: Candidate) -> tuple[str, dict[str, File]]:
    """Return the main file's folder, and the student's files by their paths relative to it.

    This is for an exercise that asks for one file. That file may be in any folder, and may use
    files above it.
    """
    language = language_of(main.source)
    by_path = {}
    for file in files:
        # An archive that does not hold the main file is data, which the code may open as an
        # archive. Only the code in it is taken out.
        while file.archive and not main.file.path.startswith(f"{file.archive.path}/"):
            if file.name.endswith(language.suffix):
                break
            file = file.archive
        by_path[file.path] = file
        if file.original:
            by_path[posixpath.join(posixpath.dirname(file.path), file.original)] = file
    top = posixpath.commonpath([f"/{posixpath.dirname(path)}" for path in by_path])
    if language.has_top_level:
        folder = f"/{posixpath.dirname(main.file.path)}"
        # Keep each folder whose name an import could use, as in `import src.tools`.
        while posixpath.basename(top).isidentifier():
            top = posixpath.dirname(top)
    else:
        folder = top
    others = {}
    if len(files) > 1:
        others = {posixpath.relpath(f"/{path}", folder): file for path, file in by_path.items()}
    return folder.removeprefix(top).strip("/"), others


def _below_top_folder(files: Sequence[File], chosen: ChosenParts) -> dict[str, File]:
    """Return the files that were not `chosen`, by their paths relative to the student's folder.

    This is for an exercise that asks for files at fixed paths. The student's folder is the one in
    which those paths start. Files outside it are ignored.
    """
    first_part, first = next(iter(chosen.found.items()))
    top = top_of(first_part, first.candidate.file.path)
    prefix = f"{top}/" if top else ""
    taken = [each.candidate.file for each in chosen.found.values()]
    others = {}
    for file in files:
        if file not in taken and file.path.startswith(prefix):
            path = posixpath.join(posixpath.dirname(file.path), file.original or file.name)
            others[path.removeprefix(prefix)] = file
    return others
