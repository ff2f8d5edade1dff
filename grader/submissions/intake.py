"""From a path, or a student's files, to a submission. Raises Rejected if there is none."""

import ast
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.errors import nearest
from grader.languages.python.outline import bound_names, outline
from grader.languages.python.syntax import parse_source
from grader.languages.source import Rejected, Source, Submission
from grader.submissions import candidates, companions, java, kinds
from grader.submissions.archives import Unzipper
from grader.submissions.companions import Lookup
from grader.submissions.files import (
    File,
    in_folder,
    is_within,
    on_disk,
    open_binary,
    refuse,
)
from grader.submissions.sources import read_source


def from_path(path: Path, exercise: Exercise, course: Course) -> Submission:
    """`path` is a source file, a notebook, a zip or a folder."""
    private = course.private_folders
    if not os.path.exists(path):
        raise Rejected("missing", f"{path} does not exist.", str(path))
    real = Path(os.path.realpath(path))
    if is_within(real, private) and not is_within(Path(os.path.realpath(path.parent)), private):
        refuse(str(path), "is a link to the course's solutions. Hand in your own file")
    if (files := bundled(path, course)) is not None:
        return from_files(files, exercise, course)
    if not path.is_file():
        refuse(str(path), "is not an ordinary file. Save the code in a .py file")
    file = File(str(path), path.stat().st_size, partial(open_binary, path))

    def beside(name: str) -> File | None:
        return on_disk(path.parent / name, name, path.parent, private)

    # The folder of a lone file may be anybody's, so only code is taken from it.
    own_folder = real.parent.name == exercise.id
    submission = assemble(read_source(file), exercise, beside, beside if own_folder else None)
    if real in [Path(os.path.realpath(form.starter)) for form in exercise.forms]:
        return replace(submission, copy_of_starter=False)  # In a clone, it is edited in place.
    return submission


def bundled(path: Path, course: Course) -> list[File] | None:
    """The files in a folder or zip. None for anything else."""
    if path.is_dir():
        real = Path(os.path.realpath(path))
        outside = [folder for folder in course.private_folders if not is_within(real, [folder])]
        return unzipped(list(in_folder(path, outside)), course)
    if not path.is_file():
        return None
    file = File(path.name, path.stat().st_size, partial(open_binary, path))
    return unzipped([file], course) if kinds.is_zip(file.read(4)) else None


def unzipped(files: Sequence[File], course: Course) -> list[File]:
    """A student's own files, with what is in each zip in its place."""
    unzipper = Unzipper()
    opened: list[File] = []
    for file in files:
        is_zip = file.name.lower().endswith(".zip")
        is_zip = is_zip or (len(files) == 1 and kinds.is_zip(file.read(4)))
        opened += unzipper.expand(file) if is_zip else [file]
    return candidates.own_work(opened, course)


def from_files(
    files: Sequence[File], exercise: Exercise, course: Course, among: Collection[str] = ()
) -> Submission:
    """`among` narrows down the paths that may be the main file. Any file may be a helper."""
    eligible = [file for file in files if not among or file.path in among]
    chosen, warnings = candidates.choose(eligible, exercise, course)
    folder = chosen.file.path.removesuffix(chosen.file.name)
    beside = {}
    for file in sorted(files, key=lambda file: file.order):
        if file.path.startswith(folder):
            beside[file.path.removeprefix(folder)] = file
            if file.original:
                beside[file.original] = file
    if chosen.source.is_java:  # Its other classes may be in other packages' folders.
        beside = {**{file.name: file for file in files}, **beside}
    lookup = beside.get if len(files) > 1 else None
    submission = assemble(chosen.source, exercise, lookup, lookup)
    return replace(submission, warnings=(*warnings, *submission.warnings))


def assemble(
    source: Source, exercise: Exercise, module: Lookup | None, data: Lookup | None
) -> Submission:
    if source.is_java:
        submission, wanted = (
            java.assemble(source, exercise.in_java, module),
            exercise.in_java.wanted,
        )
        own = submission.definitions
        written = [name for name, each in own.items() if not each.stub]
        if own.keys() & wanted.keys() and not any(nearest(name, written) for name in wanted):
            raise not_started(submission, exercise)
        return submission
    source, tree = parse_source(source, exercise.wanted)
    helpers, files = (
        companions.gather(exercise.spec.file, tree, module, data) if module else ({}, {})
    )
    warnings = [warning for each in (source, *helpers.values()) for warning in each.warnings]
    unchanged = source.text.split() == exercise.starter_text.split()
    submission = Submission(source, outline(tree), helpers, files, tuple(warnings), unchanged)
    if _is_blank(submission, tree, exercise):
        raise not_started(submission, exercise)
    return submission


def _is_blank(submission: Submission, tree: ast.Module, exercise: Exercise) -> bool:
    """Whether no wanted function has a body yet, under its own name or a near one."""
    if not tree.body:
        return True
    stubs = {name for name, each in submission.definitions.items() if each.stub}
    if not stubs & exercise.wanted.keys():
        return False
    written = set().union(*map(bound_names, tree.body)) - stubs
    functions = written & submission.definitions.keys()
    return not any(name in written or nearest(name, functions) for name in exercise.wanted)


def not_started(submission: Submission, exercise: Exercise) -> Rejected:
    main, found = submission.main, submission.definitions
    exercise = exercise.in_java if main.is_java else exercise
    places = [
        wanted.signature + (f" at {main.place(found[name].line)}" if name in found else "")
        for name, wanted in exercise.wanted.items()
    ]
    where = f"write {' and '.join(places)}" if places else "write your answer"
    hint = f" To begin: {exercise.spec.hints[0]}" if exercise.spec.hints else ""
    return Rejected("not_started", f"Open {main.name} and {where}.{hint}", main.name, source=main)
