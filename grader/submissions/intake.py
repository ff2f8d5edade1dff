"""From a path, or a student's files, to a submission. Raises Rejected if there is none."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.outline import bound_names
from grader.errors import nearest
from grader.submissions import candidates, companions, kinds
from grader.submissions.companions import Lookup
from grader.submissions.files import (
    File,
    Unzipper,
    in_folder,
    is_within,
    on_disk,
    open_binary,
    refuse,
)
from grader.submissions.model import Rejected, Source, Submission
from grader.submissions.sources import read_source
from grader.submissions.syntax import parse_source


def from_path(path: Path, exercise: Exercise, course: Course) -> Submission:
    """`path` is a source file, a notebook, a zip or a folder."""
    private = course.private_folders
    if not os.path.exists(path):
        raise Rejected("missing", f"{path} does not exist.", str(path))
    real = Path(os.path.realpath(path))
    if is_within(real, private) and not is_within(Path(os.path.realpath(path.parent)), private):
        refuse(str(path), "is a link to the course's solutions. Hand in your own file")
    if path.is_dir():
        outside = [folder for folder in private if not is_within(real, [folder])]
        return from_files(list(in_folder(path, outside)), exercise, course)
    if not path.is_file():
        refuse(str(path), "is not an ordinary file. Save the code in a .py file")
    file = File(str(path), path.stat().st_size, partial(open_binary, path))
    if kinds.is_zip(file.read(4)):
        return from_files(Unzipper().expand(replace(file, path=path.name)), exercise, course)

    def beside(name: str) -> File | None:
        return on_disk(path.parent / name, name, path.parent, private)

    # The folder of a lone file may be anybody's, so only code is taken from it.
    own_folder = real.parent.name == exercise.id
    submission = assemble(
        read_source(file), exercise, beside, beside if own_folder else lambda _: None
    )
    if real == Path(os.path.realpath(exercise.starter)):
        return replace(submission, copy_of_starter=False)  # In a clone, it is edited in place.
    return submission


def from_files(files: Sequence[File], exercise: Exercise, course: Course) -> Submission:
    unzipper = Unzipper()
    opened: list[File] = []
    for file in files:
        opened += unzipper.expand(file, 1) if file.name.lower().endswith(".zip") else [file]
    opened = candidates.own_work(opened, course)
    chosen, warnings = candidates.choose(opened, exercise, course)
    folder = chosen.file.path.removesuffix(chosen.file.name)
    beside = {
        file.path.removeprefix(folder): file for file in opened if file.path.startswith(folder)
    }
    submission = assemble(chosen.source, exercise, beside.get, beside.get)
    return replace(submission, warnings=(*warnings, *submission.warnings))


def assemble(source: Source, exercise: Exercise, module: Lookup, data: Lookup) -> Submission:
    source, tree = parse_source(source, exercise.wanted)
    helpers, files = companions.gather(exercise.spec.file, tree, module, data)
    warnings = [warning for each in (source, *helpers.values()) for warning in each.warnings]
    unchanged = source.text.split() == exercise.starter_text.split()
    submission = Submission(source, tree, helpers, files, tuple(warnings), unchanged)
    if _is_blank(submission, exercise):
        raise not_started(submission, exercise)
    return submission


def _is_blank(submission: Submission, exercise: Exercise) -> bool:
    """Whether no wanted function has a body yet, under its own name or a near one."""
    if not submission.tree.body:
        return True
    stubs = {name for name, each in submission.definitions.items() if each.stub}
    if not stubs & exercise.wanted.keys():
        return False
    written = set().union(*map(bound_names, submission.tree.body)) - stubs
    functions = written & submission.definitions.keys()
    return not any(name in written or nearest(name, functions) for name in exercise.wanted)


def not_started(submission: Submission, exercise: Exercise) -> Rejected:
    main, found = submission.main, submission.definitions
    places = [
        wanted.signature + (f" at {main.place(found[name].line)}" if name in found else "")
        for name, wanted in exercise.wanted.items()
    ]
    where = f"write {' and '.join(places)}" if places else "write your answer"
    hint = f" To begin: {exercise.spec.hints[0]}" if exercise.spec.hints else ""
    return Rejected("not_started", f"Open {main.name} and {where}.{hint}", main.name)
