"""Makes a `Submission` from a path or from a list of files. Raises Rejected if that fails.

Each file that an exercise asks for is called a part. Most exercises have one. The steps are:

1. Choose the student's file for each part (`parts.py`).
2. Parse the chosen files (`assembling.read_parts`).
3. Collect the student's other files, such as helper modules and data (`companions.py`).
4. Build the submission (`assembling.assemble`).
"""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.languages.source import Rejected
from grader.course.submissions import candidates, companions, file_types, neighbours, parts
from grader.course.submissions.archives import Unzipper, has_archive_name
from grader.course.submissions.assembling import assemble, read_parts
from grader.course.submissions.files import (
    File,
    files_in_folder,
    folders_not_containing,
    is_within,
    open_binary,
    refuse,
)
from grader.course.submissions.model import Submission
from grader.course.submissions.sources import read_source


def from_files(
    files: Sequence[File], exercise: Exercise, course: Course, among: Collection[str] = ()
) -> Submission:
    """Make a submission from all the files that a student handed in.

    Any archives must already have been replaced with their contents. If the exercise asks for one
    file, `among` limits the paths that may be chosen as that file. Any other file may still be used
    as a helper module or as data.
    """
    chosen = parts.choose_parts(files, exercise, course, among)
    parsed = read_parts(chosen.sources, exercise, chosen.broken, chosen.unread)
    folder, other_files = parts.lay_out(files, chosen, exercise)
    others = companions.all_of(other_files, parsed.main)
    submission = assemble(parsed, others, exercise, chosen.warnings, chosen.unread)
    return replace(submission, folder=folder)


def from_path(
    path: Path, exercise: Exercise, course: Course, with_folder: bool = False
) -> Submission:
    """Make a submission from a source file, a notebook, an archive or a folder.

    For a single file, `with_folder` says that everything in its folder is the student's work too,
    as in a workspace. Otherwise only the files that its code refers to are included.
    """
    private = course.private_folders
    if not os.path.exists(path):
        raise Rejected("missing", f"{path} does not exist.", str(path))
    if is_within(_real(path), private) and not is_within(_real(path.parent), private):
        refuse(str(path), "is a link to the course's solutions. Hand in your own file", "link")
    if (files := files_in_folder_or_archive(path, course)) is not None:
        return from_files(files, exercise, course)
    if not path.is_file():
        refuse(str(path), "is not an ordinary file. Save the code in a .py file", "unopened")
    if exercise.is_one_file:
        return _from_main_file(path, exercise, course, with_folder)
    return _from_any_part(path, exercise, course, with_folder)


def _from_main_file(
    path: Path, exercise: Exercise, course: Course, with_folder: bool
) -> Submission:
    """Make a submission for an exercise that asks for one file, taking `path` to be that file.

    The user has named the file, so there is no need to choose among several.
    """
    private = course.private_folders
    parsed = read_parts({exercise.file: read_source(_file_at(path, str(path)))}, exercise)
    if with_folder:
        files = {file.path: file for file in files_in_folder(path.parent, private)}
        others = companions.all_of(files, parsed.main)
    else:
        is_in_exercise_folder = _real(path).parent.name == exercise.id
        others = neighbours.used_by(parsed.main, path, private, with_data=is_in_exercise_folder)
    submission = assemble(parsed, others, exercise)

    if not with_folder:
        submission = replace(submission, used=(*submission.modules, *submission.data))
    package = neighbours.folder_name(path)
    if submission.modules and package.isidentifier() and language_of(parsed.main).has_top_level:
        submission = replace(submission, folder=package)
    # In a clone the student edits the starter in place, so it always equals itself.
    if _real(path) in [_real(form.starter) for form in exercise.forms.values()]:
        submission = replace(submission, copy_of_starter=False)
    return submission


def _from_any_part(path: Path, exercise: Exercise, course: Course, with_folder: bool) -> Submission:
    """Make a submission for an exercise that asks for several files, given the path of one.

    The student's other files are looked for beside it.
    """
    file = _file_at(path, str(path))
    absolute = Path(os.path.abspath(path))
    part = parts.part_for(absolute.name, read_source(file).text, exercise)
    top = Path(parts.top_of(part, absolute.as_posix()))
    if top.parent.resolve() == exercise.private.resolve():
        top = exercise.private  # A file in `right/` or `wrong/` uses the reference's other files.
    private = folders_not_containing(top.resolve(), course.private_folders)
    files = neighbours.with_other_parts(
        replace(file, path=part), exercise, top, private, with_folder
    )
    submission = from_files(files, exercise, course)

    submission = replace(submission, shown_folder=parts.top_of(part, path.as_posix()))
    if top.resolve() == exercise.public.resolve():  # The starters are edited in place, as above.
        submission = replace(submission, copy_of_starter=False)
    return submission


def files_in_folder_or_archive(path: Path, course: Course) -> list[File] | None:
    """Return the student's files in a folder or an archive, or None if the path is neither."""
    if path.is_dir():
        private = folders_not_containing(_real(path), course.private_folders)
        return expand_archives(list(files_in_folder(path, private)), course)
    if not path.is_file():
        return None
    file = _file_at(path, path.name)
    return (
        expand_archives([file], course)
        if file_types.is_archive(file.read(file_types.HEAD_BYTES))
        else None
    )


def expand_archives(files: Sequence[File], course: Course) -> list[File]:
    """Replace each archive with the files in it, and drop any copy of the course's solutions."""
    unzipper = Unzipper()
    expanded: list[File] = []
    for file in files:
        # A single file may be an archive that has lost its suffix.
        if has_archive_name(file.name) or (
            len(files) == 1 and file_types.is_archive(file.read(file_types.HEAD_BYTES))
        ):
            expanded += unzipper.expand(file)
        else:
            expanded.append(file)
    return candidates.without_solutions(expanded, course)


def _file_at(path: Path, name: str) -> File:
    return File(name, path.stat().st_size, partial(open_binary, path))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
