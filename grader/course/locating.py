"""Finds the course that a command should use."""

from dataclasses import dataclass
from pathlib import Path

from grader.course.catalogue import WORKSPACE_FILE, Course, builtin, cwd_and_parents
from grader.errors import UsageError

WORKSPACE_FORMAT = 1
BUILTIN = "built-in"


@dataclass(frozen=True)
class _WorkspaceFile:
    course: str
    format: int = WORKSPACE_FORMAT


def course_of_workspace(workspace: Path) -> Course:
    """Return the course from which `grade init` copied this workspace's starters."""
    from grader.course import yamlfile

    path = workspace / WORKSPACE_FILE
    settings = yamlfile.read(path, _WorkspaceFile, WORKSPACE_FORMAT)
    if settings.course == BUILTIN:
        course = builtin()
    else:
        course = Course((workspace / settings.course).resolve())
    if not course.ids:
        raise UsageError(
            f"{path}: the course of this workspace is no longer at {course.root}. "
            'Correct the "course:" line, or pass --course DIR.'
        )
    return course


def locate(option: Path | None) -> Course:
    """Return the course that `--course` names, or the one that the current folder is in.

    If there is neither, return the built-in course.
    """
    if option is not None:
        folder = option.resolve()
        course = _course_of(folder) or Course(folder)
        if not course.ids:
            raise UsageError(
                f"{option} is not a course. "
                'Give --course the folder that holds "exercises" and "solutions".'
            )
        return course
    for folder in cwd_and_parents():
        if found := _course_of(folder):
            return found
    return builtin()


def holds_course(folder: Path) -> bool:
    """Return whether a folder has at least one `exercises/ID/exercise.yaml`."""
    return any(folder.glob("exercises/[!._]*/exercise.y*ml"))


def _course_of(folder: Path) -> Course | None:
    """Return the course that a folder holds or is a workspace of, or None."""
    try:
        if (folder / WORKSPACE_FILE).is_file():
            return course_of_workspace(folder)
        if holds_course(folder):
            return Course(folder)
    except PermissionError:
        pass
    return None
