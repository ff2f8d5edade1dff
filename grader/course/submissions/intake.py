"""From a path, or a student's files, to a submission. Raises Rejected if there is none."""

import os
import posixpath
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.python.outline import compares_identity
from grader.course.languages.source import Rejected, Source
from grader.course.submissions import candidates, companions, kinds
from grader.course.submissions.archives import Unzipper, has_archive_name
from grader.course.submissions.companions import Companions
from grader.course.submissions.files import (
    File,
    in_folder,
    is_within,
    not_holding,
    on_disk,
    open_binary,
    refuse,
)
from grader.course.submissions.model import Submission
from grader.course.submissions.multi_file import from_one_part, from_parts
from grader.course.submissions.readiness import in_language, is_blank_work
from grader.course.submissions.sources import read_source


def from_path(
    path: Path, exercise: Exercise, course: Course, with_folder: bool = False
) -> Submission:
    """`path` is a source file, a notebook, a zip or a folder.

    `with_folder` says that all of a file's folder is the student's work, as in a workspace.
    """
    private = course.private_folders
    if not os.path.exists(path):
        raise Rejected("missing", f"{path} does not exist.", str(path))
    real = Path(os.path.realpath(path))
    if is_within(real, private) and not is_within(Path(os.path.realpath(path.parent)), private):
        refuse(str(path), "is a link to the course's solutions. Hand in your own file", "link")
    if (files := bundled(path, course)) is not None:
        return from_files(files, exercise, course)
    if not path.is_file():
        refuse(str(path), "is not an ordinary file. Save the code in a .py file", "unopened")
    file = File(str(path), path.stat().st_size, partial(open_binary, path))
    if not exercise.is_one_file:
        return from_one_part(file, exercise, course, with_folder)

    package = Path(os.path.abspath(path)).parent.name
    by_package: set[str] = set()
    """The files beside it that are imported by their folder's name, as `src.tools` is."""

    def beside(name: str) -> File | None:
        own = name if os.path.lexists(path.parent / name) else name.removeprefix(f"{package}/")
        if not os.path.lexists(path.parent / own):
            return None
        if own != name:
            by_package.add(name)
        return on_disk(path.parent / own, own, path.parent, private)

    def gather(main: Source) -> Companions:
        if with_folder:
            return companions.all_of({f.path: f for f in in_folder(path.parent, private)}, main)
        # The folder of a lone file may be anybody's, so only the code that it names is taken.
        found = companions.named_by(main, beside, with_data=real.parent.name == exercise.id)
        for name in by_package & found.modules.keys():
            found.modules[name.removeprefix(f"{package}/")] = found.modules.pop(name)
        return found

    submission = _assemble(read_source(file), exercise, gather)
    if not with_folder:
        submission = replace(submission, used=(*submission.modules, *submission.data))
    if submission.modules and package.isidentifier() and submission.main.language.has_top_level:
        submission = replace(submission, folder=package)
    if real in [Path(os.path.realpath(form.starter)) for form in exercise.forms.values()]:
        return replace(submission, copy_of_starter=False)  # In a clone, it is edited in place.
    return submission


def bundled(path: Path, course: Course) -> list[File] | None:
    """The files in a folder or zip. None for anything else."""
    if path.is_dir():
        real = Path(os.path.realpath(path))
        outside = not_holding(real, course.private_folders)
        return unzipped(list(in_folder(path, outside)), course)
    if not path.is_file():
        return None
    file = File(path.name, path.stat().st_size, partial(open_binary, path))
    return unzipped([file], course) if kinds.is_archive(file.read(300)) else None


def unzipped(files: Sequence[File], course: Course) -> list[File]:
    """A student's own files, with what is in each zip in its place."""
    unzipper = Unzipper()
    opened: list[File] = []
    for file in files:
        is_archive = has_archive_name(file.name)
        is_archive = is_archive or (len(files) == 1 and kinds.is_archive(file.read(300)))
        opened += unzipper.expand(file) if is_archive else [file]
    return candidates.own_work(opened, course)


def from_files(
    files: Sequence[File], exercise: Exercise, course: Course, among: Collection[str] = ()
) -> Submission:
    """`among` narrows down the paths that may be the main file. Any file may be a helper."""
    if not exercise.is_one_file:
        return from_parts(files, exercise, course)
    eligible = [file for file in files if not among or file.path in among]
    choice = candidates.choose(eligible, exercise, course)
    chosen, by_path = choice.candidate, {}
    for file in sorted(files, key=lambda file: file.order):
        # A zip that does not hold the main file is data, which the code may open as a zip.
        while file.archive and not chosen.file.path.startswith(f"{file.archive.path}/"):
            if file.name.endswith(chosen.source.language.suffix):
                break
            file = file.archive
        by_path[file.path] = file
        if file.original:
            by_path[posixpath.join(posixpath.dirname(file.path), file.original)] = file
    top = posixpath.commonpath([f"/{posixpath.dirname(path)}" for path in by_path])
    folder = f"/{posixpath.dirname(chosen.file.path)}"
    if not chosen.source.language.has_top_level:
        folder = top
    else:
        while posixpath.basename(top).isidentifier():  # An import may name it, as `src.tools` does.
            top = posixpath.dirname(top)
    others = {posixpath.relpath(f"/{path}", folder): file for path, file in by_path.items()}
    if len(files) == 1:
        others.clear()
    try:
        submission = _assemble(chosen.source, exercise, partial(companions.all_of, others))
    except Rejected as rejected:
        raise next(iter(choice.unread), rejected) from None
    return replace(
        submission,
        folder=folder.removeprefix(top).strip("/"),
        unread=(*map(str, choice.unread[:3]), *submission.unread),
        warnings=(*choice.warnings, *submission.warnings),
    )


def _assemble(
    source: Source, exercise: Exercise, gather: Callable[[Source], Companions]
) -> Submission:
    language = in_language(source, exercise).language
    form = exercise.forms[language]
    source, definitions = language.read(source, form.wanted)
    others = gather(source)
    if language.has_top_level:
        others.modules.pop(form.file, None)  # The main file is loaded under this name.
    sources = [source, *companions.imported(source, others.modules)]
    submission = Submission(
        source,
        definitions,
        others.modules,
        others.data,
        left_out=tuple(others.left_out),
        unread=tuple(str(each) for each in others.unreadable if each.obstacle != "link")[:3],
        used=tuple(each.name for each in sources[1:]),
        warnings=(*(warning for each in sources for warning in each.warnings), *others.warnings),
        copy_of_starter=form.is_starter(source.text),
    )
    is_python = language.has_top_level
    return replace(
        submission,
        is_blank=is_blank_work(submission, form),
        compares_identity=is_python and any(compares_identity(each.text) for each in sources),
    )
