"""`grade update NEW`."""

import os
from argparse import Namespace
from pathlib import Path

from grader.cli import console, courses
from grader.course import handout, trust
from grader.course.catalogue import WORKSPACE_FILE, Course, here_and_above
from grader.course.languages import JAVA, PYTHON
from grader.course.languages.source import Rejected
from grader.course.submissions.archives import Unzipper
from grader.course.submissions.files import File, in_folder, on_disk
from grader.errors import UsageError
from grader.student import handout_folder, workspace

_MAX_BYTES = 200 * 2**20


def run(options: Namespace) -> int:
    course = courses.to_read(options.course)
    if not trust.is_handout(course):
        raise UsageError(
            "This folder is not a handout. Change to the one that has your work in it, and name "
            "the newer one: grade update NEW"
        )
    newer = options.newer.resolve()
    if newer == course.root or course.root.is_relative_to(newer):
        raise UsageError(f"{options.newer} is this handout. Name the newer one, a folder or a zip.")
    try:
        files = _files_of(options.newer)
    except Rejected as refusal:
        raise UsageError(str(refusal)) from None
    update = handout_folder.bring_in(course.root, files)
    if options.course is None:
        _complete_workspace(Course(course.root))
    changed = ", ".join(update.changed)
    console.tell(f"Brought in {changed}." if changed else "Nothing in it is new.")
    for note in update.notes():
        console.tell(note)
    return 0


def _files_of(path: Path) -> dict[str, bytes]:
    """Only a handout's own files, wherever in the folder or zip its `exercises/` is."""
    if os.path.isdir(path):
        found = list(in_folder(path))
    elif file := on_disk(path, path.name, path.resolve().parent):
        found = Unzipper().open(file)
    else:
        raise UsageError(f"{path} does not exist. Check the name, and the current folder.")
    marks = [file.path.split("/") for file in found if file.name == handout.NAME]
    tops = {
        "".join(f"{p}/" for p in parts[:-3]) for parts in marks if parts[-3:-2] == ["exercises"]
    }
    if len(tops) != 1:
        what = "holds several handouts" if tops else "is not a handout"
        raise UsageError(f"{path} {what}. Name the folder or zip that your teacher gave you.")
    (top,) = tops
    own = (f"{top}exercises/{parts[-2]}/" for parts in marks)
    starts = (f"{top}{handout_folder.README}", *own)
    return _read({f.path.removeprefix(top): f for f in found if f.path.startswith(starts)}, path)


def _read(files: dict[str, File], path: Path) -> dict[str, bytes]:
    if sum(file.size for file in files.values()) > _MAX_BYTES:
        raise UsageError(f"{path} is over 200 MB, which no handout is. Download it again.")
    return {name: file.read(file.size) for name, file in files.items()}


def _complete_workspace(course: Course) -> None:
    for folder in here_and_above():
        if folder == course.root:
            return
        if (folder / WORKSPACE_FILE).is_file():
            is_java = any(folder.glob("exercises/*/*.java"))
            takes_java = is_java and any(course.root.glob("exercises/*/*.java"))
            workspace.create(course, folder, JAVA if takes_java else PYTHON)
            return
